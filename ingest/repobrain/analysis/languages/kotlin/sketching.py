"""Kotlin's calls, literals and annotations, for frameworks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from repobrain.analysis.frameworks.sketch import Block, Call, Declaration, Term
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.analysis.outlined.sketching import Handlers, Sketcher
from repobrain.analysis.syntax import parts_of

_SHORT_TEMPLATE = re.compile(r"(?<!\\)\$([A-Za-z_]\w*)")


class KotlinSketcher(Sketcher):
    def handlers(self) -> Handlers:
        return {
            "call_expression": self._call,
            "string_literal": self._string,
            "property_declaration": self._property,
            "binary_expression": lambda node: self.sum(node, "+"),
            "collection_literal": lambda node: [self.value(each) for each in parts_of(node)],
            "navigation_expression": self._navigation,
            "identifier": self.named,
            "lambda_literal": self.block,
            "modifiers": lambda node: None,
            **dict.fromkeys(("interpolation", "parenthesized_expression"), self.last),
        }

    def initial_value(self, entry: OutlineEntry) -> Node | None:
        return _value_of(entry.node) if entry.node.type == "property_declaration" else None

    def describe(self, declaration: Declaration, entry: OutlineEntry) -> None:
        modifiers = [each for each in parts_of(entry.node) if each.type == "modifiers"]
        for annotation in (a for each in modifiers for a in parts_of(each)):
            if annotation.type == "annotation" and annotation.named_children:
                declaration.annotations.append(self._annotation(declaration, annotation))
        declaration.annotations += self._stray_annotations(declaration, entry.node)
        for listed in entry.captures.get("parameters", ()):
            for parameter in (each for each in parts_of(listed) if each.type == "parameter"):
                written = self.text(parameter.named_children[-1])
                declaration.parameter_types.append(re.findall(r"^[\w.]+", written))

    def _stray_annotations(self, of: Declaration, node: Node) -> Iterator[Call]:
        """At the top of a file, the grammar may take `@A("x")` for an annotated `("x")`."""
        while (before := node.prev_named_sibling) and before.type == "annotated_expression":
            node = inner = before
            while inner.type == "annotated_expression" and len(inner.named_children) > 1:
                annotation, inner = inner.named_children[0], inner.named_children[-1]
                found = self._annotation(of, annotation)
                if inner.type == "parenthesized_expression":
                    found.arguments.append(self.value(inner))
                yield found

    def _annotation(self, of: Declaration, node: Node) -> Call:
        written = node.named_children[-1]
        has_arguments = written.type == "constructor_invocation"
        name = self.text(written.named_children[0] if has_arguments else written)
        given = self._arguments(written.named_children[-1]) if has_arguments else []
        arguments = [value for label, value in given if not label]
        options = {label: value for label, value in given if label}
        return Call(name.rpartition(".")[2], None, arguments, options, None, of.line, of)

    def _string(self, node: Node) -> str:
        """The grammar leaves `$name` in the text."""
        pieces: list[Term] = []
        start = node.start_byte + 1
        for part in [*(each for each in parts_of(node) if each.type == "interpolation"), None]:
            end = part.start_byte if part else node.end_byte - 1
            split = _SHORT_TEMPLATE.split(self.source[start:end].decode(errors="replace"))
            known = self.constants | self.variables if len(split) > 1 else {}
            pieces += [known.get(text) if at % 2 else text for at, text in enumerate(split)]
            if part:
                pieces.append(self.value(part))
                start = part.end_byte
        return self.concatenated(pieces)

    def _property(self, node: Node) -> Term:
        written = _value_of(node)
        value = self.term(written) if written else self.search(node)
        for each in parts_of(node):
            if each.type == "variable_declaration" and each.named_children:
                is_kept = not isinstance(value, Call) or value.name[:1].isupper()
                self.assign(self.text(each.named_children[0]), value if is_kept else None)
        return None

    def _navigation(self, node: Node) -> Term:
        is_plain = re.fullmatch(r"[\w.]+", self.text(node)[:200])
        return self.named(node) if is_plain else self.search(node)

    def _arguments(self, node: Node) -> list[tuple[str, Term]]:
        rows = (parts_of(each) for each in parts_of(node))
        return [(self.text(r[0]) if len(r) > 1 else "", self.value(r[-1])) for r in rows if r]

    def _call(self, node: Node) -> Term:
        """A lambda after the brackets is parsed as a second call."""
        callee, *rest = parts_of(node) or [node]
        if callee.type == "call_expression" and rest and rest[-1].type == "annotated_lambda":
            callee, *inner = parts_of(callee) or [node]
            rest = [*inner, *rest]
        receiver: Term = None
        if callee.type == "navigation_expression":
            receiver, callee = self.receiver(callee.named_children[0]), callee.named_children[-1]
        given = [
            g for each in rest if each.type == "value_arguments" for g in self._arguments(each)
        ]
        if self.text(callee) in ("arrayOf", "listOf"):
            return [value for _, value in given]
        lambdas = (self.value(each.named_children[-1]) for each in rest if "lambda" in each.type)
        block = next((each for each in lambdas if isinstance(each, Block)), None)
        if any(each.type == "type_arguments" for each in rest) and not given:
            given = [("", None)]  # a typed resource stands for a path that is not known
        return self.call(callee, self.text(callee)[:200], receiver, given, block)


def _value_of(declaration: Node) -> Node | None:
    equals = next((each for each in declaration.children if each.type == "="), None)
    return equals.next_named_sibling if equals else None
