"""Whether the hooks give the stored rule that governs a prompt or an edit, and else keep quiet.

python -m benchmarks.rules CASES CHECKOUT [FOLDER_OF_TRANSCRIPTS]

CASES is a file of benchmarks/rule_cases, whose first line names the commit of CHECKOUT. Each other
line is a memory, and those indented under it are what it governs:

    prompt TEXT
    edit PATH | TEXT ON A LINE | THE LINE TO ADD BELOW IT, or - to delete that line

The last commits are then played as edits, and their subjects and the transcripts' prompts as
prompts. What is said of those is printed, for the reader to judge. It needs the embedding model.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.hints import EMBEDDING_SECONDS, show, told, typed_in
from repobrain.text.wording import shortened
from tests.support.brain import Brain
from tests.support.repos import Repo

COMMITS = 50
PROMPTS = 100
MOST_FILES = 8
RULES = ("memory", "decision")


def read_cases(file):
    """Each memory's text, with its cases as (kind, text)."""
    found = []
    for line in Path(file).read_text().splitlines()[1:]:
        if line.startswith(" "):
            found[-1][1].append(tuple(line.split(maxsplit=1)))
        else:
            found.append((line, []))
    return found


def edit_of(repo, case):
    path, anchor, added = case.split(" | ", 2)
    lines = (repo.root / path).read_text().splitlines(keepends=True)
    at = next(number for number, line in enumerate(lines) if anchor in line)
    if added == "-":
        del lines[at]
    else:
        indent = re.match(r"[ \t]*", next(line for line in lines[at + 1 :] if line.strip()))[0]
        lines.insert(at + 1, f"{indent}{added}\n")
    return path, [], None, "".join(lines)


def at_prompt(brain, repo, text):
    remarks = brain.call("advise_on_prompt", repo, prompt=text)["remarks"]
    return [remark for remark in remarks if remark["kind"] in RULES]


def governed(brain, repo, cases, ids):
    given, played = Counter(), Counter()
    for memory, its_cases in cases:
        for kind, text in its_cases:
            if kind == "prompt":
                remarks = at_prompt(brain, repo, text)
            else:
                remarks = told(brain, repo, [edit_of(repo, text)])
            played[kind] += 1
            if any(remark["id"] == ids[memory] for remark in remarks):
                given[kind] += 1
            else:
                show(f"Missed: {text}", remarks)
    for kind, count in played.items():
        print(f"Gave the rule at {given[kind]} of {count} {kind}s.")


def prompts(brain, repo, texts, name):
    spoken, seconds = 0, []
    for text in texts:
        start = time.monotonic()
        remarks = at_prompt(brain, repo, text)
        seconds.append(time.monotonic() - start)
        if remarks:
            spoken += 1
            show(shortened(text, 200), remarks)
    slow = sorted(seconds)[len(seconds) * 95 // 100]
    print(f"Spoke at {spoken} of {len(texts)} {name}, within {slow:.3f} s at the 95th percentile.")


def commits(brain, repo, shas):
    spoken = 0
    for sha in shas:
        changed = repo.git("diff", "--name-only", "--diff-filter=M", f"{sha}^", sha).splitlines()
        repo.git("checkout", "-qf", sha)
        files = ((path, repo.root / path) for path in changed[:MOST_FILES])
        edits = [(path, [], None, file.read_text(errors="replace")) for path, file in files]
        repo.git("checkout", "-qf", f"{sha}^")
        if remarks := [each for each in told(brain, repo, edits) if each["kind"] in RULES]:
            spoken += 1
            show(repo.git("log", "-1", "--format=%h %s", sha), remarks)
    print(f"Spoke at {spoken} of {len(shas)} commits.")


def play(brain, repo, file, transcripts=""):
    repo.git("checkout", "-qf", re.search(r" at (\w+)", Path(file).read_text())[1])
    brain.run("ingest", "--no-github", ".", cwd=repo)
    cases = read_cases(file)
    ids = {text: brain.call("remember", repo, text=text)["memory"]["id"] for text, _ in cases}
    brain.call("memory_digest", repo)
    time.sleep(EMBEDDING_SECONDS)
    governed(brain, repo, cases, ids)
    log = repo.git("log", "--no-merges", "--format=%H %an%x09%s", f"-{20 * COMMITS}").splitlines()
    by_people = [line for line in log if "[bot]" not in line][:COMMITS]
    prompts(brain, repo, [line.partition("\t")[2] for line in by_people], "subjects")
    if transcripts:
        typed = typed_in(transcripts)
        prompts(brain, repo, random.Random(0).sample(typed, min(PROMPTS, len(typed))), "prompts")
    commits(brain, repo, [line.split()[0] for line in by_people])


def main(scratch, file, checkout, *more):
    subprocess.run(["git", "clone", "-q", checkout, scratch / "repo"], check=True)
    brain = Brain(scratch / "home")
    try:
        play(brain, Repo(scratch / "repo", init=False), file, *more)
    finally:
        brain.stop()


if __name__ == "__main__":
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), *sys.argv[1:])
