"""A project's engine: the functions that much leads to, and that drive much themselves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from repobrain.analysis.file_roles import is_aside
from repobrain.graph.connection import Graph, Row
from repobrain.graph.schema import is_sweeping
from repobrain.model.ids import path_of
from repobrain.model.results.questions import Author, CentralFunction, Critical
from repobrain.queries.past.experts import as_author
from repobrain.queries.reach.blindness import unread_languages
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reader import Reader, Step
from repobrain.queries.structure.tree import Tree

# A recursive function passes rank back to itself; the factor takes that share out again.
_PAGE_RANK = (
    "CALL algo.pageRank('NonTest', 'CALLS') YIELD node, score "
    "WITH node, score MATCH (node)<-[:CALLS]-(caller:NonTest) "
    "WITH node, score, collect(caller.id) AS ids "
    "WITH node, score, size(ids) AS count, [id IN ids WHERE id <> node.id] AS others "
    "WHERE size(others) > 0 "
    "RETURN node.id AS id, node.name AS name, size(others) AS callers, "
    "node.end_line - node.line + 1 AS lines, indegree(node, 'MODIFIED') AS changes, "
    "list.sort(others)[0] AS caller, "
    "size(list.dedup([id IN others | split(id, '::')[0]])) AS files, "
    "CASE WHEN count = size(others) THEN score "
    "ELSE score * (1 - 0.85 / outdegree(node, 'CALLS')) END AS rank"
)
_CALLEES = "MATCH (a:NonTest)-[:CALLS]->(b:NonTest) RETURN a.id AS id, collect(b.id) AS callees"
_REACH_DEPTH = 3
# Beyond these, a function is a table of others, or is long for its documentation.
_WIDEST_REACH = 50
_MOST_LINES = 60
_CALLERS_IN_A_FILE = 5
_CONSTRUCTOR_WEIGHT = 0.4
_ASIDE_WEIGHT = 0.01  # of examples, scripts and bundled libraries


def critical(reader: Reader, limit: int) -> Critical:
    """The functions, most central first. A silo is one that at most one active person changed."""
    ranking = ranked_functions(reader)
    shown = {row["id"]: row for row in reader.cut(ranking, limit)}
    people = _people_behind(reader, list(shown))
    functions: list[CentralFunction] = []
    for node in reader.nodes(shown):
        authors, row = people[node["id"]], shown[node["id"]]
        active = sum(author["active"] for author in authors)
        functions.append(
            {
                **node,
                "score": round(row["score"], 6),
                "callers": row["callers"],
                "authors": authors,
                "active_authors": active,
                "silo": bool(authors) and active <= 1,
            }
        )
    chains = ((row["caller"], [Step(row["caller"], "CALLS", row["id"])]) for row in shown.values())
    totals = {"functions": len(ranking)}
    return {
        "functions": functions,
        "totals": totals,
        "paths": reader.paths(chains),
        "blind_spots": unread_languages(CallGraph(reader)),
    }


def ranked_functions(reader: Reader) -> list[Row]:
    """The called functions outside the tests, by `score`. The scores add up to one.

    PageRank alone puts accessors first, as all calls end in them. So it is multiplied by how many
    functions each one runs, and less so by its length and by how often it has been changed.
    """
    callees = {row["id"]: row["callees"] for row in reader.read(_CALLEES)}
    own, ranking = Tree(reader).code, []
    for row in reader.read(_PAGE_RANK):
        conventions = reader.conventions_of(path_of(row["id"]))
        if row["name"] in conventions.incidental:
            continue
        substance = min(row["lines"], _MOST_LINES) ** 0.5 * (1 + row["changes"]) ** 0.25
        weight = _CONSTRUCTOR_WEIGHT if row["name"] in conventions.constructors else 1
        path = path_of(row["id"])
        weight *= 1 if path in own and not is_aside(path) else _ASIDE_WEIGHT
        # What one file calls many times over is that file's plumbing, as in a generated client.
        weight *= min(_CALLERS_IN_A_FILE * row["files"] / row["callers"], 1)
        score = row["rank"] * _reach(row["id"], callees) * substance * weight
        ranking.append({**row, "score": score})
    total = sum(row["score"] for row in ranking) or 1
    shares = [{**row, "score": row["score"] / total} for row in ranking]
    return sorted(shares, key=lambda row: (-round(row["score"], 9), row["id"]))


def _reach(function: str, callees: Mapping[str, list[str]]) -> int:
    """How many functions run within a few calls of this one, itself included."""
    seen, level = {function}, {function}
    for _ in range(_REACH_DEPTH):
        level = {callee for caller in level for callee in callees.get(caller, ())} - seen
        seen |= level
        if len(seen) >= _WIDEST_REACH:
            return _WIDEST_REACH
    return len(seen)


def _people_behind(reader: Reader, functions: list[str]) -> dict[str, list[Author]]:
    rows = reader.around(
        functions,
        "MATCH (n)<-[e:MODIFIED]-(c:Commit) WHERE e.kind IN ['added', 'edited'] WITH n, e, c "
        "MATCH (c)<-[:AUTHORED]-(p:Person) WHERE NOT p.bot "
        "RETURN n.id AS id, p.id AS person, e.kind AS kind, c.size AS size, c.files AS files",
    )
    commits: defaultdict[str, defaultdict[str, int]] = defaultdict(lambda: defaultdict(int))
    for row in rows:
        if row["kind"] == "added" or not is_sweeping(row["size"], row["files"]):
            commits[row["id"]][row["person"]] += 1
    reader.nodes(row["person"] for row in rows)
    people = {}
    for function in functions:
        authors = [
            as_author(reader, p, commits[function][p["id"]])
            for p in reader.nodes(commits[function])
        ]
        people[function] = sorted(authors, key=lambda a: (not a["active"], -a["commits"], a["id"]))
    return people


def most_called(graph: Graph) -> str:
    """A well-used function with a name of its own, to show commands with; "" if there is none."""
    rows = graph.read(
        "MATCH (n:NonTest)<-[:CALLS]-(:NonTest) WHERE size(n.name) > 9 "
        "AND toLower(left(n.name, 1)) <> toUpper(left(n.name, 1)) "
        "AND n.end_line - n.line > 5 WITH n, count(n) AS calls ORDER BY calls DESC, n.id LIMIT 20 "
        "MATCH (same:Function {name: n.name}) "
        "RETURN n.name AS name, calls, count(same) AS namesakes "
        "ORDER BY namesakes, calls DESC, name LIMIT 1"
    )
    return str(rows[0]["name"]) if rows and rows[0]["namesakes"] == 1 else ""
