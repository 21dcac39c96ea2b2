"""Timing a whole command, and the memory of every process that works for it."""

import math
import os
import shlex
import shutil
import statistics
import subprocess
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from repobrain.llm.endpoint import HttpModel
from repobrain.model.ports import Origin
from repobrain.service.runtime import Runtime
from repobrain.system.home import Home
from repobrain.system.processes import recorded
from repobrain.system.settings import Settings
from repobrain.tools.registry import TOOLS
from tests.support.brain import COMMAND, Brain

INGEST = ("ingest", ".", "--no-github")


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0
    cpu_seconds: float = 0


class LocalBrain:
    """The tools in this process, where their parts can be timed or replaced."""

    def __init__(self, home):
        self.runtime = Runtime(Home(home), TOOLS, HttpModel)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.runtime.engine.stop()

    def call(self, tool, cwd, **arguments):
        return TOOLS[tool](self.runtime.context(cwd.root, Settings(), Origin()), arguments)


def timed(command, cwd, env=None):
    start = time.perf_counter()
    subprocess.run(
        command, cwd=cwd, env=env, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    return time.perf_counter() - start


def median(work, rounds):
    return statistics.median(work() for _ in range(rounds))


def watched(command, cwd, env, home=None):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, cwd=cwd, env=env, **quiet)
    cost = run_capped(process, home, Cost(math.inf, math.inf))
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return cost


def run_capped(process, home, cap):
    """Waits for a process, and kills it past the cap.

    Memory is the peak of the summed proportional set sizes, the service and database included.
    So is their CPU time, since they started.
    """
    peak, done, start = 0, threading.Event(), time.perf_counter()
    waited_for = sum(os.times()[2:4])

    def resident():
        service = home and recorded(home.root / "run" / "service.pid")
        return [service, *service.children(True)] if service else []

    def sample(first):
        nonlocal peak
        while not done.wait(0.25 if time.perf_counter() - start < 10 else 1):
            with suppress(psutil.Error):
                family = {first, *first.children(True), *resident()}
                peak = max(peak, sum(member.memory_full_info().pss for member in family) / 1e6)
            if peak > cap.megabytes or time.perf_counter() - start > cap.seconds:
                process.kill()

    threading.Thread(target=sample, args=(psutil.Process(process.pid),), daemon=True).start()
    process.wait()
    done.set()
    seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - waited_for
    for member in resident():
        with suppress(psutil.Error):
            cpu += sum(member.cpu_times()[:4])
    return Cost(seconds, peak, cpu)


def benchmark_brain(home, **environment):
    """$REPOBRAIN names another command to time, such as a binary. Nothing is embedded."""
    command = shlex.split(os.environ.get("REPOBRAIN", "")) or COMMAND
    return Brain(home, command, REPOBRAIN_EMBEDDINGS="off", **environment)


def settle(brain, most_seconds=120):
    """Wait for the work that the service and the database do after a command has ended."""

    def spent():
        service = recorded(brain.home.root / "run" / "service.pid")
        with suppress(psutil.Error):
            family = [service, *service.children(True)] if service else []
            return sum(sum(member.cpu_times()[:4]) for member in family)
        return -time.monotonic()

    deadline, before = time.monotonic() + most_seconds, -1
    while abs((now := spent()) - before) > 0.03 and time.monotonic() < deadline:
        before = now
        time.sleep(0.5)


def first_ingest(brain, folder):
    """Twice from an empty home: sampling memory takes time from work that uses every core."""
    command = [*brain.command, *INGEST]
    cost = watched(command, folder, brain.env(), brain.home)
    empty(brain)
    return cost._replace(seconds=timed(command, folder, brain.env()))


def empty(brain):
    brain.stop()
    shutil.rmtree(brain.home.root, ignore_errors=True)
