"""Every tool, by name."""

from __future__ import annotations

from repobrain.tools import housekeeping, memory, picture, questions, source
from repobrain.tools.tool import Tool

TOOLS: dict[str, Tool] = {
    tool.name: tool
    for module in (questions, source, memory, picture, housekeeping)
    for tool in module.TOOLS
}
