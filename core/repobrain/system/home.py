"""Where RepoBrain keeps its data. Everything in there is for its owner alone."""

from __future__ import annotations

import hashlib
import os
import stat
import sys
from pathlib import Path
from typing import NamedTuple

from repobrain.model.errors import RepoBrainError

# A socket's path holds 107 bytes on Linux and 103 on macOS; this leaves room for its name.
_LONGEST_SOCKET_FOLDER = 85


class Home(NamedTuple):
    root: Path

    @classmethod
    def from_environment(cls) -> Home:
        if chosen := os.environ.get("REPOBRAIN_HOME"):
            return cls(Path(chosen).expanduser().resolve())
        from platformdirs import user_data_path

        return cls(user_data_path("repobrain", appauthor=False).resolve())

    def folder(self, *parts: str) -> Path:
        """A private folder inside the home, made if it is missing."""
        path = self.root
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            for part in parts:
                path /= part
                path.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise RepoBrainError(
                f"Cannot create {path}: {error.strerror}.",
                "Set REPOBRAIN_HOME to a folder that you can write to.",
            ) from error
        return path

    def socket(self, name: str) -> Path:
        if len(os.fsencode(self.root / "run")) <= _LONGEST_SOCKET_FOLDER:
            return self.folder("run") / name
        # Not $TMPDIR: it differs between a terminal and an editor, and may be long too.
        digest = hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16]
        folder = Path("/tmp", f"repobrain-{os.getuid()}-{digest}")
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
        if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
            raise RepoBrainError(
                f"{folder} is not a private folder of yours, so no socket is opened there.",
                "Remove it, or set REPOBRAIN_HOME to a shorter path.",
            )
        return folder / name

    def identity(self) -> str:
        """A random name that tells this home's data from others' on a shared server."""
        path = self.folder() / "identity"
        if not path.exists():
            draft = path.with_name(f"identity.{os.urandom(4).hex()}")
            write_private(draft, os.urandom(8).hex().encode())
            try:
                os.link(draft, path)  # fails, rather than replaces, if another process won
            except FileExistsError:
                pass
            finally:
                draft.unlink()
        return path.read_text().strip()


def write_private(path: Path, content: bytes) -> None:
    """Replace a file whole and durably, readable by its owner only."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if sys.platform != "win32":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
