"""Places in a sketch, and what an expression there may be."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.routes import sketch
from repobrain.analysis.languages.python.routes.sketch import Expression, last_name

END = 1 << 40  # of any scope


class SketchFrame(NamedTuple):
    """A place in the code, with what its function was called with if that is known."""

    symbol: str
    position: int = END
    arguments: Mapping[str, Lazy] = MappingProxyType({})
    receiver: str = ""  # the class of `self`, if it is not the method's own
    calls: int = 0


class Lazy(NamedTuple):
    """An expression in its place. Most of its properties are a call's."""

    expression: Expression
    frame: SketchFrame

    @property
    def name(self) -> str:
        return last_name(self.expression)

    @property
    def is_call(self) -> bool:
        return is_call(self.expression)

    @property
    def callee(self) -> Lazy:
        return Lazy(self.expression[1], self.frame)

    @property
    def receiver(self) -> Lazy:
        """Of a method's call."""
        callee = self.expression[1]
        is_method = type(callee) is tuple and callee[0] == sketch.ATTRIBUTE
        return Lazy(callee[1] if is_method else None, self.frame)

    @property
    def positional(self) -> list[Lazy]:
        return [Lazy(one, self.frame) for one in self.expression[2]]

    @property
    def named(self) -> dict[str, Lazy]:
        return {name: Lazy(one, self.frame) for name, one in self.expression[3].items()}

    @property
    def line(self) -> int:
        return int(self.expression[4])

    def argument(self, place: int | None, *names: str) -> Lazy:
        if not self.is_call:
            return Lazy(None, self.frame)
        positional, named = self.expression[2:4]
        given = positional[place] if place is not None and place < len(positional) else None
        return Lazy(next((named[name] for name in names if name in named), given), self.frame)


class Text(NamedTuple):
    text: str  # with `GAP` for what is unknown, and a route's name between two `NAMED`
    constants: tuple[str, ...] = ()  # the ids of the variables that it is made from


class ListValue(NamedTuple):
    items: tuple[Lazy, ...]


class Defined(NamedTuple):
    """A function, a class, or a module."""

    tag: int  # of `values`
    symbol: str
    receiver: str = ""  # the class through which a method was reached


class Outside(NamedTuple):
    name: str  # dotted; it starts with "." if it is an attribute of something unknown


class Made(NamedTuple):
    """The result of calling a class, or anything from outside."""

    name: str  # the last name of what was called
    call: Lazy
    origin: str = ""  # the dotted name of the outside thing that was called, or the class's module
    cls: str = ""  # the repository's own class that was called
    variable: str = ""  # the id of the first variable to hold it

    @property
    def site(self) -> str:
        line, column = self.call.expression[4:]
        return f"at {v.path_of(self.call.frame.symbol)}:{line}:{column}"

    def argument(self, place: int | None, *names: str) -> Lazy:
        return self.call.argument(place, *names)


Value = Text | ListValue | Defined | Outside | Made


def is_call(expression: Expression) -> bool:
    return type(expression) is tuple and expression[0] == sketch.CALL
