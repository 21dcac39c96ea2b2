// Prints the calls that Roslyn resolves within a project, whose files are listed on standard input.
// The arguments are the assemblies to refer to. Missing dependencies are tolerated.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var options = new CSharpParseOptions(LanguageVersion.Preview);
var paths = Console.In.ReadToEnd().Split('\n', StringSplitOptions.RemoveEmptyEntries);
var trees = paths.Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), options, path)).ToList();
// Those that the SDK's project files add by themselves.
var usings = "System System.IO System.Linq System.Collections.Generic System.Threading System.Threading.Tasks";
var implied = CSharpSyntaxTree.ParseText(string.Concat(usings.Split().Select(name => $"global using {name};")), options);
var framework = args.Select(path => MetadataReference.CreateFromFile(path)).ToList();
var projects = Directory.GetFiles(Path.GetFullPath("."), "*.csproj", SearchOption.AllDirectories);
var sources = trees.ToLookup(ProjectOf);
// Each project is compiled together with the sources of those that it refers to.
var compilations = sources.ToDictionary(own => own.Key, own => CSharpCompilation.Create(
    "project", Reached(own.Key, []).SelectMany(each => sources[each]).Append(implied), framework));

foreach (var tree in trees)
{
    Console.WriteLine($"{tree.FilePath}\t0\t\t0");
    foreach (var text in tree.GetRoot().DescendantTrivia().Where(each => each.IsKind(SyntaxKind.DisabledTextTrivia)))
    {
        var span = text.GetLocation().GetLineSpan();
        for (var line = span.StartLinePosition.Line; line < span.EndLinePosition.Line; line++)
            Console.WriteLine($"{tree.FilePath}\t{line + 1}\t#if\t0");
    }
    var model = compilations[ProjectOf(tree)].GetSemanticModel(tree);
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

string ProjectOf(SyntaxTree tree) => projects
    .Where(each => Path.GetFullPath(tree.FilePath).StartsWith(Path.GetDirectoryName(each) + "/"))
    .Order().MaxBy(each => Path.GetDirectoryName(each).Length) ?? "";

static HashSet<string> Reached(string project, HashSet<string> found)
{
    if (found.Add(project) && File.Exists(project))
        foreach (Match match in Regex.Matches(File.ReadAllText(project), "<ProjectReference Include=\"([^\"]+)"))
            Reached(Path.GetFullPath(match.Groups[1].Value.Replace('\\', '/'), Path.GetDirectoryName(project)), found);
    return found;
}

static void Print(SyntaxNode node, ISymbol symbol, bool isCall)
{
    if (symbol is IMethodSymbol method) symbol = method.PartialImplementationPart ?? method.ReducedFrom ?? method;
    var isRun = isCall
        ? symbol is IMethodSymbol { IsImplicitlyDeclared: false, MethodKind: not MethodKind.LocalFunction }
        : symbol is IPropertySymbol { ContainingType.IsAnonymousType: false };
    if (isRun && symbol.OriginalDefinition.Locations.FirstOrDefault(each => each.IsInSource) is { } declared)
        Console.WriteLine($"{Place(node.GetLocation())}\t{Place(declared)}");
}

static bool IsNameOf(SyntaxNode node) =>
    node is InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } };

static string Place(Location location) =>
    $"{location.SourceTree.FilePath}\t{location.GetLineSpan().StartLinePosition.Line + 1}";
