"""`workspace`: several repositories as one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Annotated

import typer

from repobrain.cli.commands.ingest import NoGitHub, finish_group
from repobrain.cli.options import AsJson, client, group, report
from repobrain.cli.progress import ProgressBars
from repobrain.cli.terminal import Terminal, bold, dim, yellow
from repobrain.model.project import Checkout
from repobrain.model.results.workspaces import REMOVE_FROM_WORKSPACE, WORKSPACES, WorkspaceList
from repobrain.system.home import Home
from repobrain.system.settings import Settings
from repobrain.text.wording import counted, listed

Name = Annotated[str, typer.Argument(help="The workspace's name.")]


def register(app: typer.Typer) -> None:
    workspace = group("Group repositories, so that a change shows what it breaks in the others.")
    workspace.command("list")(listing)
    for command in (add, remove):
        workspace.command()(command)
    app.add_typer(workspace, name="workspace")


def listing(as_json: AsJson = False) -> None:
    """List the workspaces and their members."""
    report(client().call(WORKSPACES), as_json, _render)


def add(
    name: Name,
    repos: Annotated[list[str], typer.Argument(help="Each a folder, OWNER/REPO or a git URL.")],
    no_github: NoGitHub = False,
    as_json: AsJson = False,
) -> None:
    """Ingest repositories, and add them to a workspace, which is made if need be."""
    from repobrain.cli.grouping import Grouping
    from repobrain.graph.access import connected
    from repobrain.ingest.checkouts import CheckoutSource, obtain
    from repobrain.ingest.clones import submodules_in
    from repobrain.ingest.pipeline import Options
    from repobrain.workspace import grouping

    os.umask(0o077)
    home = Home.from_environment()
    settings = Settings.from_environment(home)
    with closing(ProgressBars()) as progress, connected(home, settings) as database:
        work = Grouping(home, settings, database, progress)
        known = [each for each in work.context.catalog.checkouts() if each.root.is_dir()]
        sources = [obtain(home, _folder_of(repo, known), progress) for repo in repos]
        sources += [CheckoutSource(root) for each in sources for root in submodules_in(each.root)]
        roots = [source.root for source in sources]
        adding = partial(grouping.add, name=name, roots=roots)
        result = work.ingest(sources, Options(github=not no_github), adding)
        finish_group(home, result, progress, as_json)


def _folder_of(repo: str, known: Sequence[Checkout]) -> str:
    """A project that has a checkout here is not cloned again."""
    named = (c for c in known if repo.lower() in (c.name.lower(), c.short_name.lower()))
    return repo if os.path.isdir(repo) else next((str(c.root) for c in named), repo)


def remove(
    name: Name,
    repos: Annotated[list[str] | None, typer.Argument(help="Its members; all if none.")] = None,
    as_json: AsJson = False,
) -> None:
    """Take repositories out of a workspace. Their graphs and all memories stay."""
    result = client().call(REMOVE_FROM_WORKSPACE, {"name": name, "repos": repos or []})

    def render(terminal: Terminal, left: WorkspaceList) -> None:
        terminal.line(f"Took {listed(repos or ['every member'])} out of {name}. Memories stay.")
        if left["workspaces"]:
            _render(terminal, left)

    report(result, as_json, render)


def _render(terminal: Terminal, result: WorkspaceList) -> None:
    if not result["workspaces"]:
        terminal.line("No workspaces. Run `repobrain ingest FOLDER` on a folder of clones.")
    for workspace in result["workspaces"]:
        memories = counted(workspace["memories"], "memory", "memories")
        terminal.line(bold(workspace["name"]), "  ", dim(memories))
        terminal.table(
            [m["repo"], dim(m["folder"]), "" if m["state"] == "ingested" else yellow(m["state"])]
            for m in workspace["members"]
        )
