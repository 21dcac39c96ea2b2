"""What decorators and providers tell a framework: dependencies, hooks and controllers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression, Text, either
from repobrain.analysis.languages.typescript import frameworks
from repobrain.analysis.languages.typescript.lowering.requests import RequestLowering, method_of
from repobrain.analysis.languages.typescript.naming import callee_name
from repobrain.analysis.languages.typescript.outline import ScriptEntry
from repobrain.analysis.languages.typescript.syntax import first_part
from repobrain.analysis.syntax import parts_of


class Decorator(NamedTuple):
    name: str
    arguments: list[Node]
    node: Node


class Decorators(RequestLowering):
    def decorators(self, nodes: Sequence[Node]) -> list[Decorator]:
        return [
            Decorator(
                callee_name(self.source, inner) or self.text(inner),
                parts_of(inner.child_by_field_name("arguments")),
                inner,
            )
            for inner in map(first_part, nodes)
            if inner
        ]

    def decorators_of_class(self, node: Node) -> list[Decorator]:
        around = node.parent.children_by_field_name("decorator") if node.parent else []
        return self.decorators([*around, *node.children_by_field_name("decorator")])

    def injected(self, parameter: Node, declared: Expression) -> Expression:
        """What a framework passes to the constructor of a decorated class."""
        token = declared[1] if declared[0] == "instance" else UNKNOWN
        for name, arguments, _ in self.decorators(parameter.children_by_field_name("decorator")):
            if name in frameworks.INJECTING and arguments:
                token = self._token(arguments[0])
        if token == UNKNOWN:
            return declared
        self.site("inject", parameter, token)
        return either(declared, ("weak", ("provided", token)))

    def _token(self, node: Node) -> Expression:
        part = self.spelled(node)[0]
        return ("outside", part) if isinstance(part, str) else part

    def provider(self, node: Node, owner: str) -> None:
        """For an object such as `{provide: Store, useClass: DiskStore}`."""
        options = self.options(node)
        way = next((name for name in frameworks.PROVIDERS if name in options), None)
        if way is None or self.in_tests:
            return
        given: Expression = ("member", ("object", owner), way)
        if (role := self.text(options["provide"])) in frameworks.AROUND_HANDLERS:
            self.around_all(node, role, (given,))
        self.define(owner, ir.TOKEN, self._token(options["provide"]))
        self.define(owner, ir.MAKER, given)
        if way == "useFactory":
            given = ("await", ("call", given, None, ()))
        elif way != "useValue":
            given = ("new", given, (), ())
        self.define(owner, ir.PROVIDED, given)

    def framework_member(
        self, cls: ScriptEntry, member: ScriptEntry, outer: list[Decorator], own: list[Decorator]
    ) -> None:
        """`outer` are the decorators of the class, and `own` those of its member."""
        assert member.found.place
        node, member_id = member.found.place.holder, self.id_of(member)
        if member.kind == "variable":
            if own:
                self.site("field", node, ("id", member_id), self.id_of(cls))
            return
        names = [member.found.name, *(f"@{each.name}" for each in own)]
        if any(map(frameworks.HOOKS.fullmatch, names)):
            self.site("hook", node, ("id", member_id), self.id_of(cls))
        for name, arguments, _ in (*outer, *own) if own else ():
            for each in arguments if name in frameworks.AROUND_HANDLERS else ():
                given = self.dotted(each.child_by_field_name("constructor") or each)
                method = method_of(given, frameworks.AROUND_HANDLERS[name])
                self.site("inject", node, method, member_id)
        for controller in outer:
            if controller.name in frameworks.CONTROLLERS and not self.in_tests:
                self._endpoints(controller, member_id, own)

    def _endpoints(self, controller: Decorator, handler: str, own: list[Decorator]) -> None:
        options = self.options(controller.arguments[0]) if controller.arguments else {}
        version = next((d.arguments[0] for d in own if d.name == "Version" and d.arguments), None)
        version = version or options.get("version")
        start: Text = ("/v", *self.spelled(version)) if version and version.type == "string" else ()
        bases = self._paths([options["path"]] if "path" in options else controller.arguments)
        for name, arguments, node in own:
            for path in self._paths(arguments) if name in frameworks.ENDPOINTS else ():
                for base in bases:
                    pattern = (*start, "/", *base, "/", *path)
                    route = ("endpoint", frameworks.ENDPOINTS[name], pattern, self.frame.this)
                    self.site("route", node, route, handler)

    def _paths(self, arguments: list[Node]) -> list[Text]:
        if not arguments or arguments[0].type == "object":
            return [()]
        first = arguments[0]
        return [
            self.spelled(each) for each in (parts_of(first) if first.type == "array" else [first])
        ]
