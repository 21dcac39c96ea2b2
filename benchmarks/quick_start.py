"""From an empty environment to the README's cited answer, with pip's cache warm.

python -m benchmarks.quick_start REPOSITORY QUESTION
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.brain import Brain

ROOT = Path(__file__).parents[1]


def measure(scratch, repository, question):
    """REPOSITORY is whatever `ingest` takes. The embedding model is fetched too."""
    subprocess.run(["git", "clone", "-q", ROOT, scratch / "source"], check=True)
    programs = scratch / "env/bin"
    brain = Brain(scratch / "home", [str(programs / "repobrain")], HF_HOME=str(scratch / "hub"))
    steps = {
        "A new environment": [sys.executable, "-m", "venv", scratch / "env"],
        "`pip install .`": [programs / "pip", "install", "--quiet", scratch / "source"],
        "`ingest`": [*brain.command, "ingest", repository],
        "`ask`": [*brain.command, "ask", question],
    }
    seconds = {}
    try:
        for name, command in steps.items():
            start = time.perf_counter()
            subprocess.run(command, cwd=scratch, env=brain.env(), check=True)
            seconds[name] = time.perf_counter() - start
    finally:
        brain.stop()
    for name, taken in (seconds | {"In all": sum(seconds.values())}).items():
        print(f"| {name} | {taken:.1f} s |")


if __name__ == "__main__":
    os.environ.pop("REPOBRAIN_COMPILE", None)
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), *sys.argv[1:])
