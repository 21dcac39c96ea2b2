"""Sections and their rows: what a presenter makes of a result."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from repobrain.present.spans import Cell, Span, aside, for_people
from repobrain.text.wording import HOW_TO_SEE_ALL

FIRST = -math.inf  # the rank of what every budget keeps first


class Columns(NamedTuple):
    """Cells that a terminal aligns with those of the rows around them."""

    cells: Sequence[Cell]
    below: Cell = ""  # a second line, under the last column


class FactLine(NamedTuple):
    """Short facts on one line."""

    cells: Sequence[Cell]


class Paragraph(NamedTuple):
    """Text that a terminal wraps, with its details indented below. A model gets one line."""

    text: Cell
    details: Sequence[Row] = ()
    is_nested: bool = False  # it belongs to the row before


class Listing(NamedTuple):
    """Lines of source. They are numbered, unless `first_line` is 0."""

    lines: Sequence[str]
    first_line: int


Row = Columns | FactLine | Paragraph | Listing


class Section(NamedTuple):
    """A list of rows, best first. One without rows is not printed.

    Row N has the rank `rank + N * step`, and a budget keeps the rows of the lowest ranks.
    """

    title: Cell
    rows: Sequence[Row]
    remark: Cell = ""  # beside the title
    total: int = 0  # how many rows there were before a limit cut them
    more: str = HOW_TO_SEE_ALL  # how a person gets the others
    header: Columns | None = None  # the names of the columns, for a person
    footer: Sequence[Row] = ()
    rank: float = 0
    step: float = 1


def statement(*text: Cell) -> Section:
    """One line without a title, such as what the result is about or that nothing was found."""
    return Section("", [Paragraph(text)], rank=FIRST)


def tip(text: str) -> Section:
    """A closing line for a person, on what to type next."""
    return Section("", [Paragraph(for_people(aside(text)))])


def count(total: int, remark: str = "") -> list[Span]:
    """A list's length, as its remark. A model is told it only where the list is cut."""
    return for_people(aside(f"{total:,}, {remark}" if remark else f"{total:,}"))
