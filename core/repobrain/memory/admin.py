"""Explaining, correcting, erasing, importing and restoring memories."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from repobrain.graph.context import Context
from repobrain.ingest.decisions.records import Record
from repobrain.memory import backups, erasure, exchange, subjects, vectors
from repobrain.memory.access import Memories
from repobrain.memory.capture.forgotten import ForgottenMemories
from repobrain.memory.records import LONGEST_TEXT, Memory, cleaned
from repobrain.memory.revisions import Revision
from repobrain.memory.sharing import writing
from repobrain.memory.store import backups_folder
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.results.memory import (
    BackupList,
    Erased,
    Explained,
    Exported,
    Imported,
    Occasion,
    Restored,
    Revised,
)
from repobrain.text.wording import listed

Action = Literal["replaces", "both_hold", "confirm", "restore"]
_MOST_SHOWN = 50


def explain(context: Context, memory_id: str) -> Explained:
    memories = Memories(context)
    store, memory = memories.find(memory_id)
    chain = [*reversed(store.successors(memory)), memory, *store.predecessors(memory)]
    rows = store.graph.read(
        "UNWIND $ids AS id MATCH (m:Memory {id: id}) WITH m "
        "MATCH (m)<-[c:CAPTURED]-(s:Session)<-[:RAN]-(t:Tool) RETURN m.id AS memory, "
        "t.name AS tool, s.name AS session, s.author AS author, c.at AS at ORDER BY at",
        ids=[link.id for link in chain],
    )
    described = {link.id: memories.describe(link, store) for link in chain}
    for link in chain:
        quotes = {source.at: source.quote for source in link.sources}
        described[link.id]["sources"] = [
            Occasion(
                tool=row["tool"],
                session=row["session"],
                author=row["author"],
                at=int(row["at"]),
                quote=quotes.get(row["at"], ""),
            )
            for row in rows
            if row["memory"] == link.id
        ]
    return {
        "memory": described[memory.id],
        "memories": list(described.values()),
        "conflicts": memories.describe_all(store.get(memory.conflicts).values(), store),
        "queries": context.queries,
    }


def revise(context: Context, memory_id: str, action: Action, other_id: str, reason: str) -> Revised:
    memories = Memories(context)
    if action == "confirm" and not isinstance(named := memories.own_or_record(memory_id), Record):
        memory_id = named[1].id
    if action == "confirm" and (record := memories.record_named(memory_id)):
        return _confirm_record(context, record)
    store, memory = memories.find(memory_id)
    if action == "restore" and not memory.replaced and not memories.holds(memory, store):
        raise RepoBrainError(
            f"{memory.id} is retired by the records in this checkout.",
            f"Edit or revert them: {memories.describe(memory, store)['reason']}.",
        )
    if action == "replaces" and other_id and store.is_projects:
        older = memories.own_or_record(other_id)
        if isinstance(older, Record):
            return _replace_record(memories, memory, older)
        other_id = older[1].id
    doubts = (*memory.conflicts, *memory.maybe_replaced_by, *store.maybe_replaced(memory.id))
    others = list(dict.fromkeys(doubts)) if action == "both_hold" else []
    if other_id:
        place, other = memories.find(other_id)
        if place is not store:
            raise RepoBrainError(
                f"One is a {store.scope} memory, and the other a {place.scope} one."
            )
        others = [other.id]
    elif action == "replaces":
        raise UsageError("Name the memory that it replaces, as `other`.")
    with store.writing():
        revision = Revision(store)
        memory = revision[memory.id]
        if action == "restore":
            if not memory.replaced:
                context.notify(f"{memory.id} was active already.")
            rival = revision.current(memory.id)
            revision.set(memory.but(replaced=None))
            revision.suspect(memory.id, rival.id)
        elif action == "confirm":
            about = (s for old in memory.about for s in subjects.refreshed(memories.code, old))
            memory = memory.but(about=tuple({s.id: s for s in about}.values()))
            revision.set(memory.with_sources((memories.source(),)))
        for name in others:
            if action == "both_hold":
                revision.reconcile(memory.id, name)
            elif action == "replaces":
                why = cleaned(reason[:LONGEST_TEXT]) or "settled as replaced"
                revision.supersede(name, memory.id, "explicit", why)
        revision.save()
        revised = memories.describe_all((revision[name] for name in (memory.id, *others)), store)
    if action == "replaces" and store.is_projects:
        writing.mention_unshared(memories, memory)
    return {"memory": revised[0], "memories": revised}


def correct(context: Context, memory_id: str, reason: str, about: Sequence[str]) -> Revised:
    """A link that stays keeps its state, so that a correction confirms nothing."""
    memories = Memories(context)
    store, memory = memories.find(memory_id)
    if path := memories.describe(memory, store)["record"]:
        raise UsageError(f"{memory.id} is shared, so nothing was changed.", f"Edit {path}.")
    if about and not store.is_projects:
        raise UsageError(f"A {store.scope} memory cannot be about one project's code.")
    with store.writing():
        revision = Revision(store)
        linked = {subject.id: subject for subject in revision[memory.id].about}
        given = (linked.get(t) or subjects.given(memories.code, t, context.folder) for t in about)
        links = tuple({each.id: linked.get(each.id, each) for each in given}.values())
        revision.set(revision[memory.id].but(about=links, reason=cleaned(reason[:LONGEST_TEXT])))
        revision.save()
        described = memories.describe(revision[memory.id], store)
    return {"memory": described, "memories": [described]}


def _confirm_record(context: Context, record: Record) -> Revised:
    """The record carries a shared memory's links, so the store has nothing to change."""
    if context.certain_checkout is None or context.preface:
        raise UsageError(
            f"Confirming this changes {record.found.path}.",
            "Run it in the checkout, or give --repo.",
        )
    memories = writing.for_sharing(context)
    path = writing.refresh_record(memories, record)
    own = memories.project.get([record.found.memory]) if memories.project.caught_up() else {}
    described = memories.describe_all(own.values(), memories.project)
    revised: Revised = {"memories": described, "paths": [path]}
    if described:
        revised["memory"] = described[0]
    return revised


