"""The reverts that a change goes against: it does again what was tried, and taken back.

Words are compared, and not lines or places, so the code may have been moved or rewritten since.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from repobrain.analysis.file_roles import is_inert
from repobrain.model.ids import file_id, path_of
from repobrain.queries.change.comparison import Comparison
from repobrain.queries.change.undoing import Undoing
from repobrain.queries.past.patches import Hunk, patches_of
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import derived

_WORD = re.compile(r"\w+|[<>=!+*/%&|-]+")
_NOT_BEHAVIOUR = re.compile(r"[.-]lock(?:\.\w+)?$|\.(?:sum|min\.\w+)$")
_TESTS = re.compile(r"(?:^|/)(?:tests?|spec|__tests__)/|(?:^|/)test_|[._](?:test|spec)\.\w+$")
_REVERTS = (
    "MATCH (c:Commit) WHERE c.files <= $most AND (toLower(c.subject) CONTAINS 'revert' "
    "OR c.body CONTAINS 'This reverts') RETURN c.sha AS sha, c.subject AS subject "
    "ORDER BY c.time DESC"
)
# What reverts a revert takes nothing back.
_REAPPLIES = re.compile(r"\W*(?:reapply|revert\W+revert\b(?!\W+revert))", re.IGNORECASE)
_MOST_FILES = 100  # of a revert
_MOST_ANYWHERE = 200  # the newest reverts, which are read whatever files they touched
_MOST_HERE = 24
_MOST_SWAPS = 300  # hunks of a change
_MOST_OF_IT = 0.6
_LEAST_PAIRS_HERE, _LEAST_PAIRS_ELSEWHERE = 2, 12
_MANY_PAIRS = 15  # which hardly come back by chance, even as a small part of a revert
_LEAST_CONTEXT = 8  # letters that two lines share, beside the words that were swapped
_MOST_SWAPPED = 4  # words


class _Edit:
    """What some hunks take away and put in, as pairs of neighbouring words."""

    def __init__(self, hunks: Iterable[Hunk]) -> None:
        self.hunks = [hunk for hunk in hunks if _is_behaviour(hunk.path, hunk.old_path)]

    @cached_property
    def pairs(self) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
        """Those that go, and those that come."""
        old = Counter(pair for hunk in self.hunks for pair in _pairs(hunk.removed))
        new = Counter(pair for hunk in self.hunks for pair in _pairs(hunk.added))
        return set(old - new), set(new - old)

    @cached_property
    def swaps(self) -> dict[tuple[frozenset[str], frozenset[str]], tuple[Hunk, set[str]]]:
        """By the few words that a hunk exchanges: that hunk, and the words that it keeps."""
        found = {}
        for hunk in self.hunks[:_MOST_SWAPS]:
            old, new = _words(hunk.removed), _words(hunk.added)
            gone, come = frozenset(old - new), frozenset(new - old)
            is_few = 0 < len(gone) <= _MOST_SWAPPED and 0 < len(come) <= _MOST_SWAPPED
            if is_few and not _TESTS.search(hunk.path):
                found[gone, come] = hunk, old & new
        return found

    def in_product(self) -> _Edit:
        """Without its tests, unless it has nothing else."""
        return _Edit([h for h in self.hunks if not _TESTS.search(h.path)] or self.hunks)


class _Reverts:
    """A history's reverts, each of which is read from git once."""

    def __init__(self, reader: Reader, earlier: _Reverts | None) -> None:
        self.head = reader.meta.head
        rows = reader.read(_REVERTS, most=_MOST_FILES)
        self.shas = [row["sha"] for row in rows if not _REAPPLIES.match(row["subject"])]
        self._edits: dict[str, _Edit] = earlier._edits if earlier else {}

    def edits(self, reader: Reader, shas: Sequence[str]) -> dict[str, _Edit]:
        missing = [sha for sha in shas if sha not in self._edits]
        with reader.unless_git_lacks_it():
            for sha, hunks in patches_of(reader.checkout.root, missing).items():
                self._edits[sha] = _Edit(hunks).in_product()
        return {sha: self._edits[sha] for sha in shas if sha in self._edits}


@derived
def _reverts(reader: Reader, earlier: _Reverts | None) -> _Reverts:
    return earlier if earlier and earlier.head == reader.meta.head else _Reverts(reader, earlier)


