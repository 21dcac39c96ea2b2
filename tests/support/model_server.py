"""An OpenAI-compatible endpoint on loopback that plays a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from repobrain.model.ports import Endpoint
from repobrain.system.settings import Settings

KEY = "sk-scripted-key"


def says(text):
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}}]}


def calls(name, raw=None, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments) if raw is None else raw}
    message = {
        "content": None,
        "tool_calls": [{"id": "1", "type": "function", "function": function}],
    }
    return 200, {"choices": [{"message": message}]}


def fails(status, code, message="no", **headers):
    return status, {"error": {"message": message, "code": code}}, headers


class ScriptedModel:
    """The last reply repeats. A reply may be a function of the request."""

    def __init__(self, *script):
        self.script, self.requests, self.paths = list(script), [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.settings = Settings(model=Endpoint(self.url, "scripted", KEY))
        names = ("REPOBRAIN_LLM_URL", "REPOBRAIN_LLM_MODEL", "REPOBRAIN_LLM_KEY")
        self.environment = dict(zip(names, (self.url, "scripted", KEY), strict=True))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def told(self):
        """What the tools said to the model."""
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == "tool"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        model.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        model.paths.append(self.path)
        reply = model.script.pop(0) if len(model.script) > 1 else model.script[0]
        status, body, *headers = reply(model.requests[-1]) if callable(reply) else reply
        self.send_response(status)
        for name, value in (headers[0] if headers else {}).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
