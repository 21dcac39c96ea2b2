"""What a workspace costs a question that stays in one member.

python -m benchmarks.workspace FOLDER MEMBER FILE NAME...

FOLDER holds clones, and is changed and restored. FILE is a source file of MEMBER, and each NAME
one of its functions that no other member uses.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import benchmark_brain, settle, timed
from repobrain.system.processes import recorded

ROUNDS = 9


def generations(brain, folder):
    clones = sorted(each for each in folder.iterdir() if (each / ".git").exists())
    query = "MATCH (m:Meta) RETURN m.generation AS generation"
    return {each.name: brain.call("cypher", each, query=query)["rows"] for each in clones}


def impact_seconds(brain, member, names):
    def once(name):
        return timed([*brain.command, "impact", name], member, brain.env())

    for name in names:
        once(name)
    settle(brain)
    return [statistics.median(once(name) for _ in range(ROUNDS)) for name in names]


def megabytes(brain):
    """Of the service alone, and with the database and the workers."""
    service = recorded(brain.home.root / "run" / "service.pid")
    sizes = [each.memory_full_info().pss / 1e6 for each in (service, *service.children(True))]
    return sizes[0], sum(sizes)


def measure(brain, folder, member, file, names):
    seconds = timed([*brain.command, "ingest", ".", "--no-github"], folder, brain.env())
    [workspace] = brain.call("workspaces", folder)["workspaces"]
    print(f"| Ingesting {len(workspace['members'])} members | {seconds:.0f} s |")
    grouped = impact_seconds(brain, member, names)

    before, text = generations(brain, folder), file.read_bytes()
    try:
        file.write_bytes(text + b"\n")
        brain.call("impact", member, diff="HEAD")
        after = generations(brain, folder)
    finally:
        file.write_bytes(text)
    print(f"| An edit updates | {[name for name in before if before[name] != after[name]]} |")

    for command in (["overview"], ["search", "parse the request"]):
        seconds = [timed([*brain.command, *command], folder, brain.env()) for _ in range(2)]
        print(f"| `{command[0]}` in the folder; again | {seconds[0]:.1f} s; {seconds[1]:.1f} s |")
    print("| The service; with the database | {:.0f} MB; {:.0f} MB |".format(*megabytes(brain)))

    brain.run("workspace", "remove", workspace["name"], cwd=folder)
    for name, one, other in zip(names, grouped, impact_seconds(brain, member, names), strict=True):
        print(f"| `impact {name}`; alone | {one:.2f} s; {other:.2f} s; {one / other:.2f} times |")


if __name__ == "__main__":
    clones = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        own = benchmark_brain(Path(scratch) / "home", REPOBRAIN_WATCH="on")
        try:
            measure(
                own, clones, clones / sys.argv[2], clones.joinpath(*sys.argv[2:4]), sys.argv[4:]
            )
        finally:
            own.stop()
