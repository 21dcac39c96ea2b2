"""Paragraphs from memory, and from the decisions that the repository records."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from repobrain.agent.ask.evidence import Evidence
from repobrain.agent.ask.rules.draft import Draft
from repobrain.agent.ask.rules.question import Intent, Question
from repobrain.graph.context import Context
from repobrain.memory.operations import (
    list_memories,
    memory_revision,
    recall_memories,
    recall_unasked,
)
from repobrain.memory.records import Memory
from repobrain.memory.terms import question_terms, terms_of
from repobrain.model.ids import decision_id
from repobrain.model.results.common import BriefNode
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.memory import LIST_MEMORIES, RECALL, ShownMemory
from repobrain.model.results.why import DECISIONS, Decisions
from repobrain.queries.decisions import questions as recorded
from repobrain.text.decisions import statement_of
from repobrain.text.doubts import doubts
from repobrain.text.wording import day, shortened

_TOLD = 4
_LEAST_SHARE = 0.5
_LONGEST = 400
_DECISIONS_TOLD = 3
_LEAST_SCORE_UNASKED = 0.7


def recalled(evidence: Evidence, question: Question) -> list[ShownMemory]:
    """The memories that answer it. Recall is generous, but one shared word is no answer."""
    context = evidence.context
    if not memory_revision(context, context.checkout):
        return []
    wanted = question_terms(" ".join((*question.names, *question.topic)))
    if not wanted:
        if Intent.DECISIONS not in question.intents:
            return []
        current = partial(list_memories, superseded=False)
        return evidence.ask(LIST_MEMORIES, current, limit=2 * _TOLD)["memories"]
    hits = evidence.ask(
        RECALL, recall_memories, question=question.text, history=True, limit=2 * _TOLD
    )["memories"]

    def share(hit: ShownMemory) -> float:
        said = " ".join(memory["text"] for memory in (hit, *hit["history"]))
        known = terms_of(Memory.model_construct(text=said, topic=hit["topic"]))
        return sum(weight for term, weight in wanted.items() if term in known) / sum(
            wanted.values()
        )

    plain = {memory["id"] for memory in recall_unasked(context, question.text, _TOLD)}
    direct = [
        h for h in hits if not h["derived"] and (share(h) >= _LEAST_SHARE or h["id"] in plain)
    ]
    nearby = [
        hit
        for hit in hits
        if hit["found"]["by"] in ("conflict", "related", "newer") and hit not in direct
    ]
    return [hit for hit in hits if hit in direct or hit in nearby][:_TOLD] if direct else []


def tell_memories(draft: Draft, memories: Sequence[ShownMemory], opening: str) -> None:
    new = [memory for memory in memories if not draft.has_cited(memory["id"])]
    if new := [m for m in new if not draft.has_cited(decision_id(m["record"] or ""))]:
        draft.evidence.memories |= {memory["id"]: memory for memory in new}
        draft.say(opening, [_told(draft, memory) for memory in new[: 2 * _TOLD]])


def decided_on(evidence: Evidence, question: Question) -> list[ShownDecision]:
    """The repository's decisions that answer a question about why or how things are done."""
    text = " ".join((*question.names, *question.topic))
    is_asked = Intent.DECISIONS in question.intents
    if not is_asked and not (text and question.asked <= {Intent.WHY}):
        return []
    found = evidence.ask(DECISIONS, _decisions, text=text, limit=_DECISIONS_TOLD)["decisions"]
    least = _LEAST_SHARE if is_asked else _LEAST_SCORE_UNASKED
    return [decision for decision in found if decision.get("score", 1) >= least]


def _decisions(context: Context, text: str, limit: int) -> Decisions:
    return recorded.decisions(context, text, "", limit, superseded=False)


def tell_decisions(draft: Draft, decisions: Sequence[ShownDecision]) -> None:
    points = []
    for decision in decisions[:_DECISIONS_TOLD]:
        if not any(map(draft.has_cited, filter(None, [decision["id"], decision["memory"]]))):
            node = BriefNode(id=decision["id"], kind="decision", label=decision["label"])
            cited = draft.cite(node | {"url": decision["url"], "title": decision["title"]})
            facts = filter(None, [cited, decision["author"], decision["date"], decision["note"]])
            points.append(f'"{statement_of(decision, _LONGEST)}" ({", ".join(facts)})')
    if points:
        draft.say("The repository records:", points)


def _told(draft: Draft, memory: ShownMemory) -> str:
    who = "derived" if memory["derived"] else memory["author"]
    source = ", ".join(filter(None, [who, day(memory["said_at"])]))
    cited = draft.cite({"id": memory["id"], "kind": "memory", "label": memory["id"]})
    text = f'"{shortened(memory["text"], _LONGEST)}" ({source}; memory {cited})'
    if memory["reason"] and memory["status"] == "active":
        text += f' The reason given: "{shortened(memory["reason"], _LONGEST // 2)}"'
    for earlier in memory.get("history", [])[:1]:
        text += f' It replaced "{shortened(earlier["text"], _LONGEST // 2)}"'
    if memory["stale"]:
        text += f" Stale, so a lead to re-check: {memory['stale_reason']}."
    return text + "".join(f" It {doubt}." for doubt in doubts(memory))
