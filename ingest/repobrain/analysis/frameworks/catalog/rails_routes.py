"""Rails' routes files, read as `ActionDispatch::Routing::Mapper` runs them. Also Devise's."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from repobrain.analysis.frameworks.findings import Finding, Module, Reference, Served, template_of
from repobrain.analysis.frameworks.inflection import class_name, plural, singular
from repobrain.analysis.frameworks.roles import VERBS, Framework, verbs_in
from repobrain.analysis.frameworks.sketch import (
    Block,
    Call,
    Name,
    Sketch,
    Symbol,
    Term,
    blocks_of,
    table_of,
    text_of,
    words_of,
)
from repobrain.analysis.routes.patterns import GAP, joined
from repobrain.model.routes import Endpoint, Mount

# Each action's methods, and where it stands in its resource.
_ACTIONS = {
    "index": (("GET",), "collection"),
    "create": (("POST",), "collection"),
    "new": (("GET",), "new"),
    "edit": (("GET",), "member"),
    "show": (("GET",), "member"),
    "update": (("PATCH", "PUT"), "member"),
    "destroy": (("DELETE",), "member"),
}
_UNSPELLED = _ACTIONS.keys() - {"edit"}  # in a path and in a name
# By controller: each action's method, path and name. A word in braces is one of `path_names`.
_DEVISE = {
    "sessions": [
        ("new", "GET", "{sign_in}", "new_%_session"),
        ("create", "POST", "{sign_in}", "%_session"),
        ("destroy", "DELETE", "{sign_out}", "destroy_%_session"),
    ],
    "registrations": [
        ("new", "GET", "{sign_up}", "new_%_registration"),
        ("edit", "GET", "{edit}", "edit_%_registration"),
        ("create", "POST", "", "%_registration"),
        ("update", "PATCH PUT", "", "%_registration"),
        ("destroy", "DELETE", "", "%_registration"),
    ],
    "passwords": [
        ("new", "GET", "{password}/new", "new_%_password"),
        ("edit", "GET", "{password}/edit", "edit_%_password"),
        ("create", "POST", "{password}", "%_password"),
        ("update", "PATCH PUT", "{password}", "%_password"),
    ],
    "confirmations": [
        ("new", "GET", "{confirmation}/new", "new_%_confirmation"),
        ("show", "GET", "{confirmation}", "%_confirmation"),
        ("create", "POST", "{confirmation}", "%_confirmation"),
    ],
}
_OPTIONAL = re.compile(r"\(([^()]*)\)")
_MOST_OPTIONAL = 3
_DEEPEST = 30  # a concern may name itself


@dataclass(frozen=True)
class _Resource:
    collection_path: str
    member_path: str
    nested_path: str
    collection_name: str
    member_name: str
    outer_name: str
    shallow_name: str  # stands before its members' names


@dataclass(frozen=True)
class _Scope:
    router: str
    path: str = ""
    module: str = ""
    name: str = ""
    controller: str = ""
    action: str = ""
    resource: _Resource | None = None
    level: str = ""  # in the resource: "collection", "member", "new", or "" for nested
    is_shallow: bool = False
    shallow_path: str = ""
    shallow_name: str = ""
    inherited: tuple[tuple[str, Term], ...] = ()  # options for the resources inside
    depth: int = 0

    def nested(self) -> _Scope:
        """Where something stands that is declared directly inside a resource."""
        if not (resource := self.resource) or self.level:
            return self
        name = _name(resource.shallow_name, resource.member_name)
        return replace(self, path=resource.nested_path, name=name, resource=None)

    def on(self, level: str) -> _Scope:
        if not (resource := self.resource):
            return self
        paths = {"member": resource.member_path, "new": f"{resource.collection_path}/new"}
        return replace(self, level=level, path=paths.get(level, resource.collection_path))

    def route_name(self, own: str) -> str:
        if not (resource := self.resource):
            return _name(self.name, own) if own else ""
        if self.level == "collection":
            return _name(own, resource.outer_name, resource.collection_name)
        if self.level == "new":
            return _name(own, "new", resource.outer_name, resource.member_name)
        return _name(own, resource.shallow_name, resource.member_name)


class _Mapper:
    def __init__(self, sketch: Sketch) -> None:
        self.sketch = sketch
        self.folder = f"/{sketch.path}".rpartition("/config/routes")[0].lstrip("/")
        self.concerns: dict[str, Block] = {}
        self.handlers: dict[str, Callable[[Call, _Scope], Iterator[Finding]]] = {
            **dict.fromkeys([*map(str.lower, VERBS), "match", "root"], self.match),
            **dict.fromkeys(("resources", "resource"), self.resources),
            **dict.fromkeys(("scope", "namespace", "controller", "shallow"), self.scope),
            **dict.fromkeys(("member", "collection", "new"), self.level),
            **dict.fromkeys(("with_options", "defaults"), self.scope),
            "concern": self.concern,
            "concerns": self.use_concerns,
            "draw": self.draw,
            "mount": self.mount,
            "devise_for": self.devise,
        }

    def run(self, calls: Sequence[Call], scope: _Scope) -> Iterator[Finding]:
        scope = replace(scope, depth=scope.depth + 1)
        for call in calls if scope.depth < _DEEPEST else ():
            if call.receiver is None and call.name in self.handlers:
                yield from self.handlers[call.name](call, scope)
                continue
            inner = scope
            if call.subject.endswith(".Engine"):
                engine = call.subject.lstrip(".")
                inner = _Scope(engine, module=engine.removesuffix(".Engine").replace(".", "/"))
            for block in blocks_of(call):
                yield from self.run(block.body, inner)

    def inside(self, call: Call, scope: _Scope) -> Iterator[Finding]:
        return self.run(call.block.body if call.block else (), scope)

    def level(self, call: Call, scope: _Scope) -> Iterator[Finding]:
        return self.inside(call, scope.on(call.name))

    def scope(self, call: Call, scope: _Scope) -> Iterator[Finding]:
        first = "/".join(map(text_of, call.arguments))
        implied = {
            "namespace": dict.fromkeys(("path", "module", "as"), first),
            "controller": {"controller": first},
            "scope": {"path": first},
        }.get(call.name, {})
        given = implied | _strings(call.options)
        path, name = given.get("path", ""), given.get("as", "")
        if path or name:
            scope = scope.nested()
        inner = replace(
            scope,
            path=joined(scope.path, path),
            module=_within(scope.module, given.get("module", "")),
            name=_name(scope.name, name),
            controller=given.get("controller", scope.controller),
            action=given.get("action", scope.action),
            is_shallow=_is_shallow(call, scope) or call.name == "shallow",
            shallow_path=joined(scope.shallow_path, given.get("shallow_path", path)),
            shallow_name=_name(scope.shallow_name, given.get("shallow_prefix", name)),
            inherited=_limits(call) or scope.inherited,
        )
        return self.inside(call, inner)

    def resources(self, call: Call, scope: _Scope) -> Iterator[Finding]:
        given, is_single = _strings(call.options), call.name == "resource"
        limits = dict(_limits(call) or scope.inherited)
        wanted = words_of(limits["only"]) if "only" in limits else list(_ACTIONS)
        unwanted = [*words_of(limits.get("except")), *(["index"] if is_single else [])]
        outer = scope.nested()
        for word in map(text_of, call.arguments):
            inner = replace(
                outer,
                module=_within(outer.module, given.get("module", "")),
                controller=given.get("controller") or (plural(word) if is_single else word),
                is_shallow=_is_shallow(call, outer),
                level="",
            )
            inner = replace(inner, resource=_resource(word, given, inner, is_single))
            yield from self.inside(call, inner)
            yield from self.concerned(words_of(call.options.get("concerns")), inner)
            for action, (methods, level) in _ACTIONS.items():
                if action in wanted and action not in unwanted:
                    own, place = "edit" if action == "edit" else "", inner.on(level)
                    path, name = joined(place.path, own), place.route_name(own)
                    yield from self.served(call, place, methods, path, action, name)

    def match(self, call: Call, scope: _Scope) -> Iterator[Finding]:
        options, paths = dict(call.options), list(call.arguments)
        if call.name == "root":
            options = {"as": "root", **({"to": paths[0]} if paths else {}), **options}
            paths = ["/"]
        elif not paths and options:  # as in `get "path" => "controller#action"`
            paths, options["to"] = [next(iter(options))], next(iter(options.values()))
        given = _strings(options)
        scope = scope.on(given["on"]) if "on" in given else scope.nested()
        verb = "get" if call.name == "root" else call.name
        methods = verbs_in([verb, *words_of(options.get("via"))])
        for written in paths:
            path = text_of(written)
            is_implied = scope.resource and isinstance(written, Symbol) and path in _UNSPELLED
            own = "" if is_implied else path
            word = own.strip("/") if re.fullmatch(r"[\w/-]*", own) else ""
            name = given.get("as", word.replace("/", "_").replace("-", "_"))
            name = scope.route_name(name) if name or not own.strip("/") else ""
            controller, action = _target(path, options, scope)
            place = replace(scope, controller=controller)
            place = replace(place, module=_within(scope.module, given.get("module", "")))
            full = joined(scope.path, given.get("path", own))
            yield from self.served(call, place, methods, full, action, name)

    def served(
        self, call: Call, scope: _Scope, methods: tuple[str, ...], path: str, action: str, name: str
    ) -> Iterator[Finding]:
        cls = class_name(_within(scope.module, scope.controller)) + "Controller"
        router = "" if scope.controller.startswith("/") else scope.router
        for each in _spelled_out(path):
            pattern = template_of(each.rstrip("/"))
            endpoint = Endpoint(scope.router, "http", methods, pattern, (), call.line, name)
            endpoint = endpoint._replace(takes_format=True)
            if scope.controller:
                yield Served(endpoint, Reference(cls, (action,), "", router, is_inflected=True))
            else:
                yield endpoint

    def concern(self, call: Call, scope: _Scope) -> Iterator[Finding]:
        if call.block:
            self.concerns[text_of(call.argument(0))] = call.block
        return iter(())

    def use_concerns(self, call: Call, scope: _Scope) -> Iterator[Finding]:
        return self.concerned([word for each in call.arguments for word in words_of(each)], scope)

    def concerned(self, names: Sequence[str], scope: _Scope) -> Iterator[Finding]:
        for name in names:
            if name in self.concerns:
                yield from self.run(self.concerns[name].body, scope)

    def draw(self, call: Call, scope: _Scope) -> Iterator[Finding]:
        scope = scope.nested()
        file = joined(self.folder, f"config/routes/{text_of(call.argument(0))}.rb")
        yield Mount(scope.router, file, template_of(scope.path), scope.name and f"{scope.name}_")
        yield Module(file, scope.router, class_name(scope.module))

    def mount(self, call: Call, scope: _Scope) -> Iterator[Finding]:
        engine, path = call.argument(0), call.options.get("at")
        if engine is None and call.options:  # as in `mount Engine => "/path"`
            key, path = next(iter(call.options.items()))
            engine = Name(key)
        if isinstance(engine, Name):
            prefix = template_of(joined(scope.path, text_of(path)))
            yield Mount(scope.router, engine.text.lstrip("."), prefix)

    def devise(self, call: Call, scope: _Scope) -> Iterator[Finding]:
        """Only the routes that lead to controllers of the project's own."""
        given, word = _strings(call.options), text_of(call.argument(0))
        names = _strings(table_of(call.options.get("path_names")))
        base = joined(scope.path, given.get("path", word))
        owner = given.get("singular") or singular(given.get("as", word))
        for part, controller in _strings(table_of(call.options.get("controllers"))).items():
            place = replace(scope, controller=controller)
            is_skipped = part in words_of(call.options.get("skip"))
            for action, methods, path, name in () if is_skipped else _DEVISE.get(part, ()):
                path = re.sub(r"\{(\w+)\}", lambda found: names.get(found[1], found[1]), path)
                name = _name(scope.name, name.replace("%", owner))
                verbs = tuple(methods.split())
                yield from self.served(call, place, verbs, joined(base, path), action, name)


