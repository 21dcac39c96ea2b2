"""Telling code from its comments and strings by their marks, without a grammar."""

from __future__ import annotations

import re

# Each branch starts with a fixed character, so that a search skips to the next of those.
_STRING = (
    r"""\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''"""
    r"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`"""
)
_PREFIXED_STRING = rf"(?P<prefix>\b[a-zA-Z]{{1,2}}|\$)?(?P<string>{_STRING})"
_HASH_COMMENT = "#.*"
_SLASH_COMMENT = r"/(?<![:\\]/)/.*|/\*(?s:.*?)\*/"
_HASH_COMMENTED = (".py", ".pyi", ".pyw", ".rb", ".rake")
# Their attributes hold code.
_COMPONENTS = (".vue", ".svelte", ".astro")
_FIELD = re.compile(r"(\{[^{}\n]*\})")
_MARKED_FIELD = re.compile(r"([$#]\{[^{}\n]*\}|\{\$[^{}\n]*\})")
_OPENS_A_BLOCK = re.compile(r"(?:\A|:[ \t]*(?:#.*)?\n|\n(?=\Z))\s*[a-zA-Z]{0,2}\Z")
_VISIBLE = re.compile(r"[^\n]")


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//", "/*", "* "))


def code_alone(path: str, text: str) -> str:
    """The text with spaces for its comments and strings. What a string interpolates stays."""
    if path.endswith(_COMPONENTS):
        return text
    return re.sub(f"{_PREFIXED_STRING}|{_comment_in(path)}", _blanked, text)


def without_comments(path: str, text: str) -> str:
    """The text with spaces for its comments and its docstrings."""

    def is_docstring(found: re.Match[str]) -> bool:
        if not found[0].startswith(('"""', "'''")) or not path.endswith(_HASH_COMMENTED):
            return False
        return bool(_OPENS_A_BLOCK.search(text[max(found.start() - 200, 0) : found.start()]))

    def kept(found: re.Match[str]) -> str:
        if found[0][0] in "#/" or is_docstring(found):
            return "\n".join(" " * len(line) for line in found[0].split("\n"))
        return found[0]

    return re.sub(f"{_STRING}|{_comment_in(path)}", kept, text)


def _comment_in(path: str) -> str:
    return _HASH_COMMENT if path.endswith(_HASH_COMMENTED) else _SLASH_COMMENT


def _blanked(found: re.Match[str]) -> str:
    if not found["string"]:
        return _VISIBLE.sub(" ", found[0])
    is_formatted = not {"f", "$"}.isdisjoint((found["prefix"] or "").lower())
    pieces = (_FIELD if is_formatted else _MARKED_FIELD).split(found[0])
    return "".join(piece if at % 2 else _VISIBLE.sub(" ", piece) for at, piece in enumerate(pieces))
