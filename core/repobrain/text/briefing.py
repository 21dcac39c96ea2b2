"""A task's context as text that fits a budget of tokens. People and models read the same text."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from repobrain.model.results.context import Lead, RelatedChange, TaskContext
from repobrain.text.compact import expert_line, memory_line, numbered, quoted
from repobrain.text.decisions import decision_line
from repobrain.text.prose import gist
from repobrain.text.wording import shortened

# Errs on the high side of what models' tokenizers count.
_TOKEN = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,3}|\d{1,3}|\n *|[!-/:-@\[-`{-~]{1,2}|\S")
_SOURCE_STEP = 10
_CUT = "Some is left out to fit {:,} tokens; a larger budget shows more."
_NO_CODE = "Nothing in the code matches this task."
_CODE, _LEADS = "Code most likely to change:", "Nothing matches well, so these are only leads:"


class _Piece(NamedTuple):
    turn: float  # those of an earlier turn get the budget first
    heading: str
    text: str


def tokens_in(text: str) -> int:
    return max(len(_TOKEN.findall(text)), -(-len(text) // 4))


def briefing(result: TaskContext) -> list[tuple[str, list[str]]]:
    """Each heading with its lines. The first of every list is kept before the fifth of any."""
    pieces = list(_pieces(result))
    notices = "".join(f"Note: {notice}\n" for notice in result.get("notices", ()))
    room = result["budget"] - tokens_in(f"{notices}{_CUT}{_NO_CODE}") - 5
    kept: set[int] = set()
    opened: set[str] = set()
    full: set[str] = set()
    for at in sorted(range(len(pieces)), key=lambda at: pieces[at].turn):
        _, heading, text = pieces[at]
        cost = tokens_in(f"{text}\n" if heading in opened else f"\n{heading}\n{text}\n")
        if cost > room or heading in full:
            full.add(heading)
            continue
        room -= cost
        kept.add(at)
        opened.add(heading)
    sections: dict[str, list[str]] = {} if result["code"] else {_NO_CODE: []}
    for at in sorted(kept):
        sections.setdefault(pieces[at].heading, []).extend(pieces[at].text.split("\n"))
    if full:
        sections[_CUT.format(result["budget"])] = []
    return list(sections.items())


def briefing_text(result: TaskContext) -> str:
    return "\n\n".join("\n".join([heading, *lines]) for heading, lines in briefing(result))


def _pieces(result: TaskContext) -> Iterator[_Piece]:
    tests = [f"{test['test_id']}: {test['why']}" for test in result["tests"]]
    # Each list's heading, its lines, the turn of the first, and the turns between two.
    for heading, lines, first, step in (
        (_LEADS if result["unsure"] else _CODE, map(_code, result["code"]), 0, 0.4),
        ("Remembered:", map(memory_line, result["memories"]), 0.5, 1),
        ("Decisions in the repository:", map(decision_line, result["decisions"]), 0.6, 1.5),
        ("Earlier changes:", map(_change, result["changes"]), 1, 1.2),
        ("Tests:", tests, 1.3, 1),
        ("Whom to ask:", map(expert_line, result["experts"]), 1.5, 2),
    ):
        yield from (_Piece(first + at * step, heading, f"- {x}") for at, x in enumerate(lines))
    for place, lead in enumerate(result["code"]):
        if not (excerpt := lead["source"]):
            continue
        heading = f"Source of {_place(lead)}:"
        text = numbered(textwrap.dedent(excerpt["text"]), excerpt["first_line"]).split("\n")
        for at, start in enumerate(range(0, len(text), _SOURCE_STEP)):
            turn = 1.7 + 0.8 * place + 1.2 * at
            yield _Piece(turn, heading, "\n".join(text[start : start + _SOURCE_STEP]))


def _place(lead: Lead) -> str:
    at = f"{lead['path']}:{lead['line']}"
    return f"{lead['local']} ({at})" if lead["local"] else at


def _code(lead: Lead) -> str:
    return f"{_place(lead)}: {lead['why']}"


def _change(change: RelatedChange) -> str:
    title = change.get("title") or change.get("subject", "")
    facts = [change.get("author"), change["date"], change.get("state"), change["why"]]
    said = gist(change["body"], 160, besides=title)
    line = f"{change['label']} {quoted(shortened(title, 100))} ({', '.join(filter(None, facts))})"
    return ("REVERT " if change["revert"] else "") + line + (f": {quoted(said)}" if said else "")
