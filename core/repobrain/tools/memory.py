"""Tools that store and find memories, and what other tools need of memory."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import BeforeValidator, Field

from repobrain.graph.context import Context
from repobrain.memory import mirror
from repobrain.memory.access import Memories
from repobrain.memory.recall import Hit, overrides
from repobrain.memory.recall import recall as find_hits
from repobrain.memory.records import LONGEST_TEXT, Time, checked_text, cleaned
from repobrain.memory.remember import Statement
from repobrain.memory.staleness import path_of
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.ids import LABELS, kind_of
from repobrain.model.ports import Json
from repobrain.model.project import Checkout
from repobrain.text.wording import shortened
from repobrain.tools import memory_admin as memory_care
from repobrain.tools import memory_capture
from repobrain.tools.tool import Input, Limit, Tool, tool

_ALL = 100_000
# Models often send one string where a list is asked for.
Names = Annotated[
    list[str], BeforeValidator(lambda v: [v] * bool(v) if isinstance(v, str) else v or [])
]


class Remember(Input):
    text: str = Field(description="One self-contained fact or decision, with its subject and why.")
    about: Names = Field([], description="Functions, files or #PRs that it is about.")
    supersedes: Names = Field([], description="Ids of the memories that it replaces.")
    reason: str = Field("", description="Why it replaces them.")
    topic: str = Field("", description="A key; a later memory with the same key replaces this.")
    personal: bool = Field(False, description="The user's own preference, for all projects.")


def store_memory(
    context: Context,
    arguments: Remember,
    *,
    checkout: Checkout | None = None,
    derived: bool = False,
    said_at: Time = 0,
) -> Json:
    """`remember` for programs. A derived memory never replaces what a person said."""
    memories = Memories(context, checkout)
    text = checked_text(arguments.text)
    if arguments.personal and arguments.about:
        raise UsageError("A global memory cannot be about one project's code.", "Leave one out.")
    store = memories.chosen(arguments.personal)
    replaced = [memories.find(name) for name in arguments.supersedes]
    for place, old in replaced:
        if place is not store:
            raise RepoBrainError(
                f"{old.id} is {'global' if place.is_global else 'a project memory'}, and only a "
                "memory of the same kind can replace it.",
                "A project's own memory wins over a global one without replacing it.",
            )
    statement = Statement(
        text,
        memories.source(said_at),
        about=() if store.is_global else memories.subjects(text, arguments.about),
        supersedes=tuple(old.id for _, old in replaced),
        reason=cleaned(arguments.reason[:LONGEST_TEXT]),
        topic=cleaned(arguments.topic[:200]),
        derived=derived,
    )
    outcome = memories.remember(store, statement)
    if text.count("[redacted]") > arguments.text.count("[redacted]"):
        context.notify("What looked like a secret was redacted.")
    return {
        "memory": memories.describe(outcome.memory, store),
        "superseded": memories.describe_all(outcome.superseded, store),
        "candidates": memories.describe_all(outcome.candidates, store),
        "repeat": outcome.repeat,
    }


@tool("remember", writes=True, for_models=True)
def remember(context: Context, arguments: Remember) -> Json:
    """Store a lasting decision, constraint, preference or hard-won fact about this project.
    What it plainly replaces is retired. Any `candidates` in the result may conflict with it:
    settle each with revise_memory. Not for task progress or what the code already says."""
    return store_memory(context, arguments)


class Recall(Input):
    question: str = Field(description="A question, or a few words about the task.")
    history: bool = Field(False, description="Also give what each memory replaced.")
    limit: Limit = 10


def recall_memories(context: Context, checkout: Checkout | None, arguments: Recall) -> Json:
    memories = Memories(context, checkout)
    most = max(2 * arguments.limit, 24) if 0 < arguments.limit < _ALL else _ALL
    hits = find_hits(memories.filled, arguments.question[:LONGEST_TEXT], most)
    shown = hits[: arguments.limit or None]
    described = []
    for hit in shown:
        entry = memories.describe(hit.memory, hit.store)
        entry["found"] = {"by": hit.how, "why": hit.why}
        if arguments.history:
            entry["history"] = memories.describe_all(hit.store.predecessors(hit.memory), hit.store)
        described.append(entry)
    return {
        "memories": described,
        "paths": [_path(hit) for hit in shown],
        "queries": context.queries,
        "revision": memories.code.head or None,
        "truncated": len(shown) < len(hits),
    }


@tool("recall", for_models=True)
def recall(context: Context, arguments: Recall) -> Json:
    """The project's current decisions and facts that bear on a question, best first. Call it at
    the start of a task. A stale memory is a lead to re-check: its code has changed since."""
    return recall_memories(context, None, arguments)


def _path(hit: Hit) -> Json:
    nodes = [{"id": hit.memory.id, "kind": "memory", "label": shortened(hit.memory.text, 60)}]
    types: list[str] = []
    if hit.how == "related":
        nodes += [{"id": f"entity:{n}", "kind": "entity", "label": n} for n in hit.through[::-1]]
        types = ["MENTIONS", "RELATED_TO"]
    elif hit.through:
        nodes += [{"id": name, "kind": "memory", "label": name} for name in hit.through]
        types = ["SUPERSEDES"]
    ends = zip(types, pairwise(nodes), strict=True)
    edges = [{"source": a["id"], "type": kind, "target": b["id"]} for kind, (a, b) in ends]
    return {"nodes": nodes, "edges": edges}


class Listing(Input):
    all: bool = False
    limit: Limit = 50


@tool("list_memories")
def list_memories(context: Context, arguments: Listing) -> Json:
    """The project's memories and then the global ones, newest first."""
    memories = Memories(context)
    found = [
        (memory, store)
        for store in memories.filled
        for memory in store.newest(arguments.limit, superseded=arguments.all)
    ][: arguments.limit or None]
    own = [memory for memory, store in found if not store.is_global and not memory.replaced]
    described = [memories.describe(memory, store) for memory, store in found]
    for entry, (memory, store) in zip(described, found, strict=True):
        if store.is_global:
            entry["overridden_by"] = next((m.id for m in own[:200] if overrides(m, memory)), None)
    total = sum(store.count(superseded=arguments.all) for store in memories.filled)
    return {
        "project": memories.checkout.name,
        "memories": described,
        "total": total,
        "truncated": len(found) < total,
    }


