"""Every route of a repository, with the full pattern that its routers and mounts give it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from repobrain.analysis.routes.patterns import GAP, from_regex, joined, normalized
from repobrain.model.ids import SymbolId
from repobrain.model.routes import (
    Constant,
    Endpoint,
    Middleware,
    Mount,
    RouteFact,
    RouteKind,
    Router,
    Slot,
    Template,
)

MAX_ALTERNATIVES = 8  # texts of one template
MAX_PLACES = 16  # of one router
_MAX_DEPTH = 12  # of mounts, and of constants made from constants
NAMED = "\0"  # on both sides of a route's name, in a filled template

Facts = Mapping[str, Sequence[RouteFact]]  # by path


class Route(NamedTuple):
    path: str  # of the file that declares it
    line: int
    kind: RouteKind
    method: str  # "" for any
    pattern: str
    alias: str  # the name that `reverse` takes, with its namespaces
    handlers: tuple[str, ...]
    also_uses: tuple[str, ...]  # middleware, routers and constants
    routers: tuple[str, ...]  # from the root inward
    ignores_case: bool = False
    takes_format: bool = False

    @property
    def name(self) -> str:
        return f"{(self.method or 'ANY') if self.kind == 'http' else self.kind} {self.pattern}"

    @property
    def id(self) -> str:
        return str(SymbolId("route", self.path, self.name))


class MountPoint(NamedTuple):
    """Where a router is served."""

    routers: tuple[str, ...] = ()
    outer_prefix: str = ""  # without the router's own
    prefix: str = ""
    namespace: str = ""
    uses: tuple[tuple[str, str], ...] = ()  # a prefix, and what the routes under it use


class RouteTable:
    def __init__(self, facts: Facts) -> None:
        self._constants: dict[str, list[Template]] = defaultdict(list)
        self._routers: dict[str, Router] = {}
        self._mounts: dict[str, list[Mount]] = defaultdict(list)
        self._middleware: dict[str, list[Middleware]] = defaultdict(list)
        self._places: dict[str, list[MountPoint]] = {}
        endpoints = []
        for path in sorted(facts):
            for fact in facts[path]:
                if isinstance(fact, Constant):
                    self._constants[fact.name].append(fact.text)
                elif isinstance(fact, Router):
                    self._routers[fact.name] = fact
                elif isinstance(fact, Mount):
                    self._mounts[fact.child].append(fact)
                elif isinstance(fact, Middleware):
                    self._middleware[fact.router].append(fact)
                elif isinstance(fact, Endpoint):
                    endpoints.append((path, fact))
        for each in [m for listed in self._middleware.values() for m in listed if m.is_global]:
            for place in islice(self._placed(each.router, ()), MAX_PLACES):
                self._middleware[place.routers[0]].append(each)
        self.routes = [route for each in endpoints for route in self._routes(*each)]

    def texts(self, template: Template, depth: int = 0) -> list[str]:
        """What the template may spell."""
        choices = [[p] if isinstance(p, str) else self._slot_texts(p, depth) for p in template]
        return list(dict.fromkeys(map("".join, islice(product(*choices), MAX_ALTERNATIVES))))

    def _slot_texts(self, slot: Slot, depth: int) -> list[str]:
        if slot.kind == "route":
            return [f"{NAMED}{slot.name}{NAMED}"]
        known = self._constants.get(slot.name, ()) if depth < _MAX_DEPTH // 3 else ()
        return [t for one in known[:MAX_ALTERNATIVES] for t in self.texts(one, depth + 1)] or [GAP]

    def _patterns(self, template: Template, is_regex: bool = False) -> list[str]:
        texts = [text for text in self.texts(template) if NAMED not in text] or [GAP]
        known = [text for text in texts if GAP not in text] or texts
        return [from_regex(text) if is_regex else normalized(text) for text in known]

    def places(self, router: str) -> list[MountPoint]:
        if router not in self._places:
            found = list(islice(self._placed(router, ()), MAX_PLACES))
            # An optional, unknown prefix would only double each route.
            known = {place.prefix.strip("/") for place in found if GAP not in place.prefix}
            self._places[router] = [
                place
                for place in found
                if GAP not in place.prefix or place.prefix.strip(f"/{GAP}") not in known
            ]
        return self._places[router]

    def _placed(self, name: str, inner: tuple[str, ...]) -> Iterator[MountPoint]:
        router = self._routers.get(name) or Router(name)
        mounts = [m for m in self._mounts.get(name, ()) if m.parent not in (name, *inner)]
        if not mounts or len(inner) > _MAX_DEPTH:
            yield from self._mounted(router, Mount("", name), MountPoint())
            return
        for mount in mounts:
            for around in self._placed(mount.parent, (name, *inner)):
                yield from self._mounted(router, mount, around)

    def _mounted(self, router: Router, mount: Mount, around: MountPoint) -> Iterator[MountPoint]:
        own = () if mount.replaces_prefix else router.prefix
        used = (router.name, *mount.middleware, *_constants_in(mount.prefix, own))
        for outer, inner in product(
            self._patterns(mount.prefix, mount.is_regex), self._patterns(own)
        ):
            outer_prefix = joined(around.prefix, outer)
            prefix = joined(outer_prefix, inner)
            middleware = (
                (joined(prefix, under).partition("{")[0] if under else "", each.handler)
                for each in self._middleware.get(router.name, ())
                for under in self._patterns(each.prefix)
            )
            yield MountPoint(
                (*around.routers, router.name),
                outer_prefix,
                prefix,
                around.namespace + (mount.namespace or router.namespace),
                (*around.uses, *(("", each) for each in used), *middleware),
            )

    def _routes(self, path: str, endpoint: Endpoint) -> Iterator[Route]:
        is_http = endpoint.kind == "http"
        own = self._patterns(endpoint.pattern, endpoint.is_regex)
        if endpoint.kind == "rpc":  # a method that only looks like one has no service
            own = [pattern for pattern in own if GAP not in pattern]
        for place, rest in product(self.places(endpoint.router), own):
            full = joined(place.prefix, rest)
            uses = [used for under, used in place.uses if _is_under(full, under)]
            for method in endpoint.methods or ("",):
                yield Route(
                    path,
                    endpoint.line,
                    endpoint.kind,
                    method,
                    joined("/", full) if is_http else " ".join(full.replace("/", " ").split()),
                    place.namespace + endpoint.name if endpoint.name else "",
                    endpoint.handlers,
                    (*uses, *_constants_in(endpoint.pattern)),
                    place.routers,
                    endpoint.ignores_case,
                    endpoint.takes_format,
                )


def _is_under(pattern: str, prefix: str) -> bool:
    return f"{pattern.strip('/')}/".startswith(f"{prefix.strip('/')}/".lstrip("/"))


def _constants_in(*templates: Template) -> Iterable[str]:
    slots = (part for template in templates for part in template if isinstance(part, Slot))
    return (slot.name for slot in slots if slot.kind == "constant")
