"""Ruby's calls and literals, for frameworks."""

from __future__ import annotations

import re

from tree_sitter import Node

from repobrain.analysis.frameworks.sketch import Block, Declaration, Name, Symbol, Term
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.analysis.outlined.sketching import Handlers, Sketcher
from repobrain.analysis.syntax import parts_of

_HIDING = re.compile(rb"^ *(?:private|protected) *$", re.MULTILINE)
_URL_HELPER = re.compile(r"\w+_(?:path|url)")


class RubySketcher(Sketcher):
    def handlers(self) -> Handlers:
        return {
            "call": self._call,
            "assignment": self._assignment,
            "operator_assignment": self._assignment,
            "identifier": self._identifier,
            "binary": lambda node: self.sum(node, "+"),
            "hash": self._hash,
            "string_content": self.text,
            "simple_symbol": lambda node: Symbol(self.text(node)[1:]),
            "hash_key_symbol": lambda node: Symbol(self.text(node)),
            **dict.fromkeys(("string", "chained_string", "bare_string"), self._string),
            **dict.fromkeys(("bare_symbol", "delimited_symbol"), lambda n: Symbol(self._string(n))),
            **dict.fromkeys(("array", "string_array", "symbol_array"), self._array),
            **dict.fromkeys(("constant", "scope_resolution", "instance_variable"), self.named),
            **dict.fromkeys(("nil", "true", "false"), lambda node: Name(node.type)),
            **dict.fromkeys(("interpolation", "parenthesized_statements"), self.last),
        }

    def initial_value(self, entry: OutlineEntry) -> Node | None:
        return entry.node.child_by_field_name("right")

    def describe(self, declaration: Declaration, entry: OutlineEntry) -> None:
        if cls := entry.scope.parent:
            hidden = _HIDING.search(self.source, cls.node.start_byte, entry.node.start_byte)
            declaration.is_public = not hidden and entry.node.type == "method"

    def _identifier(self, node: Node) -> Term:
        found = self.named(node)
        is_helper = isinstance(found, Name) and _URL_HELPER.fullmatch(found.text)
        return self.call(node, self.text(node), None, []) if is_helper else found

    def _string(self, node: Node) -> str:
        return self.concatenated([self.value(each) for each in parts_of(node)])

    def _array(self, node: Node) -> Term:
        return [self.value(each) for each in parts_of(node)]

    def _hash(self, node: Node) -> Term:
        return dict(self._pair(each) for each in parts_of(node) if each.type == "pair")

    def _pair(self, node: Node) -> tuple[str, Term]:
        key = self.value(node.child_by_field_name("key"))
        label = key.text if isinstance(key, Name) else self.concatenated([key])
        return label or "/", self.value(node.child_by_field_name("value"))

    def _assignment(self, node: Node) -> Term:
        value = self.term(node.child_by_field_name("right"))
        name = self.text(node.child_by_field_name("left"))
        self.assign(name, value if node.type == "assignment" else None)
        return value

    def _call(self, node: Node) -> Term:
        field = node.child_by_field_name
        name, closure = self.text(field("method")), field("block")
        written = self.value(field("receiver"))
        if name in ("freeze", "to_s", "to_sym") and isinstance(written, str | list):
            return written
        is_named = field("receiver") is None or not isinstance(written, str | list | dict | None)
        given = [
            self._pair(each) if each.type == "pair" else ("", self.value(each))
            for each in parts_of(field("arguments"))
        ]
        if given and isinstance(table := given[-1][1], dict) and not given[-1][0]:
            given[-1:] = [(key, value) for key, value in table.items() if isinstance(key, str)]
        if closure and name in ("let", "let!") and given and isinstance(given[0][1], Symbol):
            self._let(given[0][1], closure)
        block = closure and self._block(closure, written if name == "each" else None)
        return self.call(
            field("method") or node, name, written if is_named else Name("?"), given, block
        )

    def _let(self, name: str, closure: Node) -> None:
        """RSpec's, which the examples after it see."""
        statements = parts_of(closure.child_by_field_name("body"))
        self.outer_variables[name] = self.value(statements[0]) if len(statements) == 1 else None

    def _block(self, node: Node, items: Term) -> Block:
        """A loop over a written list is read once for each item."""
        names = [self.text(each) for each in parts_of(node.child_by_field_name("parameters"))]
        body = node.child_by_field_name("body")
        if len(names) == 1 and isinstance(items, list) and self.may_repeat(len(items)):
            return Block([c for item in items for c in self.block(body, {names[0]: item}).body])
        return self.block(body, dict.fromkeys(names))
