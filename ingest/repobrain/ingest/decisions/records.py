"""The decision records in a document: one for a file, or one for each entry of a log."""

from __future__ import annotations

import calendar
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from repobrain.ingest.decisions.claims import RecordClaim, claims_in, speaks_of_replacing
from repobrain.ingest.decisions.filing import Filing, filing_of, numbered, undated
from repobrain.ingest.decisions.found import FoundDecision
from repobrain.ingest.decisions.logs import entries_of
from repobrain.ingest.decisions.marks import OPENING, Mark, read_mark, unescaped
from repobrain.ingest.decisions.outline import (
    DocumentOutline,
    DocumentPassage,
    Role,
    names_a_section,
    read_outline,
)
from repobrain.ingest.decisions.status import RETIRED, UNCLEAR, state_of, unmarked
from repobrain.model.ids import decision_id
from repobrain.text.decoding import decode
from repobrain.text.markdown import plain, read_document
from repobrain.text.prose import gist
from repobrain.text.redaction import redact
from repobrain.text.wording import shortened

_LONGEST_TEXT = 2000
_LONGEST_REASON = 300
_LONGEST_MARKUP = 20_000

_MAY_BE_RECORD = re.compile(rb"^[^a-z\n]*+(?:\w+ )?(?:decision|status|adr)", re.MULTILINE)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Record(NamedTuple):
    found: FoundDecision
    claims: tuple[RecordClaim, ...]
    series: str  # the folder, or the log, in which its number is unique
    number: int | None
    heading: str = ""  # of an entry in a log
    mark: Mark | None = None  # of one that was shared from memory


def read_records(path: str, content: bytes) -> list[Record]:
    filing = filing_of(path)
    # Without NUL bytes, the search reads UTF-16 too.
    may_be_one = filing.is_among_records or _MAY_BE_RECORD.search(
        content.replace(b"\0", b"").lower()
    )
    is_marked = OPENING.encode() in content
    if not is_marked and (filing.is_template or not may_be_one):
        return []
    text = decode(content)
    document = read_document(text)
    if is_marked and (mark := read_mark(text)):
        return _of_shared(path, read_outline(document.sections, document.fields), mark)
    entries = [entry for entry in entries_of(filing, document.sections) if _decided(entry)]
    if entries:
        return _of_log(path, entries)
    outline = read_outline(document.sections, document.fields)
    if not _is_record(filing, outline):
        return []
    title = outline.title
    if not title or names_a_section(title):
        title = re.sub(r"[-_]", " ", filing.name)
    found = _found(decision_id(path), path, title, outline)
    return [Record(found, tuple(claims_in(path, outline)), filing.folder, filing.number)]


def _of_shared(path: str, outline: DocumentOutline, mark: Mark) -> list[Record]:
    """It is a record wherever it lies. Its text is kept to the letter, and retires nothing."""
    if not (decided := _decided(outline)):
        return []
    filing = filing_of(path)
    found = _found(decision_id(path), path, outline.title or filing.name, outline)
    addresses = (str(link["id"]).partition(":")[2] for link in mark.links)
    found = found._replace(
        text=_verbatim(decided),
        reason=_verbatim([each for each in outline.having("context") if each not in decided]),
        markup="\n".join([*addresses, found.markup]),
        memory=mark.memory,
    )
    standing = replace(outline, title="", passages=outline.having("head", "status"))
    claims = tuple(claims_in(path, standing))
    return [Record(found, claims, filing.folder, filing.number, mark=mark)]


def _verbatim(passages: list[DocumentPassage]) -> str:
    written = " ".join(f"{'- ' if each.is_item else ''}{each.text}" for each in passages)
    return redact(unescaped(written)[:_LONGEST_MARKUP])


def _is_record(filing: Filing, outline: DocumentOutline) -> bool:
    if not _decided(outline):
        return False
    if filing.is_in_series:
        return True
    has_state = state_of(outline) not in ("", UNCLEAR)
    if "template" in filing.name.lower() and not has_state:
        return False
    has_context = bool(outline.having("context"))
    is_filed = filing.number is not None or filing.is_among_records
    if outline.having("decision"):  # plans and minutes have such a section too
        return has_state or (has_context and is_filed)
    return has_state and has_context and is_filed


def _of_log(path: str, entries: list[DocumentOutline]) -> list[Record]:
    """An entry's id ends in its number, or else its words. The earliest has the file's own id."""
    earliest = min(entries, key=lambda e: (numbered(e.title).number or 0, _time(e.title)))
    records, seen = [], Counter[str]()
    for entry in entries:
        number = numbered(entry.title).number
        key = str(number or "-".join(re.findall(r"\w+", redact(_bare(entry.title)).lower())[:8]))
        seen[key] += 1
        suffix = f"#{key}" if seen[key] == 1 else f"#{key}~{seen[key]}"
        entry_id = decision_id(path) + ("" if entry is earliest else suffix)
        found = _found(entry_id, path, entry.title, entry)
        records.append(Record(found, tuple(claims_in(path, entry)), path, number, entry.title))
    return records


def _bare(title: str) -> str:
    """Without its date, its number and its state."""
    return unmarked(numbered(undated(title)).title)


def _decided(outline: DocumentOutline) -> list[DocumentPassage]:
    """What was decided. A record with headings of its own says that in the rest of its text."""
    roles: tuple[Role, ...] = ("decision", "proposal", "other", "head", "context")
    return next(filter(None, map(outline.having, roles)), [])


def _found(found_id: str, path: str, title: str, outline: DocumentOutline) -> FoundDecision:
    decided, context = _decided(outline), outline.having("context")
    forces = [passage for passage in context if not speaks_of_replacing(passage.text)]
    state = state_of(outline)
    markup = "\n".join([title, *(passage.text for passage in (*decided, *context))])
    return FoundDecision(
        id=found_id,
        origin="record",
        title=redact(shortened(_bare(title), 200)),
        text=redact(shortened(_prose(decided), _LONGEST_TEXT)),
        path=path,
        line=decided[0].line,
        state=state,
        superseded=state in RETIRED,
        reason=redact(gist(_prose(forces, "\n\n"), _LONGEST_REASON)),
        author=redact(shortened(_authors(outline.fields), 100)),
        time=_time(outline.fields.get("date") or title),
        markup=markup[:_LONGEST_MARKUP],
    )


def _prose(passages: list[DocumentPassage], between: str = " ") -> str:
    worded = (each for each in passages if each.text.strip("|-: "))  # no rule of a table
    return between.join(f"{'- ' if each.is_item else ''}{plain(each.text)}" for each in worded)


def _authors(fields: dict[str, str]) -> str:
    named = (fields.get(name) for name in ("deciders", "decision makers", "authors", "author"))
    return plain(next(filter(None, named), "")).strip("[] ")


def _time(written: str) -> int:
    if found := _DAY.search(written):
        with suppress(ValueError):
            return max(calendar.timegm(date.fromisoformat(found[0]).timetuple()), 0)
    return 0
