"""Memory's speed as the store grows, and its accuracy on the stored cases.

python -m benchmarks.memory [speed] [streams] [capture] [accuracy]
Each uses the embedding model if it is there; REPOBRAIN_EMBEDDINGS=off goes by words alone.
"""

import json
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from repobrain.llm.model_files import model_folder
from repobrain.memory.language.technologies import KINDS
from tests.support.brain import Brain
from tests.support.exchanges import play_exchanges
from tests.support.memory_cases import play, read_cases
from tests.support.memory_streams import play_stream, read_streams
from tests.support.repos import Repo

SIZES = (500, 50_000)
ROUNDS = 40
FORMS = (
    "The {a} service uses {tool} for {b}.",
    "The {a} {b} timeout is {n} seconds.",
    "{a} records are stored in {tool}.",
    "Never call the {a} API from the {b} worker.",
    "The {a} team owns the {b} pipeline.",
)
QUESTIONS = (
    "What does the {a} service use?",
    "What is the {a} {b} timeout?",
    "Where do we use {tool}?",
    "Who owns the pipeline?",
)


def sentences(forms, seed):
    """A few words are very common and most are rare, as in real notes."""
    chance, tools = random.Random(seed), sorted(name for name in KINDS if name.isalpha())

    def word():
        rank = int(5000 ** chance.random())
        return "".join("bdfgklmnpr"[int(digit)] + "aiou"[rank % 4] for digit in f"{rank:03}") + "x"

    while True:
        for form in forms:
            yield form.format(
                a=word(), b=word(), tool=chance.choice(tools), n=chance.randrange(900)
            )


def speed(folder):
    brains = {size: Brain(folder / f"home{size}") for size in SIZES}
    repos = {size: Repo(folder / f"repo{size}") for size in SIZES}
    try:
        for size in SIZES:
            texts = sentences(FORMS, seed=0)
            lines = (json.dumps({"id": f"m{n}", "text": next(texts)}) for n in range(size))
            start = time.perf_counter()
            brains[size].call("import_memories", repos[size], content="\n".join(lines))
            print(f"import of {size:,}: {time.perf_counter() - start:.1f} s")
            if model_folder():
                brains[size].start("embed", cwd=repos[size]).communicate()
                print(f"with its vectors: {time.perf_counter() - start:.1f} s")
        for tool, field, forms in (("recall", "question", QUESTIONS), ("remember", "text", FORMS)):
            texts = sentences(forms, seed=1)
            times = {(way, size): [] for way in ("command", "service") for size in SIZES}
            # The sizes take turns, so that other load on the machine falls on both.
            for _ in range(ROUNDS):
                for way in ("command", "service"):
                    text = next(texts)
                    for size in SIZES:
                        start = time.perf_counter()
                        if way == "command":
                            brains[size].run(tool, text, cwd=repos[size])
                        else:
                            brains[size].call(tool, repos[size], **{field: text})
                        times[way, size].append(time.perf_counter() - start)
                next(texts)
            for way in ("command", "service"):
                small, large = (statistics.median(times[way, size]) * 1000 for size in SIZES)
                print(f"{tool}, {way}: {small:.0f} ms and {large:.0f} ms, {large / small:.2f}x")
    finally:
        for brain in brains.values():
            brain.stop()


def streams(folder):
    brain, total = Brain(folder / "home"), Counter()
    try:
        for number, lines in enumerate(read_streams()):
            repo = Repo(folder / f"stream{number}")
            total.update(play_stream(lines, partial(brain.call, cwd=repo)))
        print(json.dumps(total))
    finally:
        brain.stop()


def capture(folder):
    brain, repo = Brain(folder / "home"), Repo(folder / "talk")
    try:
        tally, misses = play_exchanges(brain, repo, folder)
        print(*misses, sep="\n", file=sys.stderr)
        print(json.dumps(tally))
    finally:
        brain.stop()


def accuracy(folder):
    brain = Brain(folder / "home")
    try:
        total = Counter()
        for number, case in enumerate(read_cases()):
            tally = play(case, partial(brain.call, cwd=Repo(folder / f"case{number}")))
            if faults := [f for f in ("wrongly_retired", "silently_old", "unanswered") if tally[f]]:
                print(*faults, case.said, case.question, file=sys.stderr)
            total.update(tally)
        print(json.dumps(total))
    finally:
        brain.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        parts = {part.__name__: part for part in (speed, streams, capture, accuracy)}
        for part in sys.argv[1:] or parts:
            parts[part](Path(scratch))
