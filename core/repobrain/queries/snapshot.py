"""One checkout at one generation, and everything that is derived from it in memory.

A module declares what it derives with `@derived`. That is made when it is first asked for, once,
and goes with the snapshot, so nothing else has to ask whether it is stale. What is `@lasting` also
waits in a file while no service runs, and comes back as the earlier value.
"""

from __future__ import annotations

import marshal
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from repobrain.queries.reader import Reader
from repobrain.system.build import own_build
from repobrain.system.home import write_private

Value = TypeVar("Value")

# Of checkouts; the one that was read longest ago goes first. A workspace looks at all its members.
MOST_OPEN = 64
MOST_WHOLE = 8  # the others keep only what is small


@dataclass(frozen=True, slots=True)
class Packing(Generic[Value]):
    """How a value becomes built-in types for its file, and comes back."""

    name: str
    pack: Callable[[Value], Any]  # None if it is not worth a file
    unpack: Callable[[Any], Value]

    def write(self, folder: Path, value: Value) -> None:
        if (packed := self.pack(value)) is not None:
            with suppress(OSError):  # the checkout's folder was removed, or the disk is full
                write_private(folder / f"{self.name}.kept", _writer() + marshal.dumps(packed))

    def read(self, folder: Path) -> Value | None:
        with suppress(OSError, EOFError, TypeError, ValueError):  # it can be made again
            content = (folder / f"{self.name}.kept").read_bytes()
            if content.startswith(_writer()):
                return self.unpack(marshal.loads(content.removeprefix(_writer())))
        return None


def _writer() -> bytes:
    return f"{own_build().digest} {sys.version}\n".encode()


class Derived(Generic[Value]):
    """Something that is worked out once for each snapshot. Call it with a reader to get it."""

    def __init__(
        self,
        make: Callable[[Reader, Value | None], Value],
        *,
        is_small: bool,
        packing: Packing[Value] | None = None,
    ) -> None:
        self.make, self.is_small, self.packing = make, is_small, packing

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


def lasting(
    packing: Packing[Value], *, is_small: bool = False
) -> Callable[[Callable[[Reader, Value | None], Value]], Derived[Value]]:
    """As `derived`, for what is slow to make anew and quick to bring up to date."""
    return lambda make: Derived(make, is_small=is_small, packing=packing)


class Snapshot:
    def __init__(self, state: tuple[str, ...], folder: Path, earlier: Snapshot | None) -> None:
        self.state = state
        self._folder = folder
        self._values: dict[Derived[Any], Any] = {}
        self._inherited: dict[Derived[Any], Any] = {}
        if earlier:
            self._inherited = earlier._inherited | earlier._values
        self._locks: dict[Derived[Any], threading.Lock] = {}

    def value(self, wanted: Derived[Value], reader: Reader) -> Value:
        """A second asker waits for the first, and only for the same value."""
        with self._locks.setdefault(wanted, threading.Lock()):
            if wanted not in self._values:
                earlier = self._inherited.get(wanted)
                if earlier is None and wanted.packing:
                    earlier = wanted.packing.read(self._folder)
                self._values[wanted] = wanted.make(reader, earlier)
                self._inherited.pop(wanted, None)
        value: Value = self._values[wanted]
        return value

    def renew(self, reader: Reader) -> None:
        """Bring up to date the lasting values that an earlier generation had."""
        for wanted in list(self._inherited):
            if wanted.packing:
                self.value(wanted, reader)

    def keep(self) -> None:
        for wanted, value in (self._inherited | self._values).items():
            if wanted.packing:
                wanted.packing.write(self._folder, value)

    def lightened(self) -> Snapshot:
        """A copy with only the small values, since an answer may still be reading this one."""
        copy = Snapshot(self.state, self._folder, None)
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
            snapshot = Snapshot(state, reader.home.root / "cache" / reader.checkout.id, snapshot)
        _open[name] = snapshot
        while len(_open) > MOST_OPEN:
            _open.popitem(last=False)
        if whole:
            _whole[name] = None
            _whole.move_to_end(name)
        if len(_whole) > MOST_WHOLE and (oldest := _whole.popitem(last=False)[0]) in _open:
            _open[oldest] = _open[oldest].lightened()
    return snapshot


def keep_snapshots() -> None:
    """Write their lasting values for the next service."""
    for snapshot in list(_open.values()):
        snapshot.keep()


def drop_snapshots() -> None:
    """After something that they were made from was deleted."""
    with _guard:
        _open.clear()
