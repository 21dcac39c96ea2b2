"""Patches as hunks of lines, and lines as what is left of them when formatting is ignored."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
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


def hunks_between(root: Path, base: str, head: str, paths: Iterable[str] = ()) -> list[Hunk]:
    patch = git.run(root, "diff", *PATCH, base, head, "--", *dict.fromkeys(paths))
    return list(read_patch(patch.decode(errors="replace")))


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


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//", "/*", "* "))


def telling_lines(lines: Iterable[str], without: Iterable[str]) -> dict[str, str]:
    """By their letters, those that are distinctive, no imports, and not among the others."""
    others = set(map(letters, without))
    found = {letters(line): line.strip() for line in lines if is_telling(line)}
    return {key: line for key, line in found.items() if key not in others}


def has_likeness(text: str, added: Sequence[str]) -> bool:
    """Whether one of the added lines is a rewrite of that line."""
    old = letters(text)[:200]
    matchers = (SequenceMatcher(None, old, letters(new)[:200]) for new in added[:_MOST_COMPARED])
    return any(m.quick_ratio() >= _REWRITTEN and m.ratio() >= _REWRITTEN for m in matchers)
