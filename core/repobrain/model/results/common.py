"""The parts that results share, and the name that ties a tool to its result."""

from __future__ import annotations

from typing import Generic, NotRequired, TypedDict, TypeVar


class Result(TypedDict):
    """What every result may hold."""

    notices: NotRequired[list[str]]
    preface: NotRequired[str]  # the notice that must open the answer
    queries: NotRequired[list[str]]  # the Cypher that ran


ResultT = TypeVar("ResultT", bound=Result)


class ToolName(str, Generic[ResultT]):
    """A tool's name. Its declaration must return this result, and a call by it gives one."""


class BriefNode(TypedDict):
    """A node as a path or a citation shows it. Which keys it has depends on its kind."""

    id: str
    kind: str
    label: str
    url: NotRequired[str | None]
    name: NotRequired[str]
    qname: NotRequired[str]
    path: NotRequired[str]
    line: NotRequired[int]
    login: NotRequired[str | None]
    number: NotRequired[int]
    title: NotRequired[str]
    sha: NotRequired[str]
    repo: NotRequired[str]  # its member of a workspace, in a result that spans several


class Node(BriefNode, total=False):
    """With the rest of what its kind shows (see `model.kinds`)."""

    local: str
    parent: str
    end_line: int
    spelled_on: list[int]  # all the lines on which it spells the name that was asked about
    test: bool
    test_id: str
    type: str
    method: str
    pattern: str
    alias: str
    handler: str
    language: str
    bot: bool
    last_active: int
    subject: str
    body: str
    state: str
    time: int
    date: str | None
    size: int
    files: int
    sweeping: bool


class Edge(TypedDict):
    source: str
    type: str
    target: str
    how: NotRequired[str]
    line: NotRequired[int]


class Chain(TypedDict):
    """A path through the graph, which proves part of an answer."""

    nodes: list[BriefNode]
    edges: list[Edge]
