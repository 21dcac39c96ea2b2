"""What `why` and `decisions` return."""

from __future__ import annotations

from typing import Literal, final

from repobrain.model.results.common import Node, ToolName
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.memory import ShownMemory
from repobrain.model.results.questions import Answer, PastChange


class Cause(PastChange):
    sha: str
    subject: str


class LineCause(Cause):
    """A change that wrote some of the words on the lines that were asked about."""

    role: Literal["wrote", "edited", "began"]  # one that began them has none of today's words
    lines: list[int]  # as they are numbered today
    words: str  # what an edit put in
    share: float  # of today's words


@final
class Why(Answer):
    target: Node  # the definition around the lines, or the file
    first_line: int
    last_line: int
    excerpt: list[str]  # the lines, if they are few
    changes: list[LineCause]  # the one that wrote most comes first
    uncommitted_lines: list[int]
    memories: list[ShownMemory]
    decisions: list[ShownDecision]


class Removal(Cause):
    """The change that took a name or a file away."""

    what: Literal["definition", "file", "word"]
    name: str  # as it was spelled there
    path: str
    moved_to: str  # where a file went, if it was only renamed
    remains: list[str]  # files of code that still spell a word


@final
class Decisions(Answer):
    decisions: list[ShownDecision]


WHY = ToolName[Why]("why")
DECISIONS = ToolName[Decisions]("decisions")
LIMITS: dict[str, int] = {WHY: 5, DECISIONS: 50}
