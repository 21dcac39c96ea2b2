"""Writing memories into the checkout, and refreshing the records there. Nothing is committed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from repobrain.graph.context import Context
from repobrain.ingest.decisions.marks import with_mark
from repobrain.ingest.decisions.records import Record
from repobrain.memory import subjects
from repobrain.memory.access import Memories
from repobrain.memory.records import Memory
from repobrain.memory.sharing.document import record_path, record_text, stored_links
from repobrain.memory.sharing.style import style_in
from repobrain.memory.shelf import drop_shelf, links_of
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.results.memory import Shared
from repobrain.system import git

WORKSPACE_REFUSED = "A workspace's memory belongs to no one repository, so it is not shared."
GLOBAL_REFUSED = "A global memory is your own, so it cannot be shared."


def share(context: Context, ids: Sequence[str]) -> Shared:
    """All are checked before any is written."""
    if not ids:
        raise UsageError("Name the memories to share.")
    memories = for_sharing(context)
    chosen = {memory.id: memory for memory in (_shareable(memories, name) for name in ids)}
    paths = [write_record(memories, memory) for memory in chosen.values()]
    return {"paths": paths, "memories": memories.describe_all(chosen.values(), memories.project)}


def for_sharing(context: Context) -> Memories:
    """Those of the checkout that was named or stands around the caller, and never of another."""
    context.may_guess = False
    memories = Memories(context)
    root = memories.checkout.root
    if root.is_relative_to(context.home.root) or not os.path.exists(root / ".git"):
        raise RepoBrainError(
            f"{root} is no git checkout of yours, so nothing was shared.",
            "Run this in your own clone.",
        )
    return memories


def write_record(memories: Memories, memory: Memory) -> str:
    """Returns its path in the checkout. A record that is there already stays as it is."""
    root = memories.checkout.root
    with memories.project.lock(f"sharing:{memories.checkout.id}", bulk=False):
        if known := memories.shelf.by_memory.get(memory.id):
            _mention_later_changes(memories, memory, known)
            return known.found.path
        memories.look_again()
        style = style_in(memories.code)
        path = record_path(memory, style)
        text = record_text(memory, style, *_replaced_by(memories, memory))
        if git.ask(root, "--no-literal-pathspecs", "check-ignore", "--", path):
            raise RepoBrainError(
                f"git ignores {path}, so {memory.id} was not shared.",
                f"Take its folder out of .gitignore, and run `repobrain memory share {memory.id}`.",
            )
        _create(root, path, text, memory)
        drop_shelf(root)
        memories.look_again()
    return path


def refresh_record(memories: Memories, record: Record) -> str:
    """Takes its fingerprints again, and leaves every other byte. Returns its path."""
    path = record.found.path
    if record.mark is None:
        raise RepoBrainError(f"{path} was not shared from memory, so it has no links to refresh.")
    links = links_of(record)
    if all(memories.code.look(link).state == "fresh" for link in links):
        return path
    now = {s.id: s for old in links for s in subjects.refreshed(memories.code, old)}
    mark = record.mark._replace(links=stored_links(list(now.values())))
    file = memories.checkout.root / path
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}")
    try:
        document = file.read_bytes().decode(errors="surrogateescape")
        draft.write_bytes(with_mark(document, mark).encode(errors="surrogateescape"))
        draft.replace(file)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise RepoBrainError(f"Cannot write {path}: {error.strerror}.") from None
    memories.look_again()
    return path


def mention_unshared(memories: Memories, memory: Memory) -> None:
    """Tells of the records that it replaces for its author alone."""
    if memory.replaces_records or memories.shelf.by_memory:
        for old in _replaced_by(memories, memory)[0]:
            memories.context.notify(
                f"{old.found.path} still holds for everyone else. "
                f"`repobrain memory share {memory.id}` retires it."
            )


def _shareable(memories: Memories, name: str) -> Memory:
    store, memory = memories.find(name)
    if store.is_global:
        raise RepoBrainError(GLOBAL_REFUSED, "Remember it again without --global, and share that.")
    if not store.is_projects:
        raise RepoBrainError(WORKSPACE_REFUSED, "Remember it again in a member, and share that.")
    if memory.replaced:
        raise RepoBrainError(
            f"{memory.id} was replaced, so nothing was shared.",
            f"The memory that holds now is {store.current(memory).id}.",
        )
    return memory


def _replaced_by(memories: Memories, memory: Memory) -> tuple[list[Record], list[str]]:
    """The records that it retires, and the words of its direct predecessors that have none."""
    shelf, before = memories.shelf, memories.project.predecessors(memory)
    names = [name for each in (memory, *before) for name in (each.id, *each.replaces_records)]
    found = filter(None, map(memories.record_named, names[1:]))
    records = {each.found.id: each for each in found if not shelf.is_retired(each)}
    earlier = [
        old.text
        for old in before
        if old.replaced and old.replaced.by == memory.id and old.id not in shelf.by_memory
        if not any(source.quote for source in old.sources)  # its words are a transcript's
    ]
    return list(records.values()), earlier


def _mention_later_changes(memories: Memories, memory: Memory, record: Record) -> None:
    path = record.found.path
    memories.context.notify(f"{memory.id} was shared already, as {path}.")
    for old in _replaced_by(memories, memory)[0]:
        memories.context.notify(
            f"It does not say that it supersedes {old.found.path}. "
            f"Add that, or delete {path} and share it again."
        )


def _create(root: Path, path: str, text: str, memory: Memory) -> None:
    file = root / path
    again = f"Mend that, and run `repobrain memory share {memory.id}`."
    if file.resolve() != file:
        raise RepoBrainError(f"{path} lies behind a link, so {memory.id} was not shared.", again)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as opened:
            opened.write(text.encode())
    except OSError as error:
        raise RepoBrainError(f"Cannot write {path}: {error.strerror}.", again) from None
