"""The lines that a change takes away, and the commits that wrote them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from repobrain.model.results.review import ChangedFile
from repobrain.queries.past.blame import blame, words_of
from repobrain.queries.past.patches import (
    has_likeness,
    hunks_between,
    is_comment,
    is_telling,
    letters,
)

_BLAME_STEPS = 8


class Removal(NamedTuple):
    path: str  # before the change
    line: int
    text: str
    fate: str  # "gone"; "rewritten" into a similar line; or only "moved", indented or wrapped

    @property
    def is_comment(self) -> bool:
        return is_comment(self.text)


def removals(objects: Path, base: str, head: str, files: Sequence[ChangedFile]) -> list[Removal]:
    """The lines taken away. One that went to any other file counts as moved too."""
    hunks = hunks_between(objects, base, head)
    arrived = letters("".join(line for hunk in hunks for line in hunk.added))
    added: defaultdict[str, list[str]] = defaultdict(list)
    for hunk in hunks:
        added[hunk.old_path] += hunk.added

    def fate(path: str, text: str) -> str:
        if letters(text) in arrived:
            return "moved"
        return "rewritten" if has_likeness(text, added[path]) else "gone"

    paths = {file["old_path"] for file in files}
    return [
        Removal(hunk.old_path, number, text.strip(), fate(hunk.old_path, text))
        for hunk in hunks
        if hunk.old_path in paths
        for number, text in enumerate(hunk.removed, hunk.old_line)
        if is_telling(text)
    ]


def patch_of(
    objects: Path, base: str, head: str, paths: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The removed lines and the added ones."""
    hunks = hunks_between(objects, base, head, paths)
    return [t for hunk in hunks for t in hunk.removed], [t for hunk in hunks for t in hunk.added]


def authors_of(
    objects: Path, base: str, path: str, lines: Sequence[Removal], is_noise: Callable[[str], bool]
) -> dict[int, str]:
    """The commit that wrote most of each line, past those that only swept over it."""
    words = [word for removal in lines for word in words_of([removal.text], removal.line)]
    weights: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for word, sha in blame(objects, base, path, words, is_noise, _BLAME_STEPS).written.items():
        if not is_noise(sha):
            weights[word.line][sha] += word.weight
    return {line: shas.most_common(1)[0][0] for line, shas in weights.items()}
