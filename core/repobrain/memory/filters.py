"""Choosing which memories a listing shows."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from repobrain.memory import subjects
from repobrain.memory.access import Memories
from repobrain.memory.records import Memory, Subject
from repobrain.memory.store import MemoryStore
from repobrain.model.errors import TargetError
from repobrain.model.ids import kind_of
from repobrain.model.kinds import CODE_KINDS


@dataclass(frozen=True, slots=True)
class Filter:
    """A memory must meet all that is set."""

    stale: bool = False
    conflict: bool = False  # in a suspected conflict, or on either side of a possible replacement
    author: str = ""  # any part of the name, in any case
    tool: str = ""
    about: str = ""  # a target; a folder, file or class includes what it holds


def select(memories: Memories, store: MemoryStore, only: Filter, superseded: bool) -> list[Memory]:
    """Newest first."""
    found = store.newest(superseded=superseded)
    if not superseded:
        found = [memory for memory in found if memories.holds(memory, store)]
    if only.conflict:
        newer = {name for memory in found for name in memory.maybe_replaced_by}
        found = [m for m in found if m.conflicts or m.maybe_replaced_by or m.id in newer]
    if author := only.author.strip().casefold():
        found = [m for m in found if any(author in s.author.casefold() for s in m.sources)]
    if tool := only.tool.strip().casefold():
        found = [m for m in found if any(tool in s.tool.casefold() for s in m.sources)]
    if only.about.strip():
        is_within = _within(memories, only.about.strip())
        found = [m for m in found if any(map(is_within, m.about))]
    return [m for m in found if not only.stale or memories.is_stale(m)]


def _within(memories: Memories, target: str) -> Callable[[Subject], bool]:
    """By the target's spelling too, since a memory outlives the code that it is about."""
    ids, places = set(), {target.rstrip("/")}
    with suppress(TargetError):
        ids.add(named := subjects.given(memories.code, target, memories.context.folder).id)
        places.add(named.partition(":")[2])

    def holds(subject_id: str) -> bool:
        if subject_id in ids or kind_of(subject_id) not in (*CODE_KINDS, "folder"):
            return subject_id in ids
        path, _, key = subject_id.partition(":")[2].partition("::")
        parts = key.split(".")
        outer = [".".join(parts[: n + 1]) for n in range(len(parts))]
        holders = [path, *map(str, PurePosixPath(path).parents), *outer, parts[-1]]
        return not places.isdisjoint([*holders, *(f"{path}::{name}" for name in outer)])

    def is_within(subject: Subject) -> bool:
        if holds(subject.id):
            return True
        moved = memories.code.look(subject)[1]
        return moved is not None and holds(moved.id)

    return is_within
