"""The tools that store, find, correct, erase, exchange and capture memories."""

from __future__ import annotations

from pydantic import Field

from repobrain.graph.context import Context
from repobrain.memory import admin, operations
from repobrain.memory.capture import conversation
from repobrain.memory.filters import Filter
from repobrain.memory.sharing import writing
from repobrain.model.results import memory as results
from repobrain.queries.decisions import questions as recorded
from repobrain.tools.tool import Input, Limit, Names, tool


class Remember(Input):
    text: str = Field(description="One self-contained fact or decision, with its subject and why.")
    about: Names = Field([], description="Functions, files or #PRs that it is about.")
    supersedes: Names = Field([], description="Ids of the memories or records that it replaces.")
    reason: str = Field("", description="Why it was decided.")
    topic: str = Field("", description="A key; a later memory with the same key replaces this.")
    personal: bool = Field(False, description="The user's own preference, for all projects.")
    workspace: bool = Field(False, description="It holds for all the workspace's repositories.")
    share: bool = Field(False, description="Only if the user asks: write it into the repository.")


@tool(results.REMEMBER, writes=True, mcp=True, viewer=True, model=("text",))
def remember(context: Context, arguments: Remember) -> results.Remembered:
    """Store a lasting decision, constraint, preference or hard-won fact about this project.
    What it plainly replaces is retired. If it outdates any of the `nearest` in the result,
    say so with revise_memory. Not for task progress or what the code already says."""
    result = operations.store_memory(
        context,
        arguments.text,
        about=arguments.about,
        supersedes=arguments.supersedes,
        reason=arguments.reason,
        topic=arguments.topic,
        personal=arguments.personal,
        workspace=arguments.workspace,
        share=arguments.share,
    )
    if result["memory"]["scope"] == "project" and not result["repeat"]:
        result["decisions"] = recorded.shared_beside(context, result)
    return result


class Recall(Input):
    question: str = Field(description="A question, or a few words about the task.")
    history: bool = Field(False, description="Also give what each memory replaced.")
    limit: Limit = 10


@tool(results.RECALL, mcp=True, model=("question",))
def recall(context: Context, arguments: Recall) -> results.Recalled:
    """The project's current decisions and facts that bear on a question, best first, for a choice
    that `context` did not cover. A stale memory is a lead to re-check: its code has changed."""
    question, limit = arguments.question, arguments.limit
    result = operations.recall_memories(context, question, limit, history=arguments.history)
    result["decisions"] = recorded.recalled(context, question, limit, result["memories"])
    if context.origin.is_model:
        recorded.add_the_rest(context, result)
    return result


class MemoryFilters(Input):
    all: bool = False
    limit: Limit = 50
    stale: bool = False
    conflict: bool = False
    author: str = ""
    tool: str = ""
    about: str = ""


@tool(results.LIST_MEMORIES, viewer=True)
def list_memories(context: Context, arguments: MemoryFilters) -> results.Listed:
    """The project's memories and then the global ones, newest first."""
    only = Filter(**arguments.model_dump(exclude={"all", "limit"}))
    return operations.list_memories(context, arguments.limit, superseded=arguments.all, only=only)


class One(Input):
    id: str


@tool(results.EXPLAIN_MEMORY)
def explain_memory(context: Context, arguments: One) -> results.Explained:
    """Where a memory came from, what it replaced, and what replaced it."""
    return admin.explain(context, arguments.id)


class Revise(Input):
    id: str
    action: admin.Action = Field(
        description="replaces: it retires `other`. both_hold: it does not conflict with `other`. "
        "confirm: it is still true of the changed code. restore: it was retired wrongly."
    )
    other: str = Field("", description="The other memory's id.")
    reason: str = ""


@tool(results.REVISE_MEMORY, writes=True, mcp=True, viewer=True)
def revise_memory(context: Context, arguments: Revise) -> results.Revised:
    """Settle a suspected conflict, confirm a stale memory, or undo a wrong replacement."""
    return admin.revise(context, arguments.id, arguments.action, arguments.other, arguments.reason)


class Correction(One):
    reason: str
    about: Names


@tool(results.CORRECT_MEMORY, writes=True, viewer=True)
def correct_memory(context: Context, arguments: Correction) -> results.Revised:
    """Give a memory another reason and other links. Its words and its past stay."""
    return admin.correct(context, arguments.id, arguments.reason, arguments.about)


class Share(Input):
    ids: Names


@tool(results.SHARE_MEMORIES, writes=True, viewer=True)
def share_memories(context: Context, arguments: Share) -> results.Shared:
    """Write memories into the checkout as decision records, for the user to commit."""
    return writing.share(context, arguments.ids)


class Forget(Input):
    id: str = ""
    all: bool = False
    personal: bool = False
    workspace: bool = False


@tool(results.FORGET, writes=True)
def forget(context: Context, arguments: Forget) -> results.Erased:
    """Erase a memory, or all of a project's, from the graph, the backups and the files."""
    return admin.forget(
        context,
        arguments.id,
        everything=arguments.all,
        personal=arguments.personal,
        workspace=arguments.workspace,
    )


class Scope(Input):
    personal: bool = False
    workspace: bool = False


@tool(results.EXPORT_MEMORIES)
def export_memories(context: Context, arguments: Scope) -> results.Exported:
    """Every memory of the project, or every global one, in the export format."""
    return admin.export(context, arguments.personal, arguments.workspace)


class Import(Scope):
    content: str


@tool(results.IMPORT_MEMORIES, writes=True)
def import_memories(context: Context, arguments: Import) -> results.Imported:
    """Add the memories of an export or a backup: all of them, or none."""
    return admin.import_lines(context, arguments.content, arguments.personal, arguments.workspace)


@tool(results.LIST_BACKUPS)
def list_backups(context: Context, arguments: Scope) -> results.BackupList:
    """The backup files of the project's or the global memory, newest first."""
    return admin.list_backups(context, arguments.personal, arguments.workspace)


@tool(results.RESTORE_BACKUPS, writes=True)
def restore_backups(context: Context, arguments: Scope) -> results.Restored:
    """Put back every project's and the global memory from this home's backups."""
    return admin.restore_backups(context)


class Capture(Input):
    path: str = ""
    prompt: str = ""
    reply: str = ""
    said_at: float = 0
    automatic: bool = False


@tool(results.CAPTURE, writes=True)
def capture(context: Context, arguments: Capture) -> results.Captured:
    """Store the lasting statements in a transcript, as of when they were said."""
    return conversation.capture(context, **arguments.model_dump())


class Switch(Input):
    on: bool


@tool(results.SWITCH_CAPTURE, writes=True)
def switch_capture(context: Context, arguments: Switch) -> results.CaptureSwitched:
    """Switch this user's automatic capture on or off for the project."""
    return conversation.switch_capture(context, arguments.on)
