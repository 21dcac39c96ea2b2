"""What `review` returns, and the task and notes that its agents leave for each other."""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict

from repobrain.model.results.common import BriefNode, Chain, ToolName
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.memory import ShownMemory
from repobrain.model.results.questions import (
    Answer,
    Caller,
    Elsewhere,
    Expert,
    Judgement,
    OpenIssue,
    PastChange,
)


class ChangedFile(TypedDict):
    path: str
    old_path: str
    status: str  # git's letter


class Before(TypedDict):
    """A function as it was before the change."""

    id: str
    signature: str
    lines: list[int]  # the first after its docstring, and the last


class ChangedFunction(BriefNode):
    status: str
    test: bool
    only_docs: bool
    signature: str | None  # None if it was removed
    before: Before | None
    graph_id: str | None  # its node in the checkout's graph


class Change(TypedDict):
    """The change under review."""

    number: int | None
    title: str
    base: str
    head: str
    files: list[ChangedFile]
    changed: list[ChangedFunction]


class Task(Change):
    authors: list[str]  # their names and addresses, in lower case
    login: str
    loose: list[str]  # the paths that no grammar reads, or that are edited outside definitions


class Note(TypedDict):
    agent: str
    text: str  # its findings in a sentence


class LeftBehind(TypedDict):
    """Code that calls, uses or requests what no longer fits it."""

    function: BriefNode  # a `ChangedFunction`, a route, or the file that held what it needs
    caller: BriefNode
    line: int
    certain: bool
    problem: str


class ImpactNote(Note, Judgement):
    functions: list[ChangedFunction]
    left_behind: list[LeftBehind]
    memories: list[ShownMemory]
    decisions: list[ShownDecision]
    untested: list[ChangedFunction]
    callers: list[Caller]
    tests: list[Caller]
    issues: list[OpenIssue]
    totals: dict[str, int]
    blind_spots: list[str]
    paths: NotRequired[list[Chain]]  # `Review` holds them itself


class Finding(TypedDict):
    """An earlier change to a function under review."""

    change: PastChange
    function: ChangedFunction


class Undone(Finding):
    lines: int
    removed: bool  # else rewritten
    example: str
    line: int
    named_in_comment: list[int]


class Background(Finding):
    same_topic: bool


class Relanded(TypedDict):
    """A revert that took away the lines which the change adds again."""

    change: PastChange
    lines: int
    example: str


class StaleMemory(ShownMemory):
    names: list[str]  # of its subjects that the change edits


class HistoryNote(Note):
    relanded: list[Relanded]
    undone: list[Undone]
    background: list[Background]
    memories: list[StaleMemory]
    decisions: list[ShownDecision]


class ReviewerNote(Note):
    reviewers: list[Expert]


class Written(TypedDict):
    comment: str  # in Markdown
    plain: str
    unverified: list[str]  # what a model named, for which its summary was left out


class Verdict(ReviewerNote, Written):
    """The reviewer's note as it is stored."""


class Posted(TypedDict):
    to: Literal["comment", "summary"]
    url: str | None


class Review(Answer, Change, Written, Judgement):
    task: str
    reviewers: list[Expert]
    notes: tuple[ImpactNote, HistoryNote, ReviewerNote]
    resumed: list[str]
    elsewhere: NotRequired[list[Elsewhere]]  # only in a workspace
    own_comment: NotRequired[str]  # there, the comment without a word on other members
    posted: NotRequired[Posted]


REVIEW = ToolName[Review]("review")
