"""The page and its calls, for this user alone: on loopback, under a path that only they know."""

from __future__ import annotations

import base64
import json
import secrets
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any, Self

from repobrain.model.errors import EngineError, RepoBrainError, UsageError
from repobrain.model.ports import Emit, Json
from repobrain.model.results.common import Result, ToolName
from repobrain.model.results.pictures import PICTURE_OVERVIEW, WindowStart
from repobrain.system.client import Client, control
from repobrain.viewer.preferences import Preferences

STATIC = Path(__file__).with_name("static")

_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    # Cytoscape adds a style element of its own.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "strict-origin",  # the path holds the token
    "X-Content-Type-Options": "nosniff",
}
_LARGEST_REQUEST = 64 << 20  # an exported image


class Viewer(ThreadingHTTPServer):
    """Serves from a thread while it is open as a context."""

    request_queue_size = 64  # a browser asks for all modules at once

    def __init__(self, client: Client, start: WindowStart, *, resume: bool = False) -> None:
        """With `resume`, it shows the project that was switched to when last started here."""
        if not (STATIC / "vendor" / "cytoscape.min.js").is_file():
            raise RepoBrainError("This installation lacks Cytoscape.", "Install RepoBrain again.")
        super().__init__(("127.0.0.1", 0), _Handler)
        self.client, self.start = client, start
        self.preferences = Preferences(client.home)
        self._started_in = f"project after {start.get('project')}"
        self._shown = self.preferences.all().get(self._started_in, "") if resume else ""
        self.token = secrets.token_urlsafe(24)
        self.hosts = {f"{name}:{self.server_port}" for name in ("127.0.0.1", "localhost")}
        self.url = f"http://127.0.0.1:{self.server_port}/{self.token}/"
        self.tickets: set[str] = set()
        self.save_png: Callable[[bytes], Path] | None = None  # where the page cannot download
        self.files = {
            path.relative_to(STATIC).as_posix(): path
            for path in STATIC.rglob("*")
            if path.suffix in _TYPES
        }

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        threading.Thread(target=self._prepare_overview, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def server_bind(self) -> None:
        # HTTPServer would look up the host's name, which can stall offline.
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # the page was closed or reloaded
            super().handle_error(request, client_address)

    def single_use_url(self) -> str:
        """An address that works once: other users can read a browser's command line."""
        ticket = secrets.token_urlsafe(24)
        self.tickets.add(ticket)
        return self.url.replace(self.token, ticket)

    def call(self, request: Json, emit: Emit) -> Mapping[str, object]:
        tool = request["tool"]
        if tool == "start":
            kept = {"shown": self._shown, "preferences": self.preferences.all()}
            return {**self.start, **kept, "saves_png": bool(self.save_png)}
        if tool == "prefer":
            self.preferences.update(request.get("arguments"))
            return {}
        if tool == "switch":
            self._shown = request.get("project", "")
            self.preferences.update({self._started_in: self._shown})
            return {}
        if tool == "save_png" and self.save_png:
            return {"path": str(self.save_png(_decoded(request.get("arguments"))))}
        # Watching for changes must not undo `engine stop`.
        if request.get("passive") and control(self.client.home, "status") is None:
            raise EngineError("The engine is not running.", "Your graph and memories are safe.")
        project = request.get("project") or self.client.repo
        client = self.client._replace(repo=project, from_page=True)
        return client.call(ToolName[Result](tool), request.get("arguments"), emit)

    def _prepare_overview(self) -> None:
        """Have the service work out the map, which it keeps, while the window starts."""
        with suppress(RepoBrainError):  # the page will meet the same failure, and show it
            client = self.client._replace(repo=self._shown or self.client.repo)
            client.call(PICTURE_OVERVIEW)


def _decoded(arguments: Any) -> bytes:
    try:
        return base64.b64decode(arguments["base64"], validate=True)
    except (ValueError, LookupError, TypeError):
        raise UsageError("That is not an image.") from None


class _Handler(BaseHTTPRequestHandler):
    server: Viewer

    def do_GET(self) -> None:
        name = self._admit()
        if name is None:
            return
        if path := self.server.files.get(name or "index.html"):
            # Named up front, the modules load together and not one level of imports at a time.
            modules = (file for file in self.server.files if file.startswith("js/"))
            preload = ", ".join(f"<{file}>; rel=modulepreload" for file in modules)
            extra = {"Link": preload} if path.suffix == ".html" else {}
            self._reply(HTTPStatus.OK, _TYPES[path.suffix], path.read_bytes(), **extra)
        else:
            self._refuse(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        """Answers with lines of JSON: any events, and then a result or an error."""
        name = self._admit()
        if name is None:
            return
        if name != "call" or (request := self._request()) is None:
            self._refuse(HTTPStatus.BAD_REQUEST)
            return
        self._reply(HTTPStatus.OK, "application/x-ndjson")
        try:
            result = self.server.call(request, lambda event: self._line({"event": event}))
        except RepoBrainError as error:
            fields = {"cause": error.cause, "next_step": error.next_step}
            self._line({"error": {"kind": type(error).__name__, **fields}})
        else:
            self._line({"result": result})

    def log_message(self, format: str, *arguments: Any) -> None:
        """Nothing is logged, as every path holds the token."""

    def _admit(self) -> str | None:
        """The path after the token; None if the request has been answered instead."""
        token, slash, name = self.path.partition("?")[0].removeprefix("/").partition("/")
        host = self.headers.get("Host", "")
        ours = host in self.server.hosts and self.headers.get("Origin") in (None, f"http://{host}")
        knows_token = secrets.compare_digest(token.encode(), self.server.token.encode())
        if ours and knows_token and slash:
            return name
        if ours and (knows_token or token in self.server.tickets):
            self.server.tickets.discard(token)
            self._reply(HTTPStatus.SEE_OTHER, "text/plain", Location=f"/{self.server.token}/")
        else:
            self._refuse(HTTPStatus.FORBIDDEN)
        return None

    def _request(self) -> Json | None:
        try:
            length = int(self.headers.get("Content-Length", ""))
            request = json.loads(self.rfile.read(length)) if 0 < length <= _LARGEST_REQUEST else {}
            named = isinstance(request["tool"], str) and isinstance(request.get("project", ""), str)
        except (ValueError, LookupError, TypeError, RecursionError):
            return None
        return dict(request) if named else None

    def _refuse(self, status: HTTPStatus) -> None:
        said = f"{status.phrase}. Open the address that `repobrain view --browser` prints.\n"
        self._reply(status, "text/plain", said.encode())

    def _reply(self, status: HTTPStatus, kind: str, body: bytes = b"", **extra: str) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": f"{kind}; charset=utf-8", **_HEADERS, **extra}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _line(self, message: Json) -> None:
        self.wfile.write(json.dumps(message).encode() + b"\n")
