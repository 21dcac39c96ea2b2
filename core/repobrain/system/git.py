"""Running git, in a way that no repository's settings can turn into running its code."""

from __future__ import annotations

import subprocess
from collections.abc import Mapping
from pathlib import Path
from types import TracebackType

from repobrain.model.errors import GitError
from repobrain.system.environment import current

_SETTINGS = (
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
    "color.ui=false",
)
# Set when we are started from a git hook, and they would point git at another repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def start(
    folder: Path, *arguments: str, environment: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    inherited = {k: v for k, v in current().items() if k not in _INHERITED}
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        return subprocess.Popen(
            ["git", "-C", str(folder), "--literal-pathspecs", *settings, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**inherited, "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(environment or {})},
        )
    except FileNotFoundError as error:
        raise GitError("git is not installed.", "Install git and try again.") from error


def run(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    environment: Mapping[str, str] | None = None,
) -> bytes:
    with start(folder, *arguments, environment=environment) as process:
        output, errors = process.communicate(stdin)
    if process.returncode:
        raise GitError(f"git failed in {folder}: {errors.decode(errors='replace').strip()}")
    return output


def ask(folder: Path, *arguments: str) -> str:
    """git's answer, or "" where it has none."""
    with start(folder, *arguments) as process:
        output, _ = process.communicate()
    return "" if process.returncode else output.decode(errors="replace").strip()


def commit_named(folder: Path, revision: str) -> str:
    """The full sha of a revision, or ""."""
    if "\0" in revision:
        return ""
    return ask(folder, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")


class Blobs:
    """Reads many objects through one git process."""

    def __init__(self, folder: Path) -> None:
        self._process = start(folder, "cat-file", "--batch")

    def read(self, name: str, most: int) -> bytes | None:
        """The content, or None if it is missing or longer than `most` bytes."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        requests.write(f"{name}\n".encode())
        requests.flush()
        header = replies.readline().split()
        if not header:
            raise GitError(f"git stopped while reading object {name}.", "Run `git fsck` there.")
        if not header[-1].isdigit():
            return None
        size = int(header[-1])
        if size <= most:
            return replies.read(size + 1)[:-1]
        for offset in range(0, size + 1, 1 << 20):
            replies.read(min(1 << 20, size + 1 - offset))
        return None

    def __enter__(self) -> Blobs:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._process.kill()
        self._process.communicate()
