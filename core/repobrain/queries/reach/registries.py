"""Tables that map a key to a dotted name: whoever names the key uses that entry, and no other."""

from __future__ import annotations

import re
from collections.abc import Sequence

from repobrain.model.ids import SymbolId, file_id, kind_of, path_of
from repobrain.queries.files import text_in
from repobrain.queries.reach.calls import CallGraph, owner_of
from repobrain.queries.reader import Step
from repobrain.queries.texts import texts_of

_ENTRY = re.compile(r"""["'](\w{3,})["']\s*:\s*[\[(]?["'][\w.:]+["']""")


class Registries:
    """For one answer, in which each file's text is read once."""

    def __init__(self, calls: CallGraph) -> None:
        self._calls = calls
        self._entries: dict[str, str] = {}

    def by_key(self, uses: Sequence[Step]) -> Sequence[Step]:
        """The uses, with the readers of an entry in the place of its whole table."""
        if not any(step.how == "string" for step in uses):
            return uses
        return [each for step in uses for each in self._readers(step) or [step]]

    def _entries_in(self, path: str) -> str:
        """The lines of a file that hold an entry."""
        if path not in self._entries:
            text = text_in(self._calls.reader, path)
            lines = text.split("\n") if _ENTRY.search(text) else []
            self._entries[path] = "\n".join(filter(_ENTRY.search, lines))
        return self._entries[path]

    def _readers(self, step: Step) -> list[Step]:
        if step.how != "string" or kind_of(step.source) != "variable":
            return []
        reader, path = self._calls.reader, path_of(step.source)
        if not (entries := self._entries_in(path)):
            return []
        name = SymbolId.parse(step.target).name or path_of(step.target).rpartition("/")[2]
        if name not in entries:
            return []
        table = reader.node(step.source)
        lines = text_in(reader, path).split("\n")[table["line"] - 1 : table["end_line"]]
        return _readers(self._calls, step, name, lines)


def _readers(calls: CallGraph, step: Step, name: str, lines: Sequence[str]) -> list[Step]:
    """Empty unless every key of the entry is named by the table's file or its importers."""
    file = file_id(path := path_of(step.source))
    entries = [_ENTRY.findall(line) for line in lines if re.search(rf"\b{re.escape(name)}\b", line)]
    if not entries or not all(entries):
        return []
    keys = {key for entry in entries for key in entry}
    paths = [path, *(path_of(importer.source) for importer in calls.users([file])[file])]
    texts = texts_of(calls.reader)
    found = [
        line
        for path in dict.fromkeys(paths)
        for key in sorted(keys)
        for line in texts.lines_in(path, key)
        if re.search(rf"""(?:\.|[\[(]["']){key}\b""", line.text)
    ]
    spans = calls.spans({line.path for line in found})
    owners = {line: owner_of(line.path, line.number, spans[line.path]) for line in found}
    found = [line for line in found if owners[line] != step.source]
    if {line.word for line in found} != keys:
        return []
    return [Step(owners[line], "USES", step.target, "name", line.number) for line in found]
