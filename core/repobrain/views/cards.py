"""Nodes and edges as the viewer draws them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Sequence

from repobrain.model.ids import file_id, has_members, kind_of, path_of
from repobrain.model.kinds import KINDS, SYMBOL_KINDS
from repobrain.model.results.common import Node
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.overview import Part
from repobrain.model.results.pictures import Card, DrawnKind, Line
from repobrain.queries.decisions.lookup import decisions_by_id
from repobrain.queries.names import name_node
from repobrain.queries.reader import Reader
from repobrain.queries.targets import target_of
from repobrain.text.wording import counted, shortened

CODE_KINDS = ("folder", "file", *SYMBOL_KINDS)
# The kinds of the code graph, and those that only pictures have.
DRAWN_KINDS = {
    name: DrawnKind(title=title, layer=layer, symbol=name in SYMBOL_KINDS)
    for name, title, layer in (
        ("folder", "Module", "code"),
        *((kind.name, kind.title, kind.layer) for kind in KINDS.values()),
        ("name", "Name", "code"),
        ("member", "Repository", "code"),
        ("link", "Link", "code"),
        ("task", "Review", "intent"),
        ("note", "Review note", "intent"),
        ("memory", "Memory", "memory"),
        ("session", "Session", "memory"),
        ("tool", "Tool", "memory"),
    )
}
_DRAWN_EDGES = (
    "IMPORTS|INHERITS|CALLS|MAY_CALL|AUTHORED|REVIEWED|CONTAINS|FIXES|REFERENCES|OPENED|MENTIONS"
    "|USES|RECORDED_IN"
)
# From the code's end, as one commit may have changed all of a project.
_MODIFIED = (
    "MATCH (n)<-[e:MODIFIED]-(m) WHERE m.id IN $changes "
    "RETURN m.id AS source, type(e) AS type, n.id AS target"
)
_REVIEW_LABELS = {"task": "Task", "note": "Note"}
_NAME = "Every place that spells it"
_LONGEST_LABEL = 200
_LATEST_REVIEWS = 3


def edge(source: str, kind: str, target: str) -> Line:
    return {"source": source, "type": kind, "target": target}


def folder_id(path: str) -> str:
    return f"folder:{path}"


def cards(reader: Reader, ids: Iterable[str]) -> list[Card]:
    """The cards of those nodes that exist, in the order given."""
    wanted = list(dict.fromkeys(ids))
    found = {node["id"]: card_of(node) for node in reader.nodes(wanted)}
    if recorded := [node_id for node_id in found if kind_of(node_id) == "decision"]:
        found |= {each["id"]: decision_card(each) for each in decisions_by_id(reader, recorded)}
    for node_id, title, text in review_texts(reader, wanted):
        label = _label(f"{title}: {text}" if text else f"Review: {title}")
        found[node_id] = {"id": node_id, "kind": kind_of(node_id), "label": label}
    for node_id in wanted:
        if kind_of(node_id) == "folder" and (files := target_of(reader, node_id).ids):
            path = path_of(node_id)
            label, detail = f"{_tail(path)}/", f"{path}/ · {counted(len(files), 'file')} in all"
            found[node_id] = {"id": node_id, "kind": "folder", "label": label, "detail": detail}
        elif kind_of(node_id) == "name" and (name := name_node(reader, node_id.partition(":")[2])):
            found[node_id] = {
                "id": node_id,
                "kind": "name",
                "label": name["label"],
                "detail": _NAME,
            }
    return [found[node_id] for node_id in wanted if node_id in found]


def review_texts(reader: Reader, ids: Sequence[str]) -> Iterator[tuple[str, str, str | None]]:
    """The id, title and text of the reviews and notes among these. Only a note has a text."""
    columns = "n.id AS id, coalesce(n.agent, n.title) AS title, n.text AS text"
    for kind, label in _REVIEW_LABELS.items():
        if wanted := [node_id for node_id in ids if kind_of(node_id) == kind]:
            rows = reader.read(f"MATCH (n:{label}) WHERE n.id IN $ids RETURN {columns}", ids=wanted)
            yield from ((row["id"], row["title"], row["text"]) for row in rows)


def latest_reviews(reader: Reader) -> list[str]:
    query = "MATCH (n:Task) RETURN n.id AS id ORDER BY n.time DESC, id LIMIT $most"
    return [row["id"] for row in reader.read(query, most=_LATEST_REVIEWS)]


def edges_between(reader: Reader, ids: Sequence[str]) -> list[Line]:
    """Stored edges, without those that only repeat what a chain of others says."""
    columns = "WHERE m.id IN $shown RETURN n.id AS source, type(e) AS type, m.id AS target"
    rows = reader.around(ids, f"MATCH (n)-[e:{_DRAWN_EDGES}]->(m) {columns}", shown=ids)
    if changes := [node_id for node_id in ids if kind_of(node_id) in ("pr", "commit")]:
        rows += reader.around(ids, _MODIFIED, changes=changes)
    if any(kind_of(node_id) in _REVIEW_LABELS for node_id in ids):
        for pattern in ("(n:Note)-[e:FOR]->(m)", "(n:Task)-[e:TARGETS]->(m)"):
            rows += reader.read(
                f"MATCH {pattern} WITH n, e, m WHERE n.id IN $shown WITH n, e, m {columns}",
                shown=ids,
            )
    # A changed definition already says which file changed.
    implied = {
        (row["source"], file_id(path_of(row["target"])))
        for row in rows
        if kind_of(row["target"]) in SYMBOL_KINDS
    }
    stored = sorted((row["type"], row["source"], row["target"]) for row in rows)
    return [
        edge(source, kind, target)
        for kind, source, target in stored
        if kind != "MODIFIED" or (source, target) not in implied
    ] + [*containment(reader, ids), *_decided(reader, ids)]


def _decided(reader: Reader, ids: Sequence[str]) -> Iterator[Line]:
    """What the decisions among these replace, and the code that they are about."""
    recorded = [node_id for node_id in ids if kind_of(node_id) == "decision"]
    for each in decisions_by_id(reader, recorded) if recorded else ():
        for old in (old for old in each["supersedes"] if old["id"] in ids):
            reason = (
                f"partly: {old['reason']}".removesuffix(": ") if old["partly"] else old["reason"]
            )
            yield edge(each["id"], "SUPERSEDES", old["id"]) | {"reason": reason}
        yield from (edge(each["id"], "ABOUT", code) for code in each["about"] if code in ids)


def containment(reader: Reader, ids: Sequence[str]) -> list[Line]:
    """An edge to each piece of code from the nearest class, file or folder that is shown."""
    shown = set(ids)
    reader.nodes(node.get("parent", "") for node in reader.nodes(ids))  # at once, not one by one
    nearest = ((next((c for c in containers(reader, i) if c in shown), None), i) for i in ids)
    return [edge(outer, "DEFINES", inner) for outer, inner in nearest if outer]


def containers(reader: Reader, node_id: str) -> Iterator[str]:
    """The classes, the file and the folders around a node, from the inside out."""
    yield from (i for i in reader.ancestors(node_id) if has_members(i))
    yield from places(node_id)


def places(node_id: str) -> Iterator[str]:
    """The file and the folders around a node, from the inside out."""
    kind, path = kind_of(node_id), path_of(node_id)
    if kind in SYMBOL_KINDS:
        yield file_id(path)
    if kind in CODE_KINDS and path != ".":
        while path := posixpath.dirname(path):
            yield folder_id(path)
        yield folder_id(".")


def _tail(path: str) -> str:
    """The end of a path: enough to know it by."""
    folder, name = posixpath.split(path)
    return posixpath.join(posixpath.basename(folder), name)


def _label(text: str) -> str:
    return shortened(text.replace("`", ""), _LONGEST_LABEL)


def decision_card(decision: ShownDecision) -> Card:
    return {
        "id": decision["id"],
        "kind": "decision",
        "label": _label(decision["title"]),
        "detail": " · ".join(filter(None, [decision["date"], decision["author"]])),
        "status": decision["status"],
        "stale": decision["stale"],
        "conflict": bool(decision["conflicts_with"]),
    }


def gone_card(node_id: str) -> Card:
    """Of code that is not in the graph, which its id alone describes."""
    path = path_of(node_id)
    label = node_id.partition("::")[2] or _tail(path)
    return {"id": node_id, "kind": kind_of(node_id), "label": label, "detail": path, "mark": "gone"}


def part_size(part: Part) -> str:
    if part["routes"]:
        return counted(part["routes"], "route")
    return counted(part["files"], "source file") if part["kind"] == "folder" else ""


def card_of(node: Node) -> Card:
    label = node["label"]
    match node["kind"]:
        case "decision":
            label, detail = node["title"], label
        case _ if "line" in node:
            detail = f"{node['path']}:{node['line']}"
        case "file":
            label, detail = _tail(node["path"]), node["path"]
        case "person":
            detail = f"@{node['login']}" if node["login"] else ""
        case "commit":
            label, detail = node["subject"] or label, f"{label} · {node['date']}"
        case _:
            label = f"#{node['number']} {node['title']}" if node["title"] else label
            detail = " · ".join(filter(None, [node.get("state"), node["date"]]))
    return {"id": node["id"], "kind": node["kind"], "label": _label(label), "detail": detail}
