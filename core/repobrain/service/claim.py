"""Taking a home for one service. It imports little, so that the database can start early."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from filelock import FileLock, Timeout

from repobrain.system.build import own_build
from repobrain.system.client import control
from repobrain.system.home import Home
from repobrain.system.processes import record_process

_LONGEST_LOG = 1 << 20


@contextmanager
def claimed(home: Home) -> Iterator[bool]:
    """False if another service holds the home."""
    os.umask(0o077)
    own_build()
    held = _lock(home)
    if held is None:
        yield False
        return
    with held:
        logging.basicConfig(format="%(asctime)s %(message)s")
        log = home.folder("logs") / "service.log"
        if log.exists() and log.stat().st_size > _LONGEST_LOG:
            log.write_bytes(b"")
        record_process(home.folder("run") / "service.pid", os.getpid())
        yield True


def _lock(home: Home) -> AbstractContextManager[object] | None:
    """Waits for a holder that is leaving. Waiting on one that answers would undo its `stop`."""
    lock = FileLock(home.folder("run") / "service.lock", mode=0o600)
    deadline = time.monotonic() + 1
    while time.monotonic() < deadline and not control(home, "status"):
        with suppress(Timeout):
            return lock.acquire(timeout=0)
        time.sleep(0.02)
    return None
