"""What a framework finds in one sketch. The language's resolver then looks up its references."""

from __future__ import annotations

import re
from typing import NamedTuple

from repobrain.analysis.routes.patterns import GAP
from repobrain.model.code import LinkType
from repobrain.model.routes import UNKNOWN, Endpoint, Mount, Request, Router, Template


class Reference(NamedTuple):
    """A class or a function as it is written, or the first of a class's members that exists."""

    name: str
    members: tuple[str, ...] = ()
    scope: str = ""  # where it is written
    router: str = ""  # if it is relative to the `Module` that this router is mounted in
    is_inflected: bool = False  # it was made from a lower-case word, so capitals may differ


class Served(NamedTuple):
    """A route. If its handler is not found, the class that should have it stands in."""

    endpoint: Endpoint
    handler: Reference
    around: tuple[Reference, ...] = ()


class Mounted(NamedTuple):
    """The routes that a function declares on the router that it is called on."""

    mount: Mount
    function: Reference


class Module(NamedTuple):
    """Where the controllers of a mounted router are."""

    router: str
    parent: str
    name: str


class Runs(NamedTuple):
    """A link that a convention makes."""

    type: LinkType
    source: str
    target: Reference
    line: int
    how: str


class Publishes(NamedTuple):
    source: str
    event: Reference
    line: int


class Subscribes(NamedTuple):
    event: Reference
    handler: Reference


class Delegates(NamedTuple):
    """A class that hands the calls which it does not know to another."""

    cls: str  # its full name
    to: str


Finding = (
    Endpoint | Mount | Router | Request
    | Served | Mounted | Module | Runs | Publishes | Subscribes | Delegates
)  # fmt: skip


def router_in(node_id: str) -> str:
    """The name of the router that a function or a class declares its routes on."""
    return f"routes of {node_id}"


def template_of(text: str) -> Template:
    return tuple(UNKNOWN if part == GAP else part for part in re.split(f"({GAP})", text) if part)
