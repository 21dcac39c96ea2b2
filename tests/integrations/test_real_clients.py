import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.real_clients import DECISION, EARLIER
from tests.support.system_parts import program

CLIENTS = ("@openai/codex@0.177.3", "@google/gemini-cli@0.72.0")


@pytest.mark.slow
def test_a_decision_made_in_codex_reaches_gemini(tmp_path):
    clients = tmp_path / "clients"
    install = [program("npm"), "install", "--no-audit", "--no-fund", "--prefix", clients, *CLIENTS]
    subprocess.run(install, check=True)
    offline = [program("unshare"), "-rn", sys.executable, "-m", "tests.support.real_clients"]
    root = Path(__file__).parents[2]
    seen = json.loads(subprocess.check_output([*offline, clients, tmp_path], cwd=root))

    codex = json.dumps(seen["codex"][0])
    assert EARLIER in codex and "mcp__repobrain" in codex
    opening = json.dumps(seen["gemini"][0]["contents"])
    assert DECISION in opening and EARLIER not in opening
    recalled = json.dumps(seen["gemini"][-1]["contents"][-1])
    assert all(part in recalled for part in ("functionResponse", DECISION, "codex", EARLIER))
    stored = [(memory["text"], memory["tool"], memory["status"]) for memory in seen["memories"]]
    assert stored == [(DECISION, "codex", "active"), (EARLIER, "cli", "superseded")]
