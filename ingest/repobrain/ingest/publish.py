"""Making the database's graph equal the parts. Readers see the old graph or the new one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from typing import get_args

from repobrain.graph import bulk, names
from repobrain.graph.bulk import Values
from repobrain.graph.connection import CypherStatement, Database, Graph
from repobrain.graph.schema import (
    EDGE_PROPERTIES,
    Meta,
    create_indexes,
    labels_for,
    properties_for,
)
from repobrain.ingest.parts import Delta, EdgeKey, Parts
from repobrain.model.code import LinkType
from repobrain.model.errors import QueryError
from repobrain.model.ids import kind_of, label_of
from repobrain.model.kinds import SYMBOL_KINDS

_OUTLINED = ("file", *SYMBOL_KINDS)


def apply_delta(graph: Graph, delta: Delta, meta: Meta, previous: str) -> bool:
    """False if the database refused part of it, so that the graph must be loaded whole."""
    statements = [*_statements(delta), _set_meta(meta)]
    if meta.generation != previous:
        statements.append(_note_relinked(delta, previous))
    try:
        graph.transact(statements)
    except QueryError:
        graph.write("MATCH (m:Meta) SET m.generation = '', m.stamp = ''")
        return False
    return True


def load_whole(database: Database, checkout_id: str, parts: Parts, meta: Meta) -> None:
    staging = database.graph(names.staging_graph(checkout_id))
    staging.delete()
    bulk.load(staging, parts.nodes(), parts.edges())
    staging.transact([_set_meta(meta)])
    create_indexes(staging)
    staging.replace(database.graph(names.code_graph(checkout_id)))


def _set_meta(meta: Meta) -> CypherStatement:
    return CypherStatement("MERGE (m:Meta) SET m += $meta", {"meta": asdict(meta)})


def _note_relinked(delta: Delta, previous: str) -> CypherStatement:
    """Lets the service keep what it has read, but for some nodes and the links between others."""
    edges = (*delta.removed_edges, *(key for key, _ in delta.added_edges))
    kinds = get_args(LinkType)
    links = [(source, target) for kind, source, target in edges if kind in kinds]
    sources, targets = (sorted({link[end] for link in links}) for end in (0, 1))
    nodes = (str(node[0]) for node in (*delta.added_nodes, *delta.changed_nodes))
    rewritten = [i for i in (*delta.removed_nodes, *nodes) if kind_of(i) in _OUTLINED]
    note = {"follows": previous, "sources": sources, "relinked": targets, "rewritten": rewritten}
    return CypherStatement("MATCH (m:Meta) SET m += $note", {"note": note})


def _statements(delta: Delta) -> Iterator[CypherStatement]:
    for ends, kind, rows in _by_shape((key, ()) for key in delta.removed_edges):
        yield CypherStatement(
            f"{ends} WITH a, b MATCH (a)-[e:{kind}]->(b) DELETE e", {"rows": rows}
        )
    for label, rows in _by_label((node_id,) for node_id in delta.removed_nodes):
        yield CypherStatement(f"{_find(label)} DETACH DELETE n", {"rows": rows})
    for label, rows in _by_label(delta.added_nodes, labels_for):
        create = f"UNWIND $rows AS r CREATE (:{label} {_map(properties_for(label), 0)})"
        yield CypherStatement(create, {"rows": rows})
    for labels, rows in _by_label(delta.changed_nodes, labels_for):
        label, _, second = labels.partition(":")
        relabel = f"SET n:{second}" if second else ""
        if not second and label == "Function":
            relabel = "REMOVE n:NonTest"
        update = f"{_find(label)} SET n += {_map(properties_for(label), 0)} {relabel}"
        yield CypherStatement(update, {"rows": rows})
    for ends, kind, rows in _by_shape(delta.added_edges):
        create = f"{ends} CREATE (a)-[:{kind} {_map(EDGE_PROPERTIES[kind], 2)}]->(b)"
        yield CypherStatement(create, {"rows": rows})


def _find(label: str) -> str:
    return f"UNWIND $rows AS r MATCH (n:{label} {{id: r[0]}})"


def _map(properties: tuple[str, ...], offset: int) -> str:
    return "{" + ", ".join(f"{name}: r[{n}]" for n, name in enumerate(properties, offset)) + "}"


def _by_label(
    nodes: Iterable[Values], labels: Callable[[Values], str] = lambda node: label_of(str(node[0]))
) -> Iterable[tuple[str, list[Values]]]:
    groups = defaultdict(list)
    for node in nodes:
        groups[labels(node)].append(node)
    return groups.items()


def _by_shape(edges: Iterable[tuple[EdgeKey, Values]]) -> Iterator[tuple[str, str, list[Values]]]:
    """For each kind of edge between two labels: the Cypher that finds its ends, and the rows."""
    groups = defaultdict(list)
    for (kind, source, target), values in edges:
        groups[label_of(source), kind, label_of(target)].append((source, target, *values))
    for (start, kind, end), rows in groups.items():
        ends = f"MATCH (a:{start} {{id: r[0]}}) WITH r, a MATCH (b:{end} {{id: r[1]}})"
        yield f"UNWIND $rows AS r {ends}", kind, rows
