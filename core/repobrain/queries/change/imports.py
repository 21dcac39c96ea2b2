"""The names that a change leaves without a meaning: dropped imports and exports, and inventions."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from repobrain.analysis.languages import language_of
from repobrain.analysis.languages.python.unbound import unbound_names
from repobrain.analysis.parser_pool import limited
from repobrain.ingest.differences import IMPORT, Side
from repobrain.model.errors import ParseError
from repobrain.model.history import FileChange
from repobrain.model.ids import SymbolId, file_id, path_of
from repobrain.queries.change.breaks import Break
from repobrain.queries.change.comparison import Comparison
from repobrain.queries.change.lost_names import Resolved, naming_lines
from repobrain.queries.reach.calls import CallGraph, is_resolved
from repobrain.queries.reach.spellings import Spellings

SCRIPTS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs")
_JVM = (".java", ".kt")
CHECKED_FOR_NAMES = (".py", ".go", *SCRIPTS)
_MOST_DROPPERS = 3  # where more files drop one import, it has most likely become automatic
_EXPORT = re.compile(
    r"^[ \t]*(?:export|pub use)\s+(?:type\s+)?(\{[^}]*\}|\*.*"
    r"|(?:[\w*]+ )*?\w+(?=\s*[=(<{:;]| extends))",
    re.MULTILINE,
)
_SCRIPT_IMPORT = re.compile(r"^import\s+([^'\";]*?)\s*from\s*['\"]", re.MULTILINE)
_GO_IMPORTS = re.compile(r"^import (?:\([^)]*\)|.*)", re.MULTILINE)
_GO_IMPORT = re.compile(r'(?:([\w.]+) )?"(?:[^"\n]*/)??(\w+)(?:[./]v\d+)?"')
_JVM_IMPORT = re.compile(r"^import (?:static )?[\w.]+\.(\w+|\*)(?: as (\w+))?", re.MULTILINE)
_BARE_CALL = re.compile(r"(?<![\w$.#@])(?<!new )([a-z]+[A-Z]\w*)\(")
_DECLARING = re.compile(r"\)\s*(?::[^=]*)?\{|\)\s*:|\b(?:func|function|declare|interface)\b")
# What browsers, Node.js, test runners and frameworks offer without an import.
_GLOBAL = re.compile(
    r"(?:set|clear)(?:Timeout|Interval|Immediate)|parse(?:Int|Float)|(?:en|de)codeURI\w*|is(?:NaN|Finite)"
    r"|structuredClone|queueMicrotask|(?:request|cancel)\w+(?:Frame|Callback)|get(?:ComputedStyle|Selection)"
    r"|matchMedia|(?:add|remove)EventListener|dispatchEvent|(?:before|after)(?:Each|All)|scroll(?:To|By)"
    r"|postMessage|importScripts|reportError|createImageBitmap|spyOn|withDefaults|(?:define|use)[A-Z]\w*"
    r"|URL\w*|Buffer|process|crypto|performance|fetch|console|describe|it|test|expect|vi|jest|React"
    r"|Re(?:quest|sponse)|Headers|FormData|Blob|File|Text\w*|Event\w*|WebSocket|Image|Map|Set|Promise"
)


def undefined_names(change: Comparison, calls: CallGraph, spellings: Spellings) -> Iterator[Break]:
    """In the changed files themselves."""
    for file in change.hunks:
        if file.status == "D" or not language_of(file.path):
            continue
        if file.path.endswith(".py"):
            found = _unbound_in_python(change, file)
        else:
            found = _unimported(change, file, calls) | _invented(change, file, spellings)
        for name, lines in found.items():
            for line in sorted(set(lines)):
                owner = spellings.owner(file.path, line)
                yield Break.at(owner, line, file.path, name, "uses it, and it is not defined here")


def _unbound_in_python(change: Comparison, file: FileChange) -> dict[str, list[int]]:
    before, after = change.sides
    with suppress(ParseError):
        now = limited(unbound_names, "\n".join(after.lines(file.path)))
        # A file that had some already gets names from whatever runs it.
        if now and not limited(unbound_names, "\n".join(before.lines(file.old_path))):
            return now
    return {}


def _unimported(change: Comparison, file: FileChange, calls: CallGraph) -> dict[str, list[int]]:
    """The names whose import is gone, and that the file still uses and cannot be declaring."""
    before, after = change.sides
    imported = _imported(after, file.path)
    dropped = _imported(before, file.old_path) - imported
    if not dropped or not imported.isdisjoint("*."):
        return {}
    is_script, folder = file.path.endswith(SCRIPTS), posixpath.dirname(file.path)
    for symbol in map(SymbolId.parse, calls.named(dropped)):
        is_in_package = not is_script and symbol.path.rpartition("/")[0].endswith(_package(folder))
        if symbol.path == file.path or (is_in_package and "." not in symbol.key):
            dropped.discard(symbol.name)
    found = {
        name: _uses_alone(name, after.code_lines(file.path), is_typed=file.path.endswith(_JVM))
        for name in dropped
        if not (is_script and _GLOBAL.fullmatch(name)) and not _is_dropped_all_over(change, name)
    }
    return {name: lines for name, lines in found.items() if lines}


def _package(folder: str) -> str:
    """Java's tests and code stand in two folders of one package."""
    return re.split(r"src/\w+/(?:java|kotlin)", folder)[-1]


