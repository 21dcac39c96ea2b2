"""The call graph and test selection, against the calls that a project's tests really make.

python -m benchmarks.python_calls CHECKOUT PYTHON [PYTEST_ARGUMENT…]

PYTHON is an interpreter in which the checkout's tests pass. Unlike RepoBrain, this runs them.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from tests.support.brain import Brain

SAMPLED_FUNCTIONS = 30
FUNCTIONS = (
    "MATCH (n:Function) RETURN n.id AS id, n.path AS path, n.name AS name, n.test AS test, "
    "n.first_line AS first, n.end_line AS last ORDER BY first DESC"
)


def recorded(checkout, python, arguments, scratch):
    file = scratch / "calls.json"
    (scratch / "call_recorder.py").symlink_to(Path(__file__).with_name("call_recorder.py"))
    env = os.environ | {"RECORDED_CALLS": str(file), "PYTHONPATH": str(scratch)}
    pytest = [python, "-B", "-m", "pytest", "-q", "-p", "call_recorder", "-p", "no:cacheprovider"]
    subprocess.run([*pytest, *arguments], cwd=checkout, env=env, stdout=sys.stderr, check=False)
    return json.loads(file.read_text())


def agreement(edges, real):
    precision, recall = len(edges & real) / len(edges), len(edges & real) / len(real)
    return precision, recall, 2 * precision * recall / (precision + recall)


def measure(brain, checkout, record):
    def rows(query):
        return brain.call("cypher", checkout, query=query, limit=0)["rows"]

    by_file = defaultdict(list)
    for function in rows(FUNCTIONS):
        by_file[function["path"]].append(function)
    in_tests = {f["id"] for functions in by_file.values() for f in functions if f["test"]}

    def function_at(path, line, name):
        """The one of that name that starts there, or without a name the innermost around it."""
        for f in by_file[path]:
            if f["first"] <= line <= f["last"] and name in ("", f["name"]):
                return f["id"]
        return None

    needs = defaultdict(set)  # a function -> the tests that ran it
    for test, ran in record["tests"]:
        for place in ran if (test := function_at(*test)) else ():
            needs[function_at(*place)].add(test)
    needs.pop(None, None)
    lazy = {function_at(*place) for place in record["lazy"]}
    real, indirect = (
        {(function_at(*site), function_at(*callee)) for site, callee in record[name]}
        for name in ("calls", "indirect")
    )

    def scored(edges):
        """Less what the recording cannot judge, and the calls back into the tests."""
        return {
            (a, b)
            for a, b in edges - (indirect - real)
            if a in needs
            and b
            and a != b
            and b not in lazy
            and (a in in_tests or b not in in_tests)
        }

    figures = []
    for types in ("CALLS", "CALLS|MAY_CALL"):
        found = rows(f"MATCH (a:Function)-[:{types}]->(b:Function) RETURN a.id AS a, b.id AS b")
        figures += agreement(scored({(row["a"], row["b"]) for row in found}), scored(real))
    suite = set().union(*needs.values())
    library = sorted(needs.keys() - in_tests)
    if not library:
        sys.exit("The tests ran none of the checkout's own code. Install it as editable.")
    shares = []
    for function in random.Random(0).sample(library, min(SAMPLED_FUNCTIONS, len(library))):
        listed = brain.call("impact", checkout, target=function, limit=0)["tests"]
        chosen = suite & {test["id"] for test in listed}
        shares.append(
            (len(chosen & needs[function]) / len(needs[function]), len(chosen) / len(suite))
        )
    return [*figures[:5], *map(mean, zip(*shares, strict=True))]


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as temporary:
        calls = recorded(folder, sys.argv[2], sys.argv[3:], Path(temporary))
        own = Brain(Path(temporary, "home"))
        try:
            own.run("ingest", ".", "--no-github", cwd=folder)
            print(f"| {folder.name} |", *(f"{x:.2f} |" for x in measure(own, folder, calls)))
        finally:
            own.stop()
