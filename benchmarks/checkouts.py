"""A first ingest of each checkout, under a cap on time and memory. Fails unless all finish.

python -m benchmarks.checkouts [--seconds 600] [--megabytes 2500] [--results FOLDER] CHECKOUT…
"""

import argparse
import json
import shlex
import subprocess
import tempfile
from pathlib import Path

from benchmarks.measure import Cost, run_capped
from tests.support.brain import COMMAND, Brain

COLUMNS = ("Checkout", "Files", "Commits", "Skipped", "Partly read", "Time", "CPU", "Memory", "End")


def measure(checkout, command, cap):
    """The cost, how the ingest ended, and its JSON result if it has one."""
    with (
        tempfile.TemporaryDirectory() as home,
        tempfile.TemporaryFile("w+") as output,
        tempfile.TemporaryFile("w+") as errors,
    ):
        brain = Brain(home, command)
        process = subprocess.Popen(
            [*command, "ingest", ".", "--no-github", "--json"],
            cwd=checkout,
            env=brain.env(),
            stdout=output,
            stderr=errors,
        )
        try:
            cost = run_capped(process, brain.home, cap)
        finally:
            brain.stop()
        output.seek(0)
        errors.seek(0)
        if not process.returncode:
            return cost, "finished", json.load(output)
        if cost.seconds > cap.seconds or cost.megabytes > cap.megabytes:
            return cost, "over the cap", None
        return cost, " ".join((errors.read() + output.read()).split())[:200] or "died", None


def row(name, cost, end, result):
    counts = ["", "", "", ""]
    if result:
        partly = sum(entry["partly_read"] for entry in result["skipped"])
        read = (result["counts"]["files"], result["counts"]["commits"])
        counts = [f"{n:,}" for n in (*read, len(result["skipped"]) - partly, partly)]
    spent = (f"{cost.seconds:.0f} s", f"{cost.cpu_seconds:.0f} s", f"{cost.megabytes:,.0f} MB")
    return f"| {' | '.join((name, *counts, *spent, end))} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--megabytes", type=float, default=2500, help="in all processes")
    parser.add_argument("--results", type=Path, help="a folder for each ingest's JSON")
    parser.add_argument("--command", type=shlex.split, default=COMMAND, help="another RepoBrain")
    options = parser.parse_args()
    cap, unfinished = Cost(options.seconds, options.megabytes), []
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for checkout in map(Path.resolve, options.checkouts):
        cost, end, result = measure(checkout, options.command, cap)
        print(row(checkout.name, cost, end, result), flush=True)
        if result is None:
            unfinished.append(checkout.name)
        elif options.results:
            options.results.mkdir(parents=True, exist_ok=True)
            (options.results / f"{checkout.name}.json").write_text(json.dumps(result, indent=1))
    if unfinished:
        raise SystemExit(f"Did not finish: {', '.join(unfinished)}")


if __name__ == "__main__":
    main()
