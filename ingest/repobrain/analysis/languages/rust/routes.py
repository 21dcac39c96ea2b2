"""The routes and requests of Axum, noted during the walk of a file."""

from __future__ import annotations

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression
from repobrain.analysis.evaluator.routes import Pieces, RouterName, router_of
from repobrain.analysis.languages.rust.lowering import RustLowering
from repobrain.analysis.syntax import parts_of

_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "any")
_LAYERS = ("layer", "route_layer")
_CHAINED = ("route", "nest", "merge", "with_state", "fallback", "fallback_service", *_LAYERS)
_ROUTER = "router"  # of a local owner: the name of the router that it stands for


class RustRouteLowering(RustLowering):
    def router(self, e: Expression) -> RouterName:
        while e[0] == "ref" and (e[1], _ROUTER) not in self.slots:
            e = self.slots.get((e[1], ir.VALUE), [UNKNOWN])[0]
        if e[0] == "ref":
            name: RouterName = self.slots[e[1], _ROUTER][0]
            return name
        return (e[1], "result") if e[0] == "call" else ""

    def returns(self, node: Node, value: Expression) -> None:
        if "Router" in self.text(node.child_by_field_name("return_type")):
            result = router_of(self.id_of(self.around), "result")
            self.site("route", node, ("Mount", result, self.router(value), (), ()))

    def _call_expression(self, node: Node) -> Expression:
        call = super()._call_expression(node)
        if call[1][0] != "member":
            return call
        _, (_, receiver, name), arguments, _ = call
        nodes = parts_of(node.child_by_field_name("arguments"))
        if name == "new" and self.text(node.named_children[0]).endswith("Router::new"):
            owner = self.fresh()
            self.define(owner, _ROUTER, f"{self.path} {owner}")
            self.define(owner, ir.VALUE, call)
            return "ref", owner
        if name in (*_VERBS, "uri") and len(nodes) == 1 and self.text(node).startswith("Request::"):
            method = name.upper() if name in _VERBS else ""
            self.site("route", nodes[0], ("Request", method, self.pieces(nodes[0]), False))
        if name not in _CHAINED or not nodes or not (router := self.router(receiver)):
            return call
        if name == "route" and len(nodes) == 2:
            self.route(nodes[0], router, arguments[1])
        elif name in ("nest", "merge"):
            prefix = self.pieces(nodes[0]) if name == "nest" else ()
            self.site("route", nodes[0], ("Mount", router, self.router(arguments[-1]), prefix, ()))
        elif name in _LAYERS:
            self.site("route", nodes[0], ("Middleware", router, arguments))
        owner = self.fresh()
        self.define(owner, _ROUTER, router)
        self.define(owner, ir.VALUE, call)
        return "ref", owner

    def route(self, path: Node, router: RouterName, e: Expression) -> None:
        """Such as `get(list).post(create).layer(…)`."""
        layers: tuple[Expression, ...] = ()
        while e[0] == "call":
            name = _last_word(e[1])
            if name in _VERBS and e[2]:
                methods = () if name == "any" else (name.upper(),)
                handler = self.id_of(self.around) if e[2][0][0] == "function" else e[2][0]
                self.site(
                    "route",
                    path,
                    ("Endpoint", router, methods, self.pieces(path), (handler, *layers)),
                )
            elif name in _LAYERS:
                layers += e[2]
            e = e[1][1] if e[1][0] == "member" else UNKNOWN

    def pieces(self, node: Node) -> Pieces:
        if node.type == "string_literal":
            text = self.text(node)[1:-1]
            return () if text == "/" else (text,)  # when nested, it is the bare prefix
        return (self.named(node) if node.type.endswith("identifier") else UNKNOWN,)


def _last_word(name: Expression) -> str:
    word = name[-1][-1] if name[0] == "first" else name[-1]
    return word if isinstance(word, str) else ""
