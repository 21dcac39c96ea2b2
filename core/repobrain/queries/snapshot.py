"""One checkout at one generation, and everything that is derived from it in memory.

A module declares what it derives with `@derived`. That is made when it is first asked for, once,
and goes with the snapshot, so nothing else has to ask whether it is stale.
"""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from repobrain.queries.reader import Reader

Value = TypeVar("Value")

MOST_OPEN = 8  # checkouts; the one that was read longest ago goes first


class Derived(Generic[Value]):
    """Something that is worked out once for each snapshot. Call it with a reader to get it."""

    def __init__(self, make: Callable[[Reader, Value | None], Value]) -> None:
        self.make = make

    def __call__(self, reader: Reader) -> Value:
        return snapshot_of(reader).value(self, reader)

    def latest(self, reader: Reader) -> Value | None:
        """For a caller that cannot wait: as it was last made, even for an earlier generation."""
        return snapshot_of(reader).latest(self)


def derived(make: Callable[[Reader, Value | None], Value]) -> Derived[Value]:
    """`make` also gets the checkout's earlier value, if any, to reuse what still holds."""
    return Derived(make)


class Snapshot:
    def __init__(self, state: tuple[str, ...], earlier: Snapshot | None) -> None:
        self.state = state
        self._values: dict[Derived[Any], Any] = {}
        self._inherited: dict[Derived[Any], Any] = {}
        if earlier:
            self._inherited = earlier._inherited | earlier._values
        self._locks: dict[Derived[Any], threading.Lock] = {}

    def value(self, wanted: Derived[Value], reader: Reader) -> Value:
        """A second asker waits for the first, and only for the same value."""
        with self._locks.setdefault(wanted, threading.Lock()):
            if wanted not in self._values:
                self._values[wanted] = wanted.make(reader, self._inherited.get(wanted))
                self._inherited.pop(wanted, None)
        value: Value = self._values[wanted]
        return value

    def latest(self, wanted: Derived[Value]) -> Value | None:
        inherited = self._inherited.get(wanted)
        value: Value | None = self._values.get(wanted, inherited)
        return value


_open: OrderedDict[str, Snapshot] = OrderedDict()  # by the graph's name
_guard = threading.Lock()


def snapshot_of(reader: Reader) -> Snapshot:
    meta, name = reader.meta, reader.graph.name
    # A document's edit alters the stamp and not the generation, and a new remote neither.
    state = (meta.generation, meta.stamp, meta.web_url)
    with _guard:
        snapshot = _open.pop(name, None)
        if snapshot is None or snapshot.state != state:
            snapshot = Snapshot(state, snapshot)
        _open[name] = snapshot
        while len(_open) > MOST_OPEN:
            _open.popitem(last=False)
    return snapshot


def drop_snapshots() -> None:
    """After something that they were made from was deleted."""
    with _guard:
        _open.clear()
