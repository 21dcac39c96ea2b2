"""What inference can know about a value. Each is a tuple that starts with one of these tags."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Final

Value = tuple[Any, ...]
Values = frozenset[Value]

# A symbol is "PATH::KEY"; a module's is "PATH::".
INSTANCE: Final = 0  # class: exactly that one
KIND_OF: Final = 1  # class: that one or a subclass
SELF: Final = 2  # class: the receiver of the method at hand
CLASS: Final = 3  # the classes of those three, in the same order
SUBCLASS: Final = 4
OWN_CLASS: Final = 5
FUNCTION: Final = 6  # symbol, receiver or None, why a call of it is in doubt or ""
MODULE: Final = 7  # path of a file, or of a folder with a closing "/"
OUTSIDE: Final = 8  # dotted name of something from outside the repository, or ""
SUPER: Final = 9  # class, receiver
PROPERTY: Final = 10  # symbol, the flag of its role
DISPATCH: Final = 11  # owner, prefix, suffix: any of its functions that is named so
TUPLE_CLASS: Final = 12  # the field names of a `namedtuple`
SIGNAL: Final = 13  # the variable that holds it, and the name of its method or ""
# The rest are wrappers. Each holds one value, so a list of two kinds of thing is two values.
ITEM: Final = 14  # what iteration gives
KEY: Final = 15
ENTRY: Final = 16  # a mapping's value
RESULT: Final = 17  # what a call gives
DELEGATE: Final = 18  # the object to which a `__getattr__` passes the question on
DESCRIBED: Final = 19  # what a type alias or a type variable stands for
POSSIBLE: Final = 20  # an instance that a constructor gives only in some cases
INJECTED: Final = 21  # what a framework is asked to call for a parameter
# An entry of `**kwargs` or an attribute of an outside object; its name comes third.
KEYWORD: Final = 22
POSITION: Final = 23  # the first of a tuple; POSITION + 1 is the second

TO_CLASS: Final = CLASS - INSTANCE
MAX_POSITIONS: Final = 6
MAX_WRAPPING: Final = 3

NOTHING: Final[Values] = frozenset()
FOREIGN: Final[Value] = (OUTSIDE, "")
OPAQUE: Final[Values] = frozenset([FOREIGN])


def path_of(symbol: str) -> str:
    return symbol.rpartition("::")[0]


def wrap(tag: int, values: Iterable[Value]) -> Values:
    return frozenset([(tag, value) for value in values if _fits(value)])


def wrap_keyword(name: str, values: Values) -> Values:
    return frozenset([(KEYWORD, value, name) for value in values if _fits(value)])


def _fits(value: Value) -> bool:
    for _ in range(MAX_WRAPPING):
        if value[0] < ITEM:
            return bool(value[0] != OUTSIDE)
        value = value[1]
    return False


def items(values: Values) -> Values:
    """What iterating over the built-in containers among them gives."""
    return frozenset([v[1] for v in values if v[0] in (ITEM, KEY) or v[0] >= POSITION])


def entries(values: Values) -> Values:
    return frozenset([v[1] for v in values if v[0] in (ENTRY, KEYWORD)])


def at_position(values: Values, position: int) -> Values:
    return frozenset([v[1] for v in values if v[0] in (ITEM, POSITION + position)])


def instances_of(values: Values) -> Values:
    """What an annotation that names these classes describes."""
    return frozenset(
        [
            (KIND_OF, value[1]) if value[0] != OUTSIDE else FOREIGN
            for value in values
            if CLASS <= value[0] <= OWN_CLASS or value[0] == OUTSIDE
        ]
        + [value[1] for value in values if value[0] == DESCRIBED]
    )


def classes_of(values: Values) -> Values:
    return frozenset([(value[0] + TO_CLASS, value[1]) for value in values if value[0] <= SELF])


def doubted(values: Values, why: str) -> Values:
    return frozenset(
        [(FUNCTION, v[1], v[2], why) if v[0] == FUNCTION and not v[3] else v for v in values]
    )
