"""Where a repository keeps its decision records, and how it names and lays them out."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple

from repobrain.ingest.decisions.documents import may_hold_decisions
from repobrain.ingest.decisions.filing import filing_of, is_dated
from repobrain.memory.shelf import DEFAULT_FOLDER, records_at, shelf_of
from repobrain.memory.staleness import Code
from repobrain.text.decoding import decode
from repobrain.text.front_matter import read_front_matter

_TRIED = 3  # of a folder's last files, for one that is a record
_NUMBERED_NAME = re.compile(r"(?P<lead>\D*)(?P<digits>\d+)(?P<gap>[-_]?)")
_NUMBERED_TITLE = re.compile(
    r"^# (?P<lead>(?:[A-Za-z]{2,8}[- ]?)?)(?P<digits>\d{1,5})(?P<gap>[.:]? (?:[-–—] )?)",
    re.MULTILINE,
)
_STATUS_SECTION = re.compile(r"^(?:#+ *)?status\s*$", re.IGNORECASE | re.MULTILINE)

Layout = Literal["sections", "list", "front matter"]  # of the status: Nygard's, MADR 2 and MADR 3


class RecordStyle(NamedTuple):
    """That of the next record."""

    folder: str = DEFAULT_FOLDER
    name_prefix: str = "{day}-"  # by date, so that two branches never give one number twice
    title_prefix: str = ""
    layout: Layout = "list"
    decision_heading: str = "Decision"
    context_heading: str = "Context"


def style_in(code: Code) -> RecordStyle:
    """As the last record in the folder that holds the most."""
    shared = {record.found.path for record in shelf_of(code.root).by_memory.values()}
    folders = defaultdict(list)
    for path in filter(may_hold_decisions, code.files):
        filing = filing_of(path)
        if (
            path in shared
            or (filing.is_among_records and not filing.is_template)
            or filing.is_in_series
        ):
            folders[filing.folder].append(path)
    for folder, paths in sorted(folders.items(), key=lambda each: (-len(each[1]), each[0])):
        paths.sort(key=lambda path: (filing_of(path).number or 0, path), reverse=True)
        if model := next((path for path in paths[:_TRIED] if _is_one_record(code.root, path)), ""):
            text = decode(code.read(model) or b"").replace("\r\n", "\n")
            return _like(folder, model, text, (filing_of(paths[0]).number or 0) + 1)
    return RecordStyle()


def _is_one_record(root: Path, path: str) -> bool:
    return any(not record.heading for record in records_at(root, path))


def _like(folder: str, path: str, text: str, number: int) -> RecordStyle:
    filing = filing_of(path)
    name_prefix = title_prefix = ""
    if is_dated(filing.name):
        name_prefix = "{day}-" if filing.name[4:5] == "-" else "{digits}-"
    elif filing.number is not None and (named := _NUMBERED_NAME.match(filing.name)):
        name_prefix = _numbered(named, number) + (named["gap"] or "-")
        if titled := _NUMBERED_TITLE.search(text):
            title_prefix = _numbered(titled, number) + titled["gap"]
    layout: Layout = "sections" if _STATUS_SECTION.search(text) else "list"
    is_madr = "decision outcome" in text.lower()
    return RecordStyle(
        folder=folder,
        name_prefix=name_prefix,
        title_prefix=title_prefix,
        layout="front matter" if "status" in read_front_matter(text) else layout,
        decision_heading="Decision Outcome" if is_madr else "Decision",
        context_heading="Context and Problem Statement" if is_madr else "Context",
    )


def _numbered(model: re.Match[str], number: int) -> str:
    return model["lead"] + str(number).zfill(len(model["digits"]))
