"""Supersession cases, and their scoring through the real service."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

CASES = Path(__file__).parents[1] / "memory" / "cases.txt"


class Case(NamedTuple):
    said: list[str]
    outdated: set[int]
    answer: int | None
    question: str


def read_cases():
    for line in CASES.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            statements, _, question = line.partition(" ? ")
            marked = statements.split(" | ")
            outdated = {n for n, text in enumerate(marked) if text.startswith("-")}
            answer = next((n for n, text in enumerate(marked) if text.startswith("*")), None)
            yield Case([text.lstrip("-*") for text in marked], outdated, answer, question)


def play(case, call):
    """`call(tool, **arguments)` works on an empty project."""
    ids = [call("remember", text=text)["memory"]["id"] for text in case.said]
    active = {memory["id"]: memory for memory in call("list_memories")["memories"]}
    outdated = {ids[n] for n in case.outdated}
    first = [m["id"] for m in call("recall", question=case.question)["memories"][:1]]
    return Counter(
        cases=1,
        outdated=len(outdated),
        questions=int(case.answer is not None),
        missed=len(outdated & active.keys()),
        silently_old=sum(not active[name]["conflicts_with"] for name in outdated & active.keys()),
        wrongly_retired=len(set(ids) - outdated - active.keys()),
        needless_conflict=int(not outdated and any(m["conflicts_with"] for m in active.values())),
        unanswered=int(case.answer is not None and first != [ids[case.answer]]),
    )
