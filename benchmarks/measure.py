"""Timing a whole command, and the memory of every process that works for it."""

import math
import shutil
import statistics
import subprocess
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from repobrain.system.processes import recorded


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0
    cpu_seconds: float = 0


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
    """
    peak, cpu, done, start = 0, {}, threading.Event(), time.perf_counter()

    def sample(first):
        nonlocal peak
        while not done.wait(0.25 if time.perf_counter() - start < 10 else 1):
            roots = filter(None, [first, home and recorded(home.root / "run" / "service.pid")])
            with suppress(psutil.Error):
                family = {member for root in roots for member in (root, *root.children(True))}
                peak = max(peak, sum(member.memory_full_info().pss for member in family) / 1e6)
                cpu.update({member: sum(member.cpu_times()[:2]) for member in family})
            if peak > cap.megabytes or time.perf_counter() - start > cap.seconds:
                process.kill()

    threading.Thread(target=sample, args=(psutil.Process(process.pid),), daemon=True).start()
    process.wait()
    done.set()
    return Cost(time.perf_counter() - start, peak, sum(cpu.values()))


def first_ingest(brain, folder):
    """Twice from an empty home: sampling memory takes time from work that uses every core."""
    command = [*brain.command, "ingest", ".", "--no-github"]
    cost = watched(command, folder, brain.env(), brain.home)
    empty(brain)
    return cost._replace(seconds=timed(command, folder, brain.env()))


def empty(brain):
    brain.stop()
    shutil.rmtree(brain.home.root, ignore_errors=True)
