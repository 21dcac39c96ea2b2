"""Keeping a project's index and vectors filled: in the background, or at once for `embed`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from repobrain.graph.context import Context
from repobrain.graph.schema import read_meta
from repobrain.llm import model_files
from repobrain.llm.embedding import embedder, model_damage
from repobrain.memory.operations import embed_memories, embedded_memories
from repobrain.model.project import Checkout
from repobrain.model.results.context import Embedded
from repobrain.queries.reader import Reader
from repobrain.queries.reading import current_reader
from repobrain.queries.snapshot import drop_snapshots
from repobrain.system import workers

if TYPE_CHECKING:
    from repobrain.queries.ranking.ranker import Ranker

_NOTICEABLE_SHARE = 0.1
_MOST_THREADS = 8


def index_later(context: Context, checkout: Checkout) -> None:
    """Start a process of the lowest priority, unless one is at work on the project."""
    arguments = ("embed", "--background", "--repo", os.fspath(checkout.root))
    log = context.home.folder("cache", checkout.id) / "index.log"
    workers.start(context.home, context.settings, _worker(checkout), arguments, log)


def keep_up(context: Context, reader: Reader, ranker: Ranker) -> list[str]:
    """Have the vectors made that a ranking lacked. Returns its blind spot, if they are many."""
    if damage := model_damage():
        return [f"Words alone were matched. {damage.cause} {damage.next_step}"]
    if ranker.share_without_vectors:
        index_later(context, reader.checkout)
    if ranker.share_without_vectors < _NOTICEABLE_SHARE:
        return []
    return [
        f"{ranker.share_without_vectors:.0%} of the code was matched by its words alone, as its "
        "vectors are still being made. `repobrain embed` waits for them."
    ]


def index_now(reader: Reader) -> None:
    """The background process's work."""
    from repobrain.queries.ranking import index, vectors

    built = index.index_of(reader)
    if model := embedder():
        vectors.fill(reader, built, model)


def embed(context: Context, *, wait: bool, remove: bool) -> Embedded:
    """A project that was never ingested has only its memories to embed, and is left so."""
    from repobrain.queries.ranking import index, store, vectors

    context.fallback = not wait and not remove
    checkout, folder = context.checkout, model_files.model_folder()
    result: Embedded = {
        "project": checkout.name,
        "model": model_files.MODEL,
        "state": "off" if model_files.is_off() else "complete" if folder else "no model",
        "folder": str(folder) if folder else None,
        "vectors": 0,
        "passages": 0,
        "memory_vectors": 0,
        "memories": 0,
    }
    if wait and not embedder() and (damage := model_damage()):
        raise damage
    if wait or remove:
        workers.end(_worker(checkout))
    if remove:
        store.Store(store.index_file(context.home, checkout.project)).remove()
        drop_snapshots()
    if wait and (model := embedder()):
        embed_memories(context, model)
    result["memory_vectors"], result["memories"] = embedded_memories(context)
    if folder and result["memory_vectors"] < result["memories"]:
        result["state"] = "filling"
    if checkout.is_former or read_meta(context.code_graph(checkout)) is None:
        return result
    reader = current_reader(context, checkout)
    built = index.index_of(reader)

    def report(done: int, total: int) -> None:
        context.emit({"type": "progress", "stage": "Embedding", "done": done, "total": total})

    if wait and (model := embedder()):
        vectors.fill(reader, built, model, report, min(os.cpu_count() or 1, _MOST_THREADS))
    made = vectors.vectors_of(built)
    result["passages"], result["vectors"] = len(made.rows), len(made.rows) - made.missing
    if folder and made.missing:
        result["state"] = "filling"
    return result


def _worker(checkout: Checkout) -> str:
    return f"index {checkout.project}"
