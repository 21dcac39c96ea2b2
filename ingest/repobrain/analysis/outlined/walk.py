"""A file's definitions, with their keys and fingerprints, from the language's `outline.scm`.

The query is tried on each node outside functions and variables, so nothing local is found, and a
pattern must start at the node that it describes. The first pattern to capture a name has it.

    @function @class @type @variable   a definition, with its @name
    @title        in place of a @name: text such as a test's description
    @scope        no definition, but its @name is part of the keys inside it
    @package      its @name is part of full names only: those inside its @body, or else after it
    @code         holds no definitions, though it is in none
    @owner        the type that a definition, or all in a scope, belongs to, wherever that is
    @parameters   the list
    @variant      what tells namesakes apart, in place of the types of their parameters
    @body         where the header ends, if that is not at the field `body` or `value`
    (#set! name "…")   a name that is not written, which a @name is then added to
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Parser, Query, QueryCursor

from repobrain.analysis.outline import digest, unique_key
from repobrain.analysis.outlined.description import Description
from repobrain.analysis.outlined.entries import Captures, OutlineEntry, OutlineScope, dotted
from repobrain.analysis.outlined.parameters import types_of
from repobrain.analysis.syntax import source_of
from repobrain.model.code import Kind

Span = tuple[int, int, bytes]  # a stretch of the source, and what stands for it in a fingerprint
Memo = dict[tuple[bytes, int], tuple[str, str]]  # by a definition's text and its name's offset

_KINDS: tuple[Kind, ...] = ("function", "class", "type", "variable")
_SMALLEST_BODY = 40  # characters besides the name; less is the same in unrelated definitions
_DEEPEST = 100
_LONGEST_TITLE = 150
_NOT_IN_A_KEY = re.compile(r"""[.~:\[\]'"]""")
_PLAIN_STRING = re.compile(rb"""(['"])[^'"\\#$]*\1""")
_SPACE = re.compile(rb"(?<!\w) | (?!\w)")
_SEPARATOR = re.compile(r"\s*(?:::|\\)\s*")
_TYPE_ARGUMENTS = re.compile(r"<.*>", re.DOTALL)
_QUALIFIER = re.compile(r"\w+(?:\.|::)(?=\w)|\s+")


class Tools(NamedTuple):
    parser: Parser
    query: Query
    outline: QueryCursor
    literals: QueryCursor


@cache
def tools_of(language: Description) -> Tools:
    grammar = language.load_grammar()
    query = Query(grammar, language.query_file("outline.scm").read_text("utf-8"))
    outline = QueryCursor(query)
    outline.set_max_start_depth(0)
    types = " ".join(f"({name})" for name in (*language.strings, *language.comments))
    return Tools(Parser(grammar), query, outline, QueryCursor(Query(grammar, f"[{types}] @it")))


def entries_of(language: Description, source: bytes, root: Node, memo: Memo) -> list[OutlineEntry]:
    """Outer ones before inner ones."""
    walk = _OutlineWalk(language, source, memo)
    walk.children(root, OutlineScope(), [], 0)
    entries, counts = walk.entries, dict[str, int]()
    namesakes = Counter(e.local for e in entries if e.kind != "variable")
    for entry in entries:
        suffix = ""
        if entry.kind == "variable":
            suffix = "field" if namesakes[entry.local] else ""
        elif namesakes[entry.local] > 1:
            suffix = _variant(source, entry)
        entry.key = unique_key(f"{entry.local}~{suffix}" if suffix else entry.local, counts)
    return entries


def _variant(source: bytes, entry: OutlineEntry) -> str:
    """Without dots, which would read as scopes."""
    if "variant" in entry.captures:
        text = _text_of(source, entry.captures["variant"])
    elif entry.scope.owner or "parameters" not in entry.captures:
        text = entry.scope.variant
    else:
        text = f"({','.join(types_of(source, entry.captures['parameters'][0]))})"
    return _QUALIFIER.sub("", text).replace("...", "[]").replace(".", "").replace(":", "")


class _OutlineWalk:
    def __init__(self, language: Description, source: bytes, memo: Memo) -> None:
        self.language, self.source, self.memo = language, source, memo
        self.tools = tools_of(language)
        self.layout, self.test_code = re.compile(language.layout), re.compile(language.test_code)
        self.entries: list[OutlineEntry] = []
        self.spans: list[Span] = []  # of all that has been passed

    def children(self, parent: Node, scope: OutlineScope, before: list[Node], depth: int) -> None:
        """`before` holds the comments and attributes that the next node would have."""
        language = self.language
        for node in parent.named_children if depth < _DEEPEST else ():
            kind = node.type
            if kind in language.comments or kind in language.attributes:
                self.spans += self.literals([node])
                before = [*before, node]
                continue
            if kind in language.strings:
                self.spans.append(self.literal(node))
            elif found := self.tools.outline.matches(node):
                scope = self.matched(node, found, scope, before, depth + 1)
            elif node.child_count:
                self.children(node, scope, before, depth + 1)
            before = []

    def matched(
        self,
        node: Node,
        found: list[tuple[int, Captures]],
        scope: OutlineScope,
        before: list[Node],
        depth: int,
    ) -> OutlineScope:
        """Takes in what the query found at a node. Returns the scope of what follows the node."""
        if "code" in found[0][1]:
            self.spans += self.literals([node])
            return scope
        attributes = [n for n in before if n.type in self.language.attributes]
        comments = [n for n in before if n not in attributes]
        first = attributes[0] if attributes else node
        for written, captures in self.by_name(found).items():
            if "package" in captures:
                return self.package(node, written, captures, scope, depth)
            body = _body(node, captures)
            header = self.source[first.start_byte : body.start_byte if body else node.end_byte]
            in_tests = scope.in_tests or bool(self.test_code.search(header))
            kind = _kind_in(captures)
            owner, name = self.owner_and_name(written, kind, captures, scope)
            local = dotted(owner or scope.local, name)
            if kind is None:
                variant = _text_of(self.source, captures.get("variant", ()))
                inner = OutlineScope(scope.package, local, None, owner, variant, in_tests)
                self.children(node, inner, [], depth)
                break
            if name in ("", "_"):
                continue
            entry = OutlineEntry(
                kind=kind,
                name=name,
                local=local,
                node=node,
                captures=captures,
                scope=scope,
                owner=owner or scope.owner,
                first=first,
                comments=comments,
                header=header,
                in_tests=in_tests,
            )
            self.add(entry, attributes, depth)
            if kind != "variable":
                break
        return scope

    def by_name(self, found: list[tuple[int, Captures]]) -> dict[str, Captures]:
        """The captures of the first pattern to give each name."""
        named: dict[str, Captures] = {}
        for pattern, captures in sorted(found, key=lambda match: match[0]):
            given = self.tools.query.pattern_settings(pattern).get("name") or ""
            title = " ".join(source_of(self.source, n) for n in captures.get("title", ()))
            title = " ".join(_NOT_IN_A_KEY.sub(" ", title).split())[:_LONGEST_TITLE]
            named.setdefault((given + self.name(captures, "name") + title).strip(), captures)
        return named

    def package(
        self, node: Node, name: str, captures: Captures, scope: OutlineScope, depth: int
    ) -> OutlineScope:
        """Walks a package's declaration. One without a body holds what follows it."""
        self.children(node, scope._replace(package=dotted(scope.package, name)), [], depth)
        return scope if "body" in captures else scope._replace(package=name)

    def owner_and_name(
        self, name: str, kind: Kind | None, captures: Captures, scope: OutlineScope
    ) -> tuple[str, str]:
        """The owner is captured, or is written before the name, as in `Stack::push`."""
        owner = self.name(captures, "owner")
        if kind and "." in name:
            owner, _, name = name.rpartition(".")
        owner = dotted(scope.local, owner) if owner else ""
        if kind == "function":
            name = self.language.function_name(name, (owner or scope.local).rpartition(".")[2])
        return owner, name

    def add(self, entry: OutlineEntry, attributes: list[Node], depth: int) -> None:
        """Keeps a definition. Its fingerprint stands for it in those of the ones around it."""
        self.entries.append(entry)
        self.fingerprint(entry, attributes, depth)
        start = entry.first.start_byte
        while self.spans and self.spans[-1][0] >= start:
            self.spans.pop()
        self.spans.append((start, entry.node.end_byte, entry.hash.encode()))

    def name(self, captures: Captures, capture: str) -> str:
        text = ".".join(source_of(self.source, node) for node in captures.get(capture, ()))
        if text.isidentifier() or not text:
            return text
        if not text.startswith(("operator", "<")):
            text = _TYPE_ARGUMENTS.sub("", text)
        return " ".join(_SEPARATOR.sub(".", text).strip(".`$:").split())

    def fingerprint(self, entry: OutlineEntry, attributes: list[Node], depth: int) -> None:
        node, start = entry.node, entry.first.start_byte
        name = entry.captures.get("name", [node])[0]
        cut = (name.start_byte, name.end_byte if name != node else name.start_byte, b" ")
        if entry.kind in ("class", "type"):
            mark = len(self.spans)
            inner = OutlineScope(entry.scope.package, entry.local, entry, in_tests=entry.in_tests)
            self.children(node, inner, [], depth)
            spans = [*self.literals(attributes), *self.spans[mark:], cut]
            hashes = self.hashes(entry, spans)
        elif (key := (self.source[start : entry.last.end_byte], cut[0] - start)) in self.memo:
            hashes = self.memo[key]
        else:
            spans = [*self.literals({*attributes, node, entry.last}), cut]
            hashes = self.memo[key] = self.hashes(entry, spans)
        entry.hash, entry.body_hash = hashes

    def hashes(self, entry: OutlineEntry, spans: list[Span]) -> tuple[str, str]:
        pieces, at = list[bytes](), entry.first.start_byte
        for start, end, stand_in in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= at:
                pieces += (self.source[at:start], stand_in)
                at = end
        pieces.append(self.source[at : entry.last.end_byte])
        body = self.layout.sub(b"", _SPACE.sub(b"", b" ".join(b"".join(pieces).split())))
        is_telling = len(body) >= _SMALLEST_BODY
        return digest(entry.name.encode() + b" " + body), digest(body) if is_telling else ""

    def literals(self, nodes: Iterable[Node]) -> list[Span]:
        spans = []
        for node in nodes:
            if node.type in self.language.comments:
                spans.append(self.literal(node))
            else:
                spans += map(self.literal, self.tools.literals.captures(node).get("it", ()))
        return spans

    def literal(self, node: Node) -> Span:
        start, end = node.byte_range
        if node.type in self.language.comments:
            return start, end, b" "
        text = self.source[start:end]
        if self.language.either_quote and _PLAIN_STRING.fullmatch(text):
            text = text[1:-1]
        return start, end, b'"%b"' % text.hex().encode()


def _kind_in(captures: Captures) -> Kind | None:
    return next((kind for kind in _KINDS if kind in captures), None)


def _text_of(source: bytes, nodes: Iterable[Node]) -> str:
    return "".join(source_of(source, node) for node in nodes)


def _body(node: Node, captures: Captures) -> Node | None:
    if "body" in captures:
        return captures["body"][0]
    return node.child_by_field_name("body") or node.child_by_field_name("value")
