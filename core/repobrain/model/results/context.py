"""What `context` and `embed` return."""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict, final

from repobrain.model.results.common import Node, Result, ToolName
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.memory import ShownMemory
from repobrain.model.results.questions import Answer, Entry, Expert, SearchHit


class Excerpt(TypedDict):
    first_line: int
    text: str


class Lead(Node):
    """Code or a test that bears on a task. A file's `local` is empty."""

    why: str
    score: float  # 1 for the best
    source: Excerpt | None  # of the first few


class RelatedChange(Entry):
    why: str
    revert: bool


@final
class TaskContext(Answer):
    task: str  # its first line
    budget: int  # the tokens that its text may take
    unsure: bool  # nothing matches it well, so the code is only a lead
    code: list[Lead]
    code_elsewhere: NotRequired[list[SearchHit]]  # in other members of a workspace
    changes: list[RelatedChange]
    memories: list[ShownMemory]
    decisions: list[ShownDecision]
    tests: list[Lead]
    experts: list[Expert]


class Embedded(Result):
    project: str
    model: str
    state: Literal["off", "no model", "filling", "complete"]
    folder: str | None  # the model's
    vectors: int  # how many of the code's `passages` have one
    passages: int
    memory_vectors: int
    memories: int


CONTEXT = ToolName[TaskContext]("context")
EMBED = ToolName[Embedded]("embed")
INDEX_LATER = ToolName[Result]("index_later")

BUDGET = 2000
LEAST_BUDGET = 200
CODE_LIMIT = 10
LONGEST_TASK = 50_000
