"""A question to a stopped service, in a home with one project and in one with twenty.

python -m benchmarks.cold_start
"""

import tempfile
from pathlib import Path

from benchmarks.growth import FILES, generate
from benchmarks.measure import INGEST, benchmark_brain, median, timed

COMMITS = 1000


def measure(scratch):
    brain = benchmark_brain(scratch / "home")

    def cold():
        brain.stop()
        return timed([*brain.command, "impact", "f9_3"], scratch / "project1", brain.env())

    print("| Projects | `impact`, service stopped |\n|---|---|")
    try:
        for number in range(1, 21):
            generate(root := scratch / f"project{number}", FILES, COMMITS)
            brain.run(*INGEST, cwd=root)
            if number in (1, 20):
                print(f"| {number} | {median(cold, 5):.2f} s |", flush=True)
    finally:
        brain.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder))
