"""The names of one running scope, and what assignment does to them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.inference.attributes import Arguments, name_key
from repobrain.analysis.languages.python.inference.class_index import HELD, NAMED, ClassIndex
from repobrain.analysis.languages.python.inference.library import (
    Library,
)
from repobrain.analysis.languages.python.ir import Expression
from repobrain.analysis.languages.python.values import NOTHING, OPAQUE, Value, Values
from repobrain.analysis.rounds import Key

_TEST_OBJECTS: Final = [(ir.ATTRIBUTE, "request", name) for name in ("cls", "instance")]
MAX_LOCAL_VALUES: Final = 200
MAX_STEPS: Final = 100_000  # calls and operators evaluated in one scope


class Frame(Library):
    def __init__(self, index: ClassIndex, symbol: str, read: Callable[[Key], Values]) -> None:
        super().__init__(index, symbol, read)
        self.path = v.path_of(symbol)

        self.names: dict[str, Values] = {}  # local ones
        self.outer: dict[str, Values] = {}
        self.shared: set[str] = set()
        self.inspecting = False  # inside an annotation or `isinstance`
        self.steps_left = MAX_STEPS
        self.parameters: set[str] = set()  # those whose values depend on the caller
        self.hidden = 0  # inside a lambda or a comprehension
        self.is_nested = any(index.enclosing_functions(symbol))

    def evaluate(self, expression: Expression) -> Values:
        raise NotImplementedError

    def _look_up(self, name: str) -> Values:
        if self.scope.kind == ir.CLASS and name in self.scope.bindings:
            meaning = self.index.name_in(self.symbol, name)
            if meaning.values:
                return meaning.values
        if not self.is_nested:
            return self.meant(self.index.global_name(self.path, name))
        return self.meant(self.index.visible(self.symbol, name))

    def as_value(self, expression: Expression) -> Values:
        """Evaluate something that is passed on or stored: a function named here may be called."""
        values = self.evaluate(expression)
        if values and (type(expression) is str or expression[0] == ir.ATTRIBUTE):
            for value in values:
                if value[0] == v.FUNCTION and value[3] != "value":
                    self.link(value[1], "value", True)
                elif (
                    value[0] == v.CLASS
                    and not self.inspecting
                    and self._names(expression, value[1])
                ):
                    self.use(value)
        return values

    def _names(self, expression: Expression, cls: str) -> bool:
        """Whether the code names the class, rather than holding it in a variable."""
        name = expression if type(expression) is str else expression[2]
        return bool(
            name == self.index.scope(cls).name or (name is expression and name not in self.names)
        )

    # Assignment

    def set_name(self, name: str, values: Values, replaces: bool) -> None:
        if name in self.shared:
            home = self.index.home(self.symbol, name) or f"{self.path}::"
            self.write((home, f".{name}"), values, NAMED)
            replaces = False
        elif name in self.scope.bindings and not self.hidden:
            self._publish(name, values)
        if not replaces:
            is_own = self.scope.kind == ir.FUNCTION and name not in self.shared
            values |= self.names.get(name, NOTHING) if is_own else self.evaluate(name)
        self.names[name] = values if len(values) <= MAX_LOCAL_VALUES else NOTHING

    def _publish(self, name: str, values: Values) -> None:
        if self.scope.kind != ir.CLASS:
            self.write((self.symbol, f".{name}"), values, NAMED)
            return
        if name[0] != "_" and self.index.is_enumeration(self.symbol):
            values = frozenset([(v.INSTANCE, self.symbol)])
        is_field = self.scope.bindings[name] == ((ir.FIELD,),)
        self.write((self.symbol, f"@{name}" if is_field else f".{name}"), values, NAMED)
        inside = values - OPAQUE
        if not self.in_tests:
            self.write(name_key(name), frozenset(one for one in inside if one[0] == v.CLASS), NAMED)
        self.tell_ancestors(self.symbol, name, values)

    def assign(self, target: Expression, values: Values, replaces: bool) -> None:
        if type(target) is str:
            self.set_name(target, values, replaces)
        elif target is None:
            return
        elif target[0] == ir.ATTRIBUTE and self.scope.fixture and target[1] in _TEST_OBJECTS:
            self.write((self.symbol, "test attributes"), v.wrap_keyword(target[2], values), HELD)
        elif target[0] == ir.ATTRIBUTE:
            self.set_attribute(self.evaluate(target[1]), target[2], values)
        elif target[0] == ir.INDEX:
            owners, key = self.evaluate(target[1]), self.evaluate(target[2])
            self.special(owners, ("__setitem__",), Arguments([key, values]))
            self.use_as_key(key)
            self._add_to(target[1], values if target[3] == ir.SLICE else v.wrap(v.ENTRY, values))
        elif target[0] == ir.SPREAD:
            self.assign(target[1], v.wrap(v.ITEM, values), replaces)
        else:
            iterated = self.iterate(frozenset(value for value in values if value[0] <= v.SELF))
            is_counted = True
            for place, inner in enumerate(target[1]):
                is_counted &= not (type(inner) is tuple and inner[0] == ir.SPREAD)
                found = v.at_position(values, place) if is_counted else v.items(values)
                self.assign(inner, found | iterated, replaces)

    def _add_to(self, container: Expression, added: Values) -> None:
        """Record what was put into a container, wherever the expression says that it is kept."""
        if not added or container is None:
            return
        if type(container) is str:
            if container in self.names:
                self.set_name(container, added, False)
            else:
                self.outer[container] = self.evaluate(container) | added
                for key in self.index.visible(self.symbol, container).slots:
                    self.write(key, added, HELD)
        elif container[0] == ir.ATTRIBUTE:
            for owner in self.widened(self.evaluate(container[1])):
                for key in self._slots(owner, container[2])[:1]:
                    self.write(key, added, HELD)
        elif container[0] == ir.INDEX:
            self._add_to(container[1], v.wrap(v.ENTRY, added))
        elif container[0] == ir.CALL and _method_name(container[1]) in ("setdefault", "get"):
            self._add_to(container[1][1], v.wrap(v.ENTRY, added))

    def _slots(self, owner: Value, name: str) -> tuple[Key, ...]:
        if owner[0] == v.MODULE:
            return self.index.name_in(f"{owner[1]}::", name).slots
        if owner[0] > v.OWN_CLASS:
            return ()
        member = self.index.member(owner[1], name)
        return (member.instance_slots if owner[0] <= v.SELF else ()) or member.class_slots


def _method_name(callee: Expression) -> str:
    return callee[2] if type(callee) is tuple and callee[0] == ir.ATTRIBUTE else ""
