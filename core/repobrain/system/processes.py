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
        record.write_text(f"{pid} {psutil.Process(pid).create_time()}")


def recorded(record: Path) -> psutil.Process | None:
    """The recorded process, if it still runs."""
    try:
        pid, started = record.read_text().split()
        process = psutil.Process(int(pid))
        same = abs(process.create_time() - float(started)) < 2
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
