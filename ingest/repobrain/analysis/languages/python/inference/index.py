"""What names mean, as far as definitions and imports alone decide it.

Each answer adds its dependencies to `used`. When a file's scopes change, only the files that used a
changed part of them are inferred again.
"""

from __future__ import annotations

import builtins
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import wraps
from itertools import count
from sys import intern
from typing import Any, Final, NamedTuple, TypeVar, cast

from repobrain.analysis.dependencies import dependency
from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.inference.dependencies import (
    ABSENT,
    ALL_NAMES,
    HEADER,
    PLACE,
    TOP_LEVEL,
)
from repobrain.analysis.languages.python.inference.modules import PythonModules, folder_of
from repobrain.analysis.languages.python.values import Value, Values
from repobrain.analysis.rounds import Key
from repobrain.model.ids import file_id, symbol_id

MAX_ANCESTORS: Final = 60
MAX_HOPS: Final = 200  # imports and aliases followed for one name
_BUILTINS: Final = frozenset(dir(builtins))

_table_numbers = count()
_Query = TypeVar("_Query", bound=Callable[..., Any])


def node_id(path: str, kind_and_key: str) -> str:
    """The file's own for ""."""
    kind, _, key = kind_and_key.partition(":")
    return intern(symbol_id(kind, path, key) if key else file_id(path))


class Meaning(NamedTuple):
    values: Values
    slots: tuple[Key, ...]  # the facts that hold the rest


class ClassMember(NamedTuple):
    functions: tuple[tuple[str, int], ...]  # each with its flags
    values: Values  # inner classes and imports
    class_slots: tuple[Key, ...]
    instance_slots: tuple[Key, ...]
    exists: bool
    variables: tuple[str, ...] = ()  # the ids of the nodes that declare it


_NO_MEMBER: Final = ClassMember((), v.NOTHING, (), (), exists=False)


def cached(query: _Query) -> _Query:
    """Cache a query of an `ProgramIndex`, with its dependencies.

    A caller notes only the answer's number, which `dependencies_of` expands later.
    """
    table = next(_table_numbers)

    @wraps(query)
    def ask(index: ProgramIndex, *arguments: Any) -> Any:
        answers = index.answers[table]
        known = answers.get(arguments)
        if known is None:
            outer, index.used = index.used, set()
            known = answers[arguments] = query(index, *arguments), len(index.dependencies)
            index.dependencies.append(tuple(index.used))
            index.used = outer
        index.used.add(known[1])
        return known[0]

    return cast(_Query, ask)


def cached_for_file(query: _Query) -> _Query:
    """Cache a query while one file runs. Sets of values are too many to keep for longer."""

    @wraps(query)
    def ask(index: ProgramIndex, *arguments: Any) -> Any:
        known = index.file_answers.get(question := (query, arguments))
        if known is None:
            known = index.file_answers[question] = query(index, *arguments)
        return known

    return cast(_Query, ask)


