"""The service's chore of capturing what the hooks queued."""

from __future__ import annotations

import json
import logging
import os
import time
from pathlib import Path

from repobrain.integrations import queue
from repobrain.model.errors import EngineError, RepoBrainError
from repobrain.model.ports import Json
from repobrain.service.runtime import Runtime
from repobrain.system import environment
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
            if job["arguments"]["path"] and age < _SECOND_LOOK_SECONDS:
                delay = _SECOND_LOOK_SECONDS
            secrets = runtime.secrets.marked(job.get("withheld", {}))
            missing = job.get("withheld", {}).keys() - secrets.keys()
            if missing and age < _SECOND_LOOK_SECONDS:  # the hook shows them after it has queued
                delay = _SECOND_LOOK_SECONDS
                continue
            _capture(runtime, job, _variables(job) | secrets, missing)
            worked = True
        except EngineError as error:
            _log.warning("capture is postponed: %s", error.cause)
            delay = _RETRY_SECONDS if age < _GIVE_UP_SECONDS else 0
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


def _capture(runtime: Runtime, job: Json, variables: dict[str, str], missing: set[str]) -> None:
    """With the hook's settings alone. `missing` names its secrets that are no longer known."""
    # Without its key or its proxy's password, a model is not asked: the rules capture.
    with_model = all(name.startswith("REPOBRAIN_DB_") for name in missing)
    with environment.of_client(variables):
        settings = Settings.from_environment(runtime.home, with_model=with_model)
    request = {
        "tool": "capture",
        "arguments": job["arguments"],
        "folder": job["folder"],
        "repo": "",
        "origin": {"tool": job["tool"], "session": job["session"]},
        "fallback": False,
        "attended": False,
        "settings": settings.as_json(),
        "environment": variables,
    }
    for notice in runtime.call(request, lambda event: None)["notices"]:
        _log.warning("%s", notice)


def _variables(job: Json) -> dict[str, str]:
    if "environment" in job:
        return dict(job["environment"])
    # Queued by a version that recorded only these.
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": os.environ.get("HOME", ""),
        "REPOBRAIN_DB_URL": job["db_url"],
        "REPOBRAIN_LLM_URL": job["model_url"],
        "REPOBRAIN_LLM_MODEL": job["model"],
    }
