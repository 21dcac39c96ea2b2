"""What a language says about routes and requests, in no framework's terms.

A resolver reports these records for each file whose links it returns. One linker joins them across
files and languages. A router or a constant is named by any string that is unique in the repository;
if that is a node's id, whatever is built from it also uses that node.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

RouteKind = Literal["http", "command", "task", "rpc", "graphql"]


class Slot(NamedTuple):
    """A part of a template that is not written out."""

    # "constant": the text of the `Constant` with this name, or unknown if there is none.
    # "route": the path of the route with this name, as `reverse` and `url_for` give it.
    kind: Literal["unknown", "constant", "route"]
    name: str = ""


UNKNOWN = Slot("unknown")

# f"{PREFIX}/items/{id}" is (Slot("constant", "variable:a.py::PREFIX"), "/items/", UNKNOWN).
Template = tuple[str | Slot, ...]


class Constant(NamedTuple):
    """A string that templates may name. Several with one name are alternatives."""

    name: str
    text: Template


class Router(NamedTuple):
    """An application, router, blueprint, controller or group of commands.

    It needs no record unless it has a prefix or a namespace. One that nothing mounts is a root.
    """

    name: str
    prefix: Template = ()
    namespace: str = ""  # goes before its routes' names, with its separator: "shop:", "auth."


class Mount(NamedTuple):
    """The routes of `child` are served by `parent`, under a prefix."""

    parent: str
    child: str
    prefix: Template = ()
    namespace: str = ""  # in place of the child's own
    replaces_prefix: bool = False  # the prefix stands in place of the child's own, not before it
    middleware: tuple[str, ...] = ()  # ids of what runs for the routes of this mount alone
    is_regex: bool = False


class Endpoint(NamedTuple):
    """One registration of a handler.

    An HTTP pattern spells parameters in any framework's way: `{id}`, `{rest:path}`, `<int:id>`,
    `:id`, `:id?`, `*`, `[id]`, `[...rest]`. A command's pattern is its words, and any other's its
    name.
    """

    router: str  # "" if it has none, so that the pattern is complete
    kind: RouteKind
    methods: tuple[str, ...]  # in upper case; () for any, and for commands and tasks
    pattern: Template
    handlers: tuple[str, ...]  # ids of nodes: the handler, then what else runs for this route alone
    line: int
    name: str = ""  # by which `Slot("route", ...)` finds it, without namespaces
    is_regex: bool = False
    ignores_case: bool = False
    takes_format: bool = False  # its URL may end in an extension such as `.json`


class Middleware(NamedTuple):
    """What runs for every route of a router, and of those mounted on it."""

    router: str
    handler: str  # a node's id
    prefix: Template = ()  # only for the routes under this path, within the router
    is_global: bool = False  # for every route of the application that the router is part of


class Request(NamedTuple):
    """A call that names a route: by its URL, by a command's words, or by a task's name."""

    source: str  # the id of the function or file that sends it
    kind: RouteKind
    method: str  # in upper case; "" if it is not known
    target: Template  # a scheme, a host and a query may be left in
    line: int
    router: str = ""  # the application or group that it is sent to, if that is known
    is_guess: bool = False  # it may be meant for another server, or may be no request at all
    is_sent: bool = True  # False where a route is only named, as in a link or a redirect


class Message(NamedTuple):
    """An event or a command that is sent to whatever listens for its type."""

    source: str  # the id of the function or file that sends it
    types: tuple[str, ...]  # the ids of its class, then of that one's bases
    line: int


class Listener(NamedTuple):
    type: str  # a class's id
    handler: str  # a function's id


class Declared(NamedTuple):
    """A definition that another language may name."""

    name: str  # in full
    node: str


class Naming(NamedTuple):
    """A link to what may be declared in another language."""

    type: Literal["CALLS", "MAY_CALL", "IMPORTS", "INHERITS", "USES"]
    source: str
    names: tuple[str, ...]  # the full names that it may mean, the likeliest first
    line: int
    how: str


class UnreadFramework(NamedTuple):
    """One that a manifest names, and whose calls into the project are not followed."""

    name: str
    extensions: tuple[str, ...]  # of the files that it may call


RouteFact = (
    Constant | Router | Mount | Endpoint | Middleware | Request
    | Message | Listener | Declared | Naming | UnreadFramework
)  # fmt: skip
