"""What an expression may stand for."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

MAX_VALUES = 24

# Kinds with members of their own. "exact" is an instance that is known not to be of a subclass.
INSTANCES = frozenset({"instance", "exact"})
STATICS = frozenset({"class", "function", "object"})


@dataclass(slots=True, eq=False)
class Value:
    """Equal values are one object (see `Pool`), so that nested ones stay cheap to compare."""

    kind: str
    path: str
    owner: str
    bindings: Bindings
    items: tuple[Values, ...]  # a container's type arguments, or what a "weak" value wraps


Values = tuple[Value, ...]
Bindings = tuple[tuple[tuple[str, str], Values], ...]  # type parameters by path and owner

THIS = ("", "this")


class Pool:
    def __init__(self) -> None:
        self._values: dict[tuple[Any, ...], Values] = {}
        self.outside = self.make("outside")

    def make(
        self,
        kind: str,
        path: str = "",
        owner: str = "",
        bindings: Bindings = (),
        items: tuple[Values, ...] = (),
    ) -> Values:
        key = kind, path, owner, bindings, items
        found = self._values.get(key)
        if found is None:
            found = self._values[key] = (Value(*key),)
        return found

    def holding(self, kind: str, *items: Values) -> Values:
        return self.make(kind, items=items)

    def weakened(self, values: Values) -> Values:
        return joined(
            (value,) if value.kind == "weak" else self.holding("weak", (value,))
            for value in values
            if value.kind != "outside"
        )


def joined(groups: Iterable[Values]) -> Values:
    found = [value for group in groups for value in group]
    return tuple(found) if len(found) < 2 else tuple(dict.fromkeys(found))[:MAX_VALUES]


def bound(bindings: Bindings, name: tuple[str, str]) -> Values:
    return next((values for each, values in bindings if each == name), ())


def rebound(bindings: Bindings, more: Iterable[tuple[tuple[str, str], Values]]) -> Bindings:
    return tuple((dict(bindings) | {name: values for name, values in more if values}).items())


def awaited(values: Values) -> Values:
    return joined(value.items[0] if value.kind == "promise" else (value,) for value in values)


def elements(pool: Pool, value: Value) -> Values:
    if value.kind == "map":
        return pool.holding("tuple", *value.items)
    if value.kind in ("array", "tuple"):
        return joined(value.items)
    return pool.outside if value.kind == "outside" else ()
