"""Forked processes for work on every core: on separate items, or in step with each other."""

from __future__ import annotations

import gc
import marshal
import math
import mmap
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, Self, TypeVar

from repobrain.model.errors import RepoBrainError

Item = TypeVar("Item")
Result = TypeVar("Result")
Exchange = Callable[[list[Any]], list[Any]]  # gives the lists of all processes, joined

CPU_SECONDS_PER_ITEM = 60.0  # the largest file that is read takes a few
_WORTH_A_WORKER = 4  # items
_MOST_IDLE_DEATHS = 5  # of workers that had no item in hand


def core_count() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


class ForkPool:
    """Workers, each known by the pipe to it. They inherit their input, and end with the pool."""

    def __init__(self) -> None:
        self.workers: dict[Connection, int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for pipe in list(self.workers):
            self.end(pipe)

    def fork(self, serve: Callable[[Connection], None]) -> Connection:
        ours, theirs = Pipe()
        parent = os.getpid()
        # A worker takes no lock that another thread could hold, and never returns.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pid = os.fork()
        if pid == 0:
            try:
                for pipe in (ours, *self.workers):
                    pipe.close()
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                signal.signal(signal.SIGPROF, signal.SIG_DFL)
                threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()
                serve(theirs)
            except Exception as error:
                theirs.send(error)
            finally:
                os._exit(0)
        theirs.close()
        self.workers[ours] = pid
        return ours

    def end(self, pipe: Connection) -> None:
        pid = self.workers.pop(pipe)
        pipe.close()
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def spread(
    work: Callable[[Sequence[Item]], Iterable[Result]],
    items: Sequence[Item],
    size: int,
    lost: Callable[[Item], Result],
    workers: int = 0,
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in no fixed order.

    `work` yields a result for each item of a batch of at most that size. An item that was in
    hand when a worker died is tried again alone. If it kills that worker too, or overruns its time
    again, its result is `lost(item)`.
    """

    def serve(pipe: Connection) -> None:
        gc.freeze()
        while True:
            places = pipe.recv()
            results, found = iter(work([items[place] for place in places])), []
            for place in places:
                attempts[place] += 1
                # The signal kills, which also stops a parser that is stuck in native code.
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_PER_ITEM)
                found.append(next(results))
                attempts[place] = 0
            signal.setitimer(signal.ITIMER_PROF, 0)
            pipe.send(found)
            gc.collect(0)  # an ingest runs without the collector, and compiled closures are cycles

    workers = workers or core_count()
    # So that a small update uses every core too.
    share = max(math.ceil(len(items) / workers), _WORTH_A_WORKER)
    tasks: deque[Sequence[int]] = deque(batches(range(len(items)), min(size, share)))
    busy: dict[Connection, Sequence[int]] = {}
    done: list[tuple[Item, Result]] = []
    idle_deaths = 0
    # Shared with the workers: for each item, how often one began it without finishing.
    with mmap.mmap(-1, len(items) + 1) as attempts, ForkPool() as pool:
        while tasks or busy or done:
            while tasks and len(busy) < workers:
                pipe = next((p for p in pool.workers if p not in busy), None) or pool.fork(serve)
                busy[pipe] = tasks.popleft()
                with suppress(OSError):  # it has died, which reading will show
                    pipe.send(busy[pipe])
            yield from done
            done.clear()
            ready = wait(busy) if busy else []
            for pipe in [pipe for pipe in busy if pipe in ready]:
                places = busy.pop(pipe)
                try:
                    reply = pipe.recv()
                except (EOFError, OSError):
                    pool.end(pipe)
                    suspects = [place for place in places if attempts[place]]
                    idle_deaths += not suspects
                    done += [(items[p], lost(items[p])) for p in suspects if attempts[p] > 1]
                    others = [place for place in places if not attempts[place]]
                    tasks += filter(None, ([p for p in suspects if attempts[p] == 1], others))
                else:
                    done += zip((items[place] for place in places), _checked(reply), strict=True)
            if idle_deaths > _MOST_IDLE_DEATHS:
                raise RepoBrainError(
                    "Worker processes keep dying, most likely for lack of memory. "
                    "The graph is unchanged.",
                    "Free some memory, and run the command again.",
                )


def in_step(work: Callable[[int, Exchange], Iterable[Any]], size: int) -> Iterator[Any]:
    """What `work` yields for each number below `size`. Number 0 runs here, and comes first.

    All must call their `Exchange` equally often. What they pass and yield is marshalled.
    """

    def serve(number: int, pipe: Connection) -> None:
        def exchange(own: list[Any]) -> list[Any]:
            pipe.send(marshal.dumps(own))
            return own + [item for share in pipe.recv() for item in marshal.loads(share)]

        pipe.send(marshal.dumps(list(work(number, exchange))))

    def exchange(own: list[Any]) -> list[Any]:
        shares = [_checked(pipe.recv()) for pipe in pool.workers]
        ours = marshal.dumps(own) if shares else b""
        for place, pipe in enumerate(pool.workers):
            pipe.send([ours, *shares[:place], *shares[place + 1 :]])
        return own + [item for share in shares for item in marshal.loads(share)]

    with ForkPool() as pool:
        for number in range(1, size):
            pool.fork(partial(serve, number))
        yield from work(0, exchange)
        for pipe in pool.workers:
            yield from marshal.loads(_checked(pipe.recv()))


def _checked(reply: Any) -> Any:
    if isinstance(reply, Exception):
        raise reply
    return reply


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
