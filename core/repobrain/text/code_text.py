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
_OPENS_A_BLOCK = re.compile(r"(?:\A|:[ \t]*(?:#.*)?\n|\n(?=\Z))\s*\Z")
_VISIBLE = re.compile(r"[^\n]")


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//", "/*", "* "))


def code_alone(path: str, text: str) -> str:
    """The text with spaces for its comments and strings. What a string interpolates stays."""
    if path.endswith(_COMPONENTS):
        return text
    return _marks_of(path).sub(_blanked, text)


def without_comments(path: str, text: str) -> str:
    """The text with spaces for its comments and its docstrings."""

    def kept(found: re.Match[str]) -> str:
        before = text[max(found.start() - 200, 0) : found.start()]
        is_long = (found["string"] or "").startswith(('"""', "'''"))
        is_docstring = is_long and path.endswith(_HASH_COMMENTED) and _OPENS_A_BLOCK.search(before)
        return found[0] if found["string"] and not is_docstring else _VISIBLE.sub(" ", found[0])

    return _marks_of(path).sub(kept, text)


def _marks_of(path: str) -> re.Pattern[str]:
    return _WITH_HASH_COMMENTS if path.endswith(_HASH_COMMENTED) else _WITH_SLASH_COMMENTS


def _blanked(found: re.Match[str]) -> str:
    if not found["string"]:
        return _VISIBLE.sub(" ", found[0])
    is_formatted = not {"f", "$"}.isdisjoint((found["prefix"] or "").lower())
    pieces = (_FIELD if is_formatted else _MARKED_FIELD).split(found[0])
    return "".join(piece if at % 2 else _VISIBLE.sub(" ", piece) for at, piece in enumerate(pieces))
