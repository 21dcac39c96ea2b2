"""Reading the transcripts of Claude Code, Cursor, Gemini CLI and Codex as a stream.

Their formats are unstable, so whatever is not recognised is skipped.
"""

from __future__ import annotations

import codecs
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, BinaryIO, NamedTuple

from repobrain.model.ports import Json

LONGEST_RECORD = 8 << 20
LARGEST_DOCUMENT = 64 << 20
_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly")


class Message(NamedTuple):
    role: str  # "user" or "assistant"
    text: str
    at: float = 0  # 0 where the tool records no times


@dataclass(slots=True)
class Position:
    """How far a transcript was read, and what its opening said."""

    offset: int = 0
    tool: str = ""
    session: str = ""
    unreadable: int = 0  # lines that are not JSON objects, or are too long


@dataclass(slots=True)
class _Reading:
    position: Position
    messages: dict[str, Message] = field(default_factory=dict)

    def add(self, name: object, role: object, content: object, when: object) -> None:
        text = _text_of(content)
        if role in ("user", "assistant") and text:
            key = name if isinstance(name, str) else f"#{self.position.offset}:{len(self.messages)}"
            self.messages[key] = Message(str(role), text, _time_of(when))

    def identify(self, tool: str, session: object) -> None:
        self.position.tool = self.position.tool or tool
        if isinstance(session, str):
            self.position.session = self.position.session or session


def read(file: BinaryIO, position: Position) -> list[Message]:
    """What was said after `position`, which is moved to the end of the last whole record."""
    reading = _Reading(position)
    for record in _records(file, position):
        _take(reading, record)
    return list(reading.messages.values())


def _records(file: BinaryIO, position: Position) -> Iterator[Json]:
    file.seek(0)
    if json.detect_encoding(file.read(4)) == "utf-16":  # copied with PowerShell's `>`
        file.seek(0)
        file = io.BytesIO(file.read(LARGEST_DOCUMENT).decode("utf-16", errors="replace").encode())
    file.seek(0)
    if file.readline(16).removeprefix(codecs.BOM_UTF8).strip() == b"{":
        # Older releases of Gemini CLI rewrite one indented object.
        file.seek(0)
        yield from filter(None, [_object(file.read(LARGEST_DOCUMENT))])
        return
    file.seek(position.offset)
    while line := file.readline(LONGEST_RECORD):
        record = _object(line)
        while len(line) == LONGEST_RECORD and not line.endswith(b"\n"):
            line = file.readline(LONGEST_RECORD)
        if record is None and not line.endswith(b"\n"):
            return  # still being written
        position.offset = file.tell()
        position.unreadable += record is None and bool(line.strip())
        if record:
            yield record


def _object(content: bytes) -> Json | None:
    try:
        record = json.loads(content.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _take(reading: _Reading, record: Json) -> None:
    kind, message, payload = record.get("type"), record.get("message"), record.get("payload")
    if isinstance(payload, dict):
        if kind == "session_meta":
            reading.identify("codex", payload.get("id"))
        elif kind == "response_item":
            reading.identify("codex", None)
            reading.add(None, payload.get("role"), payload.get("content"), record.get("timestamp"))
    elif isinstance(message, dict) and "role" in record:
        reading.identify("cursor", None)
        reading.add(None, record["role"], message.get("content"), record.get("timestamp"))
    elif isinstance(message, dict):
        reading.identify("claude-code", record.get("sessionId"))
        if not any(record.get(flag) for flag in _NOT_TYPED):
            reading.add(None, kind, message.get("content"), record.get("timestamp"))
    else:
        _take_gemini(reading, record)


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
