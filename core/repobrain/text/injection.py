"""The frame around what a hook adds to a conversation. Capture leaves out all that is in it."""

from __future__ import annotations

from collections.abc import Iterable

from repobrain.text.controls import printable


def framed(opening: str, lines: Iterable[str]) -> str:
    body = printable("\n".join([opening, *lines])).replace("</", "< /")
    return f"<repobrain-memory>\n{body}\n</repobrain-memory>"
