"""What each file says about routes, kept between ingests, and the graph's parts made from it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial

from repobrain.analysis.file_roles import is_generated, is_read_beside_code
from repobrain.analysis.frameworks.contracts import DOCUMENTS, contracts_in, jvm
from repobrain.analysis.frameworks.manifests import unread_frameworks
from repobrain.analysis.frameworks.templates import is_template, requests_in
from repobrain.analysis.routes.linker import Routing
from repobrain.analysis.routes.table import Route
from repobrain.ingest.cache import Cache, Table
from repobrain.ingest.code_parts import links_part
from repobrain.ingest.parts import GraphPart, new_part
from repobrain.ingest.sources import Sources
from repobrain.model.code import Definition
from repobrain.model.ids import file_id, path_of
from repobrain.model.routes import RouteFact
from repobrain.model.rows import RouteRow
from repobrain.text.decoding import decode
from repobrain.text.wording import listed
from repobrain.text.words import indexed


class RouteFacts:
    def __init__(self, cache: Cache) -> None:
        self._table: Table[list[RouteFact]] = cache.table("routes")
        # Templates and manifests have no resolver, or one that does not see them as such.
        self._beside: Table[list[RouteFact]] = cache.table("routes_beside_code")
        self._contracts: Table[list[RouteFact]] = cache.table("contracts")
        self._state = cache.state
        self.changed = False

    def replace(self, paths: Iterable[str], reported: Mapping[str, Sequence[RouteFact]]) -> None:
        """Take what a resolver reported. The other paths say nothing any more."""
        for path in self._table.names().intersection(paths) | reported.keys():
            self._put(self._table, path, list(reported.get(path, ())))

    def read_beside_code(self, marks: Mapping[str, str], read: Callable[[str], bytes]) -> None:
        """Takes a mark for each of the checkout's files, which changes with its content."""
        before = self._state.get("beside code") or {}
        now = {path: mark for path, mark in marks.items() if is_read_beside_code(path)}
        for path in before.keys() - now.keys():
            self._put(self._beside, path, [])
        for path in now:
            if before.get(path) != now[path]:
                self._put(self._beside, path, _facts_beside_code(path, read(path)))
        if now != before:
            self._state.put("beside code", now)

    def note_languages(self, paths: Collection[str]) -> list[str]:
        """Returns the files to read again, as Java and Kotlin have begun or ceased to be mixed."""
        on_jvm = [path for path in paths if path.endswith(jvm.EXTENSIONS)]
        is_mixed = len({path.rpartition(".")[2] for path in on_jvm}) > 1
        if is_mixed == bool(self._state.get("mixes jvm")):
            return []
        self._state.put("mixes jvm", is_mixed)
        return on_jvm

    def read_contracts(
        self,
        paths: Iterable[str],
        read: Callable[[str], bytes],
        definitions: Callable[[str], Sequence[Definition]],
    ) -> None:
        """Of source files that changed. One that is gone or was not parsed must read as empty."""
        known, mixes_jvm = self._contracts.names(), bool(self._state.get("mixes jvm"))
        for path in paths:
            facts = contracts_in(path, read(path), partial(definitions, path), mixes_jvm=mixes_jvm)
            if facts or path in known:
                self._put(self._contracts, path, facts)

    def _put(self, table: Table[list[RouteFact]], path: str, facts: list[RouteFact]) -> None:
        if facts != (table.get(path) or []):
            table.put(path, facts) if facts else table.delete(path)
            self.changed = True

    def paths(self) -> set[str]:
        return self._table.names() | self._contracts.names()

    def routing(self) -> Routing:
        facts = dict(self._table.items())
        for path, beside in (*self._beside.items(), *self._contracts.items()):
            facts[path] = [*facts.get(path, ()), *beside]
        return Routing(facts)


def _facts_beside_code(path: str, content: bytes) -> list[RouteFact]:
    if is_generated(path, content):
        return []
    if path.endswith(DOCUMENTS):
        return contracts_in(path, content, tuple)
    text = decode(content).replace("\r\n", "\n")
    if is_template(path):
        return [*requests_in(path, file_id(path), text)]
    return [*unread_frameworks(path, text)]


def unseen(cache: Cache) -> tuple[list[str], list[str]]:
    """`Meta.unknown_requests` and `Meta.unread_frameworks`."""
    return cache.state.get("unseen") or ([], [])


def note_unseen(cache: Cache, routing: Routing, sources: Sources) -> None:
    places = sorted({(path_of(each.source), each.line) for each in routing.unknown()})
    requests = [f"{path}:{line}" for path, line in places if not sources.outline(path).test]
    frameworks = [
        "\t".join((path, listed([each.name for each in found]), *found[0].extensions))
        for path, found in routing.unread_frameworks().items()
    ]
    cache.state.put("unseen", (requests, frameworks))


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
