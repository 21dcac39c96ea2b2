"""Planning and making the changes to AI tools' settings files."""

from __future__ import annotations

import codecs
import difflib
import hashlib
import json
import os
import stat
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tomlkit.exceptions import TOMLKitError

from repobrain.integrations.edits import Edit
from repobrain.integrations.hosts import TITLES, Host, Launch
from repobrain.model.errors import RepoBrainError
from repobrain.model.results.memory import FileEdit, HostSetup, Setup
from repobrain.system.home import Home, write_private


@dataclass(frozen=True, slots=True)
class Change:
    path: Path
    before: bytes | None  # None where there is no file
    after: bytes | None

    def diff(self) -> list[str]:
        old, new = (
            (side or b"").decode("utf-8-sig").splitlines() for side in (self.before, self.after)
        )
        # No context: the lines around ours may hold other servers' keys.
        return list(
            difflib.unified_diff(old, new, str(self.path), str(self.path), n=0, lineterm="")
        )


def set_up(
    home: Home, hosts: Sequence[Host], *, remove: bool, dry_run: bool, kept: Collection[Path] = ()
) -> Setup:
    """Wire RepoBrain into those tools, or take it out. All is planned before any is changed.

    The files in `kept` are left alone. One that several tools read is changed for the first.
    """
    plans, settled = [], set(kept)
    for host in hosts:
        files = {path: edits for path, edits in host.files.items() if path not in settled}
        plans.append((host, plan(home, files, remove=remove)))
        settled.update(files)

    def made(change: Change) -> FileEdit:
        backup = None if dry_run else apply(home, change)
        return FileEdit(
            path=str(change.path), diff=change.diff(), backup=str(backup) if backup else None
        )

    tools = [
        HostSetup(
            name=host.name,
            title=TITLES[host.name],
            changes=[made(change) for change in changes],
            steps=[] if remove else list(host.steps),
        )
        for host, changes in plans
    ]
    snippet = {"mcpServers": {"repobrain": Launch.of_this_install().server()}}
    return {"tools": tools, "dry_run": dry_run, "removed": remove, "snippet": snippet}


def plan(home: Home, files: Mapping[Path, Sequence[Edit]], *, remove: bool) -> list[Change]:
    """Raises RepoBrainError, before anything is written, if a file cannot be parsed."""
    changes = []
    for path, edits in files.items():
        before = read(path)
        after = _undone(home, path, before, edits) if remove else edited(path, before, edits, "add")
        if after != before:
            changes.append(Change(path, before, after))
    return changes


def apply(home: Home, change: Change) -> Path | None:
    """Returns the backup of the file as it was."""
    path = change.path.resolve()  # a link into a folder of dotfiles stays a link
    if read(path) != change.before:
        raise RepoBrainError(
            f"{change.path} changed meanwhile, and was left alone.", "Run this again."
        )
    backup = None
    if change.before is not None:
        backup = _backups(home, change.path) / f"{time.time_ns()}-{path.name}"
        write_private(backup, change.before)
    if change.after is None:
        path.unlink()
        return backup
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o644
    path.parent.mkdir(parents=True, exist_ok=True)
    write_private(path, change.after)
    path.chmod(mode)
    return backup


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise RepoBrainError(
            f"Cannot read {path}: {error.strerror}.", "Mend that and retry."
        ) from None


def edited(path: Path, content: bytes | None, edits: Sequence[Edit], action: str) -> bytes:
    content = content or b""
    with parsing(path):
        text = content.decode("utf-8-sig")
        for edit in edits:
            text = edit.add(text) if action == "add" else edit.remove(text)
    return text.encode("utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8")


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Turns a parser's error into one that names the file."""
    try:
        yield
    except (ValueError, TOMLKitError, RecursionError) as error:
        cause = (
            f"{error.msg} on line {error.lineno}"
            if isinstance(error, json.JSONDecodeError)
            else error
        )
        raise RepoBrainError(
            f"{path} cannot be parsed: {cause}. Nothing was changed.", "Mend it and run this again."
        ) from None


def _undone(home: Home, path: Path, content: bytes | None, edits: Sequence[Edit]) -> bytes | None:
    without = edited(path, content, edits, "remove")
    if content is None or without == content:
        return content
    # If nobody has touched the file since, it goes back to the very bytes that it had.
    backups = sorted((home.root / "setup" / _folder_name(path)).glob("[0-9]*"), reverse=True)
    upgraded = edited(path, content, edits, "add")
    for earlier in (*(backup.read_bytes() for backup in backups), None):
        is_untouched = edited(path, earlier, edits, "add") == upgraded
        if is_untouched and edited(path, earlier, edits, "remove") == (earlier or b""):
            return earlier
    return without or None


def _folder_name(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:12]


def _backups(home: Home, path: Path) -> Path:
    return home.folder("setup", _folder_name(path))
