"""What the page keeps between runs. Its own storage would not do, as its port changes."""

from __future__ import annotations

import json
import threading

from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.system.home import Home, write_private

_LONGEST = 300
_MOST = 500


class Preferences:
    """Short texts by name, such as the theme, and the id of each project's conversation."""

    def __init__(self, home: Home) -> None:
        self._path = home.root / "viewer.json"
        self._guard = threading.Lock()

    def all(self) -> dict[str, str]:
        try:
            return {k: v for k, v in json.loads(self._path.read_bytes()).items() if _is_short(v)}
        except (OSError, ValueError, AttributeError):  # they are soon chosen again
            return {}

    def update(self, changes: object) -> None:
        if not isinstance(changes, dict) or not all(map(_is_short, (*changes, *changes.values()))):
            raise UsageError("Preferences are short texts by name.")
        with self._guard:
            older = [pair for pair in self.all().items() if pair[0] not in changes]
            kept = dict([*older, *changes.items()][-_MOST:])
            try:
                write_private(self._path, json.dumps(kept, indent=1).encode())
            except OSError as error:
                raise RepoBrainError(f"Cannot write {self._path}: {error.strerror}.") from error


def _is_short(value: object) -> bool:
    return isinstance(value, str) and len(value) <= _LONGEST
