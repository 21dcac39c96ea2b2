"""The thin client of the resident service, which it starts on first use."""

from __future__ import annotations

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from repobrain.model.errors import EngineError, RepoBrainError, error_named
from repobrain.model.ports import Emit, Json, Origin
from repobrain.model.results.common import ResultT, ToolName
from repobrain.model.results.housekeeping import ServiceState
from repobrain.model.version import VERSION
from repobrain.system import wire
from repobrain.system.build import own_build
from repobrain.system.home import Home
from repobrain.system.settings import Settings

if TYPE_CHECKING:
    import subprocess

WITH_DATABASE = "--with-database"  # a service that starts for a call loads it at once
_START_SECONDS = 90
_ATTEMPTS = 5

_announcements: list[float] = []
_started_early: dict[Home, subprocess.Popen[bytes]] = {}


class Client(NamedTuple):
    """Calls tools for one caller. Each call has its own connection, so threads may share it."""

    home: Home
    folder: Path
    settings: Settings = Settings()
    repo: str = ""
    origin: Origin = Origin()
    fallback: bool = True  # whether questions may be about the project ingested last
    may_guess: bool = True  # False where a call outside a repository must name its project
    attended: bool = True  # whether someone reads the notices of a result
    from_page: bool = False  # limits it to the tools that are declared for the viewer

    def call(
        self, tool: ToolName[ResultT], arguments: Json | None = None, emit: Emit | None = None
    ) -> ResultT:
        request = {
            "op": "call",
            "tool": tool,
            "arguments": arguments or {},
            "folder": str(self.folder),
            "repo": self.repo,
            "origin": self.origin._asdict(),
            "fallback": self.fallback,
            "may_guess": self.may_guess,
            "attended": self.attended,
            "from_page": self.from_page,
            "settings": self.settings.as_json(),
            "environment": dict(os.environ),
            "announced": _announcements.pop() if _announcements else None,
        }
        with _exchange(self.home, request, emit) as result:
            return cast(ResultT, result)


@contextmanager
def embedded_database(home: Home) -> Iterator[str]:
    """The socket of the embedded database, which stays up while this is open."""
    with _exchange(home, {"op": "database"}, None) as result:
        yield result["socket"]


def control(home: Home, op: str) -> ServiceState | None:
    """Send "status" or "stop" to the service. None if it is not running."""
    connection = _connect(home)
    if connection is None:
        return None
    with connection:
        connection.settimeout(_START_SECONDS)
        try:
            wire.send(connection, {"op": op, "version": VERSION})
            return next(wire.receive(connection), {}).get("result")
        except OSError:
            return None


def announce() -> None:
    """Tell the service that a question is coming, so that it starts or looks at the checkout."""
    with suppress(RepoBrainError, OSError):
        home = Home.from_environment()
        is_used = home.root.is_dir()
        if connection := _connect(home):
            with connection:
                _announcements.append(time.monotonic())
                where = {"folder": str(Path.cwd()), "environment": dict(os.environ)}
                wire.send(connection, {"op": "announce", **where})
        elif is_used:
            is_embedded = not os.environ.get("REPOBRAIN_DB_URL", "").strip()
            _started_early[home] = _spawn(home, with_database=is_embedded)


def wake(home: Home) -> None:
    """Start the service if it is not running, without waiting for it.

    Either way it learns this process's secrets, which a queued job may need and cannot hold.
    """
    if connection := _connect(home):
        with connection, suppress(OSError):
            wire.send(
                connection, {"op": "wake", "version": VERSION, "environment": dict(os.environ)}
            )
    else:
        _spawn(home, with_database=False)


def ask_for_standby(home: Home) -> None:
    """Have a running service keep a process from which later commands start at once."""
    if connection := _connect(home):
        with connection, suppress(OSError):
            wire.send(connection, {"op": "standby", "version": VERSION})


@contextmanager
def _exchange(home: Home, request: Json, emit: Emit | None) -> Iterator[Json]:
    is_embedded = not request.get("settings", {}).get("db_url")
    for _ in range(_ATTEMPTS):
        with _connect(home) or _start(home, with_database=is_embedded) as connection:
            result = _converse(
                connection, {**request, "version": VERSION, "build": own_build()}, emit
            )
            if result is not None:
                yield result
                return
        time.sleep(0.2)
    raise EngineError("The RepoBrain service takes no calls.", "Run `repobrain doctor`.")


def _converse(connection: socket.socket, request: Json, emit: Emit | None) -> Json | None:
    """The result, or None if the service was leaving and did not take the request."""
    accepted = False
    try:
        wire.send(connection, request)
        for message in wire.receive(connection):
            accepted = True
            if "error" in message:
                raise error_named(**message["error"])
            if "result" in message:
                return dict(message["result"])
            if "event" in message and emit:
                emit(message["event"])
    except (ConnectionResetError, BrokenPipeError):
        pass
    if accepted:
        raise EngineError(
            "The RepoBrain service stopped in the middle of this command.",
            "Run the command again; the service restarts by itself.",
        )
    return None


def _connect(home: Home) -> socket.socket | None:
    if not hasattr(socket, "AF_UNIX"):
        raise EngineError(
            "This platform has neither unix sockets nor the embedded database.",
            "Run RepoBrain under WSL. Where only the database is missing, set REPOBRAIN_DB_URL "
            "to a FalkorDB server, as in falkor://localhost:6379.",
        )
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(str(home.socket(wire.SOCKET_NAME)))
    except OSError:
        connection.close()
        return None
    return connection


def _start(home: Home, *, with_database: bool) -> socket.socket:
    from filelock import FileLock

    log = home.folder("logs") / "service.log"
    with FileLock(home.folder("run") / "start.lock", mode=0o600):
        deadline = time.monotonic() + _START_SECONDS
        process = _started_early.pop(home, None)
        while (connection := _connect(home)) is None:
            # It exits with 0 when another holds the home, which may be one that is just leaving.
            if process is None or process.poll() == 0:
                process = _spawn(home, with_database=with_database)
            if process.poll() or time.monotonic() > deadline:
                said = log.read_text(errors="replace").strip().splitlines()[-1:]
                raise EngineError(
                    f"The RepoBrain service did not start. {''.join(said)}".strip(),
                    f"Run `repobrain engine stop` and try again. Its log is {log}.",
                )
            time.sleep(0.01)
    return connection


def _spawn(home: Home, *, with_database: bool) -> subprocess.Popen[bytes]:
    # Loading these is a tenth of a hook's time, and the service mostly runs already.
    import subprocess

    from repobrain.system.programs import own_command

    log = home.folder("logs") / "service.log"
    log.touch(mode=0o600)
    with log.open("ab") as output:
        return subprocess.Popen(
            [*own_command(home), "engine", "serve", *([WITH_DATABASE] if with_database else [])],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd="/",
            env={**os.environ, "REPOBRAIN_HOME": str(home.root)},
            start_new_session=True,
        )
