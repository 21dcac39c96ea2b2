"""Commands that a waiting process runs do what they would have done in their own."""

import subprocess
import sys
from subprocess import PIPE

import psutil
import pytest
from filelock import FileLock

from repobrain.cli.commands.ingest import WORTH_A_STANDBY
from repobrain.cli.standby import SOCKET_NAME
from repobrain.system.client import control
from tests.support.brain import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has one.")


def test_a_standby_runs_commands_and_ends_with_them_and_with_the_service(own_brain, repo):
    repo.commit({"a.py": "def f(): pass\n", **{f"{n}.txt": "" for n in range(WORTH_A_STANDBY)}})
    checkout = own_brain.json("ingest", ".", cwd=repo)["id"]
    eventually(own_brain.home.socket(SOCKET_NAME).exists)
    service = psutil.Process(control(own_brain.home, "status")["pids"][0])
    # The indexer may have ended by now, and then has no command line.
    commands = {child: child.as_dict(["cmdline"], ())["cmdline"] for child in service.children()}
    [standby] = [child for child, command in commands.items() if "standby" in command]

    repo.write({"pkg/bé.py": "from a import f\ndef g(): f()\n"})
    assert "pkg/bé.py" in own_brain.run("impact", "f", cwd=repo.root / "pkg").stdout
    assert "nowhere" in own_brain.run("impact", "nowhere", cwd=repo, code=1).stderr
    with open("/dev/full", "w") as full:
        search = [*own_brain.command, "search", "f", "--json"]
        failed = subprocess.run(
            search, cwd=repo.root, env=own_brain.env(), stdout=full, stderr=PIPE
        )
    assert failed.returncode == 1 and b"disk is full" in failed.stderr
    elsewhere = {"REPOBRAIN_DB_URL": "falkor://127.0.0.1:1"}
    assert "127.0.0.1:1" in own_brain.run("ingest", cwd=repo, env=elsewhere, code=None).stderr

    with FileLock(own_brain.home.folder("cache", checkout) / "ingest.lock"):
        eventually(lambda: not standby.children())
        command = own_brain.start("ingest", ".", cwd=repo)
        eventually(standby.children)
        command.kill()
        command.communicate()
        eventually(lambda: not standby.children())
    assert own_brain.json("ingest", ".", cwd=repo)["counts"]["functions"] == 2

    service.kill()
    eventually(lambda: not standby.is_running() or standby.status() == psutil.STATUS_ZOMBIE)
    assert own_brain.json("impact", "f", cwd=repo)["callers"][0]["name"] == "g"
