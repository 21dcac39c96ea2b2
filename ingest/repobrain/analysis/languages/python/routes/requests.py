"""The requests that a function sends: to a URL, a command or a task."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.routes import frameworks, sketch
from repobrain.analysis.languages.python.routes.declarations import router_name
from repobrain.analysis.languages.python.routes.handlers import Handlers
from repobrain.analysis.languages.python.routes.sketch import last_name
from repobrain.analysis.languages.python.routes.values import (
    Defined,
    Lazy,
    Made,
    Outside,
    SketchFrame,
    Text,
    Value,
)
from repobrain.analysis.routes.patterns import GAP, joined
from repobrain.analysis.routes.table import NAMED
from repobrain.model.routes import Request, RouteKind

_MAX_HELPERS = 2  # one inside another
_URL = re.compile(rf"(?:{GAP}|\w+://[^/]*)*[/{NAMED}]\S*")
_SENDS = re.compile(r"request|get|post|put|patch|delete|call|send|fetch|invoke|run")
_CLIENT_NAME = re.compile(r"client|^(?:self|app|api|http|ac|c)$", re.IGNORECASE)


class _Sender(NamedTuple):
    """What is known of the object that may send a request."""

    made: list[Made]  # the calls that may have made it
    routers: list[str]  # of the applications that it was given
    is_local: bool  # it is a test client, which reaches no other host
    is_library: bool  # it comes from a library for HTTP
    is_client: bool  # it is either of those, or is named like one


class RequestFinder:
    """Each has no source yet, and the line of its call."""

    def __init__(self, code: Handlers, in_tests: bool) -> None:
        self._code, self._in_tests = code, in_tests
        self._by_themselves: dict[str, set[Request]] = {}

    def sent_in(self, frame: SketchFrame) -> Iterator[Request]:
        for position, call in self._code.scope(frame.symbol).calls:
            yield from self._of_call(Lazy(call, frame._replace(position=position)))

    def added_by(self, frame: SketchFrame) -> Iterator[Request]:
        """What a function sends only when it is given these arguments and this receiver."""
        if frame.symbol not in self._by_themselves:
            alone = SketchFrame(frame.symbol, calls=_MAX_HELPERS)
            self._by_themselves[frame.symbol] = set(self.sent_in(alone))
        return (one for one in self.sent_in(frame) if one not in self._by_themselves[frame.symbol])

    def _of_call(self, call: Lazy) -> Iterator[Request]:
        code, name, line = self._code, call.name, call.line
        if name in frameworks.REVERSERS:
            for value in code.values(call):
                if isinstance(value, Text) and GAP not in value.text:
                    yield Request("", "http", "", (value.text,), line, is_sent=False)
            return
        found = []
        if name in frameworks.SENDERS and call.receiver.expression:
            found = list(self._http(call, name))
        elif name in frameworks.TASK_SENDERS:
            found = self._named("task", call.argument(0, "name"), line)
        elif name == "call_command":
            found = self._named("command", call.argument(0, "command_name"), line)
        elif name == "invoke" or call.receiver.name == "subprocess":
            found = list(self._command(call, name))
        yield from found
        if not found and call.frame.calls < _MAX_HELPERS and name not in frameworks.ENTRIES:
            for callee in self._helpers(call):
                yield from (
                    r._replace(line=line) for r in self.added_by(code.entered(callee, call))
                )

    def _helpers(self, call: Lazy) -> Iterator[Defined]:
        """The functions that it calls and that may send a request, or pass one on to a sender."""
        given = (one.expression for one in call.positional[:2])
        if not self._in_tests and not any(type(x) is tuple and x[0] == sketch.TEXT for x in given):
            return
        for callee in self._code.values(call.callee):
            if isinstance(callee, Defined) and callee.tag == v.FUNCTION:
                calls = self._code.scope(callee.symbol).calls
                if any(_is_open(inner) for _, inner in calls):
                    yield callee

    def _named(self, kind: RouteKind, name: Lazy, line: int) -> list[Request]:
        texts = [one.text for one in self._code.texts(name)]
        return [Request("", kind, "", (text,), line) for text in texts if text and GAP not in text]

    def _command(self, call: Lazy, name: str) -> Iterator[Request]:
        code = self._code
        routers = [r for x in code.values(call.argument(0, "cli", "app")) if (r := router_name(x))]
        given = call.argument(1 if routers else 0, "args")
        words = " ".join(map(code.text, code.items(given) or [given]))
        if routers or (
            words.strip(f"{GAP} ") and (name in frameworks.PROCESS_RUNNERS or self._in_tests)
        ):
            for router in routers or [""]:
                yield Request("", "command", "", (words,), call.line, router)

    def _http(self, call: Lazy, name: str) -> Iterator[Request]:
        if re.search(frameworks.NOT_CLIENTS, call.receiver.name, re.IGNORECASE):
            return
        given = call.argument(frameworks.SENDERS[name], "url", "path")
        urls = [one.text for one in self._code.texts(given) if one.text.strip(GAP)]
        sender = self._sender(call.receiver) if urls else None
        if sender is None:
            return
        if not sender.is_client and (name == "open" or not self._in_tests):
            return
        method = self._method(call, name)
        base = self._code.text(sender.made[0].argument(None, "base_url")) if sender.made else ""
        is_tests_own = self._in_tests and sender.is_client and not sender.is_library
        is_guess = not (sender.is_local or is_tests_own)
        for target in _targets(urls, base, sender.is_local):
            for router in sender.routers or [""]:
                yield Request("", "http", method, (target,), call.line, router, is_guess)

    def _sender(self, receiver: Lazy) -> _Sender | None:
        """What `get` or `post` is called on. None for a router, or a factory of requests."""
        values = self._code.values(receiver)
        made = [one for one in values if isinstance(one, Made)]
        if any(router_name(one) or "Factory" in one.name for one in made):
            return None
        routers = [router for client in made for router in self._served_by(client)]
        is_local = bool(routers) or any(one.name in frameworks.TEST_CLIENTS for one in made)
        is_library = any(map(_is_from_client_library, values))
        return _Sender(
            made=made,
            routers=routers,
            is_local=is_local,
            is_library=is_library,
            is_client=is_local or is_library or bool(_CLIENT_NAME.search(receiver.name)),
        )

    def _method(self, call: Lazy, name: str) -> str:
        """The request's HTTP method, or "" if that is not known."""
        comes_first = bool(frameworks.SENDERS[name])  # as in `request("GET", url)`
        if not comes_first and name != "open":
            return name.upper().removesuffix("_CONNECT")
        given = call.argument(0 if comes_first else None, "method")
        if not given.expression:
            return "GET"
        method, *others = {one.text.upper() for one in self._code.texts(given)}
        return "" if others or GAP in method else method

    def _served_by(self, client: Made, depth: int = 0) -> Iterator[str]:
        """The application in `TestClient(app)`, `app.test_client()` or a transport."""
        if client.name == "test_client":
            given = client.call.receiver
        elif client.name.endswith(("Client", "Transport", "App")):
            given = client.argument(0, "app", "transport")
        else:
            return
        for value in self._code.values(given):
            if isinstance(value, Made) and (name := router_name(value)):
                yield name
            elif isinstance(value, Made) and not depth:
                yield from self._served_by(value, depth + 1)

    def inherited(self, cls: str) -> Iterator[tuple[str, Request]]:
        """What the tests of a class's bases send when they run as its own, each with its test."""
        index = self._code.index
        for test in index.methods(cls).values() if index.bases(cls)[0] else ():
            if index.parent(test) != cls and index.scope(test).flags & ir.TEST:
                yield from ((test, one) for one in self.added_by(SketchFrame(test, receiver=cls)))


def _is_from_client_library(value: Value) -> bool:
    if isinstance(value, Outside):
        return f"{value.name}.".startswith(frameworks.CLIENT_MODULES)
    return isinstance(value, Made) and value.origin.startswith(frameworks.CLIENT_MODULES)


def _targets(urls: list[str], base: str, is_local: bool) -> Iterator[str]:
    """Those that look like URLs, without their queries. A test client ignores the host."""
    for given in urls:
        url = given if "://" in given or NAMED in given else joined(base, given)
        if _URL.match(url) or (is_local and "/" in url):
            url = re.sub(r"^\w+://[^/]*", "", url) if is_local else url
            yield url.partition("?")[0]


def _is_open(call: sketch.Expression) -> bool:
    """Whether it may send a request to a URL that its function's caller decides."""
    name, first = last_name(call), next(iter(call[2]), None)
    is_written_out = "/" in (sketch.literal(first) or "")
    return not is_written_out and (name in frameworks.SENDING or bool(_SENDS.search(name)))
