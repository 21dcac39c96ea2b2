"""What a resolver keeps between runs, in SQLite. Rows load only when an update needs them."""

from __future__ import annotations

import marshal
import sqlite3
from array import array
from collections.abc import Iterable, Mapping, Set
from dataclasses import astuple
from typing import NamedTuple

from repobrain.analysis.rounds import Budget, Key, Outcome, Readers, Tally, owner_of
from repobrain.model.code import SourceUpdate

Row = tuple[str, str, str, int, str]  # a `Link` as a plain tuple, which can be marshalled
_MERE_MENTIONS = frozenset({"type", "import", "string"})


class FileRecord(NamedTuple):
    """One file's results, encoded, so that a worker process can hand them over cheaply."""

    path: str
    grounds: bytes  # its dependencies other than facts, as numbers
    outcomes: bytes
    reads: list[tuple[str, bytes]]  # owner, `Readers`


class Paths(NamedTuple):
    """A language's files around an update."""

    before: set[str]
    removed: set[str]
    now: set[str]


def best_links(links: Iterable[Row]) -> list[Row]:
    """One link for each pair of ends: a resolved one if there is any, and of those the first."""
    # The last one stays, and the types sort from CALLS to USES.
    ranked = sorted(links, key=lambda link: (link[0], link[4] in _MERE_MENTIONS, link))
    return sorted({link[1:3]: link for link in reversed(ranked)}.values())


def record(
    path: str, grounds: Iterable[int], outcomes: list[Outcome], readers: Mapping[str, Readers]
) -> FileRecord:
    reads = [(owner, marshal.dumps(found)) for owner, found in readers.items()]
    return FileRecord(path, array("i", grounds).tobytes(), marshal.dumps(outcomes), reads)


def joined(earlier: dict[str, Readers], later: dict[str, Readers]) -> dict[str, Readers]:
    for owner, readers in later.items():
        known = earlier.setdefault(owner, {})
        for key, units in readers.items():
            known[key] = list({*known.get(key, ()), *units})
    return earlier


class Ledger:
    def __init__(self, store: sqlite3.Connection, prefix: str) -> None:
        self._store, self._prefix = store, prefix
        self._tallies: dict[str, dict[Key, Tally]] = {}
        self._outcomes: dict[str, list[Outcome]] = {}
        self._readers: dict[str, list[tuple[str, Readers]]] = {}
        for statement in (
            "TABLE IF NOT EXISTS @sources (path TEXT PRIMARY KEY, facts BLOB)",
            "TABLE IF NOT EXISTS @grounds (path TEXT PRIMARY KEY, grounds BLOB)",
            "TABLE IF NOT EXISTS @outcomes (path TEXT PRIMARY KEY, outcomes BLOB)",
            "TABLE IF NOT EXISTS @tallies (owner TEXT PRIMARY KEY, tallies BLOB)",
            "TABLE IF NOT EXISTS @reads (path TEXT, owner TEXT, readers BLOB)",
            "TABLE IF NOT EXISTS @budget (id INTEGER PRIMARY KEY, budget BLOB)",
            "INDEX IF NOT EXISTS @reads_by_path ON @reads (path)",
            "INDEX IF NOT EXISTS @reads_by_owner ON @reads (owner)",
        ):
            self._execute(f"CREATE {statement}")

    def _execute(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self._store.execute(sql.replace("@", self._prefix), parameters)

    def _insert(self, table: str, places: str, rows: Iterable[tuple[object, ...]]) -> None:
        sql = f"INSERT OR REPLACE INTO {self._prefix}{table} VALUES ({places})"
        self._store.executemany(sql, rows)

    def paths(self) -> set[str]:
        return {path for (path,) in self._execute("SELECT path FROM @sources")}

    def compared(self, update: SourceUpdate, besides: Set[str] = frozenset()) -> Paths:
        before = self.paths() - besides
        removed = (before & update.removed) - update.changed.keys()
        return Paths(before, removed, (before - removed) | update.changed.keys())

    def source(self, path: str) -> bytes | None:
        row = self._execute("SELECT facts FROM @sources WHERE path = ?", path).fetchone()
        return row[0] if row else None

    def replace_sources(self, changed: Mapping[str, bytes], removed: Iterable[str]) -> None:
        self._insert("sources", "?, ?", changed.items())
        for path in removed:
            for table in ("sources", "grounds", "outcomes", "reads"):
                self._execute(f"DELETE FROM @{table} WHERE path = ?", path)

    def resting_on(self, changed: Set[int]) -> set[str]:
        """The files whose results rest on any of these grounds."""
        rows = self._execute("SELECT path, grounds FROM @grounds") if changed else ()
        return {path for path, blob in rows if not changed.isdisjoint(array("i", blob))}

    def grounds(self, path: str) -> Iterable[int]:
        row = self._execute("SELECT grounds FROM @grounds WHERE path = ?", path).fetchone()
        return array("i", row[0] if row else b"")

    def tallies(self, owner: str) -> dict[Key, Tally]:
        if owner not in self._tallies:
            row = self._execute("SELECT tallies FROM @tallies WHERE owner = ?", owner).fetchone()
            self._tallies[owner] = marshal.loads(row[0]) if row else {}
        return self._tallies[owner]

    def outcomes(self, path: str) -> list[Outcome]:
        if path not in self._outcomes:
            row = self._execute("SELECT outcomes FROM @outcomes WHERE path = ?", path).fetchone()
            self._outcomes[path] = marshal.loads(row[0]) if row else []
        return self._outcomes[path]

    def readers(self, key: Key) -> list[tuple[str, int]]:
        owner = owner_of(key)
        if owner not in self._readers:
            rows = self._execute("SELECT path, readers FROM @reads WHERE owner = ?", owner)
            self._readers[owner] = [(path, marshal.loads(blob)) for path, blob in rows]
        return [(path, unit) for path, found in self._readers[owner] for unit in found.get(key, ())]

    def reads(self, path: str) -> dict[str, Readers]:
        rows = self._execute("SELECT owner, readers FROM @reads WHERE path = ?", path)
        return {owner: marshal.loads(blob) for owner, blob in rows}

    def budget(self) -> Budget:
        row = self._execute("SELECT budget FROM @budget").fetchone()
        return Budget(*marshal.loads(row[0])) if row else Budget()

    def save_budget(self, budget: Budget) -> None:
        self._insert("budget", "0, ?", [(marshal.dumps(astuple(budget)),)])

    def forget_reads(self, path: str) -> None:
        self._execute("DELETE FROM @reads WHERE path = ?", path)

    def forget_results(self) -> None:
        for table in ("grounds", "outcomes", "tallies", "reads"):
            self._execute(f"DELETE FROM @{table}")
        self._tallies.clear()

    def save_file(self, found: FileRecord) -> None:
        self.forget_reads(found.path)
        self._insert("grounds", "?, ?", [(found.path, found.grounds)])
        self._insert("outcomes", "?, ?", [(found.path, found.outcomes)])
        self._insert("reads", "?, ?, ?", [(found.path, *row) for row in found.reads])

    def save_tallies(self, changed: Iterable[tuple[Key, Tally]]) -> None:
        owners = set()
        for key, tally in changed:
            owners.add(owner := owner_of(key))
            if tally:
                self.tallies(owner)[key] = tally
            else:
                self.tallies(owner).pop(key, None)
        self._insert("tallies", "?, ?", [(o, marshal.dumps(self._tallies[o])) for o in owners])
