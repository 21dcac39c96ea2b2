"""Which commit wrote each word of some lines.

`git blame` names the last commit to touch a line. Here the line's words are then matched with those
that the commit took away, in any file, and the ones that were already there are followed further.
So wrapping, quoting, moving and renaming one name do not hide who wrote the rest.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import NamedTuple

from repobrain.queries.past.patches import PATCH, Hunk, read_patch
from repobrain.system import git

_WORD = re.compile(r"\w+|[^\w\s,;:.(){}\[\]'\"`\\]")
_BLAMED = re.compile(r"([0-9a-f]{40,64}) (\d+) (\d+)(?: \d+)?")
_LONGEST_LINE = 400  # words
_CONTEXT = 3  # lines on either side, which tell a moved line from one that only looks like it
_NEARBY = 40  # lines of a long hunk that are compared
_SAME_LINE = 0.5  # the share of a line that an edit keeps
_MOVED_LINE = 0.75
_MOVED_WEIGHT = 40  # of all that must have moved with it
_SHIFTED_WEIGHT = 15  # the same, within one file
_LONE_WEIGHT = 12
_MOST_CANDIDATES = 3
_MOST_COPIES = 20


class Word(NamedTuple):
    line: int
    place: int  # among the words of its line
    text: str

    @property
    def weight(self) -> int:
        """A long name says more than `if`, and an operator about as much."""
        return min(max(len(self.text), 2), 10)


class Blame(NamedTuple):
    written: dict[Word, str]  # the sha behind each word that was asked about
    began: dict[Word, str]  # the sha that began its line, which may hold none of today's words
    is_complete: bool  # False if some were not followed to their end


class Place(NamedTuple):
    revision: str
    path: str


class _Touch(NamedTuple):
    """The last commit to touch a line, and where that line stood in it."""

    sha: str
    path: str
    line: int
    parent: str  # the commit with the file's previous version, or ""


_Followed = dict[Word, list[Word]]  # a word in some version, and today's words that it became


def words_of(lines: Iterable[str], first: int) -> list[Word]:
    return [
        Word(number, index, text)
        for number, line in enumerate(lines, first)
        for index, text in enumerate(_WORD.findall(line)[:_LONGEST_LINE])
    ]


def blame(
    root: Path,
    revision: str,
    path: str,
    words: Sequence[Word],
    is_noise: Callable[[str], bool],
    most_steps: int,
) -> Blame:
    """`is_noise` tells the commits that only swept over lines. Their edits are passed over."""
    tracer = _Tracer(root, is_noise)
    tracer.waiting[Place(revision, path)] = {word: [word] for word in words}
    for _ in range(most_steps):
        if tracer.waiting:
            tracer.step(max(tracer.waiting, key=lambda place: len(tracer.waiting[place])))
    return Blame(tracer.began | tracer.written, tracer.began, not tracer.waiting)


class _Tracer:
    def __init__(self, root: Path, is_noise: Callable[[str], bool]) -> None:
        self._root, self._is_noise = root, is_noise
        self._changes = cache(self._read_change)
        self.waiting: dict[Place, _Followed] = {}
        self.written: dict[Word, str] = {}
        self.began: dict[Word, str] = {}  # so far

    def step(self, place: Place) -> None:
        by_line: defaultdict[int, _Followed] = defaultdict(dict)
        for word, todays in self.waiting.pop(place).items():
            by_line[word.line][word] = todays
        for line, touch in last_touches(self._root, place, by_line).items():
            followed = by_line[line]
            self.began |= {today: touch.sha for todays in followed.values() for today in todays}
            self._follow(touch, followed)

    def _follow(self, touch: _Touch, followed: _Followed) -> None:
        is_noise = self._is_noise(touch.sha)
        parent = touch.parent or f"{touch.sha}^"  # a new file may hold lines of others
        change = self._changes(parent, touch.sha)
        path, before = change.earlier(touch, {w.place for w in followed}, is_lenient=is_noise)
        if not before:
            return
        waiting = self.waiting.setdefault(Place(parent, path), {})
        for word, todays in followed.items():
            # A new word goes on with its nearest neighbour, to find who began the line.
            nearest = min(before, key=lambda index: abs(index - word.place))
            waiting.setdefault(before[nearest], []).extend(todays)
            if word.place not in before and not is_noise:
                self.written = dict.fromkeys(todays, touch.sha) | self.written

    def _read_change(self, parent: str, sha: str) -> _Change:
        if parent.endswith("^") and not git.commit_named(self._root, parent):
            return _Change([])
        patch = git.run(self._root, "diff", *PATCH, parent, sha, "--", environment=git.NO_FETCH)
        return _Change(list(read_patch(patch.decode(errors="replace"))))


class _Change:
    """One commit's hunks."""

    def __init__(self, hunks: list[Hunk]) -> None:
        self._hunks = hunks
        self._holders: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        self._removed: defaultdict[tuple[str, ...], list[tuple[Hunk, int]]] = defaultdict(list)
        self._added: defaultdict[str, list[tuple[Hunk, int]]] = defaultdict(list)
        for at, hunk in enumerate(hunks):
            for offset, line in enumerate(hunk.added):
                self._added[line.strip()].append((hunk, offset))
            for offset, line in enumerate(hunk.removed):
                texts = tuple(_WORD.findall(line))
                self._removed[texts].append((hunk, offset))
                for text in set(texts):
                    self._holders[text].append((at, offset))

    def earlier(
        self, touch: _Touch, asked: set[int], *, is_lenient: bool
    ) -> tuple[str, dict[int, Word]]:
        """The file that a line came from, and by its index, what each word of it was there."""
        holding = (h for h in self._hunks if h.path == touch.path and h.line <= touch.line)
        own = max(holding, key=lambda hunk: (hunk.line, len(hunk.added)), default=None)
        if own is None or touch.line >= own.line + len(own.added):
            return "", {}
        if not is_lenient and self._is_further_copy(own, touch.line - own.line):
            return "", {}
        new = _around(own.added, own.line, touch.line - own.line, _CONTEXT)
        line = [word for word in new if word.line == touch.line]
        best: tuple[float, str, dict[int, Word]] = (0, "", {})
        for hunk, offset in self._candidates(own, new):
            is_own = hunk is own
            old = _around(hunk.removed, hunk.old_line, offset, _NEARBY if is_own else 3 * _CONTEXT)
            # In its own hunk with all its neighbours, so that no old line is taken for two.
            reach = _NEARBY if is_own else _CONTEXT
            pairs = _matched(old, _around(own.added, own.line, touch.line - own.line, reach))
            kept = {word.place: pairs[word] for word in line if word in pairs}
            share = _weight(word for word in line if word in pairs) / (_weight(line) or 1)
            least = _SHIFTED_WEIGHT if hunk.path == touch.path else _MOVED_WEIGHT
            if is_own and (share >= _SAME_LINE / (2 if is_lenient else 1) or asked <= kept.keys()):
                share += 0.1
            elif share < _MOVED_LINE or _weight(pairs) < least:
                continue
            best = max(best, (share, hunk.old_path, kept), key=lambda found: found[0])
            if share >= 1:
                break
        # A line that moved by itself, as when a list is sorted, must be unmistakable.
        twins = self._removed.get(tuple(word.text for word in line), ())
        if best[0] < 1 and len(twins) == 1 and _weight(line) >= _LONE_WEIGHT:
            hunk, offset = twins[0]
            number = hunk.old_line + offset
            return hunk.old_path, {word.place: word._replace(line=number) for word in line}
        return best[1:]

    def _is_further_copy(self, own: Hunk, offset: int) -> bool:
        """Whether the line replaced none, and each like it that was removed has a likelier heir."""
        text = own.added[offset].strip()
        if own.removed or not 1 < len(self._added[text]) <= _MOST_COPIES:
            return False
        twins = self._removed.get(tuple(_WORD.findall(text)), ())
        removed = [_neighbours(hunk.removed, at) for hunk, at in twins]

        def moved_along(hunk: Hunk, at: int) -> int:
            return max((len(_neighbours(hunk.added, at) & each) for each in removed), default=0)

        heirs = sum(moved_along(*copy) > 0 for copy in self._added[text])
        return not moved_along(own, offset) and 0 < len(removed) <= heirs

    def _candidates(self, own: Hunk, new: list[Word]) -> Iterable[tuple[Hunk, int]]:
        """Where among the removed lines those words may have stood: its own hunk first."""
        votes: Counter[tuple[int, int]] = Counter()
        for text in dict.fromkeys(word.text for word in new):
            holders = self._holders.get(text, ())
            for place in holders if len(holders) < 200 else ():
                votes[place] += 1000 // len(holders)
        places = [(self._hunks[at], offset) for (at, offset), _ in votes.most_common()]
        if own.removed:
            yield own, next((offset for hunk, offset in places if hunk is own), 0)
        yield from [place for place in places if place[0] is not own][:_MOST_CANDIDATES]


