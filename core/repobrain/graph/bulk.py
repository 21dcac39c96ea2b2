"""Filling a new graph through GRAPH.BULK, which is six times as fast as Cypher."""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import lru_cache
from typing import Final

from repobrain.graph.connection import Graph
from repobrain.graph.parameters import storable
from repobrain.graph.schema import EDGE_PROPERTIES, labels_for, properties_for

Values = tuple[object, ...]

_BATCH: Final = 20_000
_ENDS: Final = struct.Struct("=QQ")


def load(
    graph: Graph,
    nodes: Iterable[Values],
    edges: Iterable[tuple[tuple[str, str, str], Values]],
) -> None:
    """Each node starts with its id. Each edge is ((type, source id, target id), properties)."""
    with ThreadPoolExecutor(1) as sender:
        loader = _Loader(graph, sender)
        _fill(loader, nodes, edges)
        loader.wait()


def _fill(
    loader: _Loader, nodes: Iterable[Values], edges: Iterable[tuple[tuple[str, str, str], Values]]
) -> None:
    by_label: defaultdict[str, list[Values]] = defaultdict(list)
    for node in nodes:
        label = labels_for(node)
        by_label[label].append(node)
        if len(by_label[label]) == _BATCH // 4:
            loader.send_nodes(label, by_label.pop(label))
    for label, rest in by_label.items():
        loader.send_nodes(label, rest)
    numbers = loader.numbers
    by_type: defaultdict[str, list[bytes]] = defaultdict(list)
    for (kind, source, target), values in edges:
        start, end = numbers.get(source), numbers.get(target)
        if start is None or end is None:
            continue  # as in Cypher, an edge to something that does not exist is dropped
        batch = by_type[kind]
        batch.append(_ENDS.pack(start, end) + _edge_values(values))
        if len(batch) == _BATCH:
            loader.send_edges(kind, by_type.pop(kind))
    for kind, packed in by_type.items():
        loader.send_edges(kind, packed)


class _Loader:
    """Sends one batch while the next is being packed."""

    def __init__(self, graph: Graph, sender: Executor) -> None:
        self._graph = graph
        self._sender = sender
        self._sent: Future[None] | None = None
        self._begin = ["BEGIN"]
        self.numbers: dict[object, int] = {}  # the database numbers nodes in order of arrival

    def send_nodes(self, label: str, nodes: Sequence[Values]) -> None:
        for node in nodes:
            self.numbers[node[0]] = len(self.numbers)
        packed = b"".join([_pack(value) for node in nodes for value in node])
        self._send(len(nodes), 0, 1, 0, _header(label, properties_for(label)) + packed)

    def send_edges(self, kind: str, packed: Sequence[bytes]) -> None:
        self._send(0, len(packed), 0, 1, _header(kind, EDGE_PROPERTIES[kind]) + b"".join(packed))

    def wait(self) -> None:
        if self._sent:
            self._sent.result()

    def _send(self, *arguments: object) -> None:
        self.wait()
        self._sent = self._sender.submit(self._execute, *arguments)

    def _execute(self, *arguments: object) -> None:
        database = self._graph.database
        with database.errors():
            database.redis.execute_command("GRAPH.BULK", self._graph.key, *self._begin, *arguments)
        self._begin = []


def _header(name: str, properties: Sequence[str]) -> bytes:
    names = b"".join(f"{each}\0".encode() for each in properties)
    return f"{name}\0".encode() + struct.pack("=I", len(properties)) + names


@lru_cache(maxsize=20_000)
def _edge_values(values: Values) -> bytes:
    return b"".join(map(_pack, values))


def _pack(value: object) -> bytes:
    if isinstance(value, str):
        text = value if value.isascii() and "\0" not in value else storable(value)
        return b"\3" + text.encode() + b"\0"
    if value is None:
        return b"\0"
    if isinstance(value, bool):
        return b"\1\1" if value else b"\1\0"
    if isinstance(value, int):
        return struct.pack("=Bq", 4, value)
    if isinstance(value, float):
        return struct.pack("=Bd", 2, value)
    if isinstance(value, list | tuple):
        return struct.pack("=Bq", 5, len(value)) + b"".join(map(_pack, value))
    raise TypeError(f"{value!r} cannot be a property")
