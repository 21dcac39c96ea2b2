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
from repobrain.ingest.cache import Cache, Table, UnusableCacheError, Value
from repobrain.ingest.outline_secrets import without_secrets
from repobrain.ingest.shared import SharedCache
from repobrain.ingest.worktree import LARGEST_SOURCE, Worktree
from repobrain.model.code import Definition, Language, ParsedFile
from repobrain.model.errors import PARSER_LOST, failure
from repobrain.model.ports import Progress

_FILES_PER_TASK = 24
_FILES_PER_WRITE = 500


class FileState(NamedTuple):
    mark: str
    blobs: tuple[str, ...] = ()  # git's ids for the content: as it is, and with LF line ends
    parsed: str = ""  # the key of its outline and facts in the shared cache
    problem: str = ""
    left_out: bool = False  # on purpose, for the reason in `problem`
    language: str = ""  # its name, if it was parsed


class Outline(NamedTuple):
    definitions: tuple[Definition, ...] = ()
    doc: str = ""
    test: bool = False


# An outline as built-in types, which cross processes and reach the disk several times as fast.
Packed = tuple[list[tuple[Any, ...]], str, bool, str]  # the last is the problem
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

    def is_parsed(self, path: str) -> bool:
        return path in self.files and bool(self.files[path].parsed)

    def outline(self, path: str) -> Outline:
        if not (state := self.files.get(path)) or not state.parsed:
            language = language_of(path)
            return Outline(test=bool(language and language.is_test_file(path)))
        definitions, doc, test, _ = _held(self.outlines, state.parsed)
        return Outline(tuple(starmap(Definition, definitions)), doc, test)

    def definitions(self, named: Container[str] | None = None) -> Iterator[tuple[str, Definition]]:
        for path, state in self.files.items():
            definitions = _held(self.outlines, state.parsed)[0] if state.parsed else []
            wanted = (each for each in definitions if named is None or each[_NAME] in named)
            yield from ((path, Definition(*fields)) for fields in wanted)

    @property
    def digest(self) -> str:
        contents = [(path, state.blobs[-1]) for path, state in self.files.items() if state.parsed]
        return hashlib.sha256(repr(sorted(contents)).encode()).hexdigest()


def _held(table: Table[Value], key: str) -> Value:
    if (found := table.get(key)) is None:
        raise UnusableCacheError
    return found


def ingested_files(cache: Cache) -> dict[str, FileState]:
    stored = cache.table("files", plain=True).get("all") or {}
    return dict(zip(stored, map(FileState._make, stored.values()), strict=True))


def read_sources(
    tree: Worktree, cache: Cache, shared: SharedCache, progress: Progress
) -> tuple[Sources, Facts]:
    before = ingested_files(cache)
    files = {path: before.get(path) or FileState(mark) for path, mark in tree.files.items()}
    changed = set(before.keys() ^ files.keys())
    unread = [
        (path, mark, files[path])
        for path, mark in tree.files.items()
        if (path in changed or files[path].mark != mark) and may_hold_code(path)
    ]
    facts: Facts = defaultdict(dict)
    known = set() if shared.reread or not unread else shared.outlines.names()
    results = spread(partial(_read_files, tree, known), unread, _FILES_PER_TASK, _lost_file)
    unsaved: list[tuple[str, Packed, bytes]] = []
    for done, ((path, _, was), (state, outline, file_facts)) in enumerate(results, 1):
        if outline is not None:
            unsaved.append((state.parsed, outline, file_facts))
            facts[state.language][path] = file_facts
        elif state.parsed and state.parsed != was.parsed:
            state = state._replace(problem=_held(shared.outlines, state.parsed)[3])
            facts[state.language][path] = _held(shared.facts, state.parsed)
        if state[1:] != was[1:]:
            changed.add(path)
        files[path] = state
        if len(unsaved) == _FILES_PER_WRITE or (unsaved and done == len(unread)):
            _save(shared, unsaved)
        progress.step("Reading code", done, len(unread))
    for path in changed & before.keys():
        was, state = before[path], files.get(path, FileState(""))
        if was.parsed and was.language != state.language:
            facts[was.language][path] = None
    if unread or changed:
        cache.table("files", plain=True).put("all", {p: tuple(s) for p, s in files.items()})
    return Sources(files, changed, shared.outlines), facts


def _save(shared: SharedCache, unsaved: list[tuple[str, Packed, bytes]]) -> None:
    with shared.writing():
        for key, outline, facts in unsaved:
            shared.outlines.put(key, outline)
            shared.facts.put(key, facts)
    unsaved.clear()


def parse(language: Language, path: str, source: bytes) -> ParsedFile | str:
    """The parsed file, or why a fault of ours prevented that."""
    try:
        return language.parse(path, source)
    except Exception as error:
        return failure(error)


def blob_ids(head: str, source: bytes) -> tuple[str, ...]:
    """git's ids for the content: as it is, and with LF line ends."""
    algorithm = "sha256" if len(head) == 64 else "sha1"
    forms = dict.fromkeys((source, source.replace(b"\r\n", b"\n")))
    return tuple(hashlib.new(algorithm, b"blob %d\0%b" % (len(f), f)).hexdigest() for f in forms)


def holds_tests(path: str, parsed: ParsedFile) -> bool:
    language = language_of(path)
    by_path = bool(language and language.is_test_file(path))
    return by_path if parsed.is_test is None else parsed.is_test


_Unread = tuple[str, str, FileState]  # a path, its mark, and its state before
# With an outline and facts, unless the shared cache has them or there are none.
_Read = tuple[FileState, Packed | None, bytes]


def _read_files(tree: Worktree, known: Container[str], files: Sequence[_Unread]) -> Iterator[_Read]:
    return (_read_file(tree, known, *file) for file in files)


def _lost_file(file: _Unread) -> _Read:
    return FileState(file[1], problem=PARSER_LOST), None, b""


def _read_file(
    tree: Worktree, known: Container[str], path: str, mark: str, was: FileState
) -> _Read:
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
    blobs = blob_ids(tree.head, source)
    if blobs == was.blobs:
        return was._replace(mark=mark), None, b""
    if reason := tree.rules.skip_reason(language, path, source):
        return FileState(mark, blobs, problem=reason, left_out=True), None, b""
    key = f"{language.name}{language.version} {blobs[0]} {path}"
    state = FileState(mark, blobs, key, language=language.name)
    if key in known:
        return state, None, b""
    parsed = parse(language, path, source)
    if isinstance(parsed, str):
        return FileState(mark, blobs, problem=parsed), None, b""
    parsed = without_secrets(parsed, language.decode(source))
    definitions = list(map(_FIELDS_OF, parsed.definitions))
    outline = (definitions, parsed.doc, holds_tests(path, parsed), parsed.problem)
    return state._replace(problem=parsed.problem), outline, parsed.facts
