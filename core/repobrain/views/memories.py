"""Memories in the viewer's pictures, with the sessions and tools that they came from."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from repobrain.graph.context import Context
from repobrain.memory.access import Memories
from repobrain.memory.layout import session_id
from repobrain.memory.operations import memories_about
from repobrain.memory.recall import recall
from repobrain.memory.records import Memory, MemorySource
from repobrain.memory.store import MemoryStore
from repobrain.model.ids import kind_of
from repobrain.model.results.memory import ShownMemory
from repobrain.model.results.pictures import Card, Detail, Item, Picture, Section
from repobrain.queries.reader import Reader
from repobrain.text.wording import day, shortened
from repobrain.views.cards import cards, containers, edge, places

_NEWEST = 20
_DECISIONS = 4
_DRAWN = 4
_LISTED = 8
_LONGEST_LABEL = 160
_CAPTURED_BY = {
    "session": "MATCH (:Session {id: $id})-[:CAPTURED]->(m:Memory)",
    "tool": "MATCH (:Tool {id: $id})-[:RAN]->()-[:CAPTURED]->(m:Memory)",
}


def is_memory_node(node_id: str) -> bool:
    """Whether it is a memory, a session or a tool. Only a memory's id names no kind."""
    return ":" not in node_id or kind_of(node_id) in _CAPTURED_BY


class MemoryLayer:
    def __init__(self, context: Context, reader: Reader) -> None:
        self._context, self._reader = context, reader
        self._memories = Memories(context, reader.checkout)

    def named(self, text: str) -> str:
        """The memory that has this id, or ""."""
        return next(iter(self._get([text] if re.fullmatch(r"[\w-]+", text) else [])), "")

    def newest(self, limit: int) -> list[Memory]:
        found = [m for s in self._memories.filled for m in s.newest(limit, superseded=False)]
        found = [m for m in found if self._memories.holds(m, self._memories.project)]
        return sorted(found, key=lambda memory: -memory.said_at)[:limit]

    def replaced_by(self, memory_id: str) -> list[str]:
        found = self._get([memory_id]).values()
        before = (old for store, memory in found for old in store.predecessors(memory))
        return [old.id for old in before if old.replaced and old.replaced.by == memory_id]

    def decisions(self, beside: Sequence[Card]) -> list[str]:
        """What waits to be settled, the newest replacement, and then the newest memories."""
        newest = self.newest(_NEWEST)
        stores = {name: store for name, (store, _) in self._get(m.id for m in newest).items()}
        order = {node["id"]: at for at, node in enumerate(beside)}
        stacks: list[tuple[int, list[str]]] = []
        seen: set[str] = set()
        replacing = next((memory.id for memory in newest if self.replaced_by(memory.id)), "")
        for memory in sorted(newest, key=lambda m: (not m.conflicts, m.id != replacing, m.derived)):
            if len(seen) < _DECISIONS and memory.id not in seen and memory.id in stores:
                replaced = (old.id for old in stores[memory.id].predecessors(memory)[:1])
                stack = [memory.id, *replaced, *memory.conflicts[:2]]
                seen.update(stack)
                # In the order of the modules that they are about, so that fewer edges cross.
                homes = (order.get(i) for s in memory.about for i in (s.id, *places(s.id)))
                stacks.append((next(filter(None, homes), len(order)), stack))
        stacks.sort(key=lambda entry: entry[0])
        return list(dict.fromkeys(name for _, stack in stacks for name in stack))

    def added_to(self, picture: Picture, ids: Sequence[str]) -> Picture:
        """The picture, and those of these that are memories or their origins."""
        wanted = dict.fromkeys(ids)
        found = self._get(node_id for node_id in wanted if ":" not in node_id)
        nodes = {node["id"]: node for node in picture["nodes"]}
        edges = list(picture["edges"])
        for store, memory in found.values():
            described = self._memories.describe(memory, store)
            nodes[memory.id] = memory_card(described)
            if memory.replaced and memory.replaced.by in found:
                line = edge(memory.replaced.by, "SUPERSEDES", memory.id)
                edges.append(line | {"reason": memory.replaced.reason})
            others = (name for name in memory.conflicts if name in found and name > memory.id)
            edges += [edge(memory.id, "CONFLICTS", other) for other in others]
            chains = ((s["id"], *containers(self._reader, s["id"])) for s in described["about"])
            nearest = Counter(next((i for i in chain if i in nodes), "") for chain in chains)
            for code in filter(None, nearest):
                share = round(nearest[code] / nearest.total(), 2)
                edges.append(edge(memory.id, "ABOUT", code) | {"weight": share})
            for tool, session in map(_origin, memory.sources):
                nodes |= {card["id"]: card for card in (tool, session) if card["id"] in wanted}
                if session["id"] in wanted:
                    edges.append(edge(session["id"], "CAPTURED", memory.id))
                    if tool["id"] in wanted:
                        edges.append(edge(tool["id"], "RAN", session["id"]))
        return picture | {"nodes": list(nodes.values()), "edges": edges}

    def around(self, node_id: str) -> list[str]:
        """A memory's chain, conflicts, origins and subjects; a session's or tool's memories."""
        related = self._captured_by(node_id)[:_LISTED]
        for store, memory in self._get([node_id]).values():
            related = [*_chain(store, memory), *store.get(memory.conflicts).values()]
        ids = [memory.id for memory in related]
        for store, memory in self._get(ids).values():
            ids += [card["id"] for source in memory.sources[:2] for card in _origin(source)]
            ids += [s["id"] for s in self._memories.describe(memory, store)["about"][:_DRAWN]]
        return ids

    def about(self, node_id: str) -> list[Card]:
        found = memories_about(self._context, self._reader.checkout, [node_id])
        return [memory_card(memory) for memory in found]

    def cards(self, ids: Iterable[str]) -> list[Card]:
        found = self._get(ids).values()
        return [memory_card(self._memories.describe(memory, store)) for store, memory in found]

    def find(self, text: str) -> list[Card]:
        hits = recall(self._memories.filled, text[:_LONGEST_LABEL], _LISTED)[:3]
        return [memory_card(self._memories.describe(hit.memory, hit.store)) for hit in hits]

    def detail(self, node_id: str) -> Detail | None:
        for store, memory in self._get([node_id]).values():
            return self._memory_detail(store, memory)
        captured = self._captured_by(node_id)
        origins = (card for memory in captured for s in memory.sources for card in _origin(s))
        card = next((card for card in origins if card["id"] == node_id), None)
        listed = self.cards(memory.id for memory in captured)
        sections = [section("Memories", listed)]
        if card is None:
            return None
        return {"node": card, "title": card["label"], "facts": [], "sections": sections}

    def _memory_detail(self, store: MemoryStore, memory: Memory) -> Detail:
        described = self._memories.describe(memory, store)
        card = memory_card(described)
        chain = _chain(store, memory)
        provenance = []
        for link, link_card in zip(chain, self.cards(m.id for m in chain), strict=False):
            state = f"replaced: {link.replaced.reason}" if link.replaced else "holds now"
            remark = f"{link_card['detail']} · {state.removesuffix(': ')}"
            provenance.append(Item(node=link_card, remark=remark))
        origins = [
            Item(node=origin, remark=remark)
            for source in memory.sources[:3]
            for origin, remark in zip(_origin(source), ("ran", _captured(source)), strict=True)
        ]
        said = Section(title="Where it was said", total=len(origins), items=origins)
        subjects = cards(self._reader, (subject["id"] for subject in described["about"]))
        return {
            "node": card,
            "title": card["label"],
            "body": memory.text if memory.text != card["label"] else None,
            "facts": [card["detail"], f"id {memory.id}"],
            "stale_reason": described["stale_reason"],
            "reason": memory.reason,
            "about": [subject.id for subject in memory.about],
            "provenance": provenance,
            "conflicts": self.cards([*memory.conflicts, *memory.maybe_replaced_by]),
            "sections": [each for each in (section("About", subjects), said) if each["items"]],
        }

    def _captured_by(self, node_id: str) -> list[Memory]:
        kind, _, name = node_id.partition(":")
        if kind not in _CAPTURED_BY:
            return []
        query = f"{_CAPTURED_BY[kind]} RETURN DISTINCT m.id AS id, m.said_at AS at ORDER BY at DESC"
        ids = [row["id"] for s in self._memories.filled for row in s.graph.read(query, id=name)]
        return [memory for _, memory in self._get(ids).values()]

    def _get(self, ids: Iterable[str]) -> dict[str, tuple[MemoryStore, Memory]]:
        """The memories with these ids, each with its store, in the order given."""
        wanted = list(ids)
        stores = self._memories.filled if wanted else []
        found = {m.id: (store, m) for store in stores for m in store.get(wanted).values()}
        return {name: found[name] for name in wanted if name in found}


