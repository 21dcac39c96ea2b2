"""The command tree."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Annotated

import typer

from repobrain.cli import options
from repobrain.model.version import VERSION
from repobrain.system.programs import bundle

# Each module of `commands`, in the order of the help, and the commands that it registers.
MODULES = {
    "ingest": ("ingest",),
    "ask": ("ask",),
    "context": ("context", "embed"),
    "questions": ("impact", "history", "experts", "critical", "connect", "search", "cypher"),
    "testing": ("test",),
    "reasons": ("why", "decisions"),
    "overview": ("overview",),
    "review": ("review",),
    "view": ("view",),
    "memory": ("remember", "recall", "memory"),
    "integrations": ("setup", "mcp", "hook"),
    "auth": ("auth",),
    "repos": ("repos",),
    "workspace": ("workspace",),
    "doctor": ("doctor",),
    "engine": ("engine",),
}


@cache
def command_line(command: str) -> Callable[..., object]:
    """What parses and runs that command. The standby makes these before they are needed."""
    return typer.main.get_command(build_app(command))


def build_app(command: str = "") -> typer.Typer:
    """With only that command's module, if it is one: building all is a third of a query's time."""
    app = options.group("A repository's code, history, issues and decisions, with cited answers.")
    app.callback()(_top)
    for module in [name for name, commands in MODULES.items() if command in commands] or MODULES:
        import_module(f"repobrain.cli.commands.{module}").register(app)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"repobrain {VERSION}")
        raise typer.Exit


def _show_licences(wanted: bool) -> None:
    if wanted:
        contents = bundle()
        installed = "RepoBrain is under the MIT licence. Each installed package carries its own."
        print((contents / "LICENSES.txt").read_text("utf-8") if contents else installed)
        raise typer.Exit


def _top(
    repo: options.Repo = "",
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
    licenses: Annotated[
        bool,
        typer.Option("--licenses", callback=_show_licences, is_eager=True, help="Show licences."),
    ] = False,
) -> None:
    options.choose_repo(repo)
