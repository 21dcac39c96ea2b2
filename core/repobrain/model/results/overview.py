"""What `overview` returns."""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict, final

from repobrain.model.results.common import BriefNode, Chain, Node, ToolName
from repobrain.model.results.questions import Answer, Expert

Role = Literal["code", "tests", "docs", "examples", "tooling", "vendored"]


class Quote(TypedDict):
    """The project's own words, and the file that they stand in."""

    text: str
    path: str


class Dependency(TypedDict):
    path: str  # of the other part
    files: int  # how many files of the part that depends need the other


class Part(Node):
    """A folder or a file. Together, the parts hold all of the code."""

    package: str  # the folder of the nearest manifest, "." at the root
    lines: int
    purpose: Quote | None
    names: list[BriefNode]  # the definitions that other code uses most
    contents: list[str]  # the names of a folder's largest folders and files
    depends_on: list[Dependency]
    used_by: list[Dependency]
    routes: int
    serves: list[str]  # how most of its routes and commands begin
    data: list[str]  # the names of the entities that it declares
    lately: Node | None  # the last commit that changed what it does
    experts: list[Expert]


class Entity(TypedDict):
    """A model or a table."""

    name: str
    path: str
    line: int
    refers_to: list[str]


class Package(TypedDict):
    """A folder with a manifest of its own."""

    path: str
    purpose: Quote | None


class Supporting(TypedDict):
    """The folders that hold one kind of thing beside the code, the largest first."""

    role: Role
    folders: list[str]
    files: int


class EntryPoint(Node):
    how: str  # such as "the command `flask`, by pyproject.toml"


class MemberLink(TypedDict):
    """What one member of a workspace needs of another."""

    repo: str
    packages: list[str]
    routes: list[str]  # the ids of those that it requests


class Member(TypedDict):
    repo: str
    folder: str
    about: Quote | None
    languages: dict[str, int]
    offers: list[str]  # packages
    routes: int
    needs: list[MemberLink]
    experts: list[Expert]


class UnservedRequest(TypedDict):
    repo: str
    request: str
    path: str
    line: int


@final
class Overview(Answer):
    folder: str  # "." for the whole project
    title: str
    about: Quote | None
    languages: dict[str, int]  # files of code, the commonest language first
    packages: list[Package]
    parts: list[Part]  # the weightiest first
    supporting: list[Supporting]
    entry_points: list[EntryPoint]
    routes: list[Node]
    data_model: list[Entity]
    request: Chain | None  # one route's way through the parts
    # Of a workspace, which has no parts:
    members: NotRequired[list[Member]]
    unserved: NotRequired[list[UnservedRequest]]
    uncalled: NotRequired[list[Node]]  # routes


OVERVIEW = ToolName[Overview]("overview")
OVERVIEW_LIMIT = 16
