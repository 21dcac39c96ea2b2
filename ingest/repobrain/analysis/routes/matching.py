"""Which routes a request is for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from repobrain.analysis.routes.patterns import (
    GAP,
    Fit,
    Url,
    fit,
    is_literal,
    joined,
    parse_url,
    segments_of,
    with_gaps,
)
from repobrain.analysis.routes.table import NAMED, Route, RouteTable
from repobrain.model.ids import path_of
from repobrain.model.routes import Request

MAX_GUESSES = 6  # handlers; a request that fits more of them equally well says nothing
_BY_SCHEMA = ("rpc", "graphql")
_ONLY_A_NAME = re.compile(rf"(?:{GAP}|\w+://[^/]*)?{NAMED}([^{NAMED}]*){NAMED}{GAP}?(?:[?#].*)?")
_FORMAT = re.compile(rf"\.(?:[a-z]+|{GAP})(?:[?#].*)?$")
_A_NAME = re.compile(f"{NAMED}([^{NAMED}]*){NAMED}")


class RouteMatch(NamedTuple):
    route: Route
    rank: tuple[int, ...]  # a better match has a higher one
    is_sure: bool


class Matcher:
    def __init__(self, table: RouteTable) -> None:
        self._table = table
        self._by_alias: dict[str, list[Route]] = defaultdict(list)
        self._by_segment: dict[str, list[Route]] = defaultdict(list)  # "" if it spells out none
        self._others = [route for route in table.routes if route.kind != "http"]
        self._by_key: dict[tuple[str, str], list[Route]] = defaultdict(list)
        for route in self._others:
            self._by_key[route.kind, route.pattern.lower()].append(route)
        self._known: dict[str, list[RouteMatch]] = {}
        for route in table.routes:
            if route.kind == "http":
                self._by_alias[route.alias].append(route)
                for segment in set(filter(is_literal, segments_of(route.pattern.lower()))) or {""}:
                    self._by_segment[segment].append(route)
        self._by_alias.pop("", None)
        self._serving = {router for route in table.routes for router in route.routers if router}

    def best(self, request: Request, text: str) -> list[RouteMatch]:
        """`text` is one that the request's target may spell."""
        router = request.router if request.router in self._serving else ""
        found = [
            match
            for match in self._candidates(request, router, text)
            if (not router or router in match.route.routers) and _allows(match.route, request)
        ]
        if not found:
            return []
        source = path_of(request.source)
        ranks = [
            (match.rank, bool(match.route.method), _nearness(source, match.route.path))
            for match in found
        ]
        top = max(ranks)
        found = [match for match, rank in zip(found, ranks, strict=True) if rank == top]
        rivals = {(match.route.path, match.route.line, match.route.handlers) for match in found}
        if len(rivals) > MAX_GUESSES:
            return []
        is_sure = len(rivals) == 1 and not request.is_guess
        return [match._replace(is_sure=match.is_sure and is_sure) for match in found]

    def _candidates(self, request: Request, router: str, text: str) -> Iterable[RouteMatch]:
        places = self._table.places(router)
        if request.kind == "task":
            return self._tasks(text)
        if request.kind in _BY_SCHEMA:
            named = self._by_key.get((request.kind, text.lower()), ())
            return [RouteMatch(route, (1,), True) for route in named]
        if request.kind == "command":
            lines = (f"{place.prefix.replace('/', ' ')} {text}" for place in places)
            return [match for line in lines for match in self._commands(line.split(), router)]
        if only := _ONLY_A_NAME.fullmatch(text):
            return self._named(only[1])
        text = _A_NAME.sub(self._path_named, text, count=1).replace(NAMED, GAP)
        urls = {joined(place.outer_prefix, text) if text[:1] == "/" else text for place in places}
        return [match for url in sorted(urls) for match in (*self._at(url), *self._formatted(url))]

    def _formatted(self, url: str) -> list[RouteMatch]:
        """For `/posts.json`, where routes take an extension without spelling it."""
        bare = _FORMAT.sub("", url)
        return [m for m in self._at(bare) if m.route.takes_format] if bare != url else []

    def _named(self, name: str) -> list[RouteMatch]:
        if name in self._by_alias:
            return [RouteMatch(route, (2,), True) for route in self._by_alias[name]]
        # A namespace may be missing on either side, and a part of the name may be unknown.
        own = re.split(r"[:.]", name)[-1]
        if not own.strip(GAP):
            return []
        whole, end = (".+".join(map(re.escape, n.split(GAP)[:4])) for n in (name, own))
        return [
            RouteMatch(route, (bool(re.fullmatch(whole, alias)),), False)
            for alias in filter(re.compile(rf"(?:.*[:.])?{end}").fullmatch, self._by_alias)
            for route in self._by_alias[alias]
        ]

    def _path_named(self, name: re.Match[str]) -> str:
        return next((with_gaps(m.route.pattern) for m in self._named(name[1]) if m.is_sure), GAP)

    def _at(self, text: str) -> list[RouteMatch]:
        if text not in self._known:
            url, lowered = parse_url(text), parse_url(text.lower())
            keys = ("", *(segment.strip(GAP).lower() for segment in url.segments))
            routes = dict.fromkeys(r for key in keys for r in self._by_segment.get(key, ()))
            is_here = not (url.has_unknown_base or url.is_elsewhere)
            self._known[text] = [
                RouteMatch(route, found, is_here and found.is_whole and found.is_certain)
                for route in routes
                if (found := _fit(route, url, lowered))
                and (
                    not url.is_elsewhere
                    or url.has_unknown_base
                    or (found.is_whole and found.literals)
                )
            ]
        return self._known[text]

    def _tasks(self, name: str) -> Iterator[RouteMatch]:
        for route in self._others:
            # A default name starts where the worker's import path does.
            if route.kind == "task" and f".{route.pattern}".endswith(f".{name}"):
                yield RouteMatch(
                    route, (route.pattern == name,), route.pattern == name or "." in name
                )

    def _commands(self, words: Sequence[str], router: str) -> list[RouteMatch]:
        routes = [r for r in self._others if r.kind == "command" and router in ("", *r.routers)]
        found = []
        for route in routes:
            wanted, given = route.pattern.split(), iter(words)
            if wanted[:1] == words[:1] and all(word in given for word in wanted):
                found.append(RouteMatch(route, (len(wanted),), True))
        if router and not found and len(routes) == 1:  # an only command needs no name
            return [RouteMatch(routes[0], (0,), True)]
        return found


def _fit(route: Route, url: Url, lowered: Url) -> Fit | None:
    return fit(route.pattern.lower(), lowered) if route.ignores_case else fit(route.pattern, url)


def _allows(route: Route, request: Request) -> bool:
    method = "GET" if request.method == "HEAD" and route.method != "HEAD" else request.method
    return not method or route.method in ("", method)


def _nearness(one: str, other: str) -> int:
    """Of equal routes, a request is for the one in its own file, or else in the nearest folder."""
    return sum(takewhile(bool, map(str.__eq__, one.split("/"), other.split("/"))))
