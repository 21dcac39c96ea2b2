"""A conversation in the real Codex, then one in the real Gemini CLI, against a loopback model.

python -m tests.support.real_clients CLIENTS SCRATCH, in a network namespace of its own.
It prints what the model was sent, as JSON.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.brain import Brain
from tests.support.repos import Repo

EARLIER = "The gateway uses Koa."
DECISION = "We switched the gateway from Koa to Fastify."
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
CODEX_SETTINGS = """model = "stand-in"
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


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        client = "codex" if self.path.endswith("/responses") else "gemini"
        self.server.requests[client].append(request)
        events = codex_reply() if client == "codex" else gemini_reply(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())

    def log_message(self, *arguments):
        pass


def codex_reply():
    text = {"type": "output_text", "text": "Noted."}
    item = {"type": "message", "role": "assistant", "id": "m1", "content": [text]}
    return [
        {"type": "response.created", "response": {"id": "r1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r1"}},
    ]


def gemini_reply(request):
    """Calls recall once, and then answers."""
    offered = (f["name"] for t in request.get("tools", ()) for f in t["functionDeclarations"])
    recall = next((name for name in offered if name.endswith("recall")), None)
    part = {"text": "Done."}
    if recall and "functionResponse" not in json.dumps(request["contents"]):
        part = {"functionCall": {"name": recall, "args": {"question": "gateway", "history": True}}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


def main(clients, scratch):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run it under `unshare -rn`"
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH14x", b"lo", _UP))
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    model.requests = {"codex": [], "gemini": []}
    threading.Thread(target=model.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{model.server_port}"
    user = Repo(scratch / "user", init=False).write(
        {
            ".codex/config.toml": CODEX_SETTINGS.format(url=url),
            ".gemini/settings.json": json.dumps(GEMINI_SETTINGS),
        }
    )
    repo, brain = Repo(scratch / "project"), Brain(scratch / "brain", HOME=str(user.root))
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(user.root),
        "METADATA_SERVER_DETECTION": "none",
        "GEMINI_API_KEY": "none",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GOOGLE_GEMINI_BASE_URL": url,
    }

    def run(client, *arguments):
        command = [clients / "node_modules" / ".bin" / client, *arguments]
        options = {"stdin": subprocess.DEVNULL, "stdout": sys.stderr, "timeout": 180}
        subprocess.run(command, cwd=repo.root, env=environment, check=True, **options)

    try:
        brain.run("setup", "codex", "gemini", cwd=repo)
        brain.run("remember", EARLIER, cwd=repo)
        run("codex", "exec", "--dangerously-bypass-hook-trust", f"{DECISION} Please fix the docs.")
        deadline = time.monotonic() + 30
        while DECISION not in json.dumps(brain.call("list_memories", repo)):
            assert time.monotonic() < deadline, "the decision was not captured"
            time.sleep(0.2)
        allowed = ("--allowed-tools", "mcp_repobrain_recall")
        run("gemini", "-m", "gemini-2.5-flash", *allowed, "-p", "What does the gateway use?")
        time.sleep(3)  # for Gemini's own conversation to be captured
        memories = brain.call("list_memories", repo, all=True)["memories"]
    finally:
        brain.stop()
    print(json.dumps({**model.requests, "memories": memories}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
