"""A segment: the terms of one file's passages, or of one group of changes, packed for numpy."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from hashlib import blake2b
from typing import NamedTuple

from repobrain.model.ids import kind_of
from repobrain.queries.ranking.passages import Passage
from repobrain.queries.ranking.terms import code_of, counted_terms


class Column(IntEnum):
    """What is kept of each passage, beside its terms."""

    LINE = 0
    END_LINE = 1
    KIND = 2  # this and the next two are `code_of` a word
    NAME = 3
    OWNER = 4
    TEST = 5
    LENGTH = 6  # in terms
    DIGEST = 7  # of its content, which is its vector's key
    TEXT_TERMS = 8  # this and the next two are how many distinct terms it has
    NAME_TERMS = 9
    OWNER_TERMS = 10


class Segment(NamedTuple):
    ids: list[str]
    columns: bytes  # 64-bit numbers, a row of `Column` for each passage
    text: bytes  # 32-bit terms, passage after passage
    counts: bytes  # how often each of those occurs
    names: bytes
    owners: bytes


def digest_of(passage: Passage) -> int:
    content = f"{passage.id}\0{passage.name}\0{passage.text}".encode(errors="replace")
    return int.from_bytes(blake2b(content, digest_size=8).digest(), signed=True)


def segment_of(passages: Iterable[Passage]) -> Segment:
    ids = []
    columns, counts = array("q"), bytearray()
    fields = array("I"), array("I"), array("I")
    for passage in passages:
        name, owner = counted_terms(passage.name), counted_terms(passage.owner)
        text: Counter[int] = counted_terms(passage.text)
        for term in name:
            text.setdefault(term, 1)
        for field, terms in zip(fields, (text, name, owner), strict=True):
            field.extend(terms)
        counts.extend(count if count < 255 else 255 for count in text.values())
        ids.append(passage.id)
        words = (kind_of(passage.id), passage.name, passage.owner.rpartition(".")[2])
        columns.extend((passage.line, passage.end_line, *map(code_of, words), passage.test))
        columns.extend((text.total(), digest_of(passage), len(text), len(name), len(owner)))
    text_terms, names, owners = (field.tobytes() for field in fields)
    return Segment(ids, columns.tobytes(), text_terms, bytes(counts), names, owners)
