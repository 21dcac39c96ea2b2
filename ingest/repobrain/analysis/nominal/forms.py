"""The forms of expression that Java and C# add to the evaluator's, or have in place of its own."""

from __future__ import annotations

from typing import Literal

from repobrain.analysis.evaluator.forms import Owner, Position
from repobrain.analysis.evaluator.ir import Expression

Spellings = tuple[str, ...]

# Names.
Name = tuple[Literal["name"], Owner, Spellings]  # the nearest declaration, seen from that scope
Dot = tuple[Literal["dot"], Expression, Spellings]  # likewise, among an expression's members
Named = tuple[Literal["named"], Owner]  # a type declared here
Whole = tuple[Literal["whole"], str]  # a partial type, by its full name
Library = tuple[Literal["library"], str]  # a type of the language's own, by its spelling
Super = tuple[Literal["super"], Owner]

# Calls. The owner's CALL slot holds the `Invocation`.
Invoke = tuple[Literal["invoke"], Owner]
Expected = tuple[Literal["expected"], Owner, Position]  # the type that it wants of that argument
Constructors = tuple[Literal["constructors"], Expression]  # those of a type
Lambda = tuple[Literal["lambda"], Owner]  # with a SIGNATURE and RETURNS, like a function
Result = tuple[Literal["result"], Expression]  # what a function of that type returns

# Types.
# A tuple or an anonymous object, with the names of its items.
Record = tuple[Literal["record"], tuple[str, ...], *tuple[Expression, ...]]
Nullable = tuple[Literal["nullable"], Expression]  # `T?`, a type of its own if T is a struct
Sum = tuple[Literal["sum"], Expression, Expression]  # the result of arithmetic
Common = tuple[Literal["common"], *tuple[Expression, ...]]  # the type that all of them have
