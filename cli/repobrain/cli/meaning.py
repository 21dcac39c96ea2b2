"""Fetching the embedding model along the way, without letting a failure stop a command."""

from __future__ import annotations

import time

from repobrain.llm import model_files
from repobrain.model.errors import RepoBrainError
from repobrain.system.home import Home

_RETRY_SECONDS = 86400


def ensure_model(home: Home) -> str:
    """Returns what to tell the user: the first failure, and no later one."""
    failed = home.folder("index") / "model-unavailable"
    if model_files.is_off() or model_files.model_folder():
        failed.unlink(missing_ok=True)
        return ""
    was_told = failed.exists()
    if was_told and time.time() - failed.stat().st_mtime < _RETRY_SECONDS:
        return ""
    try:
        model_files.fetch_model()
    except RepoBrainError as error:
        failed.touch(mode=0o600)
        return "" if was_told else f"{error.cause} Words alone are matched. {error.next_step}"
    return ""
