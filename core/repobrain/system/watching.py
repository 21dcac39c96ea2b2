"""Knowing that a checkout is unchanged without looking at its files, and hearing when it is not."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import NamedTuple

from repobrain.model.errors import RepoBrainError
from repobrain.system import environment, git
from repobrain.system.home import Home
from repobrain.system.inotify import Inotify, can_watch
from repobrain.system.repository import root_of

_MOST_WATCHED = 48  # checkouts; those that were asked about last
_MOST_FOLDERS = 30_000
# Linux tells nothing of a file that is written under another name, or of git's global settings.
_TRUSTED_SECONDS = 300.0
_SCAN_AFTER_SECONDS = 0.1
_UPDATE_AFTER_SECONDS = 1.5  # of quiet, as edits come in bursts
_GIT_FILES = ("index", "shallow", "config", "info/exclude", "FETCH_HEAD", "objects/pack")

_LISTS = (b".gitignore", b"index")  # of files, and with them of folders

_watches: dict[Path, Watch] = {}
_guard = threading.Lock()
_held_until = 0.0


class Upkeep(NamedTuple):
    """What a watch needs done for its checkout."""

    folders: Callable[[int], set[bytes]]  # lists those to watch, or more than that number
    scan: Callable[[], object]  # at once after each change
    update: Callable[[], bool]  # once it is quiet, until this returns True


def watch(home: Home, root: Path, upkeep: Upkeep) -> None:
    if environment.current().get("REPOBRAIN_WATCH", "").lower() == "off":
        return
    with _guard:
        known = _watches.pop(root, None)
        _watches[root] = known = known if known and not known.has_ended else Watch(home, root)
        known.follow(upkeep)
        if len(_watches) > _MOST_WATCHED:
            _watches.pop(next(iter(_watches))).has_ended = True


def unchanged_since(root: Path) -> float:
    """By `time.monotonic`. It is now, unless the checkout is watched."""
    known = _watches.get(root)
    return known.unchanged_since() if known else time.monotonic()


def hold_updates(seconds: float) -> None:
    """Leave them to a command that has just started, and may be an ingest."""
    global _held_until
    _held_until = time.monotonic() + seconds


class Watch:
    def __init__(self, home: Home, root: Path) -> None:
        self._home, self._root = home, root
        self._inotify: Inotify | None = None
        self._guard = threading.Lock()
        self._thread: threading.Thread | None = None
        self._git_files: list[str] = []
        self._git_state: object = None
        self._changed_at = time.monotonic()
        self._restructured = 1  # how often the folders to watch may have changed
        self._covered = 0  # the value of that for which all are watched
        self.has_ended = False

    def follow(self, upkeep: Upkeep) -> None:
        """For the latest caller, and in their environment."""
        self._upkeep, self._caller = upkeep, copy_context()
        if not self._thread:
            self._thread = threading.Thread(target=self._run, daemon=True)
            self._thread.start()

    def unchanged_since(self) -> float:
        now = time.monotonic()
        if not self._inotify:
            return now
        self._take_notices(self._read_git_state())
        with self._guard:
            is_sure = self._inotify and self._covered == self._restructured
            return min(max(self._changed_at, now - _TRUSTED_SECONDS), now) if is_sure else now

    def _run(self) -> None:
        """It gives up for good where the system's limits do not allow it. Questions then scan."""
        with suppress(OSError, RepoBrainError):
            if root_of(self._root) == self._root and can_watch(self._root):
                inotify = self._inotify = Inotify()
                try:
                    self._keep_up(inotify)
                finally:
                    with self._guard:
                        self._inotify = None
                        inotify.close()
        self.has_ended |= not self._root.is_dir()

    def _keep_up(self, inotify: Inotify) -> None:
        scanned = updated = rested = 0.0
        while not self.has_ended and self._home.root.is_dir():
            inotify.wait(_SCAN_AFTER_SECONDS if updated < self._changed_at else 1)
            self._take_notices()
            now = time.monotonic()
            quiet = now - self._changed_at
            if scanned < self._changed_at or self._covered != self._restructured:
                if quiet >= _SCAN_AFTER_SECONDS and now >= rested:
                    self._caller.run(self._cover, inotify)
                    scanned = time.monotonic()
                    self._caller.run(self._upkeep.scan)
                    rested = now + 5 * (time.monotonic() - now)  # as a build may write for hours
                else:
                    time.sleep(_SCAN_AFTER_SECONDS / 2)
            elif updated < self._changed_at and quiet >= _UPDATE_AFTER_SECONDS:
                is_done = now >= _held_until and self._caller.run(self._upkeep.update)
                updated = now if is_done else updated

    def _cover(self, inotify: Inotify) -> None:
        if (wanted := self._restructured) == self._covered:
            return
        paths = (word for name in _GIT_FILES for word in ("--git-path", name))
        listed = git.run(self._root, "rev-parse", *paths).splitlines()
        self._git_files = [os.path.join(self._root, os.fsdecode(each)) for each in listed]
        state = self._read_git_state()
        # A commit shows only in git's own folder, where the index is.
        watched: set[bytes] = set()
        new = {os.fsencode(os.path.dirname(self._git_files[0]))}
        while new := (new | self._upkeep.folders(_MOST_FOLDERS)) - watched:
            if len(watched := watched | new) > _MOST_FOLDERS:
                raise OSError("too many folders")
            for folder in new:
                inotify.add(folder)
        with self._guard:
            self._git_state, self._covered, self._changed_at = state, wanted, time.monotonic()

    def _read_git_state(self) -> object:
        marks = []
        with suppress(OSError):
            marks.append(os.stat(self._root).st_ino)
        for file in self._git_files:
            with suppress(OSError):
                marks.append(os.stat(file).st_ctime_ns)
        return git.commit_named(self._root, "HEAD"), marks

    def _take_notices(self, git_state: object = None) -> None:
        with self._guard:
            notices = list(self._inotify.take()) if self._inotify else []
            is_new_state = git_state not in (None, self._git_state)
            self._git_state = git_state or self._git_state
            if is_new_state or any(n.is_structural or n.name in _LISTS for n in notices):
                self._restructured += 1
            if notices or is_new_state:
                self._changed_at = time.monotonic()
