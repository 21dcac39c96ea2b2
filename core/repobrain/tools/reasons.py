"""The tools that give the reasons behind code."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from repobrain.graph.context import Context
from repobrain.model.results import why as results
from repobrain.queries.decisions import questions as recorded
from repobrain.queries.past import why as lines
from repobrain.tools.tool import Input, Limit, tool
from repobrain.workspace.targets import located


class WhyInput(Input):
    target: Annotated[str, Field(description="PATH:LINE, PATH:LINE-LINE, a name or a file.")]
    limit: Limit = results.LIMITS[results.WHY]


@tool(results.WHY, mcp=True, viewer=True, model=("target",), model_limit=3)
def why(context: Context, arguments: WhyInput) -> results.Why:
    """The changes that wrote those very lines, with their reasons. Call it before removing or
    simplifying code that looks odd."""
    return lines.why(*located(context, arguments.target), arguments.limit)


class DecisionsInput(Input):
    text: Annotated[str, Field(description="Only those on this matter.")] = ""
    about: Annotated[str, Field(description="Only those that bind this code.")] = ""
    all: bool = False
    limit: Limit = results.LIMITS[results.DECISIONS]


@tool(results.DECISIONS, mcp=True)
def decisions(context: Context, arguments: DecisionsInput) -> results.Decisions:
    """The repository's decision records, rules and reverts; with `all`, superseded ones too."""
    return recorded.decisions(
        context, arguments.text, arguments.about, arguments.limit, superseded=arguments.all
    )
