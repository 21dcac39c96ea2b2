"""Where a word is spelled in the checkout's files: what is left when analysis is blind."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from repobrain.ingest.worktree import LARGEST_SOURCE
from repobrain.model.ids import file_id
from repobrain.queries.reader import Reader
from repobrain.text.decoding import decode

_SPANS = (
    "MATCH (n)-[:DEFINES]->(s) RETURN s.id AS id, s.first_line AS first, s.end_line AS last "
    "ORDER BY first DESC"
)


class Spelled(NamedTuple):
    owner: str  # the id of the innermost definition around it, or of the file
    line: int
    word: str
    text: str  # the whole line


def spelled_in(reader: Reader, paths: Iterable[str], words: Collection[str]) -> Iterator[Spelled]:
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)")
    encoded = [word.encode(errors="replace") for word in words]
    root = reader.checkout.root
    for path in paths if words else ():
        # Few files spell it, and only those are worth the check for links.
        if not any(map(_content(f"{root}/{path}").__contains__, encoded)):
            continue
        if b"\0" in (content := bytes_of(root, path)):
            continue
        lines = enumerate(decode(content).split("\n"), 1)
        spelling = [(n, line) for n, line in lines if any(map(line.__contains__, words))]
        found = [(n, word, line) for n, line in spelling for word in set(pattern.findall(line))]
        spans = reader.around([file_id(path)], _SPANS) if found else []
        for number, word, line in sorted(found):
            owners = (span["id"] for span in spans if span["first"] <= number <= span["last"])
            yield Spelled(next(owners, file_id(path)), number, word, line)


def text_in(reader: Reader, path: str) -> str:
    return decode(bytes_of(reader.checkout.root, path))


def bytes_of(root: Path, path: str) -> bytes:
    """Empty if it has gone, or has become a link, since it was ingested."""
    file = root / path
    return _content(str(file)) if os.path.realpath(file) == str(file) else b""


def _content(file: str) -> bytes:
    try:
        descriptor = os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return b""
    try:
        return os.read(descriptor, min(os.fstat(descriptor).st_size, LARGEST_SOURCE))
    except OSError:
        return b""
    finally:
        os.close(descriptor)
