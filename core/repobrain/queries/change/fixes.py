"""The fixes that a change undoes: it takes away what they wrote, or puts back what they removed.

The graph knows the few commits that changed a definition, and their patches are compared with the
change. Where there is time, the words that it drops are also followed back as `why` follows them.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from repobrain.analysis.file_roles import is_program
from repobrain.graph.connection import Row
from repobrain.graph.schema import is_sweeping
from repobrain.ingest.decisions.documents import is_document
from repobrain.model.history import FileChange
from repobrain.model.ids import commit_id, file_id, kind_of, path_of
from repobrain.queries.change.comparison import Comparison, touched_in
from repobrain.queries.change.undoing import Effect, Undoing
from repobrain.queries.past.blame import Word, blame, words_of
from repobrain.queries.past.causes import SMALL_FIX, fixes_among
from repobrain.queries.past.patches import has_likeness, is_telling, letters, patches_of
from repobrain.queries.reader import Reader
from repobrain.text.code_text import is_comment
from repobrain.text.prose import is_cosmetic

_MOST_FILES = 25
_MOST_CODE = 12
_MOST_COMMITS = 24
_MOST_BLAMED_FILES = 6
_MOST_BLAMED_LINES = 100
_BLAME_STEPS = 6
_COMMON = 2
_LEAST_SHARE = 0.1  # of a commit's lines in the file: one of many is rarely the point of it
_LEAST_LETTERS = 5  # within one definition, a short line is telling enough
_COMMITS = (
    "MATCH (n)<-[e:MODIFIED]-(c:Commit) WHERE e.kind IN ['added', 'edited'] RETURN c.id AS id, "
    "c.sha AS sha, c.subject AS subject, c.time AS time, c.size AS size, c.files AS files"
)
_IMPORT = re.compile(r"(?:import |from \S+ import )")
_ISSUE_IN_COMMENT = re.compile(r"(?:(?<=\w )#|\(#|/issues/)(\d{2,7})\b")


class _Lines(NamedTuple):
    """What a change really took away and put in: lines of code, by their letters."""

    removed: dict[str, str]
    added: dict[str, str]

    @classmethod
    def of(cls, removed: Sequence[str], added: Sequence[str]) -> _Lines:
        """Imports come and go with other lines, so they count only where there are no others."""
        sides = _net(removed, added), _net(added, removed)
        code = [{k: line for k, line in side.items() if not _IMPORT.match(line)} for side in sides]
        return cls(*(code if any(code) else sides))


def fixes_undone(reader: Reader, change: Comparison, *, by_blame: bool) -> list[Undoing]:
    """One for each commit, the most wholly undone first."""
    tests = {n["path"] for n in reader.nodes(map(file_id, change.paths)) if n["test"]}
    files = [f for f in change.hunks if f.status != "A" and not is_document(f.path)]
    files = [file for file in files if file.path not in tests][:_MOST_FILES]
    removed = [line for file in change.hunks for line in change.removed(file)]
    added = [line for file in change.hunks for line in change.added(file)]
    found: list[Undoing] = []
    for at, file in enumerate(files):
        # A line that the file has in several other places could be any commit's.
        edit = _Lines(
            _net(_rare(change.removed(file), change.sides.after.lines(file.path)), added),
            _net(_rare(change.added(file), change.sides.before.lines(file.old_path)), removed),
        )
        with reader.unless_git_lacks_it():
            found += _by_patches(reader, change, file, edit) if any(edit) else ()
            if by_blame and at < _MOST_BLAMED_FILES and is_program(file.path):
                found += _by_blame(reader, change, file, edit)
    best: dict[str, Undoing] = {}
    for each in sorted(found, key=lambda each: -each.weight):
        named = best.get(each.sha, each).named_in_comment or each.named_in_comment
        best[each.sha] = best.get(each.sha, each)._replace(named_in_comment=named)
    return list(best.values())


def _by_patches(
    reader: Reader, change: Comparison, file: FileChange, edit: _Lines
) -> Iterator[Undoing]:
    touched = [i for i in touched_in(file) if kind_of(i) != "class"][:_MOST_CODE]
    code = [node["id"] for node in reader.nodes(touched)]
    if len(code) < len(touched) or not code or any(old is None for old, _ in file.symbols):
        code.append(file_id(file.path))  # it holds the history of what is new or gone
    commits = {
        row["sha"]: row
        for row in reader.around(code, _COMMITS)
        if not is_sweeping(row["size"], row["files"]) and not is_cosmetic(row["subject"])
        if row["sha"] not in change.later_commits
    }
    fixes = fixes_among(reader, [row["id"] for row in commits.values()])
    ranked = sorted(commits.values(), key=lambda r: (r["id"] in fixes, r["time"]), reverse=True)
    formers = reader.around([*code, file_id(file.path)], "RETURN n.former AS ids")
    paths = {file.path, file.old_path, *(path_of(i) for row in formers for i in row["ids"])}
    shas = tuple(row["sha"] for row in ranked[:_MOST_COMMITS] if row["id"] in fixes)
    for sha, past in _patches(reader.checkout.root, shas, tuple(sorted(paths))).items():
        if judged := _judged(commits[sha], past, edit, is_code=is_program(file.path)):
            weight, effect, lines = judged
            yield Undoing(sha, weight, effect, *_place_of(change, file, effect, lines[0]), lines)


def _judged(
    commit: Row, fix: _Lines, edit: _Lines, *, is_code: bool
) -> tuple[float, Effect, list[str]] | None:
    taken, back = _among(edit.removed, fix.added), _among(edit.added, fix.removed)
    share = (len(taken) + len(back)) / (len(fix.added) + len(fix.removed) or 1)
    # One line that a commit once removed can come back by chance, but hardly most of them.
    is_back = 2 * len(back) > len(fix.removed) or (
        len(back) > 2 and 2 * len(back) > len(edit.added)
    )
    if is_back and not fix.added:
        return 1 + share, "restores", back
    if share < _LEAST_SHARE or not taken:
        return None
    if back:
        return 1 + share, "restores", back
    if not is_code:
        return None
    now = list(edit.added.values())
    gone = [line for line in taken if not has_likeness(line, now)]
    if gone and (commit["size"] <= SMALL_FIX or 2 * len(gone) > len(fix.added)):
        return share, "removes", gone
    # A fix that only changed a few words of a line is lost with those words.
    point = _words(taken) - _words(list(fix.removed.values()))
    if fix.removed and point and point.isdisjoint(_words(now)):
        return share, "rewrites", taken
    return None


def _by_blame(
    reader: Reader, change: Comparison, file: FileChange, edit: _Lines
) -> Iterator[Undoing]:
    """The fixes most of whose words on the removed lines are dropped, wherever they wrote them."""
    lines = {
        number: line
        for hunk in change.hunks[file]
        for number, line in enumerate(hunk.removed, hunk.old_line)
        if is_telling(line) and (is_comment(line) or letters(line.strip()) in edit.removed)
    }
    written = _writers(reader, change, file, dict(list(lines.items())[:_MOST_BLAMED_LINES]))
    kept = _words([line for each in change.hunks for line in change.added(each)])
    fixes = fixes_among(reader, map(commit_id, written))
    for commit in reader.nodes(map(commit_id, written)):
        words = [w for w in written[commit["sha"]] if not is_comment(lines[w.line])]
        comments = " ".join({lines[w.line] for w in written[commit["sha"]] if w not in words})
        # A comment that goes with the lines may name the bug that they guard against.
        named = [int(number) for number in dict.fromkeys(_ISSUE_IN_COMMENT.findall(comments))]
        lost = [word for word in words if word.text not in kept]
        share = sum(word.weight for word in lost) / (sum(word.weight for word in words) or 1)
        is_fix = bool(named) or (commit["id"] in fixes and commit["size"] <= SMALL_FIX)
        if is_fix and share > 0.5:
            texts = [lines[number] for number in sorted({word.line for word in lost})]
            effect: Effect = "rewrites" if has_likeness(texts[0], change.added(file)) else "removes"
            first = min(word.line for word in lost)
            yield Undoing(commit["sha"], share / 2, effect, file.old_path, first, texts, named)


def _writers(
    reader: Reader, change: Comparison, file: FileChange, lines: dict[int, str]
) -> dict[str, list[Word]]:
    """The words of those lines by the commit that wrote them, past those that only swept over."""

    def is_noise(sha: str) -> bool:
        commits = reader.nodes([commit_id(sha)])
        return any(commit["sweeping"] or is_cosmetic(commit["subject"]) for commit in commits)

    words = [word for number, line in lines.items() for word in words_of([line], number)]
    found: defaultdict[str, list[Word]] = defaultdict(list)
    if any(not is_comment(line) for line in lines.values()):
        traced = blame(change.repository, change.base, file.old_path, words, is_noise, _BLAME_STEPS)
        for word, sha in traced.written.items():
            found[sha].append(word)
    return {sha: own for sha, own in found.items() if not is_noise(sha)}


def _place_of(change: Comparison, file: FileChange, effect: Effect, line: str) -> tuple[str, int]:
    is_new = effect == "restores"
    numbered = (
        pair
        for hunk in change.hunks[file]
        for pair in (
            enumerate(hunk.added, hunk.line) if is_new else enumerate(hunk.removed, hunk.old_line)
        )
    )
    number = next((number for number, text in numbered if text.strip() == line), 1)
    return file.path if is_new else file.old_path, number


def _net(lines: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Without comments, and without what is among the others, however that is wrapped."""
    code = (line.strip() for line in lines if not is_comment(line))
    found = {letters(line): line for line in code}
    ours, theirs = "".join(map(letters, lines)), "".join(map(letters, others))
    whole = set(map(letters, others))
    # A line inside a longer one was edited, unless the rest of that is here too.
    longer = [other for other in whole if other not in ours] if found else []
    return {
        key: line
        for key, line in found.items()
        if sum(map(str.isalnum, key)) >= _LEAST_LETTERS
        and (key not in theirs or (key not in whole and any(key in other for other in longer)))
    }


def _rare(lines: Sequence[str], other_side: Sequence[str]) -> list[str]:
    held = Counter(map(str.strip, other_side))
    return [line for line in lines if held[line.strip()] < _COMMON]


def _among(lines: dict[str, str], others: dict[str, str]) -> list[str]:
    return [line for key, line in lines.items() if key in others]


def _words(lines: Sequence[str]) -> set[str]:
    return {word.text for word in words_of(lines, 1)}


@lru_cache(maxsize=64)  # the hooks before and after an edit ask the same
def _patches(root: Path, shas: tuple[str, ...], paths: tuple[str, ...]) -> dict[str, _Lines]:
    return {
        sha: _Lines.of(
            [line for hunk in hunks for line in hunk.removed],
            [line for hunk in hunks for line in hunk.added],
        )
        for sha, hunks in patches_of(root, shas, paths).items()
    }
