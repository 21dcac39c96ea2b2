"""Processes that parse for the service, each under a limit.

A grammar can loop for ever in native code, where nothing interrupts it and no other thread runs.
"""

from __future__ import annotations

import hashlib
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

from repobrain.model.errors import PARSER_LOST, ParseError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_CPU_SECONDS = 3.0
_CPU_SECONDS_PER_BYTE = 1e-5  # several times what the slowest language takes
_MOST_IDLE = 2


class ParserPool:
    """Threads may share it. A thread never waits for another's parse."""

    def __init__(self, command: Sequence[str], seconds: float = _CPU_SECONDS) -> None:
        """`command` starts a process that calls `serve_parses`."""
        self._command, self._seconds = command, seconds
        self._idle: list[subprocess.Popen[bytes]] = []
        self._lost: set[bytes] = set()  # digests of the requests that ended a process
        self._guard = threading.Lock()

    def run(self, request: bytes) -> object:
        """The result of a pickled call."""
        digest = hashlib.blake2b(request, digest_size=16).digest()
        if digest in self._lost:
            raise ParseError(f"{PARSER_LOST}.")
        process = self._take()
        assert process.stdin and process.stdout
        seconds = self._seconds + len(request) * _CPU_SECONDS_PER_BYTE
        try:
            pickle.dump((seconds, request), process.stdin)
            process.stdin.flush()
            result = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            _end(process)
            if process.returncode in (-signal.SIGPROF, -signal.SIGSEGV):
                self._lost.add(digest)
            raise ParseError(f"{PARSER_LOST}.") from error
        self._give_back(process)
        if isinstance(result, Exception):
            raise result
        return result

    def warm_up(self) -> None:
        """Start a process now, for a caller that cannot wait for one."""
        self._give_back(self._take())

    def close(self) -> None:
        with self._guard:
            while self._idle:
                _end(self._idle.pop())

    def _take(self) -> subprocess.Popen[bytes]:
        with self._guard:
            self._idle = [process for process in self._idle if process.poll() is None]
            if self._idle:
                return self._idle.pop()
        return subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def _give_back(self, process: subprocess.Popen[bytes]) -> None:
        with self._guard:
            if len(self._idle) < _MOST_IDLE:
                self._idle.append(process)
                return
        _end(process)


_pool: ParserPool | None = None


def parse_in(pool: ParserPool | None) -> None:
    """Send this process's parses there from now on. An ingest limits its own forks instead."""
    global _pool
    _pool = pool


def warm_up() -> None:
    if _pool:
        _pool.warm_up()


def limited(
    work: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
) -> Result:
    """Run some parsing, in the pool if there is one. Raises `ParseError` if that had to end it."""
    if _pool is None:
        return work(*arguments, **options)
    return cast(Result, _pool.run(pickle.dumps((work, arguments, options))))


def serve_parses() -> None:
    """The life of a pool's process, which ends when the service's end closes its input."""
    with suppress(EOFError, BrokenPipeError):
        while True:
            seconds, request = pickle.load(sys.stdin.buffer)
            work, arguments, options = pickle.loads(request)
            signal.setitimer(signal.ITIMER_PROF, seconds)  # the signal kills
            try:
                result = work(*arguments, **options)
            except Exception as error:
                result = error
            signal.setitimer(signal.ITIMER_PROF, 0)
            pickle.dump(result, sys.stdout.buffer)
            sys.stdout.buffer.flush()


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError):
        process.communicate()
    process.wait()
