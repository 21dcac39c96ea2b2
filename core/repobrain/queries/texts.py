"""The tracked text files of one state of a checkout, and which of them spell a name.

The hashes of each file's words are kept, so a name is looked up without opening any file. The
words themselves are not, since one may be a secret.
"""

from __future__ import annotations

import threading
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from repobrain.analysis.file_roles import is_generated
from repobrain.ingest.history.uncommitted import blobs_at
from repobrain.ingest.sources import blob_ids
from repobrain.ingest.worktree import Worktree
from repobrain.queries.files import file_reader
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import Packing, lasting
from repobrain.queries.stamps import tree_of
from repobrain.system import git
from repobrain.text.decoding import decode
from repobrain.text.names import folded_forms, folded_words, lines_that_may_spell, spelling_pattern

LARGEST_TEXT = 32 << 20
_SNIFFED = 8000  # bytes, among which git too looks for a NUL


class _File(NamedTuple):
    mark: str  # changes with its content
    blobs: tuple[str, ...]  # git's ids for the content
    hashes: bytes  # of its distinct words, folded
    size: int  # of those words with a space around each; 0 for a binary file
    is_generated: bool
    is_cut: bool


class Line(NamedTuple):
    """A line that spells a name."""

    path: str
    number: int
    word: str  # the name, as it is spelled there
    text: str


class WordIndex:
    """All files' hashes in one string, in which a search is a scan at the speed of memory."""

    def __init__(self, files: Mapping[str, _File]) -> None:
        self.files = files
        self._paths = list(files)
        self._ends = list(accumulate(len(file.hashes) for file in files.values()))
        self._hashes = b"".join(file.hashes for file in files.values())
        self.holding = lru_cache(maxsize=4096)(self._holding)

    def _holding(self, word: bytes) -> frozenset[str]:
        found, at, wanted = [], 0, _hashed([word])
        while (at := self._hashes.find(wanted, at)) >= 0:
            if at % len(wanted):  # it straddles two hashes
                at += 1
                continue
            place = bisect_right(self._ends, at)
            found.append(self._paths[place])
            at = self._ends[place]
        return frozenset(found)


def _hashed(words: Iterable[bytes]) -> bytes:
    return array("I", map(crc32, words)).tobytes()


class Texts:
    """For one answer, in which each file is read once."""

    def __init__(self, index: WordIndex, read: Callable[[str], bytes]) -> None:
        self._index, self._read = index, read
        self.text = lru_cache(maxsize=256)(self._text)

    @property
    def paths(self) -> Mapping[str, object]:
        return self._index.files

    def blobs_of(self, path: str) -> tuple[str, ...]:
        return self._index.files[path].blobs

    def size_of(self, path: str) -> int:
        """The bytes of its distinct words."""
        return self._index.files[path].size

    def is_generated(self, path: str) -> bool:
        return path in self._index.files and self._index.files[path].is_generated

    def is_text(self, path: str) -> bool:
        return path in self._index.files and self._index.files[path].size > 0

    def too_large(self) -> list[str]:
        return [path for path, file in self._index.files.items() if file.is_cut]

    def may_spell(self, name: str, *, derived: bool = True) -> frozenset[str]:
        """The files that spell it, and a few that hold its letters in another case."""
        found: frozenset[str] = frozenset()
        for words in folded_forms(name, derived=derived):
            if not words:  # it has no ASCII letter
                return frozenset(filter(self.is_text, self._index.files))
            found |= frozenset.intersection(*map(self._index.holding, words))
        return found

    def lines_spelling(self, name: str, *, derived: bool = False) -> Iterator[Line]:
        for path in sorted(self.may_spell(name, derived=derived)):
            yield from self.lines_in(path, name, derived=derived)

    def lines_in(self, path: str, name: str, *, derived: bool = False) -> Iterator[Line]:
        """Each line once for each form that it spells."""
        text, number, counted = self.text(path), 1, 0
        pattern = spelling_pattern(name, derived=derived)
        for start, end in lines_that_may_spell(text, name, derived=derived):
            number += text.count("\n", counted, start)
            counted, line = start, text[start:end]
            for word in dict.fromkeys(pattern.findall(line)):
                yield Line(path, number, word, line)

    def _text(self, path: str) -> str:
        return decode(self._read(path)).replace("\r\n", "\n") if self.is_text(path) else ""


class _Latest:
    """A checkout's index. Saving a template changes that, and neither the graph nor its stamp."""

    def __init__(self, files: Mapping[str, _File]) -> None:
        self.index = WordIndex(files)
        self._marks = {path: file.mark for path, file in files.items()}
        self._guard = threading.Lock()

    def of(self, tree: Worktree) -> WordIndex:
        with self._guard:
            if tree.texts != self._marks:
                known, files, read = self.index.files, {}, file_reader(tree.root, LARGEST_TEXT)
                for path, mark in tree.texts.items():
                    if path in known and known[path].mark == mark:
                        files[path] = known[path]
                    else:
                        files[path] = _indexed(path, mark, tree.head, read(path))
                self.index, self._marks = WordIndex(files), tree.texts
            return self.index


def _packed(latest: _Latest) -> object:
    return {path: tuple(file) for path, file in latest.index.files.items()}


def _unpacked(files: Mapping[str, tuple[Any, ...]]) -> _Latest:
    return _Latest({path: _File._make(fields) for path, fields in files.items()})


@lasting(Packing("words", _packed, _unpacked), is_small=True)
def _latest(reader: Reader, earlier: _Latest | None) -> _Latest:
    return earlier or _Latest({})


def texts_of(reader: Reader) -> Texts:
    """The working tree's. There are none once its folder is gone."""
    return Texts(_index_of(reader), file_reader(reader.checkout.root, LARGEST_TEXT))


def texts_at(reader: Reader, repository: Path, objects: git.Blobs, revision: str) -> Texts:
    """A commit's, of which only those that differ from the working tree's are indexed anew."""
    known, blobs = _index_of(reader).files, blobs_at(repository, revision)
    tree = tree_of(reader.home, reader.checkout.root, reader.asked_at)
    left_out = tuple(tree.skipped)

    def read(path: str) -> bytes:
        return objects.read(blobs[path], LARGEST_TEXT) or b""

    files = {}
    for path, blob in blobs.items():
        if path in known and blob in known[path].blobs:
            files[path] = known[path]
        elif not path.startswith(left_out) and not tree.rules.verdict(path):
            files[path] = _indexed(path, blob, revision, read(path))
    return Texts(WordIndex(files), read)


def _index_of(reader: Reader) -> WordIndex:
    root = reader.checkout.root
    if not root.is_dir():
        return WordIndex({})
    return _latest(reader).of(tree_of(reader.home, root, reader.asked_at))


def _indexed(path: str, mark: str, head: str, content: bytes) -> _File:
    is_text = b"\0" not in content[:_SNIFFED]
    words = folded_words(content) if is_text else set()
    return _File(
        mark=mark,
        blobs=blob_ids(head, content),
        hashes=_hashed(words),
        size=sum(map(len, words)) + len(words) + 1 if is_text else 0,
        is_generated=is_text and is_generated(path, content),
        is_cut=is_text and len(content) == LARGEST_TEXT,
    )
