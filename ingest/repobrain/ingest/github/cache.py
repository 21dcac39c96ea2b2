"""What GitHub has said so far, in one SQLite file. Every page is kept as it arrives."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, get_args

from repobrain.model.ports import Json
from repobrain.text.redaction import redact

Kind = Literal["pull", "issue"]

_FORMAT = 1
_TABLES = f"""
    CREATE TABLE IF NOT EXISTS items (
        kind TEXT, number INTEGER, fields TEXT, PRIMARY KEY (kind, number)
    );
    CREATE TABLE IF NOT EXISTS state (name TEXT PRIMARY KEY, value TEXT);
    PRAGMA user_version = {_FORMAT};
"""


class GitHubCache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def get(self, kind: Kind, number: int) -> Json:
        query = "SELECT fields FROM items WHERE kind = ? AND number = ?"
        row = self._connection.execute(query, (kind, number)).fetchone()
        return json.loads(row[0]) if row else {}

    def all(self, kind: Kind) -> list[Json]:
        query = "SELECT fields FROM items WHERE kind = ? ORDER BY number"
        found = [json.loads(row[0]) for row in self._connection.execute(query, (kind,))]
        return found if self.recall("redacted") else [_redacted(fields) for fields in found]

    def count(self, kind: Kind) -> int:
        query = "SELECT count(*) FROM items WHERE kind = ?"
        return int(self._connection.execute(query, (kind,)).fetchone()[0])

    def update(self, kind: Kind, fields: Json) -> None:
        """Fields that are not given keep their values."""
        old = self.get(kind, fields["number"])
        if (new := old | _redacted(fields)) != old:
            row = (kind, fields["number"], json.dumps(new))
            self._connection.execute("REPLACE INTO items VALUES (?, ?, ?)", row)
            self.remember("revision", os.urandom(8).hex())

    def recall(self, name: str, default: Any = None) -> Any:
        row = self._connection.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def remember(self, name: str, value: object) -> None:
        self._connection.execute("REPLACE INTO state VALUES (?, ?)", (name, json.dumps(value)))

    def belong_to(self, repository: str) -> None:
        """Start afresh if the checkout's remote now names another repository."""
        if self.recall("repository") != repository:
            self._connection.executescript("DELETE FROM items; DELETE FROM state;")
            self.remember("repository", repository)
            self.commit()
        if not self.recall("redacted"):  # an earlier version kept the text as it came
            self._connection.execute("PRAGMA secure_delete = ON")
            for kind in get_args(Kind):
                for fields in self.all(kind):
                    self.update(kind, fields)
            self.remember("redacted", True)
            self.commit()

    def commit(self) -> None:
        self._connection.commit()


def _redacted(fields: Json) -> Json:
    return fields | {name: redact(fields[name]) for name in ("title", "body") if fields.get(name)}


@contextmanager
def writing(path: Path) -> Iterator[GitHubCache]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with reading(path) as usable:
        if usable is None:
            path.unlink(missing_ok=True)
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path, timeout=30)) as connection:
        connection.executescript(_TABLES)
        yield GitHubCache(connection)


@contextmanager
def reading(path: Path) -> Iterator[GitHubCache | None]:
    """None if the file is missing, damaged or in another format: it can be fetched again."""
    if not path.is_file():
        yield None
        return
    with closing(sqlite3.connect(path, timeout=30)) as connection:
        try:
            usable = connection.execute("PRAGMA user_version").fetchone()[0] == _FORMAT
            connection.execute("SELECT 1 FROM items, state LIMIT 1").fetchall()
        except sqlite3.DatabaseError:
            usable = False
        yield GitHubCache(connection) if usable else None


def revision(cache: Path) -> str:
    """Changes whenever the cached data does; "" if there is none."""
    with reading(cache) as opened:
        return str(opened.recall("revision", "")) if opened else ""
