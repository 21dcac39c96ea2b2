"""`engine`: the resident service and its database."""

from __future__ import annotations

import typer

from repobrain.cli.options import AsJson, client, group, report
from repobrain.cli.terminal import Terminal, dim, green
from repobrain.model.errors import DamagedError, RepoBrainError
from repobrain.model.results.housekeeping import DATABASE, REPOS, RESTORE_CATALOG, ServiceState
from repobrain.model.results.memory import RESTORE_BACKUPS, Restored
from repobrain.system.client import control
from repobrain.system.home import Home
from repobrain.text.wording import counted


class Recovery(Restored):
    set_aside: str


def register(app: typer.Typer) -> None:
    engine = group("Start, stop or inspect the background service. It starts by itself.")
    for command in (start, stop, status, recover):
        engine.command()(command)
    engine.command(hidden=True)(standby)
    app.add_typer(engine, name="engine")


def start(as_json: AsJson = False) -> None:
    """Start the service and the database."""
    client().call(REPOS)
    status(as_json)


def stop(as_json: AsJson = False) -> None:
    """Stop the service and the database, and wait until they are gone."""
    stop_service(Home.from_environment())
    status(as_json)


def status(as_json: AsJson = False) -> None:
    """Say whether the service runs."""
    home = Home.from_environment()
    state = control(home, "status") or ServiceState(running=False, pids=[])
    state["home"] = str(home.root)
    report(state, as_json, _render)


def recover(as_json: AsJson = False) -> None:
    """Set a damaged database aside, start a new one, and restore memory from the backups."""
    from repobrain.graph.datafiles import set_aside

    caller = client()
    try:
        caller.call(DATABASE)
    except DamagedError:
        stop_service(caller.home)
        kept = set_aside(caller.home)
    else:
        raise RepoBrainError(
            "The database is not damaged, so it was left alone.",
            "To get back memories, `repobrain memory backups` lists the files to import.",
        )
    caller.call(RESTORE_CATALOG)
    recovery: Recovery = {**caller.call(RESTORE_BACKUPS), "set_aside": str(kept)}
    report(recovery, as_json, _render_recovery)


def standby() -> None:
    from repobrain.cli.main import run
    from repobrain.cli.standby import stand_by

    stand_by(Home.from_environment(), run)


def stop_service(home: Home) -> None:
    from repobrain.system.processes import end_recorded

    # By signal, so that it works on a service that no longer answers too.
    for name in ("service", "database"):
        end_recorded(home.root / "run" / f"{name}.pid")


def _render_recovery(terminal: Terminal, result: Recovery) -> None:
    terminal.line(green("Recovered "), counted(result["restored"], "memory", "memories"), ".")
    terminal.line("Each project's graph is built again when you next ask about it.")
    terminal.line(dim(f"The damaged files are in {result['set_aside']}; delete them when done."))


def _render(terminal: Terminal, state: ServiceState) -> None:
    if state["running"]:
        pids = ", ".join(map(str, state["pids"]))
        terminal.line(green("Running"), dim(f"  pids {pids}  home {state['home']}"))
    else:
        terminal.line("Stopped", dim(f"  home {state['home']}"))
