"""`overview`: a project at a glance."""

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
from repobrain.model.results.overview import OVERVIEW, OVERVIEW_LIMIT


def register(app: typer.Typer) -> None:
    app.command()(overview)


def overview(
    folder: Annotated[str, typer.Argument(help="A folder; the whole project if left out.")] = "",
    limit: Limit = OVERVIEW_LIMIT,
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """The parts, what each is for, what it needs and who knows it; entry points and routes."""
    result = client(repo).call(OVERVIEW, {"folder": folder, "limit": limit}, show_event)
    report(result, as_json, presented(OVERVIEW), show_queries=show_queries)
