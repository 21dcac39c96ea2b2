"""Whole-repository inference that is bounded, and whose updates equal a clean build.

A file has *units* (such as function bodies). Running one reads *facts*, adds values to facts and
finds links. Units run in a fixed number of rounds, and each sees only what earlier rounds added,
so the result depends neither on their order nor on how they are shared among processes.

Every value is kept with the round in which it came. An update therefore replays the rounds with
the changed files alone, and wakes another unit only when a fact that it read turns out otherwise.

Where any value can reach anywhere, the facts would go on growing for all rounds. So the project
has a budget of writes, in proportion to its units. Once that is spent, only the last round is left.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Final, Protocol

Value = tuple[Any, ...]
Values = frozenset[Value]
# "OWNER::anything" and a slot. Facts are stored together by owner. Compiled code would copy a
# tuple whose length it knew, each time that it is looked up.
Key = tuple[str, ...]
Write = tuple[Key, Value]
Tally = dict[tuple[int, Value], int]  # (round, value) -> how many units added it then
Outcome = tuple[dict[Write, int], list[Any]]  # a unit's writes with their rounds, and its links

Readers = dict[Key, list[int]]  # the units of one file that read each fact

MAX_VALUES: Final = 48  # of one fact; the earliest stay
# From the first round, whose values are read off the code and not inferred.
MAX_DECLARED: Final = 300
FREE_WRITES = 150_000
WRITES_PER_UNIT = 6  # half as much again as a large framework needs
_NOTHING: Final[Values] = frozenset()


class Program(Protocol):
    rounds: int

    def schedules(self, path: str) -> Sequence[int]:
        """For each unit, a bit for each round in which it may run. The last must be set."""

    def run(
        self, path: str, unit: int, read: Callable[[Key], Values]
    ) -> tuple[set[Write], list[Any]]: ...


class Past(Protocol):
    """What the previous run left."""

    def tallies(self, owner: str) -> dict[Key, Tally]: ...

    def outcomes(self, path: str) -> list[Outcome]: ...

    def readers(self, key: Key) -> Iterable[tuple[str, int]]: ...


@dataclass(slots=True, eq=False)
class Unit:
    path: str
    number: int
    schedule: int
    writes: dict[Write, int]
    links: list[Any] = field(default_factory=list)


@dataclass(slots=True)
class Budget:
    """What a project's inference may spend and has spent, over all its runs."""

    units: int = 0
    writes: dict[int, int] = field(default_factory=dict)  # by round
    spent_in: int | None = None  # the round after which the others were skipped

    def note(self, number: int, writes: int) -> None:
        self.writes[number] = self.writes.get(number, 0) + writes

    def overdrawn_in(self) -> int | None:
        left = FREE_WRITES + WRITES_PER_UNIT * self.units
        for number, writes in sorted(self.writes.items()):
            if (left := left - writes) < 0:
                return number
        return None


def owner_of(key: Key) -> str:
    return key[0].rpartition("::")[0]


def _visible(tally: Tally, last_round: int) -> Values:
    values = frozenset([value for added, value in tally if added <= last_round])
    if len(values) <= MAX_VALUES:
        return values
    kept: set[Value] = set()
    for current in range(last_round + 1):
        new = {value for added, value in tally if added == current} - kept
        room = MAX_VALUES - len(kept) if current else MAX_DECLARED
        kept.update(new if len(new) <= room else sorted(new, key=repr)[:room])
        if len(kept) >= MAX_VALUES:
            break
    return frozenset(kept)


