"""The forms of expression that every language shares. Each is a tuple that starts with its tag.

Types are expressions too: one stands for the values that have the type. Names are already looked
up, so scopes are gone. A language may add forms, and lists them in its evaluator's `handlers`.
"""

from __future__ import annotations

from typing import Any, Literal

from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.values import Value

Owner = str
Name = str
Position = int
Arguments = tuple[Expression, ...]
TypeArguments = tuple[Expression, ...]

# Names.
Ref = tuple[Literal["ref"], Owner]  # a variable
Global = tuple[Literal["global"], Name]
Import = tuple[Literal["import"], str]  # an ES module, by its specifier
Require = tuple[Literal["require"], str]
Declaration = tuple[Literal["function", "class", "object", "type", "getter", "setter"], Owner]
Known = tuple[Literal["known"], Value]  # one that is already worked out; never stored

# Operations.
Member = tuple[Literal["member"], Expression, Name]
Item = tuple[Literal["item"], Expression, Position | None]
Call = tuple[Literal["call"], Expression, Arguments | None, TypeArguments]  # None if not known
New = tuple[Literal["new"], Expression, Arguments, TypeArguments]
Await = tuple[Literal["await"], Expression]
Each = tuple[Literal["each"], Expression]  # what `for…of` gives
Either = tuple[Literal["either"], *tuple[Expression, ...]]
Weak = tuple[Literal["weak"], Expression]  # perhaps that
Tagged = tuple[Literal["tagged"], Expression, *tuple[Any, ...]]  # with notes on routes
# What is registered under a name, or under ("outside", string).
Provided = tuple[Literal["provided"], Expression]

# Types.
Container = tuple[Literal["promise", "array", "tuple", "map"], *tuple[Expression, ...]]
Shape = tuple[Literal["shape"], Owner]  # a value of an object type
Instance = tuple[Literal["instance"], Expression, TypeArguments]  # of the class or type so named
Variable = tuple[Literal["variable"], Owner]  # a type parameter
This = tuple[Literal["this"], Expression]  # that, unless the receiver is known better
Super = tuple[Literal["super"], Owner, str]  # with INSTANCE or STATIC
# The type that a callee declares for the argument at that position.
Expected = tuple[Literal["expected"], Expression, Position, Arguments]
Parameter = tuple[Literal["parameter"], Expression, Position]  # of a function type

# Where names and members are spread over files: see `namespaces.py`.
Namespace = tuple[Literal["namespace"], Name]  # its members are what any file has published in it
Declared = tuple[Literal["declared"], Expression, Name]  # a member itself, rather than its value
First = tuple[Literal["first"], *tuple[Expression, ...]]  # the first of them that names anything
