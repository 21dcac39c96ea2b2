"""As much of JavaScript's standard library as it takes to follow values through it."""

from __future__ import annotations

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.calls import BoundCall, CallEvaluator
from repobrain.analysis.evaluator.values import STATICS, Value, Values, awaited, elements, joined
from repobrain.analysis.languages.typescript.files import is_test_file


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CONTAINERS = frozenset({"array", "tuple", "map", "promise"})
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

_COMMON_METHODS = (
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


class ScriptEvaluator(CallEvaluator):
    constructor = "constructor"
    common_methods = _COMMON_METHODS
    is_test_file = staticmethod(is_test_file)

    def built_in_member(self, value: Value, name: str) -> Values:
        kind, path, owner = value.kind, value.path, value.owner
        if kind in _CONTAINERS or (kind == "function" and name == "bind"):
            return self.pool.make("method", owner=name, items=((value,),))
        if kind == "function" and name in ("call", "apply"):
            return (value,)
        is_prototype = name == "prototype" and kind in STATICS
        if is_prototype and not self.view.slot(path, owner, ir.STATIC + name):
            return self.pool.make("instance", path, owner)
        return ()

    def built_in_type(self, name: str, arguments: list[Values]) -> Values:
        pool, (first, second) = self.pool, [*arguments, (), ()][:2]
        if name == "ReturnType" and arguments:
            return self.result(first)
        if name == "InstanceType" and arguments:
            return self.across(first, lambda each: self.instances(each, ()))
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

    def built_in_call(self, name: str, call: BoundCall) -> Values:
        if name == "Object.assign":
            return joined(self.each_of(call.arguments, call.path, call.bindings))
        if name in ("Object.freeze", "Object.create", "Array.from", "new Proxy"):
            return self.argument(call, 0)
        if name == "Promise.resolve":
            return self.pool.holding("promise", awaited(self.argument(call, 0)))
        if name in ("Object.values", "Object.entries"):
            items = self.member(self.argument(call, 0), ir.ANY_NAME)
            item = items if name == "Object.values" else self.pool.holding("tuple", (), items)
            return self.pool.holding("array", item)
        return super().built_in_call(name, call)

    def callback_parameters(self, method: Value) -> tuple[Values, ...]:
        receiver = method.items[0][0]
        if receiver.kind == "promise":
            return receiver.items if method.owner == "then" else ()
        if receiver.kind == "map":
            return receiver.items[::-1]
        items = elements(self.pool, receiver)
        if method.owner in ("reduce", "reduceRight"):
            return (), items
        return (items, items) if method.owner in ("sort", "toSorted") else (items,)

    def method_result(self, method: Value, call: BoundCall) -> Values:
        pool, name, receiver = self.pool, method.owner, method.items[0][0]
        if name == "bind" or name in _GIVE_SAME:
            return (receiver,)
        if name == "then":
            return pool.holding("promise", awaited(self.result(self.argument(call, 0))))
        if name == "map":
            return pool.holding("array", self.result(self.argument(call, 0)))
        items = receiver.items[1] if receiver.kind == "map" else elements(pool, receiver)
        if name == "values":
            return pool.holding("array", items)
        if name == "entries":
            keys = receiver.items[0] if receiver.kind == "map" else ()
            return pool.holding("map", keys, items)
        return items if name in _GIVE_ITEM else ()
