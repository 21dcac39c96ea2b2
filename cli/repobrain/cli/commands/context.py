"""`context`, which starts from a task, and `embed`, which gives it meaning as well as words."""

from __future__ import annotations

import os
import sys
from contextlib import closing
from typing import Annotated

import typer

from repobrain.cli.options import AsJson, Repo, ShowQueries, client, presented, report, show_event
from repobrain.cli.progress import ProgressBars
from repobrain.cli.terminal import Terminal, dim
from repobrain.model.errors import UsageError
from repobrain.model.results.context import (
    BUDGET,
    CODE_LIMIT,
    CONTEXT,
    EMBED,
    LEAST_BUDGET,
    Embedded,
)
from repobrain.model.results.events import Event


def register(app: typer.Typer) -> None:
    app.command()(context)
    app.command()(embed)


def context(
    task: Annotated[list[str], typer.Argument(help="Any words, #12, or - to read stdin.")],
    budget: Annotated[
        int, typer.Option(min=LEAST_BUDGET, metavar="TOKENS", help="The most that the text takes.")
    ] = BUDGET,
    limit: Annotated[
        int,
        typer.Option(min=0, metavar="N", help="Most pieces of code; 0 for all that were weighed."),
    ] = CODE_LIMIT,
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """All that bears on a task: code, earlier changes, decisions, tests and people."""
    text = " ".join(task)
    if text == "-":
        from repobrain.text.decoding import decode

        text = decode(sys.stdin.buffer.read())
    result = client(repo).call(
        CONTEXT, {"task": text, "budget": budget, "limit": limit}, show_event
    )
    report(result, as_json, presented(CONTEXT), show_queries=show_queries)


def embed(
    status: Annotated[bool, typer.Option("--status", help="Only say how far it is.")] = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="Delete the vectors of this project's code.")
    ] = False,
    background: Annotated[bool, typer.Option("--background", hidden=True)] = False,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Fetch the embedding model if needed, and wait until this project's vectors are complete."""
    from repobrain.llm.model_files import fetch_model

    if status and remove:
        raise UsageError("Give either --status or --remove.")
    if background:
        return _index_in_background(repo)
    if wait := not status and not remove:
        fetch_model()
    with closing(ProgressBars()) as bars:

        def show(event: Event) -> None:
            if event["type"] == "progress":
                bars.step(event["stage"], event.get("done", 0), event.get("total", 0))
            show_event(event)

        result = client(repo).call(EMBED, {"wait": wait, "remove": remove}, show)
    return report(result, as_json, _render_state)


def _render_state(terminal: Terminal, result: Embedded) -> None:
    made = (
        f"{result['vectors']:,} of {result['passages']:,} passages and "
        f"{result['memory_vectors']:,} of {result['memories']:,} memories have a vector"
    )
    said = {
        "off": "REPOBRAIN_EMBEDDINGS switches the model off, so only words are matched.",
        "no model": "The model is not here, so only words are matched. `repobrain embed` gets it.",
        "filling": f"{made}. The rest fill in the background; `repobrain embed` waits.",
        "complete": f"{made}.",
    }
    terminal.line(f"{result['project']}: {said[result['state']]}")
    if result["folder"]:
        terminal.line(dim(f"{result['model']}, in {result['folder']}"))


def _index_in_background(root: str) -> None:
    os.nice(19)
    os.umask(0o077)
    from pathlib import Path

    from repobrain.analysis.languages import conventions_of
    from repobrain.graph import names
    from repobrain.graph.access import connected
    from repobrain.graph.catalog import Catalog
    from repobrain.graph.schema import read_meta
    from repobrain.queries.finding.indexing import index_now
    from repobrain.queries.reader import Reader

    caller = client()
    with connected(caller.home, caller.settings) as database:
        checkout = Catalog(database).checkout_at(Path(root))
        graph = database.graph(names.code_graph(checkout.id))
        if meta := read_meta(graph):
            index_now(Reader(caller.home, graph, meta, checkout, conventions_of))
