"""Each file's and definition's changes, carried along through renames and moves.

Commits are added in the order of `mainline`. One on a branch may not have seen a move that was
added before it, so what it says of the old address is passed on to the new one.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Final, NamedTuple

from repobrain.analysis.moves import PlacedDefinition, match_moves
from repobrain.ingest.cache import Shards, Table
from repobrain.model.history import Commit
from repobrain.model.ids import SymbolId, commit_id

_MOST_MOVES: Final = 100
_MOST_COPIES: Final = 8  # of one definition; more are boilerplate, of which no move can be told

# All of these are stored, so they are of built-in types.
Address = tuple[str, str, str]  # as in a `SymbolId`
Change = tuple[str, str, str]  # a commit's id, the kind of change, and the hash that it left
# An address's changes, the ids that it had before, and its last hash if it has been deleted.
Trace = tuple[list[Change], tuple[str, ...], str]
# Of one version of a definition: where and by which commit it was added, and where deleted.
Copies = tuple[tuple[tuple[Address, str], ...], tuple[Address, ...]]
Journal = list[tuple[str, Any, Any]]  # what was overwritten, in which shards and under which key


class DefinitionPast(NamedTuple):
    """One file's or definition's changes."""

    changes: dict[str, tuple[str, str]]  # a commit's or pull request's id -> kind, hash
    former: set[str]  # the ids that it had before


def _path_of(address: Address) -> str:
    return address[1]


class DefinitionLineage:
    def __init__(self, table: Table[Any]) -> None:
        self._traces: Shards[Address, Trace] = Shards(table, "traces", _path_of)
        self._moves: Shards[Address, Address] = Shards(table, "moves", _path_of)
        self._copies: Shards[str, Copies] = Shards(table, "copies", lambda version: version[:2])
        self._is_on_branch = False
        self.journal: Journal | None = None  # if set, it gathers what `undo` needs

    @property
    def edited_paths(self) -> set[str]:
        return self._traces.edited

    def past_at(self, address: SymbolId) -> DefinitionPast:
        trace = self._traces.get((address.kind, address.path, address.key))
        if trace is None:
            return DefinitionPast({}, set())
        return DefinitionPast(
            {each[0]: (each[1], each[2]) for each in reversed(trace[0])}, set(trace[1])
        )

    def paths_changed_by(self, changes: set[str]) -> set[str]:
        traces = self._traces.items() if changes else ()
        return {at[1] for at, trace in traces if any(each[0] in changes for each in trace[0])}

    def add(self, commit: Commit, *, is_on_branch: bool, is_ignored: bool) -> None:
        """The edits of a commit that `is_ignored` are left out."""
        if not commit.files:
            return
        self._is_on_branch = is_on_branch
        moved, removed, added = match_moves(commit.files)
        lost = [(self._now(_address(old)), old) for old in removed]
        for file in commit.files:
            if file.status == "A":
                self._set_move(("file", file.path, ""), None)
        self._move(commit, moved)
        for new in added:
            self._set_move(_address(new), None)
        change = commit_id(commit.sha)
        for address, kind, fingerprint in _touches(commit, moved, added):
            if not is_on_branch:
                self._set_move(address, None)  # a merge has dropped that move
            if kind == "added" or not is_ignored:
                self._touch(self._now(address), (change, kind, fingerprint))
        self._move_in_two_steps(change, lost, added)

    def undo(self, journal: Journal) -> None:
        for where, key, was in reversed(journal):
            if where == "length":
                trace = self._traces.get(key)
                assert trace is not None
                self._traces.put(key, (trace[0][: was[0]], trace[1], was[1]))
            elif where == "traces":
                self._traces.put(key, was)
            elif where == "moves":
                self._moves.put(key, was)
            else:
                self._copies.put(key, was)

    def save(self) -> None:
        self._traces.save()
        self._moves.save()
        self._copies.save()

    def _now(self, address: Address) -> Address:
        """What the commit at hand means by an address."""
        return self._trail(address)[-1] if self._is_on_branch else address

    def _trail(self, address: Address) -> list[Address]:
        trail = [address]
        while len(trail) < _MOST_MOVES and (moves := self._moves.shard(address[1])):
            # A definition's own move wins over its file's.
            if own := moves.get(address):
                address = own
            elif file := moves.get(("file", address[1], "")):
                address = (address[0], file[1], address[2])
            else:
                break
            trail.append(address)
        return trail

    def _move(self, commit: Commit, moved: list[tuple[PlacedDefinition, PlacedDefinition]]) -> None:
        """All leave before any arrives, as two may swap places."""
        pairs = [(_address(old), _address(new)) for old, new in moved]
        renamed = (file for file in commit.files if file.status == "R")
        pairs += [(("file", file.old_path, ""), ("file", file.path, "")) for file in renamed]
        pairs = [(self._now(old), new) for old, new in pairs if not self._is_repeated(old, new)]
        for _, new in pairs:
            self._set_move(new, None)
        targets: dict[Address, Address] = {}
        for old, new in pairs:
            targets.setdefault(old, new := self._now(new))
            for inner in self._traces.shard(old[1]) if old[0] == "file" else ():
                targets.setdefault(inner, (inner[0], new[1], inner[2]))
        moves = [
            (old, new, self._take(old, new)) for old, new in sorted(targets.items()) if old != new
        ]
        for old, new, trace in moves:
            self._set_move(new, None)
            self._merge(old, new, trace, trace[2])

    def _is_repeated(self, old: Address, new: Address) -> bool:
        """Whether a branch makes a move that has been made already, as by a cherry-pick."""
        return self._now(old) != old and self._now(old) == self._now(new)

    def _move_in_two_steps(
        self,
        change: str,
        lost: list[tuple[Address, PlacedDefinition]],
        added: list[PlacedDefinition],
    ) -> None:
        """A definition that one commit copied and another deleted has moved too."""
        versions: dict[str, None] = {}
        for home, old in lost:
            if old.symbol.body_hash:
                trace = self._traces.get(home) or ([], (), "")
                self._set_trace(home, (trace[0], trace[1], old.symbol.hash))
                versions[self._note_copies(old, ((), (home,)))] = None
        for new in added:
            if new.symbol.body_hash:
                versions[self._note_copies(new, (((self._now(_address(new)), change),), ()))] = None
        for version in versions:
            additions, deletions = self._copies.get(version) or ((), ())
            if additions and deletions and len(additions) + len(deletions) <= _MOST_COPIES:
                self._join_copies(version.partition(" ")[0], (additions, deletions))

    def _join_copies(self, fingerprint: str, copies: Copies) -> None:
        for deleted in copies[1]:
            found = self._traces_from(deleted)
            home = next((at for at, trace in found if trace[2] == fingerprint), None)
            places = {self._holder(at, (by, "added", fingerprint)) for at, by in copies[0]}
            places.discard(home)  # its own first version, at an earlier path, is no copy
            if home and len(places) == 1 and (copy := places.pop()):
                trace = self._traces.get(copy)
                self._merge(home, copy, self._take(home, copy), trace[2] if trace else "")

    def _holder(self, address: Address, change: Change) -> Address | None:
        """Where a change that was made at an address is kept now."""
        return next((at for at, trace in self._traces_from(address) if change in trace[0]), None)

    def _traces_from(self, address: Address) -> Iterator[tuple[Address, Trace]]:
        for each in self._trail(address):
            if trace := self._traces.get(each):
                yield each, trace

    def _note_copies(self, placed: PlacedDefinition, more: Copies) -> str:
        version = f"{placed.symbol.hash} {placed.symbol.key}"
        was = self._copies.get(version)
        if was is None or len(was[0]) + len(was[1]) <= _MOST_COPIES:
            if self.journal is not None:
                self.journal.append(("copies", version, was))
            self._copies.put(version, (was[0] + more[0], was[1] + more[1]) if was else more)
        return version

    def _touch(self, address: Address, change: Change) -> None:
        trace = self._traces.get(address)
        if trace is None:
            self._set_trace(address, ([change], (), ""))
            return
        if self.journal is not None:
            self.journal.append(("length", address, (len(trace[0]), trace[2])))
        trace[0].append(change)
        self._traces.put(address, (trace[0], trace[1], ""))

    def _take(self, old: Address, new: Address) -> Trace:
        trace = self._traces.get(old) or ([], (), "")
        self._set_trace(old, None)
        self._set_move(old, new)
        return trace

    def _merge(self, old: Address, new: Address, trace: Trace, deleted: str) -> None:
        there = self._traces.get(new) or ([], (), "")
        former = {*there[1], *trace[1], str(SymbolId(*old))} - {str(SymbolId(*new))}
        self._set_trace(new, (there[0] + trace[0], tuple(sorted(former)), deleted))

    def _set_trace(self, address: Address, trace: Trace | None) -> None:
        if self.journal is not None:
            was = self._traces.get(address)
            self.journal.append(("traces", address, was and (list(was[0]), was[1], was[2])))
        self._traces.put(address, trace)

    def _set_move(self, old: Address, new: Address | None) -> None:
        if (was := self._moves.get(old)) != new:
            if self.journal is not None:
                self.journal.append(("moves", old, was))
            self._moves.put(old, new)


def _touches(
    commit: Commit,
    moved: list[tuple[PlacedDefinition, PlacedDefinition]],
    added: list[PlacedDefinition],
) -> list[tuple[Address, str, str]]:
    touches = [(_address(new), "added", new.symbol.hash) for new in added]
    for old, new in moved:
        same_code = old.symbol.hash == new.symbol.hash
        same_body = bool(old.symbol.body_hash) and old.symbol.body_hash == new.symbol.body_hash
        kind = "moved" if same_code else "renamed" if same_body else "edited"
        touches.append((_address(new), kind, new.symbol.hash))
    for file in commit.files:
        if file.status != "D":
            kind = "added" if file.status == "A" else "moved" if file.same_content else "edited"
            touches.append((("file", file.path, ""), kind, ""))
        for before, after in file.symbols:
            if before and after:
                touches.append(((after.kind, file.path, after.key), "edited", after.hash))
    return touches


def _address(placed: PlacedDefinition) -> Address:
    return placed.symbol.kind, placed.path, placed.symbol.key
