"""The service's life: one per home, started on first use, gone when idle."""

from __future__ import annotations

import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from repobrain.model.errors import RepoBrainError, fault_of_the_system
from repobrain.model.ports import Json
from repobrain.model.results.events import Event
from repobrain.model.results.housekeeping import ServiceState
from repobrain.model.version import VERSION
from repobrain.queries.snapshot import keep_snapshots
from repobrain.queries.stamps import scan_ahead
from repobrain.service.runtime import Runtime
from repobrain.service.tidying import UNUSED_SECONDS
from repobrain.system import environment, wire
from repobrain.system.build import Build, gives_way_to
from repobrain.system.watching import hold_updates
from repobrain.system.workers import start_standby

# Work that the service does unasked, twice a second. It returns whether there was any.
Chore = Callable[[Runtime], bool]

_IDLE_SECONDS = 30 * 60
_TICK_SECONDS = 0.5
_HUNG_SECONDS = 90
_LEAVING_SECONDS = 10
_COMMAND_START_SECONDS = 3
_log = logging.getLogger("repobrain")


def serve(runtime: Runtime, chores: Sequence[Chore]) -> None:
    """Until it is idle or told to stop. The caller holds the home."""
    runtime.secrets.learn(os.environ)
    environment.drop_network_settings()
    _Service(runtime, chores).run()


class _Service:
    def __init__(self, runtime: Runtime, chores: Sequence[Chore]) -> None:
        self._runtime = runtime
        self._chores = chores
        self._leaving = threading.Event()
        self._idle = threading.Condition()
        self._busy = 0
        self._last_used = time.monotonic()
        self._idle_seconds = float(os.environ.get("REPOBRAIN_IDLE_SECONDS") or _IDLE_SECONDS)

    def run(self) -> None:
        for ending in (signal.SIGTERM, signal.SIGINT):
            signal.signal(ending, lambda *_: self._leaving.set())
        path = self._runtime.home.socket(wire.SOCKET_NAME)
        path.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(path))
            listener.listen(128)
            ours = _inode(path)
            _in_background(self._accept, listener)
            _in_background(self._do_chores)
            _in_background(self._watch_database)
            _in_background(self._tidy_now_and_then)
            while not self._leaving.wait(_TICK_SECONDS):
                unused = not self._busy and time.monotonic() - self._last_used > self._idle_seconds
                if unused or _inode(path) != ours or not self._runtime.home.root.exists():
                    self._leaving.set()
            if _inode(path) == ours:
                path.unlink()
            with self._idle:
                self._idle.wait_for(lambda: not self._busy, _LEAVING_SECONDS)
            if not self._busy and self._runtime.home.root.exists():
                self._tidy(0)
                keep_snapshots()
            self._runtime.engine.stop()
            with suppress(OSError):
                path.parent.rmdir()  # only the stand-in for a long home's folder is empty

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._idle:
            self._busy += 1
        try:
            yield
        finally:
            with self._idle:
                self._busy -= 1
                self._idle.notify_all()

    def _accept(self, listener: socket.socket) -> None:
        while not self._leaving.is_set():
            try:
                _in_background(self._attend, listener.accept()[0])
            except OSError:
                time.sleep(0.05)

    def _attend(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, ValueError):
            request = next(wire.receive(connection), None)
            if request is None:
                return
            variables = request.get("environment", os.environ)
            self._runtime.secrets.learn(variables)
            if request["op"] == "announce":
                with environment.of_client(variables):
                    scan_ahead(self._runtime.home, Path(request["folder"]))
            if request["op"] in ("wake", "database"):
                hold_updates(_COMMAND_START_SECONDS)
            if request["op"] == "standby" and not self._leaving.is_set():
                start_standby(self._runtime.home)
            if request["op"] in ("announce", "wake", "standby"):
                return
            is_control = request["op"] in ("status", "stop")
            caller = Build(*request.get("build", [request["version"]]))
            if not is_control and gives_way_to(caller):
                self._leaving.set()
            # Closing without a word tells the client to start another service and ask again.
            if self._leaving.is_set() and not is_control:
                return
            with self._working():
                wire.send(connection, {"accepted": True} if not is_control else self._status())
                if request["op"] == "stop":
                    self._leaving.set()
                elif not is_control:
                    wire.send(connection, self._reply(connection, request))
                    if request["op"] == "database":
                        connection.recv(1)  # the client hangs up when it is done with it
                    self._last_used = time.monotonic()

    def _status(self) -> Json:
        pids = [pid for pid in (os.getpid(), self._runtime.engine.pid) if pid]
        return {"result": ServiceState(running=True, pids=pids, version=VERSION)}

    def _reply(self, connection: socket.socket, request: Json) -> Json:
        def emit(event: Event) -> None:
            wire.send(connection, {"event": event})

        try:
            if request["op"] == "database":
                return {"result": {"socket": self._runtime.engine.ensure_running()}}
            return {"result": self._runtime.call(request, emit)}
        except RepoBrainError as error:
            failure = error
        except (BrokenPipeError, ConnectionResetError):
            raise
        except Exception as error:
            _log.exception("%s failed", request.get("tool"))
            failure = fault_of_the_system(error) or RepoBrainError(
                f"RepoBrain hit a bug: {type(error).__name__}: {error}",
                f"Please report it, with {self._runtime.home.root / 'logs' / 'service.log'}.",
            )
        kind = type(failure).__name__
        return {"error": {"kind": kind, "cause": failure.cause, "next_step": failure.next_step}}

    def _do_chores(self) -> None:
        while not self._leaving.wait(_TICK_SECONDS):
            for chore in self._chores:
                # A chore would make the folders of a deleted home again.
                if not self._runtime.home.root.exists():
                    return
                try:
                    with self._working():
                        if chore(self._runtime):
                            self._last_used = time.monotonic()
                except Exception:
                    _log.exception("a chore failed")
                    self._leaving.wait(5)

    def _tidy_now_and_then(self) -> None:
        while not self._leaving.wait(UNUSED_SECONDS / 6):
            with self._working():
                self._tidy(UNUSED_SECONDS)

    def _tidy(self, unused_seconds: float) -> None:
        try:
            self._runtime.tidy(unused_seconds)
        except Exception:
            _log.exception("tidying failed")

    def _watch_database(self) -> None:
        engine = self._runtime.engine
        while not self._leaving.wait(5):
            with suppress(RepoBrainError):
                if engine.is_hung(_HUNG_SECONDS) and not self._leaving.is_set():
                    _log.warning("restarting a database that does not answer")
                    engine.restart()


def _in_background(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None
