"""The account that an answer gives of a name's spellings, so that a search finds no more."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TypeVar

from repobrain.model.results.questions import Caller, Folder, Use
from repobrain.queries.reach.spellings import Place, Sought, Spellings, ruled_out
from repobrain.text.wording import counted, listed

Entry = TypeVar("Entry", Caller, Use)


class Account:
    """Each place is in an entry of the answer's other lists, a text match, or ruled out."""

    def __init__(
        self, spellings: Spellings, places: Sequence[Place], in_answer: Collection[str]
    ) -> None:
        """`in_answer` holds the ids that those other lists have."""
        self._spellings = spellings
        self._lines: defaultdict[str, set[int]] = defaultdict(set)
        explained = [p for p in places if p.is_explained and p.owner in in_answer]
        for place in explained:
            self._lines[place.owner].add(place.line.number)
        # Two changed definitions may have one name, and then a line is sought for both.
        settled = {place.line for place in explained}
        rest = [place for place in places if place.line not in settled]
        matches = [place for place in rest if place.is_open or place.is_explained]
        settled |= {place.line for place in matches}
        others = {place.line: place for place in rest if place.line not in settled}
        self.text_matches = spellings.text_matches(matches)
        self.ruled_out = ruled_out(others.values())

    def with_lines(self, entries: list[Entry]) -> list[Entry]:
        for entry in entries:
            if lines := self._lines.get(entry["id"]):
                entry["spelled_on"] = sorted(lines)
        return entries

    def by_folder(self, names: Collection[Sought]) -> list[Folder]:
        return self._spellings.by_folder(names)

    def blind_spots(self, names: Collection[Sought]) -> list[str]:
        spots = []
        common = {s.name: paths for s, paths in self._spellings.common.items() if s in names}
        if common:
            some = [f"`{name}` ({counted(len(paths), 'file')})" for name, paths in common.items()]
            spots.append(
                f"Too common to follow, and so only counted: {listed(some[:3], len(some))}. "
                "`--limit 0` reads them all."
            )
        if names and (large := self._spellings.texts.too_large()):
            spots.append(f"Only the start of {listed(large[:3], len(large))} was searched.")
        return spots
