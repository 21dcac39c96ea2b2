"""Storing, finding and listing memories, for the tools and for other features."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from repobrain.graph.connection import Graph
from repobrain.graph.context import Context
from repobrain.ingest.decisions.records import Record
from repobrain.llm.embedding import Embedder
from repobrain.memory import mirror, vectors
from repobrain.memory.access import Memories
from repobrain.memory.earlier_links import id_without_grammar, is_earlier
from repobrain.memory.filters import Filter, select
from repobrain.memory.recall import RecallHit, is_close, overrides, recall
from repobrain.memory.records import LONGEST_TEXT, Time, checked_text, cleaned
from repobrain.memory.remember import NewStatement
from repobrain.memory.sharing import writing
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.ids import kind_of, path_of
from repobrain.model.kinds import CODE_KINDS, KINDS, SYMBOL_KINDS
from repobrain.model.project import Checkout
from repobrain.model.results.common import BriefNode, Chain, Edge
from repobrain.model.results.memory import Listed, Recalled, Remembered, ShownMemory
from repobrain.text.redaction import REDACTED
from repobrain.text.wording import shortened

_ALL = 100_000
_LEAST_RANKED = 24
_SHORTEST_LINE = 20  # characters: an id, and the marks around a text


def store_memory(
    context: Context,
    text: str,
    *,
    about: Sequence[str] = (),
    supersedes: Sequence[str] = (),
    reason: str = "",
    topic: str = "",
    personal: bool = False,
    workspace: bool = False,
    checkout: Checkout | None = None,
    derived: bool = False,
    said_at: Time = 0,
    share: bool = False,
) -> Remembered:
    """Store a statement. A derived one never replaces what a person said."""
    if personal and share:
        raise UsageError(writing.GLOBAL_REFUSED, "Leave one out. Nothing was stored.")
    memories = writing.for_sharing(context) if share else Memories(context, checkout)
    checked = checked_text(text)
    store = memories.chosen(personal, workspace)
    if share and not store.is_projects:
        raise UsageError(writing.WORKSPACE_REFUSED, "Leave one out. Nothing was stored.")
    if about and not store.is_projects:
        cause = f"A {store.scope} memory cannot be about one project's code."
        raise UsageError(cause, "Leave one out.")
    named = [memories.own_or_record(name) for name in supersedes]
    records = [each.found for each in named if isinstance(each, Record)]
    replaced = [each for each in named if not isinstance(each, Record)]
    if records and not store.is_projects:
        cause = f"A {store.scope} memory cannot replace one project's record."
        raise UsageError(cause, "Leave one out.")
    for place, old in replaced:
        if place.project != store.project:
            raise RepoBrainError(
                f"{old.id} is a {place.scope} memory, and only one of that kind can replace it.",
                "A project's own memory wins over a wider one without replacing it.",
            )
    statement = NewStatement(
        checked,
        memories.source(said_at),
        about=memories.subjects(checked, about) if store.is_projects else (),
        supersedes=tuple(old.id for _, old in replaced),
        replaces_records=tuple(found.memory or found.id for found in records),
        outdated=memories.shelf.outdated if store.is_projects else frozenset(),
        reason=cleaned(reason[:LONGEST_TEXT]),
        topic=cleaned(topic[:200]),
        derived=derived,
        judged=context.origin.is_model,
    )
    outcome = memories.remember(store, statement)
    if checked.count(REDACTED) > text.count(REDACTED):
        context.notify("What looked like a secret was redacted.")
    paths = [writing.write_record(memories, outcome.memory)] if share else []
    if store.is_projects and not share:
        writing.mention_unshared(memories, outcome.memory)
    return {
        "memory": memories.describe(outcome.memory, store),
        "superseded": memories.describe_all(outcome.superseded, store),
        "candidates": memories.describe_all(outcome.candidates, store),
        "nearest": memories.describe_all(outcome.nearest, store),
        "paths": paths,
        "repeat": outcome.repeat,
    }


def recall_memories(context: Context, question: str, limit: int, *, history: bool) -> Recalled:
    memories = Memories(context)
    most = max(2 * limit, _LEAST_RANKED) if 0 < limit < _ALL else _ALL
    question = question[:LONGEST_TEXT]
    vector = memories.vector(question) if memories.filled else None
    hits = recall(memories.filled, question, most, vector)
    hits = [hit for hit in hits if memories.holds(hit.memory, hit.store)]
    shown = hits[: limit or None]
    described = []
    for hit in shown:
        entry = _found(memories, hit)
        if history:
            entry["history"] = memories.describe_all(hit.store.predecessors(hit.memory), hit.store)
        described.append(entry)
    return {
        "memories": described,
        "close": is_close(hits, by_meaning=vector is not None),
        "paths": [_path(hit) for hit in shown],
        "queries": context.queries,
        "revision": memories.code.head or None,
        "truncated": len(shown) < len(hits),
    }


def all_if_few(context: Context, characters: int) -> list[ShownMemory] | None:
    """Every current memory, newest first; None if their texts have more characters than that."""
    memories = Memories(context)
    most = characters // _SHORTEST_LINE
    found = [(m, s) for s in memories.filled for m in s.newest(most + 1, superseded=False)]
    if sum(len(memory.text) + _SHORTEST_LINE for memory, _ in found) > characters:
        return None
    own = [memory for memory, store in found if store.is_projects]
    return [
        memories.describe(memory, store)
        for memory, store in found
        if memories.holds(memory, store)
        if store.is_projects or not any(overrides(each, memory) for each in own)
    ]


def recall_unasked(context: Context, text: str, limit: int = 3) -> list[ShownMemory]:
    """The memories that plainly bear on a text that was no question to memory: mostly none.

    It never waits for the embedding model, and goes by words until that is loaded.
    """
    memories = Memories(context)
    text = text[:LONGEST_TEXT]
    vector = memories.vector(text, wait=False) if memories.filled else None
    hits = recall(memories.filled, text, _LEAST_RANKED, vector, unasked=True)
    hits = [hit for hit in hits if memories.holds(hit.memory, hit.store)]
    return [_found(memories, hit) for hit in hits[:limit]]


def _found(memories: Memories, hit: RecallHit) -> ShownMemory:
    return {**memories.describe(hit.memory, hit.store), "found": {"by": hit.how, "why": hit.why}}


def _path(hit: RecallHit) -> Chain:
    nodes = [BriefNode(id=hit.memory.id, kind="memory", label=shortened(hit.memory.text, 60))]
    types: list[str] = []
    if hit.how == "related":
        nodes += [{"id": f"entity:{n}", "kind": "entity", "label": n} for n in hit.through[::-1]]
        types = ["MENTIONS", "RELATED_TO"]
    elif hit.through:
        nodes += [{"id": name, "kind": "memory", "label": name} for name in hit.through]
        types = ["SUPERSEDES"]
    ends = zip(types, pairwise(nodes), strict=True)
    edges = [Edge(source=a["id"], type=kind, target=b["id"]) for kind, (a, b) in ends]
    return {"nodes": nodes, "edges": edges}


def list_memories(
    context: Context, limit: int, *, superseded: bool, only: Filter | None = None
) -> Listed:
    memories = Memories(context)
    only = only or Filter()
    if only != Filter() or memories.shelf.by_memory:
        found = [(m, s) for s in memories.filled for m in select(memories, s, only, superseded)]
        total = len(found)
    else:
        found = [(m, s) for s in memories.filled for m in s.newest(limit, superseded=superseded)]
        total = sum(store.count(superseded=superseded) for store in memories.filled)
    found = found[: limit or None]
    own = [memory for memory, store in found if store.is_projects and not memory.replaced]
    described = [memories.describe(memory, store) for memory, store in found]
    for entry, (memory, store) in zip(described, found, strict=True):
        if not store.is_projects:
            entry["overridden_by"] = next((m.id for m in own[:200] if overrides(m, memory)), None)
    return {
        "project": memories.checkout.name,
        "memories": described,
        "total": total,
        "truncated": len(found) < total,
    }


def embed_memories(context: Context, model: Embedder) -> None:
    """Gives the project's and the global memories their missing vectors."""
    for store in Memories(context).filled:
        vectors.fill(store, model)