class ProgramIndex:
    def __init__(
        self, modules: PythonModules, load: Callable[[str], dict[str, ir.LoweredScope]]
    ) -> None:
        self.modules, self.scopes = modules, load
        self.used: set[int] = set()
        self.answers: dict[int, dict[Any, tuple[Any, int]]] = defaultdict(dict)
        self.file_answers: dict[Any, Any] = {}
        self.dependencies: list[tuple[int, ...]] = []  # what each answer used
        # Answers with their numbers. Compiled code would copy a tuple whose length it knew.
        self._scopes: dict[str, tuple[Any, ...]] = {}
        self._in_tests: dict[str, tuple[Any, ...]] = {}
        self._members: dict[str, dict[str, tuple[Any, ...]]] = {}

    def work_on(self, used: set[int]) -> None:
        """Turn to the file that keeps its dependencies in this set."""
        if used is not self.used:
            self.used = used
            self.file_answers.clear()

    def dependencies_of(self, used: set[int]) -> list[int]:
        """What lies behind the answers that a run used."""
        found, new = set(used), used
        while new:
            new = set().union(*[self.dependencies[number] for number in new if number >= 0]) - found
            found |= new
        return [number for number in found if number < 0]

    def forget_answers(self) -> None:
        self.answers.clear()
        self._scopes.clear()
        self._in_tests.clear()
        self._members.clear()

    def scope(self, symbol: str) -> ir.LoweredScope:
        """Its bindings are to be read through `bindings` or `every_binding`."""
        known = self._scopes.get(symbol)
        if known is None:
            path, _, key = symbol.rpartition("::")
            known = self._scopes[symbol] = (
                self.scopes(path).get(key, ABSENT),
                dependency(symbol, HEADER),
            )
        self.used.add(known[1])
        found: ir.LoweredScope = known[0]
        return found

    def bindings(self, symbol: str, name: str) -> tuple[ir.Binding, ...]:
        self.used.add(dependency(symbol, name))
        return self.scope(symbol).bindings.get(name, ())

    def every_binding(self, symbol: str) -> dict[str, tuple[ir.Binding, ...]]:
        self.used.add(dependency(symbol, ALL_NAMES))
        return self.scope(symbol).bindings

    @cached
    def variables_in(self, slots: tuple[Key, ...]) -> tuple[str, ...]:
        """The ids of the nodes whose values these facts hold."""
        found = []
        for symbol, slot in slots:
            self.used.add(dependency(symbol, slot[1:]))
            if variable := self.scope(symbol).variables.get(slot[1:]):
                found.append(node_id(v.path_of(symbol), variable))
        return tuple(found)

    def in_tests(self, symbol: str) -> bool:
        known = self._in_tests.get(symbol)
        if known is None:
            module = f"{v.path_of(symbol)}::"
            is_test = bool(self.scope(module).flags & ir.IN_TESTS)
            known = self._in_tests[symbol] = is_test, self._scopes[module][1]
        self.used.add(known[1])
        return bool(known[0])

    def parent(self, symbol: str) -> str:
        return intern(f"{v.path_of(symbol)}::{self.scope(symbol).parent}")

    def module_at(self, place: str) -> str | None:
        self.used.add(dependency(place, PLACE))
        return self.modules.at.get(place)

    @cached
    def module(self, importer: str, level: int, name: str) -> str | None:
        if level:
            roots = [importer]
            for _ in range(level):
                roots = [folder_of(roots[0])]
        else:
            top = name.partition(".")[0]
            self.used.add(dependency(top, TOP_LEVEL))
            roots = self.modules.roots_for(importer, top)
        found = (self.module_at((root + name.replace(".", "/")).rstrip("/")) for root in roots)
        return next((module for module in found if module is not None), None)

    def submodule(self, module: str, name: str) -> str | None:
        if not module or module.endswith("/"):
            return self.module_at(module + name)
        return self.module_at(folder_of(module) + name) if _is_package(module) else None

    def home(self, symbol: str, name: str) -> str | None:
        """The nearest scope around this one that binds the name, short of the module."""
        for outer in self.enclosing_functions(symbol):
            if self.bindings(outer, name):
                return outer
        return None

    def enclosing_functions(self, symbol: str) -> Iterator[str]:
        while self.scope(symbol).parent:
            symbol = self.parent(symbol)
            if self.scope(symbol).kind == ir.FUNCTION:
                yield symbol

    @cached
    def global_name(self, path: str, name: str) -> Meaning:
        meaning = self._follow(f"{path}::", name, submodules=False)
        if meaning.values or meaning.slots or name not in _BUILTINS:
            return meaning
        return Meaning(frozenset([(v.OUTSIDE, name)]), ())

    @cached
    def name_in(self, symbol: str, name: str) -> Meaning:
        """What the scope itself binds the name to; for a package, that includes its modules."""
        return self._follow(symbol, name, submodules=True)

    def visible(self, symbol: str, name: str) -> Meaning:
        """What a name that is not its own means inside a scope."""
        home = self.home(symbol, name)
        return self.name_in(home, name) if home else self.global_name(v.path_of(symbol), name)

    @cached
    def imported(self, importer: str, binding: ir.Binding) -> Meaning:
        _, level, module_name, name = binding
        module = self.module(importer, level, module_name)
        if module is None:
            return Meaning(frozenset([(v.OUTSIDE, f"{module_name}.{name}".strip("."))]), ())
        if name:
            return self.name_in(f"{module}::", name)
        return Meaning(frozenset([(v.MODULE, module)]), ())

    def _follow(self, start: str, first_name: str, submodules: bool) -> Meaning:
        values: set[Value] = set()
        slots: list[Key] = []
        queue = [(start, first_name, submodules)]
        for symbol, name, may_be_module in queue:  # grows as imports are followed
            path = v.path_of(symbol)
            onward: list[tuple[str, str, bool]] = []
            bindings = self.bindings(symbol, name)
            for binding in bindings:
                if binding[0] == ir.DEFINED:
                    self._add_definition(intern(f"{path}::{binding[1]}"), values, slots)
                elif binding[0] == ir.VARIABLE:
                    slots.append((intern(symbol), f".{name}"))
                elif binding[0] == ir.IMPORTED:
                    module = self.module(path, binding[1], binding[2])
                    if module is None or not binding[3]:
                        values |= self.imported(path, binding).values
                    elif (module, binding[3]) == (path, name):  # `from . import x` in a package
                        bindings, may_be_module = (), True
                    else:
                        onward.append((f"{module}::", binding[3], True))
            if not bindings and symbol.endswith("::"):
                if may_be_module and (module := self.submodule(path, name)):
                    values.add((v.MODULE, module))
                else:
                    onward += [(source, name, False) for source in self._stars(symbol, name)]
            queue += [hop for hop in onward if len(queue) < MAX_HOPS and hop not in queue]
        return Meaning(frozenset(values) or v.NOTHING, tuple(slots))

    def _stars(self, symbol: str, name: str) -> Iterator[str]:
        for _, level, module_name, _ in self.bindings(symbol, "*"):
            if module := self.module(v.path_of(symbol), level, module_name):
                exports = self.scope(f"{module}::").exports
                if name in exports if exports else not name.startswith("_"):
                    yield f"{module}::"

    def _add_definition(self, symbol: str, values: set[Value], slots: list[Key]) -> None:
        scope = self.scope(symbol)
        values.add((v.CLASS, symbol) if scope.kind == ir.CLASS else (v.FUNCTION, symbol, None, ""))
        if scope.flags & ir.DECORATED:
            slots.append((symbol, "wrappers"))

    def _dotted(self, symbol: str, names: ir.Dotted, hops: int = 3) -> Values:
        """What a dotted name in a class's header means, in the scope around the class."""
        first = self.name_in(symbol, names[0]) if not symbol.endswith("::") else None
        meanings = [first if first and any(first) else self.visible(symbol, names[0])]
        for name in (*names[1:], None):
            found = {value for meaning in meanings for value in meaning.values}
            for home, slot in (key for meaning in meanings for key in meaning.slots if hops):
                for binding in self.bindings(home, slot[1:])[:3]:
                    if binding[0] == ir.ALIAS:
                        found |= self._dotted(home, binding[1], hops - 1)
            if name is not None:
                meanings = [self._inside(value, name) for value in found]
        return frozenset(found)

    def _inside(self, value: Value, name: str) -> Meaning:
        if value[0] == v.OUTSIDE:
            return Meaning(frozenset([(v.OUTSIDE, f"{value[1]}.{name}")]), ())
        return self.name_in(f"{value[1]}::" if value[0] == v.MODULE else value[1], name)

    @cached
    def bases(self, cls: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Those in the repository, and the names of those outside it."""
        inside: list[str] = []
        outside: list[str] = []
        for names in self.scope(cls).bases:
            found = sorted(value[:2] for value in self._dotted(self.parent(cls), names))
            inside += [symbol for tag, symbol in found if tag == v.CLASS and symbol != cls]
            outside += [name for tag, name in found if tag == v.OUTSIDE]
            if not found:
                outside.append(".".join(names))
        return tuple(inside), tuple(outside)

    @cached
    def ancestry(self, cls: str) -> tuple[str, ...]:
        """The method resolution order: each class comes before its bases, and those in order."""
        seen, order = {cls}, []

        def visit(current: str) -> None:
            for base in reversed(self.bases(current)[0]):
                if base not in seen and len(seen) < MAX_ANCESTORS:
                    seen.add(base)
                    visit(base)
            order.append(current)

        visit(cls)
        return tuple(reversed(order))

    @cached
    def outside_bases(self, cls: str) -> tuple[str, ...]:
        return tuple(name for one in self.ancestry(cls) for name in self.bases(one)[1])

    @cached
    def metaclass(self, cls: str) -> str | None:
        for one in self.ancestry(cls):
            if names := self.scope(one).metaclass:
                found = self._dotted(self.parent(one), names)
                return min((value[1] for value in found if value[0] == v.CLASS), default=None)
        return None

    def member(self, cls: str, name: str) -> ClassMember:
        """The commonest question by far, so it is `cached` by hand."""
        members = self._members.get(cls)
        if members is None:
            members = self._members[cls] = {}
        known = members.get(name)
        if known is None:
            outer, self.used = self.used, set()
            known = members[name] = self._find_member(cls, name, ""), len(self.dependencies)
            self.dependencies.append(tuple(self.used))
            self.used = outer
        self.used.add(known[1])
        found: ClassMember = known[0]
        return found

    @cached
    def member_after(self, cls: str, name: str, after: str) -> ClassMember:
        """`after` is the class whose `super()` asks."""
        return self._find_member(cls, name, after)

    def _find_member(self, cls: str, name: str, after: str) -> ClassMember:
        bases = self.bases(cls)[0]
        if len(bases) == 1 and not after and not self.bindings(cls, name):
            order = self.ancestry(cls)
            if cls not in self.ancestry(bases[0]) and len(order) < MAX_ANCESTORS:
                return self.member(bases[0], name)
        order = self.ancestry(cls)
        if after:
            order = order[order.index(after) + 1 :] if after in order else self.ancestry(after)[1:]
        meaning, fields = None, []
        for one in order:
            bindings = self.bindings(one, name)
            if (ir.FIELD,) in bindings:
                fields.append((one, f"@{name}"))
            if meaning is None and len(bindings) > ((ir.FIELD,) in bindings):
                meaning = self.name_in(one, name)
        if meaning is None and not fields:
            return _NO_MEMBER
        values, slots = meaning or (v.NOTHING, ())
        functions = sorted(value[1] for value in values if value[0] == v.FUNCTION)
        return ClassMember(
            tuple((symbol, self.scope(symbol).flags) for symbol in functions),
            frozenset(value for value in values if value[0] != v.FUNCTION) or v.NOTHING,
            slots,
            tuple(fields),
            exists=True,
            variables=self.variables_in(slots or tuple(fields)),
        )

    @cached
    def methods(self, cls: str) -> dict[str, str]:
        """By name, inherited ones included, without properties."""
        found: dict[str, str] = {}
        for one in reversed(self.ancestry(cls)):
            for name, symbol in self.functions_in(one):
                if not self.scope(symbol).flags & ir.ACCESSOR:
                    found[name] = symbol
        return found

    def functions_in(self, symbol: str) -> Iterator[tuple[str, str]]:
        path = v.path_of(symbol)
        for name, bindings in self.every_binding(symbol).items():
            for binding in bindings:
                if binding[0] == ir.DEFINED:
                    inner = intern(f"{path}::{binding[1]}")
                    if self.scope(inner).kind == ir.FUNCTION:
                        yield name, inner


def _is_package(module: str) -> bool:
    return module.rpartition("/")[2] == "__init__.py"
