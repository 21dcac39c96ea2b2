"""Memories, for people."""

from __future__ import annotations

from repobrain.cli.terminal import Terminal
from repobrain.model.ports import Json


def render_memories(terminal: Terminal, memories: list[Json]) -> None:
    pass
