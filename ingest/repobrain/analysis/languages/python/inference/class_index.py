"""Questions about classes and fixtures that build on the index."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Final

from repobrain.analysis.dependencies import dependency
from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.inference.dependencies import (
    FIXTURES,
    MAX_SMALL,
    SIZE,
    is_large,
    possible_fixtures,
)
from repobrain.analysis.languages.python.inference.index import (
    ProgramIndex,
    cached,
    cached_for_file,
)
from repobrain.analysis.languages.python.inference.modules import folder_of
from repobrain.analysis.languages.python.values import Value, Values

MAX_HOOKS: Final = 25

MAX_EXACT: Final = 6  # classes of one family that are told apart; more become their common base
# Outside bases that never call a subclass's own methods.
_PASSIVE_BASES: Final = (
    *("object", "Generic", "Protocol", "ABC", "NamedTuple", "TypedDict", "Enum", "Flag", "type"),
    *("Exception", "Error", "Warning", "TestCase", "ABCMeta", "str", "int", "float", "bytes"),
    *("tuple", "list", "set", "dict", "Dict", "List", "deque", "date", "time", "Decimal"),
    *("Number", "Real", "Integral", "Fraction"),
)
_ABSTRACT_CONTAINERS: Final = (
    *("Mapping", "Sequence", "Collection", "Iterable", "Iterator"),
    *(".Set", "MutableSet", "AbstractSet", "FrozenSet"),  # a ViewSet or a FormSet is none
)
# What the methods that those bring are written in terms of.
_MIXIN_METHODS: Final = {
    **dict.fromkeys(("get", "__contains__"), ("__getitem__",)),
    **dict.fromkeys(("items", "values", "keys"), ("__iter__", "__getitem__", "__len__")),
    **dict.fromkeys(("update", "setdefault", "reverse"), ("__getitem__", "__setitem__")),
    **dict.fromkeys(
        ("pop", "popitem", "remove", "clear"), ("__getitem__", "__delitem__", "discard")
    ),
    **dict.fromkeys(("append", "extend"), ("insert", "__len__")),
    **dict.fromkeys(("index", "count"), ("__getitem__",)),
    **dict.fromkeys(("__ior__", "__isub__", "__iadd__"), ("add", "discard", "insert")),
    **dict.fromkeys(("__and__", "__or__", "__sub__"), ("__init__", "__iter__", "__contains__")),
}
_NOT_HOOKS: Final = ("__init__", "__new__", "__repr__", "__enter__", "__exit__")
_SET_UP: Final = (
    *("setUp", "tearDown", "setUpClass", "tearDownClass", "asyncSetUp", "asyncTearDown"),
    *("setUpTestData", "setup_method", "teardown_method", "setup_class", "teardown_class"),
)
_MODULE_SET_UP: Final = (
    "setUpModule",
    "tearDownModule",
    "setup_module",
    "teardown_module",
    "setup_function",
    "teardown_function",
)
# How a value is being kept: as it is, in an attribute, or as an argument.
NAMED: Final = 0
HELD: Final = 1
PASSED: Final = 2


class ClassIndex(ProgramIndex):
    @cached
    def is_enumeration(self, cls: str) -> bool:
        return any(name.endswith(("Enum", "Flag")) for name in self.outside_bases(cls))

    @cached
    def is_protocol(self, cls: str) -> bool:
        return any(name.rpartition(".")[2] == "Protocol" for name in self.bases(cls)[1])

    def has_active_base(self, cls: str) -> bool:
        """Whether it extends an outside class that may call back into the repository."""
        inert = _PASSIVE_BASES + _ABSTRACT_CONTAINERS
        return not all(name.endswith(inert) for name in self.outside_bases(cls))

    @cached
    def hooks(self, cls: str) -> tuple[str, ...]:
        """The methods that an outside base class may call at any time."""
        if not self.has_active_base(cls):
            return ()
        likely = [s for name, s in self.methods(cls).items() if name not in _NOT_HOOKS]
        return tuple(likely if len(likely) <= MAX_HOOKS else self._extending(likely)[:MAX_HOOKS])

    @cached
    def hooks_of(self, cls: str, inherited: str) -> tuple[str, ...]:
        """The methods that one which comes from an outside base class most likely calls."""
        if hooks := self.hooks(cls):
            return tuple(self._extending(hooks)) or hooks
        return self.mixed_in(cls, inherited)

    def mixed_in(self, cls: str, inherited: str) -> tuple[str, ...]:
        """The methods behind one that an abstract container brings."""
        if inherited not in _MIXIN_METHODS:
            return ()
        if not any(name.endswith(_ABSTRACT_CONTAINERS) for name in self.outside_bases(cls)):
            return ()
        used = [self.member(cls, name) for name in _MIXIN_METHODS[inherited]]
        return tuple(symbol for member in used for symbol, _ in member.functions)

    @cached
    def interface(self, cls: str) -> tuple[str, ...]:
        """The methods that outside code may call on an instance which it was given."""
        if methods := self.member(cls, "__call__").functions:
            return tuple(symbol for symbol, _ in methods)
        # An object with many methods is data rather than a set of callbacks.
        self.used.update(dependency(one, SIZE) for one in self.ancestry(cls))
        if any(is_large(self.scope(one)) for one in self.ancestry(cls)):
            return ()
        public = tuple(symbol for name, symbol in self.methods(cls).items() if name[0] != "_")
        return public if len(public) <= MAX_SMALL else ()

    def _extending(self, methods: Iterable[str]) -> list[str]:
        return [symbol for symbol in methods if self.scope(symbol).flags & ir.CALLS_SUPER]

    @cached
    def can_relay(self, cls: str, name: str) -> bool:
        """Whether the class has a method of this name that knows of all the class's overrides."""
        return any(
            flags & ir.METHOD
            and self.scope(symbol).name == name
            and self.in_tests(symbol) == self.in_tests(cls)
            for symbol, flags in self.member(cls, name).functions
        )

    @cached_for_file
    def other_than_methods(self, values: Values) -> Values:
        return frozenset(one for one in values if one[0] != v.FUNCTION or one[2] is not None)

    def generality(self, cls: str) -> tuple[int, str]:
        """Sorts bases before their subclasses."""
        return len(self.ancestry(cls)), cls

    @cached
    def callbacks(self, cls: str) -> tuple[str, ...]:
        """The methods of a class in the tests that the code under test may call."""
        own = [one for one in self.ancestry(cls) if self.in_tests(one)]
        found = [symbol for one in own for _, symbol in self.functions_in(one)]
        if any(self.scope(symbol).flags & ir.TEST for symbol in found):
            return ()
        return tuple(found[:MAX_HOOKS])

    @cached
    def record_fields(self, cls: str) -> tuple[tuple[str, str], ...]:
        """The class and name of each parameter of a generated constructor."""
        order = reversed(self.ancestry(cls))
        owners = {name: one for one in order for name in self.scope(one).positional}
        return tuple((owner, name) for name, owner in owners.items())

    @cached_for_file
    def kept(self, values: Values, way: int, in_tests: bool) -> Values:
        """Values as code elsewhere sees them. Code under test never learns of the tests' own."""
        found = (self._kept(value, way, in_tests) for value in self.widened(values))
        return frozenset(value for value in found if value) or v.NOTHING

    @cached
    def _kept(self, value: Value, way: int, in_tests: bool) -> Value | None:
        tag = value[0]
        if tag >= v.ITEM:
            inner = self._kept(value[1], max(way, HELD), in_tests)
            return inner and (tag, inner, *value[2:])
        if tag <= v.OWN_CLASS:
            cls = value[1]
            if not in_tests and self.in_tests(cls):
                cls = next((one for one in self.ancestry(cls) if not self.in_tests(one)), None)
            return cls and (tag - 1 if tag in (v.SELF, v.OWN_CLASS) else tag, cls)
        if tag == v.FUNCTION:
            if not in_tests and self.in_tests(value[1]):
                return None
            receiver = value[2] and self._kept(value[2], way, in_tests)
            return (tag, value[1], receiver, value[3] or ("" if way == NAMED else "value"))
        if tag == v.DISPATCH:
            # A name with no fixed part may as well be that of plain data.
            owner = self._kept(value[1], way, in_tests) if way == NAMED or any(value[2:]) else None
            return owner and (tag, owner, *value[2:])
        if tag == v.OUTSIDE:
            return None if way == PASSED else v.FOREIGN
        return None if tag == v.SUPER else value

    def widened(self, values: Values) -> Values:
        return values if len(values) <= MAX_EXACT else self._widened(values)

    @cached_for_file
    def _widened(self, values: Values) -> Values:
        families: dict[tuple[int, str], list[Value]] = defaultdict(list)
        wrapped: dict[Value, set[Value]] = defaultdict(set)
        result = set()
        for value in values:
            if value[0] <= v.OWN_CLASS:
                tag = v.KIND_OF if value[0] <= v.SELF else v.SUBCLASS
                families[tag, self.ancestry(value[1])[-1]].append(value)
            elif value[0] >= v.ITEM:
                wrapped[value[0], *value[2:]].add(value[1])
            else:
                result.add(value)
        for (tag, *rest), inner in wrapped.items():
            result.update((tag, one, *rest) for one in self.widened(frozenset(inner)))
        for (tag, _), family in families.items():
            if len(family) <= MAX_EXACT:
                result.update(family)
                continue
            lines = [self.ancestry(cls) for cls in sorted(value[1] for value in family)]
            result.add((tag, next(one for one in lines[0] if all(one in line for line in lines))))
        return frozenset(result)

    @cached
    def fixtures_in(self, symbol: str) -> dict[str, str]:
        """The pytest fixtures that a module or class defines or imports, by name."""
        path, _, key = symbol.rpartition("::")
        self.used.add(dependency(symbol, FIXTURES))
        functions = []
        for name, binding in possible_fixtures(self.scopes(path), key):
            if binding[0] == ir.DEFINED:
                functions.append(f"{path}::{binding[1]}")
            elif name != "*":
                imported = self.imported(path, binding).values
                functions += sorted(one[1] for one in imported if one[0] == v.FUNCTION)
            elif module := self.module(path, *binding[1:3]):
                functions += [function for _, function in self.functions_in(f"{module}::")]
        return {name: function for function in functions if (name := self.scope(function).fixture)}

    @cached
    def fixtures_for(self, symbol: str) -> dict[str, list[str]]:
        """Those that code in a module or class can ask for; under each name, the nearest first."""
        path = v.path_of(symbol)
        places = [] if symbol.endswith("::") else list(self.ancestry(symbol))
        modules = list(dict.fromkeys([path, *self._conftests(folder_of(path))]))
        for module in list(modules):
            plugins = [self.module(module, 0, name) for name in self.scope(f"{module}::").plugins]
            modules += [plugin for plugin in plugins if plugin]
        found: dict[str, list[str]] = defaultdict(list)
        for place in places + [f"{module}::" for module in modules]:
            for name, fixture in self.fixtures_in(place).items():
                found[name].append(fixture)
        return dict(found)

    @cached
    def _conftests(self, folder: str) -> tuple[str, ...]:
        own = self.module_at(f"{folder}conftest")
        return (*filter(None, [own]), *(self._conftests(folder_of(folder)) if folder else ()))

    @cached
    def automatic_fixtures(self, symbol: str) -> tuple[str, ...]:
        offered = self.fixtures_for(symbol).values()
        return tuple(f[0] for f in offered if any(self.scope(s).flags & ir.AUTOUSE for s in f))

    @cached
    def set_up(self, symbol: str) -> tuple[str, ...]:
        """What a test runner calls around each test of a module or class."""
        module = f"{v.path_of(symbol)}::"
        found = [
            x[1]
            for n in _MODULE_SET_UP
            for x in self.name_in(module, n).values
            if x[0] == v.FUNCTION
        ]
        if symbol != module:
            found += [
                method for name in _SET_UP for method, _ in self.member(symbol, name).functions
            ]
        return tuple(found)
