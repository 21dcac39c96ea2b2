"""`repobrain hook`, which runs without the command-line framework."""

from __future__ import annotations


def run_hook() -> None:
    """Reads the payload on stdin. Never raises."""
