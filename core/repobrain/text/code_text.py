"""Telling code from its comments and strings by their marks, without a grammar."""

from __future__ import annotations

import re

_STRING = (
    r"""(?P<prefix>\b[a-zA-Z]{1,2}|\$)?(?P<string>\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''"""
    r"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`)"""
)
_WITH_HASH_COMMENTS = re.compile(rf"{_STRING}|#.*")
_WITH_SLASH_COMMENTS = re.compile(rf"{_STRING}|(?<![:\\])//.*|/\*(?s:.*?)\*/")
_HASH_COMMENTED = (".py", ".pyi", ".pyw", ".rb", ".rake")
# Their attributes hold code.
_COMPONENTS = (".vue", ".svelte", ".astro")
_FIELD = re.compile(r"(\{[^{}\n]*\})")
_MARKED_FIELD = re.compile(r"([$#]\{[^{}\n]*\}|\{\$[^{}\n]*\})")
_VISIBLE = re.compile(r"[^\n]")


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//", "/*", "* "))


def code_alone(path: str, text: str) -> str:
    """The text with spaces for its comments and strings. What a string interpolates stays."""
    if path.endswith(_COMPONENTS):
        return text
    marks = _WITH_HASH_COMMENTS if path.endswith(_HASH_COMMENTED) else _WITH_SLASH_COMMENTS
    return marks.sub(_blanked, text)


def _blanked(found: re.Match[str]) -> str:
    if not found["string"]:
        return _VISIBLE.sub(" ", found[0])
    is_formatted = not {"f", "$"}.isdisjoint((found["prefix"] or "").lower())
    pieces = (_FIELD if is_formatted else _MARKED_FIELD).split(found[0])
    return "".join(piece if at % 2 else _VISIBLE.sub(" ", piece) for at, piece in enumerate(pieces))
