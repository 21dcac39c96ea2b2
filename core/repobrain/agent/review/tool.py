"""`review`: open the task, then run each agent that has left no note yet."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from functools import partial

from repobrain.agent.review import historian, impact_agent, reviewer
from repobrain.agent.review.board import Board
from repobrain.agent.review.task import open_task
from repobrain.graph.context import Context
from repobrain.ingest.pulls import pull_store
from repobrain.ingest.revisions import merge_base
from repobrain.memory.operations import memory_revision
from repobrain.model.errors import GitError
from repobrain.model.ports import Json
from repobrain.model.version import VERSION
from repobrain.queries.blind_spots import candid_answer, in_both
from repobrain.queries.reader import Reader
from repobrain.tools.tool import Input, tool


class ReviewInput(Input):
    base: str
    head: str
    number: int = 0  # of a pull request, whose commits are then in the checkout's pull store
    title: str = ""
    login: str = ""


@tool("review", writes=True)
def review(context: Context, arguments: ReviewInput) -> Json:
    """Review the change from where `head` left `base`."""
    return candid_answer(context, partial(_review, context, arguments), in_both)


def _review(context: Context, arguments: ReviewInput, reader: Reader) -> Json:
    checkout = reader.checkout
    if not reader.meta.head:
        raise GitError(f"{checkout.name} has no commits, so there is no change to review.")
    objects = pull_store(context.home, checkout) if arguments.number else checkout.root
    base, head = merge_base(objects, arguments.base, arguments.head)
    model = context.settings.model
    inputs = (VERSION, arguments.number, arguments.title, arguments.login, model and model.model)
    state = (reader.meta.generation, memory_revision(context, checkout), inputs)
    basis = hashlib.sha256(repr(state).encode()).hexdigest()[:16]
    board = Board(context, reader, objects, f"task:{base[:12]}...{head[:12]}", basis)
    steps: dict[str, Callable[[], None]] = {
        "task": lambda: open_task(
            board, base, head, arguments.number, arguments.title, arguments.login
        ),
        impact_agent.AGENT: lambda: impact_agent.run(board),
        historian.AGENT: lambda: historian.run(board),
        reviewer.AGENT: lambda: reviewer.run(board, context.model),
    }
    resumed = [name for name in steps if board.has(name)]
    for name, step in steps.items():
        if name not in resumed:
            context.emit({"type": "progress", "stage": name})
            step()
    task, *notes = (board.read(name) | {"agent": name} for name in steps)
    impact, _, verdict = notes
    return {
        "task": board.task_id,
        **{name: task[name] for name in ("number", "title", "base", "head", "changed", "files")},
        **{name: verdict.pop(name) for name in ("comment", "plain", "unverified")},
        "reviewers": verdict["reviewers"],
        "paths": impact.pop("paths"),
        "notes": notes,
        "resumed": resumed,
    }
