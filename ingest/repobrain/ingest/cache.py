"""What earlier ingests of a checkout worked out, so that the next does only the new work."""

from __future__ import annotations

import marshal
import pickle
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

from repobrain.graph.schema import CODE_FORMAT
from repobrain.ingest.worktree import BUILDER

Value = TypeVar("Value")


class UnusableCacheError(Exception):
    """The cache cannot be built on. It holds nothing of its own, so an ingest starts afresh."""


class Table(Generic[Value]):
    """A dictionary on disk. One of `plain` values, all of built-in types, is much quicker."""

    def __init__(self, connection: sqlite3.Connection, name: str, *, plain: bool) -> None:
        self._format: ModuleType = marshal if plain else pickle
        self._connection = connection
        self._name = name
        connection.execute(f"CREATE TABLE IF NOT EXISTS {name} (key TEXT PRIMARY KEY, value BLOB)")

    def get(self, key: str) -> Value | None:
        query = f"SELECT value FROM {self._name} WHERE key = ?"
        row = self._connection.execute(query, (key,)).fetchone()
        return self._unpacked(row[0]) if row else None

    def put(self, key: str, value: Value) -> None:
        packed = self._format.dumps(value)
        self._connection.execute(f"REPLACE INTO {self._name} VALUES (?, ?)", (key, packed))

    def delete(self, key: str) -> None:
        self._connection.execute(f"DELETE FROM {self._name} WHERE key = ?", (key,))

    def names(self) -> set[str]:
        return {key for (key,) in self._connection.execute(f"SELECT key FROM {self._name}")}

    def items(self, prefix: str = "") -> Iterator[tuple[str, Value]]:
        query = f"SELECT key, value FROM {self._name} WHERE key >= ? AND key < ? ORDER BY key"
        for key, packed in self._connection.execute(query, (prefix, prefix + "\U0010ffff")):
            yield key, self._unpacked(packed)

    def _unpacked(self, packed: bytes) -> Value:
        try:
            value: Value = self._format.loads(packed)
        except Exception as error:  # damaged bytes can raise nearly anything
            raise UnusableCacheError from error
        return value


class Cache:
    """One transaction: nothing is kept unless `commit` is called."""

    def __init__(self, path: Path, *, fresh: bool) -> None:
        self._path = path
        if fresh or not self._open():
            path.unlink(missing_ok=True)
            path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
            self._open()

    def _open(self) -> bool:
        """False if another version of the program wrote it."""
        self._path.touch(mode=0o600)
        self.connection = sqlite3.connect(self._path, isolation_level=None)
        self.connection.execute("PRAGMA page_size = 16384")  # most rows are a whole file's
        self.connection.execute("BEGIN")
        self.state: Table[Any] = self.table("state")
        builder = (CODE_FORMAT, BUILDER, sys.version_info[:2])
        if self.state.get("builder") not in (None, builder):
            self.close()
            return False
        self.state.put("builder", builder)
        return True

    def table(self, name: str, *, plain: bool = False) -> Table[Any]:
        return Table(self.connection, name, plain=plain)

    def commit(self) -> None:
        self.connection.execute("COMMIT")

    def close(self) -> None:
        self.connection.close()
