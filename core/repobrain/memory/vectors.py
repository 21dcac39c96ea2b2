"""Memories' vectors: keeping them in the graph, and finding those nearest to a text's.

A vector is a property of its memory's node, so teammates share it and it is erased with the node.
`embedded` numbers the write that gave it, or is -1. The service searches a copy that it keeps
current by those numbers, since the database would rebuild a vector index at every start.
"""

from __future__ import annotations

import base64
import contextvars
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from repobrain.graph.connection import Graph
from repobrain.llm.embedding import WIDTH, Embedder, Vectors, embedder
from repobrain.llm.model_files import model_folder
from repobrain.memory.store import MemoryStore
from repobrain.model.errors import RepoBrainError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_BATCH = 64
# Of a larger store, only this many, chosen by their signs, are compared exactly.
_SHORTLIST = 600
_MOST_LOADED_IN_A_HURRY = 2000

_copies: dict[tuple[str, str], _VectorCopy] = {}
_running: set[tuple[str, str]] = set()
_guard = threading.Lock()
_filling = threading.Lock()


class Similarity:
    """How near in meaning a store's memories are to one text."""

    def __init__(self, vector: Vectors, packed: Mapping[str, bytes], shortlist: list[str]) -> None:
        self._vector, self._packed = vector, packed
        self._cosines = self._compared(shortlist)

    def nearest(self, most: int) -> list[str]:
        """The ids of memories of either status."""
        return sorted(self._cosines, key=self._cosines.__getitem__, reverse=True)[:most]

    def cosine(self, memory_id: str) -> float | None:
        """None for a memory that has no vector yet."""
        if memory_id in self._cosines or memory_id not in self._packed:
            return self._cosines.get(memory_id)
        return self._compared([memory_id])[memory_id]

    def _compared(self, ids: list[str]) -> dict[str, float]:
        import numpy as np

        rows = _matrix(self._packed[name] for name in ids).astype(np.float32)
        cosines = rows @ self._vector / np.linalg.norm(rows, axis=1)
        return dict(zip(ids, cosines.tolist(), strict=True))


class _VectorCopy:
    """One graph's vectors in this process."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._start("")

    def _start(self, epoch: str) -> None:
        import numpy as np

        self._epoch, self._latest = epoch, 0
        self.packed: dict[str, bytes] = {}
        self._ids: list[str] = []
        self._signs = np.empty((WIDTH // 64, 0), np.uint64)

    def refresh(self, graph: Graph) -> None:
        import numpy as np

        marks = graph.read("MATCH (v:MemoryMeta) RETURN v.epoch AS epoch, v.embedded AS latest")
        epoch, latest = (marks[0]["epoch"] or "", marks[0]["latest"] or 0) if marks else ("", 0)
        if epoch != self._epoch or latest < self._latest:
            self._start(epoch)
        if latest == self._latest:
            return
        rows = graph.read(
            "MATCH (m:Memory) WHERE m.embedded > $known RETURN m.id AS id, m.vector AS vector",
            known=self._latest,
        )
        new = {r["id"]: base64.b64decode(r["vector"]) for r in rows if r["id"] not in self.packed}
        self._signs = np.hstack([self._signs, _signs(_matrix(new.values()))])
        self._ids += new
        self.packed |= new
        self._latest = latest

    def shortlist(self, vector: Vectors) -> list[str]:
        import numpy as np

        if len(self._ids) <= _SHORTLIST:
            return list(self._ids)
        differing = np.bitwise_count(self._signs ^ _signs(vector[None])).sum(0, np.uint16)
        return [self._ids[at] for at in np.argpartition(differing, _SHORTLIST)[:_SHORTLIST]]


def similarity(
    store: MemoryStore, vector: Vectors | None, *, wait: bool = True
) -> Similarity | None:
    """None without a vector and, unless told to `wait`, while a large store's are being read."""
    if vector is None:
        return None
    copy = _copy(store)
    if not wait and store.count() - len(copy.packed) > _MOST_LOADED_IN_A_HURRY:
        fill_later(store)
        return None
    with copy.lock:
        copy.refresh(_graph(store))
        found = Similarity(vector, copy.packed, copy.shortlist(vector))
    if len(copy.packed) < store.count():
        fill_later(store)
    return found


