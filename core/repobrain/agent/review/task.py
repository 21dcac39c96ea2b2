"""The first step: exactly which functions a change edits, adds and removes."""

from __future__ import annotations

import re
from functools import lru_cache

from repobrain.agent.review.board import Board
from repobrain.analysis.languages import language_of
from repobrain.ingest.history.gitlog import read_log
from repobrain.ingest.history.messages import co_authors
from repobrain.ingest.revisions import FunctionChange, changes_between, function_changes, source_at
from repobrain.ingest.sources import holds_tests
from repobrain.model.code import Definition
from repobrain.model.ids import path_of, symbol_id
from repobrain.model.results.review import ChangedFunction, Task
from repobrain.queries.reader import Reader
from repobrain.system import git

_MOST_COMMITS = 500
_LONG_STRING = re.compile(r"\n\s*r?(\"{3}|'{3})(.*?)\1", re.DOTALL)


def open_task(board: Board, base: str, head: str, number: int, title: str, login: str) -> None:
    files = changes_between(board.objects, base, head)
    shas = git.run(board.objects, "rev-list", f"-{_MOST_COMMITS}", head, f"^{base}", "--")
    commits = (
        [commit for commit, _ in read_log(board.objects, shas.decode().split())] if shas else []
    )
    written = [commit for commit in commits if len(commit.parents) < 2]
    identities = {i for commit in written for i in (commit.author, *co_authors(commit))}
    changes = function_changes(files)
    in_graph = _graph_ids(board.reader, changes)
    with git.Blobs(board.objects) as objects:
        sides = Sides(objects, base, head)
        changed = [sides.describe(change, in_graph.get(change)) for change in changes]
    task: Task = {
        "number": number or None,
        "title": title or (written[-1].subject if written else ""),
        "base": base,
        "head": head,
        "authors": sorted({text.lower() for identity in identities for text in identity}),
        "login": login.lower(),
        "files": [{"path": f.path, "old_path": f.old_path, "status": f.status} for f in files],
        "changed": changed,
    }
    board.open(task, sorted(set(in_graph.values())))


def in_product(task: Task) -> list[ChangedFunction]:
    """The changed functions whose behaviour may differ, outside the tests."""
    return [c for c in task["changed"] if not c["test"] and not c["only_docs"]]


class Sides:
    """The code before and after the change."""

    def __init__(self, objects: git.Blobs, base: str, head: str) -> None:
        self._objects, self._base, self._head = objects, base, head
        self._file = lru_cache(maxsize=16)(self._parse)

    def describe(self, change: FunctionChange, graph_id: str | None) -> ChangedFunction:
        old, old_text = self.definition(self._base, change.before)
        new, new_text = self.definition(self._head, change.after)
        node_id, shown = change.after or change.before, new or old
        assert shown
        return {
            "id": node_id,
            "kind": shown.kind,
            "label": shown.local,
            "qname": shown.qname,
            "name": shown.name,
            "path": path_of(node_id),
            "line": shown.line,
            "status": change.status,
            "test": shown.in_tests
            or self._file(self._head if new else self._base, path_of(node_id))[2],
            "only_docs": change.status == "edited"
            and old is not None
            and _without_docs(old_text, old) == _without_docs(new_text, shown),
            "signature": _header(new) if new else None,
            "before": {
                "id": change.before,
                "signature": _header(old),
                "lines": [_doc_lines(old_text, old).stop or old.first_line, old.end_line],
            }
            if old
            else None,
            "graph_id": graph_id,
        }

    def definition(self, revision: str, node_id: str) -> tuple[Definition | None, list[str]]:
        if not node_id:
            return None, []
        definitions, lines, _ = self._file(revision, path_of(node_id))
        found = definitions.get(node_id)
        return found, lines[found.first_line - 1 : found.end_line] if found else []

    def _parse(self, revision: str, path: str) -> tuple[dict[str, Definition], list[str], bool]:
        language, source = language_of(path), source_at(self._objects, revision, path)
        assert language
        parsed = language.parse(path, source)
        definitions = {symbol_id(d.kind, path, d.key): d for d in parsed.definitions}
        return definitions, language.decode(source).split("\n"), holds_tests(path, parsed)


def _header(definition: Definition) -> str:
    """Its parameters, whole. `Definition.signature` is cut for display."""
    if definition.parameters is None:
        return definition.signature
    return f"({', '.join(parameter.text for parameter in definition.parameters)})"


def _doc_lines(lines: list[str], definition: Definition) -> range:
    """The lines of the docstring: the first long string, if that is what `doc` came from."""
    text = "\n".join(lines)
    first = _LONG_STRING.search(text)
    if not first or definition.doc.split()[:1] != first[2].split()[:1]:
        return range(0)
    start, end = (text.count("\n", 0, at) for at in (first.start(1), first.end()))
    return range(definition.first_line + start, definition.first_line + end + 1)


def _without_docs(lines: list[str], definition: Definition) -> list[str]:
    docs = _doc_lines(lines, definition)
    numbered = enumerate(lines, definition.first_line)
    return [line for number, line in numbered if number not in docs and line.strip()]


def _graph_ids(reader: Reader, changes: list[FunctionChange]) -> dict[FunctionChange, str]:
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
