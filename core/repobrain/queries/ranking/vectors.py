"""The vectors of an index's passages: making those that are missing, and comparing a text."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from repobrain.llm.embedding import WIDTH, Embedder, Vectors
from repobrain.queries.ranking.corpus import Corpus
from repobrain.queries.ranking.index import Index, Mask
from repobrain.queries.ranking.passages import gist_of
from repobrain.queries.ranking.segments import Column, digest_of
from repobrain.queries.reader import Reader

_FEWEST_TERMS = 4
_STORED_AT_ONCE = 64
_STEPS = 127  # a stored vector has a byte for each number


class PassageVectors:
    """Those that are stored so far. Tests are found by their words alone, and get none."""

    def __init__(self, index: Index) -> None:
        wanted = index.in_file & ~index.is_test & (index[Column.LENGTH] >= _FEWEST_TERMS)
        self.rows = np.flatnonzero(wanted)
        self.filled: Mask = np.zeros(len(self.rows), np.bool_)
        self._store, self._size = index.store, len(index)
        self._digests = index[Column.DIGEST][self.rows]
        self._matrix = np.zeros((len(self.rows), WIDTH), np.float32)
        self._serial = 0
        self._guard = threading.Lock()

    @property
    def missing(self) -> int:
        return int((~self.filled).sum())

    def load(self) -> None:
        with self._guard:
            if not self.missing or not (stored := self._store.vectors(self._serial)):
                return
            serials, digests, values = zip(*stored, strict=True)
            keys = np.array(digests, np.int64)
            order = np.argsort(keys)
            places = order[np.searchsorted(keys, self._digests, sorter=order) % len(keys)]
            found = keys[places] == self._digests
            table = np.frombuffer(b"".join(values), np.int8).reshape(-1, WIDTH)
            rows = table[places[found]].astype(np.float32)
            self._matrix[found] = rows / np.linalg.norm(rows, axis=1, keepdims=True)
            self.filled |= found
            self._serial = serials[-1]

    def cosines(self, texts: Vectors) -> NDArray[np.float64]:
        """A row for each text, with NaN for the passages that have no vector."""
        cosines = np.full((len(texts), self._size), np.nan)
        for row, text in zip(cosines, texts, strict=True):
            row[self.rows[self.filled]] = np.einsum("ij,j", self._matrix, text)[self.filled]
        return cosines


_of_index: WeakKeyDictionary[Index, PassageVectors] = WeakKeyDictionary()


def vectors_of(index: Index) -> PassageVectors:
    vectors = _of_index.get(index) or _of_index.setdefault(index, PassageVectors(index))
    vectors.load()
    return vectors


def fill(
    reader: Reader,
    index: Index,
    model: Embedder,
    report: Callable[[int, int], None] = lambda done, total: None,
    threads: int = 1,
) -> None:
    """Make the missing ones, those of code first. `report` gets how many are done, and all."""
    vectors = vectors_of(index)
    done = len(vectors.rows) - vectors.missing
    gists = _missing_gists(reader, index, vectors)
    with ThreadPoolExecutor(threads) as pool:
        while batch := dict(islice(gists, _STORED_AT_ONCE)):
            made = pool.map(lambda text: _packed(model.embed([text])[0]), batch.values())
            index.store.add_vectors(list(zip(batch, made, strict=True)))
            done += len(batch)
            report(done, len(vectors.rows))


def _missing_gists(
    reader: Reader, index: Index, vectors: PassageVectors
) -> Iterator[tuple[int, str]]:
    rows = vectors.rows[~vectors.filled]
    rows = rows[np.argsort(~index.in_program[rows], kind="stable")]
    wanted = set(index[Column.DIGEST][rows].tolist())
    keys = list(index.segments)
    units = [keys[unit] for unit in dict.fromkeys(index.unit_of[rows].tolist())]
    for (path, _), passages in Corpus(reader).passages(units):
        for passage in passages:
            if (digest := digest_of(passage)) in wanted:
                wanted.remove(digest)
                yield digest, gist_of(path, passage)


def _packed(vector: Vectors) -> bytes:
    steps: NDArray[np.int8] = np.rint(vector * _STEPS / np.abs(vector).max()).astype(np.int8)
    return steps.tobytes()
