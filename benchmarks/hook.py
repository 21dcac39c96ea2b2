"""How long an AI coding tool waits for `repobrain hook`, as a whole process.

python -m benchmarks.hook
"""

import json
import statistics
import tempfile
import time
from pathlib import Path

from tests.support.brain import Brain
from tests.support.repos import Repo
from tests.support.transcripts import lines

ROUNDS = 20
MEMORIES = 500


def main(folder):
    brain, repo = Brain(folder / "home"), Repo(folder / "repo")
    transcript = folder / "talk.jsonl"
    transcript.write_text(lines("claude-code", [("user", "Run the tests. " * 50)] * 500))
    notes = (json.dumps({"text": f"Job {n} runs in queue{n}."}) for n in range(MEMORIES))

    def seconds(event, cold):
        if cold:
            brain.call("repos", repo)  # lets a service that the last hook woke finish starting
            brain.stop()
        payload = {"hook_event_name": event, "transcript_path": str(transcript)}
        start = time.perf_counter()
        brain.run("hook", cwd=repo, stdin=json.dumps(payload))
        return time.perf_counter() - start

    try:
        brain.call("import_memories", repo, content="\n".join(notes))
        for cold in (False, True):
            for event in ("SessionStart", "Stop"):
                median = statistics.median(
                    seconds(event, cold) for _ in range(3 if cold else ROUNDS)
                )
                print(f"{event}, service {'stopped' if cold else 'running'}: {median:.3f} s")
        brain.call("repos", repo)
    finally:
        brain.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
