"""A whole review: open the task, then run each agent that has left no note yet."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from functools import partial

from repobrain.agent.review import elsewhere, historian, impact_agent, reviewer
from repobrain.agent.review.board import HISTORY, IMPACT, TASK, VERDICT, Board
from repobrain.agent.review.task import open_task
from repobrain.graph.context import Context
from repobrain.ingest.pulls import pull_store
from repobrain.ingest.revisions import merge_base
from repobrain.memory.operations import memory_revision
from repobrain.model.errors import GitError
from repobrain.model.results.review import Review, ReviewerNote
from repobrain.model.version import VERSION
from repobrain.queries.reader import Reader


def review_change(
    context: Context, reader: Reader, base: str, head: str, number: int, title: str, login: str
) -> Review:
    checkout = reader.checkout
    if not reader.meta.head:
        raise GitError(f"{checkout.name} has no commits, so there is no change to review.")
    objects = pull_store(context.home, checkout) if number else checkout.root
    base, head = merge_base(objects, base, head)
    model = context.settings.model
    inputs = (VERSION, number, title, login, model and model.model)
    state = (reader.meta.generation, memory_revision(context, checkout), inputs)
    basis = hashlib.sha256(repr(state).encode()).hexdigest()[:16]
    board = Board(context, reader, objects, f"task:{base[:12]}...{head[:12]}", basis)
    steps: dict[str, Callable[[Board], None]] = {
        TASK: partial(open_task, base=base, head=head, number=number, title=title, login=login),
        IMPACT: impact_agent.run,
        HISTORY: historian.run,
        VERDICT: reviewer.run,
    }
    resumed = [name for name in steps if board.has(name)]
    for name, step in steps.items():
        if name not in resumed:
            context.emit({"type": "progress", "stage": name})
            step(board)
    task, impact, verdict = board.read(TASK), board.read(IMPACT), board.read(VERDICT)
    last_note = ReviewerNote(agent=VERDICT, text=verdict["text"], reviewers=verdict["reviewers"])
    review: Review = {
        "task": board.task_id,
        "number": task["number"],
        "title": task["title"],
        "base": base,
        "head": head,
        "changed": task["changed"],
        "files": task["files"],
        "verdict": impact["verdict"],
        "checked": impact["checked"],
        "unchecked": impact["unchecked"],
        "warnings": impact["warnings"],
        "also_change": impact["also_change"],
        "comment": verdict["comment"],
        "plain": verdict["plain"],
        "unverified": verdict["unverified"],
        "reviewers": verdict["reviewers"],
        "paths": impact.pop("paths", []),
        "notes": (impact, board.read(HISTORY), last_note),
        "resumed": resumed,
        "blind_spots": impact["blind_spots"],
    }
    elsewhere.add_to(review, board)
    return review
