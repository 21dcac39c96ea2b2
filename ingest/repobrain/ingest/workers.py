"""Spreading work over every core."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from repobrain.model.errors import RepoBrainError

Task = TypeVar("Task")
Result = TypeVar("Result")


def core_count() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def batches(items: Sequence[Task], size: int) -> list[Sequence[Task]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def spread(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """The results, in order. A single task runs here, which spares starting processes."""
    workers = min(core_count(), len(tasks))
    if workers < 2 or "fork" not in multiprocessing.get_all_start_methods():
        yield from map(work, tasks)
        return
    fork = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, fork, _become_worker, (os.getpid(),))
    try:
        yield from pool.map(work, tasks)
    except BrokenProcessPool as error:
        raise RepoBrainError(
            "A worker process died, most likely for lack of memory. The graph is unchanged.",
            "Run the command again.",
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _become_worker(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
