"""What lower layers need from the outside, without knowing who provides it.

The records are named tuples, since a hook loads these: importing dataclasses takes a fifth of
its time.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from repobrain.model.results.events import Event

Json = dict[str, Any]
Emit = Callable[[Event], None]


class Origin(NamedTuple):
    """Who is calling: recorded with everything that they store."""

    tool: str = "cli"
    session: str = ""
    is_model: bool = False  # a model makes the calls, over MCP


class Endpoint(NamedTuple):
    """An OpenAI-compatible endpoint that the user set up."""

    url: str
    model: str
    key: str = ""

    def __repr__(self) -> str:
        return f"Endpoint({self.url!r}, {self.model!r})"  # without the key


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str  # JSON, if the model got it right
    extra_content: Json | None = None  # Gemini's signature, which it must be sent back


class Reply(NamedTuple):
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    tokens: int = 0  # prompt and reply together


class ChatModel(Protocol):
    def chat(
        self, messages: Sequence[Json], tools: Sequence[Json] = (), max_tokens: int = 800
    ) -> Reply:
        """One completion, in OpenAI's message format. Raises ModelError."""


class Progress(Protocol):
    """Where long work reports."""

    def step(self, stage: str, done: int, total: int) -> None:
        """`total` is 0 while it is unknown."""

    def notice(self, text: str) -> None:
        """Something that the user should read."""


class Silent:
    def step(self, stage: str, done: int, total: int) -> None:
        pass

    def notice(self, text: str) -> None:
        pass
