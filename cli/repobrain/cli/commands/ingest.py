"""`ingest`: build or update a project's graph. It runs here, not in the service."""

from __future__ import annotations

import os
import shlex
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from repobrain.cli.options import AsJson, client, report
from repobrain.cli.progress import ProgressBars
from repobrain.cli.terminal import Terminal, bold, cyan, dim, green
from repobrain.model.results.ingest import Ingested
from repobrain.system.client import ask_for_standby, wake
from repobrain.system.home import Home
from repobrain.system.settings import Settings
from repobrain.text.wording import counted

_SKIPPED_SHOWN = 8
WORTH_A_STANDBY = 200  # files and commits
# So few changed files are left to the next question that needs them.
_FEW_TO_EMBED, _FEW_TO_INDEX = 1, 200


def register(app: typer.Typer) -> None:
    app.command()(ingest)


def ingest(
    source: Annotated[str, typer.Argument(help="OWNER/REPO, a git URL or a folder.")] = ".",
    no_github: Annotated[bool, typer.Option("--no-github", help="Ask GitHub nothing.")] = False,
    coverage: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="coverage.py data with per-test contexts."),
    ] = None,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Read everything again. Memories stay.")
    ] = False,
    catching_up: Annotated[bool, typer.Option("--catching-up", hidden=True)] = False,
    as_json: AsJson = False,
) -> None:
    """Build or update the graph of a repository."""
    started = time.monotonic()
    os.umask(0o077)
    home = Home.from_environment()
    settings = Settings.from_environment(home)
    if not settings.db_url:
        wake(home)  # it starts while the imports below load
    from repobrain.graph import names
    from repobrain.graph.access import connected
    from repobrain.ingest import pipeline
    from repobrain.ingest.checkouts import obtain
    from repobrain.queries.reach.critical import most_called
    from repobrain.system.git_version import checked_git_version

    checked_git_version()
    options = pipeline.Options(not no_github, rebuild, coverage, catching_up)
    with closing(ProgressBars()) as progress:
        found = obtain(home, source, progress)
        with connected(home, settings) as database:
            result = pipeline.ingest(home, database, found, options, progress)
            is_first = result["changed_files"] >= result["counts"]["files"]
            graph = database.graph(names.code_graph(result["id"]))
            example = most_called(graph) if is_first and not as_json else None
        if result["counts"]["files"] + result["counts"]["commits"] >= WORTH_A_STANDBY:
            ask_for_standby(home)
        if not catching_up:
            _index_later(home, result, progress)
    result |= {"seconds": round(time.monotonic() - started, 2), "warnings": progress.notices}
    report(result, as_json, lambda terminal, result: _render(terminal, result, example))


def _index_later(home: Home, result: Ingested, progress: ProgressBars) -> None:
    from repobrain.cli.meaning import ensure_model
    from repobrain.llm.model_files import model_folder
    from repobrain.model.results.context import INDEX_LATER

    progress.close()  # the model's download draws its own bar
    if notice := ensure_model(home):
        progress.notice(notice)
    if result["changed_files"] > (_FEW_TO_EMBED if model_folder() else _FEW_TO_INDEX):
        client(result["path"]).call(INDEX_LATER, {})


def _render(terminal: Terminal, result: Ingested, example: str | None) -> None:
    counts = result["counts"]
    revision = f" at {result['revision'][:8]}" if result["revision"] else ""
    verb = "Ingested " if result["updated"] else "Up to date: "
    terminal.line(
        green(verb), bold(result["project"]), revision, dim(f"  {result['seconds']:.1f} s")
    )
    code = [("files", "file", ""), ("classes", "class", "classes"), ("functions", "function", "")]
    code += [("calls", "call", "")]
    past = [("commits", "commit", ""), ("people", "person", "people"), ("prs", "PR", "")]
    past += [("issues", "issue", "")]
    terminal.table(
        [dim(title), *(counted(counts[key], one, many) for key, one, many in figures)]
        for title, figures in (("Code", code), ("History", past))
    )
    if skipped := result["skipped"]:
        terminal.heading("Skipped", dim(f"{len(skipped):,}"))
        terminal.table(
            [e["path"], dim(f"{e['reason']}; read the rest" if e["partly_read"] else e["reason"])]
            for e in skipped[:_SKIPPED_SHOWN]
        )
        if len(skipped) > _SKIPPED_SHOWN:
            terminal.line(dim(f"  … {len(skipped) - _SKIPPED_SHOWN:,} more; --json lists all"))
    if example is None:
        return
    terminal.heading("Try")
    if example:
        question = f"why does {example} look like this, and who do I ask?"
        terminal.line("  ", cyan(f"repobrain ask {shlex.quote(question)}"))
        terminal.line("  ", cyan(f"repobrain impact {shlex.quote(example)}"))
    else:
        terminal.line("  ", cyan("repobrain experts ."))
    terminal.line("  ", cyan("repobrain view"))
