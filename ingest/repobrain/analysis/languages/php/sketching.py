"""PHP's calls, literals and attributes, for frameworks."""

from __future__ import annotations

import re

from tree_sitter import Node

from repobrain.analysis.frameworks.sketch import Call, Declaration, Name, Term
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.analysis.outlined.sketching import Handlers, Sketcher
from repobrain.analysis.routes.patterns import GAP
from repobrain.analysis.syntax import parts_of

# Doctrine's annotations, in a comment.
_ANNOTATION = re.compile(r'@(?:\w+\\)*([A-Z]\w*)\(((?:"[^"]*"|[^()"])*+)\)')
_ARGUMENT = re.compile(r'(?:(\w+)\s*=\s*)?("[^"]*"|\{(?:"[^"]*"|[^{}"])*+\})')
_CALLS = ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression")
_LOADING = ("require", "require_once", "include", "include_once")


class PHPSketcher(Sketcher):
    def handlers(self) -> Handlers:
        return {
            "function_call_expression": self._function_call,
            "object_creation_expression": self._creation,
            "array_creation_expression": self._array,
            "class_constant_access_expression": self._class_constant,
            "assignment_expression": self._assignment,
            "augmented_assignment_expression": self._assignment,
            "binary_expression": lambda node: self.sum(node, "."),
            "return_statement": self._return,
            "variable_name": self._variable,
            "member_access_expression": self._member,
            "string_content": self.text,
            "escape_sequence": lambda node: self.text(node)[1:],
            "parenthesized_expression": self.last,
            "attribute_list": lambda node: None,
            **dict.fromkeys(_CALLS, self._method_call),
            **dict.fromkeys((f"{word}_expression" for word in _LOADING), self._require),
            **dict.fromkeys(("string", "encapsed_string"), self._string),
            **dict.fromkeys(("name", "qualified_name", "relative_scope"), self.named),
            **dict.fromkeys(("anonymous_function", "arrow_function"), self.block),
        }

    def initial_value(self, entry: OutlineEntry) -> Node | None:
        name = entry.captures["name"][0]
        return name.next_named_sibling

    def describe(self, declaration: Declaration, entry: OutlineEntry) -> None:
        field = entry.node.child_by_field_name
        for group in parts_of(field("attributes")):
            for attribute in parts_of(group):
                name = self.dotted_name(attribute.named_children[0]).rpartition(".")[2]
                given = self._arguments(attribute.child_by_field_name("parameters"))
                declaration.annotations.append(self._annotation(declaration, name, given))
        for name, written in _ANNOTATION.findall(declaration.comments):
            given = [(label, _literal(value)) for label, value in _ARGUMENT.findall(written)]
            declaration.annotations.append(self._annotation(declaration, name, given))
        for parameter in parts_of(field("parameters")):
            types = self.dotted_name(parameter.child_by_field_name("type"))
            declaration.parameter_types.append(re.findall(r"[\w.]+", types))

    def _annotation(self, of: Declaration, name: str, given: list[tuple[str, Term]]) -> Call:
        arguments = [value for label, value in given if not label][:1]
        return Call(name, None, arguments, {k: v for k, v in given if k}, None, of.line, of)

    def _string(self, node: Node) -> str:
        return self.concatenated([self.value(each) for each in parts_of(node)])

    def _variable(self, node: Node) -> Term:
        """Never a constant's or a property's namesake."""
        name = self.dotted_name(node)
        return self.named(node) if name in self.variables else Name(name)

    def _member(self, node: Node) -> Term:
        holder = node.child_by_field_name("object")
        return self.named(node) if holder and holder.type == "variable_name" else self.search(node)

    def _class_constant(self, node: Node) -> Term:
        name = self.dotted_name(node)
        return Name(name.removesuffix(".class")) if name.endswith(".class") else self.named(node)

    def _array(self, node: Node) -> Term:
        rows = [[self.value(part) for part in parts_of(each)] for each in parts_of(node)]
        keyed = {row[0]: row[1] for row in rows if len(row) == 2 and isinstance(row[0], str | Name)}
        return keyed or [row[-1] for row in rows if row]

    def _assignment(self, node: Node) -> Term:
        value = self.term(node.child_by_field_name("right"))
        name = self.dotted_name(node.child_by_field_name("left"))
        # A call's result is kept only where it may be a URL or a message.
        is_kept = not isinstance(value, Call) or value.receiver is None or value.name == "new"
        self.assign(name, value if is_kept and node.type == "assignment_expression" else None)
        return value

    def _return(self, node: Node) -> Term:
        value = self.last(node)
        self.holder.value = self.holder.value or value
        return None

    def _arguments(self, node: Node | None) -> list[tuple[str, Term]]:
        return [
            (self.text(each.child_by_field_name("name")), self.value(each.named_children[-1]))
            for each in parts_of(node)
            if each.named_children
        ]

    def _function_call(self, node: Node) -> Term:
        name = self.dotted_name(node.child_by_field_name("function")).rpartition(".")[2]
        given = self._arguments(node.child_by_field_name("arguments"))
        if name == "sprintf" and given and isinstance(text := given[0][1], str):
            return re.sub(r"%(?:\d\$)?\w", GAP, text)
        if name == "url" and len(given) == 1:
            return given[0][1]
        return self.call(node, name, None, given)

    def _method_call(self, node: Node) -> Term:
        field = node.child_by_field_name
        receiver = self.receiver(field("object") or field("scope"))
        given = self._arguments(field("arguments"))
        return self.call(field("name") or node, self.text(field("name")), receiver, given)

    def _creation(self, node: Node) -> Term:
        cls, *rest = parts_of(node) or [node]
        given = self._arguments(rest[0]) if rest else []
        return self.call(node, "new", Name(self.dotted_name(cls)[:200]), given)

    def _require(self, node: Node) -> Term:
        return self.call(node, "require", None, [("", self.value(each)) for each in parts_of(node)])


def _literal(written: str) -> Term:
    """A string, or a list of them in braces."""
    strings: list[Term] = re.findall(r'"([^"]*)"', written)
    return strings if written.startswith("{") else strings[0]
