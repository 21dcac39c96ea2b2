"""Nodes and edges as the viewer draws them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Sequence

from repobrain.model.ids import file_id, kind_of
from repobrain.model.ports import Json
from repobrain.queries.reader import Reader
from repobrain.text.wording import counted, shortened

_DRAWN_EDGES = (
    "DEFINES|IMPORTS|INHERITS|CALLS|MAY_CALL|AUTHORED|REVIEWED|CONTAINS|MODIFIED|FIXES|REFERENCES"
    "|OPENED|MENTIONS|USES"
)
_REVIEW_LABELS = {"task": "Task", "note": "Note"}
_LONGEST_LABEL = 200
_LATEST_REVIEWS = 3


def edge(source: str, kind: str, target: str, **more: object) -> Json:
    return {"source": source, "type": kind, "target": target, **more}


def folder_id(path: str) -> str:
    return f"folder:{path}"


def cards(reader: Reader, ids: Iterable[str]) -> list[Json]:
    """Those that exist, in the order given."""
    wanted = list(dict.fromkeys(ids))
    found = {node["id"]: _card(node) for node in reader.nodes(wanted)}
    for node in review_nodes(reader, wanted):
        note = f"{node['agent']}: {node['text']}" if "agent" in node else ""
        label = shortened((note or f"Review: {node['title']}").replace("`", ""), _LONGEST_LABEL)
        found[node["id"]] = {"id": node["id"], "kind": kind_of(node["id"]), "label": label}
    for node_id in wanted:
        if kind_of(node_id) == "folder" and (files := files_in(reader, node_id)):
            detail = f"{node_id.partition(':')[2]}/ · {counted(len(files), 'file')}"
            label = f"{_tail(node_id.partition(':')[2])}/"
            found[node_id] = {"id": node_id, "kind": "folder", "label": label, "detail": detail}
    return [found[node_id] for node_id in wanted if node_id in found]


def files_in(reader: Reader, folder: str) -> list[str]:
    path = folder.partition(":")[2]
    query = "MATCH (n:File) WHERE n.path STARTS WITH $prefix RETURN n.id AS id ORDER BY id"
    return [row["id"] for row in reader.read(query, prefix="" if path == "." else f"{path}/")]


def review_nodes(reader: Reader, ids: Sequence[str]) -> Iterator[Json]:
    """The stored properties of the reviews and notes among these."""
    for kind, label in _REVIEW_LABELS.items():
        if wanted := [node_id for node_id in ids if kind_of(node_id) == kind]:
            query = f"MATCH (n:{label}) WHERE n.id IN $ids RETURN properties(n) AS stored"
            yield from (row["stored"] for row in reader.read(query, ids=wanted))


def latest_reviews(reader: Reader) -> list[str]:
    query = "MATCH (n:Task) RETURN n.id AS id ORDER BY n.time DESC, id LIMIT $most"
    return [row["id"] for row in reader.read(query, most=_LATEST_REVIEWS)]


def edges_between(reader: Reader, ids: Sequence[str]) -> list[Json]:
    """Stored edges, without those that only repeat what a chain of others says."""
    columns = "WHERE m.id IN $shown RETURN n.id AS source, type(e) AS type, m.id AS target"
    rows = reader.around(ids, f"MATCH (n)-[e:{_DRAWN_EDGES}]->(m) {columns}", shown=ids)
    if any(kind_of(node_id) in _REVIEW_LABELS for node_id in ids):
        for pattern in ("(n:Note)-[e:FOR]->(m)", "(n:Task)-[e:TARGETS]->(m)"):
            rows += reader.read(
                f"MATCH {pattern} WITH n, e, m WHERE n.id IN $shown WITH n, e, m {columns}",
                shown=ids,
            )
    changed = {(r["source"], _file_of(r["target"])) for r in rows if "::" in r["target"]}
    rows = [
        row
        for row in rows
        if row["type"] != "DEFINES"
        and not (row["type"] == "MODIFIED" and (row["source"], row["target"]) in changed)
    ]
    rows.sort(key=lambda row: (row["type"], row["source"], row["target"]))
    return rows + containment(ids)


def containment(ids: Sequence[str]) -> list[Json]:
    """An edge to each piece of code from the nearest class, file or folder that is shown."""
    shown = set(ids)
    nearest = ((next((c for c in containers(i) if c in shown), None), i) for i in ids)
    return [edge(outer, "DEFINES", inner) for outer, inner in nearest if outer]


def containers(node_id: str) -> Iterator[str]:
    """From the inside out."""
    kind, _, address = node_id.partition(":")
    path, _, key = address.partition("::")
    if kind in ("function", "class"):
        while key := key.rpartition(".")[0]:
            yield f"class:{path}::{key}"
        yield file_id(path)
    if kind in ("function", "class", "file", "folder") and path != ".":
        while path := path.rpartition("/")[0]:
            yield folder_id(path)
        yield folder_id(".")


def _file_of(node_id: str) -> str:
    return file_id(node_id.partition(":")[2].partition("::")[0])


def _tail(path: str) -> str:
    """Enough of a path to know it by."""
    folder, name = posixpath.split(path)
    return posixpath.join(posixpath.basename(folder), name)


def _card(node: Json) -> Json:
    label = node["label"]
    match node["kind"]:
        case "function" | "class":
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
    label = shortened(label.replace("`", ""), _LONGEST_LABEL)
    return {"id": node["id"], "kind": node["kind"], "label": label, "detail": detail}
