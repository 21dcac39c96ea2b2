"""Helpers that do not depend on the language."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from hashlib import blake2b

from repobrain.model.code import Symbol, SymbolChange

MAX_WORDS = 80
_WORD = re.compile(r"[^\W\d]\w{2,39}")


_ASCII_WORD = re.compile(r"[A-Za-z_][A-Za-z_0-9]{2,39}")  # twice as quick


def digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "replace"), digest_size=8).hexdigest()


def failure(error: Exception) -> str:
    """How to report a fault of ours that cost part of an ingest."""
    return f"RepoBrain failed with {type(error).__name__}"


def not_understood(line: int) -> str:
    """How to report an error of a grammar's, which may well be in valid code."""
    return f"syntax not understood on line {line}"


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def words_of(text: str, keywords: Set[str]) -> str:
    """The first distinct identifiers and words of some code, for `Definition.words`."""
    pattern = _ASCII_WORD if text.isascii() else _WORD
    found = [word for word in dict.fromkeys(pattern.findall(text, 0, 4000)) if word not in keywords]
    return " ".join(found[:MAX_WORDS])


def differences(before: Mapping[str, Symbol], after: Mapping[str, Symbol]) -> list[SymbolChange]:
    """What changed between two versions of a file, each given by key."""
    changes = []
    for key, old in before.items():
        new = after.get(key)
        if new is None or new.kind != old.kind:
            changes.append(SymbolChange(old, None))
        elif new.hash != old.hash:
            changes.append(SymbolChange(old, new))
    for key, new in after.items():
        if key not in before or before[key].kind != new.kind:
            changes.append(SymbolChange(None, new))
    return changes


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that builds millions of long-lived tuples, which the collector would rescan."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
