"""`impact --diff`, against the tests that really fail after seeded edits to a Python project.

python -m benchmarks.breakage record CHECKOUT PYTHON FILE   runs the tests after each edit
python -m benchmarks.breakage score CHECKOUT FILE

PYTHON is an interpreter in which the checkout's tests pass with pytest. Both work on a copy.
"""

import ast
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

from repobrain.ingest.languages import language_of
from tests.support.brain import Brain

EDITS_PER_KIND, TRIES_PER_KIND, FIRST = 4, 12, 20
OUTCOME = re.compile(r"^(PASSED|FAILED|ERROR) (\S+?\.py)\S*?(?:::(\w+)(?:\[.*)?)?(?: .*)?$", re.M)


def possible_edits(source):
    """Each as its kind, the line and column where it starts and ends, and the new text."""
    tree = ast.parse(source)
    for scope in ast.walk(tree):
        if isinstance(scope, ast.FunctionDef | ast.AsyncFunctionDef):
            place = scope.body[0].lineno, scope.body[0].col_offset
            kind = "handler" if scope.decorator_list else "body"
            yield kind, place, place, f"raise RuntimeError\n{' ' * place[1]}"
        elif isinstance(scope, ast.ClassDef):
            place = scope.lineno, scope.col_offset + len(f"class {scope.name}")
            yield "class", place, place, "Renamed"
        elif isinstance(scope, ast.Constant) and re.fullmatch(r"/[\w/<>{}:-]*", str(scope.value)):
            place = scope.lineno, scope.col_offset + 2
            yield "route", place, place, "moved/"
        for node in scope.body if isinstance(scope, ast.Module | ast.ClassDef) else ():
            if isinstance(node, ast.Assign | ast.AnnAssign):
                name = node.targets[0] if isinstance(node, ast.Assign) else node.target
                if node.value and getattr(name, "id", "").isupper():
                    value = node.value
                    start, end = (
                        (value.lineno, value.col_offset),
                        (value.end_lineno, value.end_col_offset),
                    )
                    yield "constant", start, end, '"changed"'
                elif scope is not tree:
                    place = name.end_lineno, name.end_col_offset
                    yield "field", place, place, "_renamed"


@contextmanager
def applied(root, edit):
    file = root / edit["path"]
    before = file.read_bytes()
    lines = before.splitlines(keepends=True)
    start, end = (sum(map(len, lines[: line - 1])) + column for line, column in edit["span"])
    file.write_bytes(before[:start] + edit["new"].encode() + before[end:])
    yield
    file.write_bytes(before)


def passing(root, python):
    options = [
        "-q",
        "-rpfE",
        "--tb=no",
        "--continue-on-collection-errors",
        "-p",
        "no:cacheprovider",
    ]
    done = subprocess.run([python, "-B", "-m", "pytest", *options], cwd=root, capture_output=True)
    outcomes = OUTCOME.findall(done.stdout.decode())
    failed = {(path, name) for outcome, path, name in outcomes if outcome != "PASSED"}
    return {(path, name) for _, path, name in outcomes} - failed


def record(root, python):
    suite, by_kind, kept = passing(root, python), defaultdict(list), []
    listed = subprocess.check_output(["git", "ls-files", "*.py"], cwd=root, text=True)
    for path in listed.splitlines():
        if not language_of(path).is_test_file(path) and "migrations/" not in path:
            for kind, *span, new in possible_edits((root / path).read_bytes()):
                by_kind[kind].append({"kind": kind, "path": path, "span": span, "new": new})
    for kind, edits in sorted(by_kind.items()):
        for edit in random.Random(0).sample(edits, min(len(edits), TRIES_PER_KIND)):
            if sum(each["kind"] == kind for each in kept) < EDITS_PER_KIND:
                with applied(root, edit):
                    if failing := suite - passing(root, python):
                        kept.append(edit | {"failing": sorted(failing)})
    return {"suite": sorted(suite), "edits": kept}


def score(root, brain, truth):
    suite, rows = set(map(tuple, truth["suite"])), []
    brain.run("ingest", ".", "--no-github", cwd=root)
    for edit in truth["edits"]:
        with applied(root, edit):
            tests = brain.call("impact", root, diff="HEAD", limit=0)["tests"]
        listed, failing = [(t["path"], t["name"]) for t in tests], set(map(tuple, edit["failing"]))
        if missed := failing.difference(listed):
            print(
                edit["kind"], edit["path"], edit["span"][0], "misses", len(missed), file=sys.stderr
            )
        rows.append(
            {
                "caught": len(missed) < len(failing),
                "first_20": not failing.isdisjoint(listed[:FIRST]),
                "recall": 1 - len(missed) / len(failing),
                "selected": len(suite.intersection(listed)) / len(suite),
                "needed": len(failing) / len(suite),
            }
        )
    return {"edits": len(rows)} | {key: round(mean(row[key] for row in rows), 2) for key in rows[0]}


if __name__ == "__main__":
    if (sys.argv[1:2], len(sys.argv)) not in ((["record"], 5), (["score"], 4)):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(sys.argv[2], Path(scratch, "copy"), symlinks=True)
        if sys.argv[1] == "record":
            Path(sys.argv[4]).write_text(json.dumps(record(copy, sys.argv[3])))
        else:
            own = Brain(Path(scratch, "home"))
            try:
                print(json.dumps(score(copy, own, json.loads(Path(sys.argv[3]).read_text()))))
            finally:
                own.stop()
