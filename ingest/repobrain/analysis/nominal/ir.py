"""What Java and C# add to the evaluator's slots. Their expressions are in `forms.py`.

A type stands for its instances, and has static members among the others. A *scope* is the owner of
a file, a namespace's block or a type. Methods, types and variables may share a name, so each has a
spelling of its own: `size()`, ``List`1`` and `size`.
"""

from __future__ import annotations

from typing import NamedTuple

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import Expression

LIBRARY = f"{ir.LIBRARY}standard"  # in place of a path: the declarations of the standard library
FILE = "/"  # the outermost scope

# Aspects of a scope.
OUTER = "outer"
SELF = "self"
NAMESPACES = "namespaces"  # whose names it sees, innermost first
OPENS = "opens"  # the namespaces and types of which it imports all
FROM = "from "  # followed by a name: what that is imported from
# Of a type. PRIVATE and EXPLICIT stand in place of INSTANCE.
NAME = "name"
IS_STRUCT = "struct"  # or an enum, or a type parameter that must be one
IS_INTERFACE = "interface"
PRIVATE = "-"
EXPLICIT = "+"  # only reached through an interface
PREFIXES = "prefixes"  # the texts before its routes; also of a call that makes a group of them
IS_CLIENT = "client"  # its routes are those that it requests
# Of a variable.
TEXT = "text"
# Of a function or a call.
PARAMETER_NAMES = "parameters"
IS_VIRTUAL = "virtual"
CALL = "call"

# Spellings that no code has.
CONSTRUCTOR = "new()"
INDEXER = "this[]()"
SET_UP = "set up()"
EXTENSION = "this "  # followed by a method's spelling
GLOBAL_OPENS = "global using"
# Declared by each language's library.
ARRAY = "ArrayOf`1"
ELEMENT = "element_"  # what a loop gets

Text = tuple[str | Expression, ...]  # the pieces of a string


class Invocation(NamedTuple):
    callee: Expression
    arguments: tuple[Expression, ...]
    labels: tuple[str, ...]  # of named arguments, with "" for the others; or none at all
    types: tuple[Expression, ...]
    scope: str


def bare(spelling: str) -> str:
    return spelling.partition("`")[0].removesuffix("()")
