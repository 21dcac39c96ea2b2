"""Tables that map a key to a dotted name: whoever names the key uses that entry, and no other."""

from __future__ import annotations

import re
from collections.abc import Sequence

from repobrain.model.ids import file_id, kind_of, path_of
from repobrain.queries.calls import CallGraph
from repobrain.queries.reader import Step
from repobrain.queries.spelling import spelled_in, text_in

_ENTRY = re.compile(r"""["'](\w{3,})["']\s*:\s*[\[(]?["'][\w.:]+["']""")


def by_key(calls: CallGraph, uses: Sequence[Step]) -> Sequence[Step]:
    """The uses, with the readers of an entry in the place of its whole table."""
    if not any(step.how == "string" for step in uses):
        return uses
    return [each for step in uses for each in _readers(calls, step) or [step]]


def _readers(calls: CallGraph, step: Step) -> list[Step]:
    """Empty unless every key of the entry is named by the table's file or its importers."""
    if step.how != "string" or kind_of(step.source) != "variable":
        return []
    file, (table,) = file_id(path := path_of(step.source)), calls.reader.nodes([step.source])
    name = calls.reader.node(step.target)["name"]
    lines = text_in(calls.reader, path).split("\n")[table["line"] - 1 : table["end_line"]]
    entries = [_ENTRY.findall(line) for line in lines if re.search(rf"\b{re.escape(name)}\b", line)]
    if not entries or not all(entries):
        return []
    keys = {key for entry in entries for key in entry}
    paths = [path, *(path_of(importer.source) for importer in calls.users([file])[file])]
    found = [
        match
        for match in spelled_in(calls.reader, paths, keys)
        if match.owner != step.source
        and re.search(rf"""(?:\.|[\[(]["']){match.word}\b""", match.text)
    ]
    if {match.word for match in found} != keys:
        return []
    return [Step(match.owner, "USES", step.target, "name", match.line) for match in found]
