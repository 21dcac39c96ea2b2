"""Fits the weights of `also_change`, on commits that each lose one file.

python -m benchmarks.forgotten examples CLONE FILE    writes one project's examples
python -m benchmarks.forgotten fit FILE…              prints queries/change/weights.py

A commit gives examples with one of its files left out, and one with all of them, for which the
right answer is "nothing". Each project is also scored by weights that were fitted on the others.
"""

import pickle
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measure import INGEST, benchmark_brain
from repobrain.analysis.file_roles import is_program
from repobrain.analysis.languages import conventions_of
from repobrain.graph import names
from repobrain.graph.access import connected
from repobrain.graph.catalog import Catalog
from repobrain.graph.schema import read_meta
from repobrain.queries.change import comparison
from repobrain.queries.change.also_change import features_of, is_routine
from repobrain.queries.change.companions import Companions
from repobrain.queries.reader import Reader
from repobrain.queries.texts import texts_at
from repobrain.system import git
from repobrain.system.settings import Settings

COMMITS = 90
LEFT_OUT = 2  # files of each, one at a time
CHORE = re.compile(r"\b(?:release|bump|version|typos?|lint|format|revert|deps|chore)", re.I)
FALSE_ALARMS = 0.07  # of whole commits, by which `likely` is set
NOTHING = "nothing lacks"


def commits_of(root):
    listing = ("log", "-700", "--no-merges", "--no-renames", "--name-status", "--format=%x00%H %s")
    found = []
    for entry in git.run(root, *listing).decode(errors="replace").split("\0")[1:]:
        head, *lines = filter(None, entry.split("\n"))
        edited = [line[2:] for line in lines if line[0] == "M" and not is_routine(line[2:])]
        if 2 <= len(edited) <= 8 and len(lines) <= 40 and not CHORE.search(head):
            found.append((head.split()[0], edited))
    return random.Random(1).sample(found, min(COMMITS, len(found)))


def examples_of(reader, sha, edited):
    """Each is the candidates' features by path, and the path that was left out, or ""."""
    root = reader.checkout.root
    commits = comparison.Range(root, git.commit_named(root, f"{sha}^"), sha)
    with git.Blobs(root) as objects:
        # As the files were before, since the one that is left out must not hold its own edit.
        earlier = texts_at(reader, root, objects, commits.base)
        texts = texts_at(reader, root, objects, sha)
        whole = comparison.between(commits, reader.meta.head, objects, texts)
        yield features_of(Companions(reader, whole, earlier)), ""
        able = [p for p in edited if any(is_program(other) for other in edited if other != p)]
        for path in random.Random(sha).sample(able, min(LEFT_OUT, len(able))):
            part = replace(whole, files=[file for file in whole.files if file.path != path])
            if earlier.is_text(path) and not earlier.is_generated(path):
                yield features_of(Companions(reader, part, earlier)), path


def write_examples(clone, file):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "work").resolve()
        subprocess.run(["git", "clone", "-q", "--shared", clone, root], check=True)
        brain = benchmark_brain(Path(scratch, "home"))
        try:
            brain.run(*INGEST, cwd=root)
            with connected(brain.home, Settings()) as database:
                checkout = Catalog(database).checkout_at(root)
                graph = database.graph(names.code_graph(checkout.id))
                reader = Reader(brain.home, graph, read_meta(graph), checkout, conventions_of)
                reader.asked_at = 0
                found = [e for commit in commits_of(root) for e in examples_of(reader, *commit)]
        finally:
            brain.stop()
    Path(file).write_bytes(pickle.dumps(found))


class Table:
    """Examples as one matrix. Each one's rows are its candidates, and then one for "nothing"."""

    def __init__(self, examples, columns):
        rows, starts, right = [], [], []
        for features, wanted in examples:
            starts.append(len(rows))
            paths = [*features, ""]
            right.append(len(rows) + paths.index(wanted) if wanted in paths else -1)
            rows += [*features.values(), {NOTHING: 1}]
        self.matrix = np.array([[row.get(name, 0) for name in columns] for row in rows], np.float32)
        self.starts, self.right = np.array(starts), np.array(right)
        self.ends = np.append(self.starts[1:], len(rows))
        self.group = np.repeat(np.arange(len(starts)), self.ends - self.starts)

    def chances(self, weights):
        scores = self.matrix @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, self.starts)[self.group])
        return odds / np.add.reduceat(odds, self.starts)[self.group]


def fitted(tables, size, rounds=400):
    """By Adam, on the log likelihood of the right row, with a small pull towards zero."""
    weights, mean, spread = (np.zeros(size, np.float32) for _ in range(3))
    pull = np.append(np.full(size - 1, 0.002, np.float32), np.float32(0))
    for step in range(1, rounds + 1):
        slope = pull * weights
        for table in tables:
            is_known = table.right >= 0
            error = table.chances(weights) * is_known[table.group]
            error[table.right[is_known]] -= 1
            slope += error @ table.matrix / is_known.sum() / len(tables)
        mean, spread = 0.9 * mean + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        weights -= 0.3 * (1 - step / rounds) * mean / (np.sqrt(spread / (1 - 0.99**step)) + 1e-6)
    return weights


def outcomes(table, weights):
    """The rank and chance of each file that was left out, and each whole commit's top chance."""
    chances, lacking, whole = table.chances(weights), [], []
    for start, end, right in zip(table.starts, table.ends, table.right, strict=True):
        own = chances[start : end - 1]
        if right == end - 1:
            whole.append(own.max(initial=0))
        elif right >= 0:
            lacking.append(((own > chances[right]).sum(), chances[right]))
        else:
            lacking.append((np.inf, 0))
    return np.array(lacking), np.array(whole)


def fit(*files):
    examples = [pickle.loads(Path(file).read_bytes()) for file in files]
    rows = (row for each in examples for features, _ in each for row in features.values())
    columns = [*sorted({name for row in rows for name in row}), NOTHING]
    tables = [Table(each, columns) for each in examples]
    weights = fitted(tables, len(columns))
    alarms = np.concatenate([outcomes(table, weights)[1] for table in tables])
    likely = float(np.quantile(alarms, 1 - FALSE_ALARMS))
    for file, table in zip(files, tables, strict=True):
        others = fitted([each for each in tables if each is not table], len(columns), 120)
        lacking, whole = outcomes(table, others)
        figures = (lacking[:, 0] < 3, lacking[:, 0] < 10, lacking[:, 1] >= likely, whole >= likely)
        said = "in 3 {:.2f}, in 10 {:.2f}, likely {:.2f}, false alarms {:.2f}"
        print(Path(file).stem, said.format(*map(np.mean, figures)), file=sys.stderr)
    print('"""The weights of `also_change`, as `python -m benchmarks.forgotten` prints them."""\n')
    print(f"LIKELY = {likely:.2f}  # the chance from which a file is marked so")
    print(f"NOTHING_LACKS = {weights[-1]:.2f}\nWEIGHTS = {{")
    for name, weight in zip(columns[:-1], weights, strict=False):
        print(f'    "{name}": {weight:.2f},')
    print("}")


if __name__ == "__main__":
    {"examples": write_examples, "fit": fit}[sys.argv[1]](*sys.argv[2:])
