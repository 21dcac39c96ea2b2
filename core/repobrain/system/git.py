"""Running git, in a way that no repository's settings can turn into running its code."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from repobrain.model.errors import GitError, LackingObjectError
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

# Keeps a partial clone from fetching each object that it lacks. Older gits know only the second.
NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_LACKING = re.compile(
    rb"unable to read|cannot read blob|promisor remote|missing blob|bad (?:blob |tree )?object",
    re.IGNORECASE,
)
_AHEAD = 64  # requests, which must all fit in a pipe
_PIPE_BYTES = 1 << 20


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
    if process.returncode and b"safe.directory" in errors:
        raise GitError(
            f"git refuses to read {folder}, because another user owns it.",
            f"If you trust it: git config --global --add safe.directory {shlex.quote(str(folder))}",
        )
    if process.returncode and _LACKING.search(errors):
        raise LackingObjectError(
            f"git lacks a version of a file in {folder}: {errors.decode(errors='replace').strip()}",
            "In a partial clone, run `git fetch --refetch`. Otherwise run `git fsck`.",
        )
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

    def __init__(self, folder: Path, *, fetch: bool = True) -> None:
        """Without `fetch`, git stays off the network, and an object that stops it is missing."""
        self._folder, self._fetch = folder, fetch
        self._process = self._start()
        self.missing: set[str] = set()  # of the names asked for

    def read(self, name: str, most: int) -> bytes | None:
        """The content, or None if it is missing or longer than `most` bytes."""
        return next(self.read_all([name], most))

    def read_all(self, names: Sequence[str], most: int) -> Iterator[bytes | None]:
        """As `read` for each, while git works ahead. Nothing else may be read before the last."""
        asked = 0
        for at, name in enumerate(names):
            with suppress(BrokenPipeError):  # it has stopped, which its replies will show
                if asked - at <= _AHEAD // 2:
                    batch, asked = names[asked : at + _AHEAD], min(at + _AHEAD, len(names))
                    self._ask(batch)
            try:
                content = self._reply(name, most)
            except EOFError as error:
                if self._fetch:
                    raise GitError(
                        f"git stopped while reading object {name}.",
                        "If this is a partial clone, check the network. Otherwise run `git fsck`.",
                    ) from error
                self._stop()
                self._process = self._start()
                self.missing.add(name)
                content, asked = None, at + 1
            yield content

    def _ask(self, names: Sequence[str]) -> None:
        assert self._process.stdin
        os.write(self._process.stdin.fileno(), "".join(f"{name}\n" for name in names).encode())

    def _reply(self, name: str, most: int) -> bytes | None:
        replies = self._process.stdout
        assert replies
        header = replies.readline().split()
        if not header:
            raise EOFError
        if not header[-1].isdigit():
            self.missing.add(name)
            return None
        size = int(header[-1])
        if size <= most:
            content = replies.read(size)
            if not replies.read(1):
                raise EOFError
            return content
        for offset in range(0, size + 1, 1 << 20):
            replies.read(min(1 << 20, size + 1 - offset))
        return None

    def _start(self) -> subprocess.Popen[bytes]:
        environment = None if self._fetch else NO_FETCH
        process = start(self._folder, "cat-file", "--batch", environment=environment)
        if sys.platform == "linux" and process.stdout:
            import fcntl

            with suppress(OSError):  # the user's pipes are over their limit
                fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        return process

    def _stop(self) -> None:
        self._process.kill()
        self._process.communicate()

    def __enter__(self) -> Blobs:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._stop()
