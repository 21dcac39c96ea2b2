"""What the hooks say when real prompts, commits and undone fixes are played to them.

python -m benchmarks.hints prompts CHECKOUT COUNT FOLDER_OF_TRANSCRIPTS
python -m benchmarks.hints commits CHECKOUT COUNT
python -m benchmarks.hints fixes CHECKOUT COUNT

It works on a clone. Whether a remark bears on the work is for the reader to judge. Each prompt and
commit is a conversation of its own, in a tool that loads no instruction file.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from repobrain.analysis.file_roles import is_program
from repobrain.memory.capture import prose, transcripts
from repobrain.text.wording import shortened
from tests.support.brain import Brain
from tests.support.repos import Repo

EMBEDDING_SECONDS = 15  # for the service to embed the decisions, as it does after a first prompt
COMMITS_PER_INGEST = 10  # so the graph is mostly behind, as a hook finds it
NO_PRODUCT = re.compile(r"test|spec|playground|^docs?/|example", re.IGNORECASE)


def show(title, remarks):
    print(title, *(f"    {remark['text']}" for remark in remarks), sep="\n", flush=True)


def typed_in(folder):
    """The prompts that people typed in a folder's transcripts."""
    typed = set()
    for path in Path(folder).glob("*.jsonl"):
        with path.open("rb") as file:
            messages = transcripts.read(file, transcripts.Position())
        typed |= {m.text for m in messages if m.role == "user" and prose.typed(m.text)}
    return sorted(typed)


def prompts(brain, repo, count, folder):
    typed = typed_in(folder)
    chosen = random.Random(0).sample(typed, min(count, len(typed)))
    brain.call("memory_digest", repo)
    time.sleep(EMBEDDING_SECONDS)
    spoken = 0
    for prompt in chosen:
        if remarks := brain.call("advise_on_prompt", repo, prompt=prompt)["remarks"]:
            spoken += 1
            show(shortened(prompt, 300), remarks)
    print(f"Spoke at {spoken} of {len(chosen)} prompts.")


def contents(repo, paths):
    files = ((path, repo.root / path) for path in paths)
    return {
        path: file.read_text(errors="replace") if file.is_file() else "" for path, file in files
    }


def told(brain, repo, edits, **options):
    """One call for each file, as a tool makes them."""
    remarks = []
    for edit in edits:
        said = [remark["key"] for remark in remarks]
        remarks += brain.call("advise_on_edits", repo, edits=[edit], said=said, **options)[
            "remarks"
        ]
    return remarks


def commits(brain, repo, count):
    shas = repo.git("rev-list", "--no-merges", f"-{count}", "HEAD").split()
    spoken = 0
    for number, sha in enumerate(reversed(shas)):
        paths = repo.git("diff", "--name-only", "--no-renames", f"{sha}^", sha).splitlines()[:20]
        repo.git("checkout", "-qf", sha)
        after = contents(repo, paths)
        repo.git("checkout", "-qf", f"{sha}^")
        if number % COMMITS_PER_INGEST == 0:
            brain.run("ingest", "--no-github", ".", cwd=repo)
        before = contents(repo, paths)
        remarks = told(brain, repo, [(path, [], None, after[path]) for path in paths])
        repo.git("checkout", "-qf", sha)
        done = [(path, [], before[path], None) for path in paths]
        remarks += told(brain, repo, done, done=True, binding=False, callers=True)
        if remarks:
            spoken += 1
            show(repo.git("log", "-1", "--format=%h %s", sha), remarks)
    print(f"Spoke at {spoken} of {len(shas)} commits.")


def fixes(brain, repo, count):
    """Commits that call themselves fixes, and whose code can still be taken back cleanly."""
    log = repo.git("log", "--no-merges", "-3000", "--format=%H %s").splitlines()
    found = [line.split(" ", 1) for line in log if re.search(r"\bfix(e[sd])?\b", line, re.I)]
    random.Random(0).shuffle(found)
    played = warned = 0
    for sha, subject in found:
        changed = repo.git("show", "--name-only", "--format=", sha).splitlines()
        paths = [path for path in changed if is_program(path) and not NO_PRODUCT.search(path)]
        if not 0 < len(paths) <= 3 or re.search(r"typo|lint|doc|comment|spell", subject, re.I):
            continue
        patch = subprocess.check_output(["git", "show", sha, "--", *paths], cwd=repo.root)
        undo = ["git", "apply", "-R", "-C1"]
        if subprocess.run(undo, input=patch, cwd=repo.root, capture_output=True).returncode:
            continue
        after = contents(repo, paths)
        repo.git("checkout", "-qf")
        repo.git("clean", "-qf")
        remarks = told(brain, repo, [(path, [], None, after[path]) for path in paths])
        played += 1
        if any(sha[:8] in remark["text"] for remark in remarks):
            warned += 1
        else:
            show(f"Missed {sha[:8]} {subject}", remarks)
        if played == count:
            break
    print(f"Named the fix for {warned} of {played}.")


def main(scratch, mode, checkout, count, *more):
    subprocess.run(["git", "clone", "-q", checkout, scratch / "repo"], check=True)
    brain, repo = Brain(scratch / "home"), Repo(scratch / "repo", init=False)
    try:
        brain.run("ingest", "--no-github", ".", cwd=repo)
        {"prompts": prompts, "commits": commits, "fixes": fixes}[mode](
            brain, repo, int(count), *more
        )
    finally:
        brain.stop()


if __name__ == "__main__":
    if len(sys.argv) < 4:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), *sys.argv[1:])
