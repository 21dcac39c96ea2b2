"""Reading and setting attributes of inferred values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Final, NamedTuple

from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.inference.class_index import (
    HELD,
    NAMED,
    PASSED,
    ClassIndex,
)
from repobrain.analysis.languages.python.inference.frameworks import (
    CHAINING_BASES,
    CHAINING_METHODS,
    SETTINGS,
    TASK_METHODS,
)
from repobrain.analysis.languages.python.inference.index import ClassMember, Meaning
from repobrain.analysis.languages.python.values import NOTHING, OPAQUE, Value, Values
from repobrain.analysis.rounds import MAX_VALUES, Key, Write

MAX_GUESSES: Final = 8
MAX_DELEGATIONS: Final = 2
# That a call links to itself; more are reached through the method they override.
MAX_OVERRIDES: Final = 40
MAX_SPECIAL_OVERRIDES: Final = 6  # since an operator can stand in nearly every function
# The name of a method from an outside base; its class and name may follow.
INHERITED: Final = "<inherited>"
_BUILT_IN_METHODS: Final = frozenset(
    name for kind in (str, bytes, list, dict, set, int, type) for name in dir(kind)
) | {"read", "write", "close", "flush", "seek", "group", "groups"}
_OPERATORS: Final = frozenset(
    name for kind in (int, list) for name in dir(kind) if name[0] == "_"
) - {"__init__"}


class Arguments(NamedTuple):
    positional: Sequence[Values] = ()
    named: Sequence[tuple[str, Values]] = ()

    def first(self) -> Values:
        return self.positional[0] if self.positional else NOTHING

    def size(self) -> int:
        return sum(map(len, self.positional)) + sum(len(values) for _, values in self.named)

    def everything(self) -> Values:
        return NOTHING.union(*self.positional, *(values for _, values in self.named))


NO_ARGUMENTS: Final = Arguments()


def name_key(name: str) -> Key:
    """The fact that lists the methods with this name."""
    return (f"?{name[:2]}::", name)


def _are_relayed(name: str, overrides: Values) -> bool:
    return len(overrides) > (MAX_SPECIAL_OVERRIDES if name in _OPERATORS else MAX_OVERRIDES)


def _doubted(
    owners: Values, name: str, found: set[Value], getters: set[Value]
) -> tuple[set[Value], set[Value]]:
    """An object that may be from outside may answer to `write`, or in place of a `__getattr__`."""
    if all(owner[0] != v.OUTSIDE for owner in owners):
        return found, getters
    if name in _BUILT_IN_METHODS:
        return set(map(_in_doubt, found)), set(map(_in_doubt, getters))
    return found, {_in_doubt(each) if _is_fallback(each) else each for each in getters}


def _in_doubt(value: Value) -> Value:
    is_sure_method = value[0] == v.FUNCTION and value[2] is not None and not value[3]
    return (*value[:3], "inferred") if is_sure_method else value


def _is_fallback(getter: Value) -> bool:
    return bool(getter[0] == v.FUNCTION and getter[1].endswith(".__getattr__"))


class Attributes:
    """The state of one run of one scope."""

    def __init__(self, index: ClassIndex, symbol: str, read: Callable[[Key], Values]) -> None:
        self.index, self.symbol, self.read = index, symbol, read
        self.scope = index.scope(symbol)
        self.in_tests = index.in_tests(symbol)
        self.writes: set[Write] = set()
        self.links: dict[str, tuple[bool, int, str]] = {}  # target -> in doubt, line, how
        self.classes: dict[str, int] = {}  # that it instantiates or passes on -> line
        self.uses: dict[tuple[str, str], tuple[int, str]] = {}  # user, node id -> line, how
        self.user = ""  # the variable or the definition at hand, if not the scope itself
        self.unknown: set[tuple[int, str, bool]] = set()  # line, attribute, whether it is called
        self.answered: set[tuple[int, str]] = set()
        self.loose: set[Value] = set()  # what some caller passes for a parameter with no annotation
        self.cases: set[str] = set()  # classes with each of which this test runs in turn
        self.line = 0
        self.depth = 0
        self.specials: dict[tuple[object, ...], tuple[int, Values]] = {}  # first line, results
        self.attributes: dict[tuple[object, ...], tuple[int, Values]] = {}  # likewise
        self.is_heard = True  # whether anything will read what it writes

    def link(self, target: str, how: str, doubtful: bool) -> None:
        if self.user.startswith("variable:"):
            self.note_uses([f"function:{target}"], "holds")
        found, known = (doubtful, self.line, how), self.links.get(target)
        if known is None or found < known:
            self.links[target] = found

    def link_all(self, targets: Iterable[str], how: str) -> None:
        for target in targets:
            self.link(target, how, True)

    def note_uses(self, targets: Iterable[str], how: str) -> None:
        for target in targets:
            known = self.uses.get((self.user, target))
            found = (self.line, "holds" if self.user.startswith("variable:") else how)
            if known is None or found < known:
                self.uses[self.user, target] = found

    def use(self, cls: Value) -> None:
        if cls[0] == v.CLASS:
            if self.user:
                self.note_uses([f"class:{cls[1]}"], "class")
            self.classes[cls[1]] = min(self.line, self.classes.get(cls[1], self.line))

    def write(self, key: Key, values: Values, way: int) -> None:
        if values and self.is_heard and not (way == PASSED and values == OPAQUE):
            for value in self.index.kept(values, way, self.index.in_tests(key[0])):
                self.writes.add((key, value))

    def note_cases(self, values: Values) -> None:
        self.cases.update(value[1] for value in values if value[0] in (v.INSTANCE, v.CLASS))

    def widened(self, values: Values) -> Values:
        if not self.cases:
            return self.index.widened(values)
        cases = {one for one in values if one[0] <= v.OWN_CLASS and one[1] in self.cases}
        return self.index.widened(values - cases) | cases

    def meant(self, meaning: Meaning) -> Values:
        values = meaning.values
        for key in meaning.slots:
            values = values | self.read(key)
        return values

    def call(self, callees: Values, arguments: Arguments, how: str) -> Values:
        raise NotImplementedError

    def special(
        self, owners: Values, names: Sequence[str], arguments: Arguments = NO_ARGUMENTS
    ) -> Values:
        raise NotImplementedError

    def attribute(self, owners: Values, name: str) -> Values:
        """Asked again further down, it would add no link, as each keeps its first line."""
        question = (owners, name, self.user, self.depth, len(self.cases))
        known = self.attributes.get(question)
        if known is None or known[0] > self.line:
            known = self.attributes[question] = self.line, self._look_in(owners, name)
        return known[1]

    def _look_in(self, owners: Values, name: str) -> Values:
        found: set[Value] = set()
        getters: set[Value] = set()
        for owner in self.widened(owners):
            tag: int = owner[0]
            if tag <= v.OWN_CLASS:
                self._member(owner, name, found, getters)
            elif tag == v.OUTSIDE:
                is_named = owner[1] not in ("", INHERITED)
                if name.isupper() and (not is_named or owner[1].endswith(SETTINGS)):
                    self.guess_constant(name)
                found.add((v.OUTSIDE, f"{owner[1]}.{name}") if is_named else v.FOREIGN)
            elif tag == v.MODULE:
                found |= self._module_attribute(owner[1], name)
            elif tag == v.KEYWORD and owner[2] == name:
                found.add(owner[1])
            elif tag == v.FUNCTION:
                found |= self.read((owner[1], f"@{name}"))
                if name in TASK_METHODS and self.index.scope(owner[1]).flags & ir.DECORATED:
                    found.add((v.FUNCTION, owner[1], None, "task"))
            elif tag == v.POSSIBLE:
                member = self.index.member(owner[1][1], name)
                self._take(member, owner[1], "inferred", found, getters)
            elif tag == v.SIGNAL:
                found.add((v.SIGNAL, owner[1], name))
            elif tag == v.SUPER:
                member = self.index.member_after(owner[2][1], name, owner[1])
                self._take(member, owner[2], "", found, getters)
                if not member.exists:
                    self._beyond_super(owner, name, found, getters)
        if len(owners) > 1:
            found, getters = _doubted(owners, name, found, getters)
        return self._with_getters(name, found, getters) if getters else frozenset(found)

    def _with_getters(self, name: str, found: set[Value], getters: set[Value]) -> Values:
        found |= self.call(frozenset(getters), NO_ARGUMENTS, "property")
        delegates = {value for value in found if value[0] == v.DELEGATE}
        found -= delegates
        if delegates and self.depth < MAX_DELEGATIONS:
            self.depth += 1
            found |= self.attribute(frozenset(value[1] for value in delegates), name)
            self.depth -= 1
        return frozenset(found)

    def _module_attribute(self, module: str, name: str) -> Values:
        meaning = self.index.name_in(f"{module}::", name)
        if any(meaning):
            if meaning.slots:
                self.note_uses(self.index.variables_in(meaning.slots), "read")
            return self.meant(meaning)
        fallback = self.index.name_in(f"{module}::", "__getattr__").values
        return self.call(fallback, NO_ARGUMENTS, "special")

    def _member(self, owner: Value, name: str, found: set[Value], getters: set[Value]) -> None:
        tag, cls = owner
        if name == "__class__":
            found |= v.classes_of(frozenset([owner]))
            return
        member = self.index.member(cls, name)
        if tag == v.CLASS and member.functions:
            self.use(owner)
        self._take(member, owner, "", found, getters)
        is_exact = tag in (v.INSTANCE, v.CLASS)
        if member.exists:
            if not is_exact:
                self._overrides(owner, name, found, getters)
            if tag == v.KIND_OF and member.functions and self.index.is_protocol(cls):
                self._link_namesakes(name, called=True)  # what fits a protocol need not extend it
            return
        found |= self.read((cls, f"@{name}"))
        if name.isupper():
            self.guess_constant(name)
        if tag >= v.CLASS and (metaclass := self.index.metaclass(cls)):
            self._take(
                self.index.member(metaclass, name), (v.INSTANCE, metaclass), "", found, getters
            )
        outside = self.index.outside_bases(cls)
        if not is_exact:
            self._from_subclasses(owner, name, found, getters)
        for symbol, flags in (
            self.index.member(cls, "__getattr__").functions if tag <= v.SELF else ()
        ):
            # Where attributes are also set under computed names, this one may well be there.
            may_exist = flags & ir.SETS_ATTRIBUTES or self.index.member(cls, "__setattr__").exists
            getters.add((v.FUNCTION, symbol, owner, "inferred" if may_exist else ""))
        if name in CHAINING_METHODS and any(base.endswith(CHAINING_BASES) for base in outside):
            found.add((v.RESULT, (v.KIND_OF, cls)))
        elif outside:
            is_inert = not self.index.hooks_of(cls, name)
            found.add(v.FOREIGN if is_inert else (v.OUTSIDE, INHERITED, cls, name))

    def _from_subclasses(
        self, owner: Value, name: str, found: set[Value], getters: set[Value]
    ) -> None:
        """An attribute that the declared class lacks. If one subclass has it, that is the one."""
        tag = v.KIND_OF if owner[0] <= v.SELF else v.SUBCLASS
        providers: dict[ClassMember, str] = {}
        for subclass in sorted(self._subclasses(owner[1]), key=self.index.generality):
            if (member := self.index.member(subclass, name)).exists:
                providers.setdefault(member, subclass)
        is_sure = len(providers) == 1 and not self.index.hooks(owner[1])
        given: set[Value] = set()
        for member, subclass in providers.items():
            self._take(member, (tag, subclass), "" if is_sure else "override", given, getters)
        found |= given
        if owner[0] == v.SELF and self.scope.flags & ir.TEST:
            self.note_cases(frozenset(given))

    def _subclasses(self, cls: str) -> list[str]:
        found = self.read((cls, "subclasses"))
        return [value[1] for value in found] if len(found) < MAX_VALUES else []

    def _beyond_super(
        self, owner: Value, name: str, found: set[Value], getters: set[Value]
    ) -> None:
        """A mixin's `super()` leads to whatever its subclasses put behind it."""
        cls = owner[1]
        if self.index.outside_bases(cls):
            found.add((v.OUTSIDE, INHERITED) if self.index.has_active_base(cls) else v.FOREIGN)
        elif not self.index.bases(cls)[0]:
            for subclass in self._subclasses(cls):
                self._take(
                    self.index.member_after(subclass, name, cls),
                    owner[2],
                    "override",
                    found,
                    getters,
                )

    def _take(
        self, member: ClassMember, owner: Value, doubt: str, found: set[Value], getters: set[Value]
    ) -> None:
        is_property = False
        for symbol, flags in member.functions:
            is_property |= bool(flags & ir.GETTER)
            self._bind(symbol, flags, owner, doubt, found, getters)
        found |= member.values
        if member.variables:
            self.note_uses(member.variables, "read")
        for key in member.class_slots:
            for value in self.read(key):
                self._class_value(value, owner, doubt, found, getters)
        if owner[0] <= v.SELF and not is_property:
            for key in member.instance_slots:
                found |= self.read(key)

    def _overrides(self, owner: Value, name: str, found: set[Value], getters: set[Value]) -> None:
        overrides = self.read((owner[1], f"^{name}"))
        if owner[0] == v.SELF and self.scope.flags & ir.TEST:
            self.note_cases(overrides)
        is_relayed = _are_relayed(name, overrides) and self.index.can_relay(owner[1], name)
        for value in self.index.other_than_methods(overrides) if is_relayed else overrides:
            if value[0] == v.FUNCTION and value[2] is None:
                flags = self.index.scope(value[1]).flags
                self._bind(value[1], flags, owner, "override", found, getters)
            else:
                found.add(value)

    def relay(self) -> None:
        """Links a method to the overrides that are too many for each of its callers to list."""
        overrides = self.read((self.index.parent(self.symbol), f"^{self.scope.name}"))
        if _are_relayed(self.scope.name, overrides):
            methods = overrides - self.index.other_than_methods(overrides)
            self.link_all((method[1] for method in methods), "override")

    def _bind(
        self,
        symbol: str,
        flags: int,
        owner: Value,
        doubt: str,
        found: set[Value],
        getters: set[Value],
    ) -> None:
        is_instance = owner[0] <= v.SELF
        if flags & ir.ACCESSOR:
            if flags & ir.GETTER and (is_instance or flags & (ir.DECORATED | ir.CLASS_METHOD)):
                getters.add((v.FUNCTION, symbol, owner, doubt))
        elif flags & ir.CLASS_METHOD:
            receiver = (owner[0] + v.TO_CLASS, owner[1]) if is_instance else owner
            found.add((v.FUNCTION, symbol, receiver, doubt))
        else:
            found.add(
                (
                    v.FUNCTION,
                    symbol,
                    owner if is_instance and not flags & ir.STATIC else None,
                    doubt,
                )
            )

    def _class_value(
        self, value: Value, owner: Value, doubt: str, found: set[Value], getters: set[Value]
    ) -> None:
        tag = value[0]
        if tag == v.FUNCTION and value[2] is None:
            flags = self.index.scope(value[1]).flags
            self._bind(value[1], flags, owner, value[3] or doubt, found, getters)
        elif tag == v.PROPERTY:
            self._bind(value[1], value[2], owner, doubt, found, getters)
        elif tag <= v.SELF and (methods := self.index.member(value[1], "__get__").functions):
            getters.update((v.FUNCTION, symbol, value, doubt) for symbol, _ in methods)
            if owner[0] > v.SELF:
                found.add(value)
        else:
            found.add(value)

    def set_attribute(
        self, owners: Values, name: str, values: Values, role: int = ir.SETTER
    ) -> None:
        """Also deletes one, given the role DELETER."""
        verb = "set" if role == ir.SETTER else "del"
        for owner in self.widened(owners):
            if owner[0] == v.MODULE:
                self.write(key := (f"{owner[1]}::", f".{name}"), values, HELD)
                self.note_uses(self.index.variables_in((key,)), "write")
            elif owner[0] == v.FUNCTION:
                self.write((owner[1], f"@{name}"), values, NAMED)
            if owner[0] > v.OWN_CLASS:
                continue
            member = self.index.member(owner[1], name)
            self.note_uses(member.variables, "write")
            if owner[0] >= v.CLASS:
                self.write(
                    member.class_slots[0] if member.class_slots else (owner[1], f"@{name}"),
                    values,
                    HELD,
                )
                continue
            setters = {symbol for symbol, flags in member.functions if flags & role}
            for value in (value for key in member.class_slots for value in self.read(key)):
                if value[0] == v.PROPERTY and value[2] == role:
                    setters.add(value[1])
                elif value[0] <= v.SELF:
                    method = "__set__" if role == ir.SETTER else "__delete__"
                    self.special(
                        frozenset([value]), (method,), Arguments([frozenset([owner]), values])
                    )
            bound = frozenset((v.FUNCTION, symbol, owner, "") for symbol in setters)
            self.call(bound, Arguments([values]), "property")
            self.special(frozenset([owner]), (f"__{verb}attr__",))
            slots = member.instance_slots or member.class_slots or [(owner[1], f"@{name}")]
            self.write(slots[0], values, HELD)
            if owner[0] == v.SELF:
                self.tell_ancestors(owner[1], name, values)

    def tell_ancestors(self, cls: str, name: str, values: Values) -> None:
        """A base's methods read what its subclasses store under the same name."""
        inside = values - OPAQUE
        for ancestor in self.index.ancestry(cls)[1:] if inside else ():
            if self.index.member(ancestor, name).exists:
                self.write((ancestor, f"^{name}"), inside, PASSED)

    def guess(self, name: str, called: bool) -> None:
        """Note an attribute of a receiver of which nothing is known."""
        if name.isupper():
            self.guess_constant(name)
        if name not in _BUILT_IN_METHODS:
            self.unknown.add((self.line, name, called))

    def guess_constant(self, name: str) -> None:
        """A name in capitals is seldom used twice, so its namesake is likely meant."""
        if len(found := self.read(name_key(f"{name} constant"))) <= MAX_GUESSES:
            for (target,) in found:
                self.uses.setdefault((self.user, target), (self.line, "name"))

    def link_guesses(self) -> None:
        """Link those to the methods of the same name, unless a loop's second pass knew better."""
        for line, name, called in self.unknown:
            self.line = line
            if (line, name) not in self.answered:
                self._link_namesakes(name, called)

    def _link_namesakes(self, name: str, called: bool) -> None:
        found = self.read(name_key(name))
        for tag, symbol in found if len(found) <= MAX_GUESSES else ():
            if tag == v.CLASS and called:
                constructors = self.index.member(symbol, "__init__").functions
                self.link_all((constructor for constructor, _ in constructors), "name")
            elif tag == v.PROPERTY or (tag == v.FUNCTION and called):
                self.link(symbol, "name", True)
