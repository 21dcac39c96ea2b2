"""This program's own commands, run by the service in processes that end with it."""

from __future__ import annotations

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from repobrain.system.environment import current
from repobrain.system.home import Home
from repobrain.system.programs import own_command
from repobrain.system.settings import Settings

_running: dict[str, subprocess.Popen[bytes]] = {}
_guard = threading.Lock()


def start(
    home: Home, settings: Settings, name: str, arguments: Sequence[str], log: Path
) -> subprocess.Popen[bytes]:
    """Callers share the process of that name while it runs."""
    environment = {**current(), "REPOBRAIN_DB_URL": settings.db_url}
    environment |= {"REPOBRAIN_DB_PASSWORD": settings.db_password}
    return _start(name, [*own_command(home), *arguments], environment, log)


def start_standby(home: Home) -> None:
    if sys.platform == "linux" and os.environ.get("REPOBRAIN_STANDBY", "").lower() != "off":
        log = home.folder("logs") / "standby.log"
        _start("standby", [*own_command(home), "engine", "standby"], os.environ, log)


def _start(
    name: str, command: Sequence[str], environment: Mapping[str, str], log: Path
) -> subprocess.Popen[bytes]:
    with _guard:
        if name not in _running or _running[name].poll() is not None:
            with log.open("wb") as errors:
                _running[name] = subprocess.Popen(
                    command,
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
