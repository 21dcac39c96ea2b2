"""Names as code and its conventions spell them: `resetAt` is `reset_at` and `reset-at` too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_PLAIN_NAME = re.compile(r"[\w-]+", re.ASCII)
_COMPOUND = re.compile(r"[A-Za-z0-9][_.-]+[A-Za-z]|[a-z\d][A-Z]")
_ACCESSORS = ("get", "set")
# Letters become small and underscores go, so that all forms of a name fold to one word.
_FOLDING = bytes(
    ord(chr(byte).lower()) if byte < 128 and (chr(byte).isalnum() or chr(byte) == "-") else 32
    for byte in range(256)
)


def is_compound(name: str) -> bool:
    """Whether it joins several words, and so is hardly spelled by chance."""
    return bool(_COMPOUND.search(name))


def name_parts(name: str) -> list[str]:
    return [part.lower() for part in _PART.findall(name)]


def folded_words(content: bytes) -> set[bytes]:
    """The words of a text, without case and underscores. A hyphenated one also gives its parts."""
    words = set(content.translate(_FOLDING, b"_").split())
    hyphenated = [word for word in words if b"-" in word]
    words.difference_update(hyphenated)
    for word in hyphenated:
        words.update(word.split(b"-"))
        words.add(word.replace(b"-", b""))
    return words - {b""}


def folded_forms(name: str, *, derived: bool) -> list[list[bytes]]:
    """The folded words of each way to spell a name. A text that spells it has all those of one."""
    pieces = name.encode(errors="replace").translate(_FOLDING, b"_").replace(b"-", b" ").split()
    forms = [pieces]
    if derived and _has_forms(name):
        prefixes = (b"", *(prefix.encode() for prefix in _ACCESSORS))
        forms += [[prefix + b"".join(pieces)] for prefix in prefixes]
    return forms


@lru_cache(maxsize=1024)
def spelling_pattern(name: str, *, derived: bool) -> re.Pattern[str]:
    """Finds the name as a whole word. If `derived`, in any convention's case, and its accessors."""
    body = re.escape(name)
    if derived and _has_forms(name):
        joined = "[_-]?".join(name_parts(name))
        body += f"|(?i:(?:(?:{'|'.join(_ACCESSORS)})?_?){joined})"
    if "-" in name:  # `log-in` is no part of `log-in-form`
        body = rf"(?<!\w-)(?:{body})(?!-\w)"
    return re.compile(rf"(?<!\w)(?:{body})(?!\w)", re.ASCII)


def lines_that_may_spell(text: str, name: str, *, derived: bool) -> Iterator[tuple[int, int]]:
    """The start and end of each. Finding these first is ten times as quick as the pattern alone."""
    searched, sign = text, name
    if derived and _has_forms(name):
        # Each character stays one, so places are the same in both.
        searched = text.encode("ascii", "replace").lower().decode()
        sign = max(name_parts(name), key=len)
    end = -1
    while (at := searched.find(sign, end + 1)) >= 0:
        end = text.find("\n", at)
        end = end if end >= 0 else len(text)
        yield text.rfind("\n", 0, at) + 1, end


def _has_forms(name: str) -> bool:
    return is_compound(name) and bool(_PLAIN_NAME.fullmatch(name))
