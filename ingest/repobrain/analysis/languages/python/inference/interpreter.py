"""Runs expressions on inferred values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Final

from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.inference.attributes import NO_ARGUMENTS, Arguments
from repobrain.analysis.languages.python.inference.class_index import NAMED, PASSED
from repobrain.analysis.languages.python.inference.frame import Frame
from repobrain.analysis.languages.python.inference.library import (
    BY_METHOD_NAME,
    CONTAINER_METHODS,
    MUTATORS,
    from_container,
)
from repobrain.analysis.languages.python.ir import Expression
from repobrain.analysis.languages.python.values import NOTHING, OPAQUE, Value, Values

_COMPARISONS: Final = frozenset({"__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"})


class Interpreter(Frame):
    def evaluate(self, expression: Expression) -> Values:
        if expression is None:
            return NOTHING
        if type(expression) is not str:
            return _OPERATIONS[expression[0]](self, expression)
        values = self.names.get(expression)
        if values is None and (values := self.outer.get(expression)) is None:
            values = self.outer[expression] = self._look_up(expression)
        return values

    def _constant(self, _: Expression) -> Values:
        return OPAQUE

    def _named_tuple(self, expression: Expression) -> Values:
        return frozenset([(v.TUPLE_CLASS, expression[1])])

    def _attribute(self, expression: Expression) -> Values:
        _, owner, name = expression
        if name == "param" and owner == "request" and self.scope.fixture:
            return self.read((self.symbol, "request.param"))
        owners = self.evaluate(owner)
        if not owners:
            self.guess(name, called=False)
            return NOTHING
        return self.attribute(owners, name)

    def _call(self, expression: Expression) -> Values:
        _, callee, positional, named, line = expression
        self.steps_left -= 1
        if self.steps_left < 0:
            return NOTHING
        if callee == "super":
            return self._super(positional)
        is_method = type(callee) is tuple and callee[0] == ir.ATTRIBUTE
        owners = self.evaluate(callee[1] if is_method else callee)
        outer, self.inspecting = self.inspecting, callee in ("isinstance", "issubclass")
        arguments = self._arguments(positional, named) if positional or named else NO_ARGUMENTS
        self.inspecting = outer
        outer_line, self.line = self.line, line
        if is_method:
            results = self._call_method(callee, owners, arguments)
        else:
            if callee == "isinstance" and len(positional) == 2:
                self._narrow(positional[0], arguments.positional[-1])
            is_argument = type(callee) is str and callee in self.parameters
            if is_argument:
                owners = frozenset(
                    (*x[:3], "argument") if x[0] == v.FUNCTION else x for x in owners
                )
            results = self.call(owners, arguments, "argument" if is_argument else "direct")
        self.line = outer_line
        return results

    def _call_method(self, callee: Expression, owners: Values, arguments: Arguments) -> Values:
        name = callee[2]
        if name in BY_METHOD_NAME and not any(
            one[0] == v.FUNCTION for one in self.attribute(owners, name)
        ):
            return self.by_method_name(name, arguments)
        if name in MUTATORS:
            self._add_to(callee[1], self.added_by(name, arguments))
        methods = self.attribute(owners, name) if owners else NOTHING
        if name == "__new__" and not any(method[0] == v.FUNCTION for method in methods):
            return self.call_outside("object.__new__", arguments)
        if methods:
            self.answered.add((self.line, name))
        else:
            self.guess(name, called=True)
        how = "direct" if all(owner[0] == v.MODULE for owner in owners) else "method"
        results = self.call(methods, arguments, how) if methods else NOTHING
        if name in CONTAINER_METHODS:
            return results - OPAQUE | from_container(owners, name, arguments)
        return results

    def _arguments(
        self, positional: list[Expression], named: list[tuple[str, Expression]]
    ) -> Arguments:
        given: list[Values] = []
        keywords = [(name, self.as_value(value)) for name, value in named]
        for argument in positional:
            if type(argument) is not tuple or argument[0] != ir.SPREAD:
                given.append(self.as_value(argument))
                continue
            spread = self.evaluate(argument[1])
            by_name: dict[str, set[Value]] = defaultdict(set)
            for value in spread:
                if value[0] == v.KEYWORD:
                    by_name[value[2]].add(value[1])
            keywords += [(name, frozenset(found)) for name, found in sorted(by_name.items())]
            places = [one[0] - v.POSITION for one in spread if one[0] >= v.POSITION]
            count = max(places) + 1 if places else int(any(one[0] == v.ITEM for one in spread))
            given += [v.at_position(spread, place) for place in range(count)]
        return Arguments(given or [NOTHING] * bool(positional), keywords)

    def _super(self, positional: list[Expression]) -> Values:
        method = self.symbol
        while not self.index.scope(method).flags & ir.METHOD:
            if method.endswith("::"):
                return NOTHING
            method = self.index.parent(method)
        cls = self.index.parent(method)
        tag = v.OWN_CLASS if self.index.scope(method).flags & ir.CLASS_METHOD else v.SELF
        named = (
            [x[1] for x in self.evaluate(positional[0]) if x[0] == v.CLASS] if positional else []
        )
        return frozenset((v.SUPER, after, (tag, cls)) for after in named or [cls])

    def _narrow(self, subject: Expression, classes: Values) -> None:
        if type(subject) is str and subject in self.names:
            known = self.names[subject]
            covered = {c for x in known if x[0] <= v.SELF for c in self.index.ancestry(x[1])}
            tested = v.instances_of(classes | v.items(classes)) - OPAQUE
            self.names[subject] = known | {value for value in tested if value[1] not in covered}

    def _forward(self, expression: Expression) -> Values:
        """Callers link to the wrapped function itself, so that they do not reach the others."""
        _, callee, positional, named, _ = expression[1]
        arguments = self._arguments(positional, named)
        undecorated = frozenset(
            value
            for value in self.evaluate(callee)
            if value[0] != v.FUNCTION or not self.index.scope(value[1]).flags & ir.DECORATED
        )
        return self.call(undecorated, arguments, "direct")

    def _index(self, expression: Expression) -> Values:
        _, owner, index, position = expression
        owners, key = self.evaluate(owner), self.evaluate(index)
        if not any(one[0] <= v.SELF for one in owners):
            self.use_as_key(key)
        if not owners or owners == OPAQUE:
            return NOTHING
        found = set(self.special(owners, ("__getitem__",), Arguments([key])))
        for value in owners:
            tag = value[0]
            if v.CLASS <= tag <= v.OWN_CLASS:
                found.add(value)
            elif tag >= v.ITEM and position == ir.SLICE:
                found.add((v.ITEM, value[1]))
            elif tag in (v.ITEM, v.ENTRY, v.KEYWORD) or (
                tag >= v.POSITION and position in (None, tag - v.POSITION)
            ):
                found.add(value[1])
        return frozenset(found)

    def _operator(self, expression: Expression) -> Values:
        _, method, reflected, left, right = expression
        self.steps_left -= 1
        if self.steps_left < 0:
            return NOTHING
        lefts, rights = self.evaluate(left), self.evaluate(right)
        both = lefts | rights
        if not both or both == OPAQUE:
            return both
        methods = [method]
        metaclasses = (self.index.metaclass(one[1]) for one in lefts if one[0] == v.CLASS)
        lefts |= {(v.INSTANCE, metaclass) for metaclass in metaclasses if metaclass}
        if method == "__ne__":
            methods.append("__eq__")
        elif method.startswith("__i"):
            methods.append(f"__{method[3:]}")
        unanswered = not lefts or any(
            one[0] > v.SELF or not any(self.index.member(one[1], m).exists for m in methods)
            for one in lefts
        )
        found = self.special(lefts, methods, Arguments([rights]))
        if unanswered:
            fallback = (reflected, "__eq__") if method == "__ne__" else (reflected,)
            found |= self.special(rights, fallback, Arguments([lefts]), doubtful=not lefts)
        # Containers are joined; classes make a union for an annotation.
        parts = both if method not in _COMPARISONS else NOTHING
        joined = {x for x in parts if v.ITEM <= x[0] < v.POSITION or x[0] == v.CLASS}
        joined |= {(v.ITEM, x[1]) for x in parts if x[0] >= v.POSITION}
        return found | joined | (both & OPAQUE if not found else NOTHING)

    def _either(self, expression: Expression) -> Values:
        return NOTHING.union(*[self.as_value(one) for one in expression[1]])

    def _sequence(self, expression: Expression) -> Values:
        values = NOTHING
        for step in expression[1]:
            values = self.evaluate(step)
        return values

    def _wrap(self, expression: Expression) -> Values:
        content = self.as_value(expression[2])
        return v.wrap(expression[1], v.doubted(content, "value")) or OPAQUE

    def _lambda(self, expression: Expression) -> Values:
        outer = self.names
        self.names = outer | dict.fromkeys(expression[1], NOTHING)
        self.hidden += 1
        values = self.evaluate(expression[2])
        self.hidden -= 1
        self.names = outer
        return values

    def _assign(self, expression: Expression) -> Values:
        _, target, value, replaces = expression
        is_alias = type(target) is str and self.scope.kind != ir.CLASS
        values = self.evaluate(value) if is_alias else self.as_value(value)
        self.assign(target, values, replaces)
        return values

    def _delete(self, expression: Expression) -> Values:
        target = expression[1]
        if type(target) is tuple and target[0] == ir.INDEX:
            self.special(self.evaluate(target[1]), ("__delitem__",))
        elif type(target) is tuple and target[0] == ir.ATTRIBUTE:
            self.set_attribute(self.evaluate(target[1]), target[2], NOTHING, ir.DELETER)
        return NOTHING

    def _iterate(self, expression: Expression) -> Values:
        return self.iterate(self.evaluate(expression[1]), expression[2])

    def _enter(self, expression: Expression) -> Values:
        return self.enter(self.evaluate(expression[1]), expression[2])

    def _special(self, expression: Expression) -> Values:
        return self.special(self.evaluate(expression[2]), expression[1])

    def _instance_of(self, expression: Expression) -> Values:
        outer, self.inspecting = self.inspecting, True
        classes = self.evaluate(expression[1])
        self.inspecting = outer
        return v.instances_of(classes)

    def _metadata(self, expression: Expression) -> Values:
        return frozenset(one for one in self.evaluate(expression[1]) if one[0] == v.INJECTED)

    def _getattr(self, expression: Expression) -> Values:
        _, owner, prefix, suffix = expression
        is_global = owner == ir.GLOBALS
        owners = frozenset([(v.MODULE, self.path)]) if is_global else self.evaluate(owner)
        if suffix is None:
            return self.attribute(owners, prefix)
        return frozenset(
            (v.DISPATCH, one, prefix, suffix)
            for one in self.widened(owners)
            if one[0] in (v.MODULE, v.SELF, v.OWN_CLASS)
            or (one[0] < v.OWN_CLASS and (prefix + suffix or self.scope.flags & ir.TEST))
        )

    def _return(self, expression: Expression) -> Values:
        values = self.as_value(expression[1])
        own = {value for value in values if value[0] in (v.SELF, v.OWN_CLASS)}
        self.writes.update(((self.symbol, "return"), value) for value in own)
        self.write((self.symbol, "return"), values - own, NAMED)
        return NOTHING

    def _raise(self, expression: Expression) -> Values:
        raised = self.evaluate(expression[1])
        self.call(
            frozenset(value for value in raised if value[0] == v.CLASS), NO_ARGUMENTS, "constructor"
        )
        return NOTHING

    def _import(self, expression: Expression) -> Values:
        _, name, binding, replaces = expression
        if binding is None:
            self.shared.add(name)
        else:
            meaning = self.index.imported(self.path, binding)
            self.note_uses(self.index.variables_in(meaning.slots), "read")
            imported = self.meant(meaning)
            self.names[name] = imported if replaces else imported | self.names.get(name, NOTHING)
        return NOTHING

    def _define(self, expression: Expression) -> Values:
        _, key, decorators, given, bases, replaces = expression
        symbol = f"{self.path}::{key}"
        scope = self.index.scope(symbol)
        user, self.user = self.user, f"{'class' if scope.kind == ir.CLASS else 'function'}:{symbol}"
        for name, value in given:
            values = self.evaluate(value)
            self.write((symbol, name), values, PASSED)
            for one in values:
                self.use(one)
        for base in bases:
            self.evaluate(base)
        defined: Values
        if scope.kind == ir.CLASS:
            defined = frozenset([(v.CLASS, symbol)])
            self._create_class(symbol)
        else:
            defined = frozenset([(v.FUNCTION, symbol, None, "")])
        wrappers: set[Value] = set()
        for self.line, decorator in decorators:
            # A property is linked from where it is read, so its decorator need not learn of it.
            given = NO_ARGUMENTS if scope.flags & ir.GETTER else Arguments([defined])
            results = self.call(self.evaluate(decorator), given, "decorator")
            self._register(decorator, defined)
            self._note_dependencies(decorator, symbol)
            wrappers.update(value for value in results if self._is_wrapper(value))
            if scope.kind == ir.FUNCTION and self.scope.kind == ir.FUNCTION:
                self.link(symbol, "value", True)
        self.user = user
        if scope.kind == ir.FUNCTION:
            self.write((symbol, "wrappers"), frozenset(wrappers), NAMED)
            defined |= wrappers
        if self.scope.kind == ir.FUNCTION:
            self.names[scope.name] = (
                defined if replaces else defined | self.names.get(scope.name, NOTHING)
            )
        return NOTHING

    def _register(self, decorator: Expression, defined: Values) -> None:
        """After `@function.register`, as of `singledispatch`, a call of that may come here."""
        if type(decorator) is tuple and decorator[0] == ir.CALL:
            decorator = decorator[1]
        if type(decorator) is tuple and decorator[0] == ir.ATTRIBUTE and decorator[2] == "register":
            for value in self.evaluate(decorator[1]):
                if value[0] == v.FUNCTION:
                    self.write((value[1], "wrappers"), v.doubted(defined, "override"), NAMED)

    def _note_dependencies(self, decorator: Expression, symbol: str) -> None:
        """`@route(dependencies=[Depends(check)])` has the framework call `check` first."""
        for name, value in (
            decorator[3] if type(decorator) is tuple and decorator[0] == ir.CALL else ()
        ):
            if name == "dependencies":
                self.write((symbol, "<dependencies>"), v.items(self.evaluate(value)), PASSED)

    def _is_wrapper(self, value: Value) -> bool:
        return bool(
            value[0] == v.INSTANCE
            or (
                value[0] == v.FUNCTION
                and not value[3]
                and not self.index.scope(value[1]).flags & ir.DECORATED
            )
        )

    def _create_class(self, cls: str) -> None:
        defined = frozenset([(v.CLASS, cls)])
        if self.scope.kind != ir.MODULE:
            self.use(*defined)
        self.derive(cls)
        hooks = self.index.member_after(cls, "__init_subclass__", cls).functions
        bound = frozenset((v.FUNCTION, hook, *defined, "") for hook, _ in hooks)
        self.call(bound, NO_ARGUMENTS, "special")
        if self.in_tests and self.scope.kind == ir.FUNCTION:
            self.link_all(self.index.callbacks(cls), "callback")


_OPERATIONS: Final[dict[int, Callable[[Interpreter, Expression], Values]]] = {
    ir.CONSTANT: Interpreter._constant,
    ir.ATTRIBUTE: Interpreter._attribute,
    ir.CALL: Interpreter._call,
    ir.INDEX: Interpreter._index,
    ir.OPERATOR: Interpreter._operator,
    ir.EITHER: Interpreter._either,
    ir.SEQUENCE: Interpreter._sequence,
    ir.WRAP: Interpreter._wrap,
    ir.LAMBDA: Interpreter._lambda,
    ir.ASSIGN: Interpreter._assign,
    ir.DELETE: Interpreter._delete,
    ir.ITERATE: Interpreter._iterate,
    ir.ENTER: Interpreter._enter,
    ir.SPECIAL: Interpreter._special,
    ir.INSTANCE_OF: Interpreter._instance_of,
    ir.GETATTR: Interpreter._getattr,
    ir.RETURN: Interpreter._return,
    ir.RAISE: Interpreter._raise,
    ir.DEFINE: Interpreter._define,
    ir.IMPORT: Interpreter._import,
    ir.FORWARD: Interpreter._forward,
    ir.METADATA: Interpreter._metadata,
    ir.NAMED_TUPLE: Interpreter._named_tuple,
}
