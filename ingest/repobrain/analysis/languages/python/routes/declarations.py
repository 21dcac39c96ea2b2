"""The routers, mounts, endpoints and middleware that one file declares."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.files import module_name
from repobrain.analysis.languages.python.routes import frameworks, sketch
from repobrain.analysis.languages.python.routes.frameworks import Registration
from repobrain.analysis.languages.python.routes.handlers import Handlers, HandlerView, node_id
from repobrain.analysis.languages.python.routes.sketch import last_name
from repobrain.analysis.languages.python.routes.values import (
    Defined,
    Lazy,
    ListValue,
    Made,
    Outside,
    SketchFrame,
    Text,
    Value,
    is_call,
)
from repobrain.analysis.routes.patterns import GAP, from_regex, joined
from repobrain.model.routes import Endpoint, Middleware, Mount, RouteFact, Router

Facts = Iterator[RouteFact]
_MANAGEMENT_COMMAND = re.compile(r"(?:^|/)management/commands/([a-zA-Z]\w*)\.py$")
_MAX_NESTING = 8


def router_name(value: Value) -> str:
    """Of a router, of an entry in a list of routes, or of a command; else ""."""
    if isinstance(value, Defined) and value.tag == v.FUNCTION:
        return node_id("function", value.symbol)
    if not isinstance(value, Made) or not (value.name in frameworks.ROUTERS or _is_entry(value)):
        return ""
    # A variable that lists routes holds all their handlers, so no route may be said to use it.
    lists_routes = _is_entry(value) or value.argument(None, "routes").expression
    return value.variable if value.variable and not lists_routes else value.site


def _is_entry(made: Made) -> bool:
    return made.name in frameworks.ENTRIES and made.origin.startswith(frameworks.ENTRY_MODULES)


class RouteDeclarations:
    def __init__(self, code: Handlers, path: str) -> None:
        self._code, self._path = code, path

    def of_file(self) -> Facts:
        code, module = self._code, f"{self._path}::"
        assigned = code.scope(module).assigned
        if "urlpatterns" in assigned:
            name = code.text(
                Lazy("app_name" if "app_name" in assigned else None, SketchFrame(module))
            )
            yield Router(module, namespace=f"{name}:" if name else "")
            children = self._children(Lazy("urlpatterns", SketchFrame(module)))
            yield from (Mount(module, child) for child in children)
        if "ROOT_URLCONF" in assigned:
            yield from self._settings(SketchFrame(module))
        if command := _MANAGEMENT_COMMAND.search(self._path):
            for cls in code.classes(Lazy("Command", SketchFrame(module))):
                handlers = code.running(cls, "handle", "add_arguments")
                line = code.scope(cls).line if v.path_of(cls) == self._path else 1
                yield Endpoint("", "command", (), (command[1],), handlers, line or 1)

    def _settings(self, frame: SketchFrame) -> Facts:
        code = self._code
        names = list(map(code.text, code.items(Lazy("MIDDLEWARE", frame))))
        for root in self._url_modules(code.text(Lazy("ROOT_URLCONF", frame))):
            for value in (value for name in names for value in code.dotted(self._path, name)):
                yield from (Middleware(root, each) for each in code.runs_of(value))

    def of_script(self, name: str, target: str, line: int) -> Facts:
        """An entry point of a package: `name = "module:function"`."""
        code, (dotted, _, member) = self._code, target.partition(":")
        module = code.index.module(self._path, 0, dotted)
        for value in code.values(Lazy(member, SketchFrame(f"{module}::"))) if module else ():
            router = router_name(value)
            if isinstance(value, Defined) and router and not self._is_command(value.symbol):
                yield Endpoint("", "command", (), (name,), (router,), line)
            elif router:
                yield Mount("", router, (name,), replaces_prefix=True)

    def _is_command(self, function: str) -> bool:
        names = map(last_name, self._code.scope(function).decorators)
        return any(name in frameworks.COMMAND_DECORATORS for name in names)

    def _routers(self, lazy: Lazy) -> list[str]:
        return list(dict.fromkeys(filter(None, map(router_name, self._code.values(lazy)))))

    def _owners(self, call: Lazy) -> list[str]:
        """The routers whose method is called."""
        found = (x for x in self._code.values(call.receiver) if isinstance(x, Made))
        return list(dict.fromkeys(filter(None, map(router_name, found))))

    def of_decorator(self, symbol: str, decorator: Lazy) -> Facts:
        code, name = self._code, decorator.name
        line = code.scope(symbol).line
        written = decorator.expression
        call = Lazy(
            written if is_call(written) else (sketch.CALL, written, [], {}, line, 0),
            decorator.frame,
        )
        scope = code.index.scope(symbol)
        function = node_id("class" if scope.kind == ir.CLASS else "function", symbol)
        if name in frameworks.DECORATORS and call.receiver.expression:
            owners, how = self._owners(call), frameworks.DECORATORS[name]
            # A router that comes from elsewhere shows in its pattern; `mock.patch` has none.
            if owners or self._is_on_unknown_router(call):
                views = [HandlerView(None, (function,))]
                if scope.kind == ir.CLASS:
                    views = code.class_views(symbol)
                elif scope.flags & ir.METHOD:  # of a controller, whose fields are injected
                    views = [
                        HandlerView(None, (function, node_id("class", code.index.parent(symbol))))
                    ]
                yield from self._endpoints(owners or [""], call, how, views, scope.name)
        elif name in frameworks.MIDDLEWARE:
            yield from (Middleware(owner, function) for owner in self._owners(call))
        elif name in frameworks.APPLICATION_MIDDLEWARE:
            yield from (Middleware(owner, function, is_global=True) for owner in self._owners(call))
        elif name in frameworks.COMMAND_DECORATORS and scope.kind == ir.FUNCTION:
            yield from self._command(call, function, scope.name)
        elif name in frameworks.TASK_DECORATORS and (
            self._owners(call) or self._is_from(call, "celery")
        ):
            default = f"{module_name(self._path)}.{scope.name}"
            pattern = code.text(call.argument(None, "name"), default)
            yield Endpoint("", "task", (), (pattern,), (function,), call.line)

    def _is_on_unknown_router(self, call: Lazy) -> bool:
        owner = call.receiver
        if re.search(frameworks.NOT_CLIENTS, owner.name):
            return False
        return self._code.text(call.argument(0, "path", "rule")).startswith("/")

    def _is_from(self, call: Lazy, *modules: str) -> bool:
        found = self._code.values(call.callee)
        return any(isinstance(x, Outside) and x.name.partition(".")[0] in modules for x in found)

    def _command(self, call: Lazy, function: str, own_name: str) -> Facts:
        groups = self._routers(call.receiver)
        is_flasks = call.receiver.name == "cli"
        if groups or is_flasks or self._is_from(call, "click", "rich_click", "asyncclick"):
            default = re.sub(r"-(?:command|cmd|group|grp)$", "", own_name.lower().replace("_", "-"))
            yield Router(function, (self._code.text(call.argument(0, "name"), default),))
            yield Endpoint(function, "command", (), (), (function,), call.line)
            yield from (Mount(group, function) for group in groups)

    def _endpoints(
        self,
        routers: Iterable[str],
        call: Lazy,
        how: Registration,
        views: list[HandlerView],
        name: str,
    ) -> Facts:
        code, listed = self._code, call.argument(None, "methods")
        methods = how.methods or (code.words(listed) if listed.expression else None)
        name = code.text(call.argument(*how.name), name)
        given = call.argument(*how.pattern)
        given = given if given.expression else call.argument(None, "rule", "route")
        depends = code.middleware(call.argument(None, "dependencies"))
        patterns = code.texts(given)
        for view in views or [HandlerView(None, ())]:
            if view.methods and methods and not set(view.methods) & set(methods):
                continue
            own = (
                view.methods
                or methods
                or (("GET",) if view.methods is None and methods is None else ())
            )
            for router in routers:
                for text, constants in _best(patterns):
                    handlers = (*view.handlers, *depends, *constants)
                    yield Endpoint(router, "http", own, (text,), handlers, call.line, name)

    def of_call(self, call: Lazy) -> Facts:
        code, name = self._code, call.name
        if name in frameworks.REGISTRATIONS:
            how = frameworks.REGISTRATIONS[name]
            handler = call.argument(*how.handler)
            own_name = handler.name
            own_name = code.text(handler.argument(0, "name")) if own_name == "as_view" else own_name
            if views := code.views(handler):
                yield from self._endpoints(self._owners(call) or [""], call, how, views, own_name)
        elif name in frameworks.MOUNTINGS:
            yield from self._mounts(call, frameworks.MOUNTINGS[name])
        elif name in frameworks.MIDDLEWARE and call.positional:
            given = (call.positional[-1], call.argument(None, "dispatch"))
            for each in (runs for one in given for runs in code.middleware(one)):
                yield from (Middleware(owner, each) for owner in self._owners(call))
        elif name == "register" and len(call.positional) + len(call.named) > 1:
            yield from self._view_set(call)
        elif name in frameworks.ENTRIES:
            for made in code.values(call):
                if isinstance(made, Made) and _is_entry(made) and made.call == call:
                    yield from self._entry(made)
        elif is_call(inner := call.expression[1]) and last_name(inner) in frameworks.DECORATORS:
            decorator, handler = Lazy(inner, call.frame), call.argument(0)  # `app.get("/")(home)`
            how, views = frameworks.DECORATORS[last_name(inner)], code.views(handler)
            yield from self._endpoints(self._owners(decorator), decorator, how, views, handler.name)

    def of_router(self, made: Made) -> Facts:
        code, name, how = self._code, router_name(made), frameworks.ROUTERS[made.name]
        prefix = self._prefixes(made.argument(*how.prefix))[0]
        namespace = code.text(made.argument(*how.namespace))
        yield Router(name, (prefix.text,), f"{namespace}." if namespace else "")
        runs = [*prefix.constants]
        for keyword in ("dependencies", "middleware", "lifespan", "callback"):
            runs += code.middleware(made.argument(None, keyword))
        yield from (Middleware(name, each) for each in runs)
        yield from (Mount(parent, name) for parent in self._routers(made.argument(*how.parent)))
        listed = made.argument(0 if made.name == "Router" else None, "routes")
        yield from (Mount(name, child) for child in self._children(listed))

    def _prefixes(self, given: Lazy) -> list[Text]:
        return _best(self._code.texts(given)) if given.expression else [Text("")]

    def _mounts(self, call: Lazy, how: frameworks.Mounting) -> Facts:
        code, given = self._code, call.argument(*how.prefix)
        children = self._routers(call.argument(*how.child))
        if not children:
            return
        replaces = how.replaces_prefix and bool(given.expression)
        runs = code.middleware(call.argument(None, "dependencies"))
        for text, constants in self._prefixes(given):
            for parent in self._owners(call) or self._routers(call.receiver) or [call.frame.symbol]:
                for child in children:
                    yield Mount(parent, child, (text,), "", replaces, (*runs, *constants))

    def _entry(self, made: Made) -> Facts:
        """Django's `path(…)`, and Starlette's `Route(…)` and `Mount(…)`."""
        code, line = self._code, made.call.line
        target = made.argument(1, "view", "endpoint", "app", "routes")
        name = code.text(made.argument(None, "name"))
        if made.name in ("Route", "WebSocketRoute"):
            how = frameworks.REGISTRATIONS[
                "add_route" if made.name == "Route" else "add_websocket_route"
            ]
            yield from self._endpoints([made.site], made.call, how, code.views(target), target.name)
            return
        is_mount = made.name == "Mount" or target.name in ("include", "urls")
        views = [] if is_mount else code.views(target) or [HandlerView((), ())]
        if target.name == "include":
            pair = code.items(target.argument(0))  # `include((patterns, "app_name"))`
            name = code.text(pair[1]).replace(GAP, "") if len(pair) == 2 else ""
            name = code.text(target.argument(1, "namespace"), name)
        for text, constants in _best(code.texts(made.argument(0, "route", "path"))):
            pattern = (from_regex(text) if frameworks.ENTRIES[made.name] else text,)
            for child in self._children(target) if is_mount else ():
                yield Mount(
                    made.site, child, pattern, f"{name}:" if name else "", middleware=constants
                )
            for methods, handlers in views:
                yield Endpoint(
                    made.site, "http", methods or (), pattern, handlers + constants, line, name
                )

    def _children(self, lazy: Lazy, depth: int = 0) -> Iterator[str]:
        """The routers in a list of routes, or in what `include` takes."""
        for value in self._code.values(lazy) if depth < _MAX_NESTING else ():
            if isinstance(value, ListValue):
                for item in value.items:
                    yield from self._children(item, depth + 1)
            elif isinstance(value, Text) and depth < 3:
                yield from self._url_modules(value.text)
            elif isinstance(value, Defined) and value.tag == v.MODULE:
                yield from self._url_lists(value.symbol)
            elif isinstance(value, Made) and value.name == "include":
                yield from self._children(value.argument(0, "arg"), depth + 1)
            elif isinstance(value, Made) and value.name == "i18n_patterns":
                for entry in value.call.positional:
                    yield from self._children(entry, depth + 1)
            elif isinstance(value, Made) and (name := router_name(value)):
                yield name

    def _url_modules(self, name: str) -> list[str]:
        module = self._code.index.module(self._path, 0, name) if name else None
        return self._url_lists(module) if module else []

    def _url_lists(self, module: str) -> list[str]:
        return [home for home, _ in self._code.index.name_in(f"{module}::", "urlpatterns").slots]

    def _view_set(self, call: Lazy) -> Facts:
        """The REST framework's `router.register(prefix, viewset)`."""
        code = self._code
        for cls in code.classes(call.argument(1, "viewset")):
            if not any("ViewSet" in base for base in code.index.outside_bases(cls)):
                continue
            prefix, constants = _best(code.texts(call.argument(0, "prefix")))[0]
            base = code.text(call.argument(2, "basename", "base_name"), self._model_name(cls))
            fields = code.member(cls, "lookup_url_kwarg") or code.member(cls, "lookup_field")
            key = next(
                (x.text for x in fields if isinstance(x, Text) and x.text.isidentifier()), "pk"
            )
            for (methods, handlers), is_detail, rest, name in code.actions(cls):
                path = joined(from_regex(prefix), f"{{{key}}}" if is_detail else "")
                pattern = (joined(joined(path, from_regex(rest)), "/"),)
                for router in self._owners(call) or [""]:
                    yield Endpoint(
                        router,
                        "http",
                        methods or (),
                        pattern,
                        handlers + constants,
                        call.line,
                        f"{base}-{name}",
                    )

    def _model_name(self, cls: str) -> str:
        """That of `Model.objects.all()` in the view set's `queryset`, in lower case."""
        for one in self._code.index.ancestry(cls):
            for _, value, _ in self._code.scope(one).assigned.get("queryset", ()):
                while type(value) is tuple and value[0] in (sketch.ATTRIBUTE, sketch.CALL):
                    if last_name(value := value[1])[:1].isupper():
                        return last_name(value).lower()
        return GAP


def _best(texts: list[Text]) -> list[Text]:
    return [one for one in texts if GAP not in one.text] or texts
