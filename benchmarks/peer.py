"""RepoBrain beside the fastest tool of its kind, as whole processes, in one run.

python -m benchmarks.peer                    on Django 5.2.7's source release
python -m benchmarks.peer FOLDER FILE NAME…  on a copy of FOLDER: edit FILE, and ask about each NAME
python -m benchmarks.peer FOLDER             only the first ingest

It needs npm, unless $PEER names the peer's command. $INGESTS says how many first ingests to take
the median of; with 0, the time is that of the run in which memory is sampled.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.measure import INGEST, benchmark_brain, empty, median, settle, timed, watched
from tests.support.repos import Repo

PEER = "@colbymchenry/codegraph@1.6.1"
PEER_OFFLINE = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",
}
DJANGO_EDIT = "django/db/models/query.py"
DJANGO_NAMES = ["get_object_or_404", "bulk_create", "get_callable", "force_str"]
DJANGO_TASKS = [
    "session cookie is not renewed after login",
    "QuerySet.bulk_create() crashes with update_conflicts when a unique field has a db_column, "
    "because the SQL compiler writes the field's name and not its column into ON CONFLICT",
]
INGESTS = int(os.environ.get("INGESTS", 3))


def django(scratch):
    release = ["--no-deps", "--no-binary", "django", "django==5.2.7"]
    subprocess.run(
        [sys.executable, "-m", "pip", "download", "-q", "-d", scratch, *release], check=True
    )
    with tarfile.open(scratch / "django-5.2.7.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
    repo = Repo(scratch / "django-5.2.7")
    repo.commit()
    return repo.root


def editor(file):
    """Each edit adds a function, and moves every line of the file down."""
    numbers = count()

    def edit():
        name = f"added_{next(numbers)}"
        new = (
            f"def {name}(x):\n    return str(x)"
            if file.suffix == ".py"
            else f"function {name}() {{}}"
        )
        file.write_text(f"\n{file.read_text()}\n\n{new}\n")

    return edit


def row(work, ours, theirs, unit="s"):
    digits = 0 if unit == "MB" else 2
    print(
        f"| {work} | {ours:.{digits}f} {unit} | {theirs:.{digits}f} {unit} | {ours / theirs:.2f} |",
        flush=True,
    )


def installed_peer(scratch):
    subprocess.run(["npm", "install", "--silent", "--prefix", scratch / "peer", PEER], check=True)
    return str(scratch / "peer/node_modules/.bin/codegraph")


def time_context(brain, us, them):
    """With the embedding model and all vectors, unless $REPOBRAIN_EMBEDDINGS is off."""
    brain.environment["REPOBRAIN_EMBEDDINGS"] = chosen = os.environ.get("REPOBRAIN_EMBEDDINGS", "")
    if chosen != "off":
        print(f"| Making all vectors | {us('embed'):.0f} s | | |", flush=True)
    for task in DJANGO_TASKS:
        times = (median(lambda run=run, task=task: run("context", task), 5) for run in (us, them))
        row(f"`context`, {len(task.split())} words", *times)


def compare(scratch, source, edited=None, *names):
    peer = os.environ.get("PEER") or installed_peer(scratch)
    ours, theirs = (
        Path(shutil.copytree(source, scratch / name, symlinks=True)) for name in ("a", "b")
    )
    (scratch / "user").mkdir()
    their_env = os.environ | PEER_OFFLINE | {"HOME": str(scratch / "user")}
    brain = benchmark_brain(scratch / "home", HOME=str(scratch / "user"))
    command = brain.command

    def us(*arguments):
        return timed([*command, *arguments], ours, brain.env())

    def them(*arguments):
        return timed([peer, *arguments], theirs, their_env)

    def them_afresh():
        empty(brain)
        shutil.rmtree(theirs / ".codegraph")
        return them("init", "-y")

    try:
        print("| Work | RepoBrain | Peer | Share |\n|---|---|---|---|")
        their_first = watched([peer, "init", "-y"], theirs, their_env)
        our_first = watched([*command, *INGEST], ours, brain.env(), brain.home)
        turns = [(them_afresh(), us(*INGEST)) for _ in range(INGESTS)]
        turns = turns or [(their_first.seconds, our_first.seconds)]
        their_time, our_time = map(statistics.median, zip(*turns, strict=True))
        row("First ingest", our_time, their_time)
        row("Its peak memory", our_first.megabytes, their_first.megabytes, "MB")
        row("Its CPU time", our_first.cpu_seconds, their_first.cpu_seconds)
        if not edited:
            return
        settle(brain)
        our_edit, their_edit = editor(ours / edited), editor(theirs / edited)
        row(
            "Update after editing one file",
            median(lambda: our_edit() or us(*INGEST), 5),
            median(lambda: their_edit() or them("sync"), 5),
        )
        us("impact", names[0])
        settle(brain)
        for name in names:
            their_query = median(lambda name=name: them("impact", name), 7)
            our_edit()
            us(*INGEST)
            row(f"`impact {name}`, first after an update", us("impact", name), their_query)
            row(
                f"`impact {name}`, again",
                median(lambda name=name: us("impact", name), 7),
                their_query,
            )
        if edited == DJANGO_EDIT:
            time_context(brain, us, them)
        cold = median(lambda: brain.stop() or us("impact", names[0]), 3)
        row(f"`impact {names[0]}`, service stopped", cold, them("impact", names[0]))
    finally:
        brain.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1:]:
            compare(Path(folder), Path(sys.argv[1]), *sys.argv[2:])
        else:
            compare(Path(folder), django(Path(folder)), DJANGO_EDIT, *DJANGO_NAMES)
