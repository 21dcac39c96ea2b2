"""How long commands take with the standby process and without it, and the memory that it holds.

python -m benchmarks.standby CHECKOUT FILE NAME

It appends blank lines to FILE in a copy of the checkout, and asks for the `impact` of NAME.
"""

import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.measure import INGEST, benchmark_brain, settle, timed
from repobrain.cli.standby import SOCKET_NAME
from repobrain.system.processes import recorded
from tests.support.brain import eventually

ROUNDS = 9


def standby_megabytes(brain):
    service = recorded(brain.home.root / "run" / "service.pid")
    standby = next(child for child in service.children() if "standby" in child.cmdline())
    return standby.memory_full_info().pss / 1e6


def measure(brain, folder, file, name):
    commands = {"Update after editing one file": INGEST, "`impact`": ("impact", name)}
    socket = brain.home.socket(SOCKET_NAME)
    brain.run(*INGEST, cwd=folder)
    eventually(socket.exists)
    settle(brain)
    seconds = defaultdict(list)
    # The two take turns, so that other load on the machine falls on both. The standby refuses a
    # caller whose PYTHONPATH is not its own.
    other_path = brain.env().get("PYTHONPATH", "") + ":unused"
    for _ in range(ROUNDS):
        for way, env in (("with", brain.env()), ("without", brain.env(PYTHONPATH=other_path))):
            with (folder / file).open("a") as edited:
                edited.write("\n")
            for title, command in commands.items():
                seconds[title, way].append(timed([*brain.command, *command], folder, env))
    for title in commands:
        medians = (statistics.median(seconds[title, way]) for way in ("with", "without"))
        print(f"| {title} | {' | '.join(f'{each:.2f} s' for each in medians)} |")
    print(f"The standby holds {standby_megabytes(brain):.0f} MB.")


def main(checkout, file, name):
    with tempfile.TemporaryDirectory() as scratch:
        brain = benchmark_brain(Path(scratch, "home"))
        try:
            measure(brain, shutil.copytree(checkout, Path(scratch, "copy")), file, name)
        finally:
            brain.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
