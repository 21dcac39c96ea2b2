"""What the shared resolver keeps of a file, from the language's calls.scm and references.scm.

@callee       a called name, with its @object and @arguments if it has any
@member       a name that is read from an @object
@mention      any other name. It counts only where no other capture has the node
@local        a parameter, variable or field, with its @local.type if that is plain to see
@field        a field that is declared inside a function, with its @local.type
@base         a class, interface or mixin of the class around it
@import       a full name, after its @prefix, with its @alias;  @import.all: all inside it
@include      a file
@stored       a function that is kept in a @stored.field, through which it may be called
@skip         a name that refers to nothing
"""

from __future__ import annotations

import marshal
import pickle
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from repobrain.analysis import frameworks
from repobrain.analysis.frameworks.findings import Delegates, Finding, Module
from repobrain.analysis.frameworks.reading import findings_in
from repobrain.analysis.outlined.description import Description
from repobrain.analysis.outlined.entries import Captures, OutlineEntry, dotted
from repobrain.analysis.outlined.parameters import parameters_of
from repobrain.analysis.syntax import line_of, parts_of, source_of
from repobrain.model.code import Kind

UNKNOWN = "?"  # an object that is not a plain name
MADE = "()"  # after a class's name: an object of it that is made on the spot
_ANY_NUMBER = 255
_LONGEST_NAME = 200
_NAMING = {"callee", "member", "local", "base", "keyword", "skip", "import", "alias"}
_SEPARATOR = re.compile(r"::|\\|\??->|[?&!]*\.")
_NO_PART_OF_A_NAME = re.compile(r"<.*>|[$`\s]|^\?|[?*&]$", re.DOTALL)
_INNERMOST = re.compile(r"\([^()]*\)")
_PLAIN = re.compile(r"[@\w.]+")


class Declared(NamedTuple):
    kind: Kind
    key: str
    scope: str  # the full name of what is around it
    name: str
    is_member: bool
    fewest: int  # arguments
    most: int
    role: str  # "test", "set-up" or ""
    in_tests: bool
    is_private: bool  # to its file
    bases: list[str]
    types: dict[str, str]  # of a class's fields

    @property
    def full_name(self) -> str:
        return dotted(self.scope, self.name)


class FileDeclarations(NamedTuple):
    """All that other files can depend on. It holds no line numbers."""

    package: str
    imports: dict[str, str]
    opened: list[str]  # the scopes whose names are all imported
    declared: list[Declared]
    modules: list[Module]
    stored: list[tuple[str, str]]  # a field, and the name of what is kept in it


class ReferenceSite(NamedTuple):
    action: str  # the name of its capture
    holder: int  # the place in `declared` of the definition around it; -1 for the file
    line: int
    name: str
    of: str = ""  # its object
    given: int = -1  # how many arguments, if that is known


class Uses(NamedTuple):
    sites: list[ReferenceSite]
    locals: dict[tuple[int, str], str]  # by holder and name: the type, or ""
    findings: list[Finding]


def declarations_in(facts: bytes) -> FileDeclarations:
    package, imports, opened, declared, modules, stored = marshal.loads(facts)[0]
    return FileDeclarations(
        package,
        imports,
        opened,
        [*map(Declared._make, declared)],
        [*map(Module._make, modules)],
        stored,
    )


def uses_in(facts: bytes) -> Uses:
    sites, local, findings = marshal.loads(marshal.loads(facts)[1])
    return Uses(list(map(ReferenceSite._make, sites)), local, pickle.loads(findings))


def facts_of(
    language: Description, path: str, source: bytes, root: Node, entries: Sequence[OutlineEntry]
) -> bytes:
    reader = _ReferenceReader(language, path, source, entries)
    matches = [captures for _, captures in QueryCursor(_query(language)).matches(root)]
    taken = {n.start_byte for e in entries for n in e.captures.get("name", ())}
    matches = [m for m in matches if "callee" not in m or m["callee"][0].start_byte not in taken]
    for captures in matches:
        if "mention" not in captures:
            taken.update(n.start_byte for c in _NAMING & captures.keys() for n in captures[c])
            reader.note(captures)
    called = {captures["callee"][0].start_byte for captures in matches if "callee" in captures}
    for captures in matches:
        if "member" in captures and captures["member"][0].start_byte not in called:
            reader.site("member", captures["member"][0], captures)
        elif "mention" in captures and captures["mention"][0].start_byte not in taken:
            reader.site("mention", captures["mention"][0], captures)
    for at, entry in enumerate(entries):
        if reader.declared[at].role == "test":
            reader.sites["test", at, "", "", -1] = line_of(entry.node)
    findings = _findings(language, path, source, root, entries)
    return reader.packed(findings)


def _findings(
    language: Description, path: str, source: bytes, root: Node, entries: Sequence[OutlineEntry]
) -> list[Finding]:
    sketcher, is_test = language.sketcher(), language.is_test_file(path)
    used = frameworks.used_in(language.name, path, source) if sketcher else []
    used = [each for each in used if is_test or not each.only_in_tests]
    if not sketcher or not used:
        return []
    sketch = sketcher(path, source, entries).sketch(root, is_test)
    return [found for framework in used for found in findings_in(sketch, framework)]


@cache
def _query(language: Description) -> Query:
    files = map(language.query_file, ("calls.scm", "references.scm"))
    text = "\n".join(file.read_text("utf-8") for file in files if file.exists())
    return Query(language.load_grammar(), text)


