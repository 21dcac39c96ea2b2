"""The service's chore of capturing what the hooks queued."""

from __future__ import annotations

import json
import logging
import os
import time
from dataclasses import asdict
from pathlib import Path

from repobrain.integrations import queue
from repobrain.model.errors import EngineError, RepoBrainError
from repobrain.model.ports import Endpoint, Json
from repobrain.service.runtime import Runtime
from repobrain.system import credentials
from repobrain.system.home import Home
from repobrain.system.settings import Settings

_RETRY_SECONDS = 30
_GIVE_UP_SECONDS = 7 * 86400
# A tool may write the last lines of its transcript after its hook has run.
_SECOND_LOOK_SECONDS = 2
_log = logging.getLogger("repobrain")


def drain(runtime: Runtime) -> bool:
    """A job's modification time says when it is next due."""
    worked = False
    for path in queue.waiting(runtime.home):
        if path.stat().st_mtime > time.time():
            continue
        delay = 0
        try:
            job = json.loads(path.read_bytes())
            age = time.time() - job["arguments"]["said_at"]
            delay = _SECOND_LOOK_SECONDS * bool(
                job["arguments"]["path"] and age < _SECOND_LOOK_SECONDS
            )
            _capture(runtime, job)
            worked = True
        except EngineError as error:
            _log.warning("capture is postponed: %s", error.cause)
            delay = _RETRY_SECONDS * (age < _GIVE_UP_SECONDS)
        except (RepoBrainError, ValueError, LookupError, TypeError) as error:
            _log.warning("a conversation was not captured: %s", error)
        finally:
            _put_off(path, delay)
    return worked


def _put_off(path: Path, seconds: float) -> None:
    if seconds:
        os.utime(path, (time.time() + seconds,) * 2)
    else:
        path.unlink(missing_ok=True)


def _capture(runtime: Runtime, job: Json) -> None:
    request = {
        "tool": "capture",
        "arguments": job["arguments"],
        "folder": job["folder"],
        "repo": "",
        "origin": {"tool": job["tool"], "session": job["session"]},
        "fallback": False,
        "settings": asdict(_settings(runtime.home, job)),
    }
    for notice in runtime.call(request, lambda event: None)["notices"]:
        _log.warning("%s", notice)


def _settings(home: Home, job: Json) -> Settings:
    """The hook's choices, with the secrets that this process has for those same addresses."""
    url, own_url = job["db_url"], os.environ.get("REPOBRAIN_DB_URL", "").strip()
    url = own_url if url == queue.without_password(own_url) else url
    model = credentials.model_endpoint(home)
    if job["model_url"]:
        known = model if model and model.url == job["model_url"] else Endpoint("", "default")
        model = Endpoint(job["model_url"], job["model"] or known.model, known.key)
    return Settings(url, credentials.database_password(url) if url else "", model)
