"""Reading a checkout's files, and never through a link."""

from __future__ import annotations

import os
from pathlib import Path

from repobrain.ingest.worktree import LARGEST_SOURCE
from repobrain.queries.reader import Reader
from repobrain.text.decoding import decode


def text_in(reader: Reader, path: str) -> str:
    return decode(bytes_of(reader.checkout.root, path))


def bytes_of(root: Path, path: str, most: int = LARGEST_SOURCE) -> bytes:
    """Empty if it has gone, or has become a link, since it was ingested."""
    file = root / path
    return _content(str(file), most) if os.path.realpath(file) == str(file) else b""


def _content(file: str, most: int) -> bytes:
    try:
        descriptor = os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return b""
    try:
        return os.read(descriptor, min(os.fstat(descriptor).st_size, most))
    except OSError:
        return b""
    finally:
        os.close(descriptor)
