"""Every tool, by name."""

from __future__ import annotations

from repobrain.tools import agent, housekeeping, memory, picture, questions
from repobrain.tools.tool import Tool

TOOLS: dict[str, Tool] = {
    tool.name: tool
    for module in (questions, agent, memory, picture, housekeeping)
    for tool in module.TOOLS
}
