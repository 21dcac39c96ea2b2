"""Calls in a language without overloads, whose type arguments are mostly left to be inferred."""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.analysis.evaluator import forms, ir
from repobrain.analysis.evaluator.calls import BoundCall
from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.namespaces import Namespaces
from repobrain.analysis.evaluator.values import Bindings, Value, Values, joined, rebound


class Generics(Namespaces):
    def returned(self, callee: Value, call: BoundCall) -> Values:
        """The result of calling one value."""
        if callee.kind == "outside":
            return (callee,)
        return joined(
            self.slot(each.path, each.owner, ir.RETURNS, self._bindings(each, each, call))
            for each in self.functions(callee)
        )

    def declared_types(self, function: Value) -> tuple[Expression, ...]:
        """Those of the parameters that a call's arguments are for."""
        return self._signature(function).parameters

    def _call(self, e: forms.Call, path: str, bindings: Bindings) -> Values:
        _, called, arguments, types = e
        call = BoundCall(arguments or (), types, path, bindings)
        return self.across(self.evaluate(called, path, bindings), lambda f: self.returned(f, call))

    def _bindings(self, generic: Value, function: Value, call: BoundCall) -> Bindings:
        path, found = generic.path, dict[str, Values]()
        if call.types:
            variables = self.view.slot(path, generic.owner, ir.TYPE_PARAMETERS)
            given = self.each_of(call.types, call.path, call.bindings)
            found.update(zip(variables, given, strict=False))
        for position, declared in enumerate(self.declared_types(function)):
            if _is_generic(declared):
                for variable, values in self._matched(
                    declared, path, self.argument(call, position)
                ):
                    found[variable] = found.get(variable) or values
        return rebound(generic.bindings, (((path, v), self.telling(x)) for v, x in found.items()))

    def _matched(
        self, declared: Expression, path: str, values: Values, depth: int = 0
    ) -> Iterator[tuple[str, Values]]:
        if declared[0] == "variable":
            yield declared[1], values
            for limit in self.view.slot(path, declared[1], ir.BOUND) if depth < 2 else ():
                yield from self._matched(limit, path, values, depth + 1)
        elif declared[0] == "map":
            for value in values:
                for each, share in zip(declared[1:], value.items, strict=False):
                    yield from self._matched(each, path, share, depth + 1)
        elif declared[0] != "instance" or declared[2]:
            yield from super()._matched(declared, path, values, depth)


def _is_generic(declared: Expression) -> bool:
    """Whether the type may hold a type parameter, and so is worth an argument's evaluation."""
    if declared[0] == "instance":
        return any(map(_is_generic, declared[2]))
    if declared[0] in ("array", "map", "either"):
        return any(map(_is_generic, declared[1:]))
    return declared[0] in ("variable", "function")
