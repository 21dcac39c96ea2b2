"""Starting this program again, from a source install or a frozen build."""

from __future__ import annotations

import os
import shutil
import sys
from functools import cache
from pathlib import Path

from repobrain.system.build import BUILD_FILE
from repobrain.system.home import Home

# A one-file build carries the folder build's launcher under this name.
LAUNCHER = "repobrain-launcher"


def is_frozen() -> bool:
    return bool(getattr(sys, "frozen", False))


def bundle() -> Path | None:
    """Where a frozen build's libraries and data are."""
    folder = getattr(sys, "_MEIPASS", None)
    return Path(folder) if folder else None


def own_command(home: Home) -> list[str]:
    """The command that starts RepoBrain for work that may outlive this process."""
    contents = bundle()
    if contents is None:
        # -P keeps the current folder, which may be an ingested repository, off the import path.
        return [sys.executable, "-P", "-m", "repobrain.cli"]
    return [str(_unpacked(home, contents)) if (contents / LAUNCHER).exists() else sys.executable]


@cache
def _unpacked(home: Home, contents: Path) -> Path:
    """A one-file build deletes its files on exit, so lasting work runs from a copy in the home."""
    from filelock import FileLock

    copies = home.folder("runtime")
    copy = copies / (contents / BUILD_FILE).read_text().strip()
    with FileLock(home.folder("run") / "runtime.lock", mode=0o600):
        if not copy.exists():
            # The one before stays, as its service may still be running.
            for old in sorted(copies.iterdir(), key=lambda path: path.stat().st_mtime)[:-1]:
                shutil.rmtree(old, ignore_errors=True)
            draft = copies / f"{copy.name}.{os.getpid()}"
            shutil.copytree(contents, draft / "_internal", symlinks=True)
            (draft / "_internal" / LAUNCHER).rename(draft / "repobrain")
            draft.rename(copy)
    return copy / "repobrain"
