"""Turns "route" sites into the records of `model/routes.py`.

Such a site holds a record's name and its first fields, in which there are still expressions:

    a router      its name, or (e, role, name): the variable or the function that e names, or else
                  that name
    a template    strings, and the expressions of constants
    handlers      expressions, or ids
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.calls import CallEvaluator
from repobrain.analysis.evaluator.ir import Expression, FileFacts, Text
from repobrain.analysis.evaluator.linking import Target
from repobrain.analysis.evaluator.symbols import SymbolLinker
from repobrain.analysis.evaluator.wrappers import Wrappers
from repobrain.analysis.frameworks.roles import verbs_in
from repobrain.model.ids import kind_of
from repobrain.model.routes import (
    UNKNOWN,
    Constant,
    Endpoint,
    Middleware,
    Mount,
    Request,
    RouteFact,
    Router,
    Slot,
    Template,
)

TEXT = "text"  # of a constant; not an expression, but its string
RouterName = str | tuple[Expression, str, str]
Pieces = tuple[str | Expression, ...]


def router_of(node: str, role: str) -> str:
    """The name of a variable's "value", or of a function's "result" or numbered parameter."""
    return f"{role} of {node}"


class RouteLinker(SymbolLinker):
    @classmethod
    def routes_of(cls, evaluator: CallEvaluator, facts: FileFacts) -> list[RouteFact]:
        return cls(evaluator)._routes(facts)

    def targets(self, action: str, e: Expression) -> Iterator[Target]:
        return iter(()) if action == "route" else super().targets(action, e)

    def _routes(self, facts: FileFacts) -> list[RouteFact]:
        self._constants: list[RouteFact] = []
        found: list[RouteFact] = []
        for action, source, line, e in facts.sites:
            if action == "route":
                self.values.steps = 0
                found += self._records(source, line, e)
        return list(dict.fromkeys(found + self._constants))

    def _records(self, source: str, line: int, e: Expression) -> Iterator[RouteFact]:
        if e[0] == "Request":
            yield Request(source, "http", e[1], self._template(e[2]), line, is_guess=e[3])
            return
        if e[0] == "Sends":
            yield from self._requests(source, line, e)
            return
        if e[0] == "Registers":
            yield from self._registered(source, line, e)
            return
        router = self._router(e[1])
        if e[0] == "Endpoint":
            handlers = self._handlers(e[4]) or (source,)
            yield Endpoint(router, "http", e[2], self._template(e[3]), handlers, line, e[5])
        elif e[0] == "Router":
            yield Router(router, self._template(e[2]))
        elif e[0] == "Middleware":
            yield from (Middleware(router, each) for each in self._handlers(e[2]) if router)
        elif router or e[3]:
            prefix, around = self._template(e[3]), self._handlers(e[4])
            children = (each for each in self._routers(e[2]) if each not in ("", router))
            yield from (Mount(router, child, prefix, middleware=around) for child in children)

    def _registered(self, source: str, line: int, e: Expression) -> Iterator[Endpoint]:
        """The routes that a call of the project's own function declares."""
        _, callee, arguments, routers, handlers = e
        wrappers = Wrappers(self.values, self._plain)
        for function in self.values.declarations(callee, self.path):
            declared = (
                self.view.slot(function.path, function.owner, ir.DECLARES) if function.path else ()
            )
            for own, method, path in declared:
                node = "".join(self.nodes((function,))[:1])
                passed = {router_of(node, str(at)): each for at, each in enumerate(routers)}
                router = (
                    self._router(passed[own])
                    if own in passed
                    else self._routers(own, function.path)[0]
                )
                given = wrappers.passed(arguments, self.path, None)
                verbs = [p for t in wrappers.texts(method, function.path, given) for p in t]
                methods = verbs_in(each for each in verbs if isinstance(each, str))
                runs = self._handlers(handlers) or (source,)
                for pattern in wrappers.texts(path, function.path, given):
                    yield Endpoint(router, "http", methods, pattern, runs, line)

    def _requests(self, source: str, line: int, call: Expression) -> Iterator[Request]:
        is_guess = not self.values.is_test_file(self.path)
        for sent in Wrappers(self.values, self._plain).sent(call, self.path):
            method = "".join(part if isinstance(part, str) else "?" for part in sent.method)
            written = "".join(part for part in sent.url if isinstance(part, str))
            if "/" in written or sent.is_sure:
                url = sent.url if written else (UNKNOWN,)
                verb = method.upper() if method.isalpha() else ""
                yield Request(source, "http", verb, url, line, is_guess=is_guess)

    def _plain(self, text: Text, path: str) -> Template:
        """With its constants written out."""
        found: list[str | Slot] = []
        for part in text:
            is_name = not isinstance(part, str) and part[0] != "argument"
            values = (
                self.values.declarations(part, path) if is_name and isinstance(part, tuple) else ()
            )
            known = [t for v in values if v.path for t in self.view.slot(v.path, v.owner, TEXT)]
            found.append(part if isinstance(part, str) else next(iter(known), UNKNOWN))
        return tuple(found)

    def _named(self, e: Expression) -> list[str]:
        return self.nodes(self.values.declarations(e, self.path))

    def _router(self, name: RouterName) -> str:
        return self._routers(name)[0]

    def _routers(self, name: RouterName, path: str = "") -> list[str]:
        """What is passed to an interface's method is passed to those that implement it."""
        if isinstance(name, str):
            return [name]
        e, role, otherwise = name
        nodes = self.nodes(self.values.declarations(e, path or self.path))
        if nodes and role != "value" and e[0] == "member":
            nodes += self.nodes(tuple(self.overriders(self._of(e[1]), e[2])))
        return [router_of(each, role) for each in nodes] or [otherwise]

    def _template(self, pieces: Pieces) -> Template:
        return tuple(each if isinstance(each, str) else self._constant(each) for each in pieces)

    def _constant(self, e: Expression) -> Slot:
        for value in self.values.declarations(e, self.path):
            for text in self.view.slot(value.path, value.owner, TEXT) if value.path else ():
                self._constants.append(Constant(name := self.nodes((value,))[0], (text,)))
                return Slot("constant", name)
        return UNKNOWN

    def _handlers(self, given: Sequence[str | Expression]) -> tuple[str, ...]:
        """A call may wrap a handler or make one, so its arguments and its function all count."""
        found: list[str] = []
        for e in given:
            if isinstance(e, str):
                found.append(e)
            elif e[0] == "call":
                found += self._handlers([*e[2], e[1]])
            else:
                named = self._named(e) + self._named(("member", e, "ServeHTTP"))
                found += [each for each in named if kind_of(each) == "function"]
        return tuple(dict.fromkeys(found))
