"""Linux's notices of changes in folders. Each is queued before the call that caused it returns."""

from __future__ import annotations

import ctypes
import errno
import os
import select
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

# Written, its attributes changed, closed after writing, moved, created, deleted; or the folder was.
_CHANGES = 0x2 | 0x4 | 0x8 | 0xC0 | 0x100 | 0x200 | 0xC00
_ONLY_A_REAL_FOLDER = 0x0100_0000 | 0x0200_0000
# It is about a folder, or the watched one has gone, or notices were lost.
_STRUCTURAL = 0x4000_0000 | 0xC00 | 0x2000 | 0x4000
_HEADER = struct.Struct("iIII")
# Any other may be changed by another machine, of which Linux hears nothing.
_LOCAL = ("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay")


class Notice(NamedTuple):
    name: bytes
    is_structural: bool  # other folders may need watching now


def can_watch(root: Path) -> bool:
    if sys.platform != "linux":
        return False
    mounts = {Path(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
    around = next((mounts[folder] for folder in (root, *root.parents) if folder in mounts), "")
    inside = (kind for folder, kind in mounts.items() if folder.is_relative_to(root))
    return all(kind in _LOCAL for kind in (around, *inside))


class Inotify:
    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor < 0:
            raise OSError(ctypes.get_errno(), "cannot watch files")

    def add(self, folder: bytes) -> None:
        """Without the folders in it. One that is not there is passed over."""
        added = self._libc.inotify_add_watch(
            self._descriptor, folder, _CHANGES | _ONLY_A_REAL_FOLDER
        )
        if added < 0 and ctypes.get_errno() not in (errno.ENOENT, errno.ENOTDIR):
            raise OSError(ctypes.get_errno(), "cannot watch a folder")

    def wait(self, seconds: float) -> None:
        """Until there is a notice, at most."""
        poll = select.poll()
        poll.register(self._descriptor, select.POLLIN)
        poll.poll(seconds * 1000)

    def take(self) -> Iterator[Notice]:
        while True:
            try:
                queued, at = os.read(self._descriptor, 1 << 16), 0
            except BlockingIOError:
                return
            while at < len(queued):
                _, mask, _, size = _HEADER.unpack_from(queued, at)
                at += _HEADER.size + size
                yield Notice(queued[at - size : at].rstrip(b"\0"), bool(mask & _STRUCTURAL))

    def close(self) -> None:
        os.close(self._descriptor)
