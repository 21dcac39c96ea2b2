"""Decision records in the Nygard and MADR forms, and which of them replace which."""

from __future__ import annotations

import calendar
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from repobrain.ingest.decisions.documents import Block, Document, linked_path, parse, plain
from repobrain.ingest.decisions.found import Found, Replacement
from repobrain.model.ids import decision_id
from repobrain.text.decoding import decode
from repobrain.text.prose import gist, split_sentences
from repobrain.text.redaction import redact
from repobrain.text.wording import shortened

_LONGEST_TEXT = 2000
_LONGEST_REASON = 300
_LONGEST_MARKUP = 20_000

_MAY_BE_RECORD = re.compile(rb"^[^a-z\n]*(?:the |proposed )?(?:decision|status)", re.MULTILINE)
_NO_RECORD = re.compile(r"(?:.*[-_.])?(?:template|readme|index|changelog)\.\w+", re.IGNORECASE)
_DECISION = re.compile(r"[\W\d]*(?:the |proposed )?decisions?(?: outcome| made)?\W*", re.IGNORECASE)
_PROPOSAL = re.compile(r"\W*(?:proposal|solution|outcome)\W*", re.IGNORECASE)
_CONTEXT = re.compile(r"[\W\d]*(?:context|problem|background|motivation|rationale)\b.*", re.I)
_CONSEQUENCES = re.compile(r".*\bconsequences\b.*|\W*(?:confirmation|validation)\W*", re.IGNORECASE)
_STATUS = re.compile(r"[\W\d]*status\W*", re.IGNORECASE)
_LABELS = r"status|date|deciders|decision.makers|authors?|supersedes|superseded.by"
_LABEL = re.compile(rf"(?:^\W*|\s)({_LABELS})[*_\s]*[:|][*_\s]*", re.IGNORECASE)
_NUMBER = re.compile(r"(?:[a-z]{2,4}[-_ ]?)?0*(\d{1,5})(?!\d|-\d\d-\d\d)", re.IGNORECASE)
_NUMBERING = re.compile(r"^\W*(?:(?:adr|dr)[-_ #]*\d+\W*|\d+(?:[.:]| -) +|0\d+ +)", re.IGNORECASE)
_FOLDER = re.compile(r"(?<![a-z])(?:adrs?|decisions?)(?![a-z])", re.IGNORECASE)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_STATES = {
    "partly superseded": r"(?:partly|partially|in part),? (?:super[sc]eded|replaced)"
    r"|super[sc]eded\W+(?:in part|partly|partially|for\b|[^.;:]{0,40}\b(?:portions?|parts?)\b)",
    "superseded": r"super[sc]eded|replaced by",
    "deprecated": r"deprecated|obsolete|retired|withdrawn",
    "rejected": r"rejected|declined|abandoned",
    "proposed": r"proposed|pending|draft|under review",
    "accepted": r"accepted|approved|adopted|decided|implemented|active",
}
_SUPERSEDED = "super[sc]eded"
_RELATION = re.compile(
    rf"(?P<passive>\b(?:{_SUPERSEDED}|replaced|amended)\b[^.;:]{{0,60}}?\bby|^\W*{_SUPERSEDED})\b"
    r"|\b(?:super[sc]edes|replaces|amends)\b",
    re.IGNORECASE,
)
_IN_PART = re.compile(
    r"\b(?:part(?:s|ly|ially)?|portions?|sections?|amend\w+|refine\w+|for)\b", re.IGNORECASE
)
_FILLER = re.compile(r"\b(?:the|both|and|by|adrs?|decisions?|records?|fully|\d+)\b|[\W_]", re.I)
# What may stand before the word that gives a record's state, in a later sentence of its status.
_LEAD = r"[\W\d]*(?:(?:update|status|now|then|this (?:\w+ )?(?:is|was|has been))[\W\d]+)*"
_REFERENCE = re.compile(
    r"\[[^\[\]]*\]\((?P<link>[^()\s]+)\)|\b(?:adr|decision|record)[-_ #]*0*(?P<number>\d{1,5})\b"
    r"|(?<![\w#/.-])0+(?P<padded>\d{1,4})\b",
    re.IGNORECASE,
)


