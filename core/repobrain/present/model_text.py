"""Sections as short cited text, for a model. JSON would cost it five times the tokens."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from repobrain.present.sections import Columns, FactLine, Listing, Paragraph, Row, Section
from repobrain.present.spans import Cell, Span, spans_of
from repobrain.text.controls import printable


def model_text(sections: Sequence[Section]) -> str:
    return "\n".join(line for section in sections for line in _section(section))


def _section(section: Section) -> Iterator[str]:
    title = _cell(section.title)
    lines = [line for row in section.rows for line in _lines(row, "- " if title else "")]
    if not lines:
        return
    shown = len(section.rows)
    cut = f"{shown} of {section.total}" if section.total > shown else ""
    if title:
        remarks = _joined("; ", [_cell(section.remark), cut])
        yield f"{title} ({remarks}):" if remarks else f"{title}:"
    yield from lines
    if cut and not title:
        yield f"({cut})"
    for row in section.footer:
        yield from _lines(row, "")


def _lines(row: Row, bullet: str) -> list[str]:
    if isinstance(row, Listing):
        return _source(row)
    if isinstance(row, Paragraph) and row.is_nested:
        bullet = "  - "
    text = _row(row)
    return [bullet + text] if text else []


def _source(listing: Listing) -> list[str]:
    lines = [printable(line).rstrip() for line in listing.lines]
    if not listing.first_line:
        return lines
    return [f"{number} {line}".rstrip() for number, line in enumerate(lines, listing.first_line)]


def _row(row: Row) -> str:
    match row:
        case Columns():
            return _joined(": ", [_joined(" ", map(_cell, row.cells)), _cell(row.below)])
        case FactLine():
            return _joined(", ", map(_cell, row.cells))
        case Paragraph():
            return _joined(" ", [_cell(row.text), _joined("; ", map(_row, row.details))])
        case Listing():
            return _quoted("\n".join(row.lines))
        case _:
            assert_never(row)


def _cell(cell: Cell) -> str:
    return "".join(map(_span, spans_of(cell, "models"))).strip()


def _span(span: Span) -> str:
    if span.is_said:
        return _quoted(span.text)
    text = printable(span.text).replace("\n", " ")  # so that no name can start a row of its own
    if text.isspace():  # a terminal's gap
        return " "
    return f"({text})" if span.role == "place" else text


def _quoted(text: str) -> str:
    # Controls go first, as quoting would spell their escapes out.
    return json.dumps(printable(text), ensure_ascii=False)


def _joined(separator: str, texts: Iterable[str]) -> str:
    return separator.join(filter(None, texts))
