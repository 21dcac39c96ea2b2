"""The graph as named parts, and the difference that replacing some of them makes."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from repobrain.graph.bulk import Values
from repobrain.ingest.cache import Cache, Table
from repobrain.model.rows import NodeRow

EdgeKey = tuple[str, str, str]  # type, source id, target id

# Beyond this many changes, loading the whole graph again is quicker than Cypher.
_LARGEST_DELTA = 25_000


class GraphPart(NamedTuple):
    """A node or an edge always belongs to the same part. Values follow `graph.schema`."""

    nodes: dict[str, Values]
    edges: dict[EdgeKey, Values]

    def add_node(self, row: NodeRow) -> None:
        self.nodes[row.id] = tuple(row)  # the cache stores only built-in types


def new_part() -> GraphPart:
    return GraphPart({}, {})


@dataclass
class Delta:
    removed_edges: list[EdgeKey] = field(default_factory=list)
    removed_nodes: list[str] = field(default_factory=list)
    added_nodes: list[Values] = field(default_factory=list)
    changed_nodes: list[Values] = field(default_factory=list)
    added_edges: list[tuple[EdgeKey, Values]] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(map(len, vars(self).values()))

    def record(self, old: GraphPart, new: GraphPart) -> None:
        self.removed_nodes += old.nodes.keys() - new.nodes.keys()
        for node_id, values in new.nodes.items():
            if node_id not in old.nodes:
                self.added_nodes.append(values)
            elif old.nodes[node_id] != values:
                self.changed_nodes.append(values)
        self.removed_edges += [key for key, was in old.edges.items() if new.edges.get(key) != was]
        self.added_edges += [(k, now) for k, now in new.edges.items() if old.edges.get(k) != now]


class Parts:
    def __init__(self, cache: Cache) -> None:
        self._nodes: Table[dict[str, Values]] = cache.table("nodes", plain=True)
        self._edges: Table[dict[EdgeKey, Values]] = cache.table("edges", plain=True)
        # None for a first build, and once it is too large to be worth keeping.
        self.delta = Delta() if cache.state.get("generation") else None

    @property
    def changed(self) -> bool:
        return self.delta is None or len(self.delta) > 0

    def put(self, name: str, part: GraphPart) -> None:
        if self.delta is not None:
            old = GraphPart(self._nodes.get(name) or {}, self._edges.get(name) or {})
            if old == part:
                return
            self.delta.record(old, part)
            if len(self.delta) > _LARGEST_DELTA:
                self.delta = None
        self._nodes.put(name, part.nodes) if part.nodes else self._nodes.delete(name)
        self._edges.put(name, part.edges) if part.edges else self._edges.delete(name)

    def replace_all(self, prefix: str, parts: dict[str, GraphPart]) -> None:
        """The parts whose names start with the prefix become exactly these."""
        stored = self._nodes.names(prefix) | self._edges.names(prefix)
        stale = {name.removeprefix(prefix) for name in stored}
        for name in sorted(stale | parts.keys()):
            self.put(prefix + name, parts.get(name) or new_part())

    def replace_some(self, name: str, ids: Set[str], part: GraphPart) -> None:
        """In one part, these nodes and the edges at them give way to those of `part`."""
        nodes, edges = self._nodes.get(name) or {}, self._edges.get(name) or {}
        nodes = {i: values for i, values in nodes.items() if i not in ids}
        edges = {key: v for key, v in edges.items() if key[1] not in ids and key[2] not in ids}
        self.put(name, GraphPart(nodes | part.nodes, edges | part.edges))

    def nodes(self) -> Iterator[Values]:
        for _, nodes in self._nodes.items():
            yield from nodes.values()

    def edges(self) -> Iterator[tuple[EdgeKey, Values]]:
        for _, edges in self._edges.items():
            yield from edges.items()
