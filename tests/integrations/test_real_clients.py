import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.real_clients import CONVENTION, DECISION, EARLIER, PREFERENCE
from tests.support.system_parts import program

CLIENTS = (
    "@openai/codex@0.177.3",
    "@google/gemini-cli@0.72.0",
    "opencode-ai@1.19.5",
    "@github/copilot@1.0.102",
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("real")
    clients = scratch / "clients"
    install = [program("npm"), "install", "--no-audit", "--no-fund", "--prefix", clients, *CLIENTS]
    subprocess.run(install, check=True)
    offline = [program("unshare"), "-rn", sys.executable, "-m", "tests.support.real_clients"]
    root = Path(__file__).parents[2]
    return json.loads(subprocess.check_output([*offline, clients, scratch], cwd=root))


def test_real_clients_share_decisions_and_are_warned(seen):
    codex = json.dumps(seen["decided"][0])
    assert EARLIER in codex and "mcp__repobrain" in codex
    for conversation, key in (
        ("recalled", "contents"),
        ("preferred", "messages"),
        ("agreed", "messages"),
    ):
        opening = json.dumps(seen[conversation][0][key])
        assert DECISION in opening and EARLIER not in opening
        recalled = json.dumps(seen[conversation][-1][key][-1])
        assert all(part in recalled for part in (DECISION, "codex", EARLIER))

    for client in ("codex", "gemini", "opencode", "copilot", "user"):
        at_the_prompt, after_the_edit = map(json.dumps, seen[client])
        assert at_the_prompt.count("Only staff may call") == 1, client
        assert "Fix a deadlock" not in at_the_prompt, client
        assert after_the_edit.count("Fix a deadlock") == 1, client

    # Copilot runs both its own hooks and Claude Code's, and edits where they find no RepoBrain.
    assert json.dumps(seen["user"][0]).count(DECISION) == 1
    assert "repobrain-memory" not in json.dumps(seen["teammate"])

    # Nothing that was injected came back as a memory.
    assert [(memory["text"], memory["tool"], memory["status"]) for memory in seen["memories"]] == [
        (CONVENTION, "vscode", "active"),
        (PREFERENCE, "opencode", "active"),
        (DECISION, "codex", "active"),
        (EARLIER, "cli", "superseded"),
    ]
