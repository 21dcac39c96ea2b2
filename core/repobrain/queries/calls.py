"""Walking calls level by level. FalkorDB's variable-length patterns lose nodes."""

from __future__ import annotations

import json
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from sys import intern

from repobrain.graph.schema import read_meta
from repobrain.model.ids import LABELS, kind_of
from repobrain.model.kinds import CALLABLE_KINDS, KINDS, SYMBOL_LABELS
from repobrain.queries.reader import Reader, Step

_GRAPHS_KEPT = 4
LARGE_WALK = 1000  # nodes; beyond that, reading every call at once is several times quicker
_CALLS = "CALLS|MAY_CALL"
_CALLABLE_LABELS = tuple(LABELS[kind] for kind in CALLABLE_KINDS)
# One string per node: decoding a row per edge would take most of a large walk's time.
_EDGES = (
    "MATCH {pattern} RETURN n.id AS id, string.join(collect("
    "m.id + '\x1f' + type(e) + '\x1f' + e.how + '\x1f' + toString(e.line)), '\x1e') AS edges"
)


_ALL_IDS = (
    "MATCH (n:{label}) RETURN toJSON(collect(ID(n))) AS numbers, "
    "string.join(collect(n.id), '\x1e') AS ids"
)
_ALL_EDGES = (
    "MATCH (m)-[e:{type}]->(n) RETURN e.how AS how, toJSON(collect(ID(m))) AS sources, "
    "toJSON(collect(ID(n))) AS targets, toJSON(collect(e.line)) AS lines"
)
_LAST_UPDATE = (
    "MATCH (m:Meta {generation: $generation}) RETURN m.follows AS follows, m.relinked AS relinked"
)


@dataclass
class _Cache:
    """What has been read of one generation of one graph."""

    into: dict[str, Sequence[Step]] = field(default_factory=dict)
    out_of: dict[str, Sequence[Step]] = field(default_factory=dict)
    users: dict[str, Sequence[Step]] = field(default_factory=dict)
    classes: dict[str, str] = field(default_factory=dict)
    tests: frozenset[str] | None = None
    test_helpers: frozenset[str] | None = None
    has_all_into: bool = False
    is_sound: bool = False  # no update landed while all calls were being read


_caches: OrderedDict[tuple[str, str], _Cache] = OrderedDict()
_guard = threading.Lock()


