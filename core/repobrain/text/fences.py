"""Text without its fenced code. Cheap enough for hooks, and for every message of a history."""

from __future__ import annotations

import re

_OPENING = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) ++)?(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+(?=[^~^\n]*+$))"
    r"|^\[source[^\n]*\n(?P<listing>-{4,}+)$"  # AsciiDoc's
    r"|(?P<comment><!--)"
    r"|`[^`\n]++`",  # a code span, in which nothing opens
    re.MULTILINE,
)
_ON_ONE_LINE = re.compile(r"(?<!`)(`{3,}+)[^`\n]++\1")
_BACKTICKS = re.compile(r"`{3,}")
_LONGEST_USUAL_FENCE = 4


def without_code(document: str) -> str:
    """A document without fenced blocks and HTML comments. Every line keeps its number."""
    kept, start, at = [], 0, 0
    while opening := _OPENING.search(document, at):
        at = opening.end()
        if opening.lastgroup and not _adorns_a_title(opening):
            at = _end_of(opening)
            kept.append(document[start : opening.start()])
            kept.append("\n" * document.count("\n", opening.start(), at))
            start = at
    return "".join([*kept, document[start:]])


def message_without_code(message: str) -> str:
    """The same for what is typed into a box, where a fence opens or closes anywhere on a line."""
    if not any(mark in message for mark in ("```", "~~~", "<!--")):
        return message
    message = _ON_ONE_LINE.sub(" ", message)
    return without_code(_BACKTICKS.sub(r"\n\n\g<0>\n", message))


def _end_of(opening: re.Match[str]) -> int:
    """Where the block or comment closes. One that is left open runs to the end."""
    fence = opening["fence"] or opening["listing"]
    closing = rf"\n[ \t>]*+{fence[0]}{{{len(fence)},}}+[ \t\r]*+(?=\n|\Z)" if fence else "-->"
    found = re.compile(closing).search(opening.string, opening.end())
    return found.end() if found else len(opening.string)


def _adorns_a_title(opening: re.Match[str]) -> bool:
    """Whether it is reStructuredText's line under or over a title, and so opens nothing."""
    fence, text = opening["fence"], opening.string
    if not fence or fence == "```":
        return False
    reach = 3 * len(fence) + 6  # enough for three lines that are no longer than it
    own, *below = text[opening.start() : opening.start() + reach].splitlines()
    if own.strip() != fence:
        return False
    above = text[max(opening.start() - reach, 0) : opening.start()].splitlines()
    if above and _is_title(above[-1], fence):
        return True
    is_long = len(fence) > _LONGEST_USUAL_FENCE
    return is_long and below[1:2] == [own] and _is_title(below[0], fence)


def _is_title(line: str, adornment: str) -> bool:
    title = line.strip()
    return 0 < len(title) <= len(adornment) and title[-1] not in ":`~"
