"""Patches as hunks of lines, and lines as what is left of them when formatting is ignored."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from repobrain.system import git

PATCH = ("-U0", "-w", "-M", "--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix")

_LEAST_LETTERS = 8  # a shorter line could be anywhere
_REWRITTEN = 0.7
_MOST_COMPARED = 200
_HUNK = re.compile(r"@@ -(\d{1,12})(?:,\d+)? \+(\d{1,12})")
_IMPORT = re.compile(r"\s*(?:import |from \S+ import )")
_LAYOUT = re.compile(r"[\s,;()'\"]")


class Hunk(NamedTuple):
    old_path: str
    path: str
    old_line: int  # of the first removed line
    line: int  # of the first added line
    removed: list[str]
    added: list[str]


def hunks_of(old_path: str, path: str, old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """Between two versions' lines. Indentation and line ends make no difference."""
    before, after = ([line.strip() for line in lines] for lines in (old, new))
    start = _alike(before, after)
    end = _alike(before[start:][::-1], after[start:][::-1])
    matcher = SequenceMatcher(None, before[start : len(old) - end], after[start : len(new) - end])
    return [
        Hunk(
            old_path=old_path,
            path=path,
            old_line=start + old_first + 1,
            line=start + first + 1,
            removed=list(old[start + old_first : start + old_last]),
            added=list(new[start + first : start + last]),
        )
        for tag, old_first, old_last, first, last in matcher.get_opcodes()
        if tag != "equal"
    ]


def _alike(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines they begin with in common."""
    differing = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))


def patches_of(root: Path, shas: Sequence[str], paths: Sequence[str] = ()) -> dict[str, list[Hunk]]:
    """Each commit's own hunks, in those paths or in all."""
    if not shas:
        return {}
    listing = ("log", "--stdin", "--no-walk=unsorted", "--format=%x00%H", "--first-parent", "-m")
    asked = "".join(f"{sha}\n" for sha in shas).encode()
    log = git.run(root, *listing, *PATCH, "--", *paths, stdin=asked, environment=git.NO_FETCH)
    entries = (entry.partition("\n") for entry in log.decode(errors="replace").split("\0")[1:])
    return {sha: list(read_patch(patch)) for sha, _, patch in entries if sha in shas}


def read_patch(patch: str) -> Iterator[Hunk]:
    """Of a patch made with `PATCH`."""
    old_path = path = ""
    hunk = None
    for line in patch.split("\n"):
        start = _HUNK.match(line)
        if hunk and (start or line.startswith("diff ")):
            yield hunk
            hunk = None
        if start:
            hunk = Hunk(old_path, path, int(start[1]), int(start[2]), [], [])
        elif hunk and line.startswith(("-", "+")):
            (hunk.added if line[0] == "+" else hunk.removed).append(line[1:])
        elif line.startswith("--- "):
            old_path = line[4:].removesuffix("\t")
        elif line.startswith("+++ "):
            path = line[4:].removesuffix("\t")
    if hunk:
        yield hunk


def letters(text: str) -> str:
    """The line without what a formatter changes."""
    return _LAYOUT.sub("", text)


def is_telling(line: str) -> bool:
    return len(letters(line)) >= _LEAST_LETTERS and not _IMPORT.match(line)


def has_likeness(text: str, added: Sequence[str]) -> bool:
    """Whether one of the added lines is a rewrite of that line."""
    old = letters(text)[:200]
    matchers = (SequenceMatcher(None, old, letters(new)[:200]) for new in added[:_MOST_COMPARED])
    return any(m.quick_ratio() >= _REWRITTEN and m.ratio() >= _REWRITTEN for m in matchers)