class _ReferenceReader:
    def __init__(
        self, language: Description, path: str, source: bytes, entries: Sequence[OutlineEntry]
    ) -> None:
        self.source, self.entries = source, entries
        self.declared = [_declared(language, path, source, entry) for entry in entries]
        self.construction = re.compile(language.construction, re.DOTALL)
        self.starts = [entry.first.start_byte for entry in entries]
        self.places = {entry: at for at, entry in enumerate(entries)}
        self.imports: dict[str, str] = {}
        self.opened: list[str] = []
        self.stored: set[tuple[str, str]] = set()
        self.sites: dict[tuple[str, int, str, str, int], int] = {}  # each with its first line
        self.locals: dict[tuple[int, str], str] = {}

    def packed(self, findings: list[Finding]) -> bytes:
        for each in findings:
            for cls in self.declared if isinstance(each, Delegates) else ():
                if isinstance(each, Delegates) and cls.full_name == each.cls:
                    cls.bases.append(each.to)
        package = next((entry.scope.package for entry in self.entries), "")
        modules = [tuple(each) for each in findings if isinstance(each, Module)]
        declarations = (
            package,
            self.imports,
            self.opened,
            [*map(tuple, self.declared)],
            modules,
            sorted(self.stored),
        )
        sites = [(action, at, line, *rest) for (action, at, *rest), line in self.sites.items()]
        uses = marshal.dumps((sites, self.locals, pickle.dumps(findings)))
        return marshal.dumps((declarations, uses))

    def note(self, captures: Captures) -> None:
        for action in ("callee", "base", "include"):
            if action in captures:
                self.site(action, captures[action][0], captures)
        if declared := captures.get("local") or captures.get("field"):
            name = ("this." if "field" in captures else "") + self.name(declared)
            self.local(name, self.holder(declared[0]), self.name(captures.get("local.type")))
        elif "stored" in captures:
            name = self.name(captures["stored"])
            if (self.holder(captures["stored"][0]), name) not in self.locals:
                self.stored.add((self.name(captures["stored.field"]), name))
        elif "import.all" in captures:
            self.opened.append(self.name(captures["import.all"]).lstrip("."))
        elif "import" in captures:
            name = dotted(self.name(captures.get("prefix")), self.name(captures["import"]))
            alias = self.name(captures.get("alias")) or name.rpartition(".")[2]
            self.imports[alias] = name.lstrip(".")
            self.sites["import", -1, self.imports[alias], "", -1] = line_of(captures["import"][0])

    def local(self, name: str, holder: int, of_type: str) -> None:
        if holder >= 0 and (
            name.startswith(("this.", "@")) or self.entries[holder].kind != "function"
        ):
            entry = self.entries[holder]
            cls = entry if entry.kind in ("class", "type") else entry.scope.parent
            if cls and of_type:
                self.declared[self.places[cls]].types[name.removeprefix("this.")] = of_type
        elif holder >= 0 or of_type:
            known = self.locals.get((holder, name), "")
            is_agreed = known in ("", of_type) or not of_type
            self.locals[holder, name] = (known or of_type) if is_agreed else UNKNOWN

    def site(self, action: str, node: Node, captures: Captures) -> None:
        holder = self.holder(node)
        if action == "include":
            name = source_of(self.source, node).strip("\"'<>")
        elif node.child_count:
            name = self.name([node])
        else:
            name = source_of(self.source, node).strip("`")
        if action == "base" and holder >= 0:
            self.declared[holder].bases.append(name)
        count = len(parts_of(captures["arguments"][0])) if "arguments" in captures else -1
        key = action, holder, name, self.object(captures.get("object")), count
        self.sites.setdefault(key, line_of(node))

    def object(self, nodes: list[Node] | None) -> str:
        if (
            nodes
            and nodes[0].child_count
            and nodes[0].end_byte - nodes[0].start_byte < _LONGEST_NAME
        ):
            text = source_of(self.source, nodes[0])
            # Without its arguments, so that a longer chain cannot pass for a construction.
            while (shorter := _INNERMOST.sub("\0", text)) != text:
                text = shorter if "(" in shorter or not text.startswith("(") else text[1:-1]
            if made := self.construction.fullmatch(text):
                return _SEPARATOR.sub(".", made[1]) + MADE
        return self.name(nodes)

    def holder(self, node: Node) -> int:
        at = bisect_right(self.starts, start := node.start_byte) - 1
        while at >= 0 and self.entries[at].node.end_byte <= start:
            parent = self.entries[at].scope.parent
            at = self.places[parent] if parent else -1
        return at

    def name(self, nodes: list[Node] | None) -> str:
        """With dots. One at the start says that the name is a full one."""
        if not nodes:
            return ""
        if nodes[0].end_byte - nodes[0].start_byte > _LONGEST_NAME:
            return UNKNOWN
        text = source_of(self.source, nodes[0])
        if text.isidentifier():
            return text
        text = _NO_PART_OF_A_NAME.sub("", _SEPARATOR.sub(".", text))
        return text if _PLAIN.fullmatch(text) else UNKNOWN


def _declared(language: Description, path: str, source: bytes, entry: OutlineEntry) -> Declared:
    fewest, most, role = 0, _ANY_NUMBER, ""
    if entry.kind == "function":
        if "parameters" in entry.captures:
            parameters = parameters_of(source, entry.captures["parameters"][0])
            fewest = sum(p.is_required for p in parameters)
            most = sum(_ANY_NUMBER if "more" in p.role else p.role != "other" for p in parameters)
        if language.test_id(path, entry):
            role = "test"
        elif re.search(language.set_up, entry.header):
            role = "set-up"
    return Declared(
        entry.kind,
        entry.key,
        entry.full_name.rpartition(".")[0],
        entry.name,
        bool(entry.owner or entry.scope.parent),
        fewest,
        most,
        role,
        entry.in_tests or language.is_test_file(path),
        language.is_private_to_file(path, entry),
        [],
        {},
    )
