"""The window's tools."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from repobrain.graph.context import Context
from repobrain.model.results import pictures as results
from repobrain.tools.tool import Input, Nothing, tool
from repobrain.views import pictures


class Start(Input):
    target: str = ""


class One(Input):
    id: str


class Around(One):
    limit: Annotated[int | None, Field(ge=2, le=2000)] = None


class Several(Input):
    ids: list[str]


class Words(Input):
    text: str


@tool(results.PICTURE_START)
def picture_start(context: Context, arguments: Start) -> results.Start:
    """The project that `view` means, brought up to date, and the node that a target names."""
    return pictures.start(context, arguments.target)


@tool(results.PICTURE_STATE, viewer=True)
def picture_state(context: Context, arguments: Nothing) -> results.State:
    """A revision that changes whenever the project's graph or memory does."""
    return pictures.state(context)


@tool(results.PICTURE_NEWS, viewer=True)
def picture_news(context: Context, arguments: Nothing) -> results.News:
    """The newest memories, and when each was said."""
    return pictures.news(context)


@tool(results.PICTURE_OVERVIEW, viewer=True)
def picture_overview(context: Context, arguments: Nothing) -> results.Overview:
    """People, modules, critical functions and decisions, in columns."""
    return pictures.overview(context)


@tool(results.PICTURE_AROUND, viewer=True)
def picture_around(context: Context, arguments: Around) -> results.Picture:
    """A node and its nearest neighbours, or as many of them as `limit`."""
    return pictures.around(context, arguments.id, arguments.limit)


@tool(results.PICTURE_NODES, viewer=True)
def picture_nodes(context: Context, arguments: Several) -> results.Picture:
    """Those of the nodes that exist, and the edges between them."""
    return pictures.of_nodes(context, arguments.ids)


@tool(results.PICTURE_DETAIL, viewer=True)
def picture_detail(context: Context, arguments: One) -> results.Detail:
    """One node's text, link and lists of neighbours."""
    return pictures.detail(context, arguments.id)


@tool(results.PICTURE_FIND, viewer=True)
def picture_find(context: Context, arguments: Words) -> results.Found:
    """Nodes for what is typed so far: targets, the starts of names, full text and memories."""
    return pictures.find(context, arguments.text)
