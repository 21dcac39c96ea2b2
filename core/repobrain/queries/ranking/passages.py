"""A file as passages: each definition's own lines, and the sections of what is left."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repobrain.model.ids import file_id
from repobrain.queries.ranking.terms import IDENTIFIER, words_in
from repobrain.text.words import parts_of

PROSE = re.compile(r"\.(md|mdx|rst|adoc|txt)$|(^|/)(readme|contributing)$", re.IGNORECASE)
_NOT_INDEXED = re.compile(
    r"\.(po|pot|map|svg|lock|sum|snap|csv|tsv|ipynb|pem|crt|key|patch|diff|log|min\.\w+)$"
    r"|[-.]lock\.\w+$|(^|/)(licen[cs]e|copying|notice|authors|\.mailmap)[^/]*$",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"\s*(#|//|/\*|\*|--)")
_HEADING = re.compile(r"#{1,6} \S|={1,6} \S")
_UNDERLINE = re.compile(r"([=~^*-])\1{3,}\s*$")
_IMPORT = re.compile(r"\s*(import|from|using|use|package|require|#include)\b")
_SHORTEST_SECTION, _LONGEST_SECTION = 6, 60
_GIST_WORDS = 44
_KEYWORDS = frozenset(
    re.findall(
        r"\w+",
        """def self cls return else elif none true false not class pass str int bool const let var
        function func fn pub nil null err undefined string public private protected static final
        void new async await export import mut try except catch raise throw type param args kwargs
        dict any optional""",
    )
)


class Span(NamedTuple):
    """A definition, as the graph has it."""

    id: str
    local: str
    name: str
    first_line: int
    end_line: int
    test: bool


class Passage(NamedTuple):
    id: str  # of its definition, or of its file
    line: int
    end_line: int
    name: str  # a definition's, or a section's heading
    owner: str  # the names around a definition
    test: bool
    text: str


def is_indexed(path: str) -> bool:
    """Whether people write and read it, as they do not a lock file or a translation."""
    return not _NOT_INDEXED.search(path)


def passages_of(path: str, text: str, spans: Sequence[Span], *, test: bool) -> list[Passage]:
    """Each line is in one of them. The comment above a definition belongs to that."""
    lines = text.split("\n")
    owners: list[Span | None] = [None] * len(lines)
    for span in sorted(spans, key=lambda span: (span.first_line, -span.end_line, span.id)):
        start, end = min(span.first_line, len(lines)) - 1, min(span.end_line, len(lines))
        around = owners[start]
        while start and owners[start - 1] is around and _COMMENT.match(lines[start - 1]):
            start -= 1
        owners[start:end] = [span] * (end - start)
    own: defaultdict[Span | None, list[int]] = defaultdict(list)
    for number, owner in enumerate(owners):
        own[owner].append(number)
    found = list(_sections(path, lines, own[None], test))
    for span in sorted(spans, key=lambda span: (span.first_line, span.id)):
        outer = span.local.removesuffix(span.name).rstrip(".")
        body = "\n".join(lines[number] for number in own[span]) or span.name
        found.append(
            Passage(span.id, span.first_line, span.end_line, span.name, outer, span.test, body)
        )
    return found


def _sections(path: str, lines: list[str], numbers: list[int], test: bool) -> Iterator[Passage]:
    """The first is named after the file, and in prose each other after its heading."""
    is_prose = bool(PROSE.search(path))
    folder, _, file = path.rpartition("/")
    name = file.rpartition(".")[0] or file
    name = folder.rpartition("/")[2] if name in ("__init__", "index", "mod") and folder else name
    section: list[int] = []

    def passage() -> Passage:
        text = "\n".join(lines[number] for number in section)
        first, last = (section[0] + 1, section[-1] + 1) if section else (1, 1)
        return Passage(file_id(path), first, last, name, "", test, text)

    for number in (number for number in numbers if lines[number].strip()):
        heading = _heading_at(lines, number) if is_prose else ""
        if len(section) >= (_SHORTEST_SECTION if heading else _LONGEST_SECTION):
            yield passage()
            section, name = [], heading
        section.append(number)
    yield passage()


def _heading_at(lines: list[str], number: int) -> str:
    is_underlined = number + 1 < len(lines) and _UNDERLINE.match(lines[number + 1])
    return lines[number].strip("#= \r") if is_underlined or _HEADING.match(lines[number]) else ""


def gist_of(path: str, passage: Passage) -> str:
    """A passage in plain words, for the embedding model, whose time grows with each."""
    place = " ".join(path.rpartition(".")[0].split("/")[-2:]) or path
    title = " ".join(parts_of(f"{place} {passage.owner} {passage.name}"))
    body = "\n".join(line for line in passage.text.split("\n") if not _IMPORT.match(line))
    said = dict.fromkeys(
        part
        for name in IDENTIFIER.findall(body[:4000])
        if words_in(name)
        for part in parts_of(name)
        if len(part) > 1 and part not in _KEYWORDS and len(part) < 20
    )
    return f"{title}: {' '.join(list(said)[:_GIST_WORDS])}"