def section(title: str, nodes: Sequence[Card]) -> Section:
    items = [Item(node=node, remark=node["detail"]) for node in nodes]
    return {"title": title, "total": len(nodes), "items": items}


def _chain(store: MemoryStore, memory: Memory) -> list[Memory]:
    """A memory with its successors and predecessors, the latest first."""
    return [*store.successors(memory)[::-1], memory, *store.predecessors(memory)[:_LISTED]]


def memory_card(memory: ShownMemory) -> Card:
    facts = (
        day(memory["said_at"]),
        memory["author"],
        "" if memory["scope"] == "project" else memory["scope"],
    )
    return {
        "id": memory["id"],
        "kind": "memory",
        "label": shortened(memory["text"].replace("`", ""), _LONGEST_LABEL),
        "detail": " · ".join(filter(None, facts)),
        "status": memory["status"],
        "stale": memory["stale"],
        "conflict": bool(memory["conflicts_with"]),
        "scope": memory["scope"],
    }


def _origin(source: MemorySource) -> tuple[Card, Card]:
    """The cards of its tool and its session."""
    label = ", ".join(filter(None, [source.author or "Session", day(source.at)]))
    return (
        {"id": f"tool:{source.tool}", "kind": "tool", "label": source.tool},
        {"id": f"session:{session_id(source)}", "kind": "session", "label": label},
    )


def _captured(source: MemorySource) -> str:
    session = f"session {shortened(source.session, 40)} " if source.session else ""
    return f"{session}captured" + (f" “{shortened(source.quote, 200)}”" if source.quote else "")
