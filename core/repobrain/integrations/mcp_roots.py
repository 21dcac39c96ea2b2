"""Which of an editor's several roots a call is about."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from repobrain.model.errors import NotIngestedError, TargetError, UsageError
from repobrain.model.results.common import Result
from repobrain.text.targets import parse

_NAMING = ("target", "start", "end", "folder", "about")
_MOST_TRIED = 4


class Roots:
    """For one conversation, which mostly stays with the root that it was last about."""

    def __init__(self) -> None:
        self._last: Path | None = None

    def call(
        self,
        roots: Sequence[Path],
        arguments: Mapping[str, object],
        run: Callable[[Path], Result],
        *,
        writes: bool,
    ) -> tuple[Path, Result]:
        """In the root that holds a path which it names, or else the first that has an answer."""
        roots = sorted(roots, key=lambda root: root != self._last)
        holding = [root for root in roots if _holds(root, arguments)]
        if writes and not holding and self._last not in roots:
            raise UsageError(
                "Several projects are open, so nothing was changed.",
                f"Name one as `repo`: {', '.join(map(str, roots))}.",
            )
        tried = (holding or roots)[: 1 if writes else _MOST_TRIED]
        weak: list[tuple[Path, Result]] = []
        failures = []
        for root in tried:
            try:
                result = run(root)
            except (TargetError, NotIngestedError) as error:
                failures.append(error)
                continue
            if not _is_weak(result):
                self._last = root
                return root, result
            weak.append((root, result))
        if not weak:
            raise failures[0]
        return weak[0]


def _holds(root: Path, arguments: Mapping[str, object]) -> bool:
    for path in _paths(arguments):
        with suppress(OSError, ValueError):
            if (root / path).exists() and (root / path).resolve().is_relative_to(root):
                return True
    return False


def _paths(arguments: Mapping[str, object]) -> Iterator[str]:
    for given in map(arguments.get, _NAMING):
        texts = given if isinstance(given, list) else [given]
        yield from filter(None, (parse(text).path for text in texts if isinstance(text, str)))


def _is_weak(result: Result) -> bool:
    """Whether another root may well have the answer."""
    keys: Mapping[str, object] = result
    is_empty = keys.get("hits") == [] or keys.get("changed") == []
    is_recall = "memories" in keys and not {"target", "task"} & keys.keys()
    return bool(keys.get("unsure")) or is_empty or (is_recall and not keys["memories"])
