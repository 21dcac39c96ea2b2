"""What the outlines of all languages share: keys, digests, words and differences."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from hashlib import blake2b
from typing import Final

from repobrain.model.code import Symbol, SymbolChange

MAX_WORDS: Final = 80
_WORD: Final = re.compile(r"[^\W\d]\w{2,39}")
_ASCII_WORD: Final = re.compile(r"[A-Za-z_][A-Za-z_0-9]{2,39}")  # twice as quick


def digest(content: str | bytes) -> str:
    encoded = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return blake2b(encoded, digest_size=8).hexdigest()


def unique_key(key: str, counts: dict[str, int]) -> str:
    """The key, with a number if the file has used it. `counts` lasts for one file."""
    while key in counts:
        counts[key] += 1
        key = f"{key}~{counts[key]}"
    counts[key] = 1
    return key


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
