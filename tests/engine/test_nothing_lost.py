"""Every acknowledged memory is there afterwards, and the next command works or says what to do."""

import os
import random
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from repobrain.model.errors import RepoBrainError
from repobrain.system.client import control
from tests.support.brain import Brain
from tests.support.lengths import release_only, run_length
from tests.support.system_parts import lacking


def remember(brain, repo, number):
    return brain.call("remember", repo, text=f"Rule r{number}x applies to case c{number}x.")[
        "memory"
    ]["id"]


def stored(brain, repo):
    return {m["id"] for m in brain.call("list_memories", repo, all=True, limit=0)["memories"]}


def modules(version):
    return {f"m{n}.py": f"def f{n}_v{version}():\n    return {n}\n" for n in range(60)}


def versions_in_graph(brain, repo):
    query = "MATCH (f:Function) RETURN split(f.name, '_')[1] AS version, count(f) AS n"
    return [(row["version"], row["n"]) for row in brain.call("cypher", repo, query=query)["rows"]]


@pytest.mark.parametrize("victim", ["command", "service", "database"])
def test_kill_9_at_random_moments(own_brain, repo, victim):
    rng, acknowledged = random.Random(victim), set()
    repo.commit(modules(0))
    own_brain.run("ingest", ".", cwd=repo)

    def write(start):
        for number in range(start, start + 30):
            with suppress(RepoBrainError):
                acknowledged.add(remember(own_brain, repo, number))

    for version in range(1, run_length(3) + 1):
        repo.commit(modules(version))
        service, database = control(own_brain.home, "status")["pids"]
        with ThreadPoolExecutor(1) as writer:
            command = own_brain.start("ingest", ".", *["--rebuild"] * (version % 2), cwd=repo)
            time.sleep(rng.uniform(0.2, 0.9))
            writing = writer.submit(write, 100 * version)
            time.sleep(rng.uniform(0, 0.3))
            os.kill(
                {"command": command.pid, "service": service, "database": database}[victim],
                signal.SIGKILL,
            )
            writing.result()
        errors = command.communicate()[1]
        assert "Traceback" not in errors and "hit a bug" not in errors
        assert acknowledged and acknowledged <= stored(own_brain, repo)
        assert versions_in_graph(own_brain, repo) == [(f"v{version}", 60)]


@release_only
def test_siblings_that_are_killed_leave_their_shared_cache_sound(own_brain, repo, tmp_path):
    rng = random.Random(0)
    repo.commit(modules(0))
    started = time.monotonic()
    own_brain.run("ingest", ".", cwd=repo)
    seconds = time.monotonic() - started
    for version in range(1, run_length(3) + 1):
        repo.commit(modules(version))
        repo.git("worktree", "add", "-q", "--detach", worktree := tmp_path / f"worktree{version}")
        commands = [own_brain.start("ingest", ".", cwd=each) for each in (repo, worktree)]
        time.sleep(rng.uniform(0.2, 0.7) * seconds)
        commands[version % 2].kill()
        assert not any("error" in command.communicate()[1].lower() for command in commands)
        for each in (repo, worktree):
            assert versions_in_graph(own_brain, each) == [(f"v{version}", 60)]
            assert own_brain.json("ingest", ".", cwd=each)["counts"]["commits"] == version + 1


def test_eight_writers_at_once_during_a_rebuild(own_brain, repo):
    repo.commit(modules(0))
    rebuilding = own_brain.start("ingest", ".", "--rebuild", cwd=repo)
    with ThreadPoolExecutor(8) as writers:
        acknowledged = set(writers.map(lambda n: remember(own_brain, repo, n), range(64)))
    rebuilding.communicate()
    assert (rebuilding.returncode, len(acknowledged)) == (0, 64)
    assert stored(own_brain, repo) == acknowledged


def log_of(brain):
    return max((brain.home.root / "database" / "appendonlydir").glob("*.incr.aof"))


def test_a_cut_off_log(own_brain, repo):
    acknowledged = {remember(own_brain, repo, n) for n in range(5)}
    own_brain.stop()
    os.truncate(log_of(own_brain), log_of(own_brain).stat().st_size - 1500)
    assert stored(own_brain, repo) == acknowledged


@pytest.mark.parametrize("damage", ["garbage in the log", "files gone"])
def test_no_empty_database_starts_over_a_damaged_one(own_brain, repo, damage):
    repo.commit(modules(0))
    acknowledged = {remember(own_brain, repo, n) for n in range(3)}
    repo.git("remote", "add", "origin", "https://git.example/acme/late")
    assert stored(own_brain, repo) == acknowledged
    assert "not damaged" in own_brain.run("engine", "recover", cwd=repo, code=1).stderr
    own_brain.stop()
    if damage == "files gone":
        shutil.rmtree(log_of(own_brain).parent)
    else:
        log_of(own_brain).write_bytes(b"garbage\r\n" + log_of(own_brain).read_bytes()[40:])
    for _ in range(2):
        assert (
            "repobrain engine recover" in own_brain.run("recall", "rule", cwd=repo, code=1).stderr
        )
    assert own_brain.json("engine", "recover", cwd=repo)["restored"] == 3
    assert stored(own_brain, repo) == acknowledged
    assert versions_in_graph(own_brain, repo) == [("v0", 60)]


@release_only
def test_a_runaway_query(own_brain, repo):
    repo.commit(modules(0))
    acknowledged = {remember(own_brain, repo, 1)}
    spin = (
        "reduce(a = 0, i IN range(1, 50000) | a + reduce(b = 0, j IN range(i, 50000 + i) | b + j))"
    )
    failed = own_brain.run("cypher", f"MATCH (f:Function) RETURN {spin}", cwd=repo, code=1)
    assert "10 seconds" in failed.stderr
    assert stored(own_brain, repo) == acknowledged
    assert versions_in_graph(own_brain, repo) == [("v0", 60)]


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=24m", "none", disk], capture_output=True
    ).returncode:
        lacking("the right to mount a small file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk(small_disk, repo):
    brain = Brain(small_disk / "home")
    try:
        repo.commit(modules(0))
        brain.run("ingest", ".", cwd=repo)
        acknowledged = {remember(brain, repo, 1)}
        with suppress(OSError):
            (small_disk / "filler").write_bytes(bytes(30 << 20))
        for number in range(2, 6):
            done = brain.run(
                "remember", f"Note n{number}x " + "is long. " * 500, "--json", cwd=repo, code=None
            )
            assert done.returncode == 0 or "is full" in done.stderr, done.stderr
        assert done.returncode == 1
        assert "is full" in brain.run("ingest", ".", "--rebuild", cwd=repo, code=1).stderr
        (small_disk / "filler").unlink()
        assert acknowledged | {remember(brain, repo, 9)} <= stored(brain, repo)
        assert versions_in_graph(brain, repo) == [("v0", 60)]
    finally:
        brain.stop()
