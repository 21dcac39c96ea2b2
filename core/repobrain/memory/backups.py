"""Copies of one memory graph in files, current as of the last acknowledged write.

A file is an export, to which each write appends its memories and then a line with the version.
"""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from repobrain.memory.records import Memory
from repobrain.system.home import write_private

KEPT = 7
_ROTATE_SECONDS = 86400
_LAST_LINE = re.compile(rb'\{"version": (\d+), "begun": (\d+)\}\n\Z')


class Backups:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._current = folder / "current.jsonl"

    def files(self) -> list[Path]:
        """Newest first."""
        earlier = sorted(self.folder.glob("until-*.jsonl"), reverse=True)
        return [path for path in (self._current, *earlier) if path.exists()]

    def version(self) -> int:
        """Of the last write that the current file holds whole."""
        if mark := self._mark():
            return mark[0]
        return max((version for version, _ in _writes(self._current)), default=0)

    def can_append(self, version: int) -> bool:
        """Whether the current file is whole, recent and at that version."""
        mark = self._mark()
        return mark is not None and mark[0] >= version and time.time() - mark[1] < _ROTATE_SECONDS

    def append(self, memories: Iterable[Memory], version: int) -> None:
        begun = (self._mark() or (0, 0))[1]
        with self._current.open("ab") as file:
            file.write(_encoded(memories, version, begun))
            file.flush()
            os.fsync(file.fileno())

    def rotate(self, memories: Iterable[Memory], version: int) -> None:
        """Start a new file with everything, and keep the last few."""
        for folder in (self.folder.parent.parent, self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, exist_ok=True)
        if self._current.exists():
            name = f"until-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{version}.jsonl"
            write_private(self.folder / name, self._current.read_bytes())
        write_private(self._current, _encoded(memories, version, int(time.time())))
        for old in self.files()[KEPT:]:
            old.unlink()

    def latest(self) -> list[Memory]:
        """Each memory's last state, from the newest file that has any."""
        return next(filter(None, map(read, self.files())), [])

    def erase(self, ids: Set[str] | None) -> None:
        """Take those memories, or with None all, out of every file."""
        for draft in self.folder.glob(".*.jsonl.*"):  # left by a crash
            draft.unlink()
        for path in self.files():
            if ids is None:
                path.unlink()
                continue
            version = max((version for version, _ in _writes(path)), default=0)
            kept = [without(memory, ids) for memory in read(path) if memory.id not in ids]
            write_private(path, _encoded(kept, version, int(time.time())))

    def _mark(self) -> tuple[int, int] | None:
        try:
            with self._current.open("rb") as file:
                file.seek(max(os.fstat(file.fileno()).st_size - 80, 0))
                found = _LAST_LINE.search(file.read())
        except FileNotFoundError:
            return None
        return (int(found[1]), int(found[2])) if found else None


def without(memory: Memory, ids: Set[str]) -> Memory:
    """With no link to those memories. A link's reason may quote them."""
    orphaned = memory.replaced is not None and memory.replaced.by in ids
    conflicts = tuple(other for other in memory.conflicts if other not in ids)
    newer = tuple(other for other in memory.maybe_replaced_by if other not in ids)
    replaced = None if orphaned else memory.replaced
    return memory.but(replaced=replaced, conflicts=conflicts, maybe_replaced_by=newer)


def read(path: Path) -> list[Memory]:
    return [*{memory.id: memory for _, write in _writes(path) for memory in write}.values()]


def _writes(path: Path) -> Iterator[tuple[int, list[Memory]]]:
    """A write that a crash cut short was never acknowledged, and is left out."""
    pending: list[Memory] = []
    with suppress(FileNotFoundError), path.open("rb") as lines:
        for line in lines:
            if mark := _LAST_LINE.match(line):
                yield int(mark[1]), pending
                pending = []
            else:
                with suppress(ValidationError):
                    pending.append(Memory.model_validate_json(line))


def _encoded(memories: Iterable[Memory], version: int, begun: int) -> bytes:
    lines = [memory.model_dump_json() for memory in memories]
    return "\n".join([*lines, json.dumps({"version": version, "begun": begun}), ""]).encode()
