"""The commands that each put one question to the graph."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from repobrain.cli.options import (
    AsJson,
    Limit,
    Repo,
    ShowQueries,
    client,
    presented,
    report,
    show_event,
)
from repobrain.cli.terminal import Terminal, cyan, dim, yellow
from repobrain.model.errors import UsageError
from repobrain.model.ids import SymbolId
from repobrain.model.results.common import ResultT, ToolName
from repobrain.model.results.questions import (
    CONNECT,
    CRITICAL,
    CYPHER,
    DEPTH,
    EXPERTS,
    HISTORY,
    IMPACT,
    LIMITS,
    SEARCH,
    Impact,
)
from repobrain.present.testing import command_line

_TARGETS = (
    "A name, Class.method, PATH::NAME, PATH:LINE, a file, a folder, #12, a commit, a person, "
    "or any name that a file spells, such as a column or a setting."
)
_LONGEST_COMMAND = 150  # characters
Target = Annotated[str, typer.Argument(help=_TARGETS)]


def register(app: typer.Typer) -> None:
    for command in (impact, history, experts, critical, connect, search, cypher):
        app.command()(command)


def impact(
    target: Annotated[str, typer.Argument(help=f"{_TARGETS} With --diff: the base.")] = "",
    diff: Annotated[
        bool, typer.Option("--diff", help="Of uncommitted work, or of all since a base branch.")
    ] = False,
    depth: Annotated[int, typer.Option(min=1, metavar="N", help="Levels of callers.")] = DEPTH,
    test_ids: Annotated[
        bool, typer.Option("--test-ids", help="Print only the ids of all tests to run, one a line.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Print all of each list, and the guessed chains.")
    ] = False,
    limit: Limit = LIMITS[IMPACT],
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """What a change breaks and reaches: callers, spellings, tests, issues and decisions."""
    if not target and not diff:
        raise UsageError("impact needs a TARGET.", "For uncommitted work: repobrain impact --diff")
    what = {"diff": target or "HEAD"} if diff else {"target": target}
    arguments = {**what, "depth": depth, "limit": 0 if test_ids else limit, "all": everything}
    result = client(repo).call(IMPACT, arguments, show_event)
    if test_ids:
        result.pop("preface", None)  # stdout goes to a test runner
    report(
        result, as_json, _print_test_ids if test_ids else _print_impact, show_queries=show_queries
    )


def _print_impact(terminal: Terminal, result: Impact) -> None:
    """With how to run its tests: the runner's own command, if that is one short line."""
    presented(IMPACT)(terminal, result)
    if not result["tests"]:
        return
    lines = [command_line(command) for command in result["commands"]]
    if len(lines) != 1 or len(lines[0]) > _LONGEST_COMMAND:
        lines = [_test_command(result)]
    terminal.gap()
    terminal.line(dim("Run: "), cyan(lines[0]))


def _test_command(result: Impact) -> str:
    if target := result["target"]:
        is_code = "path" in target and target["kind"] != "route"
        name = SymbolId.parse(target["id"]).address if is_code else target["label"]
        return shlex.join(["repobrain", "test", name])
    is_uncommitted = result["base"] == result.get("revision")
    return "repobrain test" if is_uncommitted else f"repobrain test --diff {result['base'][:8]}"


def _print_test_ids(terminal: Terminal, result: Impact) -> None:
    runners = list(dict.fromkeys(test["runner"] for test in result["tests"]))
    if len(runners) > 1:
        mixed = f"These are for {len(runners)} runners. `repobrain test` gives each its own."
        Terminal(sys.stderr).line(yellow(mixed))
    for runner in runners:
        for argument in _test_arguments(runner, result):
            terminal.line(argument)


def _ids_for(runner: str, result: Impact) -> list[str]:
    tests = (test for test in result["tests"] if test["runner"] == runner)
    return list(dict.fromkeys(each for test in tests for each in test["node_ids"]))


def _test_arguments(runner: str, result: Impact) -> Sequence[str]:
    """The ids, joined into one filter for a runner that takes only one."""
    from repobrain.analysis.languages import conventions_of  # slow to load, and seldom needed

    path = next(test["path"] for test in result["tests"] if test["runner"] == runner)
    return conventions_of(path).test_arguments(_ids_for(runner, result))


def history(
    target: Target,
    limit: Limit = LIMITS[HISTORY],
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """The commits, pull requests and issues behind something, newest first."""
    _put(HISTORY, {"target": target, "limit": limit}, repo, show_queries, as_json)


def experts(
    target: Target,
    limit: Limit = 5,
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """Whom to ask, and why."""
    _put(EXPERTS, {"target": target, "limit": limit}, repo, show_queries, as_json)


def critical(
    limit: Limit = LIMITS[CRITICAL],
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """The most central functions, and the knowledge silos among them."""
    _put(CRITICAL, {"limit": limit}, repo, show_queries, as_json)


def connect(
    a: Target,
    b: Target,
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """A shortest chain between two things."""
    _put(CONNECT, {"start": a, "end": b}, repo, show_queries, as_json)


def search(
    text: Annotated[list[str], typer.Argument(help="Any words.")],
    limit: Limit = LIMITS[SEARCH],
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """Full-text search over code, commits, pull requests and issues."""
    arguments = {"text": " ".join(text), "limit": limit}
    _put(SEARCH, arguments, repo, show_queries, as_json)


def cypher(
    query: Annotated[str, typer.Argument(help="See docs/graph.md for the schema.")],
    limit: Limit = LIMITS[CYPHER],
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Run read-only Cypher on the graph."""
    _put(CYPHER, {"query": query, "limit": limit}, repo, False, as_json)


def _put(
    tool: ToolName[ResultT],
    arguments: dict[str, object],
    repo: str,
    show_queries: bool,
    as_json: bool,
) -> None:
    result = client(repo).call(tool, arguments, show_event)
    report(result, as_json, presented(tool), show_queries=show_queries)
