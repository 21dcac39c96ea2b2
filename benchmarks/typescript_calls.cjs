// Prints, as JSON, the calls that the TypeScript compiler resolves to function bodies in a project.
// Usage: node typescript_calls.cjs TYPESCRIPT_PACKAGE ROOT < list-of-files.json
// Each is [kind, file, offset of the call, target's file, start and end of the target's body].
const fs = require("node:fs");
const path = require("node:path");

const ts = require(process.argv[2]);
const root = path.resolve(process.argv[3]);
const files = new Set(JSON.parse(fs.readFileSync(0, "utf8")).map((file) => path.join(root, file)));

const projects = new Map();

// By the nearest tsconfig.json, as an editor would.
function projectAt(folder) {
  if (!projects.has(folder)) {
    const name = path.join(folder, "tsconfig.json");
    let project = { options: {}, fileNames: [] };
    if (fs.existsSync(name)) {
      const { config } = ts.readConfigFile(name, ts.sys.readFile);
      project = ts.parseJsonConfigFileContent(config, ts.sys, folder);
    } else if (folder !== root) {
      project = projectAt(path.dirname(folder));
    }
    projects.set(folder, project);
  }
  return projects.get(folder);
}

// Nothing is installed, so the compiler has to be told where the project's own packages are.
function workspacePaths() {
  const paths = {};
  for (const file of files) {
    const folder = /^(.*)\/src\/index\.\w+$/.exec(file)?.[1];
    const manifest = folder && path.join(folder, "package.json");
    if (!manifest || !fs.existsSync(manifest)) continue;
    const { name } = JSON.parse(fs.readFileSync(manifest, "utf8"));
    Object.assign(paths, { [name]: [file], [`${name}/*`]: [path.join(folder, "src", "*")] });
  }
  return paths;
}

const workspace = workspacePaths();

function optionsAt(folder) {
  const { options } = projectAt(folder);
  return {
    ...options,
    paths: { ...workspace, ...options.paths },
    pathsBasePath: options.pathsBasePath ?? root,
    allowJs: true,
    strict: true,
    noEmit: true,
    traceResolution: false,
    jsx: ts.JsxEmit.Preserve,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    // Otherwise the functions of unrelated scripts would be merged by name.
    moduleDetection: ts.ModuleDetectionKind.Force,
  };
}

const host = ts.createCompilerHost(optionsAt(root));
host.resolveModuleNameLiterals = (names, file) => {
  const options = optionsAt(file.startsWith(root) ? path.dirname(file) : root);
  return names.map((name) => ts.resolveModuleName(name.text, file, options, host));
};
// A declaration file that the project leaves out may hide one of its modules.
const isUsed = (file) => !file.endsWith(".d.ts") || projectAt(path.dirname(file)).fileNames.includes(file);
const program = ts.createProgram([...files].filter(isUsed), optionsAt(root), host);
const checker = program.getTypeChecker();

function symbolOf(node) {
  const symbol = checker.getSymbolAtLocation(ts.isPropertyAccessExpression(node) ? node.name : node);
  return symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

// An overload stands for its implementation.
function implementation(declaration) {
  if (!declaration || declaration.body) return declaration;
  if (ts.isTypeNode(declaration)) return undefined;
  return declaration.symbol?.declarations?.find((each) => ts.isFunctionLike(each) && each.body);
}

// In `const f: Handler = () => {}` the signature is the annotation's, but the body is known.
function heldBy(callee) {
  const declaration = symbolOf(callee)?.valueDeclaration;
  if (!declaration || ts.isParameter(declaration) || ts.isBindingElement(declaration)) return;
  const value = declaration.initializer && ts.skipOuterExpressions(declaration.initializer);
  return value ? (ts.isFunctionLike(value) ? value : undefined) : implementation(declaration);
}

function calledBy(node) {
  let callee = node.expression ?? node.tag ?? node.tagName;
  const resolved = implementation(checker.getResolvedSignature(node)?.declaration);
  if (resolved) return resolved;
  if (ts.isPropertyAccessExpression(callee) && ["call", "apply"].includes(callee.name.text)) {
    callee = callee.expression;
  }
  return heldBy(callee);
}

function accessorsOf(node) {
  const { parent } = node;
  const operator = ts.isBinaryExpression(parent) && parent.left === node && parent.operatorToken.kind;
  const writes = operator >= ts.SyntaxKind.FirstAssignment && operator <= ts.SyntaxKind.LastAssignment;
  const reads = operator !== ts.SyntaxKind.EqualsToken;
  return (symbolOf(node)?.declarations ?? []).filter(
    (each) => (reads && ts.isGetAccessor(each)) || (writes && ts.isSetAccessor(each)),
  );
}

function place(node, position) {
  const file = node.getSourceFile();
  const before = file.text.slice(0, position).replaceAll("\r\n", "\n");
  return [path.relative(root, file.fileName), Buffer.byteLength(before)];
}

const calls = [];

function note(kind, node, target) {
  if (target?.body && files.has(target.getSourceFile().fileName)) {
    calls.push([kind, ...place(node, node.getStart()), ...place(target, target.body.getStart()), place(target, target.body.end)[1]]);
  }
}

function visit(node) {
  if (ts.isCallLikeExpression(node) && !ts.isBinaryExpression(node) && !ts.isJsxOpeningFragment(node)) {
    note("call", node, calledBy(node));
  } else if (ts.isPropertyAccessExpression(node)) {
    for (const accessor of accessorsOf(node)) note("accessor", node, accessor);
  }
  ts.forEachChild(node, visit);
}

for (const file of program.getSourceFiles()) if (files.has(file.fileName)) visit(file);
process.stdout.write(JSON.stringify(calls));
