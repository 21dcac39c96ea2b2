"""A checkout's stamp. Taking it lasts about as long as a command's start, so the two overlap."""

from __future__ import annotations

import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from repobrain.ingest.worktree import Worktree, scan
from repobrain.model.errors import RepoBrainError
from repobrain.system.home import Home
from repobrain.system.watching import unchanged_since

# For each checkout that was asked about: when its last scan began, and what it found.
_latest: dict[Path, tuple[float, Future[tuple[Worktree, str]]]] = {}


def stamp_of(home: Home, root: Path, since: float | None = None) -> str:
    return _scanned(home, root, since)[1]


def tree_of(home: Home, root: Path, since: float | None = None) -> Worktree:
    return _scanned(home, root, since)[0]


def _scanned(home: Home, root: Path, since: float | None) -> tuple[Worktree, str]:
    """A scan that began after `since`, or after the last change, is as good as a new one."""
    latest = _latest.get(root)
    is_new_enough = latest and since is not None and latest[0] >= since
    if latest is None or not (is_new_enough or _is_current(latest, root)):
        latest = _latest[root] = time.monotonic(), Future()
        try:
            tree = scan(home, root)
            latest[1].set_result((tree, tree.stamp))
        except Exception as error:
            latest[1].set_exception(error)
    return latest[1].result()


def _is_current(latest: tuple[float, Future[tuple[Worktree, str]]], root: Path) -> bool:
    has_failed = latest[1].done() and latest[1].exception() is not None
    return not has_failed and latest[0] > unchanged_since(root)


def scan_ahead(home: Home, folder: Path) -> None:
    if root := next((each for each in (folder, *folder.parents) if each in _latest), None):
        with suppress(RepoBrainError, OSError):  # the question will report it
            stamp_of(home, root)
