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

# Of checkouts; the one that was read longest ago goes first. A workspace looks at all its members.
MOST_OPEN = 64
MOST_WHOLE = 8  # the others keep only what is small


class Derived(Generic[Value]):
    """Something that is worked out once for each snapshot. Call it with a reader to get it."""

    def __init__(self, make: Callable[[Reader, Value | None], Value], *, is_small: bool) -> None:
        self.make, self.is_small = make, is_small

    def __call__(self, reader: Reader) -> Value:
        return snapshot_of(reader, whole=not self.is_small).value(self, reader)

    def latest(self, reader: Reader) -> Value | None:
        """For a caller that cannot wait: as it was last made, even for an earlier generation."""
        return snapshot_of(reader, whole=False).latest(self)


def derived(make: Callable[[Reader, Value | None], Value]) -> Derived[Value]:
    """`make` also gets the checkout's earlier value, if any, to reuse what still holds."""
    return Derived(make, is_small=False)


def small(make: Callable[[Reader, Value | None], Value]) -> Derived[Value]:
    """As `derived`, for a value that is cheap enough to keep for every member of a workspace."""
    return Derived(make, is_small=True)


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

    def lightened(self) -> Snapshot:
        """A copy with only the small values, since an answer may still be reading this one."""
        copy = Snapshot(self.state, None)
        copy._values = {key: value for key, value in dict(self._values).items() if key.is_small}
        copy._inherited = {k: value for k, value in dict(self._inherited).items() if k.is_small}
        return copy

    def latest(self, wanted: Derived[Value]) -> Value | None:
        inherited = self._inherited.get(wanted)
        value: Value | None = self._values.get(wanted, inherited)
        return value


_open: OrderedDict[str, Snapshot] = OrderedDict()  # by the graph's name
_whole: OrderedDict[str, None] = OrderedDict()
_guard = threading.Lock()


def snapshot_of(reader: Reader, *, whole: bool) -> Snapshot:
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
        if whole:
            _whole[name] = None
            _whole.move_to_end(name)
        if len(_whole) > MOST_WHOLE and (oldest := _whole.popitem(last=False)[0]) in _open:
            _open[oldest] = _open[oldest].lightened()
    return snapshot


def drop_snapshots() -> None:
    """After something that they were made from was deleted."""
    with _guard:
        _open.clear()
