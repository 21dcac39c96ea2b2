"""Which overload a call means, and what its type parameters stand for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repobrain.analysis.evaluator import forms, ir
from repobrain.analysis.evaluator.evaluation import Handlers
from repobrain.analysis.evaluator.project import FileView
from repobrain.analysis.evaluator.values import Bindings, Value, Values, rebound
from repobrain.analysis.nominal import forms as nominal_forms
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.nominal.ir import LIBRARY, Invocation
from repobrain.analysis.nominal.types import Types

# What it costs to pass an argument. A base type costs twice its distance.
_LOOSE = 200  # as the root type, or as a type that it may have for all we know
_SPREAD = 1000  # for a call that fills a variable number of parameters
_NEVER = 100_000
_FUNCTIONS = ("lambda", "function")

Variables = Sequence[tuple[str, str]]


class OverloadMatch(NamedTuple):
    """A function with a call's arguments, each beside its parameter's type."""

    function: Value
    pairs: list[tuple[Values, Values]]
    extra: int  # what it costs to leave parameters out or to spread the last
    is_extension: bool


class Overloads(Types):
    def __init__(self, view: FileView) -> None:
        super().__init__(view)
        self._matches: dict[tuple[str, str], list[OverloadMatch]] = {}

    def call_at(self, path: str, owner: str) -> Invocation:
        return Invocation(*self.view.slot(path, owner, nominal.CALL)[0])

    def chosen(self, path: str, owner: str) -> Values:
        """The functions that the call may mean: one, unless too little is known."""
        return self.once((path, owner, "chosen"), self._chosen, path, owner)

    def _chosen(self, path: str, owner: str) -> Values:
        matches = self._viable(path, owner)
        if len(matches) > 1:  # only now may the bodies of lambdas be looked at
            matches = (
                self._cheapest(matches, [self._cost_of_results(m) for m in matches]) or matches
            )
        return tuple(match.function for match in self._most_specific(matches))

    def _viable(self, path: str, owner: str) -> list[OverloadMatch]:
        known = self._matches
        if (path, owner) not in known:
            known[path, owner] = []
            known[path, owner] = self._applicable(path, self.call_at(path, owner))
        return known[path, owner]

    def _applicable(self, path: str, call: Invocation) -> list[OverloadMatch]:
        callee, given = call.callee, self.each_of(call.arguments, path, ())
        types = self.each_of(call.types, path, ())
        functions = self.evaluate(callee, path)
        if functions and functions[0].kind != "function":
            functions = self.among(functions[:1], [ir.CALLED])
        matches = [m for f in functions if (m := self.match(f, given, call.labels, types))]
        if best := self.best(matches):
            return best
        receiver = self.evaluate(callee[1], path)[:1] if callee[0] == "dot" else ()
        if callee[0] == "dot" and self.view.offered(("name", "." + callee[2][0], "")):
            labels = call.labels and ("", *call.labels)
            extended = [
                match._replace(is_extension=True)
                for each in self.extensions(path, call.scope, callee[2][0])
                if (match := self.match(each, [receiver, *given], labels, types))
            ]
            if not (receiver and receiver[0].kind == "namespace") and (best := self.best(extended)):
                return best
        # An implicit conversion or a slip of ours, unless the method may be one that we cannot see.
        is_open = any(self.name_of(a) for each in receiver for a in self.ancestors(each))
        return [] if is_open else matches

    def match(
        self,
        function: Value,
        given: Sequence[Values],
        labels: Sequence[str] = (),
        types: Sequence[Values] = (),
    ) -> OverloadMatch | None:
        """None if the arguments are not as many as it takes, or not so named."""
        declared, required, has_rest = self.signature(function)
        if len(given) < required or (len(given) > len(declared) and not has_rest):
            return None
        if types:
            variables = self.variables(function)
            if len(variables) == len(types):
                function = self._bound(function, dict(zip(variables, types, strict=True)))
            elif self.is_csharp:
                return None
        wanted, positions = self.parameter_types(function), list(range(len(given)))
        if labels and function.path != LIBRARY:
            names = self.first(function, nominal.PARAMETER_NAMES) or ()
            if not set(labels) <= {"", *names}:
                return None
            positions = [names.index(label) if label else n for n, label in enumerate(labels)]
        extra = int(len(given) < len(wanted))
        if has_rest and not (
            len(given) == len(wanted)
            and self.cost(given[-1], wanted[-1], self.variables(function)) < _LOOSE
        ):
            element = self.member(wanted[-1], nominal.ELEMENT)
            wanted = [*wanted[:-1], *[element] * (len(given) + 1)]
            extra = 2 if self.is_csharp else _SPREAD
        elif has_rest:
            extra = 1
        pairs = [(argument, wanted[n]) for argument, n in zip(given, positions, strict=True)]
        return OverloadMatch(function, pairs, extra, False)

    def best(self, matches: Sequence[OverloadMatch]) -> list[OverloadMatch]:
        """The cheapest, and those that an argument of unknown type might still make so."""
        costs = []
        for function, pairs, extra, _ in matches:
            free = self.variables(function)
            costs.append(extra + 4 * sum(self.cost(*pair, free) for pair in pairs))
        best = self._cheapest(matches, costs)
        if not best or len(best) == len(matches):
            return best

        def at_unknowns(match: OverloadMatch) -> list[Values]:
            return [wanted for given, wanted in match.pairs if _is_unknown(given)]

        taken = [at_unknowns(each) for each in best]
        rivals = zip(matches, costs, strict=True)
        return best + [m for m, cost in rivals if cost < _NEVER and at_unknowns(m) not in taken]

    def _cheapest(
        self, matches: Sequence[OverloadMatch], costs: Sequence[int]
    ) -> list[OverloadMatch]:
        least = min([*costs, _NEVER - 1])
        return [match for match, cost in zip(matches, costs, strict=True) if cost == least]

    def _most_specific(self, matches: list[OverloadMatch]) -> list[OverloadMatch]:
        """Arguments of unknown type give no reason to prefer the narrower parameter."""

        def is_narrower(one: OverloadMatch, other: OverloadMatch) -> bool:
            free = self.variables(other.function)
            for (given, mine), (_, theirs) in zip(one.pairs, other.pairs, strict=True):
                is_known = not _is_unknown(given) and (
                    given[0].kind != "foreign" or given[0].owner in self.conversions
                )
                limit = (
                    _LOOSE if theirs and self.name_of(theirs[0]) == self.root_type else _LOOSE - 1
                )
                if mine != theirs and not (is_known and self.cost(mine, theirs, free) <= limit):
                    return False
            return True

        for one in matches if len(matches) > 1 else ():
            others = [each for each in matches if each is not one]
            if all(is_narrower(one, each) and not is_narrower(each, one) for each in others):
                return [one]
        return matches

    def cost(self, given: Values, wanted: Values, free: Variables, depth: int = 0) -> int:
        """How far a value is from a type, in which the `free` variables may be anything."""
        if _is_unknown(given) or _is_unknown(wanted):
            return 0
        value, goal = given[0], wanted[0]
        name, goal_name = self.name_of(value), self.name_of(goal)
        if (goal.path, goal.owner) in free:
            return self._cost_of_binding(given, goal, free, depth)
        if value is goal and not free:
            return 0
        if name == "null":
            return _NEVER if self.is_struct(goal) else 0
        if goal_name == self.root_type:
            return _LOOSE
        if (name == "Nullable") != (goal_name == "Nullable"):
            if depth or name == "Nullable":
                return _NEVER
            return 1 + self.cost(given, self.type_arguments(goal)[0], free)
        if value.kind == goal.kind == "record":
            return 0
        if value.kind in _FUNCTIONS:
            return self._cost_of_function(given, goal, free)
        return self._cost_of_conversion(value, goal, free, depth)

    def _cost_of_binding(self, given: Values, variable: Value, free: Variables, depth: int) -> int:
        """Of taking the value's type for a type parameter, within that one's bounds."""
        value = given[0]
        if self.is_struct(variable) and value.kind != "foreign" and not self.is_struct(value):
            return _NEVER
        limits = self.supertypes(variable) if depth < 2 else ()
        worst = max((self.cost(given, (each,), free, 2) for each in limits), default=_LOOSE)
        if value.kind in _FUNCTIONS:
            return _LOOSE if value.kind == "function" else _NEVER
        return 1 if self.is_csharp and worst < _NEVER else worst

    def _cost_of_conversion(self, value: Value, goal: Value, free: Variables, depth: int) -> int:
        """Of widening a primitive, or of passing a value as one of its base types."""
        name, goal_name = self.name_of(value), self.name_of(goal)
        if goal_name in self.conversions.get(name, ()):
            return 2 + 2 * self.conversions[name].index(goal_name)
        line = self.ancestors(value)
        for distance, each in enumerate(line):
            if (each.path, each.owner) == (goal.path, goal.owner):
                return 2 * distance + self._cost_of_arguments(each, goal, free, depth)
        if not goal_name or goal_name in self.conversions or name in self.conversions:
            return _NEVER
        is_open = any(a.kind == "foreign" or (self.name_of(a) and not goal.path) for a in line)
        return _LOOSE if is_open and name != nominal.bare(nominal.ARRAY) else _NEVER

    def _cost_of_arguments(self, value: Value, goal: Value, free: Variables, depth: int) -> int:
        is_array = self.name_of(goal) == nominal.bare(nominal.ARRAY)
        if depth > 3 or not (self.is_csharp or is_array):
            return 0
        pairs = zip(self.type_arguments(value), self.type_arguments(goal), strict=False)
        costs = [self.cost(*pair, free, depth + 1) for pair in pairs]
        return _NEVER if _NEVER in costs else sum(min(each, 10) for each in costs)

    def _cost_of_function(self, given: Values, goal: Value, free: Variables) -> int:
        called = self.among((goal,), [ir.CALLED])
        if not called:
            is_open = any(each.kind == "foreign" for each in self.ancestors(goal))
            is_open = is_open or self.name_of(goal) == "Delegate"
            return _LOOSE - 1 if is_open and goal.owner not in self.conversions else _NEVER
        passed, costs = self.parameter_types(called[0]), [_NEVER]
        for function in given:
            taken = self.parameter_types(function)
            if len(taken) == len(passed):
                pairs = zip(taken, passed, strict=True)
                is_written = function.kind == "lambda"
                costs.append(sum(self.cost(*pair, free, 1) for pair in pairs) if is_written else 0)
            elif function.kind == "function" and not self.is_csharp:
                costs.append(0 if len(taken) + 1 == len(passed) else _LOOSE)  # with its receiver
        return min(costs)

    def _cost_of_results(self, match: OverloadMatch) -> int:
        total = 0
        for given, wanted in match.pairs:
            if given and given[0].kind in _FUNCTIONS:
                ours, theirs = self.returned(given), self.returned(self.among(wanted, [ir.CALLED]))
                is_void, wants_void = (
                    bool(each) and self.name_of(each[0]) == "void" for each in (ours, theirs)
                )
                if is_void != wants_void and ours and theirs:
                    total += _NEVER if is_void else _LOOSE + 1
                elif not is_void:
                    total += self.cost(ours, theirs, self.variables(match.function))
        return total

    def returned(self, functions: Values) -> Values:
        if not functions:
            return ()
        function = functions[0]
        found = self.slot(function.path, function.owner, ir.RETURNS, function.bindings)
        return tuple(each for each in found if self.name_of(each) != "null")[:1]

    # Type parameters.

    def _bound(self, function: Value, types: dict[tuple[str, str], Values]) -> Value:
        bindings = rebound(function.bindings, types.items())
        return self.pool.make("function", function.path, function.owner, bindings)[0]

    def _inferred(self, match: OverloadMatch, lambdas_before: int) -> Bindings:
        """The function's bindings, with what the arguments show of those that are missing."""
        function = match.function
        given = dict(function.bindings)
        free = [each for each in self.variables(function) if each not in given]
        found: dict[tuple[str, str], Values] = {}
        for position, (argument, wanted) in enumerate(match.pairs if free else ()):
            if argument and argument[0].kind in _FUNCTIONS:
                if position >= lambdas_before:
                    continue
                called = self.among(wanted, [ir.CALLED])
                argument, wanted = self.returned(argument), self.returned(called)
            found = dict(self._unified(argument, wanted, 0)) | found
        return rebound(function.bindings, ((v, found.get(v, self.pool.outside)) for v in free))

    def _unified(
        self, given: Values, wanted: Values, depth: int
    ) -> Iterator[tuple[tuple[str, str], Values]]:
        if not given or not wanted or depth > 4 or given[0].kind in ("outside", "namespace"):
            return
        goal = wanted[0]
        if goal.kind == "variable":
            if self.name_of(given[0]) != "null":
                yield (goal.path, goal.owner), given[:1]
            return
        for each in self.ancestors(given[0]):
            if (each.path, each.owner) == (goal.path, goal.owner):
                for pair in zip(self.type_arguments(each), self.type_arguments(goal), strict=False):
                    yield from self._unified(*pair, depth + 1)

    # Expressions.

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "invoke": self._invoke,
            "constructors": self._constructors,
            "expected": self._wanted,
            "result": self._result,
        }

    def _invoke(self, e: nominal_forms.Invoke, path: str, bindings: Bindings) -> Values:
        callee = self.call_at(path, e[1]).callee
        if callee[0] == "constructors":
            return self.evaluate(callee[1], path)
        functions = self.chosen(path, e[1])
        results = {
            self.slot(
                m.function.path, m.function.owner, ir.RETURNS, self._inferred(m, len(m.pairs))
            )
            for m in self._viable(path, e[1])
            if m.function in functions
        }
        return results.pop() if len(results) == 1 else ()

    def _constructors(self, e: nominal_forms.Constructors, path: str, bindings: Bindings) -> Values:
        classes = self.evaluate(e[1], path)[:1]
        return tuple(f for each in classes for f in self.own(each, nominal.CONSTRUCTOR))

    def _wanted(self, e: nominal_forms.Expected, path: str, bindings: Bindings) -> Values:
        _, call, place = e
        for match in self._viable(path, call)[:1]:
            position = place + match.is_extension
            known = self._inferred(match, position)
            function = self.pool.make("function", match.function.path, match.function.owner, known)
            labels = self.call_at(path, call).labels
            labels = ("", *labels) if labels and match.is_extension else labels
            if again := self.match(function[0], [given for given, _ in match.pairs], labels):
                return again.pairs[position][1]
        return ()

    def passed(self, function_type: Values) -> list[Values]:
        """The arguments that a function of this type is given."""
        called = self.among(function_type, [ir.CALLED])
        return self.parameter_types(called[0]) if called else []

    def _parameter(self, e: forms.Parameter, path: str, bindings: Bindings) -> Values:
        _, function_type, position = e
        return next(iter(self.passed(self.evaluate(function_type, path))[position:]), ())

    def _result(self, e: nominal_forms.Result, path: str, bindings: Bindings) -> Values:
        return self.returned(self.among(self.evaluate(e[1], path), [ir.CALLED]))


def _is_unknown(values: Values) -> bool:
    return not values or values[0].kind in ("outside", "namespace")
