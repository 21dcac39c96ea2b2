"""Keeping out of capture what was forgotten, whose transcript is still there, or everything."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from repobrain.memory.records import Memory, MemorySource, digest_of
from repobrain.system.home import Home, write_private


def off_switch(home: Home, project: str) -> Path:
    """While this file exists, nothing is captured automatically."""
    return home.folder("capture") / f"off-{project}"


class ForgottenMemories:
    """Holds a hash of each quote and when it was forgotten, and none of its words."""

    def __init__(self, home: Home, project: str) -> None:
        self._path = home.folder("capture") / f"forgotten-{project}"
        self._times: dict[str, float] = {}
        with suppress(FileNotFoundError, ValueError):
            self._times = json.loads(self._path.read_bytes())

    def add(self, memories: Iterable[Memory]) -> None:
        quotes = [source.quote for memory in memories for source in memory.sources if source.quote]
        if quotes:
            self._times |= dict.fromkeys(map(digest_of, quotes), time.time())
            write_private(self._path, json.dumps(self._times).encode())

    def adopt(self, other: ForgottenMemories) -> None:
        if other._times:
            self._times = other._times | self._times
            write_private(self._path, json.dumps(self._times).encode())

    def covers(self, source: MemorySource) -> bool:
        """The same words, said again later, are captured."""
        when = self._times.get(digest_of(source.quote))
        return when is not None and (source.at <= when or not source.timed)
