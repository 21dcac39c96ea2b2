"""Conversations, written as each AI coding tool writes them."""

import json
from datetime import UTC, datetime

START = 1_750_000_000
TOOLS = ("claude-code", "cursor", "gemini-cli", "codex", "vscode", "windsurf")


def lines(tool, turns, session="s1", start=START, opening=True):
    """`turns` are (role, text) pairs, a minute apart."""
    records = []
    if opening and tool == "codex":
        records.append({"type": "session_meta", "payload": {"id": session, "cwd": "/"}})
    if opening and tool == "vscode":
        records.append({"type": "session.start", "data": {"sessionId": session}})
    if opening and tool == "gemini-cli":
        records.append({"sessionId": session, "projectHash": "abc"})
    for number, (role, text) in enumerate(turns):
        when = datetime.fromtimestamp(start + 60 * number, UTC).isoformat().replace("+00:00", "Z")
        records += _records(tool, role, text, when, session)
    return "".join(json.dumps(record) + "\n" for record in records)


def _records(tool, role, text, when, session):
    if tool == "claude-code":
        message = {"role": role, "content": text}
        return [{"type": role, "sessionId": session, "timestamp": when, "message": message}]
    if tool == "cursor":
        text = f"<user_query>\n{text}\n</user_query>" if role == "user" else text
        return [{"role": role, "message": {"content": [{"type": "text", "text": text}]}}]
    if tool == "gemini-cli":
        kind = "user" if role == "user" else "gemini"
        return [{"id": when, "timestamp": when, "type": kind, "content": [{"text": text}]}]
    if tool == "vscode":
        return [{"type": f"{role}.message", "data": {"content": text}, "timestamp": when}]
    if tool == "windsurf":
        is_user = role == "user"
        kind, key = ("user_input", "user_response") if is_user else ("planner_response", "response")
        return [{"type": kind, "status": "done", kind: {key: text}}]
    part = {"type": "input_text" if role == "user" else "output_text", "text": text}
    item = {"type": "message", "role": role, "content": [part]}
    return [
        {"timestamp": when, "type": "response_item", "payload": item},
        {
            "timestamp": when,
            "type": "event_msg",
            "payload": {"type": "user_message", "message": text},
        },
    ]
