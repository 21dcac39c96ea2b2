"""The commands that each put one question to the graph."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

import typer

from repobrain.cli.options import AsJson, Limit, Repo, ShowQueries, client, report, show_event
from repobrain.cli.render import findings, past, reach
from repobrain.cli.terminal import Terminal
from repobrain.model.errors import UsageError
from repobrain.model.ports import Json

_TARGETS = (
    "A name, Class.method, PATH::NAME, PATH:LINE, a file, a folder, #12, a commit or a person."
)
Target = Annotated[str, typer.Argument(help=_TARGETS)]


def register(app: typer.Typer) -> None:
    for command in (impact, history, experts, critical, connect, search, cypher):
        app.command()(command)


def impact(
    target: Annotated[str, typer.Argument(help=f"{_TARGETS} With --diff: the base.")] = "",
    diff: Annotated[
        bool, typer.Option("--diff", help="Of uncommitted work, or of all since a base branch.")
    ] = False,
    depth: Annotated[int, typer.Option(min=1, metavar="N", help="Levels of callers.")] = 3,
    test_ids: Annotated[
        bool, typer.Option("--test-ids", help="Print only the ids of all tests to run, one a line.")
    ] = False,
    limit: Limit = 15,
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """What a change reaches: callers, tests, issues and decisions."""
    if not target and not diff:
        raise UsageError("impact needs a TARGET.", "For uncommitted work: repobrain impact --diff")
    what = {"diff": target or "HEAD"} if diff else {"target": target}
    arguments = {**what, "depth": depth, "limit": 0 if test_ids else limit}
    result = client(repo).call("impact", arguments, show_event)
    if test_ids:
        result.pop("preface", None)  # stdout goes to a test runner
    report(result, as_json, reach.test_ids if test_ids else reach.impact, show_queries=show_queries)


def history(
    target: Target,
    limit: Limit = 10,
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """The commits, pull requests and issues behind something, newest first."""
    _put("history", {"target": target, "limit": limit}, past.history, repo, show_queries, as_json)


def experts(
    target: Target,
    limit: Limit = 5,
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """Whom to ask, and why."""
    _put("experts", {"target": target, "limit": limit}, past.experts, repo, show_queries, as_json)


def critical(
    limit: Limit = 15, repo: Repo = "", show_queries: ShowQueries = False, as_json: AsJson = False
) -> None:
    """The most central functions, and the knowledge silos among them."""
    _put("critical", {"limit": limit}, findings.critical, repo, show_queries, as_json)


def connect(
    a: Target,
    b: Target,
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """A shortest chain between two things."""
    _put("connect", {"start": a, "end": b}, findings.connect, repo, show_queries, as_json)


def search(
    text: Annotated[list[str], typer.Argument(help="Any words.")],
    limit: Limit = 10,
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """Full-text search over code, commits, pull requests and issues."""
    arguments = {"text": " ".join(text), "limit": limit}
    _put("search", arguments, findings.search, repo, show_queries, as_json)


def cypher(
    query: Annotated[str, typer.Argument(help="See docs/graph.md for the schema.")],
    limit: Limit = 100,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Run read-only Cypher on the graph."""
    _put("cypher", {"query": query, "limit": limit}, findings.rows, repo, False, as_json)


def _put(
    tool: str,
    arguments: Json,
    render: Callable[[Terminal, Json], None],
    repo: str,
    show_queries: bool,
    as_json: bool,
) -> None:
    result = client(repo).call(tool, arguments, show_event)
    report(result, as_json, render, show_queries=show_queries)
