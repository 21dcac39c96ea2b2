"""A document's sections and blocks: Markdown, and what reStructuredText and AsciiDoc share with it.

A CommonMark parser would read only the first, takes 0.1 s to import, and is too slow for every
version of a file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from repobrain.text.fences import without_code
from repobrain.text.front_matter import Fields, read_front_matter, without_front_matter

_HEADING = re.compile(
    r"^[ \t]*+(?:(?P<marks>#{1,6}|={1,6})[ \t]++(?P<marked>\S.*)"
    r"|<h(?P<rank>[1-6])[^>]{0,300}>(?P<tagged>(?s:.){0,600}?)</h[1-6]>"
    r"|(?P<over>[=~*^#+`-]{3,}+[ \t]*+\n)?(?![-*+] |\||[=~*^#+`-]{3})(?P<underlined>.*\S)[ \t]*+\n"
    r"(?P<under>(?P<sign>[=~*^#+`-])(?P=sign){2,}+)[ \t]*+$)",
    re.MULTILINE,
)
_ANCHOR = re.compile(r"\{:? ?#[\w .:-]+\}$|\[\[[\w-]+\]\]$|</?a\b[^<>]*>")
_RULE = re.compile(r"([=~^*#+_-])\1{2,}")
_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)]|#\.) +(?:\[(?P<tick>[ xX])\] )?")
_LINK = re.compile(r"!?\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])")
_MARKUP = re.compile(
    r"\*\*|(?<=`)`|"
    r":[a-z]+:(?=`)| <[^<>\s]+>(?=`_)| <\w+:[\w.-]+>(?=`)|(?<=`)_+\B|</?(?:br|p|b|em)\b/?>"
)


class Block(NamedTuple):
    """A paragraph, a list item or a table's row, with its inline markup."""

    line: int
    kind: Literal["paragraph", "item", "row"]
    lines: tuple[str, ...]  # without indentation, and without an item's bullet and box
    ticked: bool | None = None  # of an item with a box

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.lines).split())


class Section(NamedTuple):
    """A heading, and the text up to the next one of any level."""

    heading: str  # with its inline markup; "" for what stands before the first
    level: int  # from 1; 0 without a heading
    line: int  # on which the body starts, which is the heading's last
    body: str

    def blocks(self) -> Iterator[Block]:
        """Without indented code, rules and directives."""
        for line, group in _groups(self.body.split("\n"), self.line):
            first, *rest = map(str.strip, group)
            if item := _ITEM.match(first):
                ticked = item["tick"] != " " if item["tick"] else None
                yield Block(line, "item", (first[item.end() :], *rest), ticked)
            elif not (group[0].startswith(("    ", "\t")) or first.startswith(".. ")):
                yield Block(line, "row" if first.startswith("|") else "paragraph", (first, *rest))


class Document(NamedTuple):
    fields: Fields  # of its front matter
    sections: list[Section]


def read_document(text: str) -> Document:
    return Document(read_front_matter(_normalised(text)), list(sections_of(visible_text(text))))


def visible_text(text: str) -> str:
    """Without front matter, fenced code and comments. Every line keeps its number."""
    return without_code(without_front_matter(_normalised(text)))


def sections_of(visible: str) -> Iterator[Section]:
    """The sections of a `visible_text`. The first has no heading."""
    styles: list[str] = []  # an underline's level is that of its first appearance
    heading, level, line, start = "", 0, 1, 0
    for found in _HEADING.finditer(visible):
        if _is_ruled_paragraph(found):
            continue
        yield Section(heading, level, line, visible[start : found.start()])
        written = found["marked"] or found["underlined"] or found["tagged"]
        heading = _ANCHOR.sub("", " ".join(written.split()).rstrip("# ")).strip()
        level = _level(found, styles)
        line += visible.count("\n", start, found.end())
        start = found.end()
    yield Section(heading, level, line, visible[start:])


def plain(text: str) -> str:
    """Without links and emphasis. Backticks stay, as they mark what is code."""
    return _MARKUP.sub("", _LINK.sub(r"\1", text)).strip()


def cells_of(row: Block) -> list[str]:
    return [cell.strip() for cell in row.text.removeprefix("|").removesuffix("|").split("|")]


def _normalised(text: str) -> str:
    return text.replace("\r\n", "\n").removeprefix("\ufeff")


def _is_ruled_paragraph(found: re.Match[str]) -> bool:
    """Whether a short line of dashes follows several lines of text, which are then no heading."""
    if found["over"] or found["sign"] != "-" or len(found["under"]) >= len(found["underlined"]):
        return False
    return bool(found.string[max(found.start() - 2, 0) : found.start()].strip())


def _level(found: re.Match[str], styles: list[str]) -> int:
    if found["sign"]:
        style = found["sign"] * (2 if found["over"] else 1)
        if style not in styles:
            styles.append(style)
        return styles.index(style) + 1
    if not styles:  # it is Markdown, whose underlines have fixed levels
        styles += ["=", "-"]
    return len(found["marks"]) if found["marks"] else int(found["rank"])


def _groups(lines: list[str], first_number: int) -> Iterator[tuple[int, list[str]]]:
    """The lines of each block, with the number of the first."""
    start, group = 0, list[str]()
    for number, line in enumerate(lines, first_number):
        bare = line.strip()
        is_gap = not bare or _RULE.fullmatch(bare)
        is_row = bare.startswith("|")
        if group and (is_gap or is_row or _ITEM.match(bare)):
            yield start, group
            group = []
        if is_row:
            yield number, [line]
        elif not is_gap:
            start = start if group else number
            group.append(line)
    if group:
        yield start, group
