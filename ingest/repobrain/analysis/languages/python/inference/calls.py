"""Calling inferred values, and the special methods that Python calls on them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final

from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.inference.attributes import (
    NO_ARGUMENTS,
    Arguments,
    Attributes,
)
from repobrain.analysis.languages.python.inference.class_index import PASSED, ClassIndex
from repobrain.analysis.languages.python.inference.frameworks import SIGNAL_SENDERS
from repobrain.analysis.languages.python.values import NOTHING, OPAQUE, Value, Values
from repobrain.analysis.rounds import MAX_VALUES

MAX_SURE_TARGETS: Final = 2  # a call with more possible targets may call each
MAX_FOLLOWED: Final = 6  # a call with more targets than this tells nothing about its result
# Functions that one `getattr` with a fixed prefix or suffix may stand for.
MAX_DISPATCHED: Final = 400
# Values, over all targets of one call; a call that would pass more passes none.
MAX_PASSED: Final = 600
MAX_DEPTH: Final = 4  # special methods that lead to special methods
_UNIVERSAL: Final = frozenset({"__str__", "__repr__", "__format__", "__bool__", "__eq__", "__ne__"})


class Calls(Attributes):
    def call_outside(self, name: str, arguments: Arguments) -> Values:
        raise NotImplementedError

    def call(self, callees: Values, arguments: Arguments, how: str) -> Values:
        results: set[Value] = set()
        functions = []
        for callee in callees:
            self.use(callee)
        for callee in self.widened(callees):
            tag: int = callee[0]
            if tag == v.FUNCTION:
                functions.append(callee)
            elif tag == v.OUTSIDE:
                if len(callee) > 2:
                    self.link_all(self.index.hooks_of(*callee[2:]), "outside")
                results |= self.call_outside(callee[1], arguments)
            elif tag <= v.SELF:
                results |= self.special(
                    frozenset([callee]), ("__call__",), arguments, len(callees) > MAX_SURE_TARGETS
                )
            elif tag <= v.OWN_CLASS:
                is_one_of_many = callee[1] not in self.cases and self._are_many(callees)
                results |= self._construct(callee, arguments, is_one_of_many or how == "argument")
            elif tag == v.DISPATCH:
                functions += self._dispatched(*callee[1:])
            elif tag == v.TUPLE_CLASS:
                results |= _named_tuple(callee[1], arguments)
            elif tag == v.SIGNAL:
                results |= self._signal(callee[1], callee[2], arguments)
            elif tag == v.RESULT:
                results.add(callee[1])
        if functions:
            results |= self._invoke_all(functions, arguments, how)
        return frozenset(results)

    def _are_many(self, callees: Values) -> bool:
        """An annotation's protocol, or an object that cannot be called, is no alternative."""
        if len(callees) <= MAX_SURE_TARGETS:
            return False
        real = (
            one[0] > v.SELF
            or (self.index.member(one[1], "__call__").exists and not self.index.is_protocol(one[1]))
            for one in callees
        )
        return sum(real) > MAX_SURE_TARGETS

    def _signal(self, owner: str, method: str, arguments: Arguments) -> Values:
        """`owner` is the signal's variable, or the class for which the framework sends one."""
        if method in SIGNAL_SENDERS:
            self.link_all((one[1] for one in self.read((owner, "receivers"))), "signal")
        elif method == "connect":
            functions = frozenset(one for one in arguments.first() if one[0] == v.FUNCTION)
            self.write((owner, "receivers"), functions, PASSED)
        return NOTHING

    def _dispatched(self, owner: Value, prefix: str, suffix: str) -> list[Value]:
        if owner[0] == v.MODULE:
            named, receiver = set(self.index.functions_in(f"{owner[1]}::")), None
        else:
            is_open = owner[0] not in (v.INSTANCE, v.CLASS) and prefix + suffix
            family = [owner[1], *(self._subclasses(owner[1]) if is_open else ())]
            named, receiver = (
                {pair for cls in family for pair in self.index.methods(cls).items()},
                owner,
            )
        found: list[Value] = [
            (v.FUNCTION, symbol, receiver, "getattr")
            for name, symbol in named
            if name.startswith(prefix) and name.endswith(suffix) and (prefix or name[0] != "_")
        ]
        return found if len(found) <= (MAX_DISPATCHED if prefix + suffix else MAX_VALUES) else []

    def _invoke_all(self, functions: Sequence[Value], arguments: Arguments, how: str) -> set[Value]:
        results: set[Value] = set()
        sure = {function[1] for function in functions if not function[3]}
        is_one_of_many = len(sure) > MAX_SURE_TARGETS
        follows_doubtful = len(functions) <= MAX_FOLLOWED
        targets = {(function[1], function[2] is not None) for function in functions}
        given = {}
        if (size := arguments.size()) and (len(targets) == 1 or size * len(targets) <= MAX_PASSED):
            given = {target: self._pass(*target, arguments) for target in targets}
        for _, symbol, receiver, doubt in functions:
            scope = self.index.scope(symbol)
            if not doubt and is_one_of_many and not (receiver and receiver[1] in self.cases):
                self.link(symbol, "inferred", True)
            else:
                self.link(symbol, doubt or how, bool(doubt))
            if scope.name != "__init__" and (not doubt or follows_doubtful):
                returned = self.read((symbol, "return"))
                results.update(_for_receiver(returned, receiver, self.index) if returned else ())
                for name in scope.returned if given else ():
                    results |= given[symbol, receiver is not None].get(name, NOTHING)
        return results

    def _pass(self, symbol: str, bound: bool, arguments: Arguments) -> dict[str, Values]:
        scope = self.index.scope(symbol)
        passed: dict[str, Values] = {}
        names = scope.positional[1:] if bound else scope.positional
        for place, values in enumerate(arguments.positional):
            if not values:
                continue
            if place < len(names):
                passed[names[place]] = values
            elif scope.star and place - len(names) < v.MAX_POSITIONS:
                extra = v.wrap(v.POSITION + place - len(names), values)
                passed[scope.star] = passed.get(scope.star, NOTHING) | extra
        for name, values in arguments.named:
            if name not in scope.positional and name not in scope.keyword_only:
                name, values = scope.double_star, v.wrap_keyword(name, values)
            if name:
                passed[name] = passed.get(name, NOTHING) | values
        for name, values in passed.items():
            self.write((symbol, name), values, PASSED)
        return passed

    def _construct(self, cls: Value, arguments: Arguments, doubtful: bool) -> Values:
        index, symbol = self.index, cls[1]

        instance = frozenset([(cls[0] - v.TO_CLASS, symbol)])
        # A metaclass's `__call__`, or a `__new__` that gives something else, may skip `__init__`.
        if (metaclass := index.metaclass(symbol)) and index.member(metaclass, "__call__").exists:
            self.special(frozenset([(v.INSTANCE, metaclass)]), ("__call__",), arguments, doubtful)
            doubtful = True
        made = self.special(instance, ("__new__",), arguments, doubtful, "constructor")
        others = frozenset(
            one for one in made if one[0] <= v.SELF and one[1] not in index.ancestry(symbol)
        )
        if others and any(one[0] <= v.SELF and one not in others for one in made):
            others = v.wrap(v.POSSIBLE, others)  # it also makes the usual thing
        elif others:
            doubtful = True
        self.special(instance, ("__init__",), arguments, doubtful, "constructor")
        if arguments.named and (index.record_fields(symbol) or index.has_active_base(symbol)):
            for name, _ in arguments.named:
                self.note_uses(index.member(symbol, name).variables, "write")
        if fields := index.record_fields(symbol):
            self.special(instance, ("__post_init__",), NO_ARGUMENTS, doubtful, "constructor")
            owners = {name: owner for owner, name in fields}
            for name, values in (
                *zip(owners, arguments.positional, strict=False),
                *arguments.named,
            ):
                if name in owners:
                    self.write((owners[name], f"@{name}"), values, PASSED)
        if hooks := index.hooks(symbol):
            # A constructor in the repository links to the hooks of its own class.
            constructors = index.member(symbol, "__init__").functions
            linked = {hook for own, _ in constructors for hook in index.hooks(index.parent(own))}
            self.link_all(set(hooks) - linked, "outside")
            if not constructors:
                self.hand_over(arguments)
        if self.in_tests and index.in_tests(symbol):
            self.link_all(index.callbacks(symbol), "callback")
        return instance | others

    def derive(self, cls: str) -> None:
        """What a class's metaclass does when that class, or a subclass of it, is made."""
        if metaclass := self.index.metaclass(cls):
            for name in ("__prepare__", "__new__", "__init__"):
                self.special(frozenset([(v.INSTANCE, metaclass)]), (name,), how="metaclass")

    def inject(self, values: Values) -> Values:
        """Call what they ask a framework for. Gives the results in place of the requests."""
        requests = {one for one in values if one[0] == v.INJECTED}
        results: set[Value] = set()
        for _, provider in requests:
            functions = [provider[1]] if provider[0] == v.FUNCTION else []
            if provider[0] <= v.OWN_CLASS:
                member = self.index.member(
                    provider[1], "__call__" if provider[0] <= v.SELF else "__init__"
                )
                functions = [symbol for symbol, _ in member.functions]
            for symbol in functions:
                self.link(symbol, "injected", False)
                returned = self.read((symbol, "return"))
                is_lazy = self.index.scope(symbol).flags & ir.GENERATOR
                results |= v.items(returned) if is_lazy else returned
        return values - requests | results if requests else values

    def hand_over(self, arguments: Arguments) -> None:
        """Outside code may call what it is given."""
        for value in arguments.everything():
            while value[0] >= v.ITEM:
                value = value[1]
            if value[0] == v.FUNCTION:
                self.link(value[1], "outside", True)
            elif value[0] <= v.SELF:
                self.link_all(self.index.interface(value[1]), "outside")

    def special(
        self,
        owners: Values,
        names: Sequence[str],
        arguments: Arguments = NO_ARGUMENTS,
        doubtful: bool = False,
        how: str = "special",
    ) -> Values:
        """Call, on each instance, the first of these methods that it has."""
        if not any(owner[0] <= v.SELF or owner[0] == v.POSSIBLE for owner in owners):
            return NOTHING
        # Arithmetic repeats the same question many times over.
        question = (
            owners,
            doubtful,
            how,
            self.depth,
            *names,
            *arguments.positional,
            *arguments.named,
        )
        known = self.specials.get(question)
        if known is None or known[0] > self.line:
            results = self._call_special(owners, names, arguments, doubtful, how)
            known = self.specials[question] = self.line, results
        return known[1]

    def _call_special(
        self, owners: Values, names: Sequence[str], arguments: Arguments, doubtful: bool, how: str
    ) -> Values:
        found: set[Value] = set()
        for owner in self.widened(owners):
            if owner[0] == v.POSSIBLE:
                self._take(
                    self.index.member(owner[1][1], names[0]), owner[1], "inferred", found, found
                )
            if owner[0] > v.SELF:
                continue
            for name in names:
                member = self.index.member(owner[1], name)
                if member.exists:
                    self._take(member, owner, "", found, found)
                    if owner[0] != v.INSTANCE:
                        self._overrides(owner, name, found, found)
                    break
            else:
                self.link_all(self.index.mixed_in(owner[1], names[0]), "outside")
        if not found or self.depth >= MAX_DEPTH:
            return NOTHING
        # Every object answers these, so they do not suggest that it is one of the repository's.
        if names[0] in _UNIVERSAL and not doubtful:
            families = {self.index.ancestry(one[1])[-1] for one in owners if one[0] <= v.SELF}
            doubtful = len(families) > 1 or v.FOREIGN in owners or not self.loose.isdisjoint(owners)
        methods = frozenset(value for value in found if value[0] == v.FUNCTION)
        self.depth += 1
        results = self.call(v.doubted(methods, "inferred") if doubtful else methods, arguments, how)
        self.depth -= 1
        return results

    def use_as_key(self, keys: Values) -> None:
        if keys and keys != OPAQUE:
            for name in ("__hash__", "__eq__"):
                self.special(keys, (name,), doubtful=True)

    def iterate(self, values: Values, is_async: bool = False) -> Values:
        if not values or values == OPAQUE:
            return NOTHING
        start, step = ("__aiter__", "__anext__") if is_async else ("__iter__", "__next__")
        iterators = self.special(values, (start,))
        found = v.items(values) | v.items(iterators) | self.special(iterators, (step,))
        for value in values:
            if value[0] <= v.SELF and not self.index.member(value[1], start).exists:
                found |= self.special(frozenset([value]), ("__getitem__",))
        return found


def _named_tuple(fields: Sequence[str], arguments: Arguments) -> Values:
    given = dict((*zip(fields, arguments.positional, strict=False), *arguments.named))
    by_name = [v.wrap_keyword(name, values) for name, values in given.items()]
    places = enumerate(fields[: v.MAX_POSITIONS])
    return NOTHING.union(*by_name, *(v.wrap(v.POSITION + n, given.get(f, ())) for n, f in places))


def _for_receiver(returned: Values, receiver: Value | None, index: ClassIndex) -> Iterable[Value]:
    """A method that returns `self` or `cls()` gives whatever it was called on."""
    for value in returned:
        if value[0] not in (v.SELF, v.OWN_CLASS):
            yield value
        elif receiver and value[1] in index.ancestry(receiver[1]):
            yield (receiver[0] % v.TO_CLASS + value[0] - v.SELF, receiver[1])
        else:
            yield (value[0] - 1, value[1])
