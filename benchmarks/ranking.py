"""Fits the ranker's weights for a task on repositories' own commits.

python -m benchmarks.ranking --work FOLDER CLONE…

Each clone is ingested as it was 400 mainline commits ago. A task is a later commit's message, and
its answer the definitions that it edited. With the tests that it added as an example, it also
stands for a bug report. Each project is scored with weights fitted on the others, and those fitted
on all are printed last. FOLDER keeps the graphs and vectors for the next run.
"""

import argparse
import random
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

from repobrain.analysis.languages import conventions_of, language_of
from repobrain.graph import names
from repobrain.graph.access import connected
from repobrain.graph.schema import read_meta
from repobrain.llm.embedding import embedder
from repobrain.model.ids import file_id, path_of, symbol_id
from repobrain.model.project import Checkout
from repobrain.queries.ranking import weights
from repobrain.queries.ranking.index import index_of
from repobrain.queries.ranking.ranker import Ranker, weighed
from repobrain.queries.ranking.vectors import fill
from repobrain.queries.reader import Reader
from repobrain.system.settings import Settings
from repobrain.text.prose import is_cosmetic
from tests.support.brain import Brain

BACK, MOST_TASKS, EXAMPLE_LINES, SHRINKAGE = 400, 260, 20, 0.003
ROUTINE = re.compile(r"\b(release|bump|version|revert|deps|chore|update dependency)\b", re.I)


class Played(NamedTuple):
    """One task's shortlist."""

    signals: dict
    ids: list
    edited: set


def git(clone, *arguments):
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True).stdout


def tasks_of(clone, cutoff, index):
    """Each message, with the ids of what it edited among the code of that time."""
    log = git(clone, "log", "--no-merges", "--name-only", "--format=%x00%H %B%x01", f"{cutoff}..")
    entries = log.decode(errors="replace").split("\0")[1:]
    random.Random(0).shuffle(entries)
    code = {index.ids[row] for row in np.flatnonzero(index.in_program & ~index.is_test)}
    for entry in entries:
        head, _, files = entry.partition("\x01")
        sha, _, message = head.partition(" ")
        paths = [path for path in files.split("\n") if file_id(path) in code and language_of(path)]
        subject = message.partition("\n")[0]
        is_telling = len(subject.split()) > 3 and not ROUTINE.search(subject)
        if is_telling and not is_cosmetic(subject) and 1 <= len(paths) <= 3:
            edited = {i for path in paths for i in edited_in(clone, sha, path, code)}
            if len(edited) <= 6:
                message = re.sub(r"(?im)^[\w-]+-by: .*$", "", message).strip()
                yield message, edited
                if example := example_in(clone, sha, files.split("\n")):
                    yield f"{message}\n\n{example}", edited


def example_in(clone, sha, paths):
    """The body of the tests that a commit added, which reads like a report's example."""
    tests = [path for path in paths if language_of(path) and language_of(path).is_test_file(path)]
    diff = git(clone, "show", "--format=", "-U0", sha, "--", *tests) if tests else b""
    added = re.findall(r"(?m)^\+(?!\+)(.*\w.*)", diff.decode(errors="replace"))
    return "\n".join([line for line in added if not re.search("(?i)test", line)][:EXAMPLE_LINES])


def edited_in(clone, sha, path, code):
    before, after = (
        language_of(path).parse(path, git(clone, "show", f"{at}:{path}")).definitions
        for at in (f"{sha}^", sha)
    )
    kept = {(d.key, d.hash) for d in after}
    changed = [d for d in before if (d.key, d.hash) not in kept]
    outer = {d.parent_key for d in changed}
    return {symbol_id(d.kind, path, d.key) for d in changed if d.key not in outer} & code or {
        file_id(path)
    }


