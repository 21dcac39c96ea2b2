"""The properties of each kind of node in a code graph. docs/graph.md says what they mean."""

from __future__ import annotations

from typing import NamedTuple

# `terms` and `text` hold a node's name and its prose, split for full-text search.


class FileRow(NamedTuple):
    id: str
    path: str
    name: str
    language: str
    hash: str
    doc: str
    test: bool
    former: list[str]
    terms: str
    text: str


class SymbolRow(NamedTuple):
    id: str
    path: str
    key: str
    local: str
    qname: str
    name: str
    parent: str
    line: int
    first_line: int
    end_line: int
    hash: str
    body_hash: str
    signature: str
    doc: str
    test_id: str
    test: bool
    former: list[str]
    terms: str
    text: str


class RouteRow(NamedTuple):
    id: str
    path: str
    name: str
    type: str
    method: str
    pattern: str
    alias: str
    handler: str
    line: int
    test: bool
    terms: str
    text: str


class CommitRow(NamedTuple):
    id: str
    sha: str
    subject: str
    body: str
    time: int
    merge: bool
    size: int
    files: int
    terms: str
    text: str


class PullRow(NamedTuple):
    id: str
    number: int
    title: str
    body: str
    time: int
    size: int
    files: int
    terms: str
    text: str


class IssueRow(NamedTuple):
    id: str
    number: int
    title: str
    body: str
    state: str
    time: int
    terms: str
    text: str


class PersonRow(NamedTuple):
    id: str
    name: str
    login: str | None
    aliases: list[str]
    bot: bool
    commits: int
    last_active: int
    activity: float
    former: list[str]


class DecisionRow(NamedTuple):
    id: str
    origin: str
    title: str
    body: str
    status: str
    state: str
    reason: str
    path: str | None
    line: int | None
    section: str
    sha: str | None
    author: str
    time: int
    scope: list[str]
    memory: str


NodeRow = FileRow | SymbolRow | RouteRow | CommitRow | PullRow | IssueRow | PersonRow | DecisionRow
