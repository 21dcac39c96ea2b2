"""`setup`, `mcp` and `hook`: RepoBrain inside AI coding tools."""

from __future__ import annotations

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from repobrain.cli.options import AsJson, Repo, client, report
from repobrain.cli.terminal import Terminal, dim, green, red
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.results.memory import Setup
from repobrain.system.home import Home


class HostName(StrEnum):
    claude = "claude"
    cursor = "cursor"
    gemini = "gemini"
    codex = "codex"
    vscode = "vscode"
    copilot = "copilot"
    opencode = "opencode"
    windsurf = "windsurf"
    devin = "devin"
    zed = "zed"
    claude_desktop = "claude-desktop"


def register(app: typer.Typer) -> None:
    for command in (setup, mcp, hook):
        app.command()(command)


def setup(
    tools: Annotated[
        list[HostName] | None,
        typer.Argument(case_sensitive=False, help="Default: every one that is installed."),
    ] = None,
    project: Annotated[
        bool, typer.Option("--project", help="In this repository's files, for the whole team.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes only.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take RepoBrain out again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add RepoBrain's MCP server and hooks to your AI coding tools."""
    from repobrain.cli.meaning import ensure_model
    from repobrain.integrations import health, hosts
    from repobrain.integrations.setup import set_up
    from repobrain.system.repository import root_of

    root = root_of(Path.cwd()) if project else None
    if project and root is None:
        raise RepoBrainError(
            "This folder is in no repository.", "Run it in one, or drop --project."
        )
    if tools:
        names = [hosts.ALIASES.get(tool, str(tool)) for tool in tools]
    elif remove:
        names = list(hosts.TITLES)
    else:
        names = [*hosts.installed(), *health.blocking_hooks(root)]
    chosen = [hosts.host(name, root) for name in dict.fromkeys(names)]
    if tools and not remove and (idle := next((h for h in chosen if not h.files), None)):
        raise UsageError(f"{hosts.TITLES[idle.name]} cannot be set up for a project.", *idle.steps)
    chosen = [host for host in chosen if host.files]
    kept = health.needed_by_others(names, root) if remove else set()
    result = set_up(Home.from_environment(), chosen, remove=remove, dry_run=dry_run, kept=kept)
    if not remove and not dry_run and (notice := ensure_model(Home.from_environment())):
        result["notices"] = [*result.get("notices", ()), notice]
    report(result, as_json, _render_setup if tools or remove else _render_with_snippet)


def mcp(repo: Repo = "") -> None:
    """Serve RepoBrain's tools to an MCP client, on stdin and stdout."""
    from repobrain.integrations.mcp_server import serve
    from repobrain.tools.registry import TOOLS

    # No model: the client's own settles what the rules leave open.
    serve(client(repo), TOOLS)


def hook(
    tool: Annotated[
        str, typer.Argument(help="The tool that calls it, where its payload does not tell.")
    ] = "",
) -> None:
    """Handle an AI coding tool's hook event, read from stdin. It always exits 0."""
    from repobrain.cli.hook import run_hook

    run_hook(tool)


def _render_setup(terminal: Terminal, result: Setup) -> None:
    if not result["tools"]:
        terminal.line(f"Found none of these tools: {', '.join(HostName)}.")
        terminal.line("Name one to set it up anyway, as in `repobrain setup claude`.")
    done, idle = ("removed", "not set up") if result["removed"] else ("set up", "already set up")
    for tool in result["tools"]:
        state = idle if not tool["changes"] else f"would be {done}" if result["dry_run"] else done
        terminal.heading(tool["title"], green(state) if state == done else dim(state))
        for change in tool["changes"]:
            if not result["dry_run"]:
                backup = f"  backup: {change['backup']}" if change["backup"] else ""
                terminal.line("  ", change["path"], dim(backup))
            for line in change["diff"] if result["dry_run"] else ():
                terminal.line({"+": green, "-": red}.get(line[0], dim)(line))
        for step in tool["steps"]:
            terminal.line("  Left to you: ", step)


def _render_with_snippet(terminal: Terminal, result: Setup) -> None:
    _render_setup(terminal, result)
    terminal.heading("For other MCP clients")
    for line in json.dumps(result["snippet"], indent=2).splitlines():
        terminal.line(line)
    terminal.line(dim('Where a client has no project folder, add "--repo", "PATH" to args.'))
