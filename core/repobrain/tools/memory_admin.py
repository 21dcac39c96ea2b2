"""Tools that explain, correct, erase, export and restore memories."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from repobrain.graph.context import Context
from repobrain.memory import backups, erasure, exchange
from repobrain.memory import subjects as memory_links
from repobrain.memory.access import Memories
from repobrain.memory.capture.forgotten import Forgotten
from repobrain.memory.records import LONGEST_TEXT, cleaned
from repobrain.memory.revisions import Revision
from repobrain.memory.store import backups_folder
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.ports import Json
from repobrain.text.wording import listed
from repobrain.tools.tool import Input, Tool, tool


class One(Input):
    id: str


@tool("explain_memory")
def explain_memory(context: Context, arguments: One) -> Json:
    """Where a memory came from, what it replaced, and what replaced it."""
    memories = Memories(context)
    store, memory = memories.find(arguments.id)
    chain = [*reversed(store.successors(memory)), memory, *store.predecessors(memory)]
    rows = store.graph.read(
        "UNWIND $ids AS id MATCH (m:Memory {id: id}) WITH m "
        "MATCH (m)<-[c:CAPTURED]-(s:Session)<-[:RAN]-(t:Tool) RETURN m.id AS memory, "
        "t.name AS tool, s.name AS session, s.author AS author, c.at AS at ORDER BY at",
        ids=[link.id for link in chain],
    )
    described = {link.id: {**memories.describe(link, store), "sources": []} for link in chain}
    quotes = {(link.id, source.at): source.quote for link in chain for source in link.sources}
    for row in rows:
        name = row.pop("memory")
        quote = quotes.get((name, row["at"]), "")
        described[name]["sources"].append({**row, "at": int(row["at"]), "quote": quote})
    return {
        "memory": described[memory.id],
        "memories": list(described.values()),
        "conflicts": memories.describe_all(store.get(memory.conflicts).values(), store),
        "queries": context.queries,
    }


class Revise(Input):
    id: str
    action: Literal["replaces", "both_hold", "confirm", "restore"] = Field(
        description="replaces: it retires `other`. both_hold: it does not conflict with `other`. "
        "confirm: it is still true of the changed code. restore: it was retired wrongly."
    )
    other: str = Field("", description="The other memory's id.")
    reason: str = ""


@tool("revise_memory", writes=True, for_models=True)
def revise_memory(context: Context, arguments: Revise) -> Json:
    """Settle a suspected conflict, confirm a stale memory, or undo a wrong replacement."""
    memories = Memories(context)
    store, memory = memories.find(arguments.id)
    others = list(memory.conflicts) if arguments.action == "both_hold" else []
    if arguments.other:
        place, other = memories.find(arguments.other)
        if place is not store:
            raise RepoBrainError("One of these memories is global and the other is the project's.")
        others = [other.id]
    elif arguments.action == "replaces":
        raise UsageError("Name the memory that it replaces, as `other`.")
    with store.writing():
        revision = Revision(store)
        memory = revision[memory.id]
        if arguments.action == "restore":
            if not memory.replaced:
                context.notify(f"{memory.id} was active already.")
            revision.set(memory.but(replaced=None))
        elif arguments.action == "confirm":
            about = (memory_links.refreshed(memories.code, subject) for subject in memory.about)
            memory = memory.but(about=tuple({s.id: s for s in about if s}.values()))
            revision.set(memory.with_sources((memories.source(),)))
        for name in others:
            if arguments.action == "both_hold":
                revision.reconcile(memory.id, name)
            elif arguments.action == "replaces":
                reason = cleaned(arguments.reason[:LONGEST_TEXT]) or "settled as replaced"
                revision.supersede(name, memory.id, "explicit", reason)
        revision.save()
        revised = memories.describe_all((revision[name] for name in (memory.id, *others)), store)
    return {"memory": revised[0], "memories": revised}


class Forget(Input):
    id: str = ""
    all: bool = False
    personal: bool = False


@tool("forget", writes=True)
def forget(context: Context, arguments: Forget) -> Json:
    """Erase a memory, or all of a project's, from the graph, the backups and the files."""
    if bool(arguments.id) == arguments.all:
        raise UsageError("Name one memory to forget, or ask for all.")
    if arguments.all:
        context.may_guess = False
    memories = Memories(context)
    store = memories.find(arguments.id)[0] if arguments.id else memories.chosen(arguments.personal)
    revived = []
    with store.writing(bulk=True):
        erased = store.newest() if arguments.all else [memories.find(arguments.id)[1]]
        Forgotten(context.home, store.project).add(erased)
        if arguments.all:
            store.erase_all()
        else:
            revived = store.erase(erased[0])
    erasure.erase_traces(context.home, context.database, store, erased)
    _mention_copies(memories, store.project, [memory.id for memory in erased])
    if not erasure.scrub_files(context.home, context.database):
        context.notify("The server's own files and teammates' backups may still hold a copy.")
    for folder in context.home.root.glob("database.damaged-*"):
        context.notify(f"{folder} was set aside earlier and may hold a copy. Delete it to be sure.")
    return {
        "forgotten": [memory.id for memory in erased],
        "memories": memories.describe_all(revived, store),
    }


