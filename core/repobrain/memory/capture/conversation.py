"""Capturing a conversation: reading on from the last time, and storing what lasts."""

from __future__ import annotations

import hashlib
import json
import os
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path

from repobrain.graph.context import Context
from repobrain.memory.access import Memories
from repobrain.memory.capture import extraction, proposals, prose, rules, transcripts
from repobrain.memory.capture.forgotten import ForgottenMemories, off_switch
from repobrain.memory.capture.transcripts import Message, Position
from repobrain.memory.records import cleaned
from repobrain.memory.remember import NewStatement
from repobrain.model.errors import ModelError, RepoBrainError
from repobrain.model.ports import Origin
from repobrain.model.results.memory import Captured, CaptureSwitched
from repobrain.system.home import write_private
from repobrain.text.wording import counted


def capture(
    context: Context,
    path: str = "",
    prompt: str = "",
    said_at: float = 0,
    automatic: bool = False,
    reply: str = "",
) -> Captured:
    """Capture a transcript, or a `prompt` from a tool that gave its hook none, after `reply`.

    `said_at` dates what has no time of its own. An `automatic` capture goes on from where the
    last one stopped, unless it is switched off.
    """
    memories = Memories(context)
    bookmark = context.home.folder("capture") / hashlib.sha256(os.fsencode(path)).hexdigest()[:24]
    position = _position(bookmark) if automatic else Position()
    messages, at = [Message("user", prompt)], said_at
    earlier = [Message("assistant", reply)] if reply else []
    again = False
    if path:
        start = position.offset
        earlier, messages, modified = _read(Path(path), position)
        # Gemini CLI writes its earlier messages out again.
        again = not 0 < start <= position.offset or position.tool == "gemini-cli"
        at = at or modified
        if not position.tool and not automatic:
            raise RepoBrainError(
                f"{path} is no transcript of a coding tool that RepoBrain knows.",
                "For an export of memories, use `repobrain memory import`.",
            )
    if position.unreadable and not automatic:
        context.notify(f"Skipped {counted(position.unreadable, 'line')} that could not be read.")
    stored = []
    if not automatic or not _off_switch(memories).exists():
        session = position.session or context.origin.session or Path(path).stem
        origin = Origin(position.tool or context.origin.tool, session)
        memories = Memories(replace(context, origin=origin), memories.checkout)
        stored = _store(
            memories, [*earlier, *messages] if messages else [], at or time.time(), again
        )
    if path:
        write_private(bookmark, json.dumps(asdict(position)).encode())
    now = memories.project.get(stored)
    described = memories.describe_all(
        (now[name] for name in stored if name in now), memories.project
    )
    return {"memories": described, "messages": len(messages), "tool": position.tool}


def _position(bookmark: Path) -> Position:
    with suppress(OSError, ValueError, TypeError):
        return Position(**json.loads(bookmark.read_bytes()))
    return Position()


def _read(path: Path, position: Position) -> tuple[list[Message], list[Message], float]:
    """What the new messages may answer, those messages, and when the file last changed."""
    try:
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            raise RepoBrainError(f"{path} is not a file.", "Give one transcript.")
        if found.st_size < position.offset:  # it was rewritten
            position.offset = 0
        with path.open("rb") as file:
            earlier = transcripts.unanswered(file, position)
            return earlier, transcripts.read(file, position), found.st_mtime
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise RepoBrainError(f"Cannot read {path}: {cause}.", "Check the path.") from None


def _store(memories: Memories, messages: Sequence[Message], at: float, again: bool) -> list[str]:
    """`again` says that some of the messages may have been captured before."""
    said = []
    for number, message in enumerate(messages):
        keep = prose.typed if message.role == "user" else prose.without_additions
        # Messages without a time keep their order, and a wrong clock cannot outrank the present.
        moment = min(message.at or at - (len(messages) - number) / 1e4, time.time())
        text = (
            message.text[: prose.LONGEST_MESSAGE] if message.kind == "plan" else keep(message.text)
        )
        # Even with nothing left of it, a message stands between a proposal and a later "yes".
        said.append(message._replace(text=cleaned(text), at=max(moment, 1)))
    timed = all(0 < message.at <= time.time() for message in messages)
    forgotten = ForgottenMemories(memories.context.home, memories.checkout.project)
    found_now = []
    for message, found in _statements(memories.context, said):
        source = memories.source(message.at, cleaned(found.quote)).but(timed=timed)
        if not (again and (forgotten.covers(source) or memories.project.captured_from(source))):
            text = cleaned(found.text)
            found_now.append(
                NewStatement(text, source, memories.subjects(text), derived=found.derived)
            )
    outcomes = [memories.remember(memories.project, statement) for statement in found_now]
    return [outcome.memory.id for outcome in outcomes if not outcome.repeat]


def _statements(context: Context, said: list[Message]) -> list[tuple[Message, rules.CapturedRule]]:
    """In the order that they were said. A plan is too long to send, so the rules read it."""
    found = [(m, one) for m in said if m.kind == "plan" for one in proposals.of_plan(m.text)]
    answered = {id(message): last for last, message in pairwise(said) if last.role == "assistant"}
    model = context.model
    for batch in extraction.batches([m for m in said if m.text and m.kind != "plan"]):
        try:
            if model:
                found += extraction.extract(model, batch)
                continue
        except ModelError as error:
            context.notify(f"Captured by rules, as the model failed. {error.cause}")
            model = None
        for message in batch:
            if message.role == "user":
                found += [(message, one) for one in _by_rules(message, answered.get(id(message)))]
    return sorted(found, key=lambda pair: pair[0].at)


def _by_rules(message: Message, last: Message | None) -> list[rules.CapturedRule]:
    """`last` is the assistant's message just before it."""
    is_question = last is not None and last.kind == "question"
    # A label that was clicked is the assistant's wording, however firm it sounds.
    is_label = last is not None and is_question and f". {message.text}" in last.text
    if not is_label and (typed := list(rules.extract(message.text))):
        return typed
    if last is None or last.kind == "plan" or message.kind == "queued":
        return []
    return [*filter(None, [proposals.accepted(last.text, message.text, is_question=is_question)])]


def switch_capture(context: Context, on: bool) -> CaptureSwitched:
    memories = Memories(context)
    if on:
        _off_switch(memories).unlink(missing_ok=True)
    else:
        write_private(_off_switch(memories), b"")
    return {"project": memories.checkout.name, "capture": on}


def _off_switch(memories: Memories) -> Path:
    return off_switch(memories.context.home, memories.checkout.project)
