"""`ingest`: build or update a project's graph. It runs here, not in the service."""

from __future__ import annotations

import os
import shlex
import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repobrain.cli.options import AsJson, client, report
from repobrain.cli.progress import ProgressBars
from repobrain.cli.terminal import Terminal, bold, cyan, dim, green, yellow
from repobrain.model.errors import UsageError
from repobrain.model.results.ingest import Ingested
from repobrain.model.results.workspaces import Grouped
from repobrain.system.client import ask_for_standby, wake
from repobrain.system.home import Home
from repobrain.system.repository import root_of
from repobrain.system.settings import Settings
from repobrain.text.wording import counted

if TYPE_CHECKING:
    from repobrain.ingest.pipeline import Options

_SKIPPED_SHOWN = 8
_MOST_INDEXED_AHEAD = 4  # members, as each takes a process; the others wait for a question
WORTH_A_STANDBY = 200  # files and commits
# So few changed files are left to the next question that needs them.
_FEW_TO_EMBED, _FEW_TO_INDEX = 1, 200
NoGitHub = Annotated[bool, typer.Option("--no-github", help="Ask GitHub nothing.")]


def register(app: typer.Typer) -> None:
    app.command()(ingest)


def ingest(
    source: Annotated[str, typer.Argument(help="OWNER/REPO, a git URL or a folder.")] = ".",
    no_github: NoGitHub = False,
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
    """Build or update the graph of a repository, or of each clone in a folder, as a workspace."""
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
    from repobrain.ingest.clones import clones_in, submodules_in
    from repobrain.queries.reach.critical import most_called
    from repobrain.system.git_version import checked_git_version

    checked_git_version()
    options = pipeline.Options(not no_github, rebuild, coverage, catching_up)
    with closing(ProgressBars()) as progress:
        folder = Path(source.strip()).expanduser()
        may_group = not catching_up  # so that no question or hook ever makes a workspace
        if may_group and source.strip() and (clones := clones_in(folder.resolve())):
            if coverage:
                raise UsageError("--coverage is for one repository.", "Ingest that member alone.")
            grouped = _ingest_group(home, settings, folder.resolve(), clones, options, progress)
            grouped["seconds"] = round(time.monotonic() - started, 2)
            finish_group(home, grouped, progress, as_json)
            return
        found = obtain(home, source, progress)
        with connected(home, settings) as database:
            result = pipeline.ingest(home, database, found, options, progress)
            is_first = result["changed_files"] >= result["counts"]["files"]
            graph = database.graph(names.code_graph(result["id"]))
            example = most_called(graph) if is_first and not as_json else None
        if may_group and (submodules := submodules_in(found.root)):
            theirs = replace(options, coverage=None)
            grouped = _ingest_group(home, settings, found.root, submodules, theirs, progress)
            result["members"] = grouped["workspaces"][0]["members"]
            for member in grouped["members"]:
                if "error" in member:
                    progress.notice(f"{member['repo']} was not ingested. {member['error']}")
        if result["counts"]["files"] + result["counts"]["commits"] >= WORTH_A_STANDBY:
            ask_for_standby(home)
        if not catching_up:
            _index_later(home, result, progress)
    result |= {"seconds": round(time.monotonic() - started, 2), "warnings": progress.notices}
    report(result, as_json, lambda terminal, result: _render(terminal, result, example))


def _ingest_group(
    home: Home,
    settings: Settings,
    place: Path,
    inside: list[Path],
    options: Options,
    progress: ProgressBars,
) -> Grouped:
    """The clones in a folder, or a checkout's submodules."""
    from repobrain.cli.grouping import Grouping
    from repobrain.graph.access import connected
    from repobrain.ingest.checkouts import CheckoutSource
    from repobrain.workspace.grouping import group

    roots = [place, *inside] if root_of(place) == place else inside
    with connected(home, settings) as database:
        return Grouping(home, settings, database, progress).ingest(
            list(map(CheckoutSource, inside)), options, partial(group, place=place, roots=roots)
        )


def finish_group(home: Home, result: Grouped, progress: ProgressBars, as_json: bool) -> None:
    """Report a workspace's ingest. It fails only if every member did."""
    done = [member["ingested"] for member in result["members"] if "ingested" in member]
    if sum(e["counts"]["files"] + e["counts"]["commits"] for e in done) >= WORTH_A_STANDBY:
        ask_for_standby(home)
    for each in done[:_MOST_INDEXED_AHEAD]:
        _index_later(home, each, progress)
    progress.close()
    result["warnings"] = progress.notices
    report(result, as_json, _render_group)
    if not done:
        raise typer.Exit(1)


def _render_group(terminal: Terminal, result: Grouped) -> None:
    workspace = result["workspaces"][0]
    size = counted(len(workspace["members"]), "member")
    terminal.line(green("Workspace "), bold(workspace["name"]), dim(f"  {size}"))
    for member in result["members"]:
        if "error" in member:
            terminal.line("  ", member["repo"], yellow(f" was not ingested. {member['error']}"))
    figures = (("files", "file"), ("functions", "function"), ("commits", "commit"))
    terminal.table(
        [member["repo"], *(counted(member["ingested"]["counts"][key], one) for key, one in figures)]
        for member in result["members"]
        if "ingested" in member
    )
    terminal.heading("Try")
    terminal.line("  ", cyan(f"repobrain overview --repo {shlex.quote(workspace['name'])}"))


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
    if submodules := [member["repo"] for member in result.get("members", [])[1:]]:
        terminal.line("  ", dim("With its submodules as a workspace: "), ", ".join(submodules))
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
