"""Rust's routes and requests, noted during the walk of a file by its frameworks' roles."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from repobrain.analysis import frameworks
from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression
from repobrain.analysis.evaluator.routes import Pieces, RouterName, router_of
from repobrain.analysis.frameworks.annotations import mapped_by
from repobrain.analysis.frameworks.roles import Framework, verbs_in
from repobrain.analysis.languages.rust.lowering import RustLowering
from repobrain.analysis.syntax import parts_of

_ROUTER = "router"  # of a local owner: the name of the router that it stands for
_ATTRIBUTE = re.compile(r'#\[\s*(?:\w+::)*(\w+)\(((?:"[^"]*"|[^"\]])*+)\]')
_ARGUMENT = re.compile(r'(?:(\w+)\s*=\s*)?"([^"]*)"')
_FORMATTED = re.compile(r'&?format!\(\s*"([^"]*)"')


class RustRouteLowering(RustLowering):
    @cached_property
    def frameworks(self) -> list[Framework]:
        return frameworks.used_in("Rust", self.path, self.source)

    def _is_router_type(self, node: Node | None) -> bool:
        words = re.findall(r"\w+", self.text(node)) if self.frameworks else ()
        return any(word.endswith(each.routers) for each in self.frameworks for word in words)

    def router(self, e: Expression) -> RouterName:
        while e[0] == "ref" and (e[1], _ROUTER) not in self.slots:
            e = self.slots.get((e[1], ir.VALUE), [UNKNOWN])[0]
        if e[0] == "ref":
            name: RouterName = self.slots[e[1], _ROUTER][0]
            return name
        return (e[1], "result", "") if e[0] == "call" else ""

    def _standing_for(self, router: RouterName, value: Expression) -> Expression:
        """The value, marked as that router, or as a new one."""
        owner = self.fresh()
        self.define(owner, _ROUTER, router or f"{self.path} {owner}")
        self.define(owner, ir.VALUE, value)
        return "ref", owner

    def parameter(self, position: int, node: Node, declared: Expression) -> Expression:
        if not self._is_router_type(node.child_by_field_name("type")):
            return declared
        return self._standing_for(router_of(self.id_of(self.around), str(position)), declared)

    def returns(self, node: Node, value: Expression) -> None:
        if not self.frameworks or not self.around:
            return
        function = self.id_of(self.around)
        if self.router(value) and (
            value[0] == "ref" or self._is_router_type(node.child_by_field_name("return_type"))
        ):
            self.site(
                "route", node, ("Mount", router_of(function, "result"), self.router(value), (), ())
            )
        written = _ATTRIBUTE.findall(self.around.header.decode(errors="replace"))
        annotations = [(name, _ARGUMENT.findall(arguments)) for name, arguments in written]
        for framework in self.frameworks:
            for each in mapped_by(framework, annotations, str):
                route = router_of(function, "0"), each.methods, (each.path or "",), (function,), ""
                self.site("route", node, ("Endpoint", *route))

    def _call_expression(self, node: Node) -> Expression:
        call = super()._call_expression(node)
        if not self.frameworks or call[0] != "call":
            return call
        nodes, name = parts_of(node.child_by_field_name("arguments")), _last_word(call[1])
        function = node.named_children[0]
        is_method = function.type == "field_expression" and call[1][0] == "member"
        for framework in self.frameworks:
            self._note_request(framework, function, name, nodes)
            if is_method:
                if found := self._played(framework, call, nodes):
                    return found
            elif (
                name == "new"
                and self.text(function).removesuffix("::new").rpartition("::")[2]
                in framework.routers
            ):
                return self._standing_for("", call)
            elif name in framework.groups and nodes:
                group = self._standing_for("", call)
                self.site("route", node, ("Router", self.router(group), self.pieces(nodes[0])))
                return group
        return call

    def _played(self, framework: Framework, call: Expression, nodes: list[Node]) -> Expression:
        """The value of a router's method, or () if it plays none of the framework's roles."""
        _, (_, receiver, name), arguments, _ = call
        roles = (*framework.routes, *framework.mounts, *framework.middleware, *framework.chained)
        if name not in roles or not nodes or not (router := self.router(receiver)):
            return ()
        if name == framework.sets_handler and not isinstance(router, str):
            return ()  # as in `web::get().to(…)`
        if name in framework.routes:
            pattern = self.pieces(nodes[0]) if len(nodes) == 2 else ()
            for methods, handlers in self._handled(framework, name, arguments[-1]):
                self.site("route", nodes[0], ("Endpoint", router, methods, pattern, handlers, ""))
        elif name in framework.mounts:
            prefix = () if framework.mounts[name] is None else self.pieces(nodes[0])
            self.site(
                "route", nodes[0], ("Mount", router, self._mounted(arguments[-1]), prefix, ())
            )
        elif name in framework.middleware:
            self.site("route", nodes[0], ("Middleware", router, arguments))
        return self._standing_for(router, call)

    def _mounted(self, e: Expression) -> RouterName:
        """A function that is named stands for the routes that it declares or is given."""
        return self.router(e) or (e, "0", "")

    def _handled(
        self, framework: Framework, name: str, e: Expression
    ) -> Iterator[tuple[tuple[str, ...], tuple[str | Expression, ...]]]:
        """Methods and handlers, of `get(list).post(create).layer(…)` or `get().to(list)`."""
        layers: tuple[Expression, ...] = ()
        given: tuple[Expression, ...] = ()
        if name == framework.sets_handler:
            yield (), (self._handler(e),)
            return
        while e[0] == "call":
            word = _last_word(e[1])
            if word == framework.sets_handler:
                given = e[2]
            elif word in framework.middleware:
                layers += e[2]
            elif (verbs_in([word]) or word in ("any", "route")) and (e[2] or given):
                yield verbs_in([word]), (self._handler((e[2] or given)[0]), *layers)
            e = e[1][1] if e[1][0] == "member" else UNKNOWN

    def _handler(self, e: Expression) -> str | Expression:
        return self.id_of(self.around) if e[0] == "function" else e

    def _note_request(
        self, framework: Framework, function: Node, name: str, nodes: list[Node]
    ) -> None:
        if not (sends := framework.requests.get(name)) or len(nodes) != 1:
            return
        receiver = self.text(function).removesuffix(name).rstrip(":. \n")
        if re.search(sends.receiver, receiver):
            before = verbs_in(re.findall(r"\w+", receiver))
            method = sends.method or "".join(before[:1])
            self.site("route", nodes[0], ("Request", method, self.pieces(nodes[0]), False))

    def pieces(self, node: Node) -> Pieces:
        if node.type == "string_literal":
            text = self.text(node)[1:-1]
            return () if text == "/" else (text,)  # when nested, it is the bare prefix
        if formatted := _FORMATTED.match(self.text(node)):
            parts = re.split(r"(\{[^{}]*\})", formatted[1])
            return tuple(UNKNOWN if part[0] == "{" else part for part in parts if part)
        return (self.named(node) if node.type.endswith("identifier") else UNKNOWN,)


def _last_word(name: Expression) -> str:
    word = name[-1][-1] if name[0] == "first" else name[-1]
    return word if isinstance(word, str) else ""
