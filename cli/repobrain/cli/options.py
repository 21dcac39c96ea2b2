"""Options that many commands share, and the call that they lead to."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated

import typer

from repobrain.cli.terminal import Terminal, dim, yellow
from repobrain.model.ports import Origin
from repobrain.model.results.common import Result, ResultT, ToolName
from repobrain.model.results.events import Event
from repobrain.system.client import Client
from repobrain.system.home import Home
from repobrain.system.settings import Settings

Repo = Annotated[
    str,
    typer.Option(
        "--repo",
        metavar="OWNER/NAME|PATH",
        help="The project, if not the one around this folder.",
        show_default=False,
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Limit = Annotated[int, typer.Option(min=0, metavar="N", help="Most entries per list; 0 for all.")]
ShowQueries = Annotated[bool, typer.Option("--show-queries", help="Print the Cypher that ran.")]

_repo_before_command: ContextVar[str] = ContextVar("repo", default="")


def group(summary: str, *, needs_command: bool = True) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=needs_command,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def choose_repo(repo: str) -> None:
    """--repo may stand before the command as well as after it."""
    _repo_before_command.set(repo)


def client(repo: str = "", *, with_model: bool = False, origin: Origin | None = None) -> Client:
    home = Home.from_environment()
    settings = Settings.from_environment(home, with_model=with_model)
    return Client(
        home, Path.cwd(), settings, repo or _repo_before_command.get(), origin or Origin()
    )


def show_event(event: Event) -> None:
    """What the service says while it works."""
    if event["type"] == "notice":
        Terminal(sys.stderr).line(dim(event["text"]))


def presented(tool: ToolName[ResultT]) -> Callable[[Terminal, ResultT], None]:
    """For `report`: prints the sections of the tool's presenter."""

    def render(terminal: Terminal, result: ResultT) -> None:
        # Loaded late, as --json needs none of it.
        from repobrain.cli.sections import print_sections
        from repobrain.present.presenters import presenter_of

        presenter = presenter_of(tool)
        print_sections(terminal, presenter.sections(result), presenter.budget(result))

    return render


def report(
    result: ResultT,
    as_json: bool,
    render: Callable[[Terminal, ResultT], None],
    *,
    show_queries: bool = False,
) -> None:
    """Print a tool's result, after what the user must know to trust it."""
    terminal, warnings = Terminal(sys.stdout), Terminal(sys.stderr)
    common: Result = result  # mypy types `get` only on the class itself
    for notice in common.get("notices", ()):
        opens_answer = notice == common.get("preface") and not as_json
        (terminal if opens_answer else warnings).line(yellow(notice))
    if as_json:
        print(json.dumps(result, indent=2 if sys.stdout.isatty() else None))
        return
    render(terminal, result)
    if show_queries:
        terminal.heading("Cypher")
        for query in common.get("queries", ()):
            terminal.line("  ", query)
