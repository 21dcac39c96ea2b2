"""Evaluates expressions on demand.

Each file gets an evaluator of its own. Cycles and limits cut evaluation short, so a memory shared
between files would make one file's links depend on which others had been resolved before it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from repobrain.analysis.evaluator import forms, ir
from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.project import FileView
from repobrain.analysis.evaluator.values import (
    INSTANCES,
    STATICS,
    THIS,
    Bindings,
    Pool,
    Value,
    Values,
    awaited,
    bound,
    elements,
    joined,
    rebound,
)

MAX_DEPTH = 70
STEPS_PER_SITE = 4000
STEPS_PAST_BUDGET = 30  # still enough for a call of an imported name
_DECLARED = frozenset({"function", "class", "object", "type", "getter", "setter"})

Handlers = dict[str, Callable[[Expression, str, Bindings], Values]]


class Evaluator:
    """Names, members and types. `CallEvaluator` adds the rest."""

    def __init__(self, view: FileView) -> None:
        self.view, self.pool = view, Pool()
        self.steps = 0  # for the current site
        self.budget = math.inf  # the steps that are left for the file
        self._depth = 0
        self._known: dict[tuple[Any, ...], Values] = {}
        self._handlers = self.handlers()

    def built_in_member(self, value: Value, name: str) -> Values:
        """For a language to override: what it gives such a value under that name."""
        return ()

    def built_in_type(self, name: str, arguments: list[Values]) -> Values:
        """For a language to override: the values of a type that the project does not define."""
        return self.pool.outside

    def once(self, key: tuple[Any, ...], compute: Callable[..., Values], *inputs: Any) -> Values:
        found = self._known.get(key)
        if found is None:
            most = STEPS_PER_SITE if self.budget > 0 else STEPS_PAST_BUDGET
            if self._depth >= MAX_DEPTH or self.steps >= most:
                return ()
            self.steps += 1
            self.budget -= 1
            self._depth += 1
            self._known[key] = ()  # what a cycle sees
            found = self._known[key] = compute(*inputs)
            self._depth -= 1
        return found

    def evaluate(self, e: Expression, path: str, bindings: Bindings = ()) -> Values:
        """The values of an expression in that file. Only a form with a handler costs a step."""
        tag = e[0]
        if tag == "ref":
            return self.slot(path, e[1], ir.VALUE, bindings if ir.LOCAL in e[1] else (), True)
        if tag in _DECLARED:
            return self.pool.make(tag, path, e[1], bindings)
        if tag == "known":
            return (e[1],)
        if tag in ("outside", "global"):
            return self.pool.outside
        return self.once((e, path, bindings), self._handlers[tag], e, path, bindings)

    def each_of(self, many: Sequence[Expression], path: str, bindings: Bindings) -> list[Values]:
        return [self.evaluate(e, path, bindings) for e in many]

    def slot(
        self, path: str, owner: str, aspect: str, bindings: Bindings = (), narrowed: bool = False
    ) -> Values:
        def compute() -> Values:
            found = self.view.slot(path, owner, aspect)
            if narrowed:
                found = [*found, *self.view.slot(path, owner, ir.NARROWED)]
            return joined(self.each_of(found, path, bindings))

        return self.once((path, owner, aspect, bindings), compute)

    def across(self, values: Values, step: Callable[[Value], Values]) -> Values:
        """What follows from a guess is a guess."""
        return joined(
            [
                self.pool.weakened(step(value.items[0][0])) if value.kind == "weak" else step(value)
                for value in values
            ]
        )

    def member(self, values: Values, name: str) -> Values:
        """With getters run."""
        return self.across(self.declared(values, name), self._read)

    def _read(self, value: Value) -> Values:
        if value.kind == "getter":
            return self.slot(value.path, value.owner, ir.RETURNS, value.bindings)
        return () if value.kind == "setter" else (value,)

    def declared(self, values: Values, name: str) -> Values:
        return self.across(values, lambda value: self._lookup(value, name, value))

    def _lookup(self, value: Value, name: str, receiver: Value) -> Values:
        return self.once((value, name, receiver), self._search, value, name, receiver)

    def _search(self, value: Value, name: str, receiver: Value) -> Values:
        kind, path, owner = value.kind, value.path, value.owner
        if kind == "outside":
            return (value,)
        if kind == "record":
            return value.items[0]
        if built_in := self.built_in_member(value, name):
            return built_in
        if kind not in INSTANCES and kind not in STATICS:
            return ()
        side = ir.INSTANCE if kind in INSTANCES else ir.STATIC
        if self.view.slot(path, owner, side + name):
            this = () if owner == ir.MODULE else (receiver,)
            return self.slot(path, owner, side + name, rebound(value.bindings, [(THIS, this)]))
        bases = self.slot(path, owner, ir.BASES + side, value.bindings)
        if owner == ir.MODULE:
            whole = self.slot(path, owner, ir.VALUE)
            if name == "default":  # of a CommonJS module; `export *` never passes one on
                return self.declared(whole, name) or whole or (value,)
            bases += whole
        fallback: Values = ()
        for base in bases:
            found = self.across((base,), lambda each: self._lookup(each, name, receiver))
            if found and found != self.pool.outside:
                return found
            fallback = fallback or found
        return fallback

    def instances(self, value: Value, arguments: Sequence[Values]) -> Values:
        """The values of a class or a named type."""
        path, owner = value.path, value.owner
        if value.kind == "outside":
            return (value,)
        if value.kind not in ("class", "type", "function"):
            return self.result(self.declared((value,), ir.CONSTRUCTED))
        names = [(path, each) for each in self.view.slot(path, owner, ir.TYPE_PARAMETERS)]
        bindings = rebound(value.bindings, zip(names, map(self.telling, arguments), strict=False))
        if value.kind == "type" and self.view.slot(path, owner, ir.ALIAS):
            return self.slot(path, owner, ir.ALIAS, bindings)
        return self.pool.make("instance", path, owner, bindings)

    def telling(self, values: Values) -> Values:
        """Binding a type parameter to anything else would only multiply the work."""
        return tuple(value for value in values if value.kind != "outside")

    def result(self, callees: Values) -> Values:
        """Of a call with unknown arguments."""
        return self.across(
            callees,
            lambda callee: joined(
                self.slot(each.path, each.owner, ir.RETURNS, each.bindings)
                for each in self.functions(callee)
            ),
        )

    def functions(self, value: Value) -> Iterator[Value]:
        """The signatures under which a value can be called."""
        if value.kind == "function":
            yield value
        elif value.kind in INSTANCES:
            yield from (
                each for each in self.declared((value,), ir.CALLED) if each.kind == "function"
            )

    def handlers(self) -> Handlers:
        """The method for each tag. A subclass adds those of its own forms."""
        return {
            "either": self._either,
            "tagged": self._tagged,
            "weak": self._weak,
            "import": self._import,
            "require": self._require,
            "member": self._member,
            "item": self._item,
            "each": self._each,
            "await": self._await,
            "promise": self._container,
            "array": self._container,
            "tuple": self._container,
            "map": self._container,
            "shape": self._shape,
            "instance": self._instance,
            "variable": self._variable,
            "this": self._this,
            "super": self._super,
        }

    def _either(self, e: forms.Either, path: str, bindings: Bindings) -> Values:
        return joined(self.each_of(e[1:], path, bindings))

    def _tagged(self, e: forms.Tagged, path: str, bindings: Bindings) -> Values:
        return self.evaluate(e[1], path, bindings)

    def _weak(self, e: forms.Weak, path: str, bindings: Bindings) -> Values:
        return self.pool.weakened(self.evaluate(e[1], path, bindings))

    def _import(self, e: forms.Import | forms.Require, path: str, bindings: Bindings) -> Values:
        target = self.view.module(path, e[1])
        return self.pool.make("object", target, ir.MODULE) if target else self.pool.outside

    def _require(self, e: forms.Require, path: str, bindings: Bindings) -> Values:
        module = self._import(e, path, bindings)
        if module == self.pool.outside:
            return module
        return self.slot(module[0].path, ir.MODULE, ir.VALUE) + module

    def _member(self, e: forms.Member, path: str, bindings: Bindings) -> Values:
        _, holder, name = e
        return self.member(self.evaluate(holder, path, bindings), name)

    def _item(self, e: forms.Item, path: str, bindings: Bindings) -> Values:
        _, container, position = e

        def item(value: Value) -> Values:
            if value.kind == "tuple" and position is not None and position < len(value.items):
                return value.items[position]
            if value.kind in ("array", "tuple"):
                return joined(value.items)
            return self.member((value,), ir.ANY_NAME)

        return self.across(self.evaluate(container, path, bindings), item)

    def _each(self, e: forms.Each, path: str, bindings: Bindings) -> Values:
        values = self.evaluate(e[1], path, bindings)
        return self.across(values, lambda value: elements(self.pool, value))

    def _await(self, e: forms.Await, path: str, bindings: Bindings) -> Values:
        values = self.evaluate(e[1], path, bindings)
        return self.across(values, lambda value: awaited((value,)))

    def _container(self, e: forms.Container, path: str, bindings: Bindings) -> Values:
        return self.pool.holding(e[0], *self.each_of(e[1:], path, bindings))

    def _shape(self, e: forms.Shape, path: str, bindings: Bindings) -> Values:
        return self.pool.make("instance", path, e[1], bindings)

    def _instance(self, e: forms.Instance, path: str, bindings: Bindings) -> Values:
        _, of_type, types = e
        arguments = self.each_of(types, path, bindings)
        if of_type[0] == "global":
            return self.built_in_type(of_type[1], arguments)
        named = self.evaluate(of_type, path, bindings)
        # A type and a value may share a name.
        named = tuple(each for each in named if each.kind in ("class", "type")) or named
        return self.across(named, lambda each: self.instances(each, arguments))

    def _variable(self, e: forms.Variable, path: str, bindings: Bindings) -> Values:
        _, owner = e
        return bound(bindings, (path, owner)) or self.slot(path, owner, ir.BOUND, bindings)

    def _this(self, e: forms.This, path: str, bindings: Bindings) -> Values:
        return bound(bindings, THIS) or self.evaluate(e[1], path, bindings)

    def _super(self, e: forms.Super, path: str, bindings: Bindings) -> Values:
        _, owner, side = e
        return self.slot(path, owner, ir.BASES + side, bindings)
