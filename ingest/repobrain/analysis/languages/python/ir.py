"""The compact form of a file that inference runs on. All of it can be marshalled.

An expression is None (nothing of interest), a name, or a tuple that starts with an operation.
"""

from __future__ import annotations

import marshal
import zlib
from typing import Any, NamedTuple

Expression = Any
Binding = tuple[Any, ...]
Dotted = tuple[str, ...]

(
    CONSTANT,  # a string, a number, or a container of those
    ATTRIBUTE,  # owner, name
    CALL,  # callee, positional arguments, (keyword, argument) pairs, line
    SPREAD,  # operand of `*` or `**`
    INDEX,  # owner, index, position (an int, SLICE or None)
    OPERATOR,  # special method, reflected method, left, right
    EITHER,  # alternatives
    SEQUENCE,  # expressions; the last gives the value
    WRAP,  # a wrapper tag from `values`, content
    LAMBDA,  # parameter names, body
    ASSIGN,  # target, value, whether it replaces the earlier value
    UNPACK,  # targets (only as a target)
    DELETE,  # target
    ITERATE,  # operand, whether async
    ENTER,  # operand, whether async
    SPECIAL,  # special methods (the first that exists is called), operand
    INSTANCE_OF,  # classes, as in an annotation
    GETATTR,  # owner, the name's prefix, its suffix (None if the prefix is all of it)
    RETURN,  # value
    RAISE,  # exception
    DEFINE,  # key, decorators, (parameter, default or example) pairs, bases, whether it replaces
    IMPORT,  # name, binding, whether it replaces the earlier value
    FORWARD,  # a CALL by which a decorator's wrapper passes its arguments on
    NAMED_TUPLE,  # field names
    METADATA,  # a call in `Annotated[…]`
) = range(25)

PLAIN = (CONSTANT,)
SLICE = "slice"
GLOBALS = "globals()"  # as the owner in a GETATTR

# Bindings: what a scope says about a name.
(
    DEFINED,  # key
    IMPORTED,  # level, module, name ("" for the module itself)
    VARIABLE,
    ALIAS,  # dotted name; comes with a VARIABLE
    FIELD,  # set on instances of the class
) = range(5)

MODULE, CLASS, FUNCTION = range(3)

# Flags of a scope.
STATIC = 1
CLASS_METHOD = 2
GETTER = 4
SETTER = 8
DELETER = 16
DECORATED = 32  # by something that may replace it
GENERATOR = 64
CALLS_SUPER = 128  # a method that extends the one that it overrides
AUTOUSE = 256
RECORD = 512  # a class whose constructor is made from its fields
TEST = 1024
METHOD = 2048
SETS_ATTRIBUTES = 4096  # under computed names
IN_TESTS = 8192  # a module of tests or of their helpers
ACCESSOR = GETTER | SETTER | DELETER


class Scope(NamedTuple):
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


class File(NamedTuple):
    scopes: dict[str, Scope]  # by key; the module's is ""
    imports: list[tuple[int, Binding]]  # each with its line
    lines: list[int]  # of each scope
    bodies: list[bytes]  # of each scope; marshalled, which takes a sixth of the memory
    mentions: bytes  # marshalled too


def pack(
    scopes: list[Scope],
    bodies: list[Body],
    imports: list[tuple[int, Binding]],
    mentions: list[Mention],
) -> bytes:
    """`ParsedFile.facts`."""
    by_key = {body.key: tuple(scope) for scope, body in zip(scopes, bodies, strict=True)}
    code = [marshal.dumps(tuple(body)) for body in bodies]
    lines = [body.line for body in bodies]
    return zlib.compress(marshal.dumps((by_key, imports, lines, code, marshal.dumps(mentions))), 1)


def unpack(facts: bytes) -> File:
    by_key, *rest = marshal.loads(zlib.decompress(facts))
    return File({key: Scope._make(fields) for key, fields in by_key.items()}, *rest)
