"""What there is to search in a checkout: its files, and the texts that only the graph holds."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from repobrain.analysis.file_roles import is_generated
from repobrain.analysis.languages import language_of
from repobrain.ingest.sources import blob_ids
from repobrain.ingest.worktree import BUILDER
from repobrain.model.ids import file_id
from repobrain.model.kinds import KINDS, SEARCHED_KINDS
from repobrain.queries.files import bytes_of
from repobrain.queries.ranking.passages import PROSE, Passage, Span, is_indexed, passages_of
from repobrain.queries.ranking.store import SegmentKey
from repobrain.queries.reader import Reader
from repobrain.system import git
from repobrain.text.decoding import decode

GROUP = "\0"  # starts the name of a group of nodes, as it can start no path

# Raised when the same content would give other passages or terms.
_FORMAT = 2
_LARGEST_PROSE = 1 << 20
_LARGEST_OTHER = 100_000  # a larger one is data
_FILES_AT_ONCE = 200
# Changes are grouped by time, so that a new commit alters one group of about seven weeks.
_PERIOD = "toInteger(coalesce(n.time, 0) / 4194304)"
_TEST_DATA = re.compile(r"(^|/)(tests?|__tests__|__snapshots__|testdata|fixtures?)/")
_SPANS = (
    "MATCH (n)-[:DEFINES]->(s) RETURN n.path AS path, "
    "collect([s.id, s.local, s.name, s.first_line, s.end_line, s.test]) AS spans"
)


class _File(NamedTuple):
    blob: str  # git's id of source that the ingest read, with LF line ends; else ""
    test: bool


class Corpus:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._root = reader, reader.checkout.root
        rows = reader.read("MATCH (n:File) RETURN collect([n.path, n.hash, n.test]) AS files")
        self._files = {
            path: _File(blob, test or (not blob and bool(_TEST_DATA.search(path))))
            for path, blob, test in rows[0]["files"]
        }

    def keys(self) -> list[SegmentKey]:
        """Those of the files first, by path."""
        listed = git.ask(self._root, "ls-files", "-z")
        tracked = set(listed.split("\0")) if listed else None
        contents = {}
        for path, file in sorted(self._files.items()):
            # An untracked file, such as a forgotten .env, is nobody's to show to a model.
            is_read = is_indexed(path) and (tracked is None or path in tracked)
            content = file.blob or (_content_hash(self._root, path) if is_read else "")
            contents[path] = f"{content} {file.test}"
        return [(name, _hashed(content)) for name, content in (contents | self._groups()).items()]

    def passages(self, keys: Collection[SegmentKey]) -> Iterator[tuple[SegmentKey, list[Passage]]]:
        """Those of a file that has changed since its key was made come with another key."""
        files = [key for key in keys if not key[0].startswith(GROUP)]
        for start in range(0, len(files), _FILES_AT_ONCE):
            batch = files[start : start + _FILES_AT_ONCE]
            rows = self._reader.around((file_id(path) for path, _ in batch), _SPANS)
            spans = {row["path"]: [Span(*span) for span in row["spans"]] for row in rows}
            for key in batch:
                yield self._of_file(key, spans.get(key[0], []))
        yield from self._of_groups({name: (name, v) for name, v in keys if name.startswith(GROUP)})

    def _of_file(self, key: SegmentKey, spans: list[Span]) -> tuple[SegmentKey, list[Passage]]:
        path, version = key
        file = self._files[path]
        if version == _hashed(f" {file.test}"):  # it is found by its name alone
            return key, passages_of(path, "", [], test=file.test)
        content = bytes_of(self._root, path)
        now = blob_ids(self._reader.meta.head, content)[-1] if file.blob else _digest(content)
        language = language_of(path)
        text = language.decode(content) if language else decode(content)
        # Generated and minified source is left out of the graph, and so has no definitions.
        is_data = not spans and (len(content) > _largest(path) or is_generated(path, content))
        found = passages_of(path, "" if is_data else text, spans, test=file.test)
        return (path, _hashed(f"{now} {file.test}")), found

    def _groups(self) -> dict[str, str]:
        groups = {}
        for kind in _in_graph_alone():
            for row in self._reader.read(
                f"MATCH (n:{KINDS[kind].label}) RETURN {_PERIOD} AS period, "
                "string.join(list.sort(collect(n.id))) AS ids, "
                "sum(size(n.terms)) AS terms, sum(size(n.text)) AS text ORDER BY period"
            ):
                groups[f"{GROUP}{kind} {row['period']}"] = repr(list(row.values()))
        return groups

    def _of_groups(self, keys: dict[str, SegmentKey]) -> Iterator[tuple[SegmentKey, list[Passage]]]:
        found = defaultdict(list)
        for kind in _in_graph_alone():
            start = f"{GROUP}{kind} "
            periods = [int(name.removeprefix(start)) for name in keys if name.startswith(start)]
            rows = periods and self._reader.read(
                f"MATCH (n:{KINDS[kind].label}) WHERE {_PERIOD} IN $periods "
                f"RETURN {_PERIOD} AS period, n.id AS id, n.terms AS terms, n.text AS text, "
                "coalesce(n.test, false) AS test ORDER BY id",
                periods=periods,
            )
            for row in rows or ():
                text = f"{row['terms']} {row['text']}"
                passage = Passage(row["id"], 0, 0, row["terms"], "", row["test"], text)
                found[f"{start}{row['period']}"].append(passage)
        return ((key, found[name]) for name, key in keys.items())


def _in_graph_alone() -> list[str]:
    return [kind for kind in SEARCHED_KINDS if kind != "file" and not KINDS[kind].is_symbol]


def _largest(path: str) -> int:
    return _LARGEST_PROSE if PROSE.search(path) else _LARGEST_OTHER


def _content_hash(root: Path, path: str) -> str:
    """Of a text that is small enough to index; else ""."""
    try:
        status = (root / path).lstat()
    except OSError:
        return ""
    fits = status.st_size <= _largest(path)
    return _hash_at(root, path, status.st_size, status.st_ctime_ns) if fits else ""


@lru_cache(maxsize=50_000)
def _hash_at(root: Path, path: str, size: int, changed: int) -> str:
    content = bytes_of(root, path)
    return "" if b"\0" in content else _digest(content)


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=12).hexdigest()


def _hashed(content: str) -> str:
    return _digest(f"{_FORMAT} {BUILDER} {content}".encode(errors="replace"))
