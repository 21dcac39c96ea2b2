"""A copy of memory inside a code graph, so that one Cypher query can span both."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from repobrain.graph.connection import CypherStatement, Graph, Row
from repobrain.memory.earlier_links import id_without_grammar, is_earlier
from repobrain.memory.records import Memory
from repobrain.memory.store import MemoryStore, parsed
from repobrain.model.ids import LABELS, file_id, kind_of, path_of
from repobrain.model.kinds import CODE_KINDS

_INTERNAL = ("record", "terms", "digest", "topic_key", "vector", "embedded")
_BATCH = 2000
# label, the property to find it by, and that property's value
_Place = tuple[str, str, str]


def refresh(code: Graph, stores: Sequence[MemoryStore], is_stale: Callable[[Memory], bool]) -> None:
    meta = code.read("MATCH (m:Meta) RETURN m.generation AS generation")
    if not meta:
        return

    def stamp() -> str:
        versions = [str(store.caught_up()) for store in stores]
        stale = sorted(m.id for m in _about_unparsed_files(code, stores[0]) if is_stale(m))
        return " ".join([meta[0]["generation"], *versions, *stale])

    while (wanted := stamp()) != _state(code).get("stamp"):
        copy = _MirrorCopy(code, is_stale)
        for store in stores:
            copy.add(store)
        with stores[0].lock(code.name):
            # Had a memory been forgotten meanwhile, this copy would bring it back.
            if wanted == stamp():
                for label in copy.nodes:
                    code.index(label, "mirror_key")
                code.await_indexes()
                code.transact([*_removal(code), *copy.statements(wanted)])
                return


def clear(code: Graph, store: MemoryStore) -> None:
    with store.lock(code.name):
        if _state(code):
            code.transact(_removal(code))


def _about_unparsed_files(code: Graph, store: MemoryStore) -> list[Memory]:
    """An edit of such a file, one without a grammar for instance, makes no new generation."""
    graph = store.graph.database.graph(store.graph.name)
    subjects = [row["id"] for row in graph.read("MATCH (s:Subject) RETURN s.id AS id")]
    files = {name: file_id(path_of(name)) for name in subjects if kind_of(name) in CODE_KINDS}
    query = "UNWIND $ids AS id MATCH (f:File {id: id}) WHERE f.language <> '' RETURN id"
    watched = {row["id"] for row in code.read(query, ids=sorted(set(files.values())))}
    return parsed(
        graph.read(
            "UNWIND $ids AS id MATCH (s:Subject {id: id}) WITH s "
            "MATCH (s)<-[:ABOUT]-(m:Memory) RETURN DISTINCT m.record AS record",
            ids=[name for name, file in files.items() if file not in watched],
        )
    )


def _state(code: Graph) -> Row:
    rows = code.read("MATCH (m:Mirror) RETURN m.stamp AS stamp, m.labels AS labels")
    return rows[0] if rows else {}


def _removal(code: Graph) -> list[CypherStatement]:
    return [
        *(
            CypherStatement(f"MATCH (n:{label}) WHERE n.mirror_key IS NOT NULL DETACH DELETE n")
            for label in _state(code).get("labels", ())
        ),
        CypherStatement("MATCH (m:Mirror) DELETE m"),
    ]


class _MirrorCopy:
    def __init__(self, code: Graph, is_stale: Callable[[Memory], bool]) -> None:
        self._code = code
        self._is_stale = is_stale
        self.nodes: defaultdict[str, list[Row]] = defaultdict(list)
        self._edges: defaultdict[tuple[str, ...], list[Row]] = defaultdict(list)

    def add(self, store: MemoryStore) -> None:
        graph = store.graph.database.graph(store.graph.name)
        rows = graph.read(
            "MATCH (n) WHERE NOT n:MemoryMeta "
            "RETURN ID(n) AS at, labels(n)[0] AS label, properties(n) AS fields"
        )
        real = self._real([row["fields"]["id"] for row in rows if row["label"] == "Subject"])
        records = parsed([row["fields"] for row in rows if row["label"] == "Memory"])
        real = self._renamed({s.id for m in records for s in m.about if is_earlier(s)}) | real
        places: dict[int, _Place] = {}
        for row in rows:
            label, fields = row["label"], dict(row["fields"])
            if label == "Subject" and (found := real.get(fields["id"])):
                places[row["at"]] = LABELS[kind_of(found)], "id", found
                continue
            if label == "Memory":
                fields["stale"] = self._is_stale(Memory.model_validate_json(fields["record"]))
                fields["scope"] = store.scope
            key = f"{store.project} {row['at']}"
            public = {name: value for name, value in fields.items() if name not in _INTERNAL}
            self.nodes[label].append({**public, "mirror_key": key})
            places[row["at"]] = label, "mirror_key", key
        edges = (
            "MATCH (a)-[e]->(b) RETURN ID(a) AS a, ID(b) AS b, type(e) AS type, properties(e) AS p"
        )
        for row in graph.read(edges):
            if (a := places.get(row["a"])) and (b := places.get(row["b"])):
                shape = (row["type"], *a[:2], *b[:2])
                self._edges[shape].append({"a": a[2], "b": b[2], "fields": dict(row["p"])})

    def statements(self, stamp: str) -> Iterator[CypherStatement]:
        queries = [(f"CREATE (n:{label}) SET n = r", rows) for label, rows in self.nodes.items()]
        for (kind, a, a_key, b, b_key), rows in self._edges.items():
            ends = f"MATCH (a:{a} {{{a_key}: r.a}}) WITH r, a MATCH (b:{b} {{{b_key}: r.b}})"
            queries.append((f"{ends} CREATE (a)-[e:{kind}]->(b) SET e = r.fields", rows))
        for query, rows in queries:
            for start in range(0, len(rows), _BATCH):
                yield CypherStatement(
                    f"UNWIND $rows AS r {query}", {"rows": rows[start : start + _BATCH]}
                )
        yield CypherStatement(
            "CREATE (:Mirror {stamp: $stamp, labels: $labels})",
            {"stamp": stamp, "labels": sorted(self.nodes)},
        )

    def _renamed(self, earlier_ids: set[str]) -> dict[str, str]:
        """The node for each subject that was named before its file had a grammar."""
        files = sorted({file_id(path_of(name)) for name in earlier_ids})
        query = "UNWIND $ids AS id MATCH (:File {id: id})-[:DEFINES]->(s) RETURN s.id AS id"
        found = sorted((row["id"] for row in self._code.read(query, ids=files)), reverse=True)
        return {old: now for now in found if (old := id_without_grammar(now)) in earlier_ids}

    def _real(self, subject_ids: Sequence[str]) -> dict[str, str]:
        """The code graph's node for each subject that still has one."""
        found: dict[str, str] = {}
        for kind, label in LABELS.items():
            if ids := [name for name in subject_ids if kind_of(name) == kind]:
                moved = f"MATCH (n:{label}) UNWIND n.former AS id WITH n, id WHERE id IN $ids"
                here = f"UNWIND $ids AS id MATCH (n:{label} {{id: id}})"
                for match in (moved, here):
                    rows = self._code.read(f"{match} RETURN id, n.id AS now", ids=ids)
                    found |= {row["id"]: row["now"] for row in rows}
        return found
