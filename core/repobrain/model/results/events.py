"""What a tool reports while it works."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NotRequired, TypedDict

from repobrain.model.results.common import Chain


class NoticeEvent(TypedDict):
    type: Literal["notice"]
    text: str
    preface: NotRequired[bool]  # it must open the answer


class ProgressEvent(TypedDict):
    type: Literal["progress"]
    stage: str
    done: NotRequired[int]
    total: NotRequired[int]


class ToolCallEvent(TypedDict):
    type: Literal["tool_call"]
    name: str
    arguments: Mapping[str, object]


class ToolResultEvent(TypedDict):
    type: Literal["tool_result"]
    name: str
    paths: list[Chain]
    queries: list[str]
    result: NotRequired[Mapping[str, object]]
    error: NotRequired[str]


class MemberEvent(TypedDict):
    """The answer will come from another member of the workspace."""

    type: Literal["member"]
    id: str


class AnswerEvent(TypedDict):
    """`ask` extends it with the keys of its result."""

    type: Literal["answer"]


Event = NoticeEvent | ProgressEvent | ToolCallEvent | ToolResultEvent | MemberEvent | AnswerEvent
