"""The viewer's tools. After `picture_start` they show the graph as it stands, and never ingest.

A picture is `nodes` (id, kind, label, detail) and `edges` (source, type, target).
"""

from __future__ import annotations

import threading
from typing import Annotated

from pydantic import Field

from repobrain.analysis.languages import conventions_of
from repobrain.graph.context import Context
from repobrain.graph.schema import Meta, read_meta
from repobrain.model.errors import TargetError
from repobrain.model.ports import Json
from repobrain.queries.reader import Reader
from repobrain.queries.reading import current_reader, target_named
from repobrain.tools.housekeeping import Nothing
from repobrain.tools.memory import memory_revision
from repobrain.tools.tool import Input, Tool, tool
from repobrain.views.around import neighbourhood
from repobrain.views.cards import cards, edges_between, latest_reviews
from repobrain.views.detail import detail
from repobrain.views.find import find
from repobrain.views.memories import MemoryLayer, is_memory_node, section
from repobrain.views.overview import overview

_NO_GRAPH = Meta("", "", "", False, False, "", 0, [])
_MEMORIES_DRAWN = 4
_BEFORE_MEMORIES = 3  # search results

# Checkout id -> its graph's generation, and the overview of that.
_overviews: dict[str, tuple[str, Json]] = {}
_overview_guard = threading.Lock()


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


@tool("picture_start")
def picture_start(context: Context, arguments: Start) -> Json:
    """The project that `view` means, brought up to date, and the node that a target names."""
    reader = current_reader(context)
    focus = MemoryLayer(context, reader).named(arguments.target)
    focus = focus or next((card["id"] for card in cards(reader, [arguments.target])), "")
    if arguments.target and not focus:
        focus = target_named(context, reader, arguments.target).node["id"]
    return {"project": reader.checkout.id, "name": reader.checkout.name, "focus": focus}


@tool("picture_state")
def picture_state(context: Context, arguments: Nothing) -> Json:
    """A revision that changes whenever the project's graph or memory does."""
    reader = _reader(context)
    checkout = reader.checkout
    revision = (
        f"{reader.meta.generation} {memory_revision(context, checkout)} {latest_reviews(reader)}"
    )
    return {
        "id": checkout.id,
        "name": checkout.name,
        "path": str(checkout.root),
        "revision": revision,
    }


@tool("picture_news")
def picture_news(context: Context, arguments: Nothing) -> Json:
    """The newest memories, and when each was said."""
    newest = MemoryLayer(context, _reader(context)).newest(_MEMORIES_DRAWN)
    return {"memories": [{"id": memory.id, "said_at": memory.said_at} for memory in newest]}


@tool("picture_overview")
def picture_overview(context: Context, arguments: Nothing) -> Json:
    """People, modules, critical functions and decisions, in columns."""
    reader = _reader(context)
    generation = reader.meta.generation
    with _overview_guard:
        known, picture = _overviews.get(reader.checkout.id, (None, {}))
        if known != generation or not generation:
            picture = overview(reader)
            _overviews[reader.checkout.id] = generation, picture
    picture = MemoryLayer(context, reader).with_decisions(picture)
    if reviews := latest_reviews(reader):
        picture["nodes"] += cards(reader, reviews)
        picture["columns"].append({"title": "Reviews", "layer": "intent", "ids": reviews})
    return picture


@tool("picture_around")
def picture_around(context: Context, arguments: Around) -> Json:
    """A node and its nearest neighbours, or as many of them as `limit`."""
    reader = _reader(context)
    layer = MemoryLayer(context, reader)
    if is_memory_node(arguments.id):
        return {"focus": arguments.id, **_picture_of(context, reader, layer.around(arguments.id))}
    if not cards(reader, [arguments.id]):
        return {"nodes": [], "edges": []}
    about = [card["id"] for card in layer.about(arguments.id)[:_MEMORIES_DRAWN]]
    return layer.added_to(neighbourhood(reader, arguments.id, arguments.limit), about)


@tool("picture_nodes")
def picture_nodes(context: Context, arguments: Several) -> Json:
    """Those of the nodes that exist, and the edges between them."""
    return _picture_of(context, _reader(context), arguments.ids)


@tool("picture_detail")
def picture_detail(context: Context, arguments: One) -> Json:
    """One node's text, link and lists of neighbours."""
    reader = _reader(context)
    layer = MemoryLayer(context, reader)
    described = None
    if is_memory_node(arguments.id):
        described = layer.detail(arguments.id)
    elif found := cards(reader, [arguments.id]):
        described = detail(reader, found[0])
        if about := layer.about(arguments.id):
            described["sections"].insert(0, section("Memories", about))
    if described is None:
        raise TargetError("This is no longer in the graph.")
    return described


@tool("picture_find")
def picture_find(context: Context, arguments: Words) -> Json:
    """Nodes for what is typed so far: targets, the starts of names, full text and memories."""
    reader = _reader(context)
    found = find(reader, arguments.text) if reader.meta.generation else []
    found[_BEFORE_MEMORIES:_BEFORE_MEMORIES] = MemoryLayer(context, reader).find(arguments.text)
    return {"nodes": found}


def _reader(context: Context) -> Reader:
    graph = context.code_graph(context.checkout)
    return Reader(graph, read_meta(graph) or _NO_GRAPH, context.checkout, conventions_of)


def _picture_of(context: Context, reader: Reader, ids: list[str]) -> Json:
    nodes = cards(reader, ids)
    picture = {"nodes": nodes, "edges": edges_between(reader, [node["id"] for node in nodes])}
    return MemoryLayer(context, reader).added_to(picture, ids)


TOOLS: tuple[Tool, ...] = (
    *(picture_start, picture_state, picture_news, picture_overview, picture_around),
    *(picture_nodes, picture_detail, picture_find),
)
