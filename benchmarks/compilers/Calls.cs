// Prints the calls that Roslyn resolves within a project, whose files are listed on standard input.
// The arguments are the assemblies to refer to. Missing dependencies are tolerated.

using System;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var options = new CSharpParseOptions(LanguageVersion.Preview);
var paths = Console.In.ReadToEnd().Split('\n', StringSplitOptions.RemoveEmptyEntries);
var trees = paths.Select(path => CSharpSyntaxTree.ParseText(System.IO.File.ReadAllText(path), options, path)).ToList();
// Those that the SDK's project files add by themselves.
var usings = "System System.IO System.Linq System.Collections.Generic System.Threading System.Threading.Tasks";
var implied = CSharpSyntaxTree.ParseText(string.Concat(usings.Split().Select(name => $"global using {name};")), options);
var compilation = CSharpCompilation.Create(
    "project", trees.Append(implied), args.Select(path => MetadataReference.CreateFromFile(path)));

foreach (var tree in trees)
{
    Console.WriteLine($"{tree.FilePath}\t0\t\t0");
    var model = compilation.GetSemanticModel(tree);
    foreach (var node in tree.GetRoot().DescendantNodes())
    {
        var isCall = node is InvocationExpressionSyntax or BaseObjectCreationExpressionSyntax
            or ConstructorInitializerSyntax or PrimaryConstructorBaseTypeSyntax;
        var isAdded = node.Parent.IsKind(SyntaxKind.CollectionInitializerExpression);
        if (isAdded) Print(node, model.GetCollectionInitializerSymbolInfo((ExpressionSyntax)node).Symbol, true);
        var isName = node is IdentifierNameSyntax or ElementAccessExpressionSyntax or ElementBindingExpressionSyntax;
        if ((isCall || isName) && !node.AncestorsAndSelf().Any(IsNameOf))
            Print(node, model.GetSymbolInfo(node).Symbol, isCall);
    }
}

static void Print(SyntaxNode node, ISymbol symbol, bool isCall)
{
    if (symbol is IMethodSymbol method) symbol = method.PartialImplementationPart ?? method.ReducedFrom ?? method;
    var isRun = isCall ? symbol is IMethodSymbol { IsImplicitlyDeclared: false } : symbol is IPropertySymbol;
    if (isRun && symbol.OriginalDefinition.Locations.FirstOrDefault(each => each.IsInSource) is { } declared)
        Console.WriteLine($"{Place(node.GetLocation())}\t{Place(declared)}");
}

static bool IsNameOf(SyntaxNode node) =>
    node is InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } };

static string Place(Location location) =>
    $"{location.SourceTree.FilePath}\t{location.GetLineSpan().StartLinePosition.Line + 1}";