def _is_dropped_all_over(change: Comparison, name: str) -> bool:
    before, after = change.sides
    dropping = (
        name in _imported(before, file.old_path) - _imported(after, file.path)
        for file in change.hunks
    )
    return sum(dropping) > _MOST_DROPPERS


def _imported(side: Side, path: str) -> set[str]:
    """The names that a file's imports bind. `*` or `.` stands for any."""
    text = "\n".join(side.lines(path))
    if path.endswith(SCRIPTS):
        clauses = re.sub(r"[\w*]+ as |\btype\b|//.*", "", " ,".join(_SCRIPT_IMPORT.findall(text)))
        return set(re.findall(r"[\w$]+", clauses))
    if path.endswith(".go"):
        specs = _GO_IMPORT.findall("\n".join(_GO_IMPORTS.findall(text)))
        return {alias or name for alias, name in specs} - {"import", "_"} | {
            name for alias, name in specs if alias == "import"
        }
    if path.endswith(_JVM):
        return {alias or name for name, alias in _JVM_IMPORT.findall(text)}
    return set()


def _uses_alone(name: str, code: Sequence[str], *, is_typed: bool) -> list[int]:
    """The lines that spell a name, unless one of them may declare it."""
    spelled = rf"(?<![\w$.]){re.escape(name)}(?![\w$])"
    lines = [n for n, line in enumerate(code, 1) if re.search(spelled, line)]
    if is_typed:
        return [n for n in lines if name[0].isupper() and not code[n - 1].startswith("import")]
    other = re.compile(rf"(?<!<)(?<!</){spelled}(?![(.])")
    is_declared = any(other.search(code[n - 1]) for n in lines)
    return [] if is_declared else lines


def _invented(change: Comparison, file: FileChange, spellings: Spellings) -> dict[str, list[int]]:
    """The functions that new lines call, and that nothing else in the project spells."""
    after = change.sides.after
    imported = _imported(after, file.path)
    is_module = file.path.endswith(".go") or (file.path.endswith(SCRIPTS) and bool(imported))
    if not is_module or "." in imported:
        return {}
    code, added = after.code_lines(file.path), change.added_numbers(file)
    names = {name for n in added for name in _BARE_CALL.findall(code[n - 1])}
    names -= {definition.name for definition in after.version(file.path).definitions.values()}
    found = {}
    for name in sorted(names - imported):
        if _GLOBAL.fullmatch(name) or spellings.texts.may_spell(name, derived=False) - {file.path}:
            continue
        lines = _uses_alone(name, code, is_typed=False)
        if (
            lines
            and added.issuperset(lines)
            and not any(_may_declare(code[n - 1], name) for n in lines)
        ):
            found[name] = lines
    return found


def _may_declare(line: str, name: str) -> bool:
    """Whether it may be the head of a method, which also begins with the name and a bracket."""
    opening = re.match(rf"\s*(?:(?:async|static|get|set|private|public|protected) )*{name}\(", line)
    is_open = line.rstrip().endswith(("(", "{"))
    return bool(opening and (is_open or _DECLARING.search(line))) or f"function {name}" in line


def dropped_exports(
    change: Comparison, earlier: Callable[[], CallGraph], after: CallGraph
) -> Iterator[Break]:
    """The other files' uses of what a changed file no longer passes on, though it still exists."""
    for file in change.hunks:
        dropped = _passed_on(change.sides.before, file.old_path)
        dropped -= _passed_on(change.sides.after, file.path)
        has_fallback = any("def __getattr__" in line for line in change.added(file))
        if not dropped or has_fallback or not _has_importers(after, file):
            continue
        before = earlier()
        targets = set(after.named(dropped)) | (_starred(before, file) if "*" in dropped else set())
        ids = sorted(i for i in targets if "." not in SymbolId.parse(i).key)
        for steps in (*before.into(ids).values(), *before.users(ids).values()):
            for step in filter(is_resolved, steps):
                name = SymbolId.parse(step.target).name
                if path_of(step.source) in change.paths or _still_reaches(after, step.source, name):
                    continue
                side, problem = (
                    change.sides.after,
                    f"still uses it, and {file.path} no longer exports it",
                )
                for line in naming_lines(step, Resolved(after).lines_of(step, side), side):
                    yield Break(step._replace(line=line), name, problem, True)


def _passed_on(side: Side, path: str) -> set[str]:
    """The words of the statements by which a file offers a name."""
    text = "\n".join(side.lines(path))
    statements = IMPORT.findall(text) if path.endswith(".py") else _EXPORT.findall(text)
    words = set(re.findall(r"\w+", " ".join(statements)))
    return words | {"*"} if any("*" in statement for statement in statements) else words


def _has_importers(calls: CallGraph, file: FileChange) -> bool:
    return file.status != "D" and any(calls.users([file_id(file.path)]).values())


def _starred(before: CallGraph, file: FileChange) -> set[str]:
    """All that the files define which it imported."""
    own = file_id(file.old_path)
    paths = [path_of(s.target) for s in before.steps_from([own])[own] if s.type == "IMPORTS"]
    return {span.id for spans in before.spans(paths).values() for span in spans}


def _still_reaches(after: CallGraph, source: str, name: str) -> bool:
    steps = filter(is_resolved, after.steps_from([source])[source])
    return any(SymbolId.parse(step.target).name == name for step in steps)
