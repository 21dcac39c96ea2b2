"""What a view, a dependency or a piece of middleware stands for: the ids of what runs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.routes import frameworks
from repobrain.analysis.languages.python.routes.evaluation import SketchEvaluator
from repobrain.analysis.languages.python.routes.sketch import last_name
from repobrain.analysis.languages.python.routes.values import (
    Defined,
    Lazy,
    ListValue,
    Made,
    SketchFrame,
    is_call,
)
from repobrain.analysis.routes.patterns import GAP
from repobrain.model.ids import symbol_id

_MAX_WRAPPING = 6


class HandlerView(NamedTuple):
    methods: tuple[str, ...] | None  # None where the registration decides; () for any
    handlers: tuple[str, ...]


class Action(NamedTuple):
    """A route of a view set."""

    view: HandlerView
    is_detail: bool
    path: str
    name: str


def node_id(kind: str, symbol: str) -> str:
    path, _, key = symbol.rpartition("::")
    return symbol_id(kind, path, key)


class Handlers(SketchEvaluator):
    def words(self, lazy: Lazy) -> tuple[str, ...]:
        """A list of HTTP methods; () unless each is known."""
        found = tuple(self.text(item).upper() for item in self.items(lazy))
        return () if GAP in "".join(found) else found

    def classes(self, lazy: Lazy) -> list[str]:
        found = self.values(lazy)
        return [x.symbol for x in found if isinstance(x, Defined) and x.tag == v.CLASS]

    def decorator(self, function: str, name: str) -> Lazy | None:
        calls = (d for d in self.scope(function).decorators if is_call(d) and last_name(d) == name)
        return next((Lazy(call, SketchFrame(self.index.parent(function))) for call in calls), None)

    def views(self, lazy: Lazy, depth: int = 0) -> list[HandlerView]:
        """Wrappers such as `login_required(view)` are seen through."""
        if depth > _MAX_WRAPPING:
            return []
        if lazy.is_call:
            if lazy.name == "as_view":
                return [x for cls in self.classes(lazy.receiver) for x in self._as_view(cls, lazy)]
            wrapped = lazy.argument(0)
            if inner := self.views(wrapped, depth + 1):
                return inner
        found: list[HandlerView] = []
        for value in self.values(lazy):
            if isinstance(value, Made) and value.call.expression is not lazy.expression:
                found += self.views(value.call, depth + 1)
            elif isinstance(value, Made) and value.cls:
                found.append(HandlerView((), self.running(value.cls, "__call__")))
            elif isinstance(value, Defined) and value.tag == v.CLASS:
                found += self.class_views(value.symbol)
            elif isinstance(value, Defined) and value.tag == v.FUNCTION:
                listing = self.decorator(value.symbol, "api_view")
                methods = listing and (self.words(listing.argument(0, "http_method_names")) or None)
                found.append(HandlerView(methods, (node_id("function", value.symbol),)))
        return found

    def running(self, cls: str, *names: str) -> tuple[str, ...]:
        """The class's own methods of these names, then the class."""
        own = self.index.methods(cls)
        return (*(node_id("function", own[n]) for n in names if n in own), node_id("class", cls))

    def _as_view(self, cls: str, call: Lazy) -> list[HandlerView]:
        pairs = [list(map(self.text, self.items(pair))) for pair in self.items(call.argument(0))]
        mapped = [
            HandlerView((p[0].upper(),), self.running(cls, p[1])) for p in pairs if len(p) == 2
        ]
        return mapped or self.class_views(cls)

    def class_views(self, cls: str) -> list[HandlerView]:
        own = self.index.methods(cls)
        names = {name.upper(): [name] for name in frameworks.METHODS if name in own}
        for action in self._inherited_actions(cls):
            names.setdefault(frameworks.ACTIONS[action][0], []).append(action)
        found = [HandlerView((method,), self.running(cls, *each)) for method, each in names.items()]
        bases = (base.rpartition(".")[2] for base in self.index.outside_bases(cls))
        may_inherit = any(
            base not in frameworks.BARE_VIEWS and not base.endswith(("Mixin", "APIView"))
            for base in bases
        )
        if may_inherit or not found:
            found.append(HandlerView((), self.running(cls, "dispatch", "dispatch_request")[::-1]))
        return found

    def _inherited_actions(self, cls: str) -> list[str]:
        bases = [base for base in self.index.outside_bases(cls) if "rest_framework" in base]
        words = frameworks.ACTION_WORDS.items()
        return [*{a: a for word, actions in words for a in actions if word in " ".join(bases)}]

    def actions(self, cls: str) -> Iterator[Action]:
        own, inherited = self.index.methods(cls), self._inherited_actions(cls)
        for name, (method, is_detail) in frameworks.ACTIONS.items():
            if name in own or name in inherited:
                # The library's `partial_update` calls `update`.
                names = (
                    (name, "update") if name == "partial_update" and name not in own else (name,)
                )
                view = HandlerView((method,), self.running(cls, *names))
                yield Action(view, is_detail, "", "detail" if is_detail else "list")
        for name, function in own.items():
            if call := self.decorator(function, "action"):
                is_detail = bool(self.items(call.argument(1, "detail")))
                path = self.text(call.argument(2, "url_path"), name)
                alias = self.text(call.argument(3, "url_name"), name.replace("_", "-"))
                methods = self.words(call.argument(0, "methods")) or ("GET",)
                for view in (
                    HandlerView(methods, self.running(cls, name)),
                    *self._mapped(cls, name),
                ):
                    yield Action(view, is_detail, path, alias)

    def _mapped(self, cls: str, action: str) -> Iterator[HandlerView]:
        """The methods under `@action_name.mapping.delete` and the like."""
        for name, function in self.index.methods(cls).items():
            for each in self.scope(function).decorators:
                if last_name(each) in frameworks.METHODS and each[1][1:] == (action, "mapping"):
                    yield HandlerView((last_name(each).upper(),), self.running(cls, name))

    def middleware(self, lazy: Lazy, depth: int = 0) -> list[str]:
        """For one or a list of functions, classes, `Depends(…)` and `Middleware(…)`."""
        found: list[str] = []
        for value in self.values(lazy) if depth < _MAX_WRAPPING else ():
            if isinstance(value, ListValue):
                found += [each for item in value.items for each in self.middleware(item, depth + 1)]
            elif isinstance(value, Made) and value.cls:
                found += self.running(value.cls, *frameworks.MIDDLEWARE_METHODS)
            elif isinstance(value, Made):
                found += self.middleware(value.argument(0, "dependency"), depth + 1)
            elif isinstance(value, Defined):
                found += self.runs_of(value)
        return found

    def runs_of(self, value: Defined) -> tuple[str, ...]:
        if value.tag == v.CLASS:
            return self.running(value.symbol, *frameworks.MIDDLEWARE_METHODS)
        if value.tag != v.FUNCTION:
            return ()
        made = [f for _, f in self.index.functions_in(value.symbol)]  # a factory's result runs too
        return tuple(node_id("function", function) for function in (value.symbol, *made))

    def dotted(self, importer: str, name: str) -> list[Defined]:
        """What a string such as "shop.middleware.Audit" or "shop.cli:main" names."""
        module_name, _, member = name.replace(":", ".").rpartition(".")
        module = self.index.module(importer, 0, module_name) if module_name else None
        found = self.resolved_values(self.index.name_in(f"{module}::", member)) if module else []
        return [value for value in found if isinstance(value, Defined)]
