"""Each picture that the window asks for: the code graph's part, with memory laid over it.

After `start` they show the graph as it stands, and never ingest.
"""

from __future__ import annotations

import threading

from repobrain.analysis.languages import conventions_of
from repobrain.graph.context import Context
from repobrain.graph.schema import Meta, read_meta
from repobrain.memory.operations import memory_revision
from repobrain.model.errors import TargetError
from repobrain.model.results.pictures import Detail, Found, News, Overview, Picture, Start, State
from repobrain.queries.reader import Reader
from repobrain.queries.reading import current_reader, target_named
from repobrain.views.around import neighbourhood
from repobrain.views.cards import DRAWN_KINDS, cards, edges_between, latest_reviews
from repobrain.views.detail import code_detail
from repobrain.views.find import matching_cards
from repobrain.views.memories import MemoryLayer, is_memory_node, section
from repobrain.views.overview import code_overview

_NO_GRAPH = Meta("", "", "", False, False, "", 0, [])
_MEMORIES_DRAWN = 4
_BEFORE_MEMORIES = 3  # search results

# Checkout id -> its graph's generation, and the overview of that.
_overviews: dict[str, tuple[str, Overview]] = {}
_overview_guard = threading.Lock()


def start(context: Context, target: str) -> Start:
    reader = current_reader(context)
    focus = MemoryLayer(context, reader).named(target)
    focus = focus or next((card["id"] for card in cards(reader, [target])), "")
    if target and not focus:
        focus = target_named(context, reader, target).node["id"]
    checkout = reader.checkout
    return Start(project=checkout.id, name=checkout.name, focus=focus, kinds=DRAWN_KINDS)


def state(context: Context) -> State:
    reader, checkout = _reader(context), context.checkout
    parts = (reader.meta.generation, memory_revision(context, checkout), latest_reviews(reader))
    revision = " ".join(map(str, parts))
    return State(id=checkout.id, name=checkout.name, path=str(checkout.root), revision=revision)


def news(context: Context) -> News:
    newest = MemoryLayer(context, _reader(context)).newest(_MEMORIES_DRAWN)
    return {"memories": [{"id": memory.id, "said_at": memory.said_at} for memory in newest]}


def overview(context: Context) -> Overview:
    reader = _reader(context)
    generation = reader.meta.generation
    with _overview_guard:
        known = _overviews.get(reader.checkout.id)
        if not known or not generation or known[0] != generation:
            known = _overviews[reader.checkout.id] = generation, code_overview(reader)
    code, layer = known[1], MemoryLayer(context, reader)
    decisions, reviews = layer.decisions(code["nodes"]), latest_reviews(reader)
    picture = layer.added_to(code, decisions)
    columns = code["columns"] + [
        {"title": "Decisions", "layer": "memory", "ids": decisions},
        {"title": "Reviews", "layer": "intent", "ids": reviews},
    ]
    return {
        "nodes": picture["nodes"] + cards(reader, reviews),
        "edges": picture["edges"],
        "columns": [column for column in columns if column["ids"]],
        "counts": code["counts"],
    }


def around(context: Context, node_id: str, limit: int | None) -> Picture:
    reader = _reader(context)
    layer = MemoryLayer(context, reader)
    if is_memory_node(node_id):
        return of_nodes(context, layer.around(node_id)) | {"focus": node_id}
    if not cards(reader, [node_id]):
        return {"nodes": [], "edges": []}
    about = [card["id"] for card in layer.about(node_id)[:_MEMORIES_DRAWN]]
    return layer.added_to(neighbourhood(reader, node_id, limit), about)


def of_nodes(context: Context, ids: list[str]) -> Picture:
    reader = _reader(context)
    nodes = cards(reader, ids)
    edges = edges_between(reader, [node["id"] for node in nodes])
    return MemoryLayer(context, reader).added_to({"nodes": nodes, "edges": edges}, ids)


def detail(context: Context, node_id: str) -> Detail:
    reader = _reader(context)
    layer = MemoryLayer(context, reader)
    described = None
    if is_memory_node(node_id):
        described = layer.detail(node_id)
    elif found := cards(reader, [node_id]):
        described = code_detail(reader, found[0])
        if about := layer.about(node_id):
            described["sections"].insert(0, section("Memories", about))
    if described is None:
        raise TargetError("This is no longer in the graph.")
    return described


def find(context: Context, text: str) -> Found:
    reader = _reader(context)
    found = matching_cards(reader, text) if reader.meta.generation else []
    found[_BEFORE_MEMORIES:_BEFORE_MEMORIES] = MemoryLayer(context, reader).find(text)
    return {"nodes": found}


def _reader(context: Context) -> Reader:
    graph = context.code_graph(context.checkout)
    return Reader(
        context.home, graph, read_meta(graph) or _NO_GRAPH, context.checkout, conventions_of
    )
