"""Remembering a process in a file, so that it and no other can be ended later."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

import psutil

_GRACE_SECONDS = 20


def record_process(record: Path, pid: int) -> None:
    # The start time tells it from a later process that gets the same id.
    with suppress(psutil.Error, OSError):
        record.touch(mode=0o600)
        started = psutil.Process(pid).create_time()
        record.write_text(f"{pid} {started} {started - psutil.boot_time()}")


def recorded(record: Path) -> psutil.Process | None:
    """The recorded process, if it still runs."""
    try:
        pid, started, *since_boot = record.read_text().split()
        process = psutil.Process(int(pid))
        same = abs(process.create_time() - float(started)) < 2
        # On Linux a start time moves when the clock is set, and so does the time of the boot.
        uptime = process.create_time() - psutil.boot_time()
        same = same or any(abs(uptime - float(seconds)) < 0.05 for seconds in since_boot)
    except (psutil.Error, OSError, ValueError):
        return None
    return process if same and _is_alive(process) else None


def end_recorded(record: Path) -> None:
    process = recorded(record)
    if process is None:
        return
    for end in (process.terminate, process.kill):
        with suppress(psutil.NoSuchProcess):
            end()
        deadline = time.monotonic() + _GRACE_SECONDS
        while _is_alive(process) and time.monotonic() < deadline:
            time.sleep(0.01)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
