"""The lines that a change takes away, and the commits that wrote them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from repobrain.model.results.review import ChangedFile
from repobrain.system import git

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+")
_BLAMED = re.compile(r"^([0-9a-f]{40,64}) \d+ (\d+)", re.MULTILINE)
_IMPORT = re.compile(r"\s*(?:import |from \S+ import )")
_LEAST_LETTERS = 8
_REWRITTEN = 0.7
_MOST_COMPARED = 200
_BLAME_ROUNDS = 4


class Removal(NamedTuple):
    path: str  # before the change
    line: int
    text: str
    fate: str  # "gone"; "rewritten" into a similar line; or only "moved", indented or wrapped

    @property
    def is_comment(self) -> bool:
        return self.text.startswith(("#", "//", "/*", "* "))


def removals(objects: Path, base: str, head: str, files: Sequence[ChangedFile]) -> list[Removal]:
    """The lines taken away. One that went to any other file counts as moved too."""
    removed: list[tuple[str, int, str]] = []
    added: dict[str, list[str]] = {}
    for file in files:
        lines, fresh = patch_of(objects, base, head, (file["old_path"], file["path"]))
        removed += [(file["old_path"], number, text) for number, text in lines]
        added[file["old_path"]] = fresh
    arrived = _letters("".join(patch_of(objects, base, head, ())[1]))

    def fate(path: str, text: str) -> str:
        if _letters(text) in arrived:
            return "moved"
        return "rewritten" if _has_likeness(text, added[path]) else "gone"

    return [
        Removal(path, number, text.strip(), fate(path, text))
        for path, number, text in removed
        if len(_letters(text)) >= _LEAST_LETTERS and not _IMPORT.match(text)
    ]


def patch_of(
    objects: Path, base: str, head: str, paths: Sequence[str]
) -> tuple[list[tuple[int, str]], list[str]]:
    options = ("-U0", "-w", "-M", "--no-ext-diff", "--no-textconv", "--no-color")
    patch = git.run(objects, "diff", *options, base, head, "--", *dict.fromkeys(paths))
    return read_patch(patch.decode(errors="replace"))


def telling_lines(lines: Iterable[str], without: Iterable[str]) -> dict[str, str]:
    """By their letters, those that are distinctive, no imports, and not among the others."""
    others = set(map(_letters, without))
    found = {_letters(line): line.strip() for line in lines if not _IMPORT.match(line)}
    return {k: line for k, line in found.items() if len(k) >= _LEAST_LETTERS and k not in others}


def read_patch(patch: str) -> tuple[list[tuple[int, str]], list[str]]:
    """The removed lines with their numbers, and the added lines."""
    removed: list[tuple[int, str]] = []
    added: list[str] = []
    number = None
    for line in patch.split("\n"):
        if hunk := _HUNK.match(line):
            number = int(hunk[1][:12])
        elif line.startswith("diff "):
            number = None
        elif number is not None and line.startswith("-"):
            removed.append((number, line[1:]))
            number += 1
        elif number is not None and line.startswith("+"):
            added.append(line[1:])
    return removed, added


def authors_of(
    objects: Path, base: str, path: str, lines: Sequence[int], is_noise: Callable[[str], bool]
) -> dict[int, str]:
    """The commit behind each line, through moves and past those that only swept over it."""
    found: dict[int, str] = {}
    ignored: set[str] = set()
    for _ in range(_BLAME_ROUNDS):
        options = ["--porcelain", "-w", "-M", "-C", "--no-textconv", "--no-ignore-revs-file"]
        options += [f"-L{line},{line}" for line in lines] + [
            f"--ignore-rev={sha}" for sha in ignored
        ]
        blame = git.run(objects, "blame", *options, base, "--", path).decode(errors="replace")
        found |= {int(line): sha for sha, line in _BLAMED.findall(blame)}
        noise = {sha for sha in found.values() if sha not in ignored and is_noise(sha)}
        if not noise:
            break
        ignored |= noise
        lines = [line for line in lines if found[line] in noise]
    return {line: sha for line, sha in found.items() if not is_noise(sha)}


def _letters(text: str) -> str:
    """The line without what a formatter changes."""
    return re.sub(r"[\s,;()'\"]", "", text)


def _has_likeness(text: str, added: Sequence[str]) -> bool:
    old = _letters(text)[:200]
    matchers = (SequenceMatcher(None, old, _letters(new)[:200]) for new in added[:_MOST_COMPARED])
    return any(m.quick_ratio() >= _REWRITTEN and m.ratio() >= _REWRITTEN for m in matchers)
