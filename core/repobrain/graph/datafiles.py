"""Checks on the embedded database's files, made before it starts."""

from __future__ import annotations

import time
from pathlib import Path

from repobrain.graph.migrations import FORMAT, refuse_newer
from repobrain.model.errors import DamagedError
from repobrain.system.home import Home, write_private


def _format_file(home: Home) -> Path:
    return home.root / "format"


def check(home: Home) -> None:
    """Redis would start empty where its files have gone, and hide the loss."""
    if not _format_file(home).exists():
        return
    recorded = _format_file(home).read_text(errors="replace").strip()
    if not recorded.isdecimal():
        raise damaged(home, f"{_format_file(home)} holds no format number")
    refuse_newer(int(recorded), str(home.root))
    folder = home.root / "database" / "appendonlydir"
    manifest = folder / "appendonly.aof.manifest"
    if not manifest.exists() or not manifest.stat().st_size:
        raise damaged(home, f"{manifest} is missing or empty")
    if any(not snapshot.stat().st_size for snapshot in folder.glob("*.base.rdb")):
        raise damaged(home, "its snapshot is empty")


def mark_created(home: Home) -> None:
    wanted = f"{FORMAT}\n".encode()
    if not _format_file(home).exists() or _format_file(home).read_bytes() != wanted:
        write_private(_format_file(home), wanted)


def set_aside(home: Home) -> Path:
    """Move the files away, unchanged, so that a new database may start."""
    kept = home.root / f"database.damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    home.folder("database").rename(kept)
    _format_file(home).unlink(missing_ok=True)
    return kept


def damaged(home: Home, how: str) -> DamagedError:
    return DamagedError(
        f"The database in {home.root / 'database'} is damaged: {how}. It was left as it is.",
        "Run `repobrain engine recover`: it sets those files aside and restores memory from the "
        "backups.",
    )