def _resource(word: str, given: dict[str, str], scope: _Scope, is_single: bool) -> _Resource:
    many, own = given.get("as", word), given.get("path", word)
    one, path = many if is_single else singular(many), joined(scope.path, own)
    if is_single:
        return _Resource(path, path, path, one, one, scope.name, scope.name)
    base = joined(scope.shallow_path, own) if scope.is_shallow else path
    key = given.get("param", "id")
    return _Resource(
        collection_path=path,
        member_path=f"{base}/:{key}",
        nested_path=f"{base}/:{one}_{key}",
        collection_name=f"{many}_index" if one == many else many,
        member_name=one,
        outer_name=scope.name,
        shallow_name=scope.shallow_name if scope.is_shallow else scope.name,
    )


def _target(path: str, options: dict[str, Term], scope: _Scope) -> tuple[str, str]:
    """The controller and the action. Neither, for a redirect or a Rack application."""
    given = _strings(options)
    controller = given.get("controller", scope.controller)
    if "to" in options:
        if not isinstance(to := options["to"], str):
            return "", ""
        named, _, action = to.rpartition("#")
        return named or controller, action
    if action := given.get("action", scope.action):
        return controller, action
    folder, _, action = _OPTIONAL.sub("", path).strip("/").replace("-", "_").rpartition("/")
    return folder if folder and re.fullmatch(r"[\w/]+", folder) else controller, action


