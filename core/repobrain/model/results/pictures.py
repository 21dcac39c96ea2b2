"""What the window's tools return. viewer/types.d.ts describes the same to the page."""

from __future__ import annotations

from typing import NotRequired, TypedDict

from repobrain.model.results.common import Edge, Result, ToolName


class Card(TypedDict):
    """A node as the window draws it."""

    id: str
    kind: str
    label: str
    detail: NotRequired[str]
    status: NotRequired[str]  # this and the next two: of a memory
    stale: NotRequired[bool]
    conflict: NotRequired[bool]


class Line(Edge, total=False):
    """An edge as the window draws it."""

    reason: str  # why a memory was replaced
    weight: float  # from 0 to 1, on an edge that sums up many


class Picture(Result):
    nodes: list[Card]
    edges: list[Line]
    focus: NotRequired[str]
    omitted: NotRequired[int]  # how many neighbours were left out


class Column(TypedDict):
    title: str
    layer: str
    ids: list[str]


class Overview(Picture):
    columns: list[Column]
    counts: dict[str, int]


class Item(TypedDict):
    node: Card
    remark: str


class Section(TypedDict):
    title: str
    total: int
    items: list[Item]


class Detail(Result):
    node: Card
    title: str
    facts: list[str]
    sections: list[Section]
    url: NotRequired[str | None]
    body: NotRequired[str | None]
    stale_reason: NotRequired[str | None]
    provenance: NotRequired[list[Item]]
    conflicts: NotRequired[list[Card]]


class DrawnKind(TypedDict):
    title: str
    layer: str
    symbol: bool


class Start(Result):
    project: str
    name: str
    focus: str
    kinds: dict[str, DrawnKind]


class State(Result):
    id: str
    name: str
    path: str
    revision: str


class DatedMemory(TypedDict):
    id: str
    said_at: float


class News(Result):
    memories: list[DatedMemory]


class Found(Result):
    nodes: list[Card]


PICTURE_START = ToolName[Start]("picture_start")
PICTURE_STATE = ToolName[State]("picture_state")
PICTURE_NEWS = ToolName[News]("picture_news")
PICTURE_OVERVIEW = ToolName[Overview]("picture_overview")
PICTURE_AROUND = ToolName[Picture]("picture_around")
PICTURE_NODES = ToolName[Picture]("picture_nodes")
PICTURE_DETAIL = ToolName[Detail]("picture_detail")
PICTURE_FIND = ToolName[Found]("picture_find")
