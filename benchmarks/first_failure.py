"""`repobrain test` on a Python project: how exact a record is, and the time to the first failure.

python -m benchmarks.first_failure CHECKOUT ENVIRONMENT EDITS [FOLDER]

ENVIRONMENT is a virtual environment in which the tests pass, with pytest-testmon. FOLDER is where
pytest runs. EDITS is JSON, with the size of the `suite` and `edits`: each replaces the bytes from
`start` to `end` of `path` with `new`, and lists the `failing` tests by file and name. Those of the
kinds `body` and `handler` are used. They are made in CHECKOUT itself, and undone.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median

from benchmarks.measure import INGEST, benchmark_brain


@contextmanager
def applied(root, edit):
    file = root / edit["path"]
    before = file.read_bytes()
    file.write_bytes(before[: edit["start"]] + edit["new"].encode() + before[edit["end"] :])
    try:
        yield
    finally:
        file.write_bytes(before)


def seconds_to_fail(run):
    start = time.perf_counter()
    has_failed = run().returncode != 0
    return time.perf_counter() - start if has_failed else float("inf")


def measure(brain, root, environment, truth, folder, scratch):
    active = {"VIRTUAL_ENV": str(environment)}
    data, pristine = scratch / "testmon", scratch / "pristine"

    def pytest(*options):
        command = [environment / "bin/python", "-m", "pytest", "-q", *options]
        variables = os.environ | {"TESTMON_DATAFILE": str(data / "data")}
        return subprocess.run(command, cwd=root / folder, env=variables, capture_output=True)

    def ours(*options):
        return brain.run("test", *options, cwd=root, env=active, code=None)

    edits = [edit for edit in truth["edits"] if edit["kind"] in ("body", "handler")]
    seconds = {"pytest -x": [], "pytest --testmon -x": [], "repobrain test": []}
    data.mkdir()
    pytest("--testmon")
    shutil.copytree(data, pristine)
    brain.run(*INGEST, cwd=root)
    for edit in edits:
        shutil.rmtree(data)
        shutil.copytree(pristine, data)
        with applied(root, edit):
            seconds["pytest -x"].append(seconds_to_fail(lambda: pytest("-x")))
            with_testmon = seconds_to_fail(lambda: pytest("--testmon", "-x"))
            seconds["pytest --testmon -x"].append(with_testmon)
            seconds["repobrain test"].append(seconds_to_fail(ours))
    for name, taken in seconds.items():
        print(f"{name}: median {median(taken):.1f} s, worst {max(taken):.1f} s")
    print(ours("--record").stdout.strip().rpartition("\n\n")[2])
    print(json.dumps(scores(brain, root, edits, truth["suite"])))


def scores(brain, root, edits, suite):
    rows = []
    for edit in edits:
        with applied(root, edit):
            tests = brain.call("impact", root, diff="HEAD", limit=0)["tests"]
        listed = {(test["path"], test["name"]) for test in tests if test["path"].endswith(".py")}
        failing = set(map(tuple, edit["failing"]))
        rows.append(
            {
                "recall": len(listed & failing) / len(failing),
                "selected": len(listed) / suite,
                "needed": len(failing) / suite,
            }
        )
    return {"edits": len(rows)} | {key: round(mean(row[key] for row in rows), 3) for key in rows[0]}


def main(checkout, environment, edits, folder="."):
    with tempfile.TemporaryDirectory() as scratch:
        brain = benchmark_brain(Path(scratch, "home"))
        try:
            truth = json.loads(Path(edits).read_text())
            root = Path(checkout).resolve()
            measure(brain, root, Path(environment).absolute(), truth, folder, Path(scratch))
        finally:
            brain.stop()


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    main(*sys.argv[1:])
