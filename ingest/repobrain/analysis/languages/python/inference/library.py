"""What the built-in functions and containers, and a few of the standard library's, do."""

from __future__ import annotations

from typing import Final

from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.inference import frameworks
from repobrain.analysis.languages.python.inference.attributes import Arguments
from repobrain.analysis.languages.python.inference.calls import Calls
from repobrain.analysis.languages.python.values import NOTHING, OPAQUE, Values

_SPECIAL: Final = {
    "len": ("__len__",),
    "str": ("__str__", "__repr__"),
    "print": ("__str__", "__repr__"),
    "format": ("__format__", "__str__", "__repr__"),
    "bool": ("__bool__", "__len__"),
    **{n: (f"__{n}__",) for n in ("repr", "hash", "int", "float", "bytes", "abs", "round", "dir")},
}
_COLLECTORS: Final = frozenset(
    {"list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "collections.deque"}
    | {f"itertools.{name}" for name in ("chain", "islice", "cycle")}
)
_FILTERS: Final = frozenset({"filter", "itertools.takewhile", "itertools.dropwhile"})
_MAPPINGS: Final = frozenset({"dict", "collections.OrderedDict", "collections.ChainMap"})
_UNCHANGED: Final = frozenset(
    {"staticmethod", "classmethod", "functools.update_wrapper", "dataclasses.replace"}
    | {"weakref.proxy", "inspect.unwrap", "types.MappingProxyType"}
    | {f"asyncio.{name}" for name in ("run", "wait_for", "create_task", "ensure_future", "shield")}
)
_INSPECTORS: Final = frozenset(
    {"isinstance", "issubclass", "callable", "id", "vars", "setattr", "delattr", "range"}
)
CONTAINER_METHODS: Final = frozenset(
    {"get", "pop", "popleft", "setdefault", "values", "items", "keys", "copy", "popitem"}
)
# Methods of outside classes that their names alone identify.
BY_METHOD_NAME: Final = frozenset(
    {"enter_context", "enter_async_context", "enterContext", "assertRaises"}
)
MUTATORS: Final = frozenset(
    {"append", "add", "appendleft", "insert", "extend", "update", "setdefault", "put", "put_nowait"}
)


def from_container(owners: Values, method: str, arguments: Arguments) -> Values:
    """The result of one of the CONTAINER_METHODS."""
    if method == "copy":
        return frozenset(owner for owner in owners if owner[0] >= v.OUTSIDE)
    keys = frozenset(owner[1] for owner in owners if owner[0] == v.KEY)
    if method in ("keys", "values"):
        return v.wrap(v.ITEM, keys if method == "keys" else v.entries(owners))
    if method in ("items", "popitem"):
        pairs = v.wrap(v.POSITION, keys) | v.wrap(v.POSITION + 1, v.entries(owners))
        return v.wrap(v.ITEM, pairs) if method == "items" else pairs
    return (v.items(owners) - keys).union(v.entries(owners), *arguments.positional[1:])


def _properties(arguments: Arguments) -> Values:
    """The result of `property(…)`."""
    roles = {"fget": ir.GETTER, "fset": ir.SETTER, "fdel": ir.DELETER}
    accessors = [*zip(roles, arguments.positional, strict=False), *arguments.named]
    return frozenset(
        (v.PROPERTY, function[1], roles[role])
        for role, functions in accessors
        for function in functions
        if function[0] == v.FUNCTION and role in roles
    )


class Library(Calls):
    def added_by(self, method: str, arguments: Arguments) -> Values:
        """What one of the MUTATORS puts into its container."""
        last = arguments.positional[-1] if arguments.positional else NOTHING
        if method == "extend":
            return v.wrap(v.ITEM, self.iterate(last))
        if method == "update":
            return frozenset(value for value in last if value[0] >= v.ITEM)
        return v.wrap(v.ENTRY if method == "setdefault" else v.ITEM, last)

    def enter(self, managers: Values, is_async: bool) -> Values:
        a = "a" if is_async else ""
        self.special(managers, (f"__{a}exit__",))
        return self.special(managers, (f"__{a}enter__",)) | v.items(managers) | managers & OPAQUE

    def by_method_name(self, name: str, arguments: Arguments) -> Values:
        if name == "assertRaises":
            return self._expect_error(arguments, "exception")
        return self.enter(arguments.first(), "async" in name)

    def _expect_error(self, arguments: Arguments, attribute: str) -> Values:
        given = arguments.positional
        if len(given) > 1:
            self.call(given[1], Arguments(given[2:], arguments.named), "direct")
        return v.wrap(v.ITEM, v.wrap_keyword(attribute, v.instances_of(arguments.first()))) | OPAQUE

    def call_outside(self, name: str, arguments: Arguments) -> Values:
        if not name or name in _INSPECTORS:
            return OPAQUE
        if (known := self._known(name, arguments)) is not None:
            return known
        self.hand_over(arguments)
        # What comes back may hold what went in, so leave room for guesses by name.
        return NOTHING if any(one[0] <= v.SELF for one in arguments.everything()) else OPAQUE

    def _known(self, name: str, arguments: Arguments) -> Values | None:
        first, given = arguments.first(), arguments.positional
        if name in _SPECIAL:
            self.special(first, _SPECIAL[name])
            return OPAQUE
        if name in _COLLECTORS or name in _FILTERS:
            sources = given[1:] if name in _FILTERS else given
            found = self.iterate(NOTHING.union(*sources))
            self._apply(first if name in _FILTERS else dict(arguments.named).get("key"), found)
            return v.wrap(v.ITEM, found) | OPAQUE
        if name in ("min", "max", "any", "all", "sum", "random.choice"):
            found = self.iterate(first) if len(given) == 1 else NOTHING.union(*given)
            self._apply(dict(arguments.named).get("key"), found)
            return OPAQUE if name in ("any", "all") else found
        if name in ("next", "anext"):
            return v.items(first).union(self.special(first, (f"__{name}__",)), *given[1:])
        if name == "map":
            return v.wrap(v.ITEM, self._apply(first, self.iterate(NOTHING.union(*given[1:]))))
        if name == "enumerate":
            return v.wrap(v.ITEM, v.wrap(v.POSITION + 1, self.iterate(first)))
        if name in ("zip", "itertools.zip_longest", "itertools.product"):
            columns = [v.wrap(v.POSITION + n, self.iterate(one)) for n, one in enumerate(given)]
            return v.wrap(v.ITEM, NOTHING.union(*columns))
        if name == "itertools.chain.from_iterable":
            return v.wrap(v.ITEM, self.iterate(self.iterate(first)))
        if name in _MAPPINGS:
            found = v.entries(first) | v.at_position(v.items(first), 1)
            return v.wrap(v.ENTRY, found.union(*(one for _, one in arguments.named))) | OPAQUE
        if name == "collections.defaultdict":
            return v.wrap(v.ENTRY, self._apply(first, NOTHING)) | OPAQUE
        return self._about_objects(name, arguments)

    def _about_objects(self, name: str, arguments: Arguments) -> Values | None:
        first, given = arguments.first(), arguments.positional
        if name in _UNCHANGED:
            return first
        if name == "type":
            return self._new_class(given[1]) if len(given) == 3 else v.classes_of(first)
        if name == "object.__new__":
            return frozenset(
                (c[0] - v.TO_CLASS, c[1]) for c in first if v.CLASS <= c[0] <= v.OWN_CLASS
            )
        if name in ("copy.copy", "copy.deepcopy", "pickle.dumps", "pickle.dump", "pickle.loads"):
            return self._copied(name, first)
        if name in ("functools.partial", "functools.partialmethod"):
            return self._partial(arguments)
        if name == "property":
            return _properties(arguments)
        if name in ("dataclasses.field", "attr.ib", "attrs.field", "pydantic.Field"):
            return self._field_default(arguments)
        if name == "contextlib.closing":
            self.special(first, ("close",))
            return v.wrap(v.ITEM, first)
        if name in ("types.SimpleNamespace", "argparse.Namespace"):
            return OPAQUE.union(*(v.wrap_keyword(key, values) for key, values in arguments.named))
        if name.endswith((".TypeVar", ".ParamSpec")):
            return NOTHING
        if name == "functools.wraps":
            return OPAQUE
        if name in ("pytest.param", "pytest.raises"):
            return self._of_pytest(name, arguments)
        return self._of_framework(name, arguments)

    def _new_class(self, listed_bases: Values) -> Values:
        """For `type(name, bases, members)`. Its bases stand in for it."""
        bases = frozenset(base for base in v.items(listed_bases) if base[0] == v.CLASS)
        for _, base in bases:
            self.derive(base)
        return bases

    def _copied(self, name: str, originals: Values) -> Values:
        self.special(originals, (f"__{name[5:]}__", "__reduce_ex__", "__reduce__"), doubtful=True)
        for method in ("__getstate__", "__setstate__"):
            self.special(originals, (method,), doubtful=True)
        return originals

    def _partial(self, arguments: Arguments) -> Values:
        later = v.doubted(arguments.first(), "value")
        functions = frozenset(each for each in later if each[0] == v.FUNCTION)
        self.call(functions, Arguments(arguments.positional[1:], arguments.named), "value")
        return later

    def _field_default(self, arguments: Arguments) -> Values:
        options = dict(arguments.named)
        factory = options.get("default_factory") or options.get("factory", NOTHING)
        return self._apply(factory, NOTHING) | options.get("default", NOTHING)

    def _of_pytest(self, name: str, arguments: Arguments) -> Values:
        given = arguments.positional
        if name == "pytest.raises":
            return self._expect_error(arguments, "value")
        placed = [v.wrap(v.POSITION + place, one) for place, one in enumerate(given)]
        return arguments.first() if len(given) == 1 else NOTHING.union(*placed)

    def _of_framework(self, name: str, arguments: Arguments) -> Values | None:
        first = arguments.first()
        if name in frameworks.INJECTORS:
            return v.wrap(v.INJECTED, arguments.everything())
        if name in frameworks.SIGNAL_MAKERS and self.user:
            return frozenset([(v.SIGNAL, self.user.partition(":")[2], "")])
        if name.endswith(".from_queryset"):
            return first
        is_connected = name.startswith(frameworks.MODEL_SIGNALS) and name.endswith(".connect")
        if is_connected or name == frameworks.SIGNAL_RECEIVER:
            owners = [one for one in first | v.items(first) if one[0] == v.SIGNAL]
            senders = [one for one in dict(arguments.named).get("sender", ()) if one[0] == v.CLASS]
            connectors = frozenset((v.SIGNAL, one[1], "connect") for one in owners or senders)
            return self.call(connectors, arguments, "direct") if is_connected else connectors
        return None

    def _apply(self, functions: Values | None, argument: Values) -> Values:
        if not functions:
            return NOTHING
        return self.call(v.doubted(functions, "value"), Arguments([argument]), "direct")