@tool("memory_version")
def memory_version(context: Context, arguments: Input) -> Json:
    """A number that grows with every write to the project's or the global memory."""
    return {"version": memory_revision(context, context.checkout)}


def memory_revision(context: Context, checkout: Checkout) -> int:
    memories = Memories(context, checkout)
    return memories.project.version() + memories.personal.version()


def memories_about(context: Context, checkout: Checkout, node_ids: Iterable[str]) -> list[Json]:
    """Active memories about those nodes, or the folders that hold them; fresh and new first."""
    memories = Memories(context, checkout)
    if not memories.project.caught_up():
        return []
    ids = set(node_ids)
    wanted = set(ids)
    for kind in ("file", "class", "function"):
        if of_kind := sorted(name for name in ids if kind_of(name) == kind):
            query = f"UNWIND $ids AS id MATCH (n:{LABELS[kind]} {{id: id}}) RETURN n.former AS ids"
            rows = memories.code.graph.read(query, ids=of_kind)
            wanted.update(name for row in rows for name in row["ids"] or ())
            paths = {PurePosixPath(path_of(name)) for name in of_kind}
            wanted.update(f"folder:{folder}" for path in paths for folder in path.parents)
    # Without a graph, nothing told whether #7 was a PR or an issue.
    wanted.update(f"pr:{name.partition(':')[2]}" for name in ids if kind_of(name) == "issue")
    found = memories.describe_all(memories.project.about(sorted(wanted)), memories.project)
    return sorted(found, key=lambda memory: (memory["stale"], -memory["said_at"], memory["id"]))


def refresh_mirror(context: Context, checkout: Checkout) -> None:
    """Bring the copy of memory in the checkout's code graph up to date."""
    memories = Memories(context, checkout)
    mirror.refresh(memories.code.graph, (memories.project, memories.personal), memories.is_stale)


TOOLS: tuple[Tool, ...] = (
    remember,
    recall,
    list_memories,
    memory_version,
    *memory_care.TOOLS,
    *memory_capture.TOOLS,
)
