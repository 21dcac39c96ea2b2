"""What a commit, a switch and a new worktree cost, as shares of a clone's first ingest.

python -m benchmarks.everyday CLONE

The commits are the clone's own last five along its first parents. It fails unless the last graph
equals a clean build.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import INGEST, benchmark_brain, settle, timed
from repobrain.graph.access import connected
from repobrain.system.settings import Settings
from tests.support.graphs import contents
from tests.support.repos import Repo

ROUNDS = 5
SWITCHED = 20  # commits, merged ones included


def measure(scratch, source):
    subprocess.run(["git", "clone", "-q", source, scratch / "clone"], check=True)
    repo, brain = Repo(scratch / "clone", init=False), benchmark_brain(scratch / "home")
    line = repo.git("rev-list", "--first-parent", f"-{ROUNDS + SWITCHED}", "HEAD").split()
    away = next(s for s in line if int(repo.git("rev-list", "--count", f"{s}..HEAD")) >= SWITCHED)

    def ingest(root):
        seconds = timed([*brain.command, *INGEST], root, brain.env())
        settle(brain)
        return seconds

    def at(revision):
        repo.git("checkout", "-q", "--detach", revision)
        return ingest(repo.root)

    def worktree(number):
        repo.git("worktree", "add", "-q", "--detach", root := scratch / f"worktree{number}")
        return ingest(root)

    try:
        first = at(line[ROUNDS])
        print("| Work | Median | Worst | Share |\n|---|---|---|---|")
        print(f"| First ingest | {first:.2f} s | | |")
        for work, times in (
            ("One new commit", map(at, line[ROUNDS - 1 :: -1])),
            (f"A switch over {SWITCHED} commits", map(at, [away, line[0]] * 2 + [away])),
            ("A new worktree", map(worktree, range(3))),
        ):
            middle, worst = statistics.median(times := list(times)), max(times)
            print(f"| {work} | {middle:.2f} s | {worst:.2f} s | {middle / first:.3f} |", flush=True)
        last = Repo(scratch / "worktree2", init=False)
        with connected(brain.home, Settings()) as database:
            updated = contents(database, last)
            brain.run(*INGEST, "--rebuild", cwd=last)
            if differing := sorted(set(updated) ^ set(contents(database, last))):
                raise SystemExit("A clean build differs:\n" + "\n".join(differing[:10]))
    finally:
        brain.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder).resolve(), Path(sys.argv[1]).resolve())
