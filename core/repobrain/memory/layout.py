"""How memories lie in a graph: the queries that turn one state of them into another."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from repobrain.graph.connection import CypherStatement, Graph, Row
from repobrain.memory.records import Memory, MemorySource, digest_of
from repobrain.memory.terms import entities_of, terms_of
from repobrain.text.stemming import language_of
from repobrain.text.wording import day

# Raise it when a node's properties change. `Store` then writes every node again from its record.
VERSION = 2
_BATCH = 2000
# Tells every process that holds a copy of the vectors to read them again.
NEW_EPOCH = CypherStatement("MATCH (v:MemoryMeta) SET v.epoch = randomUUID()")
_MEMORY = "MATCH (m:Memory {id: r.memory})"
_ENTITIES = "MATCH (a:Entity {id: r.a}) WITH r, a MATCH (b:Entity {id: r.b})"


class _EdgeLayout(NamedTuple):
    field: str  # of Memory
    pattern: str
    create: str


_EDGES = (
    _EdgeLayout(
        "sources",
        "(m)<-[e:CAPTURED]-()",
        "MATCH (s:Session {id: r.session}) CREATE (s)-[:CAPTURED {at: r.at}]->(m)",
    ),
    _EdgeLayout(
        "about",
        "(m)-[e:ABOUT]->()",
        "MATCH (s:Subject {id: r.id}) CREATE (m)-[:ABOUT {hash: r.hash, address: r.id}]->(s)",
    ),
    _EdgeLayout(
        "replaced",
        "(m)<-[e:SUPERSEDES]-()",
        "MATCH (n:Memory {id: r.by}) "
        "CREATE (n)-[:SUPERSEDES {reason: r.reason, rule: r.rule, at: r.at}]->(m)",
    ),
    _EdgeLayout(
        "conflicts",
        "(m)-[e:CONFLICTS_WITH]->()",
        "MATCH (n:Memory {id: r.other}) CREATE (m)-[:CONFLICTS_WITH]->(n)",
    ),
    _EdgeLayout(
        "maybe_replaced_by",
        "(m)-[e:MAYBE_REPLACED_BY]->()",
        "MATCH (n:Memory {id: r.other}) CREATE (m)-[:MAYBE_REPLACED_BY]->(n)",
    ),
)


def create_indexes(graph: Graph) -> None:
    graph.index("Memory", "id", "digest", "topic_key")
    graph.index("Memory", "embedded")
    for label in ("Entity", "Subject", "Session", "Tool"):
        graph.index(label, "id")
    graph.index_text("Memory", "terms")
    graph.await_indexes()


def statements(before: Mapping[str, Memory], after: Sequence[Memory]) -> Iterator[CypherStatement]:
    """`before` holds the stored state of those in `after` that exist."""
    # Together, so that each text is read once.
    readings = [(_node(memory), entities_of(memory.text)) for memory in after]
    # Not 0 for "no vector": an index that was added to a loaded graph does not find that value.
    yield from _each(
        "MERGE (m:Memory {id: r.id}) SET m += r, m.embedded = coalesce(m.embedded, -1)",
        [node for node, _ in readings],
    )
    if languages := sorted({language_of(memory.text) for memory in after} - {""}):
        yield CypherStatement(
            "MERGE (v:MemoryMeta) SET v.languages = "
            "[name IN coalesce(v.languages, []) WHERE NOT name IN $names] + $names",
            {"names": languages},
        )
    yield from _sessions([source for memory in after for source in memory.sources])
    subjects = {s.id: {"id": s.id, "name": s.name} for memory in after for s in memory.about}
    yield from _each("MERGE (s:Subject {id: r.id}) SET s.name = r.name", [*subjects.values()])
    for field, pattern, create in _EDGES:
        changed = [
            m for m in after if getattr(m, field) != getattr(before.get(m.id), field, object())
        ]
        outdated = [{"memory": m.id} for m in changed if getattr(before.get(m.id), field, None)]
        yield from _each(f"{_MEMORY} WITH m MATCH {pattern} DELETE e", outdated)
        rows = [{"memory": m.id, **row} for m in changed for row in _edge_rows(m, field)]
        yield from _each(f"{_MEMORY} WITH r, m {create}", rows)
    yield from _entities(before, zip(after, (found for _, found in readings), strict=True))


def erasure(memories: Sequence[Memory]) -> Iterator[CypherStatement]:
    """Removes the memories, and whatever only they brought into the graph."""
    weights: Counter[tuple[str, str]] = Counter()
    for memory in memories:
        weights.update(dict.fromkeys(_pairs(entities_of(memory.text)), _occasions(memory)))
    yield from _each(
        f"{_ENTITIES} WITH r, a, b MATCH (a)-[e:RELATED_TO]->(b) SET e.weight = e.weight - r.by "
        "WITH e WHERE e.weight <= 0 DELETE e",
        [{"a": a, "b": b, "by": by} for (a, b), by in weights.items()],
    )
    named = [{"memory": memory.id} for memory in memories]
    yield from _each(f"{_MEMORY} WITH m MATCH (m)<-[:USED]-(e:Episode) DETACH DELETE e", named)
    yield from episode_erasure(memories)
    yield from _each(f"{_MEMORY} DETACH DELETE m", named)
    yield NEW_EPOCH
    yield CypherStatement("MATCH (n:Entity) WHERE indegree(n, 'MENTIONS') = 0 DETACH DELETE n")
    yield CypherStatement("MATCH (n:Subject) WHERE indegree(n) = 0 DELETE n")
    yield CypherStatement("MATCH (n:Session) WHERE outdegree(n) = 0 DETACH DELETE n")
    yield CypherStatement("MATCH (n:Tool) WHERE outdegree(n) = 0 DELETE n")


def episode_erasure(memories: Sequence[Memory]) -> Iterator[CypherStatement]:
    """Removes the questions and answers that quote or cite the memories."""
    yield from _each(
        "MATCH (e:Episode) WHERE any(k IN keys(e) WHERE toStringOrNull(e[k]) CONTAINS r.text "
        "OR toStringOrNull(e[k]) CONTAINS r.memory) DETACH DELETE e",
        [{"memory": memory.id, "text": memory.text} for memory in memories],
    )


def topic_key(topic: str) -> str:
    return digest_of(topic.replace("-", " ").replace("_", " "))


def session_id(source: MemorySource) -> str:
    """What a person says outside any conversation counts as one session a day."""
    return f"{source.tool}:{source.session or day(source.at)}:{source.author}".strip()[:400]


def _each(cypher: str, rows: Sequence[Row]) -> Iterator[CypherStatement]:
    for start in range(0, len(rows), _BATCH):
        yield CypherStatement(f"UNWIND $rows AS r {cypher}", {"rows": rows[start : start + _BATCH]})


def _node(memory: Memory) -> Row:
    return {
        "id": memory.id,
        "text": memory.text,
        "status": memory.status,
        "said_at": memory.said_at,
        "derived": memory.derived,
        "digest": digest_of(memory.text),
        "terms": " ".join(terms_of(memory)),
        "record": memory.model_dump_json(exclude_defaults=True),
        "reason": memory.reason or None,
        "topic": memory.topic or None,
        "topic_key": topic_key(memory.topic) if memory.topic else None,
    }


def _edge_rows(memory: Memory, field: str) -> list[Row]:
    if field == "sources":
        return [{"session": session_id(source), "at": source.at} for source in memory.sources]
    if field == "about":
        return [{"id": subject.id, "hash": subject.hash} for subject in memory.about]
    if field == "replaced":
        return [memory.replaced.model_dump()] if memory.replaced else []
    return [{"other": other} for other in getattr(memory, field)]


def _sessions(sources: Sequence[MemorySource]) -> Iterator[CypherStatement]:
    rows = {
        session_id(s): {"id": session_id(s), "tool": s.tool, "name": s.session, "author": s.author}
        for s in sources
    }
    tools = [{"id": tool} for tool in dict.fromkeys(source.tool for source in sources)]
    yield from _each("MERGE (t:Tool {id: r.id}) SET t.name = r.id", tools)
    yield from _each(
        "MERGE (s:Session {id: r.id}) ON CREATE SET s.name = r.name, s.author = r.author "
        "WITH r, s WHERE indegree(s) = 0 MATCH (t:Tool {id: r.tool}) CREATE (t)-[:RAN]->(s)",
        [*rows.values()],
    )


def _pairs(entities: Iterable[str]) -> Iterator[tuple[str, str]]:
    return combinations(sorted(entities), 2)


def _occasions(memory: Memory | None) -> int:
    return max(len(memory.sources), 1) if memory else 0


def _entities(
    before: Mapping[str, Memory], after: Iterable[tuple[Memory, dict[str, str]]]
) -> Iterator[CypherStatement]:
    names: dict[str, str] = {}
    mentions = []
    weights: defaultdict[tuple[str, str], int] = defaultdict(int)
    for memory, found in after:
        if memory.id not in before:
            names.update(found)
            mentions += [{"memory": memory.id, "entity": entity} for entity in found]
        if more := _occasions(memory) - _occasions(before.get(memory.id)):
            for pair in _pairs(found):
                weights[pair] += more
    yield from _each(
        "MERGE (e:Entity {id: r.id}) ON CREATE SET e.name = r.name",
        [{"id": entity, "name": name} for entity, name in names.items()],
    )
    yield from _each(
        f"{_MEMORY} WITH r, m MATCH (e:Entity {{id: r.entity}}) CREATE (m)-[:MENTIONS]->(e)",
        mentions,
    )
    yield from _each(
        f"{_ENTITIES} MERGE (a)-[e:RELATED_TO]->(b) SET e.weight = coalesce(e.weight, 0) + r.by",
        [{"a": a, "b": b, "by": by} for (a, b), by in weights.items()],
    )
