"""`repobrain hook`, which runs without the command-line framework."""

from __future__ import annotations

import gc
import json
import os
import select
import signal
import sys
import time
from contextlib import suppress
from typing import NoReturn

# Long enough for the service to start.
_START_SECONDS = 6
_OTHER_SECONDS = 3
_INPUT_SECONDS = 3  # of silence on stdin
_WHOLE_SECONDS = 9  # with the imports, which a busy machine slows. The tools allow 10
_LARGEST_PAYLOAD = 32 << 20
_LONGEST_LOG = 1 << 18


def run_hook(tool: str = "") -> NoReturn:
    """Reads the payload on stdin, and ends the process with 0 whatever happens."""
    gc.disable()
    output = ""
    try:
        _give_up_after(_WHOLE_SECONDS, "the machine is too busy, or the payload has no end")
        payload = _payload()
        if isinstance(payload, dict):
            from repobrain.integrations.hook import respond
            from repobrain.integrations.hook_payload import Event
            from repobrain.system.home import Home

            event = Event.of(payload, tool)
            seconds = _START_SECONDS if event.moment == "start" else _OTHER_SECONDS
            seconds = min(seconds, max(signal.alarm(0), 1))  # that returns what is left
            output = event.reply("")
            _give_up_after(seconds, f"no answer to {event.origin.tool}'s {event.name[:40]}", output)
            output = respond(Home.from_environment(), event)
    except BaseException as error:
        _log(repr(error))
    _leave(output)


def _leave(output: str) -> NoReturn:
    with suppress(Exception), open(sys.stdout.fileno(), "w", closefd=False) as stdout:
        stdout.write(output and f"{output}\n")
    os._exit(0)  # tidying up would keep the tool waiting


def _give_up_after(seconds: int, reason: str, output: str = "") -> None:
    def leave(*_: object) -> None:
        _log(f"Gave up after {seconds} s: {reason}.")
        _leave(output)

    signal.signal(signal.SIGALRM, leave)
    signal.alarm(seconds)


def _payload() -> object:
    """Does not wait for the end of the input, which some callers leave open."""
    content = b""
    while len(content) < _LARGEST_PAYLOAD and (chunk := _read()):
        content += chunk
        if chunk.rstrip().endswith(b"}"):
            with suppress(ValueError):
                return json.loads(content.decode("utf-8-sig", errors="replace"))
    return None


def _read() -> bytes:
    is_ready, _, _ = select.select([0], [], [], _INPUT_SECONDS)
    if not is_ready:
        raise TimeoutError(f"no payload came in {_INPUT_SECONDS} s")
    return os.read(0, 1 << 20)


def _log(failure: str) -> None:
    with suppress(Exception):
        from repobrain.system.home import Home

        path = Home.from_environment().folder("logs") / "hook.log"
        path.touch(mode=0o600)
        with path.open("a" if path.stat().st_size < _LONGEST_LOG else "w") as log:
            print(time.strftime("%Y-%m-%d %H:%M:%S"), failure[:500], file=log)
