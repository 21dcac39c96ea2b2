"""A file's definitions with their fingerprints, from one walk of its tree.

A fingerprint is taken from tokens and nesting, less all that a formatter may change. Each statement
is digested by itself, so that another version of the file can reuse those that it shares.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from repobrain.analysis.languages.typescript.naming import HOLDERS, Named, Role, definition_at
from repobrain.analysis.languages.typescript.syntax import MAX_DEPTH
from repobrain.analysis.outline import digest, unique_key
from repobrain.model.code import Kind

_SMALLEST_BODY = 16  # tokens; smaller functions are too often alike
_IGNORED = frozenset({";", ",", "(", ")", "comment", "html_comment", "empty_statement"})
_BLOCKS = frozenset({"statement_block", "class_body"})
_FLAT = frozenset(
    {"parenthesized_expression", "parenthesized_type", "formal_parameters", "required_parameter"}
    | {"arguments", "union_type", "sequence_expression"}
)
_KEYED = frozenset(
    {"pair", "pair_pattern", "property_signature", "method_definition", "enum_assignment"}
    | {"public_field_definition", "field_definition"}
)
_LOGICAL = frozenset({"&&", "||", "??"})
_FORMATTED_TEMPLATES = (b"html", b"css", b"gql", b"graphql")
_REWRITTEN = frozenset({"string", "number", "jsx_text", "|", "string_fragment"})
_OPEN, _CLOSE = b"\1", b"\2"


class Found(NamedTuple):
    name: str
    role: Role
    hash: str
    body_hash: str
    inner: Sequence[Found]
    place: Place | None


class Place(NamedTuple):
    first: Node  # a decorator, or the holder
    holder: Node
    named: Named


class Entry(NamedTuple):
    key: str
    local: str
    parent: str  # its key
    found: Found

    @property
    def kind(self) -> Kind:
        return "class" if self.found.role == "class" else "function"


# A statement's text -> its digest, its number of tokens and its definitions.
Memo = dict[tuple[str, bytes], tuple[bytes, int, list[Found]]]


def outline(source: bytes, root: Node, memo: Memo | None = None) -> list[Entry]:
    """Outer definitions come first. With a memo, they have no `place`."""
    walk = _Walk(source, memo)
    walk.block(root, "program", 0)
    counts: dict[str, int] = {}
    entries: list[Entry] = []
    keys: dict[str, str] = {}  # by `local`, the latest

    def add(level: Sequence[Found], prefix: str, cls: str, around: str) -> None:
        for found in level:
            local = ((cls or prefix) if found.role == "member" else prefix) + found.name
            key = around
            if found.role != "object":
                # `Queue.prototype.push = …` and `this.push = …` name an owner that is elsewhere.
                is_assigned = found.role in ("function", "member") and "[" not in found.name
                parent = keys.get(local.rpartition(".")[0], around) if is_assigned else around
                key = unique_key(f"{local}~setter" if found.role == "setter" else local, counts)
                keys[local] = key
                entries.append(Entry(key, local, parent, found))
            if found.inner:
                inside = local + (" > " if found.role == "suite" else ".")
                add(found.inner, inside, inside if found.role == "class" else cls, key)

    add(walk.found, "", "", "")
    return entries


def _digest(tokens: Sequence[bytes]) -> str:
    return digest(b"\0".join(tokens))


class _Walk:
    def __init__(self, source: bytes, memo: Memo | None) -> None:
        self.source, self.memo = source, memo
        self.tokens: list[bytes] = []
        self.found: list[Found] = []
        self.folded = 0  # how many tokens the digests so far stand for
        self.claimed: set[int] = set()  # functions and classes that a holder has named
        self.at_top = True
        self.in_markup = False

    def block(self, node: Node, kind: str, depth: int) -> None:
        source, memo, was_at_top = self.source, self.memo, self.at_top
        tokens, found = self.tokens, self.found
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
                self.tokens, self.found, folded = [], [], self.folded
                self.at_top = kind == "program"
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

    def visit(
        self, node: Node, kind: str, depth: int, decorators: Sequence[Node] = (), chain: str = ""
    ) -> None:
        """`chain` is the logical operator that the node is an operand of."""
        source, tokens = self.source, self.tokens
        if depth > MAX_DEPTH:
            tokens.append(b"".join(source[node.start_byte : node.end_byte].split()))
            return
        named = None
        if kind in HOLDERS and node.id not in self.claimed:
            named = definition_at(source, node, kind, self.at_top)
        if named:
            self.claimed.add(named.value.id)
            start, folded, outer, self.found = len(tokens), self.folded, self.found, []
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
        for child in children:
            child_kind = child.type
            if child_kind in _IGNORED:
                continue
            if child_kind in _REWRITTEN:
                is_key = kind in _KEYED and child != children[-1]
                tokens += self._rewritten(child, child_kind, kind, is_key)
            elif not child.child_count:
                tokens.append(source[child.start_byte : child.end_byte])
            elif child_kind in _BLOCKS:
                tokens.append(_OPEN)
                self.block(child, child_kind, depth + 1)
                tokens.append(_CLOSE)
            else:
                self.visit(child, child_kind, depth + 1, (), chain)
        if nests:
            tokens.append(_CLOSE)
        self.in_markup = was_in_markup
        if named:
            place = Place(decorators[0] if decorators else node, node, named)
            outer.append(self._defined(place, tokens[start:], self.folded - folded))
            self.found = outer
            if named.role in ("test", "suite"):
                del tokens[start:]

    def _defined(self, place: Place, tokens: list[bytes], folded: int) -> Found:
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
        return Found(name, role, whole, nameless, self.found, place if self.memo is None else None)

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
