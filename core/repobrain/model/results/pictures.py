"""What the window's tools return. viewer/types.d.ts is generated from it."""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict

from repobrain.model.results.ask import ToolStep
from repobrain.model.results.common import Edge, Result, ToolName


class PartFace(TypedDict):
    """What a card of the map says under its name."""

    purpose: str
    names: str
    size: str


class Card(TypedDict):
    """A node as the window draws it."""

    id: str
    kind: str
    label: str
    detail: NotRequired[str]
    status: NotRequired[str]  # of a memory or a decision; the next three are of a memory
    stale: NotRequired[bool]
    conflict: NotRequired[bool]
    scope: NotRequired[str]
    mark: NotRequired[Literal["changed", "gone", "broken", "doubtful"]]
    part: NotRequired[PartFace]
    project: NotRequired[str]  # the id of its member, where that is not the one shown


class Line(Edge, total=False):
    """An edge as the window draws it."""

    reason: str  # why a memory was replaced
    weight: float  # from 0 to 1, on an edge that sums up many
    node: str  # the id under which the panel describes it
    latent: bool  # it is drawn only while one of its ends is pointed at


class Picture(Result):
    nodes: list[Card]
    edges: list[Line]
    focus: NotRequired[str]
    omitted: NotRequired[int]  # how many neighbours were left out
    project: NotRequired[str]  # the id of the member that it is of, in a workspace
    moved: NotRequired[str]  # says so, if the focus was renamed or moved from what was asked for


class Column(TypedDict):
    title: str
    layer: str
    ids: list[str]


class Item(TypedDict):
    node: Card
    remark: str
    line: NotRequired[int]  # the one at which its source opens


class Section(TypedDict):
    title: str
    total: int
    items: list[Item]
    guessed: NotRequired[bool]  # it is folded away
    command: NotRequired[str]  # that runs them, for tests


class ProjectMap(Picture):
    columns: list[Column]
    counts: dict[str, int]
    title: str
    about: str
    blind_spots: list[str]
    sections: list[Section]


class PartUpkeep(TypedDict):
    expert: str  # the first of `experts`
    active: bool
    silo: bool
    recent: int  # commits in the project's last 90 days
    changed: str


class Colouring(Result):
    """What the map can be shown without, for a moment."""

    parts: dict[str, PartUpkeep]
    engine: Section


class Change(Picture):
    columns: list[Column]
    sections: list[Section]
    files: int  # how many differ from the last commit
    headline: str  # the verdict in a sentence
    verdict: str  # this and the next two are as `impact --diff` gives them
    checked: list[str]
    unchecked: list[str]
    warnings: list[str]
    blind_spots: list[str]


class NamedCode(TypedDict):
    id: str
    name: str


class Successor(TypedDict):
    id: str
    reason: str
    partly: bool


class Statement(TypedDict):
    """A memory, or a decision that the repository records."""

    node: Card
    text: str
    time: int
    author: str
    source: str  # a memory's tool, or a decision's origin
    place: str
    reason: str
    holder: str  # who has it, such as "Only you"
    about: list[NamedCode]
    successors: list[Successor]
    note: str
    conflicts: list[str]
    maybe_replaced_by: list[str]


class Timeline(Result):
    statements: list[Statement]


class SourceListing(Result):
    path: str
    file: str  # for an editor
    first_line: int
    span: list[int]  # the node's first and last line
    lines: list[list[tuple[str, str]]]  # each as runs of a style and its text
    cut: bool


class Stretch(TypedDict):
    """Lines in a row that one change wrote. It has no card if they are not committed."""

    line: int
    count: int
    node: Card | None
    author: str
    date: str


class Authorship(Result):
    stretches: list[Stretch]


class Cited(Card):
    text: str  # the words that an answer names it by


class Turn(TypedDict):
    question: str
    answer: str
    citations: list[Cited]
    steps: list[ToolStep]
    project: str  # the id of the one that answered


class Conversation(TypedDict):
    session: str
    title: str


class EarlierTurns(Result):
    turns: list[Turn]
    conversations: list[Conversation]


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
    reason: NotRequired[str]  # of a memory, as are the targets that it is about
    about: NotRequired[list[str]]


class DrawnKind(TypedDict):
    title: str
    layer: str
    symbol: bool


class WindowStart(Result):
    project: str
    name: str
    focus: str
    kinds: dict[str, DrawnKind]


class State(Result):
    id: str
    name: str
    path: str
    revision: str
    work: str  # changes with each save and each memory; "" unless it was asked for
    missing: bool  # its folder is gone


class DatedMemory(TypedDict):
    id: str
    said_at: float
    replaces: list[str]


class News(Result):
    memories: list[DatedMemory]


class FoundCards(Result):
    nodes: list[Card]


PICTURE_START = ToolName[WindowStart]("picture_start")
PICTURE_STATE = ToolName[State]("picture_state")
PICTURE_NEWS = ToolName[News]("picture_news")
PICTURE_OVERVIEW = ToolName[ProjectMap]("picture_overview")
PICTURE_AROUND = ToolName[Picture]("picture_around")
PICTURE_NODES = ToolName[Picture]("picture_nodes")
PICTURE_DETAIL = ToolName[Detail]("picture_detail")
PICTURE_FIND = ToolName[FoundCards]("picture_find")
PICTURE_COLOURING = ToolName[Colouring]("picture_colouring")
PICTURE_DECISIONS = ToolName[Timeline]("picture_decisions")
PICTURE_CHANGE = ToolName[Change]("picture_change")
PICTURE_SOURCE = ToolName[SourceListing]("picture_source")
PICTURE_BLAME = ToolName[Authorship]("picture_blame")
PICTURE_REPORT = ToolName[Result]("picture_report")
PICTURE_CONVERSATION = ToolName[EarlierTurns]("picture_conversation")
