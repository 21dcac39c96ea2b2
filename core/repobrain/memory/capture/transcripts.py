"""Reading the transcripts of AI coding tools as a stream.

Their formats are unstable, so whatever is not recognised is skipped.
"""

from __future__ import annotations

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

from repobrain.memory.capture import replies
from repobrain.model.ports import Json

LONGEST_RECORD = 8 << 20
LARGEST_DOCUMENT = 64 << 20
_VSCODE_RECORDS = ("session.start", "user.message", "assistant.message")
_WINDSURF_STEPS = ("user_input", "planner_response")
_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly")


class Message(NamedTuple):
    role: str  # "user" or "assistant"
    text: str
    at: float = 0  # 0 where the tool records no times
    kind: replies.Kind = ""


@dataclass(slots=True)
class Position:
    """How far a transcript was read, and what its opening said."""

    offset: int = 0
    tool: str = ""
    session: str = ""
    unreadable: int = 0  # lines that are not JSON objects, or are too long
    reply: int = -1  # the offset of the assistant's last words, until the user answers them


@dataclass(slots=True)
class _Reading:
    position: Position
    messages: dict[str, Message] = field(default_factory=dict)
    start: int = 0  # of the record that is being taken
    calls: dict[str, Json] = field(default_factory=dict)  # Codex's questions, by their ids

    def add(
        self, name: object, role: object, content: object, when: object, kind: replies.Kind = ""
    ) -> None:
        text = _text_of(content)
        if role in ("user", "assistant") and text:
            key = name if isinstance(name, str) else f"#{self.position.offset}:{len(self.messages)}"
            self.messages[key] = Message(str(role), text, _time_of(when), kind)
            self.position.reply = self.start if role == "assistant" and not kind else -1

    def add_turns(
        self, name: object, turns: Iterable[replies.TranscriptTurn], when: object
    ) -> None:
        for number, (role, text, kind) in enumerate(turns):
            self.add(f"{name}:{number}" if name else None, role, text, when, kind)

    def add_queued(self, content: object, when: object) -> None:
        """One message that was typed during a turn may leave two records."""
        if all(message.text != _text_of(content) for message in self.messages.values()):
            self.add(None, "user", content, when, "queued")

    def identify(self, tool: str, session: object) -> None:
        self.position.tool = self.position.tool or tool
        if isinstance(session, str):
            self.position.session = self.position.session or session


def read(file: BinaryIO, position: Position) -> list[Message]:
    """What was said after `position`, which is moved to the end of the last whole record."""
    reading = _Reading(position)
    for reading.start, record in _records(file, position):
        _take(reading, record)
    return list(reading.messages.values())


def unanswered(file: BinaryIO, position: Position) -> list[Message]:
    """The assistant's words before `position`, if the next message will be a reply to them."""
    if not 0 <= position.reply < position.offset:
        return []
    reading = _Reading(Position(position.reply))
    for _, record in islice(_records(file, reading.position), 1):
        _take(reading, record)
    return [message for message in reading.messages.values() if message.role == "assistant"][-1:]


def _records(file: BinaryIO, position: Position) -> Iterator[tuple[int, Json]]:
    """Each with its offset."""
    file.seek(0)
    if json.detect_encoding(file.read(4)) == "utf-16":  # copied with PowerShell's `>`
        file.seek(0)
        file = io.BytesIO(file.read(LARGEST_DOCUMENT).decode("utf-16", errors="replace").encode())
    file.seek(0)
    if file.readline(16).removeprefix(codecs.BOM_UTF8).strip() == b"{":
        # Older releases of Gemini CLI rewrite one indented object.
        file.seek(0)
        if record := _object(file.read(LARGEST_DOCUMENT)):
            yield -1, record
        return
    file.seek(position.offset)
    while line := file.readline(LONGEST_RECORD):
        record = _object(line)
        while len(line) == LONGEST_RECORD and not line.endswith(b"\n"):
            line = file.readline(LONGEST_RECORD)
        if record is None and not line.endswith(b"\n"):
            return  # still being written
        start, position.offset = position.offset, file.tell()
        position.unreadable += record is None and bool(line.strip())
        if record:
            yield start, record


