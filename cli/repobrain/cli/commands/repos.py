"""`repos`: the projects that RepoBrain knows."""

from __future__ import annotations

from typing import Annotated

import typer

from repobrain.cli.options import AsJson, Limit, Repo, client, group, report
from repobrain.cli.terminal import Terminal, bold, dim
from repobrain.model.results.housekeeping import (
    LINK_REPO,
    REMOVE_REPO,
    REPOS,
    SPLIT_REPO,
    Assignment,
    RemovedRepo,
    Repos,
)
from repobrain.text.wording import ago, counted


def register(app: typer.Typer) -> None:
    repos = group("List, link, split or remove projects.", needs_command=False)
    repos.callback(invoke_without_command=True)(listing)
    for command in (link, split, remove):
        repos.command()(command)
    app.add_typer(repos, name="repos")


def listing(context: typer.Context, limit: Limit = 0, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        result = client().call(REPOS)
        total, shown = len(result["repos"]), result["repos"][: limit or None]
        result |= {"repos": shown, "total": total, "truncated": len(shown) < total}
        report(result, as_json, _render_list)


def link(
    name: Annotated[str, typer.Argument(help="OWNER/NAME, or its folder.")],
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Share this checkout's memory with another project."""
    report(client(repo).call(LINK_REPO, {"name": name}), as_json, _render_assignment)


def split(repo: Repo = "", as_json: AsJson = False) -> None:
    """Give this checkout a memory of its own, starting from a copy."""
    report(client(repo).call(SPLIT_REPO), as_json, _render_assignment)


def remove(
    name: Annotated[str, typer.Argument(help="OWNER/NAME, or its folder.")],
    as_json: AsJson = False,
) -> None:
    """Remove a project's graph, and RepoBrain's clone of it. Its memories stay."""
    report(client(name).call(REMOVE_REPO), as_json, _render_removal)


def _render_list(terminal: Terminal, result: Repos) -> None:
    if not result["repos"]:
        terminal.line("No projects yet. Run `repobrain ingest OWNER/REPO`.")
    terminal.table(
        (
            [
                bold(repo["name"]),
                counted(repo["functions"], "function"),
                counted(repo["commits"], "commit"),
                counted(repo["memories"], "memory", "memories"),
                _megabytes(repo["disk_bytes"]),
                dim(f"+ {_megabytes(repo['shared_disk_bytes'])} shared"),
                f"ingested {ago(repo['ingested_at'])}" if repo["ingested_at"] else "not ingested",
                dim(
                    f"formerly {repo['path']}; --repo {repo['id']}"
                    if repo["former"]
                    else repo["path"]
                ),
            ]
            for repo in result["repos"]
        ),
        indent="",
    )
    terminal.more(len(result["repos"]), result["total"])


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.{0 if size >= 1e7 else 1}f} MB"


def _render_assignment(terminal: Terminal, result: Assignment) -> None:
    repo, other = result["repo"], result.get("linked_to")
    count = counted(repo["memories"], "memory", "memories")
    state = f"shares {count} with {other['name']}" if other else f"has {count} of its own"
    terminal.line(bold(repo["path"]), f" now {state}.")


def _render_removal(terminal: Terminal, result: RemovedRepo) -> None:
    repo = result["removed"]
    terminal.line("Removed the graph of ", bold(repo["name"]), ".")
    if repo["memories"]:
        kept = counted(repo["memories"], "memory", "memories")
        terminal.line(f"Kept {kept}. `repobrain memory forget` erases memories.")
