"""A file's calls and literals in no language's syntax, for the frameworks that it uses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from repobrain.analysis.routes.patterns import GAP
from repobrain.model.code import Kind


class Symbol(str):
    """Ruby's `:name`, where that means something else than the string."""


@dataclass(frozen=True, slots=True)
class Name:
    """A class, or a variable whose value is not known. A dot at its start makes it a full name."""

    text: str


@dataclass(slots=True, eq=False)
class Block:
    """A closure."""

    body: list[Call]  # its outermost calls


@dataclass(slots=True, eq=False)
class Call:
    """Also an annotation. `new X()` is a call of `new` on `X`, and `require` a function's."""

    name: str
    receiver: Term
    arguments: list[Term]
    options: dict[str, Term]  # the arguments with labels
    block: Block | None
    line: int
    holder: Declaration

    def argument(self, position: int | None, label: str = "") -> Term:
        if label in self.options:
            return self.options[label]
        is_given = position is not None and -len(self.arguments) <= position < len(self.arguments)
        return self.arguments[position or 0] if is_given else None

    def chain(self) -> list[Call]:
        """The calls of `a.b().c()`, from the first to this one."""
        calls = [self]
        while isinstance(inner := calls[-1].receiver, Call):
            calls.append(inner)
        return calls[::-1]

    @property
    def subject(self) -> str:
        """The name that its chain starts from, or ""."""
        receiver = self.chain()[0].receiver
        return receiver.text if isinstance(receiver, Name) else ""


# A string has a GAP for each part that is not known. None is not known at all.
Term: TypeAlias = "str | Name | Call | Block | list[Term] | dict[str | Name, Term] | None"


@dataclass(slots=True, eq=False)
class Declaration:
    """A definition, or the file itself."""

    id: str
    kind: Kind | None = None
    name: str = ""
    scope: str = ""  # the full name in which its names are looked up; a class's own
    line: int = 1
    header: str = ""
    comments: str = ""
    parent: Declaration | None = None
    is_public: bool = True
    annotations: list[Call] = field(default_factory=list)
    parameter_types: list[list[str]] = field(default_factory=list)  # with each one's alternatives
    value: Term = None  # of a variable, or what a function returns first


@dataclass(frozen=True, slots=True)
class Sketch:
    path: str
    is_test: bool
    body: list[Call]  # the outermost calls, in whatever definition
    calls: list[Call]  # all, each after those inside it
    declarations: list[Declaration]


def text_of(term: Term) -> str:
    return term if isinstance(term, str) else GAP


def items_of(term: Term) -> list[Term]:
    """A list's items, or else the term itself."""
    return term if isinstance(term, list) else [] if term is None else [term]


def words_of(term: Term) -> list[str]:
    """The strings and names in a list, or that stand alone."""
    return [
        each.text if isinstance(each, Name) else each
        for each in items_of(term)
        if isinstance(each, str | Name)
    ]


def table_of(term: Term) -> dict[str, Term]:
    """What a dictionary holds under strings."""
    pairs = term.items() if isinstance(term, dict) else ()
    return {key: value for key, value in pairs if isinstance(key, str)}


def blocks_of(call: Call) -> Iterator[Block]:
    """Those of its whole chain."""
    return (each.block for each in call.chain() if each.block)
