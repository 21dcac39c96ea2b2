"""The smoke test of whatever `packaging/build` left in dist/, away from any Python."""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path

import psutil
import pytest
from mcp import Client, StdioServerParameters

from repobrain.cli.commands.ingest import WORTH_A_STANDBY
from repobrain.cli.standby import SOCKET_NAME
from tests.support.brain import Brain, eventually
from tests.support.desktop import open_and_close_window
from tests.support.shop import build_shop

pytestmark = pytest.mark.slow
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Needs Xvfb and gnome-keyring.")
BUILT = Path(__file__).parents[2] / "dist" / "repobrain"


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    assert BUILT.exists(), "Run packaging/build first."
    folder = tmp_path_factory.mktemp("a place")
    copy = (shutil.copytree if BUILT.is_dir() else shutil.copy)(BUILT, folder / "repobrain")
    (folder / "bin").mkdir()
    (folder / "bin" / "git").symlink_to(shutil.which("git"))
    command = [str(Path(copy) / "repobrain" if BUILT.is_dir() else copy)]
    brain = Brain(folder / "home", command, PATH=str(folder / "bin"))
    brain.shop = build_shop(folder / "shop")
    brain.shop.commit(
        {"web/app.ts": "export function draw(): void {}\nexport const go = () => draw()\n"}
    )
    brain.run("ingest", ".", cwd=brain.shop)
    yield brain
    brain.stop()


def test_it_is_small_and_says_what_it_is(binary):
    assert BUILT.is_dir() or BUILT.stat().st_size <= 160_000_000
    assert binary.run("--version", cwd=binary.shop).stdout.startswith("repobrain ")
    assert "Server Side Public License" in binary.run("--licenses", cwd=binary.shop).stdout
    request = {
        "_REPOBRAIN_COMPLETE": "complete_bash",
        "COMP_WORDS": "repobrain im",
        "COMP_CWORD": "1",
    }
    assert binary.run(cwd=binary.shop, env=request).stdout.split() == ["impact"]


def test_the_service_outlives_the_command_that_started_it(binary):
    pids = binary.json("engine", "status", cwd=binary.shop)["pids"]
    assert len(pids) == 2 and all(os.path.exists(psutil.Process(pid).exe()) for pid in pids)
    assert "PR #7" in binary.run("ask", "why is `charge` like this?", cwd=binary.shop).stdout
    assert binary.json("impact", "draw", cwd=binary.shop)["callers"][0]["name"] == "go"
    binary.shop.write({"late.py": "from shop.web import handle\ndef late(): handle(1)\n"})
    assert binary.json("impact", "handle", cwd=binary.shop)["callers"][0]["name"] == "late"


@linux_only
def test_it_is_compiled_and_has_a_standby(binary, repo):
    repo.commit({"a.py": "def f(): pass\n", **{f"{n}.txt": "" for n in range(WORTH_A_STANDBY)}})
    binary.run("ingest", ".", cwd=repo)
    eventually(binary.home.socket(SOCKET_NAME).exists)
    repo.write({"b.py": "from a import f\ndef g(): f()\n"})
    assert binary.json("impact", "f", cwd=repo)["callers"][0]["name"] == "g"
    service = psutil.Process(binary.json("engine", "status", cwd=repo)["pids"][0])
    assert any("_walking__mypyc" in library.path for library in service.memory_maps())


def test_the_embedding_model(binary, meaning):
    binary.run("embed", cwd=binary.shop)
    assert "charge" in binary.run("context", "take money from a customer", cwd=binary.shop).stdout


def test_memory_reaches_the_hook_and_mcp(binary):
    binary.run("remember", "The mailer uses Postmark.", cwd=binary.shop)
    payload = json.dumps({"hook_event_name": "SessionStart", "cwd": str(binary.shop.root)})
    assert "Postmark" in binary.run("hook", cwd=binary.shop, stdin=payload).stdout
    server = StdioServerParameters(
        command=binary.command[0], args=["mcp"], env=binary.env(), cwd=binary.shop.root
    )

    async def recall():
        async with Client(server) as client:
            return await client.call_tool("recall", {"question": "mailer"})

    assert "Postmark" in asyncio.run(recall()).content[0].text


@linux_only
def test_the_keyring(binary, keyring, monkeypatch):
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")  # the build must find it by itself
    settings = {"REPOBRAIN_DB_URL": "falkor://127.0.0.1:1"}
    binary.run("auth", "login", "db", cwd=binary.shop, stdin="a password", env=settings)
    assert (
        "from the keyring"
        in binary.run("auth", "status", "db", cwd=binary.shop, env=settings).stdout
    )


@linux_only
def test_the_window(binary, display, tmp_path):
    open_and_close_window(binary, binary.shop, display, tmp_path)
