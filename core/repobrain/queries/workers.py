"""This program's own commands, run by the service in processes that end with it."""

from __future__ import annotations

import atexit
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path

from repobrain.graph.context import Context
from repobrain.system.environment import current
from repobrain.system.programs import own_command

_running: dict[str, subprocess.Popen[bytes]] = {}
_guard = threading.Lock()


def start(
    context: Context, name: str, arguments: Sequence[str], log: Path
) -> subprocess.Popen[bytes]:
    """Callers share the process of that name while it runs."""
    with _guard:
        if name not in _running or _running[name].poll() is not None:
            environment = {**current(), "REPOBRAIN_DB_URL": context.settings.db_url}
            environment |= {"REPOBRAIN_DB_PASSWORD": context.settings.db_password}
            with log.open("wb") as errors:
                _running[name] = subprocess.Popen(
                    [*own_command(context.home), *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=errors,
                    env={key: value for key, value in environment.items() if value},
                )
        return _running[name]


def end(name: str) -> None:
    if process := _running.get(name):
        process.kill()
        process.wait()


@atexit.register
def _end_all() -> None:
    for name in list(_running):
        end(name)
