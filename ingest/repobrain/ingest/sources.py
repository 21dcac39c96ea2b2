"""Reading the source files that changed since the last ingest, and linking them."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from operator import attrgetter
from typing import Any, NamedTuple

from repobrain.analysis.fork_pool import spread
from repobrain.analysis.languages import language_of, may_hold_code
from repobrain.ingest.cache import Cache, Table
from repobrain.ingest.worktree import LARGEST_SOURCE, Worktree
from repobrain.model.code import Definition, Language, ParsedFile
from repobrain.model.errors import failure
from repobrain.model.ports import Progress

_FILES_PER_TASK = 24


class FileState(NamedTuple):
    mark: str
    blobs: tuple[str, ...] = ()  # git's ids for the content: as it is, and with LF line ends
    parsed: bool = False
    problem: str = ""
    left_out: bool = False  # on purpose, for the reason in `problem`
    language: str = ""  # its name, if it was parsed


class Outline(NamedTuple):
    definitions: tuple[Definition, ...] = ()
    doc: str = ""
    test: bool = False


# An outline as built-in types, which cross processes and reach the disk several times as fast.
Packed = tuple[list[tuple[Any, ...]], str, bool]
# By language and path: what the resolver needs of each changed file; None for one that is gone.
Facts = dict[str, dict[str, bytes | None]]
# Only a review needs parameters, and it parses for itself.
_FIELDS_OF = attrgetter(*(name for name in Definition.__dataclass_fields__ if name != "parameters"))
_NAME = list(Definition.__dataclass_fields__).index("name")


@dataclass(frozen=True, slots=True)
class Sources:
    files: dict[str, FileState]
    changed: set[str]  # new, edited or gone
    outlines: Table[Packed]

    def outline(self, path: str) -> Outline:
        language = language_of(path)
        unparsed: Packed = ([], "", bool(language and language.is_test_file(path)))
        definitions, doc, test = (may_hold_code(path) and self.outlines.get(path)) or unparsed
        return Outline(tuple(starmap(Definition, definitions)), doc, test)

    def definitions(self, named: Container[str] | None = None) -> Iterator[tuple[str, Definition]]:
        for path, (definitions, _, _) in self.outlines.items():
            wanted = (each for each in definitions if named is None or each[_NAME] in named)
            yield from ((path, Definition(*fields)) for fields in wanted)

    @property
    def digest(self) -> str:
        contents = [(path, state.blobs[-1]) for path, state in self.files.items() if state.parsed]
        return hashlib.sha256(repr(sorted(contents)).encode()).hexdigest()


def read_sources(tree: Worktree, cache: Cache, progress: Progress) -> tuple[Sources, Facts]:
    before: dict[str, FileState] = cache.state.get("files") or {}
    outlines: Table[Packed] = cache.table("outlines", plain=True)
    files = {path: before.get(path) or FileState(mark) for path, mark in tree.files.items()}
    changed = set(before.keys() ^ files.keys())
    unread = [
        (path, mark, files[path])
        for path, mark in tree.files.items()
        if may_hold_code(path) and (path in changed or files[path].mark != mark)
    ]
    facts: Facts = defaultdict(dict)
    work = partial(_read_files, tree)
    results = spread(work, unread, _FILES_PER_TASK, _lost_file)
    for done, ((path, _, was), (state, outline, file_facts)) in enumerate(results, 1):
        if state[1:] != was[1:]:
            changed.add(path)
        files[path] = state
        if outline is not None:
            outlines.put(path, outline)
            facts[state.language][path] = file_facts
        progress.step("Reading code", done, len(unread))
    for path in changed & before.keys():
        was, state = before[path], files.get(path, FileState(""))
        if was.parsed and not state.parsed:
            outlines.delete(path)
        if was.parsed and was.language != state.language:
            facts[was.language][path] = None
    cache.state.put("files", files)
    return Sources(files, changed, outlines), facts


def parse(language: Language, path: str, source: bytes) -> ParsedFile | str:
    """The parsed file, or why a fault of ours prevented that."""
    try:
        return language.parse(path, source)
    except Exception as error:
        return failure(error)


def blob_ids(tree: Worktree, source: bytes) -> tuple[str, ...]:
    """git's ids for the content: as it is, and with LF line ends."""
    algorithm = "sha256" if len(tree.head) == 64 else "sha1"
    forms = dict.fromkeys((source, source.replace(b"\r\n", b"\n")))
    return tuple(hashlib.new(algorithm, b"blob %d\0%b" % (len(f), f)).hexdigest() for f in forms)


def holds_tests(path: str, parsed: ParsedFile) -> bool:
    language = language_of(path)
    by_path = bool(language and language.is_test_file(path))
    return by_path if parsed.is_test is None else parsed.is_test


_Unread = tuple[str, str, FileState]  # a path, its mark, and its state before
_Read = tuple[FileState, Packed | None, bytes]


def _read_files(tree: Worktree, files: Sequence[_Unread]) -> Iterator[_Read]:
    return (_read_file(tree, *file) for file in files)


def _lost_file(file: _Unread) -> _Read:
    return FileState(file[1], problem="RepoBrain's parser crashed or took too long"), None, b""


def _read_file(tree: Worktree, path: str, mark: str, was: FileState) -> _Read:
    try:
        with open(tree.root / path, "rb") as file:
            source = file.read(LARGEST_SOURCE + 1)
    except OSError as error:
        problem = f"cannot be read: {error.strerror}" if language_of(path) else ""
        return FileState(mark, problem=problem), None, b""
    if not (language := language_of(path, source)):
        return FileState(mark), None, b""
    if len(source) > LARGEST_SOURCE:
        return FileState(mark, problem=f"over {LARGEST_SOURCE >> 20} MB"), None, b""
    blobs = blob_ids(tree, source)
    if blobs == was.blobs:
        return was._replace(mark=mark), None, b""
    if reason := tree.rules.skip_reason(language, path, source):
        return FileState(mark, blobs, problem=reason, left_out=True), None, b""
    parsed = parse(language, path, source)
    if isinstance(parsed, str):
        return FileState(mark, blobs, problem=parsed), None, b""
    definitions = list(map(_FIELDS_OF, parsed.definitions))
    state = FileState(mark, blobs, True, parsed.problem, language=language.name)
    return state, (definitions, parsed.doc, holds_tests(path, parsed)), parsed.facts
