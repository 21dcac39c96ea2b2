"""The kinds of node in a code graph. The schema, search and the window all read this table."""

from __future__ import annotations

from typing import Literal, NamedTuple

from repobrain.model import rows


class NodeKind(NamedTuple):
    name: str  # starts its ids, and is `kind` in results
    label: str  # in Cypher
    title: str  # for people
    layer: Literal["code", "history", "intent"]
    row: type[rows.NodeRow]
    shown: tuple[str, ...]  # the properties that results carry
    runs: bool = False  # it can be called, and calls others
    has_members: bool = False  # as a target, it also stands for what is defined inside it

    @property
    def is_symbol(self) -> bool:
        """Whether a file defines it, so that its id is a `SymbolId`."""
        return self.row is rows.SymbolRow

    @property
    def is_searched(self) -> bool:
        return "text" in self.row._fields


_FILE = ("path", "name", "language", "test")
_SYMBOL = ("qname", "name", "local", "parent", "path", "line", "end_line", "test", "test_id")
_ROUTE = ("name", "type", "method", "pattern", "alias", "handler", "path", "line", "test")
_PERSON = ("name", "login", "bot", "last_active")
_COMMIT = ("sha", "subject", "body", "time", "size", "files")
_PULL = ("number", "title", "body", "time", "size", "files")
_ISSUE = ("number", "title", "body", "state", "time")
_DECISION = ("title", "body", "path", "line", "sha", "state", "time")

KINDS = {
    kind.name: kind
    for kind in (
        NodeKind("file", "File", "File", "code", rows.FileRow, _FILE, has_members=True),
        NodeKind("class", "Class", "Class", "code", rows.SymbolRow, _SYMBOL, has_members=True),
        NodeKind("function", "Function", "Function", "code", rows.SymbolRow, _SYMBOL, runs=True),
        NodeKind("variable", "Variable", "Variable", "code", rows.SymbolRow, _SYMBOL),
        NodeKind("type", "Type", "Type", "code", rows.SymbolRow, _SYMBOL, has_members=True),
        NodeKind("route", "Route", "Route", "code", rows.RouteRow, _ROUTE, runs=True),
        NodeKind("commit", "Commit", "Commit", "history", rows.CommitRow, _COMMIT),
        NodeKind("pr", "PR", "Pull request", "intent", rows.PullRow, _PULL),
        NodeKind("issue", "Issue", "Issue", "intent", rows.IssueRow, _ISSUE),
        NodeKind("decision", "Decision", "Decision", "intent", rows.DecisionRow, _DECISION),
        NodeKind("person", "Person", "Person", "history", rows.PersonRow, _PERSON),
    )
}
SYMBOL_KINDS = tuple(kind.name for kind in KINDS.values() if kind.is_symbol)
SYMBOL_LABELS = tuple(KINDS[name].label for name in SYMBOL_KINDS)
CALLABLE_KINDS = tuple(kind.name for kind in KINDS.values() if kind.runs)
_SMALLEST_FIRST = sorted(KINDS.values(), key=lambda kind: (not kind.runs, not kind.is_symbol))
SEARCHED_KINDS = tuple(kind.name for kind in _SMALLEST_FIRST if kind.is_searched)
LESSER_KINDS = ("variable", "type")  # as targets, they yield to a namesake of another kind
CHANGE_KINDS = ("pr", "commit", "issue")
CODE_KINDS = tuple(kind.name for kind in KINDS.values() if kind.layer == "code")
