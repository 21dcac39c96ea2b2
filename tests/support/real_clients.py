"""Conversations in the real Codex, Gemini CLI, opencode and Copilot, against a loopback model.

python -m tests.support.real_clients CLIENTS SCRATCH, in a network namespace of its own.
It prints what the model was sent, as JSON.
"""

import fcntl
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import threading
import time
from http.server import ThreadingHTTPServer
from pathlib import Path

from tests.integrations.test_hints import GUARD, HEAD, TAIL, build
from tests.support.brain import Brain
from tests.support.client_model import Model
from tests.support.repos import Repo

EARLIER = "The gateway uses Koa."
DECISION = "We switched the gateway from Koa to Fastify."
PREFERENCE = "We never deploy on Fridays."
CONVENTION = "Never commit generated files."
TASK = "Call `refund` from the webhook"
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
CODEX_SETTINGS = """model = "gpt-5.5"
model_provider = "loopback"
check_for_update_on_startup = false
analytics.enabled = false
otel.metrics_exporter = "none"

[model_providers.loopback]
name = "loopback"
base_url = "{url}/v1"
wire_api = "responses"
"""
GEMINI_SETTINGS = {
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}
OFFLINE = {
    "REPOBRAIN_EMBEDDINGS": "off",
    "METADATA_SERVER_DETECTION": "none",
    "GEMINI_API_KEY": "none",
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "npm_config_offline": "true",
    "ORT_DISABLE_TELEMETRY": "1",
    "COPILOT_OFFLINE": "true",
    "COPILOT_AUTO_UPDATE": "false",
    "COPILOT_MODEL": "stand-in",
    "COPILOT_ALLOW_ALL": "true",
    "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true",
    **{
        f"OPENCODE_DISABLE_{part}": "true"
        for part in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
    },
}
ARGUMENTS = {
    "codex": ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"],
    "gemini": ["-m", "gemini-2.5-flash", "--allowed-tools", "mcp_repobrain_recall,replace", "-p"],
    "opencode": ["run"],
    "copilot": ["--allow-all-tools", "-p"],
}


def opencode_settings(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1"},
        "models": {"stand-in": {}},
    }
    chosen = {"model": "loopback/stand-in", "enabled_providers": ["loopback"]}
    return {**chosen, "provider": {"loopback": provider}, "autoupdate": False, "share": "disabled"}


def edits(path):
    """Each client's call that takes the fix out of that file."""
    lines = [f" {HEAD}", *(f"-{line}" for line in GUARD.splitlines(keepends=True)), f" {TAIL}"]
    patch = f"*** Begin Patch\n*** Update File: {path.name}\n@@\n{''.join(lines)}*** End Patch\n"
    old, new = GUARD + TAIL, TAIL
    replace = {"file_path": str(path), "instruction": "Cut", "old_string": old, "new_string": new}
    return {
        "codex": ("apply_patch", patch),
        "gemini": ("replace", replace),
        "opencode": ("edit", {"filePath": str(path), "oldString": old, "newString": new}),
        "copilot": ("edit", {"path": str(path), "old_str": old, "new_str": new}),
    }


def main(clients, scratch):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run it under `unshare -rn`"
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH14x", b"lo", _UP))
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{model.server_port}"
    user = Repo(scratch / "user", init=False).write(
        {
            ".codex/config.toml": CODEX_SETTINGS.format(url=url),
            ".gemini/settings.json": json.dumps(GEMINI_SETTINGS),
            ".config/opencode/opencode.json": json.dumps(opencode_settings(url)),
        }
    )
    repo, brain = build(Repo(scratch / "project")), Brain(scratch / "brain", HOME=str(user.root))
    environment = {"PATH": os.environ["PATH"], "HOME": str(user.root), **OFFLINE}
    environment["GOOGLE_GEMINI_BASE_URL"] = url
    environment["COPILOT_PROVIDER_BASE_URL"] = f"{url}/v1"

    def converse(client, prompt, call=None):
        """The requests that the model got."""
        model.requests, model.call = [], call
        command = [clients / "node_modules" / ".bin" / client, *ARGUMENTS[client], prompt]
        options = {"stdin": subprocess.DEVNULL, "stdout": sys.stderr, "timeout": 240}
        subprocess.run(command, cwd=repo.root, env=environment, check=True, **options)
        return model.requests

    def await_capture(text):
        deadline = time.monotonic() + 30
        while text not in json.dumps(brain.call("list_memories", repo)):
            assert time.monotonic() < deadline, f"not captured: {text}"
            time.sleep(0.2)

    try:
        brain.run("setup", *ARGUMENTS, cwd=repo)
        brain.run("ingest", ".", "--no-github", cwd=repo)
        brain.run("remember", EARLIER, cwd=repo)
        seen = {"decided": converse("codex", f"{DECISION} Please fix the docs.")}
        await_capture(DECISION)
        recall = ("mcp_repobrain_recall", {"question": "gateway", "history": True})
        seen["recalled"] = converse("gemini", "What does the gateway use?", recall)
        seen["preferred"] = converse("opencode", PREFERENCE, ("repobrain_recall", recall[1]))
        await_capture(PREFERENCE)
        seen["agreed"] = converse("copilot", CONVENTION, ("repobrain-recall", recall[1]))
        await_capture(CONVENTION)
        for client, call in edits(repo.root / "billing.py").items():
            seen[client] = converse(client, TASK, call)
            assert repo.git("diff", "--name-only") == "billing.py", f"{client} made no edit"
            repo.git("checkout", "billing.py")
        # With the project's hooks alone: first a user of RepoBrain, then a teammate without it.
        brain.run("setup", "--remove", "copilot", cwd=repo)
        brain.run("setup", "--project", "claude", "copilot", cwd=repo)
        folders = environment["PATH"].split(os.pathsep)
        without = [folder for folder in folders if not shutil.which("repobrain", path=folder)]
        environment["REPOBRAIN_HOME"] = str(brain.home.root)
        for name, path in (("user", [str(Path(sys.executable).parent)]), ("teammate", [])):
            environment["PATH"] = os.pathsep.join([*path, *without])
            seen[name] = converse("copilot", TASK, edits(repo.root / "billing.py")["copilot"])
            assert repo.git("diff", "--name-only") == "billing.py", f"the {name} was blocked"
            repo.git("checkout", "billing.py")
        time.sleep(3)  # for the last conversation to be captured
        seen["memories"] = brain.call("list_memories", repo, all=True)["memories"]
    finally:
        brain.stop()
    print(json.dumps(seen))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
