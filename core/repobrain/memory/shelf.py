"""A checkout's shared records, as they are in its working tree.

They are not taken from the code graph, which may be missing, or behind just after a pull.
"""

from __future__ import annotations

import os
import posixpath
import threading
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from repobrain.ingest.decisions.documents import is_rule_file, may_hold_decisions
from repobrain.ingest.decisions.found import DecisionReplacement
from repobrain.ingest.decisions.marks import OPENING
from repobrain.ingest.decisions.records import Record, read_records
from repobrain.ingest.decisions.succession import replacements
from repobrain.memory.records import Subject
from repobrain.model.ids import kind_of, path_of
from repobrain.model.kinds import CODE_KINDS
from repobrain.system import git

DEFAULT_FOLDER = "docs/decisions"
SUFFIX = 4  # characters of the memory's id, with which a record's name ends
# A person's id is an address, and the text itself names a commit or a pull request.
LINKED_KINDS = (*CODE_KINDS, "folder", "name")
_LARGEST_RECORD = 1 << 18
_MOST_KEPT = 16  # checkouts

Stamp = tuple[int, int, int] | None


class Shelf:
    """The shared records, with the others that they may replace or be replaced by."""

    def __init__(self, records: Sequence[Record] = ()) -> None:
        self.by_memory: dict[str, Record] = {}
        self.by_id: dict[str, Record] = {}
        for record in sorted(records, key=_is_renamed):
            if record.mark and record.mark.memory in self.by_memory:
                # Someone began a new record from a copy of this one.
                record = record._replace(mark=None, found=record.found._replace(memory=""))
            elif record.mark:
                self.by_memory[record.mark.memory] = record
            self.by_id[record.found.id] = record
        self.replacements = replacements(list(self.by_id.values()))
        self._replaced = {each.old: each for each in self.replacements if not each.partly}
        # The ids of the memories that do not hold in this checkout.
        self.outdated = frozenset(
            name
            for name, record in self.by_memory.items()
            if self.is_retired(record) or record.found.state == "rejected"
        )

    def replacement(self, record: Record) -> DecisionReplacement | None:
        return self._replaced.get(record.found.id)

    def is_retired(self, record: Record) -> bool:
        return record.found.superseded or record.found.id in self._replaced


class _Reading(NamedTuple):
    shelf: Shelf
    stamps: dict[str, Stamp]  # of all that it was read from


_readings: OrderedDict[Path, _Reading] = OrderedDict()
_guard = threading.Lock()


def shelf_of(root: Path) -> Shelf:
    """Searched for again only when git's index, a record or a folder of records has changed."""
    known = _readings.get(root)
    if known is None or any(_stamp(place) != stamp for place, stamp in known.stamps.items()):
        known = _read(root)
    with _guard:
        _readings[root] = known
        _readings.move_to_end(root)
        while len(_readings) > _MOST_KEPT:
            _readings.popitem(last=False)
    return known.shelf


def drop_shelf(root: Path) -> None:
    """After a record was written, maybe into a folder that held none."""
    with _guard:
        _readings.pop(root, None)


def records_at(root: Path, path: str) -> Sequence[Record]:
    """None for a link, or for a place outside the checkout."""
    place = os.path.join(root, path)
    if "\0" in path or not may_hold_decisions(path) or is_rule_file(path):
        return ()
    is_inside = os.path.realpath(place) == place and Path(place).is_relative_to(root)
    return _parsed(place, path, _stamp(place)) if is_inside and os.path.isfile(place) else ()


def links_of(record: Record) -> tuple[Subject, ...]:
    found = []
    for link in record.mark.links if record.mark else ():
        with suppress(ValidationError):
            found.append(Subject.model_validate(link))
    return tuple(filter(_is_sound, found))


def _is_sound(link: Subject) -> bool:
    is_plain = f"{link.id}{link.name}".isprintable() and 0 <= link.algorithm < 2**31
    return is_plain and kind_of(link.id) in LINKED_KINDS


def _read(root: Path) -> _Reading:
    # Stamps come before what they stand for, so that a change meanwhile is seen the next time.
    index = git.ask(root, "rev-parse", "--git-path", "index")
    stamps = _stamps(root, [index or ".git", DEFAULT_FOLDER])
    search = ("grep", "-lzIF", "--untracked", "-e", OPENING, "--", ":(icase)*.md")
    marked = git.ask(root, "--no-literal-pathspecs", *search).split("\0")[:-1] if index else []
    folders = {DEFAULT_FOLDER, *map(posixpath.dirname, marked)}
    stamps |= _stamps(root, folders)
    paths = {path for folder in folders for path in _documents_in(root, folder)}
    stamps |= _stamps(root, paths)
    records = [record for path in sorted(paths) for record in records_at(root, path)]
    marks = [record.mark for record in records if record.mark]
    older = {path_of(old.record).partition("#")[0] for mark in marks for old in mark.replaces}
    stamps |= _stamps(root, older - paths)
    records += [record for path in sorted(older - paths) for record in records_at(root, path)]
    return _Reading(Shelf(records if marks else ()), stamps)


def _documents_in(root: Path, folder: str) -> list[str]:
    try:
        paths = (posixpath.join(folder, name) for name in os.listdir(root / folder))
    except OSError:
        return []
    return [path for path in paths if path.isprintable() and may_hold_decisions(path)]


@lru_cache(maxsize=4096)
def _parsed(place: str, path: str, stamp: Stamp) -> Sequence[Record]:
    try:
        with open(place, "rb") as file:
            content = file.read(_LARGEST_RECORD + 1)
    except OSError:
        return ()
    return read_records(path, content) if len(content) <= _LARGEST_RECORD else ()


def _is_renamed(record: Record) -> bool:
    suffix = record.found.memory[1 : 1 + SUFFIX].lower()
    return not record.found.path.endswith(f"-{suffix}.md")


def _stamps(root: Path, paths: Iterable[str]) -> dict[str, Stamp]:
    places = (os.path.join(root, path) for path in paths)
    return {place: _stamp(place) for place in places}


def _stamp(place: str) -> Stamp:
    try:
        status = os.stat(place)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
