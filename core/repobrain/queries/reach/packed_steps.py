"""All edges of some types, packed as numbers. A walk unpacks only those that it follows."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from repobrain.queries.reader import Step

_FIELDS = 3  # numbers to an edge: its source, its manner and its line


class EdgeGroup(NamedTuple):
    """The edges of one type and one `how`, as columns. Ends are the database's own numbers."""

    type: str
    how: str
    sources: Sequence[int]
    targets: Sequence[int]
    lines: Sequence[int]


class Packed(NamedTuple):
    ids: Mapping[int, str]
    manners: list[tuple[str, str]]  # each a type and a `how`
    by_target: dict[str, bytes]


def pack(ids: Mapping[int, str], groups: Iterable[EdgeGroup]) -> Packed:
    manners = []
    numbers: defaultdict[int, array[int]] = defaultdict(partial(array, "I"))
    for manner, group in enumerate(groups):
        manners.append((group.type, group.how))
        for source, target, line in zip(group.sources, group.targets, group.lines, strict=True):
            numbers[target].extend((source, manner, line))
    return Packed(ids, manners, {ids[target]: each.tobytes() for target, each in numbers.items()})


class StepsInto(dict[str, Sequence[Step]]):
    """The steps into any node, by its id: those of `relinked`, or else the packed ones."""

    def __init__(self, packed: Packed, relinked: Mapping[str, Sequence[Step]]) -> None:
        super().__init__(relinked)
        self.packed, self.relinked = packed, relinked

    def __missing__(self, target: str) -> Sequence[Step]:
        ids, manners, by_target = self.packed
        numbers = array("I", by_target.get(target, b""))
        steps = []
        for at in range(0, len(numbers), _FIELDS):
            kind, how = manners[numbers[at + 1]]
            steps.append(Step(ids[numbers[at]], kind, target, how, numbers[at + 2]))
        self[target] = found = tuple(sorted(steps))
        return found

    def updated(self, relinked: Mapping[str, Sequence[Step]]) -> StepsInto:
        """A copy, since an answer may still be reading this one."""
        copy = StepsInto(self.packed, {**self.relinked, **relinked})
        copy.update(self | dict(relinked))
        return copy