class Claim(NamedTuple):
    """A record's word that it replaces another, or that another replaces it."""

    other: str | int  # a path, or the number of a record in the same folder
    is_newer: bool  # this record is the one that replaces
    partly: bool


class Record(NamedTuple):
    found: Found
    claims: tuple[Claim, ...]


def read_record(path: str, content: bytes) -> Record | None:
    """None for a document that is no decision record."""
    name = posixpath.basename(path)
    # Without NUL bytes, the search reads UTF-16 too.
    if not _MAY_BE_RECORD.search(content.replace(b"\0", b"").lower()) or _NO_RECORD.fullmatch(name):
        return None
    document = parse(decode(content))
    decided = _section(document, _DECISION)
    fields = _fields(document)
    context = _section(document, _CONTEXT)
    status = "\n".join([fields.get("status", ""), *(b.text for b in _section(document, _STATUS))])
    if not decided and _state(status) and context and _NUMBER.match(name):
        # It has its own headings for what was decided.
        framing = {*context, *_section(document, _STATUS), *_section(document, _CONSEQUENCES)}
        rest = [
            block for block in document.blocks if len(block.headings) > 1 and block not in framing
        ]
        decided = _section(document, _PROPOSAL) or rest
    is_filed = bool(_NUMBER.match(name) or _FOLDER.search(path))
    # Plans and minutes have a section of decisions too.
    if not decided or not (_state(status) or (context and is_filed)):
        return None
    state = _state(status)
    title = document.fields.get("title") or document.title
    if any(pattern.fullmatch(title) for pattern in (_STATUS, _CONTEXT, _DECISION)):
        title = posixpath.splitext(name)[0].replace("-", " ")
    forces = [block for block in context if not _RELATION.search(block.text)]
    kept = [block for block in decided if not _CONSEQUENCES.fullmatch(block.headings[-1])]
    found = Found(
        decision_id(path),
        "record",
        redact(shortened(_NUMBERING.sub("", title) or title, 200)),
        redact(shortened(_prose(kept or decided), _LONGEST_TEXT)),
        path,
        decided[0].line,
        state=state,
        superseded=state in ("superseded", "deprecated"),
        reason=redact(gist(_prose(forces, "\n\n"), _LONGEST_REASON)),
        author=redact(shortened(_authors(fields), 100)),
        time=_time(fields.get("date", "")),
        markup="\n".join([title, *(block.text for block in (*decided, *context))])[
            :_LONGEST_MARKUP
        ],
    )
    return Record(found, tuple(_claims(path, document, fields)))


def replacements(records: Mapping[str, Record]) -> list[Replacement]:
    """What the records say of each other. The replaced record's own status has the last word."""
    numbered: dict[tuple[str, int], list[str]] = {}
    for path in records:
        if number := _NUMBER.match(posixpath.basename(path)):
            numbered.setdefault((posixpath.dirname(path), int(number[1])), []).append(path)
    pairs: dict[tuple[str, str], bool] = {}
    for path, record in records.items():
        for other, is_newer, partly in record.claims:
            if isinstance(other, int):
                others = numbered.get((posixpath.dirname(path), other), [])
            else:  # also by a web address, or by a link from before its folder moved
                beside = posixpath.join(posixpath.dirname(path), posixpath.basename(other))
                others = [each for each in (other, beside) if each in records][:1]
            if len(others) == 1 and others[0] != path:
                pair = (path, others[0]) if is_newer else (others[0], path)
                pairs[pair] = pairs.get(pair, False) or partly
    found = []
    for (newer, older), partly in sorted(pairs.items()):
        new, old = records[newer].found, records[older].found
        if old.superseded or "superseded" in old.state or new.state not in ("proposed", "rejected"):
            in_part = not old.superseded and (partly or old.state == "partly superseded")
            found.append(Replacement(new.id, old.id, new.reason, in_part))
    return found


