"""Terms: the stems of a text's words, as numbers. The index holds these, and no text."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from zlib import crc32

from repobrain.text.words import STOP_WORDS, stem, words

IDENTIFIER = re.compile(r"\w+")


def code_of(word: str) -> int:
    return crc32(word.encode(errors="replace"))


def term_of(word: str) -> int:
    """Of one lower-case word."""
    return code_of(stem(word) if word.isalpha() else word)


@lru_cache(maxsize=100_000)
def words_in(identifier: str) -> tuple[str, ...]:
    """Its telling words. A compound gives itself too, so `get_user` meets `getUser` whole."""
    parts = words(identifier)
    if "_" in identifier.strip("_"):
        parts += words(identifier.replace("_", "").lower())
    return tuple(w for w in parts if w not in STOP_WORDS and (len(w) > 1 or not w.isascii()))


@lru_cache(maxsize=100_000)
def terms_in(identifier: str) -> tuple[int, ...]:
    return tuple(map(term_of, words_in(identifier)))


def counted_terms(text: str) -> Counter[int]:
    return Counter([term for name in IDENTIFIER.findall(text) for term in terms_in(name)])
