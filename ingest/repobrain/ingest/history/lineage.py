"""Following each change forward, through renames and moves, to the code that it is part of now."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence, Set
from typing import NamedTuple

from repobrain.analysis.moves import Matching, Placed, match_moves
from repobrain.model.history import Commit
from repobrain.model.ids import SymbolId, commit_id

_MOST_MOVES = 100


class Move(NamedTuple):
    when: int  # the commit's place in history, oldest first
    to: SymbolId
    arrived: int  # differs from `when` if another commit added the copy


class Past(NamedTuple):
    """One file's or definition's changes."""

    changes: dict[str, tuple[str, str]]  # a commit's or pull request's id -> kind, hash
    former: set[str]  # the ids that it had before


def no_past() -> Past:
    return Past({}, set())


class Lineage:
    def __init__(self, commits: Sequence[Commit]) -> None:
        self._commits = commits[::-1]
        self._matchings = [match_moves(commit.files) for commit in self._commits]
        self._moves: defaultdict[SymbolId, list[Move]] = defaultdict(list)
        self._births: defaultdict[SymbolId, list[int]] = defaultdict(list)
        for when, (commit, matching) in enumerate(zip(self._commits, self._matchings, strict=True)):
            self._record(when, commit, matching)
        self._left = {address.path for address in self._moves}  # the paths that anything left
        self._record_moves_in_two_steps()

    def pasts(self, ignored: Set[str]) -> dict[SymbolId, Past]:
        """By address at HEAD. Edits by the `ignored` commits are left out."""
        pasts: defaultdict[SymbolId, Past] = defaultdict(no_past)
        for when, commit in enumerate(self._commits):
            change = commit_id(commit.sha)
            for address, kind, fingerprint in self._touches(when):
                if kind == "added" or commit.sha not in ignored:
                    past = pasts[self.follow(address, when)]
                    past.changes.setdefault(change, (kind, fingerprint))
        for address, births in self._births.items():
            for when in births if address.path in self._left else ():
                *earlier, now = self._trail(address, when)
                if earlier:
                    pasts[now].former.update(str(old) for old in earlier if old != now)
        return pasts

    def follow(self, address: SymbolId, when: int) -> SymbolId:
        """Where what was at that address just after that commit is now."""
        return self._trail(address, when)[-1]

    def _trail(self, address: SymbolId, when: int) -> list[SymbolId]:
        trail = [address]
        if address.path not in self._left:
            return trail
        for _ in range(_MOST_MOVES):
            move = self._next_move(trail[-1], when)
            if move is None:
                break
            trail.append(move.to)
            when = move.arrived
        return trail

    def _next_move(self, address: SymbolId, when: int) -> Move | None:
        later: list[Move] = []
        missed: list[Move] = []
        # On a tie the definition's own move comes first, and wins over its file's.
        for mover in dict.fromkeys((address, SymbolId("file", address.path))):
            moves = self._moves.get(mover)
            if not moves:
                continue
            at = bisect_right(moves, when, key=lambda move: move.when)
            if at < len(moves):
                later.append(_carrying(moves[at], address))
            elif max(self._births.get(mover, [-1])) < moves[-1].when:
                # Changed on a branch that had not seen the move; the merge carried it over.
                missed.append(_carrying(moves[-1], address))
        return min(missed or later, key=lambda move: move.when, default=None)

    def _touches(self, when: int) -> list[tuple[SymbolId, str, str]]:
        moved, _, added = self._matchings[when]
        touches = [(_address(new), "added", new.symbol.hash) for new in added]
        for old, new in moved:
            same_code = old.symbol.hash == new.symbol.hash
            same_body = bool(old.symbol.body_hash) and old.symbol.body_hash == new.symbol.body_hash
            kind = "moved" if same_code else "renamed" if same_body else "edited"
            touches.append((_address(new), kind, new.symbol.hash))
        for file in self._commits[when].files:
            if file.status != "D":
                kind = "added" if file.status == "A" else "moved" if file.same_content else "edited"
                touches.append((SymbolId("file", file.path), kind, ""))
            edited = (after for before, after in file.symbols if before and after)
            touches += [(SymbolId(s.kind, file.path, s.key), "edited", s.hash) for s in edited]
        return touches

    def _record(self, when: int, commit: Commit, matching: Matching) -> None:
        for file in commit.files:
            address = SymbolId("file", file.path)
            if file.status in "AR":
                self._births[address].append(when)
            if file.status == "R":
                self._moves[SymbolId("file", file.old_path)].append(Move(when, address, when))
        for old, new in matching.moved:
            self._moves[_address(old)].append(Move(when, _address(new), when))
        for new in (*matching.added, *(new for _, new in matching.moved)):
            self._births[_address(new)].append(when)

    def _record_moves_in_two_steps(self) -> None:
        """A definition that one commit copied and another deleted has moved too."""
        copies: defaultdict[tuple[str, str], dict[SymbolId, int]] = defaultdict(dict)
        for when, matching in enumerate(self._matchings):
            for new in matching.added:
                if new.symbol.body_hash:
                    copies[new.symbol.key, new.symbol.hash][_address(new)] = when
        found = []
        for when, matching in enumerate(self._matchings):
            for old in matching.removed:
                home = _address(old)
                places = copies.get((old.symbol.key, old.symbol.hash), {})
                # Its own first version, at an earlier path, is no copy.
                others = [(a, w) for a, w in places.items() if home not in self._trail(a, w)]
                if len(others) == 1 and max(self._births.get(home, [-1])) < when:
                    found.append((home, Move(when, *others[0])))
        for home, move in found:
            self._left.add(home.path)
            self._moves[home] = sorted([*self._moves[home], move])


def _carrying(move: Move, address: SymbolId) -> Move:
    """A file's move, as it affects one thing in that file."""
    if move.to.kind == address.kind:
        return move
    return move._replace(to=address._replace(path=move.to.path))


def _address(placed: Placed) -> SymbolId:
    return SymbolId(placed.symbol.kind, placed.path, placed.symbol.key)
