"""Laravel: its routes, its tests' requests, and its jobs, events and facades."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from repobrain.analysis.frameworks.findings import (
    Delegates,
    Finding,
    Module,
    Publishes,
    Reference,
    Runs,
    Served,
    Subscribes,
    template_of,
)
from repobrain.analysis.frameworks.inflection import singular
from repobrain.analysis.frameworks.reading import class_made
from repobrain.analysis.frameworks.roles import Framework, Listens, Sends, sent_by, verbs_in
from repobrain.analysis.frameworks.sketch import (
    Block,
    Call,
    Declaration,
    Name,
    Sketch,
    Term,
    blocks_of,
    items_of,
    table_of,
    text_of,
    words_of,
)
from repobrain.analysis.routes.patterns import GAP, joined
from repobrain.model.routes import Endpoint, Mount

# Each action's methods, and its path. `{}` is the resource's parameter.
_ACTIONS = {
    "index": (("GET",), ""),
    "create": (("GET",), "create"),
    "store": (("POST",), ""),
    "show": (("GET",), "{}"),
    "edit": (("GET",), "{}/edit"),
    "update": (("PUT", "PATCH"), "{}"),
    "destroy": (("DELETE",), "{}"),
}
_RESOURCES = {
    "resource": tuple(_ACTIONS),
    "apiResource": ("index", "store", "show", "update", "destroy"),
    "singleton": ("show", "edit", "update"),
    "apiSingleton": ("show", "update"),
}
_WITHOUT_CONTROLLER = {"view": ("GET",), "inertia": ("GET",), "redirect": ()}
_ROUTER = re.compile(r"(?:.*\.)?(?:Route|router)")
_OUTSIDE_THE_ROOT = re.compile(r"(?:^|/)(?:app|bootstrap|routes)/.*")
_HANDLING = ("handle", "__invoke")
_DISPATCHING = ("dispatch", "dispatchSync", "dispatchNow", "dispatchIf", "dispatchUnless")
_TEST_CASE = r"^(?:this|self|static)?(?: \w+)?$"  # Pest's functions have no receiver


@dataclass(frozen=True)
class _Group:
    prefix: str = ""
    name: str = ""
    namespace: str = ""
    controller: Term = None
    middleware: tuple[Reference, ...] = ()


class _Registrar:
    def __init__(self, sketch: Sketch) -> None:
        self.path = sketch.path

    def run(self, calls: Sequence[Call], group: _Group) -> Iterator[Finding]:
        for call in calls:
            if _ROUTER.fullmatch(call.subject):
                yield from self.registered(call.chain(), group)
                continue
            for each in call.chain():
                yield from self.loaded(each, group)
            for block in blocks_of(call):
                yield from self.run(block.body, group)

    def loaded(self, call: Call, group: _Group) -> Iterator[Finding]:
        if call.name in ("require", "loadRoutesFrom"):
            yield from self.mounted(call.argument(0), group)
        elif call.name == "withRouting":
            prefix = text_of(call.options.get("apiPrefix", "api"))
            for file in items_of(call.options.get("api")):
                yield from self.mounted(file, _Group(prefix))
            for block in (each for each in call.options.values() if isinstance(each, Block)):
                yield from self.run(block.body, group) if block is not call.block else ()

    def mounted(self, file: Term, group: _Group) -> Iterator[Finding]:
        """A path that starts with a gap is taken to start with `__DIR__`."""
        if isinstance(file, Call) and file.name in ("base_path", "app_path"):
            root = _OUTSIDE_THE_ROOT.sub("", self.path)
            folder = joined(root, "app") if file.name == "app_path" else root
            child = joined(folder, text_of(file.argument(0)).lstrip("/"))
        else:
            child = joined(posixpath.dirname(self.path), text_of(file).lstrip(f"{GAP}/"))
        child = posixpath.normpath(child)
        yield Mount(self.path, child, template_of(group.prefix), group.name)
        yield Module(child, self.path, group.namespace)

    def registered(self, chain: Sequence[Call], group: _Group) -> Iterator[Finding]:
        """Attributes may come before the call that declares, and a route's also after it."""
        settings: dict[str, Term] = {}
        for at, call in enumerate(chain):
            after = {each.name: _given(each) for each in chain[at + 1 :]}
            if call.name == "group":
                inner = _inside(_inside(group, settings), table_of(call.argument(0)))
                if call.block:
                    yield from self.run(call.block.body, inner)
                for file in [] if call.block else items_of(call.argument(-1)):
                    yield from self.mounted(file, inner)
            elif call.name.removesuffix("s") in _RESOURCES:
                yield from self.resources(call, after, _inside(group, settings))
            elif (methods := _methods(call)) is not None:
                yield from self.route(call, methods, after, _inside(group, settings))
            else:
                settings[call.name] = _given(call)
                continue
            return

    def route(
        self, call: Call, methods: tuple[str, ...], after: dict[str, Term], group: _Group
    ) -> Iterator[Finding]:
        first = int(call.name == "match")
        action = call.argument(first + 1, "action")
        if call.name in _WITHOUT_CONTROLLER:
            action = None
        settings = table_of(action) | after
        group = _inside(group, {"middleware": settings.get("middleware")})
        name = "".join(words_of(settings.get("name") or settings.get("as")))
        path = text_of(call.argument(first, "uri"))
        yield self.served(call, group, methods, path, settings.get("uses", action), name)

    def resources(self, call: Call, after: dict[str, Term], group: _Group) -> Iterator[Finding]:
        kind = call.name.removesuffix("s")
        options = table_of(call.argument(2 if kind == call.name else 1)) | after
        listed = table_of(call.argument(0)) or {text_of(call.argument(0)): call.argument(1)}
        group = _inside(group, {"middleware": options.get("middleware")})
        wanted = words_of(options.get("only")) or _RESOURCES[kind]
        for written, controller in listed.items():
            for action in wanted:
                if action in _ACTIONS and action not in words_of(options.get("except")):
                    path, name = _resource_route(written, action, options, "ingleton" in kind)
                    methods = _ACTIONS[action][0]
                    handler: Term = [controller, action]
                    if isinstance(controller, str):
                        handler = f"{controller}@{action}"
                    yield self.served(call, group, methods, path, handler, name)

    def served(
        self, call: Call, group: _Group, methods: tuple[str, ...], path: str, to: Term, name: str
    ) -> Finding:
        pattern = template_of(joined(group.prefix, path).rstrip("/"))
        name = group.name + name if name else ""
        endpoint = Endpoint(self.path, "http", methods, pattern, (), call.line, name)
        if handler := self.handler(to, group, call.holder):
            return Served(endpoint, handler, group.middleware)
        return endpoint._replace(handlers=(call.holder.id,) if isinstance(to, Block) else ())

    def handler(self, action: Term, group: _Group, holder: Declaration) -> Reference | None:
        if isinstance(action, str) and "@" not in action and group.controller:
            action = [group.controller, action]
        if isinstance(action, str):
            cls, _, method = action.replace("\\", ".").partition("@")
            full = _within(group.namespace, cls)
            return Reference(full, (method or "__invoke",), router=self.path)
        named, member = [*items_of(action), None, None][:2]
        if isinstance(named, str) and isinstance(member, str):
            return Reference("." + named.replace("\\", ".").lstrip("."), (member,))
        if isinstance(named, Name):
            return Reference(named.text, (text_of(member or "__invoke"),), holder.scope)
        return None