class CallGraph:
    """CALLS and MAY_CALL edges. What it reads is kept until the graph changes."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        key = (reader.graph.name, reader.meta.generation)
        with _guard:
            outdated = [other for other in _caches if other[0] == key[0] and other != key]
            earlier = {other[1]: _caches.pop(other) for other in outdated}
            self._cache = _caches.setdefault(key, _Cache())
            _caches.move_to_end(key)
            if len(_caches) > _GRAPHS_KEPT:
                _caches.popitem(last=False)
        if sound := {name: known for name, known in earlier.items() if known.is_sound}:
            self._carry_over(sound)

    def _carry_over(self, earlier: Mapping[str, _Cache]) -> None:
        """After a small update, read again only the calls that it changed."""
        known = self._cache
        for row in self.reader.read(_LAST_UPDATE, generation=self.reader.meta.generation):
            if before := earlier.get(row["follows"]):
                known.into = {
                    **before.into,
                    **self._edges(row["relinked"], {}, _CALLS, inward=True),
                }
                known.has_all_into = known.is_sound = True

    def into(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        """The calls of each of these. A source is a function, or a file for module-level code."""
        known, wanted = self._cache, list(ids)
        if not known.has_all_into and len(known.into) + len(wanted) > LARGE_WALK:
            known.into.update(self._all_into())
            known.has_all_into = True
            known.is_sound = read_meta(self.reader.graph) == self.reader.meta
        if known.has_all_into:
            return {node_id: known.into.get(node_id, ()) for node_id in wanted}
        return self._edges(wanted, known.into, _CALLS, inward=True)

    def out_of(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        return self._edges(list(ids), self._cache.out_of, _CALLS, inward=False)

    def users(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        """What instantiates, passes on or extends each of these classes, or imports each file."""
        return self._edges(list(ids), self._cache.users, "USES|INHERITS|IMPORTS", inward=True)

    def tests(self) -> frozenset[str]:
        """The id of every test."""
        if self._cache.tests is None:
            self._cache.tests = self._ids(_CALLABLE_LABELS, "n.test_id <> ''")
        return self._cache.tests

    def test_helpers(self) -> frozenset[str]:
        """The ids of the test code that is no test itself, files included."""
        if self._cache.test_helpers is None:
            condition = "n.test AND coalesce(n.test_id, '') = ''"
            self._cache.test_helpers = self._ids((*SYMBOL_LABELS, "File"), condition)
        return self._cache.test_helpers | self.reader.other_test_code

    def classes_of(self, ids: Iterable[str]) -> dict[str, str]:
        """The class of each of these that is a member of one."""
        known, wanted = self._cache.classes, list(ids)
        for node in self.reader.nodes(i for i in wanted if i not in known):
            parent = node.get("parent", "")
            known[node["id"]] = parent if parent and KINDS[kind_of(parent)].has_members else ""
        return {node_id: known[node_id] for node_id in wanted if known.get(node_id)}

    def _ids(self, labels: Iterable[str], condition: str) -> frozenset[str]:
        queries = (
            f"MATCH (n:{each}) WHERE {condition} RETURN collect(n.id) AS ids" for each in labels
        )
        return frozenset(
            intern(i) for q in queries for row in self.reader.read(q) for i in row["ids"]
        )

    def _all_into(self) -> dict[str, list[Step]]:
        ids: dict[int, str] = {}
        for label in (*_CALLABLE_LABELS, "File"):
            for row in self.reader.read(_ALL_IDS.format(label=label)):
                names = map(intern, row["ids"].split("\x1e"))
                ids.update(zip(json.loads(row["numbers"]), names, strict=False))
        found: dict[str, list[Step]] = defaultdict(list)
        for kind in _CALLS.split("|"):
            for row in self.reader.read(_ALL_EDGES.format(type=kind)):
                columns = (json.loads(row[name]) for name in ("sources", "targets", "lines"))
                for source, target, line in zip(*columns, strict=True):
                    found[ids[target]].append(
                        Step(ids[source], kind, ids[target], row["how"], line)
                    )
        for steps in found.values():
            steps.sort()
        return found

    def _edges(
        self, ids: list[str], known: dict[str, Sequence[Step]], types: str, *, inward: bool
    ) -> Mapping[str, Sequence[Step]]:
        arrow = f"<-[e:{types}]-" if inward else f"-[e:{types}]->"
        query = _EDGES.format(pattern=f"(n){arrow}(m)")
        missing = [node_id for node_id in ids if node_id not in known]
        if not missing:
            return {node_id: known[node_id] for node_id in ids}
        found: dict[str, Sequence[Step]] = dict.fromkeys(missing, ())
        for row in self.reader.around(missing, query):
            node_id, steps = intern(row["id"]), []
            for edge in sorted(row["edges"].split("\x1e")):
                other, kind, how, line = edge.rsplit("\x1f", 3)
                source, target = (intern(other), node_id) if inward else (node_id, intern(other))
                steps.append(Step(source, intern(kind), target, intern(how), int(line)))
            found[node_id] = steps
        known.update(found)
        return {node_id: known[node_id] for node_id in ids}


Reached = dict[str, Step | None]  # each node's first step towards the start; None at the start


def walk_callers(
    calls: CallGraph, start: Iterable[str], depth: int | None, follow: Callable[[Step], bool]
) -> Reached:
    """The callers, breadth first, so nearer ones come first and each chain is a shortest one."""
    reached: Reached = dict.fromkeys(start)
    frontier, level = list(reached), 0
    while frontier and (depth is None or level < depth):
        level, edges, frontier = level + 1, calls.into(frontier), []
        for steps in edges.values():
            for step in steps:
                if step.source not in reached and follow(step):
                    reached[step.source] = step
                    frontier.append(step.source)
    return reached


def chain_from(reached: Reached, node_id: str) -> list[Step]:
    chain = []
    while step := reached[node_id]:
        chain.append(step)
        node_id = step.target
    return chain


def is_resolved(step: Step) -> bool:
    return step.type != "MAY_CALL"
