import shutil
import socket
import stat
import time

import psutil
import pytest

from repobrain.system import wire
from repobrain.system.client import control
from tests.support.brain import Brain


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def await_gone(pids):
    deadline = time.monotonic() + 60
    while not all(map(is_gone, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_ten_commands_at_once_start_one_engine_and_stop_leaves_nothing(own_brain, tmp_path):
    assert own_brain.json("engine", "status", cwd=tmp_path)["running"] is False
    commands = [own_brain.start("engine", "start", "--json", cwd=tmp_path) for _ in range(10)]
    outputs = {command.communicate()[0] for command in commands}
    pids = own_brain.json("engine", "status", cwd=tmp_path)["pids"]
    assert len(outputs) == 1 and len(pids) == 2 and str(pids) in outputs.pop()
    assert psutil.Process(pids[1]).net_connections("inet") == []
    own_brain.run("engine", "stop", cwd=tmp_path)
    assert all(map(is_gone, pids))


@pytest.mark.parametrize("reason", ["idle", "home deleted", "newer version"])
def test_the_service_leaves_by_itself(own_brain, tmp_path, reason):
    idle = {"REPOBRAIN_IDLE_SECONDS": "3"} if reason == "idle" else {}
    pids = own_brain.json("engine", "start", cwd=tmp_path, env=idle)["pids"]
    if reason == "home deleted":
        shutil.rmtree(own_brain.home.root)
    if reason == "newer version":
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(own_brain.home.socket(wire.SOCKET_NAME)))
            wire.send(connection, {"op": "database", "version": "999.0.0"})
            assert list(wire.receive(connection)) == []
    await_gone(pids)
    assert own_brain.home.root.exists() == (reason != "home deleted")


def test_a_long_home_with_spaces_is_private(tmp_path, repo):
    brain = Brain(tmp_path / ("a long name " * 12) / "hömé")
    try:
        brain.run("ingest", ".", cwd=repo.write({"a.py": "def f(): pass\n"}))
        brain.run("remember", "The cache is warm.", cwd=repo)
        paths = [brain.home.root, *brain.home.root.rglob("*"), brain.home.socket(wire.SOCKET_NAME)]
        assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    finally:
        brain.stop()


def test_stale_sockets_locks_and_records_are_no_obstacle(own_brain, tmp_path):
    for name in (wire.SOCKET_NAME, "database.sock"):
        with socket.socket(socket.AF_UNIX) as leftover:
            leftover.bind(str(own_brain.home.socket(name)))
    for name in ("service.lock", "start.lock", "service.pid", "database.pid"):
        (own_brain.home.folder("run") / name).write_text(f"{psutil.Process().pid} 1.0")
    assert own_brain.json("doctor", cwd=tmp_path)["ok"]
    assert control(own_brain.home, "status")["running"]
