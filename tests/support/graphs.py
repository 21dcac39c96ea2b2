"""A code graph in a form that can be compared."""

from repobrain.graph import names
from repobrain.graph.catalog import Catalog


def contents(database, repo):
    graph = database.graph(names.code_graph(Catalog(database).checkout_at(repo.root).id))
    nodes = graph.read("MATCH (n) WHERE NOT n:Meta RETURN labels(n) AS labels, properties(n) AS p")
    edges = graph.read("MATCH (a)-[e]->(b) RETURN a.id, type(e), b.id, properties(e) AS p")
    rows = (row | {"p": sorted(row["p"].items())} for row in (*nodes, *edges))
    return sorted(repr(row | {"labels": sorted(row.get("labels", ()))}) for row in rows)
