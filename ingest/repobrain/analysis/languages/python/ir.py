"""The compact form of a file that inference runs on. All of it can be marshalled.

An expression is None (nothing of interest), a name, or a tuple that starts with an operation.
"""

from __future__ import annotations

import marshal
import zlib
from typing import Any, Final, NamedTuple

Expression = Any
Binding = tuple[Any, ...]
Dotted = tuple[str, ...]

CONSTANT: Final = 0  # a string, a number, or a container of those
ATTRIBUTE: Final = 1  # owner, name
CALL: Final = 2  # callee, positional arguments, (keyword, argument) pairs, line
SPREAD: Final = 3  # operand of `*` or `**`
INDEX: Final = 4  # owner, index, position (an int, SLICE or None)
OPERATOR: Final = 5  # special method, reflected method, left, right
EITHER: Final = 6  # alternatives
SEQUENCE: Final = 7  # expressions; the last gives the value
WRAP: Final = 8  # a wrapper tag from `values`, content
LAMBDA: Final = 9  # parameter names, body
ASSIGN: Final = 10  # target, value, whether it replaces the earlier value
UNPACK: Final = 11  # targets (only as a target)
DELETE: Final = 12  # target
ITERATE: Final = 13  # operand, whether async
ENTER: Final = 14  # operand, whether async
SPECIAL: Final = 15  # special methods (the first that exists is called), operand
INSTANCE_OF: Final = 16  # classes, as in an annotation
GETATTR: Final = 17  # owner, the name's prefix, its suffix (None if the prefix is all of it)
RETURN: Final = 18  # value
RAISE: Final = 19  # exception
# Key, decorators, (parameter, default or example) pairs, bases, whether it replaces.
DEFINE: Final = 20
IMPORT: Final = 21  # name, binding, whether it replaces the earlier value
FORWARD: Final = 22  # a CALL by which a decorator's wrapper passes its arguments on
NAMED_TUPLE: Final = 23  # field names
METADATA: Final = 24  # a call in `Annotated[…]`

PLAIN: Final = (CONSTANT,)
SLICE: Final = "slice"
GLOBALS: Final = "globals()"  # as the owner in a GETATTR

# Bindings: what a scope says about a name.
DEFINED: Final = 0  # key
IMPORTED: Final = 1  # level, module, name ("" for the module itself)
VARIABLE: Final = 2
ALIAS: Final = 3  # dotted name; comes with a VARIABLE
FIELD: Final = 4  # set on instances of the class

MODULE: Final = 0
CLASS: Final = 1
FUNCTION: Final = 2

# Flags of a scope.
STATIC: Final = 1
CLASS_METHOD: Final = 2
GETTER: Final = 4
SETTER: Final = 8
DELETER: Final = 16
DECORATED: Final = 32  # by something that may replace it
GENERATOR: Final = 64
CALLS_SUPER: Final = 128  # a method that extends the one that it overrides
AUTOUSE: Final = 256
RECORD: Final = 512  # a class whose constructor is made from its fields
TEST: Final = 1024
METHOD: Final = 2048
SETS_ATTRIBUTES: Final = 4096  # under computed names
IN_TESTS: Final = 8192  # a module of tests or of their helpers
ACCESSOR: Final = GETTER | SETTER | DELETER


class LoweredScope(NamedTuple):
    """What other code can know about a module, class or function without running inference.

    It holds no line numbers, so most edits leave it as it was.
    """

    kind: int
    name: str
    parent: str
    flags: int
    bindings: dict[str, tuple[Binding, ...]]  # "*" holds star imports
    positional: tuple[str, ...]  # parameters; of a RECORD, fields
    keyword_only: tuple[str, ...]
    star: str
    double_star: str
    returned: tuple[str, ...]  # parameters that it returns as they came
    fixture: str  # the name under which pytest offers it
    bases: tuple[Dotted, ...]
    metaclass: Dotted
    exports: tuple[str, ...] | None  # `__all__`
    plugins: tuple[str, ...]  # `pytest_plugins`
    variables: dict[str, str]  # for each name that has a node, its kind and key: "variable:A.x"


class Body(NamedTuple):
    """The code of one scope."""

    key: str
    line: int
    statements: list[tuple[int, Expression]]  # each with its line
    annotations: dict[str, Expression]  # of parameters
    fixtures: tuple[str, ...]  # that it asks for
    defines: dict[int, str]  # for each line that assigns one of the `variables`, that one


# A name in the code: the key of the scope that it is looked up in, the kind and key of what uses
# it ("" for the file), the name, its line, and `Link.how`.
Mention = tuple[str, str, Dotted, int, str]


class LoweredFile(NamedTuple):
    scopes: dict[str, LoweredScope]  # by key; the module's is ""
    imports: list[tuple[int, Binding]]  # each with its line
    lines: list[int]  # of each scope
    bodies: list[bytes]  # of each scope; marshalled, which takes a sixth of the memory
    mentions: bytes  # marshalled too


def pack(
    scopes: list[LoweredScope],
    bodies: list[Body],
    imports: list[tuple[int, Binding]],
    mentions: list[Mention],
) -> bytes:
    """`ParsedFile.facts`."""
    by_key = {body.key: tuple(scope) for scope, body in zip(scopes, bodies, strict=True)}
    code = [marshal.dumps(tuple(body)) for body in bodies]
    lines = [body.line for body in bodies]
    return zlib.compress(marshal.dumps((by_key, imports, lines, code, marshal.dumps(mentions))), 1)


def unpack(facts: bytes) -> LoweredFile:
    by_key, *rest = marshal.loads(zlib.decompress(facts))
    return LoweredFile({key: LoweredScope._make(fields) for key, fields in by_key.items()}, *rest)
