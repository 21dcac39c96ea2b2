"""Spreading work over every core, in processes whose death costs only the item that caused it."""

from __future__ import annotations

import mmap
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from repobrain.model.errors import RepoBrainError

Item = TypeVar("Item")
Result = TypeVar("Result")

CPU_SECONDS_PER_ITEM = 60.0  # the largest file that is read takes a few
_MOST_IDLE_DEATHS = 5  # in a row, of workers that had no item in hand


def core_count() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def spread(
    work: Callable[[Sequence[Item]], Iterable[Result]],
    items: Sequence[Item],
    size: int,
    lost: Callable[[Item], Result],
    workers: int = 0,
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in no fixed order.

    `work` yields a result for each item of a batch of that size. An item that was in hand when
    a worker died is tried again alone. If it kills that worker too, or overruns its time again,
    its result is `lost(item)`.
    """
    if not items:
        return
    waiting = dict.fromkeys(range(len(items)))
    idle_deaths = 0
    with mmap.mmap(-1, len(items)) as in_hand:
        job = _Job(work, items, in_hand)
        while waiting:
            for place, result in job.run(batches(list(waiting), size), workers or core_count()):
                del waiting[place]
                yield items[place], result
            suspects = [place for place in waiting if in_hand[place]]
            for place in suspects:
                del waiting[place]
                alone = dict(job.run([[place]], 1))
                yield items[place], alone[place] if alone else lost(items[place])
            idle_deaths = 0 if suspects else idle_deaths + 1
            if waiting and idle_deaths > _MOST_IDLE_DEATHS:
                raise RepoBrainError(
                    "Worker processes keep dying, most likely for lack of memory. "
                    "The graph is unchanged.",
                    "Free some memory, and run the command again.",
                )


@dataclass(frozen=True, slots=True)
class _Job(Generic[Item, Result]):
    """Workers inherit it by forking, so that only places and results cross between processes."""

    work: Callable[[Sequence[Item]], Iterable[Result]]
    items: Sequence[Item]
    in_hand: mmap.mmap  # shared: a byte for each item, set while a worker is on it

    def run(self, tasks: Sequence[Sequence[int]], workers: int) -> Iterator[tuple[int, Result]]:
        """Stops early if a worker dies."""
        fork = multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(
            min(workers, len(tasks)), fork, _become_worker, (os.getpid(), self)
        )
        try:
            for results in pool.map(_work_on, tasks):
                yield from results
        except BrokenProcessPool:
            return
        finally:
            pool.shutdown(cancel_futures=True)


_job: _Job[Any, Any]  # in a worker


def _work_on(places: Sequence[int]) -> list[tuple[int, Any]]:
    results, found = iter(_job.work([_job.items[place] for place in places])), []
    for place in places:
        _job.in_hand[place] = 1
        # The signal kills, which also stops a parser that is stuck in native code.
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_PER_ITEM)
        found.append((place, next(results)))
        _job.in_hand[place] = 0
    signal.setitimer(signal.ITIMER_PROF, 0)
    return found


def _become_worker(parent: int, job: _Job[Any, Any]) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    threading.Thread(target=leave_with_parent, daemon=True).start()
