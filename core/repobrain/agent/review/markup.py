"""Text as GitHub's Markdown, or plain. What the repository wrote stays text, and pings nobody."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import quote

from repobrain.text.controls import printable

_SPECIAL = re.compile(r"[\\`*_\[\]~|$!]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_NO_WIDTH = "\u200b"


class Plain:
    def text(self, words: str) -> str:
        return " ".join(printable(words).split())

    def code(self, words: str) -> str:
        return f"`{' '.join(printable(words).split())}`"

    def prose(self, words: str) -> str:
        """Text in which backticks enclose code."""
        parts = re.finditer(r"`([^`]+)`|[^`\s]+|\s+|`", words)
        return "".join(self.code(m[1]) if m[1] else self.text(m[0]) or " " for m in parts)

    def strong(self, marked: str) -> str:
        return marked

    def link(self, marked: str, url: str | None) -> str:
        return marked

    def fold(self, title: str, lines: Sequence[str]) -> str:
        return "\n".join([title, *lines])


class Markdown(Plain):
    def text(self, words: str) -> str:
        escaped = "".join(
            _ENTITIES.get(c, c) for c in _SPECIAL.sub(r"\\\g<0>", super().text(words))
        )
        # A mention notifies a person, and an address becomes a link of someone else's choosing.
        return re.sub(r"@|:(?=//)|\bwww(?=\.)", rf"\g<0>{_NO_WIDTH}", escaped)

    def code(self, words: str) -> str:
        inside = " ".join(printable(words).replace("`", "'").split())
        return f"`{inside.replace('@', '@' + _NO_WIDTH)}`"

    def strong(self, marked: str) -> str:
        return f"**{marked}**"

    def link(self, marked: str, url: str | None) -> str:
        return f"[{marked}]({quote(url, safe=':/#%')})" if url else marked

    def fold(self, title: str, lines: Sequence[str]) -> str:
        return "\n".join([f"<details><summary>{title}</summary>", "", *lines, "", "</details>"])
