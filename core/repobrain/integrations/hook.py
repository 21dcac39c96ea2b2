"""What a coding tool's hook does. It is on that tool's critical path, so it imports little."""

from __future__ import annotations

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path

from repobrain.integrations import queue
from repobrain.model.ports import Json, Origin
from repobrain.model.results.memory import MEMORY_DIGEST
from repobrain.system.client import Client, wake
from repobrain.system.home import Home
from repobrain.system.settings import Settings

_STARTS = ("sessionstart",)
_PROMPTS = ("userpromptsubmit", "beforesubmitprompt", "beforeagent")
_ENDS = ("stop", "afteragent", "afteragentresponse", "precompact", "precompress", "sessionend")
_GEMINI_EVENTS = ("beforeagent", "afteragent", "precompress")
_TWIN_SECONDS = 1.0


def respond(home: Home, payload: Json) -> str:
    """What to print for the tool to read."""
    event = _text(payload, "hook_event_name").lower()
    session = _text(payload, "session_id") or _text(payload, "conversation_id")
    origin = Origin(tool_of(payload), session)
    folder = _folder(payload)
    if event in _STARTS:
        return _context(home, folder, origin)
    transcript = _text(payload, "transcript_path")
    if transcript and event in (*_ENDS, *_PROMPTS):
        queue.add(home, folder, origin, path=str(folder / os.path.expanduser(transcript)))
        wake(home)
    elif (prompt := _text(payload, "prompt")) and event in (*_ENDS, *_PROMPTS):
        from repobrain.text.redaction import redact

        queue.add(home, folder, origin, prompt=redact(prompt[:20_000]))
        wake(home)
    return json.dumps({"continue": True}) if event == "beforesubmitprompt" else ""


def tool_of(payload: Json) -> str:
    """By the payload, as Cursor runs Claude Code's hooks too."""
    transcript = os.path.basename(_text(payload, "transcript_path"))
    if payload.keys() & {"cursor_version", "conversation_id", "workspace_roots"}:
        return "cursor"
    if _text(payload, "hook_event_name").lower() in _GEMINI_EVENTS or transcript.startswith(
        "session-"
    ):
        return "gemini-cli"
    is_codex = "turn_id" in payload or transcript.startswith("rollout-")
    return "codex" if is_codex or payload.get("transcript_path", "") is None else "claude-code"


def _text(payload: Json, name: str) -> str:
    value = payload.get(name)
    return value if isinstance(value, str) else ""


def _folder(payload: Json) -> Path:
    # Cursor runs a user's hooks in ~/.cursor, so its roots come before any folder.
    roots = payload.get("workspace_roots")
    named = [*(roots if isinstance(roots, list) else ()), payload.get("cwd")]
    chosen = next((place for place in named if isinstance(place, str) and place), ".")
    folder = Path(chosen).resolve()
    if not folder.is_dir():
        raise NotADirectoryError(chosen)
    return folder


def _context(home: Home, folder: Path, origin: Origin) -> str:
    client = Client(
        home, folder, Settings.from_environment(home), origin=origin, fallback=False, attended=False
    )
    text = client.call(MEMORY_DIGEST)["text"]
    if not text:
        return ""
    if origin.tool == "cursor":
        return (
            ""
            if _has_twin(home, origin.session, text)
            else json.dumps({"additional_context": text})
        )
    output = {"hookEventName": "SessionStart", "additionalContext": text}
    return json.dumps({"hookSpecificOutput": output})


def _has_twin(home: Home, session: str, text: str) -> bool:
    """Whether Cursor has just had this from its other copy of the hook."""
    folder = home.folder("run", "greeted")
    for mark in folder.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - mark.stat().st_mtime > _TWIN_SECONDS:
                mark.unlink()
    try:
        name = hashlib.sha256(f"{session}\n{text}".encode(errors="replace")).hexdigest()[:16]
        (folder / name).touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        return True
    return False
