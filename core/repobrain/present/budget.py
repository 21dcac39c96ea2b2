"""Fitting sections to a budget: the first rows of every section before the later rows of any."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from repobrain.present.sections import Section, statement
from repobrain.present.spans import aside

# Errs on the high side of what models' tokenizers count.
_TOKEN = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,3}|\d{1,3}|\n *|[!-/:-@\[-`{-~]{1,2}|\S")

Printer = Callable[[Sequence[Section]], str]


class Budget(NamedTuple):
    """The most that a text may take, with the note that ends a cut one. 0 is no limit."""

    tokens: int = 0
    lines: int = 0
    characters: int = 0
    note: str = "Some is left out."


class _Extent(NamedTuple):
    tokens: int
    lines: int
    characters: int

    def plus(self, other: _Extent) -> _Extent:
        return _Extent(*(a + b for a, b in zip(self, other, strict=True)))

    def minus(self, other: _Extent) -> _Extent:
        return _Extent(*(a - b for a, b in zip(self, other, strict=True)))

    def fits(self, budget: Budget) -> bool:
        limits = (budget.tokens, budget.lines, budget.characters)
        return all(size <= limit for size, limit in zip(self, limits, strict=True) if limit)


def tokens_in(text: str) -> int:
    return max(len(_TOKEN.findall(text)), -(-len(text) // 4))


def within_both(first: Budget | None, second: Budget | None) -> Budget | None:
    """The lower of each limit, with the first one's note."""
    if first is None or second is None:
        return first or second
    return Budget(
        tokens=_lower(first.tokens, second.tokens),
        lines=_lower(first.lines, second.lines),
        characters=_lower(first.characters, second.characters),
        note=first.note,
    )


def _lower(a: int, b: int) -> int:
    return min(a, b) if a and b else a or b


def fitted(sections: Sequence[Section], budget: Budget | None, printer: Printer) -> list[Section]:
    """The sections, with as many rows as fit in the printer's text."""

    def size_of(some: Sequence[Section]) -> _Extent:
        text = printer(some) + "\n"
        return _Extent(tokens_in(text), text.count("\n"), len(text))

    if budget is None or size_of(sections).fits(budget):
        return list(sections)
    note = statement(aside(budget.note))
    taken = _take_rows(sections, budget, size_of, size_of([note]))
    while True:
        cut = [_first_rows(section, taken.count(at)) for at, section in enumerate(sections)]
        # Rows were measured alone, and aligning them may have made them wider.
        if not taken or size_of([*cut, note]).fits(budget):
            return [*cut, note]
        taken.pop()


def _take_rows(
    sections: Sequence[Section],
    budget: Budget,
    size_of: Callable[[Sequence[Section]], _Extent],
    used: _Extent,
) -> list[int]:
    """The section of each row that fits, by rank. A section ends at its first row that does not."""
    ranked = sorted(
        (section.rank + number * section.step, at, number)
        for at, section in enumerate(sections)
        for number in range(len(section.rows))
    )
    taken: list[int] = []
    full: set[int] = set()
    for _, at, number in ranked:
        if at in full:
            continue
        section = sections[at]
        opening = _first_rows(section, 1)
        cost = size_of([opening])
        if number:
            pair = opening._replace(rows=[section.rows[0], section.rows[number]])
            cost = size_of([pair]).minus(cost)
        if used.plus(cost).fits(budget):
            used = used.plus(cost)
            taken.append(at)
        else:
            full.add(at)
    return taken


def _first_rows(section: Section, kept: int) -> Section:
    if kept == len(section.rows):
        return section
    return section._replace(rows=section.rows[:kept], more="")  # the budget's note says how
