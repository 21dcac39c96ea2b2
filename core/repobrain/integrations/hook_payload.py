"""Each coding tool's hook payload as one event, and the shape of the reply that it reads."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from repobrain.model.ports import Json, Origin
from repobrain.model.results.advice import ToolEdit

TOOLS = ("claude-code", "codex", "gemini-cli", "cursor", "vscode", "opencode", "devin", "windsurf")

Moment = Literal["start", "prompt", "before edit", "after edit", "compaction", "end", ""]
_MOMENTS: dict[str, Moment] = {
    "sessionstart": "start",
    **dict.fromkeys(
        ("userpromptsubmit", "beforesubmitprompt", "beforeagent", "pre_user_prompt"), "prompt"
    ),
    "pretooluse": "before edit",
    **dict.fromkeys(("posttooluse", "aftertool"), "after edit"),
    **dict.fromkeys(("precompact", "precompress", "postcompaction"), "compaction"),
    **dict.fromkeys(("stop", "afteragent", "afteragentresponse", "sessionend"), "end"),
    "post_cascade_response_with_transcript": "end",
}
_GEMINI_EVENTS = ("beforeagent", "afteragent", "precompress", "aftertool")
_DEVIN_FOLDER = "DEVIN_PROJECT_DIR"  # its payloads name no folder
_EDITING_TOOL = re.compile(r"edit|write|replace|patch|create_?file|delete$", re.IGNORECASE)
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+?)\r?\n", re.MULTILINE)


class Event(NamedTuple):
    name: str  # as the tool spells it
    moment: Moment
    origin: Origin
    payload: Json

    @classmethod
    def of(cls, payload: Json, tool: str = "") -> Event:
        name = _text(payload, "hook_event_name", "hookEventName", "agent_action_name")
        session = _text(payload, "session_id", "sessionId", "conversation_id", "trajectory_id")
        origin = Origin(tool if tool in TOOLS else tool_of(payload), session)
        # Windsurf nests what the others put at the top.
        return cls(
            name, _MOMENTS.get(name.lower(), ""), origin, _part(payload, "tool_info") | payload
        )

    @property
    def folders(self) -> list[Path]:
        """Where the conversation works. Only a workspace of Cursor's has several."""
        # Cursor runs a user's hooks in ~/.cursor, so its roots come before any folder.
        named = [root for root in _items(self.payload, "workspace_roots") if isinstance(root, str)]
        usual = os.environ.get(_DEVIN_FOLDER, "") if self.origin.tool == "devin" else ""
        named = list(filter(None, named)) or [_text(self.payload, "cwd") or usual or "."]
        folders = [Path(place).resolve() for place in named if os.path.isdir(place)]
        if not folders:
            raise NotADirectoryError(named[0])
        return folders

    @property
    def folder(self) -> Path | None:
        """The one of `folders` that the event is about. None if nothing tells."""
        folders = self.folders
        if len(folders) == 1:
            return folders[0]
        attached = (each for each in _items(self.payload, "attachments") if isinstance(each, dict))
        paths = [edit.path for edit in self.edits()]
        paths += [_text(each, "file_path") for each in attached if each.get("type") == "file"]
        cwd = _text(self.payload, "cwd")
        for path in filter(None, [*paths, cwd]):
            places = (((cwd or folder) / Path(path)).resolve() for folder in folders)
            place = next(filter(Path.exists, places), Path(path))
            if around := [folder for folder in folders if place.is_relative_to(folder)]:
                return max(around, key=lambda folder: len(folder.parts))
        return None

    @property
    def transcript(self) -> str:
        return _text(self.payload, "transcript_path")

    @property
    def prompt(self) -> str:
        return _text(self.payload, "prompt", "user_prompt")

    @property
    def last_reply(self) -> str:
        """What the assistant said before the prompt, from a tool that gives no transcript."""
        return _text(self.payload, "last_assistant_message") if self.moment == "prompt" else ""

    @property
    def is_typed(self) -> bool:
        """Whether a person wrote the prompt. Claude Code also makes turns of its own."""
        return _text(self.payload, "source") in ("", "user", "sdk")

    @property
    def conversation(self) -> str:
        """Tells it from others; "" if nothing does. A subagent has seen nothing of its parent's."""
        name = self.origin.session or self.transcript
        return name and f"{name} {_text(self.payload, 'agent_id')}"

    @property
    def empties_context(self) -> bool:
        if self.moment == "start":
            # A new one has nothing to forget, but what another copy of the hook has just said.
            return _text(self.payload, "source") not in ("resume", "new")
        # Gemini CLI calls its hook before it finds out whether there is enough to compress.
        is_routine = self.origin.tool == "gemini-cli" and _text(self.payload, "trigger") == "auto"
        return self.moment == "compaction" and not is_routine

    @property
    def takes_context(self) -> bool:
        """Whether the tool reads a reply to this event. Another could be taken for a refusal."""
        if self.moment == "before edit":
            return self.origin.tool in ("claude-code", "codex", "vscode")
        return self.origin.tool != "windsurf"

    def edits(self) -> list[ToolEdit]:
        """None for a tool that edits no file, or that failed to."""
        response = _part(self.payload, "tool_response")
        outcome = _part(self.payload, "tool_result").get("result_type", "success")
        has_failed = response.get("error") or outcome != "success"
        if has_failed or not _EDITING_TOOL.search(_text(self.payload, "tool_name")):
            return []
        arguments = _part(self.payload, "tool_input")
        patch = _text(arguments, "command", "patchText", "input", "patch")
        if patch := patch or _text(self.payload, "tool_input"):
            return list(_patched(patch))
        edits: dict[str, ToolEdit] = {}
        listed = arguments.get("edits") or arguments.get("replacements")
        for each in listed if isinstance(listed, list) else [arguments]:
            fields = arguments | (each if isinstance(each, dict) else {})
            if path := _text(fields, "file_path", "filePath", "path"):
                before = _text(response, "originalFile") or None
                after = _text(fields, "content", "contents", "file_text") or None
                edit = ToolEdit(path=path, replacements=[], before=before, after=after)
                edit = edits.setdefault(path, edit)
                if old := _text(fields, "old_string", "oldString", "old_str"):
                    everywhere = any(
                        map(fields.get, ("replace_all", "replaceAll", "allow_multiple"))
                    )
                    new = _text(fields, "new_string", "newString", "new_str")
                    edit.replacements.append((old, new, everywhere))
        return list(edits.values())

    def reply(self, text: str) -> str:
        """What to print so that the tool adds the text. It decides nothing about the event."""
        fields: Json = {"continue": True} if self.name == "beforeSubmitPrompt" else {}
        if text and self.origin.tool == "cursor":
            fields["additional_context"] = text
        elif text:
            fields["hookSpecificOutput"] = {"hookEventName": self.name, "additionalContext": text}
        # Copilot reads the nested one only before a tool runs. Codex refuses an unknown field.
        if text and self.origin.tool == "vscode":
            fields["additionalContext"] = text
        return json.dumps(fields) if fields else ""


