"""The export format: JSON Lines, one memory a line."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from repobrain.graph.parameters import storable
from repobrain.memory.backups import without
from repobrain.memory.records import FORMAT, Memory, MemorySource, checked_text, cleaned, digest_of
from repobrain.memory.store import MemoryStore
from repobrain.model.errors import FormatError, RepoBrainError

# One import is one transaction, during which the database answers nobody else.
MOST_IMPORTED = 100_000
_FREE_TEXT = ("quote", "reason", "topic")


def exported(store: MemoryStore) -> list[dict[str, object]]:
    """Oldest first. `status` is there for readers; `replaced` decides it."""
    return [{**m.model_dump(mode="json"), "status": m.status} for m in reversed(store.newest())]


def read_lines(content: str) -> dict[int, Memory]:
    """Memories by their line number. Of several lines with one id, the last counts."""
    found: dict[str, tuple[int, Memory]] = {}
    for number, line in enumerate(content.removeprefix("\ufeff").split("\n"), 1):
        try:
            if line.strip() and (memory := _read_line(line)):
                found[memory.id] = number, memory
        except RepoBrainError as error:
            raise _refused(number, error.cause, type(error)) from None
    if len(found) > MOST_IMPORTED:
        raise RepoBrainError(
            f"One import takes at most {MOST_IMPORTED:,} memories.", "Split the file."
        )
    return dict(found.values())


def import_memories(store: MemoryStore, lines: Mapping[int, Memory]) -> list[Memory]:
    """All or nothing. Returns the memories that are new or changed."""
    with store.writing(bulk=True):
        stored = {memory.id: memory for memory in store.newest()}
        merged = dict(stored)
        for number, memory in lines.items():
            known = stored.get(memory.id)
            if known and known.text != memory.text:
                raise _refused(number, f"Another memory has the id {memory.id}.")
            merged[memory.id] = _merged(known, memory) if known else _dated(memory)
        _check_chains(lines, merged)
        return store.put(_with_standing_links(merged), stamp=False)


def restore(store: MemoryStore, saved: Sequence[Memory]) -> list[Memory]:
    """As `import_memories`, for a backup in which some lines may have been lost."""
    present = {memory.id for memory in saved}
    lost = {m.replaced.by for m in saved if m.replaced and m.replaced.by not in present}
    return import_memories(store, dict(enumerate((without(m, lost) for m in saved), 1)))


def _refused(
    number: int, cause: str, kind: type[RepoBrainError] = RepoBrainError
) -> RepoBrainError:
    step = "Upgrade RepoBrain." if kind is FormatError else "Mend that line and import again."
    return kind(f"Nothing was imported, because of line {number}: {cause}", step)


def _read_line(line: str) -> Memory | None:
    try:
        fields = _storable(json.loads(line))
    except (ValueError, RecursionError):
        raise RepoBrainError("It is not JSON.") from None
    if isinstance(fields, dict) and fields.keys() == {"version", "begun"}:
        return None  # a backup's own line
    if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
        raise RepoBrainError('It is not an object with a "text".')
    if isinstance(fields.get("format"), int) and fields["format"] > FORMAT:
        raise FormatError(f"It has format {fields['format']}, and this RepoBrain knows {FORMAT}.")
    text = checked_text(fields["text"])
    try:
        memory = Memory.model_validate({"id": f"m{digest_of(text)[:10]}", **fields, "text": text})
    except ValidationError as error:
        fault = error.errors()[0]
        raise RepoBrainError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None
    if any(not 0 <= subject.algorithm < 2**31 for subject in memory.about):
        raise RepoBrainError("about.algorithm is out of range.")
    return memory.but(format=FORMAT).with_sources(())


def _storable(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _storable(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    if isinstance(value, str):
        return cleaned(value) if name in _FREE_TEXT else storable(value)
    return value


def _dated(memory: Memory) -> Memory:
    """A line that someone typed may hold nothing but its text."""
    at = memory.said_at or time.time()
    return memory.but(said_at=at, sources=memory.sources or (MemorySource(tool="import", at=at),))


def _merged(known: Memory, incoming: Memory) -> Memory:
    if incoming.updated_at > known.updated_at:
        return incoming.with_sources(known.sources)
    return known.with_sources(incoming.sources)


def _check_chains(lines: Mapping[int, Memory], memories: Mapping[str, Memory]) -> None:
    sound: set[str] = set()
    for number, start in lines.items():
        memory, seen = memories[start.id], set()
        while memory.replaced and memory.id not in sound:
            if memory.id in seen:
                raise _refused(number, f"{memory.id} would replace itself, in a cycle.")
            if memory.replaced.by not in memories:
                raise _refused(number, f"Its successor {memory.replaced.by} is missing.")
            seen.add(memory.id)
            memory = memories[memory.replaced.by]
        sound |= seen


def _with_standing_links(memories: Mapping[str, Memory]) -> list[Memory]:
    """A link stands only while both sides are active, and a conflict only if both record it."""

    def active(memory: Memory, ids: tuple[str, ...]) -> list[Memory]:
        others = (memories[name] for name in dict.fromkeys(ids) if name in memories)
        return [m for m in others if not (m is memory or m.replaced or memory.replaced)]

    return [
        m.but(
            conflicts=tuple(o.id for o in active(m, m.conflicts) if m.id in o.conflicts),
            maybe_replaced_by=tuple(other.id for other in active(m, m.maybe_replaced_by)),
        )
        if m.conflicts or m.maybe_replaced_by
        else m
        for m in memories.values()
    ]
