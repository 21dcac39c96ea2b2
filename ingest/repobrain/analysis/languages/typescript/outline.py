"""A file's definitions with their fingerprints, from one walk of its tree.

A fingerprint is taken from tokens and nesting, less all that a formatter may change. Each statement
is digested by itself, so that another version of the file can reuse those that it shares.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, NamedTuple

from tree_sitter import Node

from repobrain.analysis.languages.typescript.declarations import (
    DECLARERS,
    declarations_at,
    handlers_in,
)
from repobrain.analysis.languages.typescript.naming import (
    HOLDERS,
    NamedNode,
    Role,
    definition_at,
    property_name,
)
from repobrain.analysis.languages.typescript.syntax import MAX_DEPTH
from repobrain.analysis.outline import digest, unique_key
from repobrain.model.code import Kind

_SMALLEST_BODY: Final = 16  # tokens; smaller functions are too often alike
_IGNORED: Final = frozenset({";", ",", "(", ")", "comment", "html_comment", "empty_statement"})
_BLOCKS: Final = frozenset({"statement_block", "class_body"})
_FLAT: Final = frozenset(
    {"parenthesized_expression", "parenthesized_type", "formal_parameters", "required_parameter"}
    | {"arguments", "union_type", "sequence_expression"}
)
_KEYED: Final = frozenset(
    {"pair", "pair_pattern", "property_signature", "method_definition", "enum_assignment"}
    | {"public_field_definition", "field_definition"}
)
_LOGICAL: Final = frozenset({"&&", "||", "??"})
_FORMATTED_TEMPLATES: Final = (b"html", b"css", b"gql", b"graphql")
_REWRITTEN: Final = frozenset({"string", "number", "jsx_text", "|", "string_fragment"})
_KINDS: Final[dict[Role, Kind]] = {
    "class": "class",
    "variable": "variable",
    "field": "variable",
    "type": "type",
}
_NAMING: Final = HOLDERS | DECLARERS | {"arrow_function"}
_OPEN, _CLOSE = b"\1", b"\2"


class DefinitionTree(NamedTuple):
    name: str
    role: Role
    hash: str
    body_hash: str
    inner: Sequence[DefinitionTree]
    place: DefinitionNodes | None
    is_declaration: bool = False  # from `declarations`


class DefinitionNodes(NamedTuple):
    first: Node  # a decorator, or the holder
    holder: Node
    named: NamedNode


class ScriptEntry(NamedTuple):
    key: str
    local: str
    parent: str  # its key
    found: DefinitionTree
    repeats: tuple[DefinitionTree, ...] = ()  # further declarations of the same variable or type

    @property
    def kind(self) -> Kind:
        return _KINDS.get(self.found.role, "function")

    @property
    def hash(self) -> str:
        more = "".join(each.hash for each in self.repeats)
        return digest(self.found.hash + more) if more else self.found.hash


class _Scope(NamedTuple):
    prefix: str = ""
    full_prefix: str = ""  # with the names of declarations
    cls: str = ""  # the prefix of the nearest class
    parent: int = -1  # an index of the drafts
    is_local: bool = False
    in_test: bool = False


# A statement's text -> its digest, its number of tokens and its definitions.
Memo = dict[tuple[str, bytes], tuple[bytes, int, list[DefinitionTree]]]


def outline(source: bytes, root: Node, memo: Memo | None = None) -> list[ScriptEntry]:
    """Outer definitions come first. With a memo, they have no `place`."""
    walk = _TokenWalk(source, memo)
    walk.block(root, "program", 0)
    drafts: list[tuple[str, int, DefinitionTree]] = []
    _draft(walk.found, _Scope(), drafts, {})
    counts: dict[str, int] = {}
    keys = {-1: ""}
    for index, (local, _, found) in enumerate(drafts):
        if not found.is_declaration:
            keys[index] = unique_key(f"{local}~setter" if found.role == "setter" else local, counts)
    entries: dict[str, ScriptEntry] = {}
    for index, (local, parent, found) in enumerate(drafts):
        if found.is_declaration and found.role == "function":
            keys[index] = unique_key(local, counts)
        elif found.is_declaration:
            keys[index] = local
            if local in counts:  # a function's or a class's
                continue
        if first := entries.get(keys[index]):
            entries[first.key] = first._replace(repeats=(*first.repeats, found))
        else:
            entries[keys[index]] = ScriptEntry(keys[index], local, keys[parent], found)
    return list(entries.values())


def _draft(
    level: Sequence[DefinitionTree],
    scope: _Scope,
    drafts: list[tuple[str, int, DefinitionTree]],
    latest: dict[str, int],
) -> None:
    """Lists each definition with its dotted name and its parent's index."""
    for found in level:
        role, inner = found.role, scope
        if found.is_declaration and role == "object":
            inner = scope._replace(full_prefix=f"{scope.full_prefix}{found.name}.")
        elif found.is_declaration:
            is_top_only = role in ("variable", "type")
            if (is_top_only and scope.is_local) or (role == "function" and scope.in_test):
                if role != "type":
                    _draft(found.inner, scope, drafts, latest)
                continue
            is_of_class = (
                role == "field"
                and scope.parent >= 0
                and drafts[scope.parent][2].name == "constructor"
            )
            local = (scope.cls if is_of_class else scope.full_prefix) + found.name
            drafts.append((local, drafts[scope.parent][1] if is_of_class else scope.parent, found))
            if not (
                found.inner
                and found.inner[0].role == "object"
                and found.inner[0].name == found.name
            ):
                inner = scope._replace(full_prefix=f"{local}.")
            if role in ("function", "type"):
                inner = inner._replace(parent=len(drafts) - 1, is_local=True)
        else:
            local = ((scope.cls or scope.prefix) if role == "member" else scope.prefix) + found.name
            prefix = local + (" > " if role == "suite" else ".")
            if role == "object":
                inner = scope._replace(
                    prefix=prefix, full_prefix=f"{scope.full_prefix}{found.name}."
                )
            else:
                # `Queue.prototype.push = …` and `this.push = …` name an owner that is elsewhere.
                is_assigned = role in ("function", "member") and "[" not in found.name
                owner = latest.get(local.rpartition(".")[0]) if is_assigned else None
                drafts.append((local, scope.parent if owner is None else owner, found))
                latest[local] = index = len(drafts) - 1
                in_test = scope.in_test or role in ("test", "suite", "hook")
                cls = prefix if role == "class" else scope.cls
                inner = _Scope(prefix, prefix, cls, index, True, in_test)
        if found.inner:
            _draft(found.inner, inner, drafts, latest)


