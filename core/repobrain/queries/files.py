"""Reading a checkout's files, and never through a link."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from repobrain.ingest.worktree import LARGEST_SOURCE
from repobrain.queries.reader import Reader
from repobrain.text.decoding import decode


def text_in(reader: Reader, path: str) -> str:
    return decode(bytes_of(reader.checkout.root, path))


def bytes_of(root: Path, path: str, most: int = LARGEST_SOURCE) -> bytes:
    """Empty if it has gone, or has become a link, since it was ingested."""
    return file_reader(root, most)(path)


def file_reader(root: Path, most: int) -> Callable[[str], bytes]:
    """As `bytes_of`, for many files at one time: each folder is checked for links only once."""

    @cache
    def is_direct(folder: str) -> bool:
        return os.path.realpath(folder) == folder

    def read(path: str) -> bytes:
        file = str(root / path)
        return _content(file, most) if is_direct(os.path.dirname(file)) else b""

    return read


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
