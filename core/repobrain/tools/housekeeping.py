"""The tools for the database and its projects."""

from __future__ import annotations

from repobrain.graph.context import Context
from repobrain.model.results import housekeeping as results
from repobrain.model.results.common import Result
from repobrain.queries import projects
from repobrain.tools.tool import Input, Nothing, tool


@tool(results.REPOS, viewer=True)
def repos(context: Context, arguments: Nothing) -> results.Repos:
    """The projects that have a graph or memories, the one ingested last first."""
    return projects.repos(context)


@tool(results.DATABASE)
def database(context: Context, arguments: Nothing) -> results.DatabaseState:
    """Which database this is, and the format of what it holds."""
    return projects.database_state(context)


@tool(results.RESTORE_CATALOG, writes=True)
def restore_catalog(context: Context, arguments: Nothing) -> Result:
    """Tell a new database again which folder belongs to which project."""
    context.catalog.restore()
    return {}


@tool(results.CHECKOUT)
def checkout(context: Context, arguments: Nothing) -> results.AskedCheckout:
    """The checkout that questions from here are about."""
    return projects.asked_checkout(context)


@tool(results.REMOVE_REPO, writes=True)
def remove_repo(context: Context, arguments: Nothing) -> results.RemovedRepo:
    """Remove the chosen checkout's graph, its caches and our clone of it. Memories stay."""
    return projects.remove(context)


class LinkInput(Input):
    name: str


@tool(results.LINK_REPO, writes=True)
def link_repo(context: Context, arguments: LinkInput) -> results.Assignment:
    """Make this checkout share the named project's memory, and bring its own along."""
    return projects.link(context, arguments.name)


@tool(results.SPLIT_REPO, writes=True)
def split_repo(context: Context, arguments: Nothing) -> results.Assignment:
    """Give this checkout a memory of its own, which starts as a copy of the one that it has."""
    return projects.split(context)
