"""Code graphs that wait in files, outside the embedded database, until they are asked for.

The database reads all that it holds before it answers, so only this keeps its start quick
among many projects.
"""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import redis

from repobrain.graph import names
from repobrain.system.home import write_private

_LARGEST = 500 << 20  # the database takes no longer argument
_DUMP = "graph.dump"


class Parking:
    """The files. Its `client` is the embedded database's, where a graph's key is its name."""

    def __init__(self, caches: Path) -> None:
        """`caches` holds a folder for each checkout."""
        self._caches = caches

    def parked(self) -> set[str]:
        return {names.code_graph(file.parent.name) for file in self._caches.glob(f"*/{_DUMP}")}

    def park(self, client: Any, name: str, counts: dict[str, int]) -> None:
        file, dump = self._file(name), client.dump(name)
        if file and dump and len(dump) <= _LARGEST:
            write_private(file.with_suffix(".json"), json.dumps(counts).encode())
            write_private(file, dump)
            client.delete(name)

    def restore(self, client: Any, name: str) -> bool:
        """Whether the database has the graph now, also if another caller has just restored it."""
        if not (file := self._file(name)):
            return False
        # A damaged file is refused, and the next ingest loads the graph from its cache.
        with suppress(FileNotFoundError, redis.ResponseError):
            client.restore(name, 0, file.read_bytes())
        self.discard(name)
        return bool(client.exists(name))

    def discard(self, name: str) -> None:
        if file := self._file(name):
            file.unlink(missing_ok=True)

    def count(self, name: str, label: str) -> int | None:
        """How many such nodes it had, if it is parked and they were counted."""
        file = self._file(name)
        with suppress(OSError, ValueError, KeyError):
            if file and file.exists():
                return int(json.loads(file.with_suffix(".json").read_bytes())[label])
        return None

    def _file(self, name: str) -> Path | None:
        checkout_id = names.checkout_of(name)
        return self._caches / checkout_id / _DUMP if checkout_id else None
