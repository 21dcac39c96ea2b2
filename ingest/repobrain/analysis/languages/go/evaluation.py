"""Go's values. A pointer is what it points to, and a channel is a map from and to its items."""

from __future__ import annotations

from typing import Literal

from repobrain.analysis.evaluator import forms, ir
from repobrain.analysis.evaluator.calls import BoundCall
from repobrain.analysis.evaluator.evaluation import Handlers
from repobrain.analysis.evaluator.generics import Generics
from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.values import Bindings, Value, Values, joined
from repobrain.analysis.languages.go import Go

IMPORTS = "imports"  # of the module: the paths that have no name of their own
METHODS = "methods"  # not expressions, but each method's name and the spelling of its types
INTERFACE = "interface"  # marks one

Package = tuple[Literal["package"], str]  # by its import path
Imported = tuple[Literal["imported"], forms.Name]  # a package that is not named after its folder
Ranged = tuple[Literal["ranged"], Expression, forms.Position]  # what `range` gives that variable


class GoEvaluator(Generics):
    is_test_file = staticmethod(Go().is_test_file)
    common_methods = frozenset({"Close", "Error", "Get", "Read", "Run", "Set", "String", "Write"})

    def side(self, value: Value) -> str:
        return ir.INSTANCE  # `T.Method` is the method

    def returned(self, callee: Value, call: BoundCall) -> Values:
        if callee.kind in ("class", "type"):  # a conversion
            return self.instances(callee, self.each_of(call.types, call.path, call.bindings))
        return joined(super(GoEvaluator, self).returned(f, call) for f in self.underlying(callee))

    def underlying(self, value: Value) -> Values:
        """For `type Handlers []Handler`, the slice."""
        if value.kind != "instance":
            return (value,)
        return self.once(
            (value, "underlying"), lambda: self.across(self.bases(value), self.underlying)
        )

    def _search(self, value: Value, name: str, receiver: Value) -> Values:
        if value.kind != "instance":
            return super()._search(value, name, receiver)
        # Of embedded types, the shallowest has the name.
        level: Values = (value,)
        fallback: Values = ()
        seen = {(value.path, value.owner)}
        while level:
            if found := joined([self.members(each, name, each) for each in level]):
                return found
            bases = joined([self.bases(each) for each in level])
            fallback = fallback or tuple(each for each in bases if each.kind == "outside")
            level = tuple(
                b for b in bases if b.kind == "instance" and (b.path, b.owner) not in seen
            )
            seen.update((each.path, each.owner) for each in level)
        return fallback

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "package": self._package,
            "imported": self._imported,
            "ranged": self._ranged,
        }

    def _package(self, e: Package, path: str, bindings: Bindings) -> Values:
        folder = self.view.module(path, e[1])
        return self.pool.make("namespace", owner=folder) if folder else self.pool.outside

    def _imported(self, e: Imported, path: str, bindings: Bindings) -> Values:
        packages = joined(self.each_of(self.view.slot(path, ir.MODULE, IMPORTS), path, ()))
        return tuple(
            each
            for each in packages
            if each.kind == "namespace" and self.published(each.owner, f"package {e[1]}")
        )

    def _item(self, e: forms.Item, path: str, bindings: Bindings) -> Values:
        _, container, position = e

        def item(value: Value) -> Values:
            if value.kind == "tuple":
                return joined(value.items[position or 0 :][:1])
            # Square brackets also give a function its type arguments.
            return value.items[-1] if value.items else (value,)

        return self.across(
            self.across(self.evaluate(container, path, bindings), self.underlying), item
        )

    def _ranged(self, e: Ranged, path: str, bindings: Bindings) -> Values:
        _, container, position = e

        def given(value: Value) -> Values:
            if value.kind == "array":
                return value.items[0] if position else self.pool.outside
            if value.kind == "function":  # an iterator
                yields = self._parameter_type(value, 0, value.bindings)
                return joined(
                    self._parameter_type(y, position, y.bindings) for y in yields if y.path
                )
            return value.items[position] if value.kind == "map" else self.pool.outside

        return self.across(
            self.across(self.evaluate(container, path, bindings), self.underlying), given
        )
