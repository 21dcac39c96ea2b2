"""Writing to a terminal. All text passes through here, so none can carry control sequences."""

from __future__ import annotations

import copy
import io
import os
import shutil
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TextIO

from repobrain.text.controls import printable
from repobrain.text.wording import HOW_TO_SEE_ALL

_WIDEST_PROSE = 100
_NARROWEST_LAST_COLUMN = 30


class Styled(NamedTuple):
    text: str
    style: str = ""
    url: str = ""


Part = str | Styled
Cell = Part | list[Part]


def _styled(code: str) -> Callable[[str], Styled]:
    return lambda text: Styled(text, code)


bold, dim, red, green, yellow, cyan = map(_styled, ("1", "2", "31", "32", "33", "36"))


def link(part: Part, url: str | None) -> Styled:
    return _span(part)._replace(url=url or "")


def clean(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


class Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.interactive = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._decorated = self.interactive and not os.environ.get("NO_COLOR")
        self.width = shutil.get_terminal_size().columns if self.interactive else _WIDEST_PROSE
        self._started = False

    def line(self, *parts: Part) -> None:
        self._started = True
        print("".join(map(self._encode, parts)).rstrip(), file=self._stream, flush=True)

    def heading(self, title: str, *remark: Part) -> None:
        self.gap()
        self.line(bold(title), " ", *remark)

    def gap(self) -> None:
        """An empty line, unless nothing is printed yet."""
        if self._started:
            self.line()

    def rehearse(self, write: Callable[[Terminal], None]) -> str:
        """The text that `write` would print here, without its colours and links."""
        scratch, text = copy.copy(self), io.StringIO()
        scratch._stream, scratch._decorated = text, False
        write(scratch)
        return text.getvalue().removesuffix("\n")

    def prose(self, text: str, indent: str = "", style: str = "") -> None:
        self.paragraph([Styled(text, style)], indent)

    def paragraph(self, parts: Sequence[Styled], indent: str = "") -> None:
        """Wrapped as one text, in which each part keeps its style."""
        parts = [part._replace(text=printable(part.text).replace("\t", " ")) for part in parts]
        text = "".join(part.text for part in parts)
        end = 0
        for line in self.wrapped(text, len(indent)):
            words = line.lstrip(" ")
            start = text.index(words, end)
            end = start + len(words)
            self.line(indent, line.removesuffix(words), *_between(parts, start, end))

    def wrapped(self, text: str, indent: int = 0) -> list[str]:
        """Wrapped on a terminal; left whole for a pipe, where a phrase should be findable."""
        if not self.interactive:
            return text.split("\n")
        width = max(min(self.width, _WIDEST_PROSE) - indent, 20)
        wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
        lines = []
        for paragraph in text.split("\n"):
            wrapper.subsequent_indent = " " * (len(paragraph) - len(paragraph.lstrip(" -*")))
            lines += wrapper.wrap(paragraph) or [""]
        return lines

    def table(self, rows: Iterable[Sequence[Cell]], indent: str = "  ") -> None:
        """Aligned columns. On a terminal the last one is cut to fit."""
        table = [[cell if isinstance(cell, list) else [cell] for cell in row] for row in rows]
        widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
        room = self.width - len(indent) - sum(width + 2 for width in widths[:-1] if width)
        for row in table:
            parts: list[Part] = [indent]
            for cell, width in zip(row[:-1], widths, strict=False):
                parts += [*cell, " " * (width - _width(cell) + 2 if width else 0)]
            fits = not self.interactive or _width(row[-1]) <= room
            last = row[-1] if fits else _cut(row[-1], max(room, _NARROWEST_LAST_COLUMN))
            self.line(*parts, *last)

    def more(self, shown: int, total: int, how: str = HOW_TO_SEE_ALL) -> None:
        if total > shown:
            self.line(dim(f"  … {total - shown:,} more{'; ' if how else ''}{how}"))

    def _encode(self, part: Part) -> str:
        text, style, url = _span(part)
        text = clean(text)
        if self._decorated and style:
            text = f"\x1b[{style}m{text}\x1b[0m"
        if self._decorated and url:
            text = f"\x1b]8;;{clean(url)}\x1b\\{text}\x1b]8;;\x1b\\"
        return text


def _span(part: Part) -> Styled:
    return Styled(part) if isinstance(part, str) else part


def _width(parts: Sequence[Part]) -> int:
    text = "".join(_span(part).text for part in parts)
    if text.isascii():
        return len(text)
    visible = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def _between(parts: Sequence[Styled], start: int, end: int) -> Iterator[Styled]:
    """The parts of the characters from `start` to `end`."""
    at = 0
    for part in parts:
        if text := part.text[max(start - at, 0) : max(end - at, 0)]:
            yield part._replace(text=text)
        at += len(part.text)


def _cut(parts: Sequence[Part], room: int) -> list[Part]:
    kept: list[Part] = []
    for span in map(_span, parts):
        if len(span.text) >= room:
            return [*kept, span._replace(text=span.text[: max(room - 1, 0)] + "…")]
        kept.append(span)
        room -= len(span.text)
    return kept
