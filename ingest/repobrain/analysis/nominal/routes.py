"""Routes and requests, from the sites that `frameworks.py` noted.

A *text* is a tuple of strings, and of expressions whose TEXT slots may spell the rest.

    mapping    a site of a method, its class, its name, whether only a class with a prefix is
               served by itself, and its `Mapping`s
    root       of the prefix of all such classes
    mapped     of a call such as `app.MapGet(…)`: its owner, its verb and its text
    request    likewise, of a call that sends one
    message    of a call that publishes its first argument: its owner
    listener   of a method: its owner, and its types if they are not its first parameter's
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.calls import CallEvaluator
from repobrain.analysis.evaluator.ir import Expression, FileFacts
from repobrain.analysis.evaluator.values import Value
from repobrain.analysis.frameworks.findings import router_in
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.nominal.ir import Text
from repobrain.analysis.nominal.linking import NominalLinker
from repobrain.model.routes import (
    UNKNOWN,
    Endpoint,
    Listener,
    Message,
    Mount,
    Request,
    RouteFact,
    Router,
    Template,
)

_HOLE = "\0"  # in spelled text: what could not be worked out
_DEEPEST = 12
_PARAMETER = re.compile(r"\{(\**)(\w+)((?:[^{}]|\{+[^{}]*\}+)*)\}")
_PLACEHOLDER = re.compile(r"\$\{[^{}:]*(?::([^{}]*))?\}")  # a setting, perhaps with a default
_TOKEN = re.compile(r"\[(controller|action|area)\]", re.IGNORECASE)


class Mapping(NamedTuple):
    verbs: tuple[str, ...]
    text: Text | None  # None if no path is given
    is_locator: bool  # it hands the rest of the path to what it returns


def routes_of(evaluator: CallEvaluator, facts: FileFacts) -> list[RouteFact]:
    reader, found = _NominalRouteReader(NominalLinker(evaluator)), list[RouteFact]()
    handlers: dict[str, Callable[..., Iterator[RouteFact]]] = {
        "mapping": reader.mapping,
        "mapped": reader.mapped,
        "request": reader.request,
        "root": reader.root,
        "message": reader.message,
        "listener": reader.listener,
    }
    for action, source, line, e in facts.sites:
        if action in handlers:
            evaluator.steps, reader.constants = 0, []
            found += handlers[action](source, line, *e)
    return found


class _NominalRouteReader:
    def __init__(self, linker: NominalLinker) -> None:
        self.linker, self.values, self.path = linker, linker.values, linker.path
        self.constants: list[str] = []  # the ids of those that the current site has named
        self.application = f"resources of /{self.path}".partition("/src/")[0]

    def spelled(self, text: Text, path: str, depth: int = 0) -> str:
        pieces = []
        for part in text:
            if isinstance(part, str):
                pieces.append(part)
                continue
            where, owner = path, part[1] if part[0] == "ref" else ""
            for each in self.values.declarations(part, path)[:1] if part[0] != "ref" else ():
                where, owner = each.path, each.owner
                self.constants += self.linker.nodes((each,))
            found = self.values.view.slot(where, owner, nominal.TEXT) if where and owner else ()
            is_known = found and depth < _DEEPEST // 3
            pieces.append(self.spelled(found[0], where, depth + 1) if is_known else _HOLE)
        return "".join(pieces)

    def mapping(
        self,
        source: str,
        line: int,
        method: Expression,
        this: Expression,
        name: str,
        is_rooted: bool,
        *own: Mapping,
    ) -> Iterator[RouteFact]:
        values = self.values
        cls, function = (values.evaluate(e, self.path)[0] for e in (this, method))
        overrides = self.linker.replacements(cls, f"{name}()", function)
        around = (f for base in values.ancestors(cls) for f in values.own(base, nominal.SET_UP))
        handlers = [*self.linker.nodes(tuple(overrides)), source, *self.linker.nodes(tuple(around))]
        controller = values.first(cls, nominal.NAME).removesuffix("Controller")
        tokens = {"controller": controller, "action": name.removesuffix("Async"), "area": _HOLE}
        prefixes = self.prefixes(cls)
        router = ""
        if is_rooted:
            own_router = router_in("".join(self.linker.nodes((cls,))[:1]))
            router = self.application if prefixes else own_router
            if not prefixes:  # until a locator says where it is served
                yield Router(router, (UNKNOWN,))
        for verbs, text, is_locator in own:
            path = self.spelled(text or (), self.path)
            if values.is_csharp and text is None and not prefixes:
                continue  # routed by a convention that the program sets up
            is_whole = values.is_csharp and path.startswith(("/", "~/"))
            for prefix in [""] if is_whole or not prefixes else prefixes:
                whole = _TOKEN.sub(lambda m: tokens[m[1].lower()], _joined(prefix, path))
                if values.first(cls, nominal.IS_CLIENT):
                    yield Request(source, "http", "".join(verbs[:1]), _target(whole), line)
                elif is_locator:
                    yield from self.located(router, function, whole)
                else:
                    yield self.endpoint(verbs, whole, handlers, line)._replace(router=router)

    def located(self, router: str, function: Value, path: str) -> Iterator[Mount]:
        prefix = self.endpoint((), path, (), 0).pattern
        returned = self.values.slot(function.path, function.owner, ir.RETURNS)
        bases = (base for each in returned for base in self.values.ancestors(each))
        for child in self.linker.nodes(tuple(bases)):
            yield Mount(router, router_in(child), prefix, replaces_prefix=True)

    def root(self, source: str, line: int, text: Text) -> Iterator[Router]:
        yield Router(self.application, _template(self.spelled(text, self.path).rstrip("/*")))

    def message(self, source: str, line: int, owner: str) -> Iterator[Message]:
        sent = self.values.call_at(self.path, owner).arguments[0]
        for each in self.values.evaluate(sent, self.path):
            if types := self.linker.nodes(tuple(self.values.ancestors(each))):
                yield Message(source, tuple(types), line)

    def listener(
        self, source: str, line: int, owner: str, named: tuple[Expression, ...]
    ) -> Iterator[Listener]:
        signatures = self.values.view.slot(self.path, owner, ir.SIGNATURE)
        for e in named or [each for types, *_ in signatures for each in types[:1]]:
            for each in self.linker.nodes(self.values.evaluate(e, self.path)):
                yield Listener(each, source)

    def prefixes(self, cls: Value) -> list[str]:
        """Those of the nearest class that has any."""
        for base in self.values.ancestors(cls):
            for part in self.values.parts(base) if base.kind == "instance" else ():
                if texts := self.values.view.slot(part.path, part.owner, nominal.PREFIXES):
                    return [self.spelled(text, part.path) for text in texts]
        return []

    def endpoint(
        self, verbs: tuple[str, ...], path: str, handlers: Sequence[str], line: int
    ) -> Endpoint:
        path = _PLACEHOLDER.sub(lambda found: _HOLE if found[1] is None else found[1], path)
        pattern = _template(_PARAMETER.sub(_parameter, path).replace("**", "*"))
        runs = tuple(dict.fromkeys((*handlers, *self.constants)))
        return Endpoint("", "http", verbs, pattern, runs, line, ignores_case=self.values.is_csharp)

    def mapped(
        self, source: str, line: int, owner: str, verb: str, text: Text
    ) -> Iterator[Endpoint]:
        call = self.values.call_at(self.path, owner)
        if call.callee[0] == "dot" and not self.values.chosen(self.path, owner):
            path = _joined(self.group(call.callee[1], 0), self.spelled(text, self.path))
            given = self.values.evaluate(call.arguments[-1], self.path)
            named = self.linker.nodes(tuple(each for each in given if each.kind == "function"))
            yield self.endpoint((verb,), path, named or [source], line)

    def group(self, e: Expression, depth: int) -> str:
        """The prefix of what routes are mapped on."""
        view = self.values.view
        if depth < _DEEPEST and e[0] == "ref" and (held := view.slot(self.path, e[1], ir.VALUE)):
            return self.group(held[0], depth + 1)
        if depth < _DEEPEST and e[0] == "invoke":
            callee = self.values.call_at(self.path, e[1]).callee
            outer = self.group(callee[1], depth + 1) if callee[0] == "dot" else ""
            texts = view.slot(self.path, e[1], nominal.PREFIXES)
            return _joined(outer, self.spelled(texts[0], self.path)) if texts else outer
        names = map(self.values.name_of, self.values.evaluate(e, self.path))
        return _HOLE if "RouteGroupBuilder" in names else ""

    def request(
        self, source: str, line: int, owner: str, verb: str, text: Text
    ) -> Iterator[Request]:
        target = self.spelled(text, self.path)
        is_path = "/" in target and target.strip(_HOLE + "/")
        if is_path and not self.linker.nodes(self.values.chosen(self.path, owner)):
            is_guess = not self.values.is_test_file(self.path)
            yield Request(source, "http", verb, _target(target), line, is_guess=is_guess)


def _joined(prefix: str, path: str) -> str:
    steps = filter(None, (prefix.strip("~/"), path.strip("~/")))
    return ("" if prefix.startswith(_HOLE) else "/") + "/".join(steps)


def _parameter(found: re.Match[str]) -> str:
    """In a spelling of `Endpoint`'s, without its constraints."""
    stars, name, rest = found.groups()
    if stars:
        return f"{{{name}:path}}"
    return f":{name}?" if rest.endswith("?") or rest.startswith("=") else f"{{{name}}}"


def _target(url: str) -> Template:
    is_relative = not url.startswith(("/", _HOLE)) and "://" not in url
    return _template(re.sub(r"\{\w*\}|%[sd]", _HOLE, f"/{url}" if is_relative else url))


def _template(text: str) -> Template:
    parts = re.split(f"({_HOLE})", text)
    return tuple(UNKNOWN if part == _HOLE else part for part in parts if part)