def _object(content: bytes) -> Json | None:
    try:
        record = json.loads(content.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _take(reading: _Reading, record: Json) -> None:
    kind, message, when = record.get("type"), record.get("message"), record.get("timestamp")
    if isinstance(payload := record.get("payload"), dict):
        _take_codex(reading, kind, payload, when)
    elif isinstance(message, dict) and "role" in record:
        reading.identify("cursor", None)
        reading.add(None, record["role"], message.get("content"), when)
    elif isinstance(message, dict) or kind in ("attachment", "queue-operation"):
        _take_claude(reading, record)
    elif isinstance(data := record.get("data"), dict) and kind in _VSCODE_RECORDS:
        reading.identify("vscode", data.get("sessionId"))
        reading.add(None, str(kind).removesuffix(".message"), data.get("content"), when)
    elif kind in _WINDSURF_STEPS and isinstance(step := record.get(str(kind)), dict):
        reading.identify("windsurf", None)
        is_user = kind == "user_input"
        text = step.get("user_response" if is_user else "response")
        reading.add(None, "user" if is_user else "assistant", text, when)
    else:
        _take_gemini(reading, record)


def _take_claude(reading: _Reading, record: Json) -> None:
    kind, message, when = record.get("type"), record.get("message"), record.get("timestamp")
    reading.identify("claude-code", record.get("sessionId"))
    if any(record.get(flag) for flag in _NOT_TYPED):
        return
    if isinstance(message, dict):
        content = message.get("content")
        if turns := replies.of_claude(record, content) if kind == "user" else []:
            reading.add_turns(None, turns, when)
        else:
            reading.add(None, kind, content, when)
    elif isinstance(queued := record.get("attachment"), dict):
        if (queued.get("type"), queued.get("commandMode")) == ("queued_command", "prompt"):
            reading.add_queued(queued.get("prompt"), when)
    elif record.get("reason") == "absorbed_mid_turn":
        reading.add_queued(record.get("content"), when)


def _take_codex(reading: _Reading, kind: object, payload: Json, when: object) -> None:
    if kind == "session_meta":
        reading.identify("codex", payload.get("id"))
    elif kind == "response_item":
        reading.identify("codex", None)
        call_id = str(payload.get("call_id"))
        if payload.get("name") == "request_user_input":
            reading.calls[call_id] = payload
        elif call := reading.calls.pop(call_id, None):
            reading.add_turns(None, replies.of_codex(call, payload.get("output")), when)
        reading.add(None, payload.get("role"), payload.get("content"), when)


def _take_gemini(reading: _Reading, record: Json) -> None:
    if "projectHash" in record or "messages" in record:
        reading.identify("gemini-cli", record.get("sessionId"))
    if isinstance(target := record.get("$rewindTo"), str):
        names = list(reading.messages)
        for name in names[names.index(target) :] if target in names else ():
            del reading.messages[name]
    holder = record["$set"] if isinstance(record.get("$set"), dict) else record
    for entry in holder["messages"] if isinstance(holder.get("messages"), list) else [record]:
        if (
            isinstance(entry, dict)
            and entry.get("type") in ("user", "gemini")
            and "content" in entry
        ):
            reading.identify("gemini-cli", None)
            role = "user" if entry["type"] == "user" else "assistant"
            reading.add(entry.get("id"), role, entry["content"], entry.get("timestamp"))
            reading.add_turns(entry.get("id"), replies.of_gemini(entry), entry.get("timestamp"))


def _text_of(content: Any) -> str:
    """Tool calls, their results, thoughts and images have other types, or no `text`."""
    if isinstance(content, str):
        return content
    blocks = content if isinstance(content, list) else [content]
    return "\n\n".join(
        block["text"]
        for block in blocks
        if isinstance(block, dict)
        and isinstance(block.get("text"), str)
        and block.get("type") in (None, "text", "input_text", "output_text")
        and not block.get("thought")
    )


def _time_of(value: object) -> float:
    if not isinstance(value, str) or not re.match(r"\d{4}-", value):
        return 0
    try:
        moment = datetime.fromisoformat(value)
        return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 0)
    except (ValueError, OverflowError):
        return 0
