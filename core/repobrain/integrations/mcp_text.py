"""Tool results as an MCP client's model reads them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, cast

from repobrain.model.results.context import TaskContext
from repobrain.model.results.memory import (
    RECALL,
    Recalled,
    Remembered,
    Revised,
    ShownMemory,
)
from repobrain.model.results.overview import Overview
from repobrain.model.results.questions import (
    Connection,
    Critical,
    Experts,
    History,
    Impact,
    Rows,
    Search,
    Source,
)
from repobrain.model.results.why import Decisions, Why
from repobrain.text.briefing import briefing_text
from repobrain.text.compact import compact, quoted
from repobrain.text.controls import printable
from repobrain.text.decisions import decision_section
from repobrain.text.doubts import doubts
from repobrain.text.wording import day, shortened

# Claude Code cuts a result at 25,000 tokens, without a word.
_LONGEST_RESULT = 60_000
_CUT = "[Cut. Narrow the request, or change `limit`.]"

McpResult = (
    Impact
    | History
    | Experts
    | Critical
    | Connection
    | Search
    | Rows
    | Source
    | TaskContext
    | Overview
    | Why
    | Decisions
    | Recalled
    | Remembered
    | Revised
)


def as_text(tool: str, result: McpResult) -> str:
    result = _printable(result)  # before any of it is quoted, which would spell the escapes out
    text = "\n".join([*(f"Note: {notice}" for notice in result["notices"]), *_lines(tool, result)])
    is_cut = len(text) > _LONGEST_RESULT or result.get("truncated")
    return f"{text[:_LONGEST_RESULT]}\n{_CUT}" if is_cut else text


def _lines(tool: str, result: McpResult) -> Iterator[str]:
    if tool == RECALL:
        found = cast(Recalled, result)
        return iter([*_recalled(found["memories"]), *decision_section(found["decisions"])])
    if "memory" not in result:
        return iter([briefing_text(result) if "budget" in result else compact(result)])
    return _recalled(result["memories"]) if "memories" in result else _remembered(result)


def _printable(value: Any) -> Any:
    """JSON from the wire, with no control characters in its strings."""
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_printable(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def _memory(memory: ShownMemory) -> str:
    facts = [day(memory["said_at"]), " via ".join(filter(None, [memory["author"], memory["tool"]]))]
    if memory["scope"] == "global":
        facts.append("the user's, for all projects")
    if memory["derived"]:
        facts.append("derived")
    facts += [f"about {subject['name']}" for subject in memory["about"][:3]]
    if "found" in memory and memory["found"]["by"] != "text":
        facts.append(memory["found"]["why"])
    if memory["superseded_by"]:
        facts.append(f"SUPERSEDED by {memory['superseded_by']}: {memory['reason']}")
    elif memory["stale"]:
        facts.append(f"STALE, re-check: {memory['stale_reason']}")
    if memory["reason"] and not memory["superseded_by"]:
        facts.append(f"reason: {quoted(shortened(memory['reason'], 500))}")
    facts += doubts(memory)
    text = quoted(shortened(memory["text"], 2000))
    return f"{memory['id']}: {text} ({'; '.join(facts)})"


def _recalled(memories: Sequence[ShownMemory]) -> Iterator[str]:
    if not memories:
        yield "No memory matches that."
    for memory in memories:
        yield f"- {_memory(memory)}"
        yield from (f"  - before: {_memory(earlier)}" for earlier in memory.get("history", ()))


def _remembered(result: Remembered) -> Iterator[str]:
    yield f"{'Already known' if result['repeat'] else 'Remembered'} {_memory(result['memory'])}"
    yield from (f"Retired {_memory(memory)}" for memory in result["superseded"])
    yield from (f"Candidate {_memory(memory)}" for memory in result["candidates"])
    nearest = [memory for memory in result["nearest"] if memory not in result["candidates"]]
    yield from (f"Nearest {_memory(memory)}" for memory in nearest)
    if result["candidates"] or nearest:
        yield (
            "Which of these does it replace, if any? For each that is no longer true, call "
            f"revise_memory with id {result['memory']['id']}, its id as `other`, and the action "
            "replaces. For one that is marked against it but still true, use both_hold. "
            "If unsure, ask the user."
        )