def _given(call: Call) -> Term:
    return call.arguments if len(call.arguments) > 1 else call.argument(0)


def _methods(call: Call) -> tuple[str, ...] | None:
    """None if it declares no route."""
    if call.name == "match":
        return verbs_in(words_of(call.argument(0)))
    return () if call.name == "any" else verbs_in([call.name]) or _WITHOUT_CONTROLLER.get(call.name)


def _inside(group: _Group, settings: dict[str, Term]) -> _Group:
    classes = (each for each in items_of(settings.get("middleware")) if isinstance(each, Name))
    namespace = "".join(words_of(settings.get("namespace"))).replace("\\", ".")
    is_written = isinstance(settings.get("namespace"), str)
    return replace(
        group,
        prefix=joined(group.prefix, text_of(settings.get("prefix", ""))),
        name=group.name + text_of(settings.get("as", settings.get("name", ""))),
        namespace=_within(group.namespace, namespace) if is_written else group.namespace,
        controller=settings.get("controller", group.controller),
        middleware=(*group.middleware, *(Reference(each.text, ("handle",)) for each in classes)),
    )


def _within(namespace: str, name: str) -> str:
    return name if name.startswith(".") or not namespace else f"{namespace}.{name}".rstrip(".")


def _resource_route(
    written: str, action: str, options: dict[str, Term], is_single: bool
) -> tuple[str, str]:
    """Its path and its name. `photos.comments` is nested, and `admin/photos` has a prefix."""
    prefix, _, dotted = written.strip("/").rpartition("/")
    *outer, own = dotted.split(".")
    renamed = table_of(options.get("parameters"))

    def parameter(word: str) -> str:
        return "{" + text_of(renamed.get(word, singular(word))).replace("-", "_") + "}"

    ending = _ACTIONS[action][1]
    if "shallow" in options and "{}" in ending:
        outer = []
    steps = [prefix, *(f"{word}/{parameter(word)}" for word in outer), own]
    steps.append(ending.replace("{}", "" if is_single else parameter(own)).strip("/"))
    names = options.get("names")
    base = (
        names if isinstance(names, str) else ".".join([*words_of(options.get("as")), *outer, own])
    )
    return "/".join(filter(None, steps)), text_of(table_of(names).get(action, f"{base}.{action}"))


