"""Each picture that the window asks for: the code graph's part, with memory laid over it.

After `start` they show the graph as it stands. `change` and `source` bring it up to date.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from repobrain.analysis.languages import conventions_of
from repobrain.graph.context import Context
from repobrain.graph.schema import Meta, read_meta
from repobrain.memory.operations import memory_revision
from repobrain.memory.shelf import shelf_of
from repobrain.model.errors import GitError, TargetError
from repobrain.model.ids import kind_of, path_of
from repobrain.model.results import pictures as results
from repobrain.model.results.pictures import (
    Detail,
    FoundCards,
    News,
    Picture,
    ProjectMap,
    State,
    WindowStart,
)
from repobrain.queries.reader import Reader
from repobrain.queries.reading import current_reader, target_named
from repobrain.queries.snapshot import derived
from repobrain.queries.stamps import tree_of
from repobrain.queries.structure.tree import ROOT
from repobrain.system import git
from repobrain.views import workspace
from repobrain.views.around import neighbourhood
from repobrain.views.cards import (
    CODE_KINDS,
    DRAWN_KINDS,
    cards,
    edges_between,
    folder_id,
    gone_card,
    latest_reviews,
)
from repobrain.views.change import LISTED, change_picture
from repobrain.views.conversation import StoredTurn, conversations, turns
from repobrain.views.decisions import statements, telling_replacement
from repobrain.views.departed import successor
from repobrain.views.detail import code_detail
from repobrain.views.find import matching_cards
from repobrain.views.memories import MemoryLayer, is_memory_node, section
from repobrain.views.overview import code_overview, engine
from repobrain.views.source import listing, stretches
from repobrain.views.upkeep import upkeep
from repobrain.workspace.impact import impact_of_diff
from repobrain.workspace.targets import located, members_of, with_change

_NO_GRAPH = Meta("", "", "", False, False, "", 0, [])
_MEMORIES_DRAWN = 4
_DECISIONS_DRAWN = 4  # on the map
_BEFORE_MEMORIES, _BEFORE_OTHERS = 3, 5  # search results

Drawn = TypeVar("Drawn")


class ByFolder(Generic[Drawn]):
    """One kind of picture, of each folder that was opened. A second asker waits for the first."""

    def __init__(self, draw: Callable[[Reader, str, int], Drawn]) -> None:
        self._draw, self._guard = draw, threading.Lock()
        self._drawn: dict[tuple[str, int], Drawn] = {}

    def of(self, reader: Reader, folder: str, limit: int) -> Drawn:
        with self._guard:
            if (folder, limit) not in self._drawn:
                self._drawn[folder, limit] = self._draw(reader, folder, limit)
            return self._drawn[folder, limit]


def start(context: Context, target: str) -> WindowStart:
    if (whole := context.chosen_workspace) and not target:
        return WindowStart(project=whole.id, name=whole.name, focus="", kinds=DRAWN_KINDS)
    if whole:
        context, target = located(context, target)
    reader = current_reader(context)
    focus = MemoryLayer(context, reader).named(target)
    focus = focus or next((card["id"] for card in cards(reader, [target])), "")
    if target and not focus:
        focus = target_named(context, reader, target).node["id"]
    checkout = reader.checkout
    return WindowStart(project=checkout.id, name=checkout.name, focus=focus, kinds=DRAWN_KINDS)


def state(context: Context, *, working: bool, follow: bool = False) -> State:
    checkout, whole = context.checkout, context.chosen_workspace
    missing = not checkout.root.is_dir()
    reader = _current(context) if follow and not missing else _reader(context)
    roots = whole.roots if whole else (checkout.root,)
    edits = [_edits(context, root) for root in roots if working and root.is_dir()]
    code = workspace.revision(context, whole) if whole else reader.meta.generation
    # Sharing a memory writes a file, and changes neither the graph nor the store.
    memory = f"{memory_revision(context, checkout)} {len(shelf_of(checkout.root).by_id)}"
    return {
        "id": checkout.id,
        "name": checkout.name,
        "path": str(checkout.root),
        "revision": f"{code} {memory} {latest_reviews(reader)}",
        "work": " ".join([memory, *edits]) if working else "",
        "missing": missing,
    }


def _edits(context: Context, root: Path) -> str:
    """Changes with each save of any file."""
    tree = tree_of(context.home, root)
    return f"{tree.stamp} {tree.text_stamp}"


def news(context: Context) -> News:
    layer = MemoryLayer(context, _reader(context))
    return {
        "memories": [
            {"id": each.id, "said_at": each.said_at, "replaces": layer.replaced_by(each.id)}
            for each in layer.newest(_MEMORIES_DRAWN)
        ]
    }


def overview(context: Context, folder: str, limit: int) -> ProjectMap:
    if whole := context.chosen_workspace:
        return workspace.workspace_map(context, whole)
    reader = _reader(context)
    now, moved = (folder_id(ROOT), "") if folder == ROOT else _followed(reader, folder_id(folder))
    code, layer = _map(reader, path_of(now) if now else folder, limit), MemoryLayer(context, reader)
    if folder != ROOT:
        return code | {"moved": moved}
    said, recorded = layer.decisions(code["nodes"]), telling_replacement(reader)
    recorded = recorded if len(said) + len(recorded) <= _DECISIONS_DRAWN else []
    picture, reviews = layer.added_to(code, said), latest_reviews(reader)
    columns = code["columns"] + [
        {"title": "Decisions", "layer": "memory", "ids": said + recorded},
        {"title": "Reviews", "layer": "intent", "ids": reviews},
    ]
    return code | {
        "nodes": picture["nodes"] + cards(reader, recorded + reviews),
        "edges": picture["edges"] + edges_between(reader, recorded),
        "columns": [column for column in columns if column["ids"]],
    }


def colouring(context: Context, folder: str, limit: int) -> results.Colouring:
    if whole := context.chosen_workspace:
        return workspace.colouring(context, whole)
    reader = _reader(context)
    folder = path_of(_followed(reader, folder_id(folder))[0] or folder_id(folder))
    return _colourings(reader).of(reader, folder, limit).copy()


def timeline(context: Context) -> results.Timeline:
    return {"statements": statements(context, _reader(context))}


def change(context: Context) -> results.Change:
    own = with_change(context, "HEAD")
    if not git.commit_named(own.checkout.root, "HEAD"):
        raise GitError("There is no commit here to compare your files with.", "Commit once first.")
    impact = impact_of_diff(own, "HEAD", LISTED)
    projects = {str(each.root): each.id for each in context.catalog.checkouts()}
    drawn = change_picture(_reader(own), impact, projects)
    return drawn | {"project": own.checkout.id} if own is not context else drawn


def source(context: Context, node_id: str, *, whole: bool) -> results.SourceListing:
    """The file is read as it is now, so its lines must be those of a graph that has caught up."""
    reader = _current(context)
    return listing(reader, _followed(reader, node_id)[0] or node_id, whole=whole)


def blame(context: Context, node_id: str) -> results.Authorship:
    reader = _reader(context)
    return {"stretches": stretches(reader, _followed(reader, node_id)[0] or node_id)}


def conversation(context: Context, session: str) -> results.EarlierTurns:
    shown = [_turn(context.about(each.checkout), each) for each in turns(context, session)]
    return {"turns": shown, "conversations": conversations(context)}


def _turn(context: Context, turn: StoredTurn) -> results.Turn:
    reader = _reader(context)
    named = {node["id"]: node["label"] for node in reader.nodes(turn.used)}
    remembered = MemoryLayer(context, reader).cards(filter(is_memory_node, turn.used))
    found = (*cards(reader, turn.used), *remembered)
    return {
        "question": turn.question,
        "answer": turn.answer,
        "citations": [{**card, "text": named.get(card["id"], card["label"])} for card in found],
        "steps": turn.steps,
        "project": turn.checkout.id,
    }


def around(context: Context, node_id: str, limit: int | None) -> Picture:
    reader = _reader(context)
    layer = MemoryLayer(context, reader)
    if is_memory_node(node_id):
        return of_nodes(context, layer.around(node_id)) | {"focus": node_id}
    node_id, moved = _followed(reader, node_id)
    if not node_id:
        return {"nodes": [], "edges": []}
    about = [card["id"] for card in layer.about(node_id)[:_MEMORIES_DRAWN]]
    return layer.added_to(neighbourhood(reader, node_id, limit), about) | {"moved": moved}


def of_nodes(context: Context, ids: list[str]) -> Picture:
    reader = _reader(context)
    nodes = cards(reader, ids)
    edges = edges_between(reader, [node["id"] for node in nodes])
    return MemoryLayer(context, reader).added_to({"nodes": nodes, "edges": edges}, ids)


def detail(context: Context, node_id: str, opened: Sequence[str]) -> Detail:
    reader = _reader(context)
    layer = MemoryLayer(context, reader)
    described: Detail | None = None
    if is_memory_node(node_id):
        described = layer.detail(node_id)
    elif workspace.is_workspace_node(node_id) and (members := members_of(context)):
        described = workspace.detail(members, node_id, opened)
    elif (found := _followed(reader, node_id))[0]:
        now, moved = found
        described = code_detail(reader, cards(reader, [now])[0], opened)
        described["facts"] += [moved] if moved else []
        if about := layer.about(now):
            described["sections"].insert(0, section("Memories", about))
    elif kind_of(node_id) in CODE_KINDS:
        card = gone_card(node_id)
        facts = [card["detail"], "It is no longer in this checkout."]
        described = {"node": card, "title": card["label"], "facts": facts, "sections": []}
    if described is None:
        raise TargetError("This is no longer in the graph.")
    return described


def find(context: Context, text: str, *, by_name: bool) -> FoundCards:
    reader = _reader(context)
    found = matching_cards(reader, text, by_name=by_name) if reader.meta.generation else []
    if not by_name:
        found[_BEFORE_MEMORIES:_BEFORE_MEMORIES] = MemoryLayer(context, reader).find(text)
    if context.workspaces and (members := members_of(context)):
        others = workspace.found_in_others(members, text, by_name=by_name)
        found[_BEFORE_OTHERS:_BEFORE_OTHERS] = others[: _BEFORE_OTHERS if found else None]
    return {"nodes": found}


def _followed(reader: Reader, node_id: str) -> tuple[str, str]:
    """The node's id today, or "" if it is gone, and a sentence if that is another."""
    if cards(reader, [node_id]):
        return node_id, ""
    if not (now := successor(reader, node_id)):
        return "", ""
    return now, f"{node_id.partition(':')[2]} is now {now.partition(':')[2]}."


def _map(reader: Reader, folder: str, limit: int) -> ProjectMap:
    return _maps(reader).of(reader, folder, limit)


def _colouring(reader: Reader, folder: str, limit: int) -> results.Colouring:
    ids = (node["id"] for node in _map(reader, folder, limit)["nodes"])
    return {"parts": {i: upkeep(reader, i) for i in ids}, "engine": engine(reader, folder)}


@derived
def _maps(reader: Reader, earlier: object) -> ByFolder[ProjectMap]:
    return ByFolder(code_overview)


@derived
def _colourings(reader: Reader, earlier: object) -> ByFolder[results.Colouring]:
    return ByFolder(_colouring)


def _current(context: Context) -> Reader:
    """A project that has only memories is not ingested for a picture's sake."""
    stored = _reader(context)
    return current_reader(context, context.checkout) if stored.meta.generation else stored


def _reader(context: Context) -> Reader:
    graph = context.code_graph(context.checkout)
    return Reader(
        context.home, graph, read_meta(graph) or _NO_GRAPH, context.checkout, conventions_of
    )
