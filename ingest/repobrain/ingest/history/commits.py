"""Commits, each with the definitions that it changed at that revision."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache, partial
from typing import Any, NamedTuple

from repobrain.analysis.fork_pool import batches, spread
from repobrain.analysis.languages import LANGUAGES, language_of, may_hold_code
from repobrain.analysis.outline import digest
from repobrain.ingest.cache import Shards, Table, UnusableCacheError
from repobrain.ingest.history.gitlog import BlobChange, Logged, present, read_held_log
from repobrain.ingest.ignore import IgnoreRules
from repobrain.ingest.shared import SharedCache
from repobrain.ingest.sources import Sources
from repobrain.ingest.worktree import LARGEST_SOURCE, Worktree
from repobrain.model.code import Symbol, SymbolChange
from repobrain.model.history import Commit, FileChange, Identity
from repobrain.model.ports import Progress
from repobrain.system import git

_COMMITS_PER_TASK = 1000
_VERSIONS_PER_TASK = 300
_MOST_TASKS = 100
_VERSIONS_KEPT = 8

Symbols = tuple[SymbolChange, ...]
# A commit as built-in types: its `_readers`, its gaps, its own fields, and its files, marshalled.
_Stored = tuple[str, tuple[bool, list[str]], tuple[Any, ...], bytes]


class HistoryGaps(NamedTuple):
    cut_short: bool = False  # a commit is missing, and with it those behind it
    lacking_objects: int = 0  # how many commits have a tree or a blob that git lacks
    unread_versions: tuple[str, ...] = ()  # the paths of which our parser failed on a version


class Unknown(Enum):
    """Why the definitions that a change touched are not known."""

    MISSING = auto()
    FAILED = auto()


class Commits:
    """The commits by sha. git is asked only for those that no checkout of the project saw whole."""

    def __init__(self, tree: Worktree, shared: SharedCache, table: Table[Any]) -> None:
        """`table` is the checkout's own, for those that its git does not hold whole."""
        self._tree, self._shared, self._table = tree, shared, table
        self._incomplete: Shards[str, _Stored] = Shards(table, "incomplete", lambda sha: sha[:2])
        self._rules = digest(tree.rules.text) if tree.rules.text else ""
        self._read: dict[str, Commit] = {}
        # For each commit with a gap: whether git lacks an object, and the unread paths.
        self._gaps: dict[str, tuple[bool, list[str]]] = table.get("gaps") or {}

    def __getitem__(self, sha: str) -> Commit:
        if sha not in self._read:
            self._read[sha] = _unpacked(sha, self._held(sha))
        return self._read[sha]

    def without_files(self, sha: str) -> Commit:
        return self._read.get(sha) or _unpacked(sha, self._held(sha), with_files=False)

    def read(self, shas: Sequence[str], sources: Sources, progress: Progress) -> dict[str, Commit]:
        """Those of these that git can show."""
        tree, found = self._tree, {}
        for sha in () if self._shared.reread else shas:
            stored = None if sha in tree.shallow else self._shared.commits.get(sha + self._rules)
            if stored and stored[0] == _readers((commit := _unpacked(sha, stored)).files):
                found[sha] = commit
                self._note(sha, stored, is_shared=True)
        logged = _read_logs(tree, [sha for sha in shas if sha not in found], progress)
        symbols = _symbol_changes(tree, (b for e in logged for b in e.blobs), sources, progress)
        whole = []
        for commit, blobs, is_whole in logged:
            changed = [symbols.get(blob) for blob in blobs]
            is_lacking = not is_whole or Unknown.MISSING in changed
            failed = [
                b.path for b, each in zip(blobs, changed, strict=True) if each is Unknown.FAILED
            ]
            found[commit.sha] = commit._replace(files=tuple(map(file_change, blobs, changed)))
            stored = _packed(found[commit.sha], is_lacking, failed)
            is_shared = not is_lacking and commit.sha not in tree.shallow
            self._note(commit.sha, stored, is_shared=is_shared)
            if is_shared:
                whole.append((commit.sha, stored))
        if whole:
            with self._shared.writing():
                for sha, stored in sorted(whole):
                    self._shared.commits.put(sha + self._rules, stored)
        self._read |= found
        return found

    def gaps(self, is_linked: Callable[[str], bool], *, cut_short: bool) -> HistoryGaps:
        gaps = [gap for sha, gap in self._gaps.items() if is_linked(sha)]
        paths = sorted({path for _, failed in gaps for path in failed})
        return HistoryGaps(cut_short, sum(is_lacking for is_lacking, _ in gaps), tuple(paths))

    def save(self) -> None:
        self._incomplete.save()
        self._table.put("gaps", self._gaps)

    def _note(self, sha: str, stored: _Stored, *, is_shared: bool) -> None:
        self._gaps.pop(sha, None)
        if any(stored[1]):
            self._gaps[sha] = stored[1]
        if not is_shared or self._incomplete.get(sha):
            self._incomplete.put(sha, None if is_shared else stored)

    def _held(self, sha: str) -> _Stored:
        stored = self._incomplete.get(sha) or self._shared.commits.get(sha + self._rules)
        if stored is None:
            raise UnusableCacheError
        return stored


def _readers(files: Iterable[FileChange]) -> str:
    """The languages that a commit's changes depend on, with their versions."""
    paths = [file.path for file in files if may_hold_code(file.path)]
    languages = set(map(language_of, paths))
    readers = LANGUAGES if None in languages else filter(languages.__contains__, LANGUAGES)
    return " ".join(f"{language.name}{language.version}" for language in readers)


