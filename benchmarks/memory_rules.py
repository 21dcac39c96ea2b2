"""What each of the English rules in `memory/language` adds: the scores with one left out.

python -m benchmarks.memory_rules [parts] [rules] [MORE.jsonl…]

`parts` plays the streams and exchanges on a real database, without one module at a time.
`rules` asks `judge` alone about the short cases and the streams, without one function or pattern.
A further file holds a case a line, as {"say": [TEXT…], "retired": [INDEX…]}, or a stream, as
{"memories": [{"text": TEXT, "replaces": [INDEX…]}…], "questions": [{"text", "answers"}…]}.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.measure import LocalBrain
from repobrain.memory import terms
from repobrain.memory.language import changes, claims, supersession, technologies, variants
from tests.support.exchanges import play_exchanges
from tests.support.memory_cases import read_cases
from tests.support.memory_streams import play_stream, read_streams
from tests.support.repos import Repo

NEVER = re.compile("(?!)()")  # with a group, for a replacement that names one


def nothing(*_):
    return None


def unchanged(first, *_):
    return first


@contextmanager
def replaced(module, name, stand_in):
    """In every module that has imported it, and with no result kept from before."""
    original = getattr(module, name)
    users = [m for n, m in sys.modules.items() if n.startswith("repobrain.")]
    with ExitStack() as stack:
        for user in users:
            if vars(user).get(name) is original:
                stack.enter_context(mock.patch.object(user, name, stand_in))
        for cached in CACHED:
            cached.cache_clear()
        yield


CACHED = (claims.claims_of, variants._tokens, terms._text_terms)
PARTS = {
    "supersession": (supersession, "compare", nothing),
    "variants": (variants, "changed_value", nothing),
    "changes": (changes, "find_change", nothing),
    "technologies": (technologies, "KINDS", {}),
    "claims": (claims, "claims_of", lambda _: ()),
}


def rules():
    """Each rule's name, with what to replace in order to go without it."""
    for name in (
        *("_named", "_reversed", "_revalued", "_alike", "_repeats", "_renumbered", "_renamed"),
        *("_between_rivals", "_between_unknowns", "_different_nouns"),
        *("_may_hold_several_numbers", "_may_hold_several_names", "_do_different_jobs"),
    ):
        yield name, (supersession, name, nothing)
    for name in ("_with_antecedent", "_without_reason", "_turned_round", "_with_numbers_as_value"):
        yield name, (claims, name, unchanged)
    yield "_ranges_overlap", (variants, "_ranges_overlap", nothing)
    yield "_without_explanations", (variants, "_without_explanations", lambda *both: both)
    for module in (changes, claims, variants):
        for name, value in list(vars(module).items()):
            if isinstance(value, re.Pattern) and name != "_MUSES":  # `judge` never reads that
                yield name, (module, name, NEVER)
    for number, pattern in enumerate(changes._REPLACEMENTS):
        others = [each for each in changes._REPLACEMENTS if each is not pattern]
        yield f"_REPLACEMENTS[{number}]", (changes, "_REPLACEMENTS", others)


def judged(said, outdated):
    """What `judge` makes of texts that are said in order."""
    active, suspected = {}, set()
    for number, text in enumerate(said):
        for other, verdict in supersession.judge(text, active).items():
            suspected.add(other)
            if verdict.retires:
                del active[other]
        active[number] = text
    retired = set(range(len(said))) - active.keys()
    return Counter(
        retired=len(retired & outdated),
        wrongly_retired=len(retired - outdated),
        noticed=len(suspected & outdated),
        wrongly_suspected=len(suspected - outdated),
    )


def score_rules(cases, streams):
    total = Counter()
    for said, outdated in cases:
        total.update({f"cases {key}": n for key, n in judged(said, outdated).items()})
    for lines in streams:
        memories = [(labels, text) for labels, text in lines if labels[0] != "?"]
        old = {label for labels, _ in memories for label in labels[2:]}
        outdated = {n for n, (labels, _) in enumerate(memories) if labels[0] in old}
        tally = judged([text for _, text in memories], outdated)
        total.update({f"streams {key}": n for key, n in tally.items()})
    return total


def score_parts(streams):
    with tempfile.TemporaryDirectory() as scratch:
        folder, total = Path(scratch), Counter()
        with LocalBrain(folder / "home") as brain:
            for number, lines in enumerate(streams):
                repo = Repo(folder / f"stream{number}")
                total.update(play_stream(lines, partial(brain.call, cwd=repo)))
            total.update(play_exchanges(brain, Repo(folder / "talk"), folder)[0])
    return total


def as_lines(stream):
    """A further file's stream, in the form of `read_streams`."""
    memories, questions = stream["memories"], stream["questions"]
    said = [([n, ">", *memory["replaces"]], memory["text"]) for n, memory in enumerate(memories)]
    return said + [(["?", *question["answers"]], question["text"]) for question in questions]


def report(omissions, score):
    """The whole score first, and then how each omission differs from it."""
    whole = score()
    print("all in place:", json.dumps(whole), flush=True)
    for name, omission in omissions:
        with replaced(*omission):
            without = score()
        gaps = {key: without[key] - whole[key] for key in whole if without[key] != whole[key]}
        print(f"without {name}:", json.dumps(gaps), flush=True)


def main(arguments):
    files = [Path(each) for each in arguments if each.endswith(".jsonl")]
    more = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
    cases = [(case.said, case.outdated) for case in read_cases()]
    cases += [(each["say"], set(each["retired"])) for each in more if "say" in each]
    streams = [*read_streams(), *(as_lines(each) for each in more if "memories" in each)]
    if "rules" not in arguments or "parts" in arguments:
        report(PARTS.items(), partial(score_parts, streams))
    if "parts" not in arguments or "rules" in arguments:
        report(list(rules()), partial(score_rules, cases, streams))


if __name__ == "__main__":
    main(sys.argv[1:])
