"""The entries of a file that holds many decisions, such as DECISIONS.md."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile, zip_longest

from repobrain.ingest.decisions.filing import Filing, is_dated, numbered
from repobrain.ingest.decisions.outline import (
    DocumentOutline,
    names_a_section,
    read_outline,
    role_of,
)
from repobrain.ingest.decisions.status import UNCLEAR, state_of
from repobrain.text.markdown import Section, plain

_LINK_TO_RECORD = re.compile(r"\]\((?:[^()\s]*/)?(?:adr-?)?\d[^()\s/]*\.(?:md|rst|adoc)\)", re.I)
_BOLD_TITLE = re.compile(
    r"(?:\n\n|^[-*] )\*\*(?P<title>(?:[^*]|\*(?!\*)){1,400})\*\*", re.MULTILINE
)
_PLACEHOLDER = re.compile(r"\b(?:[XN]{3,}|YYYY)\b|^\W*(?:\w+ )?[Tt]emplate\W*$")


def entries_of(filing: Filing, sections: Sequence[Section]) -> list[DocumentOutline]:
    """Nothing for a file that is one record, or none."""
    if filing.number is not None and not filing.is_log:
        return []
    names_entries = any(numbered(plain(section.heading)).series for section in sections)
    if not (filing.is_among_records or names_entries):
        return []
    entries = list(_entries(filing, sections))
    first = next((plain(section.heading) for section in sections if section.heading), "")
    if [entry.title for entry in entries] == [first]:
        entries = []  # that is the whole file
    if not entries and filing.is_log:
        return [entry for section in sections for entry in _unheaded_entries(section)]
    is_enough = len(entries) > 1 or filing.is_log or any(numbered(e.title).series for e in entries)
    return entries if is_enough else []


def _entries(filing: Filing, sections: Sequence[Section]) -> Iterator[DocumentOutline]:
    at = 0
    while at < len(sections):
        first = sections[at]
        heading = plain(first.heading)
        inner = _under(sections, at)
        at += 1
        if heading and names_a_section(heading) and role_of(heading) != "decision":
            at += len(inner)  # options and consequences are no entries
        elif heading and not names_a_section(heading) and not _groups_entries(first, inner):
            outline = read_outline([first, *inner], {})
            if _is_entry(filing, outline):
                at += len(inner)
                if not _PLACEHOLDER.search(heading):
                    yield outline


def _unheaded_entries(section: Section) -> Iterator[DocumentOutline]:
    """Those that start with a dated or numbered title in bold, in place of a heading."""
    starts = [found for found in _BOLD_TITLE.finditer(section.body) if _is_ordered(found["title"])]
    for found, following in zip_longest(starts, starts[1:]):
        title = " ".join(found["title"].split()).rstrip(".:")
        line = section.line + section.body.count("\n", 0, found.end())
        body = section.body[found.end() : following.start() if following else None]
        outline = read_outline([Section(title, 1, line, body.lstrip(" :.—–"))], {})
        if not _is_pointer(outline):
            yield outline


def _is_ordered(heading: str) -> bool:
    return numbered(heading).number is not None or is_dated(heading)


def _is_pointer(outline: DocumentOutline) -> bool:
    """Whether it is a line of an index, whose record has a file of its own."""
    return any(_LINK_TO_RECORD.search(passage.text) for passage in outline.passages)


def _under(sections: Sequence[Section], at: int) -> list[Section]:
    """The sections below one. A log may put `## Context` beside `## ADR-1`, and not below it."""
    first = sections[at]
    is_numbered = numbered(plain(first.heading)).series

    def belongs(section: Section) -> bool:
        is_beside = is_numbered and section.level == first.level
        return section.level > first.level or bool(is_beside and names_a_section(section.heading))

    return list(takewhile(belongs, (sections[each] for each in range(at + 1, len(sections)))))


def _groups_entries(first: Section, inner: list[Section]) -> bool:
    """Whether it is the log's title or one of its chapters."""
    if numbered(plain(first.heading)).series:
        return False
    own = list(takewhile(lambda section: names_a_section(section.heading), inner))
    outline = read_outline([first, *own], {})
    has_own_parts = outline.having("decision", "context") or "status" in outline.fields
    has_entries = any(numbered(plain(section.heading)).series for section in inner)
    return bool(inner) and (not has_own_parts or (has_entries and not outline.having("decision")))


def _is_entry(filing: Filing, outline: DocumentOutline) -> bool:
    series = numbered(outline.title).series
    has_state = state_of(outline) not in ("", UNCLEAR)
    is_called_one = filing.is_log or series.endswith("adr")
    if outline.having("decision"):
        is_whole = filing.is_among_records and has_state and outline.having("context")
        return bool(is_called_one or is_whole)
    is_listed = filing.is_log and _is_ordered(outline.title)
    return (is_listed or (is_called_one and has_state)) and not _is_pointer(outline)
