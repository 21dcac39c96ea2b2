"""The time line of what was decided: memories, and the decisions that the repository records."""

from __future__ import annotations

from repobrain.graph.context import Context
from repobrain.memory.operations import list_memories
from repobrain.model.results.decisions import ShownDecision, Succession
from repobrain.model.results.memory import ShownMemory
from repobrain.model.results.pictures import Card, Detail, Item, Statement
from repobrain.queries.decisions.lookup import all_decisions, decisions_by_id
from repobrain.queries.reader import Reader
from repobrain.text.wording import shortened
from repobrain.views.cards import decision_card
from repobrain.views.memories import memory_card

_LONGEST_TEXT = 600
_ON_A_CARD = 60  # characters
_ORIGINS = {"record": "Decision record", "rule": "Rule", "revert": "Revert", "change": "Change"}


def statements(context: Context, reader: Reader) -> list[Statement]:
    """All of them, the newest first."""
    memories = list_memories(context, 0, superseded=True)["memories"]
    decisions = all_decisions(reader, superseded=True)
    # A shared memory stands here as its record, which the other records link to.
    private = (memory for memory in memories if not memory["record"])
    is_own = context.database.embedded
    holders = {"global": "Only you", "project": "Only you" if is_own else "The team's server"}
    remembered = (_remembered(memory, holders.get(memory["scope"], "")) for memory in private)
    found = [*remembered, *map(_recorded, decisions)]
    return sorted(found, key=lambda each: -each["time"])


def telling_replacement(reader: Reader) -> list[str]:
    """A decision and the one that it replaced: wholly, in a record, with a reason, and lately.

    Failing that, the newest record.
    """
    found = sorted(all_decisions(reader), key=lambda each: -each["time"])
    if pairs := [(new, old) for new in found for old in new["supersedes"]]:
        new, old = min(pairs, key=lambda pair: _dullness(*pair))
        return [new["id"], old["id"]]
    return [each["id"] for each in found if each["origin"] == "record"][:1]


def _dullness(new: ShownDecision, old: Succession) -> tuple[bool, ...]:
    look_alike = new["title"][:_ON_A_CARD] == old["title"][:_ON_A_CARD]
    return look_alike, old["partly"], new["origin"] != "record", not old["reason"]


def decision_detail(reader: Reader, card: Card, described: Detail) -> Detail:
    [decision] = decisions_by_id(reader, [card["id"]])
    links = [*decision["successors"], None, *decision["supersedes"]]
    chain = []
    for link in links if len(links) > 1 else ():
        [other] = decisions_by_id(reader, [link["id"] if link else card["id"]])
        node = decision_card(other)
        reason = link["reason"] if link else ""
        chain.append(Item(node=node, remark=" · ".join(filter(None, [node["detail"], reason]))))
    facts = [_ORIGINS[decision["origin"]], card["detail"], decision["label"], decision["note"]]
    body = decision["text"] if decision["text"] != decision["title"] else None
    sections = [each for each in described["sections"] if not each["title"].startswith("Replace")]
    shown = list(filter(None, facts))
    return described | {"facts": shown, "body": body, "provenance": chain, "sections": sections}


def _remembered(memory: ShownMemory, own: str) -> Statement:
    newer = memory["superseded_by"]
    return {
        "node": memory_card(memory),
        "text": shortened(memory["text"], _LONGEST_TEXT),
        "time": memory["said_at"],
        "author": memory["author"],
        "source": memory["tool"],
        "place": "all projects" if memory["scope"] == "global" else "",
        "reason": "" if newer else memory["reason"],
        "holder": "The workspace" if memory["scope"] == "workspace" else own,
        "about": [{"id": each["id"], "name": each["name"]} for each in memory["about"]],
        "successors": [{"id": newer, "reason": memory["reason"], "partly": False}] if newer else [],
        "note": memory["stale_reason"] if not newer else "",
        "conflicts": memory["conflicts_with"],
        "maybe_replaced_by": memory["maybe_replaced_by"],
    }


def _recorded(decision: ShownDecision) -> Statement:
    newer = decision["successors"]
    is_on_arrow = any(old["reason"] == decision["reason"] for old in decision["supersedes"])
    return {
        "node": decision_card(decision),
        "text": shortened(decision["title"], _LONGEST_TEXT),
        "time": decision["time"],
        "author": decision["author"],
        "source": _ORIGINS[decision["origin"]],
        "place": decision["path"] or decision["label"],
        "reason": "" if is_on_arrow else shortened(decision["reason"], _LONGEST_TEXT),
        "holder": "The repository",
        "about": [{"id": i, "name": i.rpartition(":")[2]} for i in decision["about"]],
        "successors": [
            {"id": s["id"], "reason": s["reason"], "partly": s["partly"]} for s in newer
        ],
        "note": "" if newer else decision["note"],
        "conflicts": decision["conflicts_with"],
        "maybe_replaced_by": [],
    }
