"""A checkout's manifests and wrappers, which are read and never run."""

from __future__ import annotations

import json
import os
import posixpath
import shutil
import tomllib
from collections.abc import Callable, Hashable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from repobrain.model.ports import Json
from repobrain.system import environment

Key = TypeVar("Key", bound=Hashable)
Found = TypeVar("Found")


class Tree:
    """Paths are from the root, which is the folder ""."""

    def __init__(self, root: Path, read: Callable[[str], str]) -> None:
        self.root = root
        self._marks: dict[str, int] = {}  # of each file and folder that was looked at
        self._environment = _environment()
        self._read = cache(lambda path: read(self._noted(path)))
        self._names = cache(self._list)
        self._found: dict[tuple[object, ...], Any] = {}

    def once(self, find: Callable[[Tree, Key], Found], key: Key) -> Found:
        """What `find` gives, kept for as long as the tree. A suite's files share their folders."""
        if (find, key) not in self._found:
            self._found[find, key] = find(self, key)
        found: Found = self._found[find, key]
        return found

    def is_current(self) -> bool:
        """Whether all that it has found still holds."""
        marks = list(self._marks.items())
        is_same = self._environment == _environment()
        return is_same and all(self._mark(path) == mark for path, mark in marks)

    def text(self, *parts: str) -> str:
        """Empty if there is no such file."""
        return self._read(posixpath.join(*parts)).replace("\r\n", "\n")

    def has(self, *parts: str) -> bool:
        folder, _, name = posixpath.join(*parts).rpartition("/")
        return name in self._names(folder)

    def matching(self, folder: str, *patterns: str) -> list[str]:
        """The paths in a folder that these globs match."""
        for pattern in patterns:
            self._noted(posixpath.join(folder, posixpath.dirname(pattern)))
        found = (
            file for pattern in patterns for file in sorted((self.root / folder).glob(pattern))
        )
        return [file.relative_to(self.root).as_posix() for file in found]

    def texts(self, folder: str, *patterns: str) -> str:
        return "\n".join(map(self.text, self.matching(folder, *patterns)))

    def nearest(self, path: str, *names: str) -> str | None:
        """The innermost folder around a path that holds one of these."""
        holding = (f for f in folders_around(path) if self.once(_holds_any, (f, *names)))
        return next(holding, None)

    def json(self, *parts: str) -> Json:
        """Empty if it is missing or malformed, which the runner will say better."""
        try:
            found = json.loads(self.text(*parts))
        except ValueError:
            return {}
        return found if isinstance(found, dict) else {}

    def toml(self, *parts: str) -> Json:
        try:
            return tomllib.loads(self.text(*parts))
        except ValueError:
            return {}

    def script(self, path: str, folder: str) -> tuple[str, ...]:
        """How to start a wrapper from a folder, also one that has lost its permission to run."""
        is_executable = (self.root / self._noted(path)).stat().st_mode & 0o100
        return (program_at(path, folder),) if is_executable else ("sh", relative(path, folder))

    def _list(self, folder: str) -> frozenset[str]:
        try:
            return frozenset(file.name for file in (self.root / self._noted(folder)).iterdir())
        except OSError:
            return frozenset()

    def _noted(self, path: str) -> str:
        self._marks.setdefault(path, self._mark(path))
        return path

    def _mark(self, path: str) -> int:
        try:
            return os.stat(f"{self.root}/{path}").st_ctime_ns
        except (OSError, ValueError):
            return 0


def _holds_any(tree: Tree, folder_and_names: tuple[str, ...]) -> bool:
    folder, *names = folder_and_names
    return any(tree.has(folder, name) for name in names)


def _environment() -> dict[str, str]:
    return dict(environment.current())


def folders_around(path: str) -> Iterator[str]:
    """From the inside out, to the root."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def is_within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def relative(path: str, folder: str) -> str:
    """As an argument, which no runner may take for an option or a file of options."""
    found = posixpath.relpath(f"/{path}", f"/{folder}")
    return f"./{found}" if found.startswith(("-", "@")) else found


def program_at(path: str, folder: str) -> str:
    found = relative(path, folder)
    return found if "/" in found else f"./{found}"


def is_installed(program: str) -> bool:
    return bool(shutil.which(program, path=environment.current().get("PATH")))


def table(data: Json, *keys: str) -> Json:
    """A manifest's nested table; empty where it holds anything else."""
    for key in keys:
        inner = data.get(key)
        data = inner if isinstance(inner, dict) else {}
    return data
