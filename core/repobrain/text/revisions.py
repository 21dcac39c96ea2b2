"""Reading `.git-blame-ignore-revs`."""

from __future__ import annotations

import re

_LISTED = re.compile(rb"^[^\w#\n]*([0-9a-f]{7,64})\b", re.MULTILINE)


def ignored_revisions(content: bytes) -> tuple[str, ...]:
    """The shas that it lists, whole or by their first digits."""
    # Only hex digits matter, so dropping NUL bytes is enough to read UTF-16 too.
    return tuple(prefix.decode() for prefix in _LISTED.findall(content.replace(b"\0", b"").lower()))
