"""What the hooks ask of the service, and what they are told to say."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypedDict

from repobrain.model.results.common import Result, ToolName

# What can be switched off. `callers` is the part of `edit` that follows one.
Hint = Literal["digest", "prompt", "edit", "callers"]
HINTS: tuple[Hint, ...] = ("digest", "prompt", "edit", "callers")


class ToolEdit(NamedTuple):
    """What a tool does to one file, as far as its payload tells."""

    path: str
    replacements: list[tuple[str, str, bool]]  # old text, new text, and whether everywhere
    before: str | None  # all of the file
    after: str | None


RemarkKind = Literal["memory", "decision", "fix", "revert", "caller", "request"]


class Remark(TypedDict):
    """One thing to say, and only once in a conversation."""

    kind: RemarkKind
    id: str  # of the memory, the decision, the commit, or the code that is left behind
    key: str  # the same for whatever would repeat it, and no text
    text: str


class Advice(Result):
    project: str  # its id
    remarks: list[Remark]
    text: str  # of a digest; other remarks are put together by the hook


DIGEST = ToolName[Advice]("memory_digest")
ADVISE_ON_PROMPT = ToolName[Advice]("advise_on_prompt")
ADVISE_ON_EDITS = ToolName[Advice]("advise_on_edits")
