"""The tools that list and dissolve workspaces. Making one is an ingest, and no tool."""

from __future__ import annotations

from pydantic import Field

from repobrain.graph.context import Context
from repobrain.model.results import workspaces as results
from repobrain.tools.tool import Input, Names, Nothing, tool
from repobrain.workspace import grouping


@tool(results.WORKSPACES, viewer=True)
def workspaces(context: Context, arguments: Nothing) -> results.WorkspaceList:
    """The user's workspaces, with their members."""
    return grouping.listing(context)


class Removal(Input):
    name: str
    repos: Names = Field([])


@tool(results.REMOVE_FROM_WORKSPACE, writes=True)
def remove_from_workspace(context: Context, arguments: Removal) -> results.WorkspaceList:
    """Take members out of a workspace, or all of them."""
    return grouping.remove(context, arguments.name, arguments.repos)