def _around(lines: list[str], first: int, offset: int, reach: int) -> list[Word]:
    start = max(offset - reach, 0)
    return words_of(lines[start : offset + reach + 1], first + start)


def _neighbours(lines: list[str], at: int) -> set[str]:
    beside = (*lines[max(at - _CONTEXT, 0) : at], *lines[at + 1 : at + 1 + _CONTEXT])
    return {line.strip() for line in beside if _WORD.search(line)}


def _weight(words: Iterable[Word]) -> int:
    return sum(word.weight for word in words)


def _matched(old: list[Word], new: list[Word]) -> dict[Word, Word]:
    """The old word for each new one that has one: in order, or else as the only one left."""
    matcher = SequenceMatcher(None, [w.text for w in old], [w.text for w in new], autojunk=False)
    blocks = matcher.get_matching_blocks()
    pairs = {new[b + n]: old[a + n] for a, b, size in blocks for n in range(size)}
    taken, counts = set(pairs.values()), Counter(word.text for word in (*old, *new))
    left = {word.text: word for word in old if word not in taken and counts[word.text] == 2}
    return {word: left[word.text] for word in new if word.text in left} | pairs


def last_touches(
    root: Path, place: Place, lines: Mapping[int, object], *more: str
) -> dict[int, _Touch]:
    options = ("--line-porcelain", "-w", "--no-textconv", "--no-ignore-revs-file", *more)
    starts = [line for line in sorted(lines) if line - 1 not in lines]
    ends = [line for line in sorted(lines) if line + 1 not in lines]
    ranges = [f"-L{start},{end}" for start, end in zip(starts, ends, strict=True)]
    output = git.run(
        root, "blame", *options, *ranges, place.revision, "--", place.path, environment=git.NO_FETCH
    )
    touches = {}
    header, parent = None, ""
    for text in output.decode(errors="replace").split("\n"):
        key, _, value = text.partition(" ")
        if found := _BLAMED.fullmatch(text):
            header, parent = found, ""
        elif key == "previous":
            parent = value.partition(" ")[0]
        elif key == "filename" and header:
            touches[int(header[3])] = _Touch(header[1], value, int(header[2]), parent)
    return touches
