"""Decisions and the changes behind lines in the words that results, answers and the hooks share."""

from __future__ import annotations

import json
import re

from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.questions import PastChange
from repobrain.model.results.why import LineCause
from repobrain.text.wording import shortened

_BOOKKEEPING = re.compile(r'Revert "(?:Revert|Merge|Bump)\b', re.IGNORECASE)


def statement_of(decision: ShownDecision, most: int) -> str:
    """What was decided, in at most so many characters."""
    title, text = decision["title"], decision["text"]
    if decision["memory"]:  # its title is only the start of its text
        return shortened(text, most)
    if decision["origin"] == "record":
        return shortened(f"{title}: {text}", most)
    if decision["origin"] == "rule":  # its title is the sentence that demands something
        return shortened(text if len(text) <= most else text[max(text.find(title[:30]), 0) :], most)
    return shortened(". ".join(filter(None, [title.rstrip("."), decision["reason"]])), most)


def is_minor(decision: ShownDecision) -> bool:
    """Whether it is a contributor's etiquette, or a revert that tells nothing of the code."""
    if decision["origin"] == "rule":
        is_guide = "contributing" in (decision["path"] or "").lower()
        return is_guide and not decision["about"] and not decision["scope"]
    is_upkeep = not decision["about"] or _BOOKKEEPING.search(decision["title"])
    is_empty = not decision["reason"] and is_upkeep
    return decision["origin"] == "revert" and bool(is_empty)


def decision_line(decision: ShownDecision, most: int = 300) -> str:
    facts = [decision["date"], decision["author"], decision.get("why"), decision["note"]]
    said = _quoted(statement_of(decision, most))
    return f"{decision['origin']} {decision['label']}: {said} ({'; '.join(filter(None, facts))})"


def change_line(change: PastChange) -> str:
    """Such as: 0ee2284f "Retry on 429" (PR #3792; Ada; 2019-05-24; fixed issue #12): "Because…"."""
    facts = [node["label"] for node in (change["pr"], change["author"]) if node]
    facts += filter(None, [change["date"], *(f"fixed {i['label']}" for i in change["issues"][:3])])
    reason = f": {_quoted(change['reason'])}" if change["reason"] else ""
    title = _quoted(shortened(change["title"], 160))
    return f"{change['commit']['label']} {title} ({'; '.join(facts)}){reason}"


def part_in(change: LineCause) -> str:
    """What a change did to the lines, such as "put in 429 on line 12"."""
    verb = {"wrote": "wrote", "began": "first wrote", "edited": f"put `{change['words']}` into"}
    return f"{verb[change['role']]} {line_numbers(change['lines'])}"


def line_numbers(lines: list[int]) -> str:
    starts = [line for line in lines if line - 1 not in lines]
    ends = [line for line in lines if line + 1 not in lines]
    runs = [f"{a}-{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)]
    return f"line{'s' if len(lines) > 1 else ''} {', '.join(runs[:5])}{', …' if runs[5:] else ''}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
