"""Which build of RepoBrain a process runs, told by its files and not by a number to raise."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import repobrain
from repobrain.model.version import VERSION

BUILD_FILE = "build-id"  # in a frozen build: VERSION-DIGEST-SECONDS


class Build(NamedTuple):
    version: str
    made_at: int = 0  # when it was built or installed, in nanoseconds
    digest: str = ""
    place: str = ""  # tells one install from another

    @property
    def order(self) -> tuple[list[int], int]:
        """Greater for a later build."""
        return [int(part) for part in self.version.split(".") if part.isdigit()], self.made_at


@cache
def own_build() -> Build:
    """What was installed when this process first asked, which a lasting one does as it starts."""
    return installed_build()


def installed_build() -> Build:
    """What is now on disk where this process was loaded from."""
    if bundle := getattr(sys, "_MEIPASS", None):
        with open(os.path.join(bundle, BUILD_FILE), encoding="ascii") as file:
            _, digest, seconds = file.read().split("-")
        return Build(VERSION, int(seconds) * 10**9, digest, sys.executable)
    folders = list(repobrain.__path__)
    files = sorted(file for folder in folders for file in _files_in(folder))
    digest = hashlib.blake2b(repr(files).encode(errors="replace"), digest_size=8).hexdigest()
    made_at = max((written for _, written, _ in files), default=0)
    return Build(VERSION, made_at, digest, os.pathsep.join(folders))


def gives_way_to(caller: Build) -> bool:
    """Whether the service should leave, so that the caller starts one of its own.

    Of two installs the later serves both, as it offers all that the earlier did. So neither
    they nor a caller that outlived an upgrade can take turns at replacing the service.
    """
    ours = own_build()
    if caller.digest == ours.digest:
        return False
    if caller.place != ours.place and caller.order > ours.order:
        return True
    try:
        return installed_build() != ours
    except OSError:  # it was uninstalled
        return True


def _files_in(folder: str) -> Iterator[tuple[str, int, int]]:
    """The path, the time and the size of each file that a service loads."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith((".py", ".so", ".scm", ".ts")):
                status = entry.stat()
                yield entry.path, status.st_mtime_ns, status.st_size
            elif entry.name not in ("__pycache__", "static") and entry.is_dir():
                yield from _files_in(entry.path)
