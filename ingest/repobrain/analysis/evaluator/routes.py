"""Turns "route" sites into the records of `model/routes.py`.

Such a site holds a record's name and its first fields, in which there are still expressions:

    a router      its name, or (e, role): the variable or the function that e names
    a template    strings, and the expressions of constants
    handlers      expressions, or ids
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from repobrain.analysis.evaluator.calls import CallEvaluator
from repobrain.analysis.evaluator.ir import Expression, FileFacts
from repobrain.analysis.evaluator.linking import Target
from repobrain.analysis.evaluator.symbols import SymbolLinker
from repobrain.model.ids import kind_of
from repobrain.model.routes import (
    UNKNOWN,
    Constant,
    Endpoint,
    Middleware,
    Mount,
    Request,
    RouteFact,
    Slot,
    Template,
)

TEXT = "text"  # of a constant; not an expression, but its string
RouterName = str | tuple[Expression, str]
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
        router = self._router(e[1])
        if e[0] == "Endpoint":
            handlers = self._handlers(e[4]) or (source,)
            yield Endpoint(router, "http", e[2], self._template(e[3]), handlers, line)
        elif e[0] == "Middleware":
            yield from (Middleware(router, each) for each in self._handlers(e[2]) if router)
        elif router and (child := self._router(e[2])) not in ("", router):
            yield Mount(router, child, self._template(e[3]), middleware=self._handlers(e[4]))

    def _named(self, e: Expression) -> list[str]:
        return self.nodes(self.values.declarations(e, self.path))

    def _router(self, name: RouterName) -> str:
        if isinstance(name, str):
            return name
        return next((router_of(each, name[1]) for each in self._named(name[0])), "")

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
