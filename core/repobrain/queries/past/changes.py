"""The commits behind a target, with who wrote them and the pull requests that they came in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from repobrain.model.ids import kind_of
from repobrain.model.kinds import SYMBOL_KINDS
from repobrain.queries.reader import Reader
from repobrain.queries.routes import handlers_of
from repobrain.queries.scope import code_in
from repobrain.queries.targets import Target

_STRENGTH = {"moved": 0, "renamed": 1, "edited": 2, "added": 3}


@dataclass(frozen=True, slots=True)
class Change:
    """A commit's or a pull request's part in some code."""

    id: str
    time: int
    size: int
    files: int
    kind: str = ""  # added, edited, renamed or moved; "" where the target is not code
    title: str = ""
    modified: str = ""  # one of the nodes that it changed


def tracked_by(reader: Reader, target: Target) -> list[str]:
    """The nodes whose changes are the target's. A file's changes cover all that is in it."""
    if target.kind == "route":
        return handlers_of(reader, target.ids)
    return list(target.ids) if target.kind in ("file", "folder") else code_in(reader, target)


def changes_to(reader: Reader, code: list[str]) -> list[Change]:
    """Commits and pull requests, newest first."""
    rows = reader.around(
        code,
        "MATCH (n)<-[e:MODIFIED]-(c) RETURN c.id AS id, c.time AS time, c.size AS size, "
        "c.files AS files, e.kind AS kind, n.id AS modified, "
        "coalesce(c.subject, c.title) AS title",
    )
    place = {node_id: at for at, node_id in enumerate(code)}
    rows.sort(key=lambda row: (_STRENGTH[row["kind"]], -place[row["modified"]]))
    strongest = {row["id"]: row for row in rows}
    if len(code) > 1:
        # Adding one method, or one file, edits a class or a folder that was there already.
        first = min((row["time"] for row in rows), default=0)
        openers = {
            row["id"] for row in rows if row["modified"] == code[0] and row["kind"] == "added"
        }
        is_symbol = kind_of(code[0]) in SYMBOL_KINDS
        for row in strongest.values():
            opens = row["id"] in openers if is_symbol else row["time"] == first
            row["kind"] = "edited" if row["kind"] == "added" and not opens else row["kind"]
    return newest_first(Change(**row) for row in strongest.values())


def changes_of(reader: Reader, target: Target) -> list[Change]:
    """What a person wrote, what fixed an issue, or the commits of a pull request."""
    patterns = {
        "person": ["(n)-[:AUTHORED]->(c) WHERE NOT coalesce(c.merge, false)"],
        "issue": ["(n)<-[:FIXES|REFERENCES]-(c)"],
        "ticket": ["(n)-[:CONTAINS]->(c)", "(n)<-[:CONTAINS]-(c)", "(n) WITH n AS c"],
        "pr": ["(n)-[:CONTAINS]->(c)", "(n) WITH n AS c"],
        "commit": ["(n)<-[:CONTAINS]-(c)", "(n) WITH n AS c"],
    }[target.kind]
    columns = "DISTINCT c.id AS id, c.time AS time, c.size AS size, c.files AS files"
    queries = (f"MATCH {pattern} RETURN {columns}" for pattern in patterns)
    return newest_first({Change(**row) for q in queries for row in reader.around(target.ids, q)})


def newest_first(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: (-change.time, change.id))


def neighbours(reader: Reader, ids: Iterable[str], pattern: str) -> dict[str, list[str]]:
    """For each `n`, the `m`s of a one-edge pattern that names its edge `e`. Authors lead."""
    query = f"MATCH {pattern} RETURN n.id AS id, m.id AS other, e.role AS role ORDER BY role, other"
    found = defaultdict(list)
    for row in reader.around(ids, query):
        found[row["id"]].append(row["other"])
    return found


AUTHORS = "(n)<-[e:AUTHORED]-(m)"
REVIEWERS = "(n)<-[e:REVIEWED]-(m)"
PULLS = "(n)<-[e:CONTAINS]-(m)"
FIXED = "(n)-[e:FIXES]->(m)"
