"""Time and memory on a made-up project of Flask's size, and at ten times its files or commits.

python -m benchmarks.growth
"""

import random
import subprocess
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.measure import INGEST, benchmark_brain, first_ingest, median, settle, timed
from tests.support.repos import START, Repo

FILES, COMMITS, FUNCTIONS = 84, 5500, 18  # Flask's Python files and commits; functions a file


def path_of(module):
    return f"pkg{module // 20}/m{module}.py"


def source(module, versions):
    used = module // 2
    lines = [f"from pkg{used // 20} import m{used}\n"]
    for number, version in enumerate(versions):
        call = f"m{used}.f{used}_{(number * 7 + 1) % FUNCTIONS}"
        lines.append(
            f"def f{module}_{number}(items, limit=None):\n"
            f'    """Step {number} of part {module}."""\n'
            f"    kept = [item for item in items if item > {version}]\n"
            f"    if limit is not None:\n        kept = kept[:limit]\n    return {call}(kept)\n"
        )
    return "\n\n".join(lines)


def generate(root, files, commits):
    rng, repo = random.Random(0), Repo(root)
    versions = [[0] * FUNCTIONS for _ in range(files)]
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE, text=True
    ) as git:
        for number in range(commits):
            who, message = rng.randrange(commits // 7), f"Tune step {number} (#{number + 1})"
            git.stdin.write(
                f"commit refs/heads/main\ncommitter Author {who} <{who}@example.com> "
                f"{START + number * 600} +0000\ndata {len(message)}\n{message}\n"
            )
            for module in [rng.randrange(files)] if number else range(files):
                versions[module][rng.randrange(FUNCTIONS)] += 1
                text = source(module, versions[module])
                git.stdin.write(f"M 100644 inline {path_of(module)}\ndata {len(text)}\n{text}\n")
    repo.git("reset", "-q", "--hard")


def measure(files, commits):
    with tempfile.TemporaryDirectory() as folder:
        root, brain = Path(folder, "project"), benchmark_brain(Path(folder, "home"))
        generate(root, files, commits)

        def run(*arguments):
            return timed([*brain.command, *arguments], root, brain.env())

        try:
            cost = first_ingest(brain, root)
            settle(brain)
            queries = [
                median(lambda t=tool: run(t, "f9_3"), 7)
                for tool in ("impact", "history", "experts")
            ]
            repo, versions = Repo(root, init=False), count(1_000_000)
            repo.clock += commits * 600

            def commit():
                repo.commit({path_of(5): source(5, [next(versions)] * FUNCTIONS)})
                return run(*INGEST)

            update = median(commit, 5)
        finally:
            brain.stop()
    times = " | ".join(f"{seconds:.2f} s" for seconds in (update, *queries))
    print(
        f"| {files:,} | {commits:,} | {cost.seconds:.1f} s | {cost.megabytes:.0f} MB | {times} |",
        flush=True,
    )
    return update


if __name__ == "__main__":
    print(
        "| Files | Commits | Ingest | Peak memory | One new commit | `impact` | `history` | "
        "`experts` |"
    )
    print("|---" * 8 + "|")
    sizes = ((FILES, COMMITS), (10 * FILES, COMMITS), (FILES, 10 * COMMITS))
    short, _, long = (measure(*size) for size in sizes)
    print(f"\nOne new commit costs {long / short:.1f} times as much at ten times the commits.")
