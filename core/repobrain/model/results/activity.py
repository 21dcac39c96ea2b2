"""What `memory activity` and `memory hints` return."""

from __future__ import annotations

from typing import TypedDict

from repobrain.model.results.advice import Hint
from repobrain.model.results.common import Result, ToolName
from repobrain.model.results.memory import ShownMemory


class Injected(TypedDict):
    time: int
    tool: str
    session: str
    hint: Hint
    kind: str
    id: str
    text: str  # as it reads now; "" if it is gone


class Activity(Result):
    project: str
    captured: list[ShownMemory]
    injected: list[Injected]
    off: list[str]  # the hints that are switched off, and "capture"
    truncated: bool


class Switches(Result):
    off: list[Hint]


ACTIVITY = ToolName[Activity]("memory_activity")
