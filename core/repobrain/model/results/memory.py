"""What the memory tools and `setup` return. Times are seconds since the epoch."""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict, final

from repobrain.model.results.common import Chain, Result, ToolName
from repobrain.model.results.decisions import ShownDecision

Scope = Literal["global", "workspace", "project"]
SubjectState = Literal["fresh", "changed", "deleted"]


class Culprit(TypedDict):
    """The commit that made a memory stale."""

    sha: str
    subject: str


class ShownSubject(TypedDict):
    """Something that a memory is about, as it is in the reader's checkout."""

    id: str
    name: str
    state: SubjectState
    commit: Culprit | None


class HowFound(TypedDict):
    by: str  # "text", "meaning", "successor", "related", "newer" or "conflict"
    why: str


class Occasion(TypedDict):
    """One session in which a memory was said."""

    tool: str
    session: str
    author: str
    at: int
    quote: str


class ShownMemory(TypedDict):
    id: str
    text: str
    status: str  # "active" or "superseded"
    stale: bool
    stale_reason: str
    conflicts_with: list[str]
    maybe_replaced_by: list[str]  # newer memories that seem to be about the same thing
    scope: Scope
    said_at: int
    author: str
    tool: str
    session: str
    topic: str
    derived: bool
    about: list[ShownSubject]
    superseded_by: str | None
    reason: str  # why it was superseded or, while it is active, why it was decided
    rule: str
    record: str | None  # the path of its record in this checkout, if it was shared
    record_state: str  # as a decision's `state`
    found: NotRequired[HowFound]  # in `recall`
    history: NotRequired[list[ShownMemory]]  # in `recall`, if asked for
    overridden_by: NotRequired[str | None]  # in a listing, of a global memory
    sources: NotRequired[list[Occasion]]  # in `explain_memory`


class WithMemories(Result):
    memories: list[ShownMemory]


@final
class Remembered(Result):
    memory: ShownMemory
    superseded: list[ShownMemory]
    candidates: list[ShownMemory]
    nearest: list[ShownMemory]  # current memories, nearest first, for the caller to judge
    repeat: bool
    paths: list[str]  # of the record, if it was to be shared
    decisions: NotRequired[list[ShownDecision]]  # shared records on the same matter


@final
class Recalled(WithMemories):
    decisions: NotRequired[list[ShownDecision]]  # of the repository; the `recall` tool adds them
    close: bool  # False if all are only loosely related
    # For a model, while all are few: those that were not found, and likewise the shared records.
    other_memories: NotRequired[list[ShownMemory]]
    other_decisions: NotRequired[list[ShownDecision]]
    paths: list[Chain]
    revision: str | None
    truncated: bool


@final
class Listed(WithMemories):
    project: str
    total: int
    truncated: bool


class Revised(WithMemories):
    memory: NotRequired[ShownMemory]  # missing where a teammate's record was confirmed
    paths: NotRequired[list[str]]  # of the record that was confirmed


class Shared(WithMemories):
    paths: list[str]  # of the records, from the checkout's root


class Explained(WithMemories):
    memory: ShownMemory
    conflicts: list[ShownMemory]


class Erased(WithMemories):
    """`memories` are those that hold again."""

    forgotten: list[str]
    paths: list[str]  # of their records, which remain


class Exported(Result):
    memories: list[dict[str, object]]  # lines of the export format: see `memory.records`


class Imported(WithMemories):
    imported: int
    unchanged: int
    truncated: bool


class BackupFile(TypedDict):
    path: str
    time: int
    memories: int


class BackupList(Result):
    backups: list[BackupFile]


class Restored(Result):
    restored: int
    projects: int


class Captured(WithMemories):
    messages: int
    tool: str


class CaptureSwitched(Result):
    project: str
    capture: bool


class FileEdit(TypedDict):
    path: str
    diff: list[str]
    backup: str | None


class HostSetup(TypedDict):
    """What `setup` did for one AI tool, and the steps that it left to the user."""

    name: str
    title: str
    changes: list[FileEdit]
    steps: list[str]


class Setup(Result):
    tools: list[HostSetup]
    dry_run: bool
    removed: bool
    snippet: object  # settings for other MCP clients


REMEMBER = ToolName[Remembered]("remember")
RECALL = ToolName[Recalled]("recall")
LIST_MEMORIES = ToolName[Listed]("list_memories")
EXPLAIN_MEMORY = ToolName[Explained]("explain_memory")
REVISE_MEMORY = ToolName[Revised]("revise_memory")
CORRECT_MEMORY = ToolName[Revised]("correct_memory")
SHARE_MEMORIES = ToolName[Shared]("share_memories")
FORGET = ToolName[Erased]("forget")
EXPORT_MEMORIES = ToolName[Exported]("export_memories")
IMPORT_MEMORIES = ToolName[Imported]("import_memories")
LIST_BACKUPS = ToolName[BackupList]("list_backups")
RESTORE_BACKUPS = ToolName[Restored]("restore_backups")
CAPTURE = ToolName[Captured]("capture")
SWITCH_CAPTURE = ToolName[CaptureSwitched]("switch_capture")