def _replace_record(memories: Memories, memory: Memory, record: Record) -> Revised:
    store = memories.project
    with store.writing():
        revision = Revision(store)
        memory = revision[memory.id].replacing((record.found.memory or record.found.id,))
        revision.set(memory)
        revision.save()
    writing.mention_unshared(memories, memory)
    described = memories.describe(memory, store)
    return {"memory": described, "memories": [described]}


def forget(
    context: Context, memory_id: str, *, everything: bool, personal: bool, workspace: bool
) -> Erased:
    if bool(memory_id) == everything:
        raise UsageError("Name one memory to forget, or ask for all.")
    if everything:
        context.may_guess = False
    memories = Memories(context)
    if memory_id and isinstance(named := memories.own_or_record(memory_id), Record):
        _refuse_unless_stored(memories, memory_id, named)
    store = memories.find(memory_id)[0] if memory_id else memories.chosen(personal, workspace)
    revived = []
    with store.writing(bulk=True):
        erased = store.newest() if everything else [memories.find(memory_id)[1]]
        ForgottenMemories(context.home, store.project).add(erased)
        if everything:
            store.erase_all()
        else:
            revived = store.erase(erased[0])
    vectors.drop_copy(store)
    erasure.erase_traces(context.home, context.database, store, erased)
    _mention_copies(memories, store.project, [memory.id for memory in erased])
    shared = memories.shelf.by_memory if store.is_projects else {}
    paths = [shared[memory.id].found.path for memory in erased if memory.id in shared]
    for path in paths:
        context.notify(f"{path} remains, and still holds. Delete it, and mind git's history.")
    if not erasure.scrub_files(context.home, context.database):
        context.notify(
            "The server's own files and logs, and teammates' backups, may still hold a copy."
        )
    for folder in context.home.root.glob("database.damaged-*"):
        context.notify(f"{folder} was set aside earlier and may hold a copy. Delete it to be sure.")
    return {
        "forgotten": [memory.id for memory in erased],
        "paths": paths,
        "memories": memories.describe_all(revived, store),
    }


def _refuse_unless_stored(memories: Memories, name: str, record: Record) -> None:
    if not any(store.get([name.strip()]) for store in memories.filled):
        raise RepoBrainError(
            f"That is the record {record.found.path}, and no memory of yours.", "Delete the file."
        )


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


def export(context: Context, personal: bool, workspace: bool) -> Exported:
    store = Memories(context).chosen(personal, workspace)
    store.caught_up()
    return {"memories": exchange.exported(store)}


def import_lines(context: Context, content: str, personal: bool, workspace: bool) -> Imported:
    memories = Memories(context)
    lines = exchange.read_lines(content)
    store = memories.chosen(personal, workspace)
    if not store.is_projects:
        lines = {number: memory.but(about=()) for number, memory in lines.items()}
    changed = exchange.import_memories(store, lines)
    vectors.fill_later(store)
    return {
        "imported": len(changed),
        "unchanged": max(len(lines) - len(changed), 0),
        "memories": memories.describe_all(changed[:_MOST_SHOWN], store),
        "truncated": len(changed) > _MOST_SHOWN,
    }


def list_backups(context: Context, personal: bool, workspace: bool) -> BackupList:
    files = Memories(context).chosen(personal, workspace).backups.files()
    return {
        "backups": [
            {"path": str(f), "time": int(f.stat().st_mtime), "memories": len(backups.read(f))}
            for f in files
        ]
    }


def restore_backups(context: Context) -> Restored:
    memories = Memories(context)
    restored = {}
    for folder in sorted(backups_folder(context.home, context.database).glob("*/")):
        store = memories.store(folder.name)
        exchange.restore(store, store.backups.latest())
        restored[folder.name] = store.count()
    return {"restored": sum(restored.values()), "projects": len(restored)}
