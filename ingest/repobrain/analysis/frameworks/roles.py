"""The roles that a framework's calls and annotations play, in any language."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from repobrain.analysis.frameworks.findings import Finding
    from repobrain.analysis.frameworks.sketch import Declaration, Sketch
    from repobrain.model.routes import Endpoint

VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


class Declares(NamedTuple):
    """A call that declares a route. Each number is an argument's position."""

    methods: tuple[str, ...] = ()  # () for any
    path: int | None = 0  # None if the route has its router's path
    handler: int = -1  # the other arguments after the path run around it
    methods_at: int | None = None


class Groups(NamedTuple):
    """A call that makes a router inside another, and returns it or passes it to a function."""

    path: int | None = 0  # None if it adds no prefix
    is_open_ended: bool = False  # a route with no path of its own takes all that is under it


class Marks(NamedTuple):
    """An annotation that declares a route, or on a class gives a prefix."""

    methods: tuple[str, ...] = ()
    has_path: bool = True
    needs_method: bool = False  # without one it hands the rest of the path to what it returns


class Sends(NamedTuple):
    """A call that sends a request."""

    method: str = ""
    url: int = 0
    method_at: int | None = None
    receiver: str = ""  # a pattern for how its receiver is written; "^$" for none
    is_method_before: bool = False  # as in `client.get().uri(…)`


class Listens(NamedTuple):
    """A function that receives each message of its first parameter's type. All are patterns."""

    annotation: str = ""
    name: str = ""
    class_header: str = ""
    path: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Framework:
    """Calls and annotations go by their last name. A role that is left out is not played."""

    name: str
    languages: tuple[str, ...]
    # Patterns for a file's content and for its path. Other files cost nothing.
    signs: bytes = b""
    paths: str = ""
    only_in_tests: bool = False

    # Routes by calls.
    routers: tuple[str, ...] = ()  # the types of routers, and the functions that make one
    routes: Mapping[str, Declares] = field(default_factory=dict)
    groups: Mapping[str, Groups] = field(default_factory=dict)
    groups_by_function: tuple[str, ...] = ()  # those of them that pass the group to a function
    mounts: Mapping[str, int | None] = field(default_factory=dict)  # the position of the prefix
    middleware: tuple[str, ...] = ()
    chained: tuple[str, ...] = ()  # other calls that return their router
    sets_methods: str = ""  # a call before or after the one that declares a route
    sets_name: str = ""
    sets_handler: str = ""

    # Routes by annotations.
    annotations: Mapping[str, Marks] = field(default_factory=dict)
    path_labels: tuple[str, ...] = ("",)  # "" is an argument without a label
    method_label: str | None = None
    name_label: str | None = None
    # Rewrites a path of the framework's own spelling, given the function that it is declared on.
    respell: Callable[[Endpoint, Declaration], Endpoint] | None = None
    client_annotations: tuple[str, ...] = ()  # the routes of such a class are those it requests
    root_annotation: str = ""  # gives a prefix to the whole application

    # Requests.
    requests: Mapping[str, Sends] = field(default_factory=dict)
    request_helpers: str = "(?!)"  # a pattern for the tests' own wrappers; its group is a method
    names_route: str = "(?!)"  # a pattern for a call that gives a named route's URL

    # Dispatch.
    publishes: tuple[str, ...] = ()  # calls that send their first argument by its type
    listeners: tuple[Listens, ...] = ()
    runs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # on a class: its methods

    # Tests that are closures, all of which one function of their package runs.
    declares_tests: tuple[str, ...] = ()
    runs_tests: tuple[str, ...] = ()

    # For a notation of its own, such as Rails' `resources`, in a language that has sketches.
    read: Callable[[Sketch], Iterable[Finding]] | None = None
    # Likewise for one of the language's configuration files: its path, its text, and all paths.
    read_config: Callable[[str, str, Collection[str]], Iterable[Finding]] | None = None


def declared_by(spelling: Callable[[str], str], handler: int = -1) -> dict[str, Declares]:
    """A call for each of HTTP's methods, such as `str.title` spells it."""
    return {spelling(verb): Declares((verb,), handler=handler) for verb in VERBS}


def sent_by(spelling: Callable[[str], str], receiver: str = "") -> dict[str, Sends]:
    return {spelling(verb): Sends(verb, receiver=receiver) for verb in VERBS}


def verbs_in(words: Iterable[str]) -> tuple[str, ...]:
    """Those of HTTP's methods that are spelled, as by `"get"` or `http.MethodGet`."""
    last = (word.strip("\"'").rpartition(".")[2].rpartition("::")[2] for word in words)
    named = (word.removeprefix("Method").upper().removeprefix("METHOD_") for word in last)
    return tuple(dict.fromkeys(word for word in named if word in VERBS))
