"""The commits behind a target, with who wrote them and the pull requests that they came in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from repobrain.model.ids import commit_id, file_id, kind_of, path_of
from repobrain.model.kinds import SYMBOL_KINDS
from repobrain.queries.reader import Reader
from repobrain.queries.routes import handlers_of
from repobrain.queries.scope import code_in
from repobrain.queries.targets import Target
from repobrain.system import git
from repobrain.text.names import name_parts

_MOST_SEARCHED = 5000  # commits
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
    return (
        list(target.ids) if target.kind in ("file", "folder", "name") else code_in(reader, target)
    )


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


def changes_of_name(reader: Reader, target: Target) -> list[Change]:
    """The commits that wrote or removed a line that spells it, and their pull requests."""
    files = sorted({file_id(path_of(node_id)) for node_id in target.ids})
    changes = changes_to(reader, files)
    shas = [c.id.partition(":")[2] for c in changes if kind_of(c.id) == "commit"][:_MOST_SEARCHED]
    formers = (i for row in reader.around(files, "RETURN n.former AS ids") for i in row["ids"])
    paths = sorted(map(path_of, {*files, *formers}))
    name = target.node["name"]
    pattern = "[-_.:/]?".join(name_parts(name)) if name.isascii() else name
    search = ("log", "--stdin", "--no-walk=unsorted", "--no-textconv", "--format=%H", "-i")
    found: list[str] = []
    with reader.unless_git_lacks_it():
        asked = "".join(f"{sha}\n" for sha in shas).encode()
        command = (*search, f"-G{pattern}", "--", *paths)
        found = (
            git.run(reader.checkout.root, *command, stdin=asked).decode().split() if shas else []
        )
    commits = list(map(commit_id, found))
    pulls = neighbours(reader, commits, PULLS)
    first = {*commits[-1:], *(pulls.get(commits[-1], ()) if commits else ())}
    wanted = {*commits, *(pull for each in pulls.values() for pull in each)}
    kept = (change for change in changes if change.id in wanted)
    return [replace(change, kind="added" if change.id in first else "edited") for change in kept]


def changes_behind(reader: Reader, target: Target) -> list[Change]:
    """Those of any target, newest first."""
    if target.kind == "name":
        return changes_of_name(reader, target)
    return (
        changes_to(reader, tracked_by(reader, target))
        if target.is_code
        else changes_of(reader, target)
    )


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
