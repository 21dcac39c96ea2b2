"""What a record says of the records that it replaces, and of those that replace it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from repobrain.ingest.decisions.documents import linked_path
from repobrain.ingest.decisions.outline import DocumentOutline
from repobrain.ingest.decisions.status import is_nothing
from repobrain.text.markdown import plain
from repobrain.text.prose import split_sentences

_FIELDS = ("supersedes", "superseded by", "replaces", "replaced by", "amends", "amended by")
_SUPERSEDED = "super[sc]e+ded"
_RELATION = re.compile(
    rf"(?P<passive>\b(?:{_SUPERSEDED}|replaced|amended)\b[^.;:]{{0,60}}?(?<!-)\bby|^\W*{_SUPERSEDED})\b"
    r"|\b(?:super[sc]e+des|replaces|amends)\b",
    re.IGNORECASE,
)
_IN_PART = re.compile(
    r"\b(?:part(?:s|ly|ial|ially)?|portions?|sections?|amend\w+|refine\w+|for|only)\b", re.I
)
_FILLER = re.compile(r"\b(?:the|both|and|by|adrs?|decisions?|records?|fully|\d+)\b|[\W_]", re.I)
_REFERENCE = re.compile(
    r"\[[^\[\]]*\]\((?P<link>[^()\s]+)\)"
    r"|\b(?:(?:[a-z]{2,8}-)?adr|decision|record|dec|dr|ad|d)[-_ #]*0*(?P<number>\d{1,5})\b"
    r"|(?<![\w#/.-])0+(?P<padded>\d{1,4})\b",
    re.IGNORECASE,
)
_OPENING_REFERENCES = re.compile(rf"(?:[\s*/,]*+(?:{_REFERENCE.pattern}))+", re.IGNORECASE)
_LEAD_IN = re.compile(r"\b(?:super[sc]edes|replaces|amends):$", re.IGNORECASE)
_CLAIM_IN_LINK = re.compile(r"\[(super[sc]ede(?:s|d by))[^\[\]]*\]\(", re.IGNORECASE)
_NUMBER_IN_ANCHOR = re.compile(r"#[a-z-]{0,12}(\d{1,5})")
_LINK_TEXT = re.compile(r"\[[^\[\]]*\](?=\()")


class RecordClaim(NamedTuple):
    """A record's word that it replaces another, or that another replaces it."""

    other: str | int  # a path, or the number of a record in the same file or folder
    is_newer: bool  # this record is the one that replaces
    partly: bool


def speaks_of_replacing(text: str) -> bool:
    return bool(_RELATION.search(text))


def claims_in(path: str, outline: DocumentOutline) -> Iterator[RecordClaim]:
    for text, is_status in _statements(outline):
        if speaks_of_replacing(text):
            # A full stop in a link's text, as in `[17. Data](0017-data.md)`, ends no sentence.
            words = _LINK_TEXT.sub("[]", text).replace("**", "").split()
            for sentence in split_sentences(" ".join(words)):
                yield from _claims_of(path, sentence, is_status)


def _statements(outline: DocumentOutline) -> Iterator[tuple[str, bool]]:
    """Each text of the record, and whether it stands where the status does."""
    yield outline.title, False
    for fields in (outline.matter, outline.labelled):
        yield _unlinked(fields.get("status", "")), True
        for name in _FIELDS:
            value = fields.get(name, "")
            if re.fullmatch(r"[\d, ]+", value):
                value = re.sub(r"\d+", r"ADR \g<0>", value)
            if not is_nothing(value):
                yield f"{name} {value}", True
    lead_in = ""  # such as "This amends:", which goes with each item of the list after it
    for passage in outline.passages:
        is_status = passage.role in ("head", "status")
        yield _unlinked(passage.text), is_status
        if not passage.is_item:
            lead_in = passage.text.removesuffix(":") if _LEAD_IN.search(passage.text) else ""
        elif lead_in and (named := _OPENING_REFERENCES.match(passage.text)):
            # What an item goes on to say is about a part of the record that it names.
            goes_on = re.search(r"\w", passage.text[named.end() :])
            yield f"{lead_in} {named[0]}{' in part' if goes_on else ''}", is_status


def _unlinked(text: str) -> str:
    """With the claim in `[Superseded by 2](0002.md)` taken out of its link."""
    return _CLAIM_IN_LINK.sub(r"\1 [](", text)


def _claims_of(path: str, sentence: str, is_status: bool) -> Iterator[RecordClaim]:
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
        is_qualified = bool(_IN_PART.search(plain(f"{lead} {relation[0]} {rest}")))
        for reference in references:
            yield RecordClaim(
                _other(path, reference), is_newer, names_a_part or is_passage or is_qualified
            )


def _other(path: str, reference: re.Match[str]) -> str | int:
    if not reference["link"]:
        return int(reference["number"] or reference["padded"])
    anchor = _NUMBER_IN_ANCHOR.match(reference["link"])
    return int(anchor[1]) if anchor else linked_path(path, reference["link"])
