"""What a language keeps of a file for the evaluator. All of it is plain data, for `marshal`.

An *expression* is a tuple that starts with a tag, in one of the forms of `forms.py`.

An *owner* is a variable or anything with members. Its *slots* hold lists of expressions. They hold
no line numbers, so that an edit changes only those slots whose meaning it changes.
"""

from __future__ import annotations

from typing import Any, NamedTuple

Expression = tuple[Any, ...]
# A string, with names in place of some of its parts. Two more kinds of part are
#   ("choice", TEXT, TEXT), and, for a parameter or one of its keys,
#   ("argument", FUNCTION, POSITION, KEY, DEFAULT TEXT, (ITS NAME, ITS EXPRESSION)).
Text = tuple[str | Expression, ...]
Slot = tuple[str, str]  # an owner, and one of the aspects below
Slots = dict[Slot, list[Any]]

UNKNOWN: Expression = ("either",)
OUTSIDE: Expression = ("outside",)  # a primitive, or something that the project does not define

MODULE = ""  # the owner whose static members are the exports
LIBRARY = "<library>/"  # starts the path of a file that describes an outside package
LOCAL = "/"  # in the name of every owner that is not at the top of its file

VALUE = "="
NARROWED = "instanceof"  # what a variable is tested to be
INSTANCE = "."  # followed by a member's name
STATIC = ":"  # likewise; also for the members of an object literal or a namespace
ANY_NAME = "*"  # in place of a name: what a computed one gives
CALLED = "()"  # in place of a name: call signatures
CONSTRUCTED = "new()"
BASES = "^"  # followed by INSTANCE or STATIC: where other members come from
IMPLEMENTS = "implements"
ALIAS = "alias"
BOUND = "bound"  # of a type parameter
TYPE_PARAMETERS = "<>"  # their owners
RETURNS = "returns"
SIGNATURE = "signature"  # not an expression, but a FunctionType
KEY = "key"  # not an expression, but the definition's key
NODE = "@"  # followed by an aspect: the id of the variable or type that declares that slot
TEXT = "$"  # followed by an aspect: its string, as a Text
RELAYS = "relays"  # of a function: the calls that may send one of its arguments as a URL
DECLARES = "declares"  # of a function: the routes whose paths are among its arguments
TOKEN = "token"  # of a provider: what it is registered under
MAKER = "maker"  # its class or factory
PROVIDED = "provided"  # what that gives


class FunctionType(NamedTuple):
    parameters: tuple[Expression, ...]
    required: int
    has_rest: bool


class LinkSite(NamedTuple):
    """A place that may make a link. Its action is one of these.

    call, decorate, new, render, pass, inherit, import, fixture
    get, set        of a member, for its accessors alone
    read, write     of a name or a member
    fill            of a member, by a literal that has its type
    declare         a member with this id
    type, bring     a name in an annotation, or in an import
    hold            the source is declared with the site (action, expression) that stands here
    hook, field     from a class to the member with this id, which a framework calls or reads
    inject          a framework calls this, or what is registered under it, for the source
    route           for the language's reader of routes
    """

    action: str
    source: str  # a node id
    line: int
    expression: Expression


class FileFacts(NamedTuple):
    slots: Slots
    sites: list[tuple[str, str, int, Expression]]
    names: list[tuple[str, str]]  # ".method", "get property", "field x" or a global, and its key


def either(*options: Expression) -> Expression:
    known = [option for option in options if option != UNKNOWN]
    return known[0] if len(known) == 1 else ("either", *known)
