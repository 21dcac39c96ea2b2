"""What all checkouts of a project share: parsed files and read commits, each kept by its content.

Several ingests use it at once. That is safe, as a key always stands for the same value.
"""

from __future__ import annotations

import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from repobrain.graph.schema import CODE_FORMAT
from repobrain.ingest.cache import Table, TableFile, UnusableCacheError
from repobrain.model.code import Definition
from repobrain.text.redaction import RULES_VERSION

_LAYOUT = 1  # raised when what is stored changes, other than by a language's `version`
_BUILDER = (
    *(CODE_FORMAT, _LAYOUT, RULES_VERSION),
    *(tuple(Definition.__dataclass_fields__), sys.version_info[:2]),
)


class SharedCache(TableFile):
    def __init__(self, path: Path, *, reread: bool = False) -> None:
        """With `reread`, nothing that it holds is to be taken for known."""
        self.reread = reread
        try:
            self._prepare(path, fresh=False)
            if reread and self.connection.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                raise UnusableCacheError
        except sqlite3.OperationalError:
            raise  # it is busy, or the disk is full
        except (sqlite3.DatabaseError, UnusableCacheError):
            self._prepare(path, fresh=True)

    def _prepare(self, path: Path, *, fresh: bool) -> None:
        super().__init__(path, _BUILDER, fresh=fresh)
        self.outlines: Table[Any] = self.table("outlines", plain=True)
        self.facts: Table[bytes] = self.table("facts", plain=True)
        self.commits: Table[Any] = self.table("commits", plain=True)
        if "id" not in self.state:
            with self.writing():
                self.state.put("id", self.state.get("id") or os.urandom(8).hex())
        self.id: str = self.state.get("id") or ""  # a checkout's cache is void under another

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction. Other ingests wait for it, so it holds no slow work."""
        self.connection.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield

    def parsed_count(self) -> int:
        return int(self.connection.execute("SELECT count(*) FROM outlines").fetchall()[0][0])

    def forget_parsed(self, used: Iterable[str], spare: int) -> None:
        """Keep the files that are used, and so many of the others that were parsed last."""
        kept = set(used)
        newest_first = self.connection.execute("SELECT key FROM outlines ORDER BY rowid DESC")
        unused = [key for (key,) in newest_first.fetchall() if key not in kept]
        with self.writing():
            for key in unused[spare:]:
                self.outlines.delete(key)
                self.facts.delete(key)
