"""A full ingest, from a stopped service, beside git's own time to print the same history.

python -m benchmarks.history CLONE…
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import first_ingest, median, timed
from tests.support.brain import Brain

GIT_LOG = ["git", "log", "-p", "-U0", "-M", "--no-merges", "--", "*.py", "*.ts"]


def measure(clone):
    floor = median(lambda: timed(GIT_LOG, clone), 3)
    with tempfile.TemporaryDirectory() as home:
        brain = Brain(home)
        try:
            cost = first_ingest(brain, clone)
        finally:
            brain.stop()
    times = cost.seconds / floor
    print(
        f"| {clone.name} | {cost.seconds:.1f} s | {floor:.2f} s | {times:.1f} | "
        f"{cost.megabytes:.0f} MB |"
    )


if __name__ == "__main__":
    print("| Clone | Ingest | `git log` | Times | Peak memory |\n|---|---|---|---|---|")
    for argument in sys.argv[1:]:
        measure(Path(argument).resolve())
