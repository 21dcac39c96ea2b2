"""What speaks against a record now: changed code, a rival record, or the reader's own memory."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from repobrain.memory.access import shown_subject, stale_reason
from repobrain.memory.language.supersession import Strength, compare
from repobrain.memory.layout import topic_key
from repobrain.memory.shelf import links_of
from repobrain.memory.staleness import Code
from repobrain.memory.store import MemoryStore
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.memory import ShownMemory
from repobrain.queries.decisions.index import DecisionIndex, decision_index, holds, stems_of
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import derived

_MOST_COMPARED = 4


def as_they_stand(reader: Reader, decisions: Iterable[ShownDecision]) -> list[ShownDecision]:
    """Copies, with their staleness and their doubts. A record's rivals follow it."""
    given = list(decisions)
    if not any(decision["origin"] == "record" for decision in given):
        return [decision.copy() for decision in given]
    index, code = decision_index(reader), Code(reader.checkout.root, reader.graph)
    replaced, by_id = _replaced_in_memory(reader, index), {d["id"]: d for d in given}
    found: dict[str, ShownDecision] = {}
    for decision in given:
        rivals = [
            by_id.get(rival["id"]) or {**rival, "why": f"may contradict {decision['label']}"}
            for rival in _rivals(index, decision)
        ]
        for each in (decision, *rivals):
            if each["id"] not in found:
                found[each["id"]] = _standing(index, code, each, replaced)
    return list(found.values())


def besides(
    decisions: Iterable[ShownDecision], memories: Iterable[ShownMemory]
) -> list[ShownDecision]:
    """Without the records of those memories, so that their author sees each once."""
    shown = {memory["id"] for memory in memories}
    return [decision for decision in decisions if decision["memory"] not in shown]


def _standing(
    index: DecisionIndex, code: Code, decision: ShownDecision, replaced: dict[str, str]
) -> ShownDecision:
    if not holds(decision):
        return decision.copy()
    record = index.shelf.by_id.get(decision["id"])
    stale = stale_reason(shown_subject(code, link) for link in (links_of(record) if record else ()))
    rivals = _rivals(index, decision)
    notes = [decision["note"], stale and f"stale, re-check: {stale}"]
    notes += [f"may conflict with “{rival['title']}” ({rival['label']})" for rival in rivals]
    if newer := replaced.get(decision["memory"] or decision["id"]):
        notes.append(f"replaced by the memory {newer}, which is not shared in this checkout")
    return {
        **decision,
        "stale": bool(stale),
        "stale_reason": stale,
        "conflicts_with": [rival["id"] for rival in rivals],
        "note": "; ".join(filter(None, notes)),
    }


def _rivals(index: DecisionIndex, decision: ShownDecision) -> list[ShownDecision]:
    """The shared records that hold and seem to contradict a shared one, as two branches may."""
    if not (decision["memory"] and holds(decision)):
        return []
    others = [d for d in index.shared if d["id"] != decision["id"]]
    found = []
    for other in others:
        is_fork = not _predecessors(decision).isdisjoint(_predecessors(other))
        is_on_topic = _topic(index, decision) == _topic(index, other) != ""
        if is_fork or is_on_topic:
            found.append(other)
    own = stems_of(decision["text"]).keys()
    others.sort(
        key=lambda other: -sum(map(index.rarity.worth, own & stems_of(other["text"]).keys()))
    )
    alike = (other for other in others[:_MOST_COMPARED] if other not in found)
    return [*found, *(other for other in alike if _contradict(decision["text"], other["text"]))]


def _predecessors(decision: ShownDecision) -> set[str]:
    return {old["id"] for old in decision["supersedes"] if not old["partly"]}


def _topic(index: DecisionIndex, decision: ShownDecision) -> str:
    record = index.shelf.by_id.get(decision["id"])
    return topic_key(record.mark.topic) if record and record.mark and record.mark.topic else ""


@lru_cache(maxsize=8192)
def _contradict(one: str, other: str) -> bool:
    findings = filter(None, (compare(one, other), compare(other, one)))
    return any(finding.strength > Strength.SUSPECT for finding in findings)


@derived
def _successors(
    reader: Reader, earlier: dict[int, dict[str, str]] | None
) -> dict[int, dict[str, str]]:
    """By the store's revision, since finding them reads every memory."""
    return earlier or {}


def _replaced_in_memory(reader: Reader, index: DecisionIndex) -> dict[str, str]:
    """The id of the current memory that replaces a record, by the record's id or its memory's."""
    store = MemoryStore(reader.home, reader.graph.database, reader.checkout.project)
    if not (revision := store.revision()):
        return {}
    known = _successors(reader)
    if (named := known.get(revision)) is None:
        memories = store.replacing_records()
        named = {name: store.current(m).id for m in memories for name in m.replaces_records}
        known.clear()
        known[revision] = named
    own = store.get(index.shelf.by_memory).values()
    return named | {memory.id: store.current(memory).id for memory in own if memory.replaced}
