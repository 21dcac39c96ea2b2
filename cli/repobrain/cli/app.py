"""The command tree."""

from __future__ import annotations

from typing import Annotated

import typer

from repobrain.cli import options
from repobrain.cli.commands import (
    ask,
    auth,
    engine,
    ingest,
    integrations,
    memory,
    questions,
    repos,
    review,
    view,
)
from repobrain.model.version import VERSION


def build_app() -> typer.Typer:
    app = options.group("A repository's code, history, issues and decisions, with cited answers.")
    app.callback()(_top)
    for module in (ingest, ask, questions, review, view, memory, integrations, auth, repos, engine):
        module.register(app)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"repobrain {VERSION}")
        raise typer.Exit


def _top(
    repo: options.Repo = "",
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    options.choose_repo(repo)