def _section(document: Document, heading: re.Pattern[str]) -> list[Block]:
    return [block for block in document.blocks if any(map(heading.fullmatch, block.headings))]


def _prose(blocks: list[Block], between: str = " ") -> str:
    worded = (block for block in blocks if block.text.strip("|-: "))  # no rule of a table
    return between.join(f"{'- ' if block.is_item else ''}{plain(block.text)}" for block in worded)


def _fields(document: Document) -> dict[str, str]:
    """Front matter, and labelled lines such as `* Status: accepted` above the first section."""
    fields: dict[str, str] = {}
    for block in document.blocks:
        if len(block.headings) <= 1 or _STATUS.fullmatch(block.headings[-1]):
            _, *labelled = _LABEL.split(block.text)
            fields |= {k.lower(): v for k, v in zip(labelled[::2], labelled[1::2], strict=True)}
    return {re.sub(r"[\W_]", " ", k): v.strip("| ") for k, v in (fields | document.fields).items()}


def _state(status: str) -> str:
    """By its first sentence, and by any later one that opens with a state. The final one wins."""
    text = plain(re.sub(r"\[[^\[\]]*\]\([^()]*\)|~~.*?~~", "", status)).lower()
    first, *later = re.split(r"\n|\. ", text.strip())
    named = [
        state
        for state, words in _STATES.items()
        if re.search(rf"\b(?:{words})\b", first)
        or any(re.match(rf"{_LEAD}(?:{words})\b", sentence) for sentence in later)
    ]
    if {"accepted", "proposed"} <= set(named):
        named.remove("proposed")
    return next(iter(named), "")


def _authors(fields: dict[str, str]) -> str:
    named = (fields.get(name) for name in ("deciders", "decision makers", "authors", "author"))
    listed = re.split(r"\s*\n\s*-\s*", "\n" + plain(next(filter(None, named), "")).strip("[] "))
    return ", ".join(filter(None, map(str.strip, listed)))


def _time(written: str) -> int:
    if found := _DAY.search(written):
        with suppress(ValueError):
            return max(calendar.timegm(date.fromisoformat(found[0]).timetuple()), 0)
    return 0


def _claims(path: str, document: Document, fields: dict[str, str]) -> Iterator[Claim]:
    said = [(fields.get("status", ""), True)]
    said += [(f"{k} {fields[k]}", True) for k in ("supersedes", "superseded by") if k in fields]
    for block in document.blocks:
        is_status = len(block.headings) <= 1 or bool(_STATUS.fullmatch(block.headings[-1]))
        if _RELATION.search(block.text):
            # A full stop in a link's text, as in `[17. Data](0017-data.md)`, ends no sentence.
            text = re.sub(r"\[[^\[\]]*\](?=\()", "[]", block.text)
            said += [(sentence, is_status) for sentence in split_sentences(text)]
    for sentence, is_status in said:
        relations = list(_RELATION.finditer(sentence))
        ends = [*(each.start() for each in relations[1:]), len(sentence)]
        for relation, end in zip(relations, ends, strict=False):
            lead, rest = sentence[: relation.start()], sentence[relation.end() : end]
            rest = re.split(r";|(?<=\))[:,] (?!\[|and)", rest)[0]
            references = list(_REFERENCE.finditer(rest))
            if not references or (not is_status and _REFERENCE.search(lead)):
                continue  # the second speaks of two other records
            is_newer = not relation["passive"]
            # Retiring a record that holds is the worse mistake, so only a bare claim is whole.
            names_a_part = bool(_FILLER.sub("", rest[: references[0].start()]))
            is_passage = not (is_status or is_newer)
            qualified = _IN_PART.search(plain(f"{lead} {relation[0]} {rest}"))
            for named in references:
                number = named["number"] or named["padded"]
                other = int(number) if number else linked_path(path, named["link"])
                yield Claim(other, is_newer, bool(names_a_part or is_passage or qualified))
