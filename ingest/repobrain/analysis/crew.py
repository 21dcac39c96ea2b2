"""Forked processes that play the same rounds on different files and pool their writes."""

from __future__ import annotations

import marshal
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection, Pipe
from typing import Any

CAN_FORK = hasattr(os, "fork")
Pool = Callable[[list[Any]], list[Any]]  # gives the lists of all processes, joined


class Crew:
    """The first process's side."""

    def __init__(self) -> None:
        self.members: dict[int, Connection] = {}

    def pool(self, own: list[Any]) -> list[Any]:
        if not self.members:
            return own
        shares = [marshal.dumps(own), *(pipe.recv_bytes() for pipe in self.members.values())]
        for place, pipe in enumerate(self.members.values(), 1):
            pipe.send_bytes(marshal.dumps(shares[:place] + shares[place + 1 :]))
        return own + [item for share in shares[1:] for item in marshal.loads(share)]

    def results(self) -> Iterator[Any]:
        for pipe in self.members.values():
            yield from marshal.loads(pipe.recv_bytes())


@contextmanager
def crew(size: int, work: Callable[[int, Pool], list[Any]]) -> Iterator[Crew]:
    """Runs `work` for the numbers from 1 below `size`; number 0 is the caller's."""
    team = Crew()
    try:
        for number in range(1, size):
            ours, theirs = Pipe()
            with warnings.catch_warnings():
                # A member takes no lock that another thread could hold, and never returns.
                warnings.simplefilter("ignore", DeprecationWarning)
                pid = os.fork()
            if pid == 0:
                for pipe in (ours, *team.members.values()):
                    pipe.close()
                _serve(number, theirs, work)
            theirs.close()
            team.members[pid] = ours
        yield team
    finally:
        for pid, pipe in team.members.items():
            pipe.close()
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _serve(number: int, pipe: Connection, work: Callable[[int, Pool], list[Any]]) -> None:
    def pool(own: list[Any]) -> list[Any]:
        pipe.send_bytes(marshal.dumps(own))
        shares = marshal.loads(pipe.recv_bytes())
        return own + [item for share in shares for item in marshal.loads(share)]

    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        pipe.send_bytes(marshal.dumps(work(number, pool)))
    except (EOFError, OSError):
        pass  # the first process has gone
    except Exception:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(0)
