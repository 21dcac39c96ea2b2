"""`engine`: the resident service and its database."""

from __future__ import annotations

import typer

from repobrain.cli.options import AsJson, client, group, report
from repobrain.cli.terminal import Terminal, dim, green
from repobrain.model.ports import Json
from repobrain.system.client import control
from repobrain.system.home import Home


def register(app: typer.Typer) -> None:
    engine = group("Start, stop or inspect the background service. It starts by itself.")
    for command in (start, stop, status):
        engine.command()(command)
    engine.command(hidden=True)(serve)
    app.add_typer(engine, name="engine")


def start(as_json: AsJson = False) -> None:
    """Start the service and the database."""
    client().call("repos")
    status(as_json)


def stop(as_json: AsJson = False) -> None:
    """Stop the service and the database, and wait until they are gone."""
    stop_service(Home.from_environment())
    status(as_json)


def status(as_json: AsJson = False) -> None:
    """Say whether the service runs."""
    home = Home.from_environment()
    state = control(home, "status") or {"running": False, "pids": []}
    report({**state, "home": str(home.root)}, as_json, _render)


def serve() -> None:
    from repobrain.cli.wiring import run_service

    run_service(Home.from_environment())


def stop_service(home: Home) -> None:
    from repobrain.system.processes import end_recorded

    # By signal, so that it works on a service that no longer answers too.
    for name in ("service", "database"):
        end_recorded(home.root / "run" / f"{name}.pid")


def _render(terminal: Terminal, state: Json) -> None:
    if state["running"]:
        pids = ", ".join(map(str, state["pids"]))
        terminal.line(green("Running"), dim(f"  pids {pids}  home {state['home']}"))
    else:
        terminal.line("Stopped", dim(f"  home {state['home']}"))
