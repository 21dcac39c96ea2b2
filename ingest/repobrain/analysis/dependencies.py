"""What a file's links depend on, as checksums. A collision only makes an update do more work."""

from __future__ import annotations

from zlib import crc32


def dependency(*parts: str) -> int:
    """Negative, so that a resolver can keep numbers of its own in the same sets."""
    return ~(crc32("\0".join(parts).encode("utf-8", "replace")) >> 1)
