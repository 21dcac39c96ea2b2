"""Paragraphs from memory."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from repobrain.agent.ask.evidence import Evidence
from repobrain.agent.ask.rules.draft import Draft
from repobrain.agent.ask.rules.question import Intent, Question
from repobrain.memory.operations import list_memories, memory_revision, recall_memories
from repobrain.memory.records import Memory
from repobrain.memory.terms import question_terms, terms_of
from repobrain.model.results.memory import LIST_MEMORIES, RECALL, ShownMemory
from repobrain.text.wording import day, listed, shortened

_TOLD = 4
_LEAST_SHARE = 0.5
_LONGEST = 400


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

    direct = [hit for hit in hits if not hit["derived"] and share(hit) >= _LEAST_SHARE]
    nearby = [
        hit for hit in hits if hit["found"]["by"] in ("conflict", "related") and hit not in direct
    ]
    return [*direct, *nearby][:_TOLD] if direct else []


def tell_memories(draft: Draft, memories: Sequence[ShownMemory], opening: str) -> None:
    if memories:
        draft.say(opening, [_told(draft, memory) for memory in memories[: 2 * _TOLD]])


def _told(draft: Draft, memory: ShownMemory) -> str:
    who = "derived from an earlier answer" if memory["derived"] else memory["author"]
    source = ", ".join(filter(None, [who, day(memory["said_at"])]))
    cited = draft.cite({"id": memory["id"], "kind": "memory", "label": memory["id"]})
    text = f'"{shortened(memory["text"], _LONGEST)}" ({source}; memory {cited})'
    for earlier in memory.get("history", [])[:1]:
        text += f' It replaced "{shortened(earlier["text"], _LONGEST // 2)}"'
    if memory["stale"]:
        text += f" Stale, so a lead to re-check: {memory['stale_reason']}."
    if memory["conflicts_with"]:
        text += f" It may conflict with memory {listed(memory['conflicts_with'])}."
    return text
