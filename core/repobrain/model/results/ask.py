"""What `ask` returns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypedDict

from repobrain.model.results.common import BriefNode, ToolName
from repobrain.model.results.events import AnswerEvent
from repobrain.model.results.memory import ShownMemory
from repobrain.model.results.questions import Answer


class Citation(BriefNode):
    text: str  # the words of the answer that name it


class ToolStep(TypedDict):
    name: str
    arguments: Mapping[str, object]
    queries: list[str]


class Prose(Answer):
    """The answer, which is sent as an event before anything is stored."""

    answer: str
    unsure: bool  # it offers leads, and says that they are only leads
    citations: list[Citation]
    unverified: list[str]
    memories: list[ShownMemory]
    steps: list[ToolStep]
    model: str | None
    tokens: int


class ProseEvent(AnswerEvent, Prose):
    pass


class Asked(Prose):
    episode: str
    learned: list[ShownMemory]


ASK = ToolName[Asked]("ask")