def _digest(tokens: Sequence[bytes]) -> str:
    return digest(b"\0".join(tokens))


class _TokenWalk:
    def __init__(self, source: bytes, memo: Memo | None) -> None:
        self.source, self.memo = source, memo
        self.tokens: list[bytes] = []
        self.found: list[DefinitionTree] = []
        self.folded = 0  # how many tokens the digests so far stand for
        self.claimed: set[int] = set()  # functions and classes that a holder has named
        self.handlers: dict[int, NamedNode] = {}
        self.spans: list[tuple[int, int]] = []  # of the statement's tokens that functions take up
        self.at_top = True
        self.is_outer = True  # at the top, or exported from a namespace
        self.in_markup = False

    def block(self, node: Node, kind: str, depth: int) -> None:
        source, memo, was_at_top = self.source, self.memo, self.at_top
        tokens, found, spans, was_outer = self.tokens, self.found, self.spans, self.is_outer
        decorators: list[Node] = []
        for child in node.named_children:
            child_kind = child.type
            if child_kind in _IGNORED:
                continue
            if child_kind == "decorator":
                decorators.append(child)
                continue
            start = (decorators[0] if decorators else child).start_byte
            key = kind, source[start : child.end_byte]
            reusable = memo is not None and not child.has_error
            known = memo.get(key) if memo and reusable else None
            if known is None:
                self.tokens, self.found, self.spans, folded = [], [], [], self.folded
                self.at_top = kind == "program"
                self.is_outer = self.at_top or child_kind == "export_statement"
                self.visit(child, child_kind, depth + 1, decorators)
                size, self.folded = len(self.tokens) + self.folded - folded, folded
                # A suite is not changed by the tests in it.
                is_test = self.tokens == [_OPEN, _CLOSE] and self.found
                known = b"" if is_test else _digest(self.tokens).encode(), size, self.found
                if memo is not None and reusable and depth < MAX_DEPTH // 2:
                    memo[key] = known
            if known[0]:
                tokens.append(known[0])
                self.folded += known[1]
            found += known[2]
            decorators = []
        self.tokens, self.found, self.at_top = tokens, found, was_at_top
        self.spans, self.is_outer = spans, was_outer

    def visit(
        self, node: Node, kind: str, depth: int, decorators: Sequence[Node] = (), chain: str = ""
    ) -> None:
        """Adds a node's tokens and definitions. `chain` is the logical operator above it."""
        if depth > MAX_DEPTH:
            self.tokens.append(b"".join(self.source[node.start_byte : node.end_byte].split()))
            return
        named, declared = self._names(node, kind) if kind in _NAMING else (None, ())
        if not named and not declared:
            self._add_tokens(node, kind, depth, decorators, chain)
            return
        start, folded, outer = len(self.tokens), self.folded, self.found
        self.found = []
        self._add_tokens(node, kind, depth, decorators, chain)
        first = decorators[0] if decorators else node
        outer += self._definitions(first, node, named, declared, start, self.folded - folded)
        self.found = outer
        role = named.role if named else declared[0].role
        if role in ("test", "suite"):
            del self.tokens[start:]
        elif role in ("function", "class", "setter"):
            self.spans.append((start, len(self.tokens)))

    def _definitions(
        self,
        first: Node,
        node: Node,
        named: NamedNode | None,
        declared: Sequence[NamedNode],
        start: int,
        folded: int,
    ) -> list[DefinitionTree]:
        """Those of a node whose tokens begin at `start`. The first holds what was found inside."""
        if named:
            self.found = [
                self._defined(DefinitionNodes(first, node, named), self.tokens[start:], folded)
            ]
        definitions: list[DefinitionTree] = []
        for each in declared:
            own = self.tokens[start:] if each.role == "function" else self._without_functions(start)
            definitions.append(self._defined(DefinitionNodes(first, node, each), own, folded, True))
            self.found = []
        return definitions + self.found

    def _add_tokens(
        self, node: Node, kind: str, depth: int, decorators: Sequence[Node], chain: str
    ) -> None:
        source, tokens = self.source, self.tokens
        for decorator in decorators:
            self.visit(decorator, "decorator", depth + 1)
        children = node.children
        nests, was_in_markup = kind not in _FLAT, self.in_markup
        if kind == "binary_expression":
            operator = next((c.type for c in children if c.type in _LOGICAL), "")
            nests, chain = not operator or operator != chain, operator
        elif kind == "jsx_expression":
            if source[node.start_byte : node.end_byte] in (b'{" "}', b"{' '}"):
                return
        elif kind == "call_expression" and children[-1].type == "template_string":
            self.in_markup = source.startswith(_FORMATTED_TEMPLATES, node.start_byte)
        if kind not in ("binary_expression", "parenthesized_expression"):
            chain = ""
        if nests:
            tokens.append(_OPEN)
        self._add_children(children, kind, depth, chain)
        if nests:
            tokens.append(_CLOSE)
        self.in_markup = was_in_markup

    def _add_children(self, children: list[Node], parent: str, depth: int, chain: str) -> None:
        source, tokens = self.source, self.tokens
        for child in children:
            kind = child.type
            if kind in _IGNORED:
                continue
            if kind in _REWRITTEN:
                is_key = parent in _KEYED and child != children[-1]
                tokens += self._rewritten(child, kind, parent, is_key)
            elif not child.child_count:
                tokens.append(source[child.start_byte : child.end_byte])
                if parent == "enum_body" and child.is_named:
                    member = NamedNode(property_name(source, child), "field", child, child)
                    place = DefinitionNodes(child, child, member)
                    self.found.append(self._defined(place, tokens[-1:], 0, True))
            elif kind in _BLOCKS:
                tokens.append(_OPEN)
                self.block(child, kind, depth + 1)
                tokens.append(_CLOSE)
            else:
                self.visit(child, kind, depth + 1, (), chain)

    def _names(self, node: Node, kind: str) -> tuple[NamedNode | None, Sequence[NamedNode]]:
        if node.id in self.claimed:
            return None, ()
        if self.handlers and (handler := self.handlers.pop(node.id, None)):
            return None, [handler]
        named = definition_at(self.source, node, kind, self.at_top) if kind in HOLDERS else None
        declared: Sequence[NamedNode] = ()
        if kind in DECLARERS and (named is None or named.role == "object"):
            declared = declarations_at(self.source, node, kind, self.is_outer)
        elif kind == "call_expression" and named is None:
            self.handlers |= {each.value.id: each for each in handlers_in(self.source, node)}
        if named:
            self.claimed.add(named.value.id)
        elif declared and declared[0].role == "function":
            self.claimed.add(declared[0].value.id)
        return named, declared

    def _without_functions(self, start: int) -> list[bytes]:
        """The tokens from there on. An edit of a method is no edit of the object that holds it."""
        kept: list[bytes] = []
        for first, end in sorted(self.spans, key=lambda span: (span[0], -span[1])):
            if first >= start:
                kept += [*self.tokens[start:first], _OPEN]
                start = end
        return kept + self.tokens[start:]

    def _defined(
        self, place: DefinitionNodes, tokens: list[bytes], folded: int, is_declaration: bool = False
    ) -> DefinitionTree:
        name, role, _, label = place.named
        whole, nameless = _digest(tokens), ""
        if role != "object" and len(tokens) + folded >= _SMALLEST_BODY + tokens.count(_OPEN) * 2:
            if label is not None:
                written = self.source[label.start_byte : label.end_byte]
                if label.type == "string":
                    written = self._rewritten(label, "string", "", role not in ("test", "suite"))[0]
                if written in tokens:
                    tokens.remove(written)
            nameless = _digest(tokens)
        inner = self.found if place.holder.child_count else ()
        kept = place if self.memo is None else None
        return DefinitionTree(name, role, whole, nameless, inner, kept, is_declaration)

    def _rewritten(self, node: Node, kind: str, parent: str, is_key: bool) -> list[bytes]:
        text = self.source[node.start_byte : node.end_byte]
        if kind == "string":
            text = text[1:-1].replace(b"\\'", b"'").replace(b'\\"', b'"')
            return [text if is_key else b'"' + text]
        if kind == "jsx_text":
            return text.split()
        if kind == "string_fragment":
            return [b"".join(text.split()).replace(b";", b"") if self.in_markup else text]
        if kind == "|":
            return [] if parent == "union_type" else [text]
        text = text.lower()
        if not text.startswith(b"0x"):
            digits, _, exponent = text.partition(b"e")
            if b"." in digits:
                digits = (b"0" + digits.lstrip(b"0")).rstrip(b"0").rstrip(b".")
                digits = digits if digits.startswith(b"0.") else digits[1:] or b"0"
            text = digits + b"e" + exponent.lstrip(b"+") if exponent else digits
        return [text]
