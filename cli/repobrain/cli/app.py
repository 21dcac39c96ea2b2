"""The command tree."""

from __future__ import annotations

from typing import Annotated

import typer

from repobrain.cli import options
from repobrain.cli.commands import (
    ask,
    auth,
    doctor,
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
from repobrain.system.programs import bundle


def build_app() -> typer.Typer:
    app = options.group("A repository's code, history, issues and decisions, with cited answers.")
    app.callback()(_top)
    for module in (
        ingest,
        ask,
        questions,
        review,
        view,
        memory,
        integrations,
        auth,
        repos,
        doctor,
        engine,
    ):
        module.register(app)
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
