"""What earlier ingests of a checkout worked out, so that the next does only the new work."""

from __future__ import annotations

import marshal
import pickle
import sqlite3
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

from repobrain.graph.schema import CODE_FORMAT
from repobrain.ingest.worktree import BUILDER

Key = TypeVar("Key")
Value = TypeVar("Value")

CACHE_FILE = "ingest.sqlite"
_LAYOUT = 3  # raised when the tables change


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
        rows = self._connection.execute(query, (key,)).fetchall()
        return self._unpacked(rows[0][0]) if rows else None

    def put(self, key: str, value: Value) -> None:
        packed = self._format.dumps(value)
        self._connection.execute(f"REPLACE INTO {self._name} VALUES (?, ?)", (key, packed))

    def delete(self, key: str) -> None:
        self._connection.execute(f"DELETE FROM {self._name} WHERE key = ?", (key,))

    def clear(self) -> None:
        self._connection.execute(f"DELETE FROM {self._name}")

    def __contains__(self, key: str) -> bool:
        query = f"SELECT 1 FROM {self._name} WHERE key = ?"
        return bool(self._connection.execute(query, (key,)).fetchall())

    def names(self, prefix: str = "") -> set[str]:
        query = f"SELECT key FROM {self._name} WHERE key >= ? AND key < ?"
        return {key for (key,) in self._connection.execute(query, _range_of(prefix))}

    def items(self, prefix: str = "") -> Iterator[tuple[str, Value]]:
        query = f"SELECT key, value FROM {self._name} WHERE key >= ? AND key < ? ORDER BY key"
        for key, packed in self._connection.execute(query, _range_of(prefix)):
            yield key, self._unpacked(packed)

    def _unpacked(self, packed: bytes) -> Value:
        try:
            value: Value = self._format.loads(packed)
        except Exception as error:  # damaged bytes can raise nearly anything
            raise UnusableCacheError from error
        return value


def _range_of(prefix: str) -> tuple[str, str]:
    return prefix, prefix + "\U0010ffff"


class Shards(Generic[Key, Value]):
    """A dictionary of many small values, kept in groups that are each read once and saved once."""

    def __init__(
        self, table: Table[dict[Key, Value]], name: str, shard_of: Callable[[Key], str]
    ) -> None:
        self._table, self._prefix, self._shard_of = table, f"{name} ", shard_of
        self._read: dict[str, dict[Key, Value]] = {}
        self.edited: set[str] = set()  # the shards' names

    def shard(self, name: str) -> dict[Key, Value]:
        found = self._read.get(name)
        if found is None:
            found = self._read[name] = self._table.get(self._prefix + name) or {}
        return found

    def get(self, key: Key) -> Value | None:
        return self.shard(self._shard_of(key)).get(key)

    def put(self, key: Key, value: Value | None) -> None:
        """None deletes. A value that was changed in place must be put again."""
        self.edited.add(name := self._shard_of(key))
        if value is None:
            self.shard(name).pop(key, None)
        else:
            self.shard(name)[key] = value

    def items(self) -> Iterator[tuple[Key, Value]]:
        stored = {name.removeprefix(self._prefix) for name in self._table.names(self._prefix)}
        for name in sorted(stored | self._read.keys()):
            yield from self.shard(name).items()

    def save(self) -> None:
        for name in sorted(self.edited):
            if self._read[name]:
                self._table.put(self._prefix + name, self._read[name])
            else:
                self._table.delete(self._prefix + name)


class TableFile:
    """An SQLite file of tables, which is emptied if another `builder` wrote it."""

    def __init__(self, path: Path, builder: object, *, fresh: bool) -> None:
        self._path, self._builder = path, builder
        if fresh or not self._open():
            path.unlink(missing_ok=True)
            path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
            self._open()

    def _open(self) -> bool:
        self._path.touch(mode=0o600)
        self.connection = sqlite3.connect(self._path, timeout=120, isolation_level=None)
        self.connection.execute("PRAGMA page_size = 16384")  # most rows are a whole file's
        self.connection.execute("PRAGMA synchronous = NORMAL")
        self._begin()
        self.state: Table[Any] = self.table("state")
        if (builder := self.state.get("builder")) is None:
            self.state.put("builder", self._builder)
        elif builder != self._builder:
            self.close()
            return False
        return True

    def _begin(self) -> None:
        """Where a subclass makes all of its use one transaction."""

    def table(self, name: str, *, plain: bool = False) -> Table[Any]:
        return Table(self.connection, name, plain=plain)

    def close(self) -> None:
        self.connection.close()


class Cache(TableFile):
    """A checkout's own. It is one transaction: nothing is kept unless `commit` is called."""

    def __init__(self, path: Path, *, fresh: bool) -> None:
        super().__init__(path, (CODE_FORMAT, _LAYOUT, BUILDER, sys.version_info[:2]), fresh=fresh)

    def _begin(self) -> None:
        self.connection.execute("BEGIN")

    def commit(self) -> None:
        self.connection.execute("COMMIT")