def reverts_undone(reader: Reader, change: Comparison, *, anywhere: bool) -> list[list[Undoing]]:
    """Grouped by the line that they are about, the newest first in each group.

    Without `anywhere`, only the reverts of the change's own files are read, which is quicker.
    """
    edit = _Edit(hunk for hunks in change.hunks.values() for hunk in hunks)
    known = _reverts(reader) if edit.hunks else None
    if not known or not known.shas:
        return []
    touching, paths = _of_its_files(reader, change, known.shas)
    here = [sha for sha in known.shas if sha in touching][:_MOST_HERE]
    wanted = {*here, *(known.shas[:_MOST_ANYWHERE] if anywhere else ())} - change.later_commits
    groups: dict[tuple[str, int], list[Undoing]] = {}
    for sha, revert in known.edits(reader, [sha for sha in known.shas if sha in wanted]).items():
        is_here = any(hunk.old_path in paths or hunk.path in paths for hunk in revert.hunks)
        if found := _repeated(sha, revert, edit, is_here=is_here) or _swapped(sha, revert, edit):
            groups.setdefault((found.path, found.line), []).append(found)
    return sorted(groups.values(), key=lambda group: -group[0].weight)


def _of_its_files(
    reader: Reader, change: Comparison, shas: Sequence[str]
) -> tuple[set[str], set[str]]:
    """The reverts that touched the change's files, and all the paths that those have had."""
    files = [file_id(path) for file in change.hunks for path in (file.old_path, file.path)]
    query = "MATCH (n)<-[:MODIFIED]-(c:Commit) WHERE c.sha IN $shas RETURN c.sha AS sha"
    formers = (i for row in reader.around(files, "RETURN n.former AS ids") for i in row["ids"])
    touching = {row["sha"] for row in reader.around(files, query, shas=list(shas))}
    return touching, {*change.paths, *map(path_of, formers)}


def _repeated(sha: str, revert: _Edit, edit: _Edit, *, is_here: bool) -> Undoing | None:
    """The change does most of what the revert took back, or is mostly made of that."""
    (taken, given), (gone, come) = revert.pairs, edit.pairs
    back, dropped = taken & come, given & gone
    shared = len(back) + len(dropped)
    if shared < (_LEAST_PAIRS_HERE if is_here else _LEAST_PAIRS_ELSEWHERE):
        return None
    of_revert, of_change = shared / (len(taken) + len(given)), shared / (len(gone) + len(come))
    # To delete what a revert restored is everyday work, unless little else is done.
    is_whole = of_revert >= _MOST_OF_IT and (2 * len(back) > len(taken) > 0 or of_change >= 0.5)
    # In a large change, the pairs of a small revert turn up by chance.
    is_whole &= shared >= _MANY_PAIRS or of_change >= 0.2
    is_part = is_here and len(back) >= _MANY_PAIRS and 2 * len(back) > len(come)
    if not is_whole and not is_part:
        return None
    return _located(sha, 1 + of_revert, edit.hunks, back, dropped)


def _located(
    sha: str,
    weight: float,
    hunks: Sequence[Hunk],
    back: Collection[tuple[str, str]],
    dropped: Collection[tuple[str, str]],
) -> Undoing:
    def holding(hunk: Hunk) -> list[str]:
        lines, pairs = (hunk.added, back) if back else (hunk.removed, dropped)
        return [line for line in lines if any(pair in pairs for pair in _pairs([line]))]

    hunk = max(hunks, key=lambda hunk: len(holding(hunk)))
    lines = [*holding(hunk), *(line for h in hunks if h is not hunk for line in holding(h))]
    if back:
        return Undoing(sha, weight, "restores", hunk.path, hunk.line, lines)
    return Undoing(sha, weight, "removes", hunk.old_path, hunk.old_line, lines)


def _swapped(sha: str, revert: _Edit, edit: _Edit) -> Undoing | None:
    """The change exchanges the very words that the revert exchanged back, in a like line."""
    for (gone, come), (hunk, kept) in edit.swaps.items():
        _, context = revert.swaps.get((come, gone), (None, set()))
        shared = (word for word in _folded(kept) & _folded(context) if len(word) > 3)
        if sum(map(len, shared)) >= _LEAST_CONTEXT:
            return Undoing(sha, 1, "restores", hunk.path, hunk.line, hunk.added)
    return None


def _is_behaviour(*paths: str) -> bool:
    return not any(is_inert(path) or _NOT_BEHAVIOUR.search(path) for path in paths)


def _pairs(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """A line's first word is paired with its start, so that a word alone counts too."""
    for line in lines:
        yield from pairwise(["", *_WORD.findall(line[:500])])


def _words(lines: Iterable[str]) -> set[str]:
    return {word for line in lines for word in _WORD.findall(line[:500])}


def _folded(words: Iterable[str]) -> set[str]:
    return {word.lower().replace("_", "") for word in words}
