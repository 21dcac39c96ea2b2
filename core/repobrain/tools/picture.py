"""The window's tools."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from repobrain.agent.ask import episodes
from repobrain.graph.context import Context
from repobrain.model.results import pictures as results
from repobrain.model.results.common import Result
from repobrain.queries.reading import current_reader
from repobrain.tools.tool import Input, Nothing, tool
from repobrain.views import pictures
from repobrain.views.overview import PARTS


class Start(Input):
    target: str = ""


class One(Input):
    id: str


class Around(One):
    limit: Annotated[int | None, Field(ge=2, le=2000)] = None


class Described(One):
    opened: list[str] = Field(default=[])  # the titles of the sections to list whole


class SourceOf(One):
    whole: bool = False


class Watched(Input):
    working: bool = False  # also give `work`, which takes a look at the files
    follow: bool = False  # catch up, and have the service watch the checkout


class Folder(Input):
    folder: str = "."
    limit: Annotated[int, Field(ge=1, le=500)] = PARTS


class Session(Input):
    session: str


class Several(Input):
    ids: list[str]


class Words(Input):
    text: str
    by_name: bool = False  # only that, which is quick


@tool(results.PICTURE_START)
def picture_start(context: Context, arguments: Start) -> results.WindowStart:
    """The project that `view` means, brought up to date, and the node that a target names."""
    return pictures.start(context, arguments.target)


@tool(results.PICTURE_STATE, viewer=True)
def picture_state(context: Context, arguments: Watched) -> results.State:
    """A revision that changes whenever the project's graph or memory does."""
    return pictures.state(context, working=arguments.working, follow=arguments.follow)


@tool(results.PICTURE_NEWS, viewer=True)
def picture_news(context: Context, arguments: Nothing) -> results.News:
    """The newest memories, and when each was said."""
    return pictures.news(context)


@tool(results.PICTURE_OVERVIEW, viewer=True)
def picture_overview(context: Context, arguments: Folder) -> results.ProjectMap:
    """The map of the project or a folder: its parts and the latest decisions, in columns."""
    return pictures.overview(context, arguments.folder, arguments.limit)


@tool(results.PICTURE_AROUND, viewer=True)
def picture_around(context: Context, arguments: Around) -> results.Picture:
    """A node and its nearest neighbours, or as many of them as `limit`."""
    return pictures.around(context, arguments.id, arguments.limit)


@tool(results.PICTURE_NODES, viewer=True)
def picture_nodes(context: Context, arguments: Several) -> results.Picture:
    """Those of the nodes that exist, and the edges between them."""
    return pictures.of_nodes(context, arguments.ids)


@tool(results.PICTURE_DETAIL, viewer=True)
def picture_detail(context: Context, arguments: Described) -> results.Detail:
    """One node's text, link and lists of neighbours."""
    return pictures.detail(context, arguments.id, arguments.opened)


@tool(results.PICTURE_FIND, viewer=True)
def picture_find(context: Context, arguments: Words) -> results.FoundCards:
    """Nodes for what is typed so far: targets, parts of names, full text and memories."""
    return pictures.find(context, arguments.text, by_name=arguments.by_name)


@tool(results.PICTURE_COLOURING, viewer=True)
def picture_colouring(context: Context, arguments: Folder) -> results.Colouring:
    """Who knows each part of a map and how lately it changed, and the functions at its heart."""
    return pictures.colouring(context, arguments.folder, arguments.limit)


@tool(results.PICTURE_DECISIONS, viewer=True)
def picture_decisions(context: Context, arguments: Nothing) -> results.Timeline:
    """All memories and recorded decisions, the newest first."""
    return pictures.timeline(context)


@tool(results.PICTURE_CHANGE, viewer=True)
def picture_change(context: Context, arguments: Nothing) -> results.Change:
    """The uncommitted work, and what it breaks, reaches and touches."""
    return pictures.change(context)


@tool(results.PICTURE_SOURCE, viewer=True)
def picture_source(context: Context, arguments: SourceOf) -> results.SourceListing:
    """A node's first lines or its whole file, highlighted."""
    return pictures.source(context, arguments.id, whole=arguments.whole)


@tool(results.PICTURE_BLAME, viewer=True)
def picture_blame(context: Context, arguments: One) -> results.Authorship:
    """The commit that last changed each line of the file around a node."""
    return pictures.blame(context, arguments.id)


class Report(Session):
    title: str
    ids: list[str]


@tool(results.PICTURE_REPORT, writes=True, viewer=True)
def picture_report(context: Context, arguments: Report) -> Result:
    """Keep a pasted report's first line and its code, so that a follow-up is about those."""
    reader = current_reader(context)
    used = reader.nodes(arguments.ids)
    answer = "\n".join(["The likely code:", *(f"- `{node['label']}`" for node in used)])
    episodes.record(context, reader, arguments.session, (arguments.title, answer), used)
    return {}


@tool(results.PICTURE_CONVERSATION, viewer=True)
def picture_conversation(context: Context, arguments: Session) -> results.EarlierTurns:
    """The questions and answers of a session, the oldest first."""
    return pictures.conversation(context, arguments.session)
