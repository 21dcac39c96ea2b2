"""A project's segments and vectors on disk. They are kept by content, so checkouts share them."""

from __future__ import annotations

import marshal
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from repobrain.queries.ranking.segments import Segment
from repobrain.system.home import Home

SegmentKey = tuple[str, str]  # what it is of, and a hash of all that it was made from

_VERSIONS_KEPT = 6
_PATIENCE_SECONDS = 60
_SCHEMA = """
    PRAGMA page_size = 16384;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS segments (name, version, value, UNIQUE (name, version));
    CREATE TABLE IF NOT EXISTS vectors (digest INTEGER UNIQUE, value BLOB);
"""


def index_file(home: Home, project: str) -> Path:
    return home.folder("index") / f"{project}.sqlite"


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path

    def segments(self, keys: Collection[SegmentKey]) -> dict[SegmentKey, Segment]:
        query = "SELECT value FROM segments WHERE name = ? AND version = ?"
        with self._opened() as connection:
            rows = ((key, connection.execute(query, key).fetchone()) for key in keys)
            return {key: Segment(*marshal.loads(row[0])) for key, row in rows if row}

    def add_segments(self, segments: Mapping[SegmentKey, Segment]) -> None:
        with self._opened() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO segments VALUES (?, ?, ?)",
                ((*key, marshal.dumps(tuple(segment))) for key, segment in segments.items()),
            )
            connection.executemany(
                "DELETE FROM segments WHERE rowid IN "
                "(SELECT rowid FROM segments WHERE name = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                ((name, _VERSIONS_KEPT) for name, _ in segments),
            )

    def vectors(self, after: int) -> list[tuple[int, int, bytes]]:
        """The serial number, digest and value of each that was added after that number."""
        query = "SELECT rowid, digest, value FROM vectors WHERE rowid > ? ORDER BY rowid"
        with self._opened() as connection:
            return connection.execute(query, (after,)).fetchall()

    def add_vectors(self, vectors: Iterable[tuple[int, bytes]]) -> None:
        with self._opened() as connection:
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors)

    def remove(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        with closing(sqlite3.connect(self._path, _PATIENCE_SECONDS)) as connection:
            connection.executescript(_SCHEMA)
            with connection:
                yield connection
