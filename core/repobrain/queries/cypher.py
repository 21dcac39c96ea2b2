"""A user's own Cypher: read-only, with no access to files, and bounded in time."""

from __future__ import annotations

import math
from contextlib import closing

import falkordb

from repobrain.graph import names
from repobrain.graph.connection import Graph, Row
from repobrain.graph.parameters import storable
from repobrain.graph.schema import create_text_indexes
from repobrain.model.errors import EngineError, QueryError, UsageError
from repobrain.model.ids import LABELS

SECONDS = 10
_GRACE_SECONDS = 4
_LONGEST_QUERY = 20_000


def run_cypher(graph: Graph, query: str) -> list[dict[str, object]]:
    query = storable(query).strip().removeprefix("\ufeff").removesuffix(";")
    if not query or len(query) > _LONGEST_QUERY:
        raise UsageError(f"A query must have between 1 and {_LONGEST_QUERY:,} characters.")
    if "fulltext" in query.lower() and names.checkout_of(graph.name) and graph.exists():
        create_text_indexes(graph)
    with closing(graph.database.impatient(SECONDS + _GRACE_SECONDS)) as database:
        try:
            rows = _checked_rows(database.graph(graph.name), query)
        except EngineError as error:
            # Some expressions ignore the time-out, or crash the database.
            graph.database.restart()
            raise QueryError(
                f"The query was stopped: it ran for over {SECONDS} seconds, or broke the "
                "database's limits. Nothing was lost.",
                "Make it simpler, or add a LIMIT.",
            ) from error
    if graph.log is not None:
        graph.log.append(query)
    return [_plain_fields(row) for row in rows]


def _checked_rows(graph: Graph, query: str) -> list[Row]:
    try:
        if any("load csv" in operation.lower() for operation in graph.plan(query)):
            raise QueryError(
                "LOAD CSV is not allowed: a query may read the graph and nothing else."
            )
        return graph.read_within(SECONDS, query, {})
    except QueryError as error:
        if "read-only" in error.cause:
            raise QueryError("The graph is read-only here, and this query writes.") from error
        if "timed out" in error.cause:
            raise QueryError(
                f"The query timed out after {SECONDS} seconds.", "Make it simpler, or add a LIMIT."
            ) from error
        raise


def _plain_fields(fields: Row) -> dict[str, object]:
    return {name: _plain(value) for name, value in fields.items()}


def _plain(value: object) -> object:
    """The value as JSON can hold it."""
    if isinstance(value, falkordb.Node):
        labels = list(value.labels or ())
        for_search = ("terms", "text") if set(labels) & set(LABELS.values()) else ()
        return {"labels": labels} | _plain_fields(
            {k: v for k, v in value.properties.items() if k not in for_search}
        )
    if isinstance(value, falkordb.Edge):
        return {"type": value.relation} | _plain_fields(value.properties)
    if isinstance(value, falkordb.Path):
        return {"nodes": _plain(value.nodes()), "edges": _plain(value.edges())}
    if isinstance(value, dict):
        return _plain_fields(value)
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or isinstance(value, str | int | float) else str(value)
