"""Go's routes, noted during the walk of a file by the roles of the frameworks that it imports."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.builder import Handlers
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression
from repobrain.analysis.evaluator.routes import Pieces, RouterName, router_of
from repobrain.analysis.evaluator.wrappers import parameters_in
from repobrain.analysis.frameworks.roles import Declares, Framework, Groups, verbs_in
from repobrain.analysis.languages.go.requests import GoRequestLowering
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.analysis.syntax import parts_of

_HTTP = "package", "net/http"
_SPECS = "test specs"  # a name that no code has, for the files that declare some
_PATTERN = re.compile(r"(?:([A-Z]+)\s+)?[\w.]*(/.*)")  # "GET host/path"
# What a router is called where its type cannot be seen. Many other things have a `Get`.
_ROUTER_NAME = re.compile(r"(?i)(?:^|\.)(?:[erg]|v\d|\w*(?:router|routes|mux|app|api|group))$")


class _Router(NamedTuple):
    name: str
    framework: Framework
    is_open_ended: bool = False


class _Call(NamedTuple):
    """Of a method of what may be a router."""

    node: Node
    receiver: Expression
    name: str
    nodes: list[Node]
    arguments: tuple[Expression, ...]


class GoRouteLowering(GoRequestLowering):
    def __init__(self, path: str, source: bytes, entries: Sequence[OutlineEntry]) -> None:
        super().__init__(path, source, entries)
        # The local variables that hold one, and the closures that take one.
        self.routers: dict[Expression, _Router] = {}
        self._results: dict[Expression, Expression] = {}  # by variable: the function that gave it
        self._taken: list[list[_Router]] = []  # by each closure that is being lowered

    def handlers(self) -> Handlers:
        return super().handlers() | {"return_statement": self._return_statement}

    def _framework_of(self, e: Expression) -> Framework | None:
        """Whose router's type or maker it names."""
        if e[0] != "member" or e[1][0] != "package":
            return None
        spelled = f'"{e[1][1]}"'.encode()
        found = (f for f in self.frameworks if e[2] in f.routers and re.search(f.signs, spelled))
        return next(found, None)

    def local(self, name: str, value: Expression) -> str:
        owner = super().local(name, value)
        if not self.frameworks:
            return owner
        if value[0] in ("ref", "function") and value in self.routers:
            self.routers["ref", owner] = self.routers[value]
        elif value[0] == "call" and (framework := self._framework_of(value[1])):
            self.routers["ref", owner] = _Router(f"{self.path} {owner}", framework)
        elif value[0] == "call":
            self._results["ref", owner] = value[1]
        return owner

    def parameter(self, position: int, name: str, declared: Expression) -> None:
        owner = self.local(name, declared)
        framework = self._framework_of(declared[1]) if declared[0] == "instance" else None
        if not self._taken:
            self.note_parameter(owner, position, name)
        if framework and self._taken:
            self.routers["ref", owner] = _Router(f"{self.path} {owner}", framework)
            self._taken[-1].append(self.routers["ref", owner])
        elif framework:
            given = router_of(self.id_of(self.around), str(position))
            self.routers["ref", owner] = _Router(given, framework)

    def _func_literal(self, node: Node) -> Expression:
        if node.type != "func_literal":
            return super()._func_literal(node)
        self._taken.append([])
        value = super()._func_literal(node)
        if taken := self._taken.pop():
            self.routers[value] = taken[0]
        return value

    def router(self, e: Expression) -> RouterName:
        if e in self.routers:
            return self.routers[e].name
        if e[0] == "ref":
            own = f"{self.path} {e[1]}"
            return (self._results[e], "result", own) if e in self._results else own
        if e == _HTTP:
            return "http.DefaultServeMux"
        return (e[1], "result", "") if e[0] == "call" else (e, "value", "")

    def mount(self, at: Node, parent: RouterName, child: RouterName, prefix: Pieces = ()) -> None:
        self.site("route", at, ("Mount", parent, child, prefix, ()))

    def assigned(self, node: Node, target: Expression, value: Expression) -> None:
        if value[0] == "ref" and value in self.routers:
            self.mount(node, self.router(value), self.router(target))

    def _return_statement(self, node: Node) -> None:
        for each in parts_of(node):
            for value in self.values(each, 1):
                if value[0] in ("ref", "function") and value in self.routers:
                    result = router_of(self.id_of(self.around), "result")
                    self.mount(node, result, self.router(value))

    def _call_expression(self, node: Node) -> Expression:
        found = super()._call_expression(node)
        if found[0] != "call" or found[1][0] not in ("member", "first"):
            return found
        callee, nodes = found[1], parts_of(node.child_by_field_name("arguments"))
        if len(nodes) != len(found[2]):  # it is a built-in's result
            return found
        if self.frameworks and callee[0] == "member":
            call = _Call(node, callee[1], callee[2], nodes, found[2])
            for framework in self._candidates(call):
                if result := self._played(framework, call, found):
                    return result
        self._note_tests(node)
        self.note_request(node, callee, nodes)
        self._note_registration(node, callee, nodes, found[2])
        if self.frameworks and not self.path.endswith("_test.go"):  # a test's prefix makes no route
            for position, each in enumerate(found[2]):
                is_field = each[0] == "member" and _ROUTER_NAME.search(each[2])
                if is_field or (each[0] == "ref" and each in self.routers):
                    self.mount(node, self.router(each), (callee, str(position), ""))
        return found

    def _note_tests(self, call: Node) -> None:
        name = self.text(call.named_children[0])[-60:].rpartition(".")[2] if self.frameworks else ""
        package = self.package.partition(":")[0]  # its outside tests included
        for framework in self.frameworks:
            if name in framework.declares_tests and not self.around:
                self.publish(package, _SPECS, ("function", _SPECS))
            elif name in framework.runs_tests:
                specs = "member", ("namespace", package), _SPECS
                self.site("import", call, specs, self.id_of(None))

    def _note_registration(
        self, node: Node, callee: Expression, nodes: list[Node], arguments: Sequence[Expression]
    ) -> None:
        """Of what may be the project's own function for declaring a route."""
        paths = [at for at, each in enumerate(nodes[:-1]) if self.text(each).startswith('"/')]
        if paths and not self.path.endswith("_test.go"):
            texts = tuple(
                (at, "", self.string(each)) for at, each in enumerate(nodes[: paths[0] + 1])
            )
            routers = tuple(map(self.router, arguments[: paths[0]]))
            handlers = self._handlers_of(arguments[: paths[0] : -1])
            self.site("route", node, ("Registers", callee, texts, routers, handlers))

    def _candidates(self, call: _Call) -> list[Framework]:
        """The frameworks whose router its receiver may be."""
        if call.receiver[0] == "ref" and call.receiver in self.routers:
            return [self.routers[call.receiver].framework]
        if call.receiver[0] == "package":
            return [f for f in self.frameworks if f.routes][-1:] if call.receiver == _HTTP else []
        written = self.text(call.node.named_children[0].child_by_field_name("operand"))
        is_telling = call.name.isupper() or call.name.startswith(("Handle", "Path", "Subrouter"))
        is_router = _ROUTER_NAME.search(written[-60:].removesuffix("()"))
        has_path = call.nodes and self.text(call.nodes[0]).startswith(('"/', "`/"))
        if call.name in ("Get", "Head", "Post", "Put", "Delete", "Add"):
            return self.frameworks if is_router and has_path else []
        is_likely = is_telling or is_router or has_path or call.name in ("Use", "Group")
        return self.frameworks if is_likely else []

    def _played(self, framework: Framework, call: _Call, found: Expression) -> Expression | None:
        """The call's value, if it plays one of the framework's roles."""
        router, count = self.router(call.receiver), len(call.nodes)
        if (declares := framework.routes.get(call.name)) and count >= _arity(declares):
            self._declare(framework, declares, call)
            return found
        if (group := framework.groups.get(call.name)) and (count or group.path is None):
            return self._group(framework, group, call)
        if call.name in framework.mounts and count == 2:
            self.mount(
                call.node, router, self.router(call.arguments[1]), self.pieces(call.nodes[0])
            )
            return found
        if call.name in framework.middleware and count:
            self.site("route", call.node, ("Middleware", router, self._handlers_of(call.arguments)))
        elif call.name not in framework.chained:
            return None
        return call.receiver if call.receiver in self.routers else found

    def _group(self, framework: Framework, group: Groups, call: _Call) -> Expression:
        value = "ref", self.fresh()
        name = f"{self.path} {value[1]}"
        self.routers[value] = _Router(name, framework, group.is_open_ended)
        prefix = () if group.path is None else self.pieces(call.nodes[group.path])
        given = call.arguments[0 if group.path is None else 1 :]
        around = self._handlers_of([each for each in given if each not in self.routers])
        takes_function = call.name in framework.groups_by_function
        parent = self.router(call.receiver)
        self.site(
            "route", call.node, ("Mount", parent, name, prefix, () if takes_function else around)
        )
        for each in given if takes_function else ():
            is_named = each[0] in ("member", "first")
            self.mount(call.node, name, (each, "0", "") if is_named else self.router(each))
        return value

    def _declare(self, framework: Framework, declares: Declares, call: _Call) -> None:
        router, handler = self.router(call.receiver), call.arguments[declares.handler]
        at = call.nodes[declares.path or 0]
        methods, pattern = self._pattern(declares, call)
        settings = self._chained_settings(call.node)
        methods = methods or verbs_in(settings.get(framework.sets_methods, ()))
        name = "".join(settings.get(framework.sets_name, ()))
        if handler[:2] == ("call", ("member", _HTTP, "StripPrefix")) and handler[2]:
            whole = pattern if declares.path is not None else ()
            self.mount(at, router, self.router(handler[2][-1]), whole)
        elif handler[0] == "ref" and handler in self.routers:
            # It sees the whole path, so the prefix that led to it is not added again.
            self.mount(at, router if declares.path is not None else "", self.router(handler))
        elif (
            declares.path is not None
            and (given := parameters_in(path := self.string(at)))
            and self._is_given(call.nodes[declares.path + 1 :])
        ):
            named = call.nodes[declares.methods_at] if declares.methods_at is not None else None
            method = self.string(_only_item(named)) if named else methods[:1]
            self.define(given[0][1], ir.DECLARES, (router, method, path))
        else:
            others = call.arguments[0 if declares.path is None else declares.path + 1 :]
            handlers = self._handlers_of([handler, *others])
            self.site("route", at, ("Endpoint", router, methods, pattern, handlers, name))

    def _is_given(self, handlers: list[Node]) -> bool:
        """Whether one is made from a local variable that is no receiver, such as a parameter."""
        words = re.findall(r"(?<![\w.])\w+\b(?![.(])", " ".join(map(self.text, handlers)))
        return all(each.type != "func_literal" for each in handlers) and any(map(self.find, words))

    def _pattern(self, declares: Declares, call: _Call) -> tuple[tuple[str, ...], Pieces]:
        """With its methods. That of a `ServeMux` may start with one, and end in a wildcard."""
        methods = declares.methods
        if declares.methods_at is not None:
            methods = verbs_in(re.findall(r"\w+", self.text(call.nodes[declares.methods_at])))
        if declares.path is None:
            known = self.routers.get(call.receiver)
            return methods, ("*",) if known and known.is_open_ended else ()
        first, *rest = self.pieces(call.nodes[declares.path])
        if isinstance(first, str) and not methods and verbs_in([first.strip()]):
            return verbs_in([first.strip()]), tuple(
                p.lstrip() if isinstance(p, str) else p for p in rest
            )
        if isinstance(first, str) and not methods and (found := _PATTERN.fullmatch(first)):
            methods = (found[1],) if found[1] else ()
            first = found[2].replace("...}", ":path}").replace("{$}", "")
        return methods, (first, *rest)

    def _chained_settings(self, call: Node) -> dict[str, list[str]]:
        """The arguments of the calls before and after it, by their names."""
        while (outer := call.parent) and outer.type == "selector_expression" and outer.parent:
            call = outer.parent
        found = {}
        while call.type == "call_expression":
            function = call.named_children[0]
            words = (self.text(each).strip('"') for each in parts_of(call.named_children[-1]))
            found[self.text(function.child_by_field_name("field"))] = list(words)
            call = function.child_by_field_name("operand") or function
        found.pop("", None)
        return found

    def _handlers_of(self, given: Sequence[Expression]) -> tuple[str | Expression, ...]:
        return tuple(self.id_of(self.around) if e[0] == "function" else e for e in given)

    def pieces(self, node: Node) -> Pieces:
        return tuple(UNKNOWN if p[:1] == ("argument",) else p for p in self.string(node))


def _only_item(node: Node) -> Node:
    """`x` of `[]string{x}`."""
    items = parts_of(node.child_by_field_name("body"))
    return items[0].named_children[0] if len(items) == 1 and items[0].named_children else node


def _arity(declares: Declares) -> int:
    return 1 if declares.path is None else declares.path + 2
