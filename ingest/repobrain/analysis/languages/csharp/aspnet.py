"""ASP.NET's attribute routes and minimal APIs, and the requests of `HttpClient`."""

from __future__ import annotations

import re

from tree_sitter import Node

from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.languages.csharp.lowering import CSharpLowering
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.nominal.definitions import Annotation
from repobrain.analysis.outlined.entries import OutlineEntry

_VERB = "(Get|Post|Put|Patch|Delete|Head|Options)"
_ATTRIBUTE = re.compile(rf"Http{_VERB}|Route|RoutePrefix")
_CALLS = {
    "mapped": re.compile(rf"Map{_VERB}\(\)"),
    "request": re.compile(rf"{_VERB}(?:String|Stream|ByteArray|FromJson|AsJson)?Async\(\)"),
}


class AspNetLowering(CSharpLowering):
    def routes(self, node: Node, entry: OutlineEntry, annotations: list[Annotation]) -> None:
        """A `Route` takes the verbs that have no path of their own."""
        found = []
        for name, arguments, _ in annotations:
            if attribute := _ATTRIBUTE.fullmatch(name):
                paths = (self.spelling(n) for label, n in arguments if label in ("", "template"))
                found.append(((attribute[1] or "").upper(), next(paths, None)))
        bare = tuple(verb for verb, text in found if verb and text is None)
        mappings: list[Expression] = [
            ((verb,) if verb else bare, text) for verb, text in found if text is not None
        ]
        is_action = (
            node.type == "method_declaration"
            and entry.scope.local.endswith("Controller")
            and self.modifiers(node) - {"async", "virtual"} == {"public"}
            and all(each.name != "NonAction" for each in annotations)
        )
        if (bare or (is_action and not found)) and all(verb for verb, _ in found):
            mappings.append((bare, None))
        self.note_mappings(node, entry, mappings)

    def called(self, at: Node, owner: str, callee: Expression, first: Node) -> None:
        spelling = callee[2][0]
        if spelling == "MapGroup()":
            self.define(owner, nominal.PREFIXES, self.spelling(first))
        for action, pattern in _CALLS.items():
            if verb := pattern.fullmatch(spelling):
                self.site(action, at, (owner, verb[1].upper(), self.spelling(first)))
