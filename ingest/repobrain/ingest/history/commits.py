"""Every commit behind HEAD, with the definitions that it changed at that revision."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from pathlib import Path

from repobrain.ingest.cache import Cache, Table
from repobrain.ingest.history.gitlog import BlobChange, read_log
from repobrain.ingest.languages import language_of
from repobrain.ingest.sources import Sources
from repobrain.ingest.workers import batches, spread
from repobrain.ingest.worktree import LARGEST_SOURCE, Worktree
from repobrain.model.code import Symbol, SymbolChange
from repobrain.model.history import Commit, FileChange
from repobrain.model.ports import Progress
from repobrain.system import git

_COMMITS_PER_TASK = 1000
_VERSIONS_PER_TASK = 300

Symbols = tuple[SymbolChange, ...]


def read_commits(
    tree: Worktree, sources: Sources, cache: Cache, progress: Progress
) -> list[Commit]:
    """Children before parents. Only commits that no earlier ingest saw are read."""
    if not tree.head:
        return []
    shas = git.run(tree.root, "rev-list", "--date-order", tree.head, "--").decode().split()
    stored: Table[Commit] = cache.table("commits")
    known = {sha: commit for sha, commit in stored.items() if sha not in tree.shallow}
    logged: list[tuple[Commit, list[BlobChange]]] = []
    unread = [sha for sha in shas if sha not in known]
    for batch in spread(partial(read_log, tree.root), batches(unread, _COMMITS_PER_TASK)):
        # At the edge of a shallow clone, git shows one commit as having written everything.
        logged += [(commit, [] if commit.sha in tree.shallow else blobs) for commit, blobs in batch]
        progress.step("Reading commits", len(logged), len(unread))
    symbols = _symbol_changes(
        tree.root, (b for _, blobs in logged for b in blobs), sources, progress
    )
    for commit, blobs in logged:
        files = tuple(file_change(blob, symbols.get(blob, ())) for blob in blobs)
        known[commit.sha] = commit._replace(files=files)
        if commit.sha not in tree.shallow:
            stored.put(commit.sha, known[commit.sha])
    return [known[sha] for sha in shas]


def file_change(blob: BlobChange, symbols: Symbols) -> FileChange:
    same_content = bool(blob.before) and blob.before == blob.after
    return FileChange(blob.path, blob.old_path, blob.status, same_content, symbols)


def compare(path: str, before: bytes | None, after: bytes | None) -> Symbols:
    """The definitions that differ. None stands for a version that cannot be read."""
    language = language_of(path)
    if language is None or before is None or after is None:
        return ()
    if any(language.skip_reason(path, version) for version in (before, after) if version):
        return ()
    changes = language.changes(path, before, after)
    return _ordered(SymbolChange(_comparable(old), _comparable(new)) for old, new in changes)


def _comparable(symbol: Symbol | None) -> Symbol | None:
    """A language may hash a class one way in `parse` and another in `changes`, so use neither."""
    return Symbol("class", symbol.key, "", "") if symbol and symbol.kind == "class" else symbol


def _ordered(changes: Iterable[SymbolChange]) -> Symbols:
    return tuple(sorted(changes, key=lambda change: (change.after or change.before or ())[:2]))


def _symbol_changes(
    root: Path, blobs: Iterable[BlobChange], sources: Sources, progress: Progress
) -> dict[BlobChange, Symbols]:
    found: dict[BlobChange, Symbols] = {}
    unparsed = []
    for blob in dict.fromkeys(b for b in blobs if b.before != b.after and language_of(b.path)):
        state = sources.files.get(blob.path)
        if not blob.before and state and state.blobs[:1] == (blob.after,):
            # Added and never changed since, so it has just been parsed.
            added = sources.outline(blob.path).definitions
            symbols = (_comparable(Symbol(d.kind, d.key, d.hash, d.body_hash)) for d in added)
            found[blob] = _ordered(SymbolChange(None, symbol) for symbol in symbols)
        else:
            unparsed.append(blob)
    # Neighbouring versions of a file share most of their text, which the parser remembers.
    unparsed.sort(key=lambda blob: blob.path)
    tasks = batches(unparsed, _VERSIONS_PER_TASK)
    done = 0
    for task, results in zip(tasks, spread(partial(_compare_all, root), tasks), strict=True):
        found.update(zip(task, results, strict=True))
        done += len(task)
        progress.step("Tracing functions", done, len(unparsed))
    return found


def _compare_all(root: Path, blobs: Sequence[BlobChange]) -> list[Symbols]:
    with git.Blobs(root) as objects:
        read = lru_cache(maxsize=8)(blob_reader(objects))
        return [compare(blob.path, read(blob.before), read(blob.after)) for blob in blobs]


def blob_reader(objects: git.Blobs) -> Callable[[str], bytes | None]:
    return lambda blob: objects.read(blob, LARGEST_SOURCE) if blob else b""