def _spelled_out(path: str, depth: int = 0) -> list[str]:
    """With and without each part in brackets."""
    path = re.sub(r"\(\.:format\)|\.:format", "", path)
    if not _OPTIONAL.search(path):
        return [re.sub("/+", "/", path)]
    options = ("", r"\1") if depth < _MOST_OPTIONAL else ("",)
    found = (_spelled_out(_OPTIONAL.sub(each, path, count=1), depth + 1) for each in options)
    return list(dict.fromkeys(each for paths in found for each in paths))


def _strings(options: dict[str, Term]) -> dict[str, str]:
    """`nil` and `false` are empty, and what is computed is not known."""
    return {
        key: "" if value in (Name("nil"), Name("false")) else text_of(value)
        for key, value in options.items()
    }


def _limits(call: Call) -> tuple[tuple[str, Term], ...]:
    return tuple((key, call.options[key]) for key in ("only", "except") if key in call.options)


def _is_shallow(call: Call, scope: _Scope) -> bool:
    return _strings(call.options).get("shallow", GAP if scope.is_shallow else "") != ""


def _within(module: str, name: str) -> str:
    return name if name.startswith("/") else joined(module, name)


def _name(*parts: str) -> str:
    return "_".join(filter(None, parts)).replace("/", "_")


def _read(sketch: Sketch) -> Iterator[Finding]:
    return _Mapper(sketch).run(sketch.body, _Scope(sketch.path))


FRAMEWORKS = [
    Framework(name="Rails", languages=("Ruby",), paths=r"(?:^|/)config/routes[./]", read=_read)
]
