"""Tools for picture."""

from __future__ import annotations

from repobrain.tools.tool import Tool

TOOLS: tuple[Tool, ...] = ()
