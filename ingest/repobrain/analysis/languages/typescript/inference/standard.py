"""As much of the standard library as it takes to follow values through it."""

from __future__ import annotations

from collections.abc import Callable

from repobrain.analysis.languages.typescript.inference.values import Pool, Value, Values, joined


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CONTAINERS = frozenset({"array", "tuple", "map", "promise", "record"})
_LISTS = _words(
    "Array ReadonlyArray Set ReadonlySet WeakSet Iterable Iterator IterableIterator ArrayLike "
    "AsyncIterable AsyncIterator AsyncIterableIterator Generator AsyncGenerator"
)
_MAPS = _words("Map ReadonlyMap WeakMap")
_SAME_MEMBERS = _words("Partial Required Readonly NonNullable Pick Omit Exclude Extract NoInfer")
_GIVE_ITEM = _words("at find findLast pop shift get")
_GIVE_SAME = _words(
    "filter slice splice sort toSorted reverse toReversed concat add set catch finally"
)

# A call of one of these on an unknown receiver is most likely not to the project's own method.
COMMON_METHODS = (
    _GIVE_ITEM
    | _GIVE_SAME
    | _words(
        "constructor toString valueOf toJSON call apply bind then map flatMap flat forEach reduce "
        "some every push unshift join includes indexOf findIndex keys values entries has delete "
        "clear split replace match test exec trim startsWith endsWith next return throw on off "
        "once emit write read end close open send log warn error info debug append remove text "
        "json addEventListener removeEventListener resolve reject abort cancel fill search pipe"
    )
)


def named_type(pool: Pool, name: str, arguments: list[Values]) -> Values:
    first, second = [*arguments, (), ()][:2]
    if name in _LISTS:
        return pool.holding("array", first)
    if name in _MAPS:
        return pool.holding("map", first, second)
    if name in ("Promise", "PromiseLike"):
        return pool.holding("promise", first)
    if name == "Record":
        return pool.holding("record", second)
    if name == "Awaited":
        return awaited(first)
    return first if name in _SAME_MEMBERS else pool.outside


def awaited(values: Values) -> Values:
    return joined(value.items[0] if value.kind == "promise" else (value,) for value in values)


def elements(pool: Pool, value: Value) -> Values:
    if value.kind == "map":
        return pool.holding("tuple", *value.items)
    if value.kind in ("array", "tuple"):
        return joined(value.items)
    return pool.outside if value.kind == "outside" else ()


def callback_parameters(pool: Pool, method: Value) -> tuple[Values, ...]:
    """What a container's method passes to the function that it is given."""
    receiver = method.items[0][0]
    if receiver.kind == "promise":
        return receiver.items if method.owner == "then" else ()
    if receiver.kind == "map":
        return receiver.items[::-1]
    items = elements(pool, receiver)
    if method.owner in ("reduce", "reduceRight"):
        return (), items
    return (items, items) if method.owner in ("sort", "toSorted") else (items,)


def method_result(pool: Pool, method: Value, callback_result: Callable[[], Values]) -> Values:
    name, receiver = method.owner, method.items[0][0]
    if name == "bind" or name in _GIVE_SAME:
        return (receiver,)
    if name == "then":
        return pool.holding("promise", awaited(callback_result()))
    if name == "map":
        return pool.holding("array", callback_result())
    items = receiver.items[1] if receiver.kind == "map" else elements(pool, receiver)
    if name == "values":
        return pool.holding("array", items)
    if name == "entries":
        keys = receiver.items[0] if receiver.kind == "map" else ()
        return pool.holding("map", keys, items)
    return items if name in _GIVE_ITEM else ()