def tool_of(payload: Json) -> str:
    """By the payload, as Cursor, Copilot and Devin run Claude Code's hooks too."""
    transcript = os.path.basename(_text(payload, "transcript_path"))
    if payload.keys() & {"cursor_version", "conversation_id", "workspace_roots"}:
        return "cursor"
    if "agent_action_name" in payload:
        return "windsurf"
    if _DEVIN_FOLDER in os.environ and "cwd" not in payload:
        return "devin"
    event = _text(payload, "hook_event_name").lower()
    if event in _GEMINI_EVENTS or transcript.startswith("session-"):
        return "gemini-cli"
    if payload.keys() & {"hookEventName", "timestamp"}:
        # Gemini CLI has times too, and an empty path until it has a transcript.
        return "gemini-cli" if payload.get("transcript_path") == "" else "vscode"
    is_codex = "turn_id" in payload or transcript.startswith("rollout-")
    return "codex" if is_codex or payload.get("transcript_path", "") is None else "claude-code"


def _text(fields: Json, *names: str) -> str:
    return next((value for name in names if isinstance(value := fields.get(name), str)), "")


def _part(payload: Json, name: str) -> Json:
    value = payload.get(name)
    return value if isinstance(value, dict) else {}


def _items(payload: Json, name: str) -> list[object]:
    value = payload.get(name)
    return value if isinstance(value, list) else []


def _patched(patch: str) -> Iterator[ToolEdit]:
    """The files of an `apply_patch` text. Each hunk, with its context, is one replacement."""
    _, *parts = _PATCHED_FILE.split(patch)
    for action, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        hunks = []
        for hunk in re.split(r"^@@.*\n", body.replace("\r\n", "\n"), flags=re.MULTILINE):
            lines = [line or " " for line in hunk.splitlines() if not line.startswith("***")]
            old, new = (
                "\n".join(line[1:] for line in lines if line[0] in marks) for marks in (" -", " +")
            )
            hunks += [(old, new, False)] if old != new else []
        if action == "Update":
            yield ToolEdit(path=path, replacements=hunks, before=None, after=None)
        else:
            content = "".join(new for _, new, _ in hunks)
            yield ToolEdit(path=path, replacements=[], before=None, after=content)
