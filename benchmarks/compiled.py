"""CPU seconds of the work that each group of compiled modules does, and of the whole.

python -m benchmarks.compiled CHECKOUT [NAME…]

Ingests the checkout on one core, and asks for the `impact` of each name. Compare a run that has
`packaging/native.py`'s folder in PYTHONPATH with one that has not. For Linux.
"""

import os
import resource
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.measure import LocalBrain
from repobrain.analysis.language import TreeLanguage
from repobrain.graph import bulk
from repobrain.ingest import pipeline
from repobrain.ingest.checkouts import CheckoutSource
from repobrain.ingest.history import update
from repobrain.ingest.history.lineage import DefinitionLineage
from repobrain.model.ports import Silent
from repobrain.system.settings import Settings

ROUNDS = 5


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(log, name, work, *arguments, **options):
    """The log is a file, which forked workers write to as well."""
    start = cpu_seconds()
    try:
        return work(*arguments, **options)
    finally:
        log.write(f"{name}\t{cpu_seconds() - start}\n")


class TimedLineage:
    """A compiled class can be neither patched nor subclassed."""

    def __init__(self, log, table):
        lineage = DefinitionLineage(table)
        vars(self).update(lineage=lineage, add=partial(timed, log, "lineage", lineage.add))

    def __getattr__(self, name):
        return getattr(self.lineage, name)

    def __setattr__(self, name, value):
        setattr(self.lineage, name, value)


def start_timing(log):
    def time_step(step):
        work = getattr(TreeLanguage, step)

        def method(language, *arguments):
            return timed(log, f"{language.name}: {step}", work, language, *arguments)

        mock.patch.object(TreeLanguage, step, method).start()

    for step in ("parse", "changes", "resolve"):
        time_step(step)
    mock.patch.object(update, "DefinitionLineage", partial(TimedLineage, log)).start()
    mock.patch.object(bulk, "load", partial(timed, log, "bulk load", bulk.load)).start()


def measure(log, brain, checkout, names):
    runtime, options = brain.runtime, pipeline.Options(github=False)
    database = runtime.database(Settings())
    timed(log, "whole ingest", pipeline.ingest, runtime.home, database, checkout, options, Silent())
    for name in names:
        impact = partial(brain.call, "impact", checkout, target=name)
        impact()  # reads the edges, which the service then keeps
        for _ in range(ROUNDS):
            timed(log, f"impact {name}, {ROUNDS} times", impact)


def main(folder, *names):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["REPOBRAIN_EMBEDDINGS"] = "off"
    with tempfile.TemporaryDirectory() as scratch:
        file, brain = Path(scratch, "log"), LocalBrain(Path(scratch, "home"))
        with file.open("a", buffering=1) as log, brain:
            start_timing(log)
            measure(log, brain, CheckoutSource(Path(folder).resolve()), names)
        total = Counter()
        for name, seconds in (line.split("\t") for line in file.read_text().splitlines()):
            total[name] += float(seconds)
    for name, seconds in total.most_common():
        print(f"| {name} | {seconds:.2f} s |")


if __name__ == "__main__":
    main(*sys.argv[1:])