def save(store: MemoryStore, vectors: Mapping[str, Vectors]) -> None:
    """By the memories' ids. A vector is worked out, so it is neither backed up nor exported."""
    rows = [{"id": name, "vector": _packed(vector)} for name, vector in vectors.items()]
    _graph(store).write(
        "MATCH (v:MemoryMeta) SET v.embedded = coalesce(v.embedded, 0) + 1, "
        "v.epoch = coalesce(v.epoch, randomUUID()) WITH v.embedded AS number "
        "UNWIND $rows AS r MATCH (m:Memory {id: r.id}) "
        "SET m.vector = r.vector, m.embedded = number",
        rows=rows,
    )


def missing(store: MemoryStore) -> int:
    """How many memories have no vector."""
    rows = _graph(store).read("MATCH (m:Memory) WHERE m.embedded < 0 RETURN count(m) AS n")
    return int(rows[0]["n"]) if rows else 0


def fill(store: MemoryStore, model: Embedder, *, gently: bool = False) -> None:
    """Gives each memory that lacks one its vector."""
    query = "MATCH (m:Memory) WHERE m.embedded < 0 RETURN m.id AS id, m.text AS text"
    while True:
        with _filling:  # or two threads would embed the same batch
            start = time.monotonic()
            if not (rows := _graph(store).read(f"{query} LIMIT {_BATCH}")):
                return
            vectors = model.embed([row["text"] for row in rows])
            save(store, dict(zip((row["id"] for row in rows), vectors, strict=True)))
        if gently and len(rows) == _BATCH:
            # Not by priority: a thread that is held back may be holding the interpreter's lock.
            time.sleep(time.monotonic() - start)


def fill_later(store: MemoryStore) -> None:
    """As `fill`, in the background, if the model is there."""
    with _guard:
        if model_folder() and _key(store) not in _running:
            _running.add(_key(store))
            run = contextvars.copy_context().run
            threading.Thread(target=run, args=(_catch_up, store), daemon=True).start()


def drop_copy(store: MemoryStore) -> None:
    """After an erasure, so that this process does not keep what the graph has lost."""
    _copies.pop(_key(store), None)


def _catch_up(store: MemoryStore) -> None:
    with suppress(RepoBrainError), ExitStack() as stack:  # the next search starts it again
        stack.callback(_running.discard, _key(store))
        if model := embedder():
            fill(store, model, gently=True)
            with (copy := _copy(store)).lock:
                copy.refresh(_graph(store))


def _copy(store: MemoryStore) -> _VectorCopy:
    return _copies.get(_key(store)) or _copies.setdefault(_key(store), _VectorCopy())


def _key(store: MemoryStore) -> tuple[str, str]:
    return store.graph.database.place, store.graph.name


def _graph(store: MemoryStore) -> Graph:
    """Without the log of queries, which is for people to read."""
    return store.graph.database.graph(store.graph.name)


def _packed(vector: Vectors) -> str:
    """A byte a dimension, which moves a cosine by about a thousandth."""
    scaled = (vector * (127 / abs(vector).max())).round().astype("int8")
    return base64.b64encode(scaled.tobytes()).decode()


def _matrix(packed: Iterable[bytes]) -> NDArray[np.int8]:
    import numpy as np

    return np.frombuffer(b"".join(packed), np.int8).reshape(-1, WIDTH)


def _signs(rows: NDArray[np.int8] | Vectors) -> NDArray[np.uint64]:
    """A column of bits for each row."""
    import numpy as np

    return np.packbits(rows > 0, axis=1).view(np.uint64).T
