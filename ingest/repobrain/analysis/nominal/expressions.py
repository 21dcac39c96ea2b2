"""Lowers the statements and expressions that Java and C# share."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression, either
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.nominal.definitions import DeclaredParameter, NominalDefinitions, last
from repobrain.analysis.syntax import parts_of

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||", "!"})
_DOTTED = re.compile(r"[\w.]+")
_LONGEST_SUM, _LONGEST_PATH = 10, 200
_SUFFIXES = {"l": "long", "f": "float", "d": "double", "m": "decimal", "u": "uint"}


class NominalLowering(NominalDefinitions):
    literals: dict[str, str]  # by the type of node: the name of its value's type
    boolean: str
    _wanted: tuple[int, Expression] = (0, UNKNOWN)

    def reference(self, node: Node) -> Expression | None:
        """The declaration that a name or a member means, if the node is one."""
        raise NotImplementedError

    def arguments(self, node: Node | None) -> Sequence[tuple[str, Node | None]]:
        """Each with its label, or ""."""
        return [("", each) for each in parts_of(node)]

    def called(self, at: Node, owner: str, callee: Expression, first: Node) -> None:
        """Notes what a call of a name, with this first argument, says about routes."""

    def spelling(self, node: Node | None, depth: int = 0) -> nominal.Text:
        """What a string is made of."""
        if node is None or depth > _LONGEST_SUM:
            return (UNKNOWN,)
        kind, parts = node.type, parts_of(node)
        if kind in ("argument", "parenthesized_expression"):
            return self.spelling(last(node), depth + 1)
        if kind in ("binary_expression", "interpolated_string_expression", "interpolation"):
            shown = (each for each in parts if not each.type.startswith("interpolation_"))
            return tuple(piece for each in shown for piece in self.spelling(each, depth + 1))
        if kind.endswith(("string_literal", "string_content")):
            return (self.text(node).removeprefix('@"').strip('"'),)
        is_name = _DOTTED.fullmatch(self.text(node)) is not None
        return ((self.reference(node) if is_name else None) or UNKNOWN,)

    def note_text(self, owner: str, value: Node | None) -> None:
        """Keeps a variable's string, if it may be part of a path."""
        is_short = value and value.end_byte - value.start_byte < _LONGEST_PATH
        if value and is_short and ("string" in value.type or value.type == "binary_expression"):
            pieces = self.spelling(value)
            words = [each for each in pieces if isinstance(each, str)]
            if words and not any(" " in each for each in words):
                self.define(owner, nominal.TEXT, pieces)

    def against(self, node: Node | None, wanted: Expression) -> Expression:
        """Lowers it where that type is expected, which a lambda or a bare `new()` depends on."""
        self._wanted = (node.id if node else 0), wanted
        return self.lower(node)

    def wanted(self, node: Node) -> Expression:
        return self._wanted[1] if self._wanted[0] == node.id else UNKNOWN

    def use(self, action: str, node: Node, name: Expression) -> Expression:
        at = node.child_by_field_name("name") or node
        return self.runs(action, at, name) if name[0] in ("name", "dot") else name

    def call(
        self, at: Node, callee: Expression, listed: Node | None, types: Sequence[Node] = ()
    ) -> Expression:
        return self.call_with(at, callee, self.arguments(listed), types)

    def call_with(
        self,
        at: Node,
        callee: Expression,
        written: Sequence[tuple[str, Node | None]],
        types: Sequence[Node] = (),
    ) -> Expression:
        owner = self.fresh()
        arguments = tuple(
            self.against(node, ("expected", owner, position))
            for position, (_, node) in enumerate(written)
        )
        labels = tuple(label for label, _ in written)
        given = tuple(map(self.type, types))
        call = callee, arguments, labels if any(labels) else (), given, self.surrounding("<in>")
        self.define(owner, nominal.CALL, call)
        if written and (first := written[0][1]) and callee[0] in ("name", "dot"):
            self.called(at, owner, callee, first)
        return self.runs("call", at, ("invoke", owner))

    def construct(self, at: Node, cls: Expression, listed: Node | None) -> Expression:
        self.site("class", at, cls)
        return self.call(at, ("constructors", cls), listed)

    def variable(self, name: str, declared: Expression, value: Node | None) -> None:
        """A local one. Where its type is not written, it has that of its value."""
        found = self.against(value, declared)
        self.note_text(self.local(name, found if declared == UNKNOWN else declared), value)

    def returned(self, node: Node | None) -> None:
        match self.find("<return>"):
            case ("lambda", owner, wanted):
                self.define(owner, ir.RETURNS, self.against(node, ("result", wanted)))
            case ("declared", wanted):
                self.against(node, wanted)
            case _:
                self.lower(node)

    def anonymous_function(
        self, node: Node, parameters: Sequence[DeclaredParameter], body: Node | None
    ) -> Expression:
        owner, wanted = self.fresh(), self.wanted(node)
        self.signature(owner, parameters)
        with self.scope():
            self.scopes[-1]["<return>"] = ("lambda", owner, wanted)
            for position, (name, declared, *_) in enumerate(parameters):
                passed = ("parameter", wanted, position)
                self.local(name, passed if declared == UNKNOWN else declared)
            if body and body.type == "block":
                self.lower(body)
                if (owner, ir.RETURNS) not in self.slots and b"return" not in (body.text or b""):
                    self.define(owner, ir.RETURNS, self.library("void"))
            else:
                self.returned(body)
        return "lambda", owner

    # Handlers, which a language's table gives to its types of node.

    def ignored(self, node: Node) -> None:
        pass

    def block(self, node: Node) -> None:
        with self.scope():
            self.search(node)

    def read(self, node: Node) -> Expression:
        return self.use("read", node, self.reference(node) or UNKNOWN)

    def keyword(self, node: Node) -> Expression | None:
        return self.find("<this>" if node.type == "this" else "<super>")

    def literal(self, node: Node) -> Expression:
        name = self.literals[node.type]
        if name in ("int", "double"):
            text = self.text(node).lower()
            if not text.startswith("0x") or text.endswith("l"):
                name = _SUFFIXES.get(text[-1:], name)
        elif node.type.startswith("interpolated"):
            self.search(node)
        return self.library(name)

    def inner(self, node: Node) -> Expression:
        """Of parentheses and the like."""
        return self.against(last(node), self.wanted(node))

    def written(self, node: Node | None) -> Expression:
        target = self.reference(node) if node else None
        return self.use("write", node, target) if node and target else self.lower(node)

    def unary(self, node: Node) -> Expression:
        operators = {each.type for each in node.children}
        if operators & {"++", "--"}:
            return self.written(last(node))
        return self.inner(node)

    def assignment(self, node: Node) -> Expression:
        target = self.written(node.child_by_field_name("left"))
        self.against(node.child_by_field_name("right"), target)
        return target

    def binary(self, node: Node) -> Expression:
        left, operator = self.field(node, "left"), self.text(node.child_by_field_name("operator"))
        right = self.against(node.child_by_field_name("right"), left)
        if self.is_csharp and self.library("null") not in (left, right):
            self.runs("operate", node, (f"operator{operator}()", left, right))
        if operator in _COMPARISONS:
            return self.library(self.boolean)
        return self.kept("common" if operator == "??" else "sum", left, right)

    def conditional(self, node: Node) -> Expression:
        wanted, branches = self.wanted(node), ("consequence", "alternative")
        self.field(node, "condition")
        return self.kept(
            "common", *(self.against(node.child_by_field_name(b), wanted) for b in branches)
        )

    def kept(self, *e: object) -> Expression:
        """Puts it in a slot, so that long chains do not make deep expressions."""
        owner = self.fresh()
        self.define(owner, ir.VALUE, either(e))
        return "ref", owner

    def cast(self, node: Node) -> Expression:
        wanted = self.type(node.child_by_field_name("type"))
        self.against(node.child_by_field_name("value"), wanted)
        return wanted

    def type_literal(self, node: Node) -> Expression:
        named = self.site("class", node, self.type(last(node)))
        return self.library("Type") if self.is_csharp else self.library("Class", named)

    def result(self, node: Node) -> None:
        self.returned(last(node))

    def typed_name(self, node: Node) -> None:
        """A declaration with the fields `type`, `name` and perhaps `value`."""
        declared = self.type(node.child_by_field_name("type"))
        self.variable(self.name_of(node), declared, node.child_by_field_name("value"))

    def element_of(self, node: Node | None) -> Expression:
        return "dot", self.lower(node), (nominal.ELEMENT,)
