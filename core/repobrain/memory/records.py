"""A memory, as it is stored, exported and backed up. Times are seconds since the epoch."""

from __future__ import annotations

import hashlib
import unicodedata
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

from repobrain.graph.parameters import storable
from repobrain.model.errors import RepoBrainError
from repobrain.text.redaction import redact

FORMAT = 1
LONGEST_TEXT = 10_000

Time = Annotated[float, Field(ge=0, lt=2**37)]
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]


class StoredRecord(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class MemorySource(StoredRecord):
    """One occasion on which it was said."""

    tool: str = "cli"
    session: str = ""
    author: str = ""
    at: Time = 0
    quote: str = ""  # the words in a transcript that it was captured from
    timed: bool = True  # False where a transcript has no times, and `at` is when it was read

    @property
    def key(self) -> tuple[str, str, str]:
        return self.tool, self.session, self.author

    def repeats(self, known: MemorySource) -> bool:
        """Whether both are the same words of one transcript, read twice."""
        overlap = (
            self.quote and known.quote and (self.quote in known.quote or known.quote in self.quote)
        )
        is_same_turn = self.at <= known.at or not self.timed
        return bool(overlap) and self.key == known.key and is_same_turn


class Subject(StoredRecord):
    """Something in the repository, as it was when the memory was last known to hold."""

    id: Annotated[str, Field(pattern=r"^[a-z]+:\S", max_length=2000)]
    name: str = ""
    hash: str = ""  # empty for what cannot change, such as a person
    body_hash: str = ""
    exact: str = Field(default="", exclude_if=lambda text: not text)  # see `Fingerprint`
    algorithm: int = 0  # the version of the language module that took the hashes
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{0,64}$")] = ""
    at: Time = 0
    given: bool = False  # named outright, not found in the text


class Replacement(StoredRecord):
    by: Id
    rule: str = "explicit"
    reason: str = ""
    at: Time = 0


class Memory(StoredRecord):
    format: int = FORMAT
    id: Id
    text: str
    said_at: Time = 0
    updated_at: Time = 0
    topic: str = ""
    derived: bool = False  # worked out by a program, not said by a person
    sources: tuple[MemorySource, ...] = ()
    about: tuple[Subject, ...] = ()
    replaced: Replacement | None = None  # one successor at most, so chains cannot fork
    conflicts: tuple[Id, ...] = ()
    # Newer ones that seem to be about the same thing.
    maybe_replaced_by: tuple[Id, ...] = Field(default=(), exclude_if=lambda ids: not ids)
    reason: str = Field(default="", exclude_if=lambda text: not text)  # why it was decided
    # The decision records that it replaces, each by its id or by that of its memory.
    replaces_records: tuple[str, ...] = Field(default=(), exclude_if=lambda ids: not ids)

    @property
    def status(self) -> str:
        return "superseded" if self.replaced else "active"

    @property
    def last_said(self) -> float:
        return max((self.said_at, *(source.at for source in self.sources)))

    def replacing(self, records: tuple[str, ...]) -> Memory:
        return self.but(replaces_records=tuple(dict.fromkeys((*self.replaces_records, *records))))

    def with_sources(self, sources: tuple[MemorySource, ...]) -> Memory:
        """One source per session, with the latest time."""
        merged = {s.key: s for s in sorted((*self.sources, *sources), key=lambda s: s.at)}
        return self.but(sources=tuple(merged.values()))


def cleaned(text: str) -> str:
    """Text that is fit to store."""
    return redact(storable(text.replace("\r\n", "\n").replace("\ufeff", "").strip()))


def checked_text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise RepoBrainError(
            f"A memory holds at most {LONGEST_TEXT:,} characters, and this has {len(text):,}.",
            "Split it into single facts.",
        )
    text = cleaned(text)
    if not any(unicodedata.category(character)[0] in "LNS" for character in text):
        raise RepoBrainError("The memory's text is empty.", "Say what to remember.")
    return text[:LONGEST_TEXT]


def digest_of(text: str) -> str:
    """Equal for repeats, whatever their case, spacing and final stop."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".! ")
    return hashlib.sha256(plain.encode()).hexdigest()[:20]
