"""The frame around what a hook adds to a conversation. Capture leaves out all that is in it."""

from __future__ import annotations

import json
from collections.abc import Iterable

from repobrain.text.controls import printable


def literal(text: str) -> str:
    """A repository's text, such as a name or a path, in quotes and on one line."""
    return json.dumps(printable(text), ensure_ascii=False)


def framed(opening: str, lines: Iterable[str]) -> str:
    body = printable("\n".join([opening, *lines])).replace("</", "< /")
    return f"<repobrain-memory>\n{body}\n</repobrain-memory>"