def _packed(commit: Commit, is_lacking: bool, failed: list[str]) -> _Stored:
    files = [
        (*file[:4], [(old and tuple(old), new and tuple(new)) for old, new in file.symbols])
        for file in commit.files
    ]
    header = (commit.parents, tuple(commit.author), *commit[3:7], commit.by_forge)
    return _readers(commit.files), (is_lacking, failed), header, marshal.dumps(files)


def _unpacked(sha: str, stored: _Stored, *, with_files: bool = True) -> Commit:
    parents, author, time, committed, subject, body, by_forge = stored[2]
    files = tuple(
        FileChange(path, old_path, status, same, tuple(map(_symbol_change, symbols)))
        for path, old_path, status, same, symbols in (
            marshal.loads(stored[3]) if with_files else ()
        )
    )
    return Commit(sha, parents, Identity(*author), time, committed, subject, body, files, by_forge)


def _symbol_change(pair: tuple[Any, Any]) -> SymbolChange:
    return SymbolChange(pair[0] and Symbol(*pair[0]), pair[1] and Symbol(*pair[1]))


def _read_logs(tree: Worktree, shas: list[str], progress: Progress) -> list[Logged]:
    read = partial(read_held_log, tree.root, is_partial=bool(tree.promisor_packs))
    logged: list[Logged] = []
    for _, batch in spread(partial(map, read), batches(shas, _COMMITS_PER_TASK), 1, read):
        # At the edge of a shallow clone, git shows one commit as having written everything.
        logged += [Logged(e.commit, [], True) if e.commit.sha in tree.shallow else e for e in batch]
        progress.step("Reading commits", len(logged), len(shas))
    return logged


def file_change(blob: BlobChange, symbols: Symbols | Unknown | None) -> FileChange:
    same_content = bool(blob.before) and blob.before == blob.after
    known = symbols if isinstance(symbols, tuple) else ()
    return FileChange(blob.path, blob.old_path, blob.status, same_content, known)


def compare(
    path: str, before: bytes | None, after: bytes | None, rules: IgnoreRules
) -> Symbols | None:
    """The definitions that differ, or None if our parser fails.

    A version that is None was not read, and neither it nor one that is left out changes any.
    """
    language = language_of(path, after or before or b"")
    if language is None or before is None or after is None:
        return ()
    if any(rules.skip_reason(language, path, version) for version in (before, after) if version):
        return ()
    try:
        changes = language.changes(path, before, after)
    except Exception:
        return None
    return _ordered(SymbolChange(_comparable(old), _comparable(new)) for old, new in changes)


def _comparable(symbol: Symbol | None) -> Symbol | None:
    """A language may hash a class one way in `parse` and another in `changes`, so use neither."""
    return Symbol("class", symbol.key, "", "") if symbol and symbol.kind == "class" else symbol


def _ordered(changes: Iterable[SymbolChange]) -> Symbols:
    return tuple(sorted(changes, key=lambda change: (change.after or change.before or ())[:2]))


def _symbol_changes(
    tree: Worktree, blobs: Iterable[BlobChange], sources: Sources, progress: Progress
) -> dict[BlobChange, Symbols | Unknown]:
    found: dict[BlobChange, Symbols | Unknown] = {}
    unparsed = []
    for blob in dict.fromkeys(b for b in blobs if b.before != b.after and may_hold_code(b.path)):
        state = sources.files.get(blob.path)
        if not blob.before and state and state.parsed and state.blobs[:1] == (blob.after,):
            # Added and never changed since, so it has just been parsed.
            added = sources.outline(blob.path).definitions
            symbols = (_comparable(Symbol(d.kind, d.key, d.hash, d.body_hash)) for d in added)
            found[blob] = _ordered(SymbolChange(None, symbol) for symbol in symbols)
        else:
            unparsed.append(blob)
    if tree.promisor_packs and unparsed:
        held = present(tree.root, {v for b in unparsed for v in (b.before, b.after)}) | {""}
        found |= {b: Unknown.MISSING for b in unparsed if not {b.before, b.after} <= held}
        unparsed = [blob for blob in unparsed if blob not in found]
    # Neighbouring versions of a file share most of their text, which the parser remembers.
    unparsed.sort(key=lambda blob: blob.path)
    work = partial(_compare_all, tree)
    # Each task starts git anew, and reads its first version whole.
    size = max(_VERSIONS_PER_TASK, len(unparsed) // _MOST_TASKS)
    results = spread(work, unparsed, size, lambda _: Unknown.FAILED)
    for done, (blob, compared) in enumerate(results, 1):
        found[blob] = compared
        progress.step("Tracing functions", done, len(unparsed))
    return found


def _compare_all(tree: Worktree, blobs: Sequence[BlobChange]) -> Iterator[Symbols | Unknown]:
    # A rehearsal with a cache of the same size gives the order in which git will be asked.
    order: list[str] = []
    rehearse = lru_cache(maxsize=_VERSIONS_KEPT)(order.append)
    for blob in blobs:
        rehearse(blob.before)
        rehearse(blob.after)
    with git.Blobs(tree.root, fetch=False) as objects:
        contents = objects.read_all(list(filter(None, order)), LARGEST_SOURCE)
        read = lru_cache(maxsize=_VERSIONS_KEPT)(lambda name: next(contents) if name else b"")
        for blob in blobs:
            symbols = compare(blob.path, read(blob.before), read(blob.after), tree.rules)
            if objects.missing & {blob.before, blob.after}:
                yield Unknown.MISSING
            else:
                yield Unknown.FAILED if symbols is None else symbols


def blob_reader(objects: git.Blobs) -> Callable[[str], bytes | None]:
    return lambda blob: objects.read(blob, LARGEST_SOURCE) if blob else b""
