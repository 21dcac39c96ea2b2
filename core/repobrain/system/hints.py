"""What the hooks keep in the home: their switches, and what they have said. No text is kept."""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from repobrain.model.ports import Json, Origin
from repobrain.model.results.advice import HINTS, Hint, Remark
from repobrain.system.home import Home

_KEPT_SECONDS = 30 * 86400
_LONGEST_LOG = 1 << 19


def switched_off(home: Home) -> list[Hint]:
    return [hint for hint in HINTS if (home.root / "hints" / f"{hint}.off").exists()]


def switch(home: Home, hint: Hint, *, on: bool) -> None:
    mark = home.folder("hints") / f"{hint}.off"
    mark.unlink(missing_ok=True) if on else mark.touch(mode=0o600)


class Conversation:
    """What one conversation was told. Each key is a file, which only one of two hooks can make."""

    def __init__(self, home: Home, name: str) -> None:
        self._home = home
        self._name = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:24]

    def said(self) -> list[str]:
        return os.listdir(self._folder())

    def claim(self, key: str) -> bool:
        """False if it was said already."""
        try:
            (self._folder() / key).touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            return False
        return True

    def reset(self) -> None:
        """Forget what it was told, and the conversations that ended long ago."""
        import shutil

        for folder in self._home.folder("hints", "said").iterdir():
            with suppress(OSError):
                if (
                    folder.name == self._name
                    or time.time() - folder.stat().st_mtime > _KEPT_SECONDS
                ):
                    shutil.rmtree(folder)

    def _folder(self) -> Path:
        return self._home.folder("hints", "said", self._name)


def record(home: Home, project: str, origin: Origin, hint: Hint, said: Sequence[Remark]) -> None:
    log, earlier = _logs(home)
    with suppress(FileNotFoundError):
        if log.stat().st_size > _LONGEST_LOG:
            log.replace(earlier)
    entry = {
        "time": int(time.time()),
        "project": project,
        "tool": origin.tool,
        "session": origin.session[:120],
        "hint": hint,
        "remarks": [(remark["kind"], remark["id"]) for remark in said],
    }
    with open(log, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        print(json.dumps(entry), file=file)


def recorded(home: Home, project: str) -> Iterator[Json]:
    """Newest first."""
    for log in filter(Path.exists, _logs(home)):
        for line in reversed(log.read_bytes().splitlines()):
            with suppress(ValueError):  # a hook was killed as it wrote
                if (entry := json.loads(line))["project"] == project:
                    yield entry


def _logs(home: Home) -> tuple[Path, Path]:
    return home.folder("hints") / "injected.jsonl", home.folder("hints") / "injected.1.jsonl"