class Rounds:
    def __init__(self, program: Program, past: Past | None, budget: Budget | None = None) -> None:
        """An update skips the rounds that its past did, and is void if `budget` then disagrees."""
        self.program, self.past, self.budget = program, past, budget
        self.awake: dict[str, dict[int, Unit]] = defaultdict(dict)
        self.tallies: dict[Key, Tally] = {}
        self.former: dict[Key, Tally] = {}  # stored tallies, before this run touched them
        self._round = 0
        self._due: set[Unit] = set()
        self._values: dict[Key, Values] = {}
        self._watchers: dict[Key, set[Unit]] = {}
        self._running = Unit("", 0, 0, {})
        self._changing: dict[int, set[Key]] = defaultdict(set)
        self._diverged: set[Key] = set()

    def withdraw(self, path: str) -> None:
        """Take back all that the file added in the previous run."""
        for writes, _ in self.past.outcomes(path) if self.past else ():
            self._retract(writes, 0)

    def start(self, path: str) -> None:
        for number, schedule in enumerate(self.program.schedules(path)):
            unit = self.awake[path][number] = Unit(path, number, schedule, {})
            self._due.add(unit)

    def play(self, exchange: Callable[[int, list[Write]], list[Write]]) -> None:
        """`exchange` takes a round and this process's writes in it, and gives everyone's."""
        budget, last = self.budget, self.program.rounds - 1
        for number in range(last + 1):
            if budget and budget.spent_in is not None and budget.spent_in < number < last:
                continue
            self._round = number
            ready = [unit for unit in self._due if unit.schedule >> self._round & 1]
            self._due.difference_update(ready)
            ready.sort(key=lambda unit: unit.path)
            writes = [write for unit in ready for write in self._run(unit)]
            if number < last:
                writes = exchange(number, writes)
                self._settle(writes)
                if budget:
                    budget.note(number, len(writes))
                    if not self.past:
                        budget.spent_in = budget.overdrawn_in()

    def is_last_round(self) -> bool:
        return self._round + 1 == self.program.rounds

    def take_reads(self) -> dict[str, dict[str, Readers]]:
        """After `play`: who read what, by the reader's file and then by the fact's owner."""
        reads: dict[str, dict[str, Readers]] = defaultdict(dict)
        self._values.clear()
        while self._watchers:
            key, units = self._watchers.popitem()
            owner = owner_of(key)
            for unit in units:
                reads[unit.path].setdefault(owner, {}).setdefault(key, []).append(unit.number)
        return reads

    def _run(self, unit: Unit) -> Iterable[Write]:
        self._running = unit
        writes, unit.links = self.program.run(unit.path, unit.number, self._read)
        if self.is_last_round():  # nothing would see them
            return ()
        new = [write for write in writes if write not in unit.writes]
        unit.writes.update(dict.fromkeys(new, self._round))
        return new

    def _read(self, key: Key) -> Values:
        values = self._values.get(key)
        if values is None:
            tally = self._tally(key) if self.past else self.tallies.get(key)
            values = self._values[key] = _visible(tally, self._round - 1) if tally else _NOTHING
            self._watchers[key] = {self._running}
        else:
            self._watchers[key].add(self._running)
        return values

    def _tally(self, key: Key) -> Tally:
        tally = self.tallies.get(key)
        if tally is None:
            tally = self.tallies[key] = {}
            if self.past:
                self.former[key] = self.past.tallies(owner_of(key)).get(key, {})
                tally.update(self.former[key])
                for added, _ in tally:
                    self._changing[added].add(key)
        return tally

    def _settle(self, writes: list[Write]) -> None:
        now, changing = self._round, self._changing[self._round]
        for key, value in writes:
            tally = self._tally(key)
            tally[now, value] = tally.get((now, value), 0) + 1
            changing.add(key)
        diverged = []
        for key in changing:
            old = self._values.get(key)
            if old is not None and len(old) < MAX_VALUES:
                new = _visible(self.tallies[key], now)
                if len(new) != len(old):
                    self._values[key] = new
                    self._due.update(self._watchers[key])
            if self.past and key not in self._diverged and self._differs(key):
                diverged.append(key)
        self._diverged.update(diverged)
        for key in diverged:
            self._wake_readers(key)

    def _differs(self, key: Key) -> bool:
        before, after = self.former[key], self.tallies[key]
        if before.keys() == after.keys():
            return False
        return _visible(before, self._round) != _visible(after, self._round)

    def _wake_readers(self, key: Key) -> None:
        assert self.past is not None
        for path, number in self.past.readers(key):
            if number not in self.awake[path]:
                writes = self._retract(self.past.outcomes(path)[number][0], self._round + 1)
                schedule = self.program.schedules(path)[number]
                unit = self.awake[path][number] = Unit(path, number, schedule, writes)
                self._due.add(unit)

    def _retract(self, writes: dict[Write, int], first_round: int) -> dict[Write, int]:
        """Returns the earlier writes, which stay."""
        for (key, value), added in writes.items():
            if added >= first_round:
                tally = self._tally(key)
                tally[added, value] -= 1
                if self.budget:
                    self.budget.note(added, -1)
                if not tally[added, value]:
                    del tally[added, value]
        return {write: added for write, added in writes.items() if added < first_round}
