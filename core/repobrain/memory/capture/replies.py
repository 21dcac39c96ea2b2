"""The few tool results that are the user's own doing: answers, refusals and approved plans.

Each is known by the record that the coding tool itself keeps beside the result, which the output
of a command or a web page cannot write.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from repobrain.model.ports import Json

Kind = Literal["", "question", "plan", "queued"]  # of a message; the last answers nothing

_REFUSAL = re.compile(
    r"(?:Error: )?The user doesn't want to proceed with this tool use\..{0,200}?the user said:\n"
    r"(?!\s*The user wants to clarify)",
    re.DOTALL,
)
_APPROVAL = "User has approved"
_PLAN_OPENING = "Implement the following plan:"


class TranscriptTurn(NamedTuple):
    role: str
    text: str
    kind: Kind = ""


def of_claude(record: Json, content: object) -> list[TranscriptTurn]:
    """What a user's record holds besides typed text."""
    details, plan = record.get("toolUseResult"), record.get("planContent")
    if isinstance(content, str) and content.startswith(_PLAN_OPENING):
        # Newer releases append where to find the earlier conversation.
        plan = plan or content.removeprefix(_PLAN_OPENING).partition("\nIf you need specific")[0]
    result = next((b for b in _objects(content) if b.get("type") == "tool_result"), {})
    said = result.get("content")
    if isinstance(details, dict) and isinstance(said, str) and said.startswith(_APPROVAL):
        plan = details.get("plan")
    if isinstance(plan, str):
        return [TranscriptTurn("assistant", plan.strip(), "plan")]
    if isinstance(details, dict) and isinstance(answers := details.get("answers"), dict):
        asked = _objects(details.get("questions"))
        return [turn for q in asked for turn in _answered(q, answers.get(str(q.get("question"))))]
    if result.get("is_error") and isinstance(said, str) and (refusal := _REFUSAL.match(said)):
        return [
            TranscriptTurn("user", said[refusal.end() :].partition("\n\nNote: The user's next")[0])
        ]
    return []


def of_codex(call: Json, output: object) -> list[TranscriptTurn]:
    """`call` is the call of its question tool that `output` answers."""
    answers = _parsed(output).get("answers")
    chosen = answers if isinstance(answers, dict) else {}
    return [
        turn
        for question in _objects(_parsed(call.get("arguments")).get("questions"))
        for reply in _objects([chosen.get(str(question.get("id")))])
        for turn in _answered(question, reply.get("answers"))
    ]


def of_gemini(entry: Json) -> Iterator[TranscriptTurn]:
    for call in _objects(entry.get("toolCalls")):
        if call.get("name") != "ask_user":
            continue
        questions = _objects(_parsed(call.get("args")).get("questions"))
        for part in _objects(call.get("result")):
            output = _parsed(_parsed(part.get("functionResponse")).get("response")).get("output")
            answers = _parsed(_parsed(output).get("answers"))
            for number, question in enumerate(questions):
                yield from _answered(question, answers.get(str(number)))


def _answered(question: Json, answer: object) -> list[TranscriptTurn]:
    """The question, with a line for each option, and then the answer."""
    text = question.get("question")
    if isinstance(answer, list):
        answer = ", ".join(item for item in answer if isinstance(item, str))
    if not (isinstance(text, str) and isinstance(answer, str) and answer.strip()):
        return []
    options = (
        " - ".join(" ".join(str(o[key]).split()) for key in ("label", "description") if o.get(key))
        for o in _objects(question.get("options"))
    )
    lines = [" ".join(text.split()), *(f"{n}. {option}" for n, option in enumerate(options, 1))]
    return [
        TranscriptTurn("assistant", "\n".join(lines), "question"),
        TranscriptTurn("user", answer),
    ]


def _objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _parsed(value: Any) -> Json:
    """An object, also from its JSON text; anything else is an empty one."""
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
