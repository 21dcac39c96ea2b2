"""Notes what a file's annotations and calls mean by its frameworks' roles. `routes.py` reads on."""

from __future__ import annotations

import re
from functools import cached_property

from tree_sitter import Node

from repobrain.analysis import frameworks
from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.frameworks.annotations import is_listener, mapped_by
from repobrain.analysis.frameworks.roles import Framework, Sends, verbs_in
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.nominal.definitions import Annotation
from repobrain.analysis.nominal.expressions import NominalLowering
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.analysis.syntax import parts_of


class FrameworkLowering(NominalLowering):
    @cached_property
    def frameworks(self) -> list[Framework]:
        return frameworks.used_in("C#" if self.is_csharp else "Java", self.path, self.source)

    def is_action_by_convention(self, node: Node, entry: OutlineEntry, marks: list[str]) -> bool:
        """Whether a method with no annotation of a route's is served under its class's prefix."""
        return False

    def routes(self, node: Node, entry: OutlineEntry, annotations: list[Annotation]) -> None:
        marks = [each.name for each in annotations]
        cls, around = self.surrounding("<class>"), entry.scope.parent
        header = around.header.decode(errors="replace") if around else ""
        labelled = [(each.name, _items(each)) for each in annotations]
        for framework in self.frameworks:
            if not set(marks).isdisjoint(framework.client_annotations):
                self.define(cls, nominal.IS_CLIENT, True)
            for name, arguments in labelled:
                if name == framework.root_annotation and arguments:
                    self.site("root", node, (self.spelling(arguments[0][1]),))
            if framework.annotations:
                self._note_mappings(framework, node, entry, labelled)
            if entry.kind == "function" and is_listener(
                framework, self.path, entry.name, marks, header
            ):
                named = [n for _, given in labelled for _, n in given if n.type == "class_literal"]
                types = tuple(self.type(each.named_children[0]) for each in named)
                self.site("listener", node, (entry.key, types))

    def _note_mappings(
        self,
        framework: Framework,
        node: Node,
        entry: OutlineEntry,
        annotations: list[tuple[str, list[tuple[str, Node]]]],
    ) -> None:
        mappings = [
            (each.methods, each.path and self.spelling(each.path), each.is_locator)
            for each in mapped_by(framework, annotations, self.text)
        ]
        if entry.kind != "function":
            for _, text, _ in mappings:
                self.define(self.surrounding("<class>"), nominal.PREFIXES, text or ())
            return
        if not mappings and self.is_action_by_convention(node, entry, [n for n, _ in annotations]):
            mappings = [((), None, False)]
        if mappings and (this := self.find("<this>")):
            is_rooted = bool(framework.root_annotation)
            method = "function", entry.key
            self.site("mapping", node, (method, this, entry.name, is_rooted, *mappings))

    def called(self, at: Node, owner: str, callee: Expression, first: Node) -> None:
        name = nominal.bare(callee[2][0])
        for framework in self.frameworks:
            if name in framework.groups:
                self.define(owner, nominal.PREFIXES, self.spelling(first))
            elif name in framework.routes:
                verb = framework.routes[name].methods[0]
                self.site("mapped", at, (owner, verb, self.spelling(first)))
            elif name in framework.publishes:
                self.site("message", at, (owner,))
            elif name in framework.requests and (verb := self._verb(at, framework.requests[name])):
                self.site("request", at, (owner, verb, self.spelling(first)))

    def _verb(self, at: Node, sends: Sends) -> str:
        """ "" if the call is no request."""
        call = at.parent or at
        receiver = call.child_by_field_name("object")
        if sends.receiver and not re.search(sends.receiver, self.text(receiver)):
            return ""
        words = [sends.method]
        if sends.is_method_before:
            words = [self.name_of(receiver)] if receiver else []
        elif sends.method_at is not None:
            given = parts_of(call.child_by_field_name("arguments"))
            words = list(map(self.text, given[sends.method_at :][:1]))
        return "".join(verbs_in(words))


def _items(annotation: Annotation) -> list[tuple[str, Node]]:
    return [
        (label, each)
        for label, value in annotation.arguments
        for each in (parts_of(value) if value.type.endswith("initializer") else [value])
    ]
