"""Code graphs that wait in files, outside the embedded database, until they are asked for.

The database reads all that it holds before it answers, so only this keeps its start quick
among many projects.
"""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import redis

from repobrain.graph import names
from repobrain.system.home import write_private

if TYPE_CHECKING:
    from repobrain.graph.connection import Graph

_LARGEST = 500 << 20  # the database takes no longer argument
_DUMP = "graph.dump"


class Parking:
    def __init__(self, caches: Path) -> None:
        """`caches` holds a folder for each checkout."""
        self._caches = caches

    def parked(self) -> set[str]:
        return {names.code_graph(file.parent.name) for file in self._caches.glob(f"*/{_DUMP}")}

    def park(self, graph: Graph) -> None:
        """Nothing may write to it meanwhile."""
        file, database = self._file(graph), graph.database
        counts = {label: graph.count(label) for label in ("Function", "Commit")}
        with database.errors():
            dump = database.redis.dump(graph.key)
            if file and dump and len(dump) <= _LARGEST:
                write_private(file.with_suffix(".json"), json.dumps(counts).encode())
                write_private(file, dump)
                database.redis.delete(graph.key)

    def restore(self, graph: Graph) -> bool:
        """Whether the database has the graph now, also if another caller has just restored it."""
        if not (file := self._file(graph)):
            return False
        with graph.database.errors():
            # A damaged file is refused, and the next ingest loads the graph from its cache.
            with suppress(FileNotFoundError, redis.ResponseError):
                graph.database.redis.restore(graph.key, 0, file.read_bytes())
            self.discard(graph)
            return bool(graph.database.redis.exists(graph.key))

    def discard(self, graph: Graph) -> None:
        if file := self._file(graph):
            file.unlink(missing_ok=True)

    def count(self, graph: Graph, label: str) -> int | None:
        """How many such nodes it had, if it is parked and they were counted."""
        file = self._file(graph)
        with suppress(OSError, ValueError, KeyError):
            if file and file.exists():
                return int(json.loads(file.with_suffix(".json").read_bytes())[label])
        return None

    def _file(self, graph: Graph) -> Path | None:
        checkout_id = names.checkout_of(graph.name)
        return self._caches / checkout_id / _DUMP if checkout_id else None
