"""The embedded database's process. Only the service holds one."""

from __future__ import annotations

import ctypes
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from repobrain.graph import datafiles
from repobrain.graph.libraries import USE_A_SERVER, loading_failure
from repobrain.model.errors import EngineError, RepoBrainError
from repobrain.system.home import Home
from repobrain.system.processes import end_recorded, record_process
from repobrain.system.programs import bundle

_LOAD_SECONDS = 600
_STOP_SECONDS = 15
LOW_DISK_BYTES = 20 << 20
_PR_SET_PDEATHSIG = 1
# Redis leaves with 0 when it is asked to, even while it loads.
_STOPPED_FROM_OUTSIDE = (0, -signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP)


def binaries() -> tuple[Path, Path]:
    """redis-server, and FalkorDB's module for it."""
    try:
        if find_spec("repobrain_engine"):  # the same files, where falkordb-bin has no wheel
            import repobrain_engine as package
        else:
            import falkordb_bin as package
    except ImportError:
        raise EngineError(
            "This installation has no embedded database. On Python 3.14, only one that was built "
            "with that Python has it, as `pip install .` does.",
            USE_A_SERVER,
        ) from None
    server = Path(package.get_redis_server())
    # The macOS wheel has named the module both ways.
    named = Path(package.get_falkordb_module())
    return server, named if named.exists() else named.with_suffix(".so")


class Engine:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.socket = str(home.socket("database.sock"))
        self._process: subprocess.Popen[bytes] | None = None
        self._is_loading = False
        self._guard = threading.RLock()
        # Linux ends the database when the thread that started it ends, so that one must last.
        self._starter = ThreadPoolExecutor(1)

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process and process.poll() is None else None

    def start_loading(self) -> None:
        """Start the database without waiting. `ensure_running` reports any failure."""
        with self._guard, suppress(RepoBrainError):
            self._launch()

    def ensure_running(self) -> str:
        """Start the database unless it is up, and return its socket."""
        with self._guard:
            is_up = self.pid is not None and os.path.exists(self.socket)
            if not is_up and not self._is_loading:
                self.stop()
                self._launch()
            if self._is_loading:
                self._await_loaded()
            return self.socket

    def restart(self) -> None:
        """For a hung database. Every acknowledged write is on disk already."""
        with self._guard:
            if self._process:
                self._process.kill()
            self.stop()
            self.ensure_running()

    def stop(self) -> None:
        with self._guard:
            if self._process is None:
                return
            self._process.terminate()
            try:
                self._process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._process.wait()
            self._process, self._is_loading = None, False

    def is_hung(self, seconds: float) -> bool:
        """One that is loading says so at once; only silence counts."""
        return self.pid is not None and self._ping(seconds) is None

    def _ping(self, seconds: float) -> bytes | None:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(seconds)
            try:
                probe.connect(self.socket)
                probe.sendall(b"PING\r\n")
                return probe.recv(64)
            except TimeoutError:
                return None
            except OSError:
                return b""

    @property
    def _log(self) -> Path:
        return self._home.folder("logs") / "database.log"

    def _launch(self) -> None:
        record = self._home.folder("run") / "database.pid"
        end_recorded(record)  # one that outlived its service must not share the files
        datafiles.check(self._home)
        self._process = self._starter.submit(self._spawn, self._log).result()
        self._is_loading = True
        record_process(record, self._process.pid)

    def _await_loaded(self) -> None:
        process = self._process
        assert process
        deadline = time.monotonic() + _LOAD_SECONDS
        while self._ping(5) != b"+PONG\r\n":
            if (status := process.poll()) is not None or time.monotonic() > deadline:
                self.stop()
                raise self._failure(self._log, status)
            time.sleep(0.01)
        self._is_loading = False
        datafiles.mark_created(self._home)

    def _spawn(self, log: Path) -> subprocess.Popen[bytes]:
        server, module = binaries()
        data = self._home.folder("database")
        settings = {
            "port": "0",
            "unixsocket": self.socket,
            "unixsocketperm": "700",
            "dir": str(data),
            "save": "",
            "rdbcompression": "no",  # so that anyone can check with grep what `forget` erased
            "appendonly": "yes",
            "appendfsync": "always",
            # A crash report would quote memories, which `forget` must erase.
            "crash-log-enabled": "no",
            "shutdown-on-sigterm": "force",
        }
        module_settings = {
            "EFFECTS_THRESHOLD": "0",  # or replaying the log takes minutes
            "TIMEOUT_DEFAULT": "120000",
            "TIMEOUT_MAX": "120000",
            "QUERY_MEM_CAPACITY": str(1 << 30),
            "CMD_INFO": "no",
            "THREAD_COUNT": str(max(os.cpu_count() or 1, 4)),
            "NODE_CREATION_BUFFER": "1024",
            "IMPORT_FOLDER": f"{self._home.folder('run', 'empty')}/",
            "TEMP_FOLDER": str(data),
        }
        command = [str(server)]
        command += [word for name, value in settings.items() for word in (f"--{name}", value)]
        command += ["--loadmodule", str(module)]
        command += [word for pair in module_settings.items() for word in pair]
        # The database needs none of the user's environment, least of all its tokens.
        environment = {k: v for k, v in os.environ.items() if k.endswith("LIBRARY_PATH")}
        environment["OMP_WAIT_POLICY"] = "passive"
        # Freed memory is overwritten, or a forgotten text could reach a file as a buffer's padding.
        environment["JE_MALLOC_CONF"] = "junk:free"
        if contents := bundle():
            environment["LD_LIBRARY_PATH"] = f"{server.parent}:{contents}"
        try:
            with log.open("wb") as output:
                return subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env=environment,
                    preexec_fn=_end_with_parent(),
                )
        except OSError as error:
            raise EngineError(f"Cannot start the database: {error}", USE_A_SERVER) from error

    def _failure(self, log: Path, status: int | None) -> RepoBrainError:
        """`status` is None where the process was still running."""
        said = log.read_text(errors="replace")
        if shutil.disk_usage(self._home.root).free < LOW_DISK_BYTES or "No space" in said:
            return disk_full(self._home)
        if failure := loading_failure(said):
            return failure
        if status is None:
            return EngineError(f"The database did not load in {_LOAD_SECONDS} s (see {log}).")
        if status in _STOPPED_FROM_OUTSIDE:
            return EngineError(
                "The database was stopped while it started, by a person or for lack of memory. "
                "Nothing was lost.",
                "Run the command again.",
            )
        # The module is ready before any file is read, so an earlier end is not the files' fault.
        if "Server initialized" not in said:
            last = said.strip().rpartition("\n")[2].rpartition(" # ")[2] or f"status {status}"
            return EngineError(f"The database did not start: {last} (see {log}).", USE_A_SERVER)
        return datafiles.damaged(self._home, f"it did not start (see {log})")


def disk_full(home: Home) -> EngineError:
    return EngineError(
        f"The disk that holds {home.root} is full. What was stored before is safe.",
        "Free some space and run the command again.",
    )


def _end_with_parent() -> Callable[[], object] | None:
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
