"""What each file says about routes, kept between ingests, and the graph's parts made from it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from repobrain.analysis.routes.linker import Routing
from repobrain.analysis.routes.table import Route
from repobrain.ingest.cache import Cache, Table
from repobrain.ingest.code_parts import links_part
from repobrain.ingest.parts import GraphPart, new_part
from repobrain.ingest.sources import Sources
from repobrain.model.routes import RouteFact
from repobrain.model.rows import RouteRow
from repobrain.text.words import indexed


class RouteFacts:
    def __init__(self, cache: Cache) -> None:
        self._table: Table[list[RouteFact]] = cache.table("routes")
        self.changed = False

    def replace(self, paths: Iterable[str], reported: Mapping[str, Sequence[RouteFact]]) -> None:
        """Take what a resolver reported. The other paths say nothing any more."""
        for path in self.paths().intersection(paths) | reported.keys():
            facts = list(reported.get(path, ()))
            if facts != (self._table.get(path) or []):
                self._table.put(path, facts) if facts else self._table.delete(path)
                self.changed = True

    def paths(self) -> set[str]:
        return self._table.names()

    def routing(self) -> Routing:
        return Routing(dict(self._table.items()))


def route_parts(routing: Routing, sources: Sources) -> dict[str, GraphPart]:
    """By path: the routes that the file declares, and the links out of those and its requests."""
    parts = defaultdict(new_part, {p: links_part(links) for p, links in routing.links.items()})
    is_test = {
        path: sources.outline(path).test for path in {r.path for r in routing.routes.values()}
    }
    for route in routing.routes.values():
        parts[route.path].add_node(route_row(route, is_test[route.path]))
    return parts


def route_row(route: Route, is_test: bool) -> RouteRow:
    return RouteRow(
        id=route.id,
        path=route.path,
        name=route.name,
        type=route.kind,
        method=route.method,
        pattern=route.pattern,
        alias=route.alias,
        handler=next(iter(route.handlers), ""),
        line=route.line,
        test=is_test,
        terms=indexed(route.pattern),
        text=indexed(route.alias),
    )