def _mention_copies(memories: Memories, project: str, ids: list[str]) -> None:
    """A copy that a checkout took along, or left behind, is another project's to forget."""
    catalog = memories.context.catalog
    others = {c.project: c for c in (*catalog.former(), *catalog.checkouts())}
    for other in others.values():
        passed = catalog.copied((project, other.project)).intersection(ids)
        if held := memories.store(other.project).get(passed):
            memories.context.notify(
                f"{other.name} has its own copy of {listed(sorted(held)[:3], len(held))}. "
                f"To erase that too, forget it with `--repo {other.id}`."
            )


class Scope(Input):
    personal: bool = False


@tool("export_memories")
def export_memories(context: Context, arguments: Scope) -> Json:
    """Every memory of the project, or every global one, in the export format."""
    store = Memories(context).chosen(arguments.personal)
    store.caught_up()
    return {"memories": exchange.exported(store)}


class Import(Scope):
    content: str


@tool("import_memories", writes=True)
def import_memories(context: Context, arguments: Import) -> Json:
    """Add the memories of an export or a backup: all of them, or none."""
    memories = Memories(context)
    lines = exchange.read_lines(arguments.content)
    store = memories.chosen(arguments.personal)
    if store.is_global:
        lines = {number: memory.but(about=()) for number, memory in lines.items()}
    changed = exchange.import_memories(store, lines)
    return {
        "imported": len(changed),
        "unchanged": max(len(lines) - len(changed), 0),
        "memories": memories.describe_all(changed[:50], store),
        "truncated": len(changed) > 50,
    }


@tool("list_backups")
def list_backups(context: Context, arguments: Scope) -> Json:
    """The backup files of the project's or the global memory, newest first."""
    files = Memories(context).chosen(arguments.personal).backups.files()
    return {
        "backups": [
            {"path": str(f), "time": int(f.stat().st_mtime), "memories": len(backups.read(f))}
            for f in files
        ]
    }


@tool("restore_backups", writes=True)
def restore_backups(context: Context, arguments: Scope) -> Json:
    """Put back every project's and the global memory from this home's backups."""
    memories = Memories(context)
    restored = {}
    for folder in sorted(backups_folder(context.home, context.database).glob("*/")):
        store = memories.store(folder.name)
        exchange.restore(store, store.backups.latest())
        restored[folder.name] = store.count()
    return {"restored": sum(restored.values()), "projects": len(restored)}


TOOLS: tuple[Tool, ...] = (
    explain_memory,
    revise_memory,
    forget,
    export_memories,
    import_memories,
    list_backups,
    restore_backups,
)
