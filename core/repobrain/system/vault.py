"""The OS keyring, behind a time limit: a locked one may wait for a person who is not there."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from repobrain.model.errors import RepoBrainError

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

_SERVICE = "repobrain"
SECONDS = 3.0
_MISSING = "This system has no keyring."
_LOCKED = "The keyring is locked or does not answer."

Result = TypeVar("Result")


class KeyringError(RepoBrainError):
    """There is no keyring, or it is locked."""


def read(account: str) -> str:
    return _within(SECONDS, lambda ring: ring.get_password(_SERVICE, account)) or ""


def write(account: str, secret: str, seconds: float = SECONDS) -> None:
    _within(seconds, lambda ring: ring.set_password(_SERVICE, account, secret))


def erase(account: str) -> bool:
    """Whether there was something to erase."""
    found = bool(read(account))
    if found:
        _within(SECONDS, lambda ring: ring.delete_password(_SERVICE, account))
    return found


def _within(seconds: float, action: Callable[[KeyringBackend], Result]) -> Result:
    import keyring

    outcome: queue.SimpleQueue[tuple[Result] | KeyringError] = queue.SimpleQueue()

    def attempt() -> None:
        try:
            chosen = keyring.get_keyring()
            ring = next(filter(_is_safe, getattr(chosen, "backends", [chosen])), None)
            outcome.put((action(ring),) if ring else KeyringError(_MISSING))
        except Exception:  # back ends raise whatever their transport does
            outcome.put(KeyringError(_LOCKED))

    threading.Thread(target=attempt, daemon=True).start()
    try:
        result = outcome.get(timeout=seconds)
    except queue.Empty:
        raise KeyringError(_LOCKED) from None
    if isinstance(result, KeyringError):
        raise result
    return result[0]


def _is_safe(ring: KeyringBackend) -> bool:
    """The keyring library ranks plain files, and back ends that keep nothing, below 1."""
    return bool(ring.priority >= 1)
