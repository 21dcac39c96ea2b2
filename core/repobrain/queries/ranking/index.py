"""A checkout's passages in memory, as arrays. A query scans them, so an update only joins them."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from repobrain.analysis.file_roles import is_program
from repobrain.queries.ranking.corpus import GROUP, Corpus
from repobrain.queries.ranking.segments import Column, Segment, segment_of
from repobrain.queries.ranking.store import SegmentKey, Store, index_file
from repobrain.queries.ranking.terms import code_of, counted_terms
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import derived

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_LOW_BITS = 0xFFFF
_ALL = slice(None)


def totals(groups: Ints, values: Floats | Ints, size: int = 0) -> Floats:
    """The sum of the values in each group."""
    return np.bincount(groups, values, size).astype(np.float64)


class Matches(NamedTuple):
    """A row for each time that one of a query's terms is in a passage."""

    rows: Ints
    terms: Ints  # places in the query
    counts: Floats


class Field:
    """The terms of one part, such as the name, of each passage."""

    def __init__(self, terms: bytes, sizes: Ints, counts: bytes = b"") -> None:
        self._terms = np.frombuffer(terms, np.uint32)
        self._low = self._terms.astype(np.uint16)
        self._counts = np.frombuffer(counts, np.uint8)
        self._rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        self.sizes = sizes

    def matches(self, wanted: NDArray[np.uint32]) -> Matches:
        """`wanted` is sorted."""
        table = np.zeros(_LOW_BITS + 1, np.bool_)
        table[wanted & _LOW_BITS] = True
        at = np.flatnonzero(table[self._low])
        places = np.minimum(np.searchsorted(wanted, self._terms[at]), len(wanted) - 1)
        exact = wanted[places] == self._terms[at]
        at = at[exact]
        counts = self._counts[at] if len(self._counts) else np.ones(len(at))
        return Matches(self._rows[at].astype(np.int64), places[exact], counts.astype(np.float64))


class Index:
    """Rows are passages. A unit is a file, or a group of the graph's texts."""

    def __init__(self, segments: dict[SegmentKey, Segment], store: Store) -> None:
        self.segments, self.store = segments, store
        parts = list(segments.values())
        self.units = [name for name, _ in segments]
        self.ids = [node_id for part in parts for node_id in part.ids]
        self.unit_of = np.repeat(np.arange(len(parts)), [len(part.ids) for part in parts])
        table = np.frombuffer(b"".join(part.columns for part in parts), np.int64)
        self._columns = np.ascontiguousarray(table.reshape(-1, len(Column)).T)
        counts = b"".join(part.counts for part in parts)
        self.text = Field(b"".join(p.text for p in parts), self[Column.TEXT_TERMS], counts)
        self.name = Field(b"".join(p.names for p in parts), self[Column.NAME_TERMS])
        self.owner = Field(b"".join(p.owners for p in parts), self[Column.OWNER_TERMS])
        paths = [_path_terms(name) for name in self.units]
        self.path = Field(b"".join(paths), np.array([len(p) // 4 for p in paths], np.int64))
        self.in_file = self.per_row(not name.startswith(GROUP) for name in self.units)
        self.in_program = self.per_row(map(_is_program, self.units))
        self.is_test: Mask = self[Column.TEST] > 0

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, column: Column) -> Ints:
        values: Ints = self._columns[column]
        return values

    def lines_of(self, row: int) -> tuple[int, int]:
        return int(self[Column.LINE][row]), int(self[Column.END_LINE][row])

    def per_row(self, of_units: Iterable[bool]) -> Mask:
        return np.fromiter(of_units, np.bool_, len(self.units))[self.unit_of]

    def of_kinds(self, kinds: Sequence[str], rows: Ints | slice = _ALL) -> Mask:
        return np.isin(self[Column.KIND][rows], [code_of(kind) for kind in kinds])

    @cached_property
    def row_of(self) -> dict[str, int]:
        """By id. A file's is that of its first section."""
        return dict(zip(reversed(self.ids), reversed(range(len(self))), strict=True))


@lru_cache(maxsize=50_000)
def _path_terms(name: str) -> bytes:
    terms = counted_terms("" if name.startswith(GROUP) else name.rpartition(".")[0] or name)
    return np.array(list(terms), np.uint32).tobytes()


_is_program = lru_cache(maxsize=50_000)(is_program)


@derived
def index_of(reader: Reader, earlier: Index | None) -> Index:
    """It makes only the segments that no checkout of the project has made."""
    store = Store(index_file(reader.home, reader.checkout.project))
    known = earlier.segments if earlier else {}
    try:
        return Index(_segments(reader, store, known), store)
    except sqlite3.OperationalError:
        raise  # it is busy, or the disk is full
    except sqlite3.DatabaseError:
        store.remove()  # it holds nothing of its own
        return Index(_segments(reader, store, known), store)


def _segments(
    reader: Reader, store: Store, known: dict[SegmentKey, Segment]
) -> dict[SegmentKey, Segment]:
    corpus = Corpus(reader)
    keys = corpus.keys()
    known = known | store.segments([key for key in keys if key not in known])
    missing = [key for key in keys if key not in known]
    made = {key: segment_of(passages) for key, passages in corpus.passages(missing)}
    # A file that was saved meanwhile serves this once, and is not stored.
    store.add_segments({key: made[key] for key in missing if key in made})
    latest = {key[0]: key for key in made}
    return {(key := latest.get(name, (name, v))): made.get(key) or known[key] for name, v in keys}
