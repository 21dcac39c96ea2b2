"""The verdicts on real commits, whose broken lines are nearly all false alarms.

python -m benchmarks.verdicts COUNT CLONE…

It replays COUNT of each clone's last 500 commits that touch code, and prints every broken line.
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.measure import INGEST, benchmark_brain
from repobrain.analysis.file_roles import is_program
from repobrain.system import git


def commits_of(root, count):
    """Oldest first."""
    log = git.ask(root, "log", "-500", "--no-merges", "--name-only", "--format=%x00%H %P")
    entries = [entry.strip().split("\n") for entry in log.split("\0")[1:]]
    shas = [
        head.split()[0] for head, *paths in entries if " " in head and any(map(is_program, paths))
    ]
    chosen = set(random.Random(0).sample(shas, min(count, len(shas))))
    return [sha for sha in reversed(shas) if sha in chosen]


def replay(brain, root, count):
    counts, seconds = Counter(), []
    for sha in commits_of(root, count):
        git.run(root, "checkout", "-qf", "--detach", sha)
        brain.run(*INGEST, cwd=root)
        start = time.perf_counter()
        result = brain.call("impact", root, diff="HEAD~1")
        seconds.append(time.perf_counter() - start)
        counts.update([result["verdict"], *{warning["kind"] for warning in result["warnings"]}])
        counts["with a broken line"] += bool(result["broken"])
        for each in result["broken"][:4]:
            place = f"{each['path']}:{each['line']}"
            print(sha[:8], place, each["needs"], each["problem"], each["certain"], flush=True)
    print(f"{dict(counts)}; median {statistics.median(seconds):.1f} s, worst {max(seconds):.1f} s")


if __name__ == "__main__":
    for clone in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            work = Path(scratch, "work").resolve()
            subprocess.run(["git", "clone", "-q", "--shared", clone, work], check=True)
            own = benchmark_brain(Path(scratch, "home"))
            try:
                print(clone, flush=True)
                replay(own, work, int(sys.argv[1]))
            finally:
                own.stop()
