"""What calls return, and what they pass to the functions that they are given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from repobrain.analysis.evaluator import forms, ir
from repobrain.analysis.evaluator.evaluation import Evaluator, Handlers
from repobrain.analysis.evaluator.ir import Expression, FunctionType
from repobrain.analysis.evaluator.names import Names
from repobrain.analysis.evaluator.project import FileView, Offer
from repobrain.analysis.evaluator.values import (
    Bindings,
    Value,
    Values,
    elements,
    joined,
    rebound,
)

_MOST_OVERLOADS = 3  # of those that take the right number of arguments


class BoundCall(NamedTuple):
    arguments: Sequence[Expression]
    types: Sequence[Expression]
    path: str
    bindings: Bindings


class CallEvaluator(Evaluator):
    """The whole evaluator. A language's subclass describes its standard library."""

    constructor: str  # the name of the method
    common_methods: Set[str] = frozenset()  # too common in libraries to be guessed by name
    is_test_file: Callable[[str], bool]

    def __init__(self, view: FileView) -> None:
        super().__init__(view)
        self.names = Names(self)

    def offers(self, slots: ir.Slots) -> Iterable[Offer]:
        """For a language to override: what else the file with these slots tells the project."""
        return ()

    def built_in_call(self, name: str, call: BoundCall) -> Values:
        """The result of `GLOBAL.member(…)` or of `new GLOBAL(…)`, as `name` spells it."""
        if not name.startswith("new "):
            return self.pool.outside
        return self.built_in_type(name[4:], self.each_of(call.types, call.path, call.bindings))

    def method_result(self, method: Value, call: BoundCall) -> Values:
        """The result of a "method" that `built_in_member` gave."""
        return ()

    def callback_parameters(self, method: Value) -> tuple[Values, ...]:
        """What such a method passes to the function that it is given."""
        return ()

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "call": self._call,
            "provided": self._provided,
            "new": self._new,
            "expected": self._expected,
            "parameter": self._parameter,
        }

    def _call(self, e: forms.Call, path: str, bindings: Bindings) -> Values:
        _, called, arguments, types = e
        if arguments is None:
            return self.result(self.evaluate(called, path, bindings))
        call = BoundCall(arguments, types, path, bindings)
        if called[0] == "member" and called[1][0] == "global":
            return self.built_in_call(f"{called[1][1]}.{called[2]}", call)

        def returned(callee: Value) -> Values:
            if callee.kind == "outside":
                return (callee,)
            if callee.kind == "method":
                return self.method_result(callee, call)
            found = joined(
                self.slot(each.path, each.owner, ir.RETURNS, self._bindings(each, each, call))
                for each in self._overloads(callee, call)
            )
            return self.pool.weakened(found) if self._is_overloaded(callee, callees) else found

        callees = self._callees(self.evaluate(called, path, bindings))
        return self.across(callees, returned)

    def registered(self, token: Expression, path: str, aspect: str) -> Values:
        """That slot of each provider of the token."""
        return joined(
            self.slot(*provider, aspect)
            for name in self.names.tokens(token, path)
            for provider in self.view.offered(("provides", name, ""))
        )

    def _provided(self, e: forms.Provided, path: str, bindings: Bindings) -> Values:
        return self.registered(e[1], path, ir.PROVIDED)

    def _is_overloaded(self, callee: Value, callees: Values) -> bool:
        """Whether it is the body behind signatures, which are what its callers may rely on."""
        if len(callees) < 2 or not self.view.slot(callee.path, callee.owner, ir.KEY):
            return False
        return any(
            each.kind == "function"
            and each.path == callee.path
            and not self.view.slot(each.path, each.owner, ir.KEY)
            for each in callees
        )

    def _callees(self, values: Values) -> Values:
        """A declared type says more about a call than a guess at the function behind it."""
        return tuple(each for each in values if each.kind != "weak") or values

    def argument(self, call: BoundCall, position: int) -> Values:
        if position >= len(call.arguments):
            return ()
        return self.evaluate(call.arguments[position], call.path, call.bindings)

    def _new(self, e: forms.New, path: str, bindings: Bindings) -> Values:
        _, called, arguments, types = e
        call = BoundCall(arguments, types, path, bindings)
        if called[0] == "global":
            return self.built_in_call(f"new {called[1]}", call)

        def made(cls: Value) -> Values:
            if cls.kind not in ("class", "function"):
                return () if cls.kind == "type" else self.instances(cls, ())
            constructor = next(iter(self.constructors(cls)), cls)
            found = self._bindings(cls, constructor, call)
            return self.pool.make("exact", cls.path, cls.owner, found)

        return self.across(self.evaluate(called, path, bindings), made)

    def constructors(self, cls: Value) -> Values:
        if cls.kind != "class":
            return (cls,) if cls.kind == "function" else ()
        found = self.declared(self.pool.make("instance", cls.path, cls.owner), self.constructor)
        return tuple(each for each in found if each.kind == "function")

    def _signature(self, function: Value) -> FunctionType:
        found = self.view.slot(function.path, function.owner, ir.SIGNATURE)
        return FunctionType(*found[0]) if found else FunctionType((), 0, False)

    def _overloads(self, callee: Value, call: BoundCall) -> Sequence[Value]:
        options = self.constructors(callee) if callee.kind == "class" else [*self.functions(callee)]
        if len(options) < 2:
            return options
        count = len(call.arguments)
        fitting = [
            each
            for each, (parameters, required, has_rest) in zip(
                options, map(self._signature, options), strict=True
            )
            if required <= count and (has_rest or count <= len(parameters))
        ]
        return (fitting or options)[:_MOST_OVERLOADS]

    def _bindings(self, generic: Value, function: Value, call: BoundCall) -> Bindings:
        """The type parameters of `generic`, as given or as the arguments of `function` show."""
        path = generic.path
        variables = self.view.slot(path, generic.owner, ir.TYPE_PARAMETERS)
        if not variables:
            return generic.bindings
        found = dict(
            zip(variables, self.each_of(call.types, call.path, call.bindings), strict=False)
        )
        if (not found or path.startswith(ir.LIBRARY)) and function.path == path:
            for position, declared in enumerate(self._signature(function).parameters):
                if _mentions(declared):
                    for variable, values in self._matched(
                        declared, path, self.argument(call, position)
                    ):
                        if variable in variables and not found.get(variable):
                            found[variable] = values
        return rebound(generic.bindings, (((path, v), self.telling(x)) for v, x in found.items()))

    def _matched(
        self, declared: Expression, path: str, values: Values, depth: int = 0
    ) -> Iterator[tuple[str, Values]]:
        """The names in a declared type, each with the part of the values that it stands for."""
        tag = declared[0]
        if not values or depth > 3:
            return
        if tag == "either":
            for option in declared[1:]:
                yield from self._matched(option, path, values, depth + 1)
        elif tag == "array":
            items = self.across(values, lambda value: elements(self.pool, value))
            yield from self._matched(declared[1], path, items, depth + 1)
        elif tag == "function":
            for returned in self.view.slot(path, declared[1], ir.RETURNS):
                yield from self._matched(returned, path, self.result(values), depth + 1)
        elif tag == "instance" and declared[1][0] == "ref" and not declared[2]:
            yield declared[1][1], values
        elif tag == "instance":
            for value in values:
                names = self.view.slot(value.path, value.owner, ir.TYPE_PARAMETERS)
                given = dict(value.bindings)
                inner = value.items or [given.get((value.path, name), ()) for name in names]
                for each, share in zip(declared[2], inner, strict=False):
                    yield from self._matched(each, path, share, depth + 1)

    def _expected(self, e: forms.Expected, path: str, bindings: Bindings) -> Values:
        _, called, position, arguments = e
        call = BoundCall(arguments, (), path, bindings)

        def wanted(callee: Value) -> Values:
            if callee.kind == "outside":
                return (callee,)
            if callee.kind == "method":
                return self.pool.holding("callback", *self.callback_parameters(callee))
            return joined(
                self._parameter_type(each, position, self._bindings(each, each, call))
                for each in self._overloads(callee, call)
            )

        return self.across(self._callees(self.evaluate(called, path, bindings)), wanted)

    def _parameter_type(self, function: Value, position: int, bindings: Bindings) -> Values:
        parameters, _, has_rest = self._signature(function)
        last = len(parameters) - 1
        if has_rest and position >= last:
            return self.evaluate(
                ("item", parameters[last], position - last), function.path, bindings
            )
        return (
            self.evaluate(parameters[position], function.path, bindings) if position <= last else ()
        )

    def _parameter(self, e: forms.Parameter, path: str, bindings: Bindings) -> Values:
        _, function_type, position = e

        def passed(value: Value) -> Values:
            if value.kind == "outside":
                return (value,)
            if value.kind == "callback":
                return joined(value.items[position : position + 1])
            return joined(
                self._parameter_type(each, position, each.bindings)
                for each in self.functions(value)
            )

        return self.across(self.evaluate(function_type, path, bindings), passed)


def _mentions(declared: Expression) -> bool:
    """Whether the type may hold a type parameter, and so is worth an argument's evaluation."""
    if declared[0] == "instance":
        return bool(declared[2]) or (declared[1][0] == "ref" and ir.LOCAL in declared[1][1])
    return declared[0] in ("either", "array", "function")
