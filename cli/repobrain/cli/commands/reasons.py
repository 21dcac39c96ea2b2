"""The commands that give the reasons behind code."""

from __future__ import annotations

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
from repobrain.model.results.why import DECISIONS, LIMITS, WHY


def register(app: typer.Typer) -> None:
    for command in (why, decisions):
        app.command()(command)


def why(
    target: Annotated[str, typer.Argument(help="PATH:LINE, PATH:LINE-LINE, a name or a file.")],
    limit: Limit = LIMITS[WHY],
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """The changes that wrote some lines, past moves and reformatting, and their reasons."""
    result = client(repo).call(WHY, {"target": target, "limit": limit}, show_event)
    report(result, as_json, presented(WHY), show_queries=show_queries)


def decisions(
    words: Annotated[list[str] | None, typer.Argument(help="Only those on this matter.")] = None,
    about: Annotated[
        str, typer.Option(metavar="TARGET", help="Only those that bind this code.")
    ] = "",
    everything: Annotated[bool, typer.Option("--all", help="The superseded ones too.")] = False,
    limit: Limit = LIMITS[DECISIONS],
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """The repository's own decisions: decision records, rules and reverts."""
    arguments = {"text": " ".join(words or ()), "about": about, "all": everything, "limit": limit}
    report(client(repo).call(DECISIONS, arguments, show_event), as_json, presented(DECISIONS))
