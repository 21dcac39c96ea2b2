"""Types, as expressions for the values that have them."""

from __future__ import annotations

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import OUTSIDE, UNKNOWN, Expression, either
from repobrain.analysis.languages.typescript.lowering.builder import ScriptBuilder
from repobrain.analysis.languages.typescript.naming import property_name
from repobrain.analysis.languages.typescript.syntax import MAX_DEPTH, first_part, has_word
from repobrain.analysis.syntax import parts_of

_ENCLOSING = frozenset(
    {"type_annotation", "parenthesized_type", "readonly_type", "optional_type", "constraint"}
    | {"default_type", "opting_type_annotation", "omitting_type_annotation"}
)
_NAMES = frozenset({"type_identifier", "nested_type_identifier"})
_SIGNATURES = {"call_signature": ir.CALLED, "construct_signature": ir.CONSTRUCTED}


class Annotations(ScriptBuilder):
    def annotation(self, node: Node | None) -> Expression:
        if node is None or self.depth > MAX_DEPTH:
            return UNKNOWN
        self.depth += 2
        found = self._annotation(node, node.type)
        self.depth -= 2
        return found

    def _annotation(self, node: Node, kind: str) -> Expression:
        field = node.child_by_field_name
        if kind in _ENCLOSING:
            return self.annotation(first_part(node))
        if kind == "predefined_type":
            return UNKNOWN if self.text(node) in ("any", "unknown", "object", "never") else OUTSIDE
        if kind in _NAMES:
            return ("instance", self.used("type", node, self.dotted(node)), ())
        if kind == "generic_type":
            named = self.used("type", node, self.dotted(field("name")))
            return ("instance", named, self.type_arguments(node))
        if kind in ("union_type", "intersection_type"):
            return either(*dict.fromkeys(map(self.annotation, _operands(node))))
        if kind == "array_type":
            return ("array", self.annotation(first_part(node)))
        if kind == "tuple_type":
            return ("tuple", *map(self.annotation, parts_of(node)))
        if kind in ("required_parameter", "optional_parameter"):  # a tuple's labelled item
            return self.annotation(field("type"))
        if kind == "rest_type":
            return ("each", self.annotation(first_part(node)))
        if kind == "function_type":
            return self.signature(node)
        if kind in ("object_type", "constructor_type"):
            owner = self.fresh()
            if kind == "object_type":
                self.type_members(node, owner)
            else:
                self.define(owner, ir.INSTANCE + ir.CONSTRUCTED, self.signature(node))
            return ("shape", owner)
        if kind == "this_type":
            return ("this", self.frame.this)
        if kind == "type_query":
            return self.used("type", node, self.dotted(first_part(node)))
        if kind == "lookup_type" and len(pair := parts_of(node)) == 2:
            base, index = self.annotation(pair[0]), first_part(pair[1])
            if index and index.type == "string":
                return self.used("type", node, ("member", base, property_name(self.source, index)))
            self.annotation(pair[1])
            return ("item", base, None)
        if kind == "conditional_type":
            return either(*[self.annotation(each) for each in parts_of(node)][2:])
        for each in parts_of(node):  # for the names in it
            self.annotation(each)
        return UNKNOWN

    def dotted(self, node: Node | None) -> Expression:
        """For a name such as `a.b.C`."""
        first, *rest = "".join(self.text(node).split()).split(".")[:8]
        found = self.frame.this if first == "this" else self.reference(first)
        for name in rest:
            found = ("member", found, name)
        return found

    def type_arguments(self, node: Node) -> tuple[Expression, ...]:
        return tuple(map(self.annotation, parts_of(node.child_by_field_name("type_arguments"))))

    def type_parameters(self, node: Node, owner: str) -> None:
        """Declares them in the current scope."""
        declared = parts_of(node.child_by_field_name("type_parameters"))
        variables = [self.declare(self.text(each.child_by_field_name("name"))) for each in declared]
        for each, variable in zip(declared, variables, strict=True):
            self.define(variable, ir.VALUE, ("type", variable))
            self.define(variable, ir.ALIAS, ("variable", variable))
            bound = each.child_by_field_name("constraint") or each.child_by_field_name("value")
            self.define(variable, ir.BOUND, self.annotation(bound))
        if variables:
            self.slots.setdefault((owner, ir.TYPE_PARAMETERS), variables)

    def signature(self, node: Node) -> Expression:
        """For a function without a body."""
        owner, field = self.fresh(), node.child_by_field_name
        with self.scope():
            self.type_parameters(node, owner)
            parameters = self.parameters_of(node)
            types = [self.annotation(each.child_by_field_name("type")) for each in parameters]
            self.record_signature(owner, parameters, types)
            self.define(owner, ir.RETURNS, self.annotation(field("return_type") or field("type")))
        return ("function", owner)

    def parameters_of(self, node: Node) -> list[Node]:
        if single := node.child_by_field_name("parameter"):
            return [single]
        listed = parts_of(node.child_by_field_name("parameters"))
        return [each for each in listed if pattern_of(each).type != "this"]

    def record_signature(self, owner: str, parameters: list[Node], types: list[Expression]) -> None:
        has_rest = bool(parameters) and pattern_of(parameters[-1]).type == "rest_pattern"
        required = sum(
            each.type == "required_parameter" and not each.child_by_field_name("value")
            for each in parameters[: len(parameters) - has_rest]
        )
        self.slots[owner, ir.SIGNATURE] = [tuple(ir.FunctionType(tuple(types), required, has_rest))]

    def type_members(self, body: Node | None, owner: str) -> None:
        for member in parts_of(body):
            with self.declaring(member):
                self.type_member(member, owner, ir.INSTANCE)

    def type_member(self, member: Node, owner: str, side: str) -> None:
        kind, field = member.type, member.child_by_field_name
        if kind in _SIGNATURES:
            self.define(owner, side + _SIGNATURES[kind], self.signature(member))
        elif kind == "index_signature":
            self.define(owner, side + ir.ANY_NAME, self.annotation(field("type")))
        elif label := field("name"):
            if kind == "property_signature":
                value = self.annotation(field("type"))
            elif has_word(member, "get"):
                value = self.annotation(field("return_type"))
            else:
                value = self.signature(member)
            name = property_name(self.source, label)
            self.define(owner, side + name, value)
            self.mark(member, name, owner, side + name)


def pattern_of(parameter: Node) -> Node:
    """The TypeScript grammar wraps a parameter's pattern, and the JavaScript one does not."""
    return parameter.child_by_field_name("pattern") or parameter


def _operands(node: Node) -> list[Node]:
    """Without recursion, as a union may have hundreds."""
    found, waiting = [], [node]
    while waiting:
        current = waiting.pop()
        if current.type == node.type:
            waiting += reversed(parts_of(current))
        else:
            found.append(current)
    return found