def embedded_memories(context: Context) -> tuple[int, int]:
    """How many of the project's and the global memories have a vector, and how many there are."""
    stores = Memories(context).filled
    total = sum(store.count() for store in stores)
    return total - sum(map(vectors.missing, stores)), total


def memory_revision(context: Context, checkout: Checkout) -> int:
    """A number that grows with every change of a memory that the checkout sees."""
    return sum(store.revision() for store in Memories(context, checkout).stores)


def memories_about(
    context: Context, checkout: Checkout, node_ids: Iterable[str]
) -> list[ShownMemory]:
    """Active memories about those nodes, or the folders that hold them; fresh and new first."""
    memories = Memories(context, checkout)
    if not memories.project.caught_up():
        return []
    ids = set(node_ids)
    wanted = ids | set(other_ids(memories.code.graph, ids))
    # Without a graph, nothing told whether #7 was a PR or an issue.
    wanted.update(name.replace("issue", "pr") for name in ids if kind_of(name) == "issue")
    earlier = {id_without_grammar(name) for name in wanted if kind_of(name) in SYMBOL_KINDS}
    attached = (
        memory
        for memory in memories.project.about(sorted(wanted | earlier))
        if any(s.id in wanted or (s.id in earlier and is_earlier(s)) for s in memory.about)
        if memories.holds(memory, memories.project)
    )
    found = memories.describe_all(attached, memories.project)
    return sorted(found, key=lambda memory: (memory["stale"], -memory["said_at"], memory["id"]))


def other_ids(graph: Graph, ids: Collection[str]) -> Iterator[str]:
    """Those under which a link to the nodes may stand: their former ones, and their folders'."""
    for kind in (*CODE_KINDS, "person"):
        if of_kind := sorted(name for name in ids if kind_of(name) == kind):
            query = (
                f"UNWIND $ids AS id MATCH (n:{KINDS[kind].label} {{id: id}}) RETURN n.former AS ids"
            )
            yield from (name for row in graph.read(query, ids=of_kind) for name in row["ids"] or ())
    paths = {PurePosixPath(path_of(name)) for name in ids if kind_of(name) in CODE_KINDS}
    yield from (f"folder:{folder}" for path in paths for folder in path.parents)


def refresh_mirror(context: Context, checkout: Checkout) -> None:
    """Bring the copy of memory in the checkout's code graph up to date."""
    memories = Memories(context, checkout)
    mirror.refresh(memories.code.graph, memories.stores, memories.is_stale)
