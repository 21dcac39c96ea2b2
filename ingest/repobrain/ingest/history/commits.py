"""Every commit behind HEAD, with the definitions that it changed at that revision."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache, partial
from typing import NamedTuple

from repobrain.analysis.fork_pool import batches, spread
from repobrain.analysis.languages import language_of, may_hold_code
from repobrain.ingest.cache import Cache, Table
from repobrain.ingest.history.gitlog import BlobChange, Logged, list_commits, present, read_held_log
from repobrain.ingest.ignore import IgnoreRules
from repobrain.ingest.sources import Sources
from repobrain.ingest.worktree import LARGEST_SOURCE, Worktree
from repobrain.model.code import Symbol, SymbolChange
from repobrain.model.history import Commit, FileChange
from repobrain.model.ports import Progress
from repobrain.system import git

_COMMITS_PER_TASK = 1000
_VERSIONS_PER_TASK = 300
_MOST_TASKS = 100

Symbols = tuple[SymbolChange, ...]


class HistoryGaps(NamedTuple):
    cut_short: bool = False  # a commit is missing, and with it those behind it
    lacking_objects: int = 0  # how many commits have a tree or a blob that git lacks
    unread_versions: tuple[str, ...] = ()  # the paths of which our parser failed on a version


class Unknown(Enum):
    """Why the definitions that a change touched are not known."""

    MISSING = auto()
    FAILED = auto()


def read_commits(
    tree: Worktree, sources: Sources, cache: Cache, progress: Progress
) -> tuple[list[Commit], HistoryGaps]:
    """Children before parents. Only commits that no earlier ingest saw whole are read."""
    if not tree.head:
        return [], HistoryGaps()
    shas, reached_all = list_commits(tree.root, tree.head)
    stored: Table[Commit] = cache.table("commits")
    known = {sha: commit for sha, commit in stored.items() if sha not in tree.shallow}
    lacking: set[str] = cache.state.get("lacking objects") or set()
    failed: dict[str, list[str]] = cache.state.get("failed versions") or {}
    if not tree.promisor_packs or tree.promisor_packs != cache.state.get("promisor packs"):
        for sha in lacking:  # the objects may have arrived
            known.pop(sha, None)
    logged = _read_logs(tree, [sha for sha in shas if sha not in known], progress)
    symbols = _symbol_changes(tree, (b for each in logged for b in each.blobs), sources, progress)
    for commit, blobs, is_whole in logged:
        found = [symbols.get(blob) for blob in blobs]
        lacking.discard(commit.sha)
        if not is_whole or Unknown.MISSING in found:
            lacking.add(commit.sha)
        if Unknown.FAILED in found:
            failed[commit.sha] = [b.path for b in blobs if symbols.get(b) is Unknown.FAILED]
        known[commit.sha] = commit._replace(files=tuple(map(file_change, blobs, found)))
        if commit.sha not in tree.shallow:
            stored.put(commit.sha, known[commit.sha])
    cache.state.put("lacking objects", lacking)
    cache.state.put("failed versions", failed)
    cache.state.put("promisor packs", tree.promisor_packs)
    commits = [known[sha] for sha in shas if sha in known]
    cut_short = not reached_all or len(commits) < len(shas)
    if cut_short:
        read = {commit.sha for commit in commits}
        commits = [c._replace(parents=tuple(p for p in c.parents if p in read)) for c in commits]
    paths = sorted({path for sha in shas for path in failed.get(sha, ())})
    return commits, HistoryGaps(cut_short, len(lacking.intersection(shas)), tuple(paths))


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
    with git.Blobs(tree.root, fetch=False) as objects:
        read = lru_cache(maxsize=8)(blob_reader(objects))
        for blob in blobs:
            symbols = compare(blob.path, read(blob.before), read(blob.after), tree.rules)
            if objects.missing & {blob.before, blob.after}:
                yield Unknown.MISSING
            else:
                yield Unknown.FAILED if symbols is None else symbols


def blob_reader(objects: git.Blobs) -> Callable[[str], bytes | None]:
    return lambda blob: objects.read(blob, LARGEST_SOURCE) if blob else b""
