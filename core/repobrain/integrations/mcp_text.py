"""Tool results as an MCP client's model reads them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from repobrain.model.ports import Json
from repobrain.text.compact import compact
from repobrain.text.controls import printable
from repobrain.text.wording import day, shortened

# Claude Code cuts a result at 25,000 tokens, without a word.
_LONGEST_RESULT = 60_000
_CUT = "[Cut. Narrow the request, or change `limit`.]"


def as_text(tool: str, result: Json) -> str:
    result = _printable(result)  # before any of it is quoted, which would spell the escapes out
    describe = {"remember": _remembered, "recall": _recalled, "revise_memory": _recalled}.get(tool)
    body = "\n".join(describe(result)) if describe else compact(result)
    text = "\n".join([*(f"Note: {notice}" for notice in result["notices"]), body])
    is_cut = len(text) > _LONGEST_RESULT or result.get("truncated")
    return f"{text[:_LONGEST_RESULT]}\n{_CUT}" if is_cut else text


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_printable(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def _memory(memory: Json) -> str:
    facts = [day(memory["said_at"]), " via ".join(filter(None, [memory["author"], memory["tool"]]))]
    facts += ["the user's, for all projects"] * (memory["scope"] == "global")
    facts += ["derived"] * memory["derived"]
    facts += [f"about {subject['name']}" for subject in memory["about"][:3]]
    if memory.get("found", {}).get("by", "text") != "text":
        facts.append(memory["found"]["why"])
    if memory["superseded_by"]:
        facts.append(f"SUPERSEDED by {memory['superseded_by']}: {memory['reason']}")
    elif memory["stale"]:
        facts.append(f"STALE, re-check: {memory['stale_reason']}")
    facts += [f"may conflict with {other}" for other in memory["conflicts_with"]]
    text = json.dumps(shortened(memory["text"], 2000), ensure_ascii=False)
    return f"{memory['id']}: {text} ({'; '.join(facts)})"


def _recalled(result: Json) -> Iterator[str]:
    if not result["memories"]:
        yield "No memory matches that."
    for memory in result["memories"]:
        yield f"- {_memory(memory)}"
        yield from (f"  - before: {_memory(earlier)}" for earlier in memory.get("history", ()))


def _remembered(result: Json) -> Iterator[str]:
    yield f"{'Already known' if result['repeat'] else 'Remembered'} {_memory(result['memory'])}"
    yield from (f"Retired {_memory(memory)}" for memory in result["superseded"])
    yield from (f"Candidate {_memory(memory)}" for memory in result["candidates"])
    if result["candidates"]:
        yield (
            f"For each candidate, call revise_memory with id {result['memory']['id']}, its id as "
            "`other`, and the action replaces or both_hold. If unsure, ask the user."
        )
