"""`repobrain hook`, which runs without the command-line framework."""

from __future__ import annotations

import json
import os
import signal
import sys
import time
from contextlib import suppress

# Long enough for the service to start, which only the digest waits for.
_MOST_SECONDS = 6
_INPUT_SECONDS = 1
_LARGEST_PAYLOAD = 32 << 20
_LONGEST_LOG = 1 << 18


def run_hook() -> None:
    """Reads the payload on stdin. Never raises."""
    try:
        signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
        signal.alarm(_INPUT_SECONDS)
        payload = _payload()
        signal.alarm(_MOST_SECONDS)
        if isinstance(payload, dict):
            from repobrain.integrations.hook import respond
            from repobrain.system.home import Home

            if output := respond(Home.from_environment(), payload):
                with open(sys.stdout.fileno(), "w", closefd=False) as stdout:
                    print(output, file=stdout)
    except BaseException as error:
        with suppress(Exception):
            _log(error)


def _payload() -> object:
    """Does not wait for the end of the input, which some callers leave open."""
    content = b""
    while len(content) < _LARGEST_PAYLOAD and (chunk := os.read(0, 1 << 20)):
        content += chunk
        if chunk.rstrip().endswith(b"}"):
            with suppress(ValueError):
                return json.loads(content.decode("utf-8-sig", errors="replace"))
    return None


def _log(error: BaseException) -> None:
    from repobrain.system.home import Home

    path = Home.from_environment().folder("logs") / "hook.log"
    path.touch(mode=0o600)
    with path.open("a" if path.stat().st_size < _LONGEST_LOG else "w") as log:
        print(time.strftime("%Y-%m-%d %H:%M:%S"), repr(error)[:500], file=log)
