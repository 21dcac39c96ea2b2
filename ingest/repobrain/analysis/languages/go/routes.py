"""The routes and requests of net/http and Gin, noted during the walk of a file that imports one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from repobrain.analysis.evaluator.builder import Handlers
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression
from repobrain.analysis.evaluator.routes import Pieces, RouterName, router_of
from repobrain.analysis.languages.go.lowering import GoLowering
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.analysis.syntax import parts_of

_HTTP, _GIN = ("package", "net/http"), ("package", "github.com/gin-gonic/gin")
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "Any")
_MAKERS = [("member", _HTTP, "NewServeMux"), ("member", _GIN, "New"), ("member", _GIN, "Default")]
_ROUTER_TYPES = [
    ("instance", ("member", package, name), ())
    for package, names in ((_HTTP, "ServeMux"), (_GIN, "Engine RouterGroup IRouter IRoutes"))
    for name in names.split()
]
_PATTERN = re.compile(r"(?:([A-Z]+)\s+)?[\w.]*(/.*)")  # "GET host/path"
_MOST_PIECES = 12


class GoRouteLowering(GoLowering):
    def __init__(self, path: str, source: bytes, entries: Sequence[OutlineEntry]) -> None:
        super().__init__(path, source, entries)
        self.routers: dict[Expression, str] = {}  # the local variables that hold one

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "return_statement": self._return_statement,
        }

    def local(self, name: str, value: Expression) -> str:
        owner = super().local(name, value)
        if value[0] == "ref" and value in self.routers:
            self.routers["ref", owner] = self.routers[value]
        elif value[0] == "call" and value[1] in _MAKERS:
            self.routers["ref", owner] = f"{self.path} {owner}"
        return owner

    def parameter(self, position: int, name: str, declared: Expression) -> None:
        owner = self.local(name, declared)
        if declared in _ROUTER_TYPES:
            self.routers["ref", owner] = router_of(self.id_of(self.around), str(position))

    def router(self, e: Expression) -> RouterName:
        if e[0] == "ref":
            return self.routers.get(e, f"{self.path} {e[1]}")
        if e == _HTTP:
            return "http.DefaultServeMux"
        return (e[1], "result") if e[0] == "call" else (e, "value")

    def assigned(self, node: Node, target: Expression, value: Expression) -> None:
        if value[0] == "ref" and value in self.routers:
            self.site("route", node, ("Mount", self.router(value), self.router(target), (), ()))

    def _return_statement(self, node: Node) -> None:
        for each in parts_of(node):
            for value in self.values(each, 1):
                if value[0] == "ref" and value in self.routers:
                    result = router_of(self.id_of(self.around), "result")
                    self.site("route", node, ("Mount", result, self.router(value), (), ()))

    def _call_expression(self, node: Node) -> Expression:
        call = super()._call_expression(node)
        if call[0] != "call" or call[1][0] != "member" or not call[2]:
            return call
        if not any(package in (_HTTP, _GIN) for package, _ in self.imports.values()):
            return call
        _, (_, receiver, name), arguments, _ = call
        nodes = parts_of(node.child_by_field_name("arguments"))
        if len(nodes) != len(arguments):  # it is a built-in's result
            return call
        router, has_gin = self.router(receiver), any(p == _GIN for p, _ in self.imports.values())
        given = [self.id_of(self.around) if e[0] == "function" else e for e in arguments]
        if name in ("Handle", "HandleFunc") and len(nodes) == 2:
            self.handle(nodes[0], router, arguments[1], given[1])
        elif has_gin and name in (*_VERBS, "Handle") and len(nodes) > 1:
            at, verb = (1, self.verb(nodes[0])) if name == "Handle" else (0, name)
            methods = () if verb in ("Any", "") else (verb,)
            handlers = given[-1], *given[at + 1 : -1]
            self.site(
                "route", nodes[0], ("Endpoint", router, methods, self.pieces(nodes[at]), handlers)
            )
        elif has_gin and name == "Use":
            self.site("route", node, ("Middleware", router, tuple(given)))
            return receiver if receiver in self.routers else call
        elif has_gin and name == "Group":
            group = "ref", self.fresh()
            child = self.routers[group] = f"{self.path} {group[1]}"
            self.site(
                "route", node, ("Mount", router, child, self.pieces(nodes[0]), tuple(given[1:]))
            )
            return group
        elif name.startswith("NewRequest") and receiver[0] == "package" and len(nodes) > 2:
            is_guess = not self.path.endswith("_test.go")
            self.site(
                "route", node, ("Request", self.verb(nodes[-3]), self.pieces(nodes[-2]), is_guess)
            )
        elif not self.path.endswith("_test.go"):  # a test's own prefix makes no new routes
            for position, each in enumerate(arguments):
                if each[0] == "ref" and each in self.routers:
                    taker = call[1], str(position)
                    self.site("route", node, ("Mount", self.router(each), taker, (), ()))
        return call

    def handle(
        self, node: Node, router: RouterName, handler: Expression, given: str | Expression
    ) -> None:
        """`ServeMux.Handle`, whose pattern may start with a method and end in a wildcard."""
        first, *rest = self.pieces(node)
        methods: tuple[str, ...] = ()
        if isinstance(first, str) and (found := _PATTERN.fullmatch(first)):
            methods = (found[1],) if found[1] else ()
            first = found[2].replace("...}", ":path}").replace("{$}", "")
        elif isinstance(first, str) and first.strip() in _VERBS:
            methods, first = (first.strip(),), ""
        if handler[:2] == ("call", ("member", _HTTP, "StripPrefix")) and handler[2]:
            child = self.router(handler[2][-1])
            self.site("route", node, ("Mount", router, child, (first, *rest), ()))
        elif handler in self.routers:
            self.site("route", node, ("Mount", router, self.router(handler), (), ()))
        else:
            self.site("route", node, ("Endpoint", router, methods, (first, *rest), (given,)))

    def verb(self, node: Node) -> str:
        word = self.text(node).strip('"').removeprefix("http.Method").upper()
        return word if word in _VERBS else ""

    def pieces(self, node: Node) -> Pieces:
        found: list[str | Expression] = []
        waiting = [node]
        while waiting and len(found) < _MOST_PIECES:
            each = waiting.pop()
            if each.type == "binary_expression":
                waiting += reversed(parts_of(each))
            elif each.type.endswith("string_literal"):
                found.append(self.text(each)[1:-1])
            elif formatted := re.match(r'fmt\.Sprintf\(\s*"([^"]*)"', self.text(each)):
                found += [
                    UNKNOWN if p[:1] == "%" else p for p in re.split(r"(%\w)", formatted[1]) if p
                ]
            else:
                is_name = each.type in ("identifier", "selector_expression")
                found.append(self.named(each) if is_name else UNKNOWN)
        return tuple(found) or (UNKNOWN,)
