"""How long an AI coding tool waits for `repobrain hook`, as a whole process.

python -m benchmarks.hook CHECKOUT

It works on a clone, with 500 memories. Each edit removes a line from another function.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.brain import Brain
from tests.support.repos import Repo
from tests.support.transcripts import lines

ROUNDS = 40
COLD_ROUNDS = 3
MEMORIES = 500
PAUSE = 0.7  # a model thinks between two hooks, and the service has its own work to finish
FUNCTIONS = (
    "MATCH (f:NonTest) WHERE f.end_line > f.line + 3 "
    "RETURN f.path AS path, f.name AS name, f.end_line AS last ORDER BY f.id"
)


def main(scratch, checkout):
    subprocess.run(["git", "clone", "-q", checkout, scratch / "repo"], check=True)
    brain, repo = Brain(scratch / "home"), Repo(scratch / "repo", init=False)
    transcript = scratch / "talk.jsonl"
    transcript.write_text(lines("claude-code", [("user", "Run the tests. " * 50)] * 500))

    def seconds(event, **payload):
        time.sleep(PAUSE)
        common = {"session_id": str(time.time()), "transcript_path": str(transcript)}
        stdin = json.dumps({"hook_event_name": event, **common, **payload})
        start = time.perf_counter()
        brain.run("hook", cwd=repo, stdin=stdin)
        return time.perf_counter() - start

    def edit(function, done):
        file = repo.root / function["path"]
        before = file.read_text(errors="replace")
        *_, kept, last = before.splitlines(keepends=True)[: function["last"]]
        arguments = {"file_path": str(file), "old_string": kept + last, "new_string": kept}
        if not done:
            return seconds("PreToolUse", tool_name="Edit", tool_input=arguments)
        file.write_text(before.replace(kept + last, kept, 1))
        try:
            return seconds("PostToolUse", tool_name="Edit", tool_input=arguments)
        finally:
            file.write_text(before)

    def cold(event):
        brain.call("repos", repo)  # lets a service that the last hook woke finish starting
        brain.stop()
        return seconds(event)

    try:
        brain.run("ingest", "--no-github", ".", cwd=repo, env={"REPOBRAIN_EMBEDDINGS": "off"})
        found = brain.call("cypher", repo, query=FUNCTIONS, limit=0)["rows"]
        functions = random.Random(0).choices(found, k=ROUNDS)
        notes = (json.dumps({"text": f"Job {n} runs in queue{n}."}) for n in range(MEMORIES))
        brain.call("import_memories", repo, content="\n".join(notes))
        for event, measure in {
            "A conversation starts": lambda f: seconds("SessionStart"),
            "A prompt": lambda f: seconds(
                "UserPromptSubmit", prompt=f"Why does the job fail in `{f['name']}` of {f['path']}?"
            ),
            "Before an edit": lambda f: edit(f, False),
            "After an edit": lambda f: edit(f, True),
            "A turn ends": lambda f: seconds("Stop"),
        }.items():
            times = [measure(function) for function in functions]
            median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            print(f"{event}: median {median:.3f} s, 95th percentile {slow:.3f} s", flush=True)
        for event in ("SessionStart", "Stop"):
            median = statistics.median(cold(event) for _ in range(COLD_ROUNDS))
            print(f"{event}, service stopped: {median:.3f} s")
        brain.call("repos", repo)
    finally:
        brain.stop()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), sys.argv[1])