def _routes(sketch: Sketch) -> Iterator[Finding]:
    return iter(()) if sketch.is_test else _Registrar(sketch).run(sketch.body, _Group())


def _jobs_and_events(sketch: Sketch) -> Iterator[Finding]:
    """`X::dispatch()` and `dispatch(new X)` fit a job and an event alike."""
    for call in sketch.calls:
        holder = call.holder
        if call.name in (*_DISPATCHING, "dispatch_sync", "job", "chain", "batch"):
            made = [*map(class_made, items_of(call.argument(0))), call.subject]
            for name in (each for each in made if each.lstrip(".")[:1].isupper()):
                cls = Reference(name, scope=holder.scope)
                yield Publishes(holder.id, cls, call.line)
                yield Runs("CALLS", holder.id, cls._replace(members=_HANDLING), call.line, "task")
                if name == call.subject:
                    built = cls._replace(members=("__construct",))
                    yield Runs("CALLS", holder.id, built, call.line, "constructor")
        elif call.name == "listen":
            yield from _listening({Name(e): call.arguments[1:] for e in _classes(call)}, holder)
    for each in sketch.declarations:
        if each.name == "listen" and isinstance(each.value, dict):
            yield from _listening(each.value, each)


def _classes(call: Call) -> list[str]:
    return [each.text for each in items_of(call.argument(0)) if isinstance(each, Name)]


def _listening(table: dict[str | Name, Term], holder: Declaration) -> Iterator[Subscribes]:
    for event, listeners in table.items():
        for listener in items_of(listeners) if isinstance(event, Name) else ():
            cls, *method = items_of(listener) or [None]
            if isinstance(cls, Name) and isinstance(event, Name):
                handler = Reference(cls.text, tuple(words_of(method)) or _HANDLING, holder.scope)
                yield Subscribes(Reference(event.text, scope=holder.scope), handler)


def _facades(sketch: Sketch) -> Iterator[Delegates]:
    """One that names its service by a key usually names the class in its comment."""
    for each in sketch.declarations:
        if each.name == "getFacadeAccessor" and (cls := each.parent):
            seen = re.findall(r"@(?:see|mixin) +([\w\\]+)", cls.comments)
            names = [each.value.text] if isinstance(each.value, Name) else seen
            yield from (Delegates(cls.scope, name.replace("\\", ".")) for name in names)


FRAMEWORKS = [
    Framework(
        name="Laravel",
        languages=("PHP",),
        signs=rb"Route::|\$router->|->withRouting\(|loadRoutesFrom",
        read=_routes,
    ),
    Framework(
        name="Laravel's tests",
        languages=("PHP",),
        signs=rb"\b(?:get|post|put|patch|delete|head|options|json|call)\w*\(",
        only_in_tests=True,
        requests=sent_by(str.lower, _TEST_CASE)
        | sent_by(lambda verb: f"{verb.lower()}Json", _TEST_CASE)
        | dict.fromkeys(("json", "call"), Sends(url=1, method_at=0, receiver=_TEST_CASE))
        | {"visit": Sends("GET")},
        request_helpers=r"(get|post|put|patch|delete)(?:Json\w*|As\w*|With\w*|Api)",
        names_route="route",
    ),
    Framework(
        name="Laravel's jobs and events",
        languages=("PHP",),
        signs=rb"dispatch\w*\(|\b(?:event|broadcast)\(|\$listen\b|::(?:listen|chain|batch)\(|job\(",
        publishes=("event", "broadcast"),
        read=_jobs_and_events,
    ),
    Framework(
        name="Laravel's listeners",
        languages=("PHP",),
        paths=r"(?:^|/)Listeners/",
        listeners=(Listens(name=r"handle\w*|__invoke"),),
    ),
    Framework(
        name="Laravel's facades", languages=("PHP",), signs=b"getFacadeAccessor", read=_facades
    ),
]
