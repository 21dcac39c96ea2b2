"""Every tool, by name."""

from __future__ import annotations

from repobrain.model.results.common import Result
from repobrain.tools import (
    advice,
    agent,
    context,
    housekeeping,
    memory,
    picture,
    questions,
    reasons,
    testing,
    workspaces,
)
from repobrain.tools.tool import Tool

TOOLS: dict[str, Tool[Result]] = {
    tool.name: tool
    for module in (
        context,
        questions,
        reasons,
        agent,
        advice,
        memory,
        picture,
        housekeeping,
        testing,
        workspaces,
    )
    for tool in vars(module).values()
    if isinstance(tool, Tool)
}