def play(clone, work):
    cutoff = git(clone, "rev-list", "--first-parent", f"-{BACK + 1}", "HEAD").split()[-1].decode()
    folder, brain = work / clone.name, Brain(work / f"{clone.name}.home")
    if not folder.exists():
        git(work, "clone", "--shared", "--no-checkout", clone, folder)
        git(folder, "checkout", "--detach", cutoff)
    try:
        key = brain.json("ingest", ".", "--no-github", cwd=folder)["id"]
        with connected(brain.home, Settings()) as database:
            graph, checkout = (
                database.graph(names.code_graph(key)),
                Checkout(key, "fit", "", folder),
            )
            reader = Reader(brain.home, graph, read_meta(graph), checkout, conventions_of)
            index = index_of(reader)
            fill(reader, index, embedder())
            tasks = zip(tasks_of(clone, cutoff, index), range(MOST_TASKS), strict=False)
            for (message, edited), _ in tasks:
                ranker = Ranker(reader, message)
                found = ranker.rank(index.in_program & ~index.is_test, weights.TASK)
                ids = [index.ids[row] for row in found.rows]
                yield Played(found.signals, ids, edited)
    finally:
        brain.stop()


def fit(tasks):
    """Raises the likelihood of the edited code, and of its file, under a softmax."""
    tasks = [task for task in tasks if task.edited & set(task.ids)]
    free = sorted(tasks[0].signals.keys() - weights.FIXED.keys())
    values = np.vstack([np.column_stack([t.signals[name] for name in free]) for t in tasks])
    fixed = np.concatenate([weighed(task.signals, weights.FIXED) for task in tasks])
    of_task = np.repeat(np.arange(len(tasks)), [len(task.ids) for task in tasks])
    edited = np.array([i in task.edited for task in tasks for i in task.ids])
    files = [set(map(path_of, task.edited)) for task in tasks]
    in_file = np.array([path_of(i) in f for t, f in zip(tasks, files, strict=True) for i in t.ids])
    worth = 1 / len(tasks)

    def shares(amounts):
        return amounts / np.bincount(of_task, amounts)[of_task]

    found = np.zeros(len(free))
    for _ in range(16):
        odds = np.exp(values @ found + fixed)
        likely = shares(odds)
        wanted = 0.7 * shares(edited * 1.0) + 0.3 * shares(odds * in_file)
        slope = values.T @ (worth * (wanted - likely)) - SHRINKAGE * found
        means = np.column_stack([np.bincount(of_task, likely * column) for column in values.T])
        centred = values - means[of_task]
        curve = (centred.T * (worth * likely)) @ centred + SHRINKAGE * np.eye(len(free))
        step = np.linalg.solve(curve, slope)
        found += step / max(np.linalg.norm(step), 1)  # a whole step of Newton's can overshoot
    return {name: round(float(w), 2) for name, w in zip(free, found, strict=True) if abs(w) > 0.04}


def scores(tasks, fitted):
    """The shares of tasks with every file in the first five, and every definition in ten."""
    files = definitions = 0
    for task in tasks:
        order = np.argsort(-weighed(task.signals, fitted | weights.FIXED), kind="stable")
        ids = [task.ids[at] for at in order]
        first_files = list(dict.fromkeys(map(path_of, ids)))[:5]
        files += set(map(path_of, task.edited)) <= set(first_files)
        definitions += task.edited <= set(ids[:10])
    return files / len(tasks), definitions / len(tasks)


def report(played):
    print("| Project | Tasks | Files in 5 | Definitions in 10 |\n|---|---|---|---|")
    for name, tasks in played.items():
        others = [task for other, group in played.items() if other != name for task in group]
        files, definitions = scores(tasks, fit(others or tasks))
        print(f"| {name} | {len(tasks)} | {files:.2f} | {definitions:.2f} |", flush=True)
    print(fit([task for tasks in played.values() for task in tasks]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    work = options.work.resolve()
    played = {clone.name: list(play(clone.resolve(), work)) for clone in options.clones}
    report(played)


if __name__ == "__main__":
    main()
