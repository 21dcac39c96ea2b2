"""Spring's routes, and the requests of its clients and of MockMvc."""

from __future__ import annotations

import re

from tree_sitter import Node

from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.languages.java.lowering import JavaLowering
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.nominal.definitions import Annotation
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.analysis.syntax import parts_of

_VERB = "(get|post|put|patch|delete|head|options)"
_MAPPING = re.compile(rf"(?:{_VERB}|Request)(?:Mapping|Exchange)|HttpExchange", re.IGNORECASE)
_TEMPLATE_CALL = re.compile(rf"{_VERB}For(?:Object|Entity|Location)\(\)")
_BUILDER_CALL = re.compile(rf"{_VERB}\(\)")
_CLIENT = re.compile(r"(?i)rest_?template|RequestBuilders|\b(?:given|when)\(\)")


class SpringLowering(JavaLowering):
    def routes(self, node: Node, entry: OutlineEntry, annotations: list[Annotation]) -> None:
        cls, mappings = self.surrounding("<class>"), list[Expression]()
        for name, arguments, _ in annotations:
            if name == "FeignClient" or (name.endswith("Exchange") and _MAPPING.fullmatch(name)):
                self.define(cls, nominal.IS_CLIENT, True)
            if mapping := _MAPPING.fullmatch(name):
                paths = _values(arguments, "", "value", "path", "url")
                named = [self.text(n).rpartition(".")[2] for n in _values(arguments, "method")]
                verbs = (mapping[1].upper(),) if mapping[1] else tuple(n.strip('"') for n in named)
                mappings += [(verbs, self.spelling(each)) for each in paths] or [(verbs, ())]
        self.note_mappings(node, entry, mappings)

    def called(self, at: Node, owner: str, callee: Expression, first: Node) -> None:
        spelling, call = callee[2][0], at.parent or at
        receiver = call.child_by_field_name("object")
        verb = _TEMPLATE_CALL.fullmatch(spelling)
        if spelling == "uri()" and receiver:  # as in `client.get().uri(…)`
            verb = _BUILDER_CALL.fullmatch(f"{self.name_of(receiver)}()")
        elif _BUILDER_CALL.fullmatch(spelling) and (
            not receiver or _CLIENT.search(self.text(receiver))
        ):
            verb = _BUILDER_CALL.fullmatch(spelling)
        if verb:
            self.site("request", at, (owner, verb[1].upper(), self.spelling(first)))


def _values(arguments: list[tuple[str, Node]], *labels: str) -> list[Node]:
    return [
        each
        for label, value in arguments
        if label in labels
        for each in (parts_of(value) if value.type.endswith("initializer") else [value])
    ]
