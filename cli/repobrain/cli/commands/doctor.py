"""`doctor`: whether each part works, and what to do where one does not."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from typing import TypedDict

import typer

from repobrain.cli.options import AsJson, client, report
from repobrain.cli.terminal import Terminal, dim, green, red
from repobrain.model.errors import RepoBrainError
from repobrain.model.results.common import Result
from repobrain.model.results.housekeeping import DATABASE
from repobrain.model.version import VERSION
from repobrain.system.git_version import checked_git_version
from repobrain.system.home import Home
from repobrain.text.wording import counted

_LOW_DISK_BYTES = 200 << 20


class Check(TypedDict):
    name: str
    ok: bool
    detail: str


class Diagnosis(Result):
    version: str
    ok: bool
    checks: list[Check]


def register(app: typer.Typer) -> None:
    app.command()(doctor)


def doctor(as_json: AsJson = False) -> None:
    """Check the installation. It exits with 1 if something needs mending."""
    checks = [Check(name=name, ok=ok, detail=detail) for name, ok, detail in _checks()]
    healthy = all(check["ok"] for check in checks)
    report(Diagnosis(version=VERSION, ok=healthy, checks=checks), as_json, _render)
    if not healthy:
        raise typer.Exit(1)


def _checks() -> Iterator[tuple[str, bool, str]]:
    from repobrain.integrations.health import wiring_checks

    probes: dict[str, Callable[[], str]] = {
        "git": checked_git_version,
        "Home": _home,
        "Database": _database,
        "GitHub": _github,
        "Model": _model,
        "Window": _window,
    }
    for name, probe in probes.items():
        try:
            yield name, True, probe()
        except (RepoBrainError, OSError) as error:
            yield name, False, " ".join(str(error).split())
    yield from wiring_checks()


def _home() -> str:
    folder = Home.from_environment().folder()
    free = shutil.disk_usage(folder).free
    if free < _LOW_DISK_BYTES:
        raise RepoBrainError(f"{folder} has only {free >> 20} MB free.", "Free some space.")
    return f"{folder}, {free >> 30:,} GB free"


def _database() -> str:
    state = client().call(DATABASE)
    place = "embedded" if state["embedded"] else f"at {state['place']}"
    projects = counted(state["projects"], "project")
    return f"FalkorDB {place}, format {state['format']}, {projects}"


def _github() -> str:
    from repobrain.system.credentials import github_token
    from repobrain.system.repository import github_server

    token = github_token(github_server())
    without = "no token; `repobrain auth login github` adds PR text, reviews and issues"
    return f"token from {token.source}" if token.value else without


def _model() -> str:
    from repobrain.system.credentials import host_of, model_endpoint

    model = model_endpoint(Home.from_environment())
    without = "none, and none is needed; `repobrain auth login llm` adds one"
    return f"{model.model} at {host_of(model.url)}" if model else without


def _window() -> str:
    from repobrain.viewer.window import why_no_window

    reason = why_no_window()
    return f"`view` uses the browser. {reason}" if reason else "available"


def _render(terminal: Terminal, result: Diagnosis) -> None:
    terminal.line(f"RepoBrain {result['version']}")
    width = max(len(check["name"]) for check in result["checks"])
    for check in result["checks"]:
        mark, detail = (
            (green("✓"), dim(check["detail"])) if check["ok"] else (red("✗"), check["detail"])
        )
        terminal.line("  ", mark, f" {check['name']:<{width}}  ", detail)
