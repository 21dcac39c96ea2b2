"""Printing a result's sections on a terminal: coloured, linked, aligned and wrapped."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import assert_never

from repobrain.cli.terminal import Part, Styled, Terminal, dim
from repobrain.present.budget import Budget, fitted
from repobrain.present.sections import Columns, FactLine, Listing, Paragraph, Row, Section
from repobrain.present.spans import Cell, Role, spans_of

_STYLES: dict[Role, str] = {
    "plain": "",
    "strong": "1",
    "aside": "2",
    "place": "2",
    "bad": "31",
    "good": "32",
    "doubt": "33",
    "reference": "36",
}
_INDENT = "  "
_TAB = 4


def print_sections(
    terminal: Terminal, sections: Iterable[Section], budget: Budget | None = None
) -> None:
    def as_printed(some: Sequence[Section]) -> str:
        return terminal.rehearse(lambda scratch: _print(scratch, some))

    _print(terminal, fitted([*sections], budget, as_printed))


def styled(cell: Cell) -> list[Styled]:
    return [Styled(span.text, _STYLES[span.role], span.url) for span in spans_of(cell, "people")]


def _print(terminal: Terminal, sections: Iterable[Section]) -> None:
    follows_title = False
    for section in sections:
        if not any(map(_is_shown, section.rows)):
            continue
        title = [part if part.style else part._replace(style="1") for part in styled(section.title)]
        if title:
            terminal.gap()
            terminal.line(*title, " ", *styled(section.remark))
        elif follows_title:
            terminal.gap()
        follows_title = bool(title)
        indent = _INDENT if title else ""
        header = [section.header] if section.header else []
        _rows(terminal, [*header, *section.rows], indent)
        terminal.more(len(section.rows), section.total, section.more)
        _rows(terminal, section.footer, indent)


def _is_shown(row: Row) -> bool:
    match row:
        case Columns() | FactLine():
            return bool(styled(row.cells))
        case Paragraph():
            return bool(styled(row.text))
        case Listing():
            return bool(row.lines)
        case _:
            assert_never(row)


def _rows(terminal: Terminal, rows: Iterable[Row], indent: str) -> None:
    for kind, run in groupby(filter(_is_shown, rows), type):
        alike = list(run)
        if kind is Columns:
            terminal.table(_table(row for row in alike if isinstance(row, Columns)), indent)
        elif kind is Listing:
            _source(terminal, [row for row in alike if isinstance(row, Listing)])
        for row in alike:
            if isinstance(row, FactLine):
                terminal.line(indent, *_facts(row))
            elif isinstance(row, Paragraph):
                own_indent = indent + 2 * _INDENT if row.is_nested else indent
                terminal.paragraph(styled(row.text), own_indent)
                _rows(terminal, row.details, own_indent + _INDENT)


def _table(rows: Iterable[Columns]) -> Iterator[list[list[Part]]]:
    for row in rows:
        yield [[*styled(cell)] for cell in row.cells]
        if below := styled(row.below):
            yield [*([] for _ in row.cells[1:]), [*below]]


def _facts(row: FactLine) -> list[Part]:
    parts: list[Part] = []
    for fact in filter(None, map(styled, row.cells)):
        parts += [dim(" · "), *fact] if parts else fact
    return parts


def _source(terminal: Terminal, listings: Sequence[Listing]) -> None:
    last = listings[-1]
    width = len(str(last.first_line + len(last.lines) - 1))
    for listing in listings:
        for number, line in enumerate(listing.lines, listing.first_line):
            margin = f"{number:>{width}}  " if listing.first_line else ""
            terminal.line(_INDENT, dim(margin), line.expandtabs(_TAB))
