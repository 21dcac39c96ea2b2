"""The first step: exactly which definitions a change edits, adds and removes."""

from __future__ import annotations

from functools import partial

from repobrain.agent.review.board import Board
from repobrain.ingest.differences import DefinitionChange, Side, Sides
from repobrain.ingest.history.gitlog import read_log
from repobrain.ingest.history.messages import co_authors
from repobrain.ingest.revisions import changes_between, source_at
from repobrain.model.code import Definition
from repobrain.model.ids import path_of
from repobrain.model.results.review import ChangedFunction, Task
from repobrain.queries.reader import Reader
from repobrain.system import git

_MOST_COMMITS = 500


def open_task(board: Board, base: str, head: str, number: int, title: str, login: str) -> None:
    files = changes_between(board.objects, base, head)
    shas = git.run(board.objects, "rev-list", f"-{_MOST_COMMITS}", head, f"^{base}", "--")
    commits = (
        [commit for commit, _ in read_log(board.objects, shas.decode().split())] if shas else []
    )
    written = [commit for commit in commits if len(commit.parents) < 2]
    identities = {i for commit in written for i in (commit.author, *co_authors(commit))}
    with git.Blobs(board.objects) as objects:
        sides = sides_of(objects, base, head)
        changes, loose = sides.definition_changes(files), sides.loose_edits(files)
        in_graph = _graph_ids(board.reader, changes)
        changed = [_described(sides, change, in_graph.get(change)) for change in changes]
    task: Task = {
        "number": number or None,
        "title": title or (written[-1].subject if written else ""),
        "base": base,
        "head": head,
        "authors": sorted({text.lower() for identity in identities for text in identity}),
        "login": login.lower(),
        "files": [{"path": f.path, "old_path": f.old_path, "status": f.status} for f in files],
        "changed": changed,
        "loose": loose,
    }
    board.open(task, sorted(set(in_graph.values())))


def in_product(task: Task) -> list[ChangedFunction]:
    """The changed functions whose behaviour may differ, outside the tests."""
    return [c for c in task["changed"] if not c["test"] and not c["only_docs"]]


def sides_of(objects: git.Blobs, base: str, head: str) -> Sides:
    return Sides(*(Side(partial(source_at, objects, revision)) for revision in (base, head)))


def _described(sides: Sides, change: DefinitionChange, graph_id: str | None) -> ChangedFunction:
    old, new = sides.before.definition(change.before), sides.after.definition(change.after)
    node_id, shown = change.after or change.before, new or old
    assert shown
    side = sides.after if new else sides.before
    return {
        "id": node_id,
        "kind": shown.kind,
        "label": shown.local,
        "qname": shown.qname,
        "name": shown.name,
        "path": path_of(node_id),
        "line": shown.line,
        "status": change.status,
        "test": shown.in_tests or side.version(path_of(node_id)).is_test,
        "only_docs": sides.only_docs_differ(change),
        "signature": _header(new) if new else None,
        "before": {
            "id": change.before,
            "signature": _header(old),
            "lines": [sides.before.doc_lines(change.before).stop or old.first_line, old.end_line],
        }
        if old
        else None,
        "graph_id": graph_id,
    }


def _header(definition: Definition) -> str:
    """Its parameters, whole. `Definition.signature` is cut for display."""
    if definition.parameters is None:
        return definition.signature
    return f"({', '.join(parameter.text for parameter in definition.parameters)})"


def _graph_ids(reader: Reader, changes: list[DefinitionChange]) -> dict[DefinitionChange, str]:
    """Each function's node in the graph, whose checkout may be before, after or beside it."""
    ids = sorted({i for change in changes for i in (change.before, change.after) if i})
    now = {node["id"]: node["id"] for node in reader.nodes(ids)}
    if missing := [node_id for node_id in ids if node_id not in now]:
        moved = (
            "MATCH (n:Function) UNWIND n.former AS id WITH n, id WHERE id IN $ids RETURN id, "
            "n.id AS now"
        )
        now |= {row["id"]: row["now"] for row in reader.read(moved, ids=missing)}
    found = {change: now.get(change.before) or now.get(change.after) for change in changes}
    return {change: node_id for change, node_id in found.items() if node_id}
