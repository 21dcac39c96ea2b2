"""The map: the parts of a project or a folder, in columns by what depends on what."""

from __future__ import annotations

import math
import posixpath
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from repobrain.model.results.overview import Overview, Part
from repobrain.model.results.pictures import Card, Column, Item, Line, ProjectMap, Section
from repobrain.queries.reach.critical import ranked_functions
from repobrain.queries.reader import Reader
from repobrain.queries.structure.overview import outline
from repobrain.queries.structure.tree import ROOT
from repobrain.views.cards import card_of, cards, edge, part_size

PARTS = 15
_ROWS = 5
_LEAST_IN_PACKAGE = 3  # parts, for it to have columns of its own
_LISTED = 5
_COUNTED = {
    "File": ("file", "files"),
    "Function": ("function", "functions"),
    "Commit": ("commit", "commits"),
    "Person": ("person", "people"),
    "PR": ("pull request", "pull requests"),
    "Issue": ("issue", "issues"),
}


def code_overview(reader: Reader, folder: str, limit: int) -> ProjectMap:
    found = outline(reader, folder, limit)
    parts = found["parts"]
    ids = {part["path"]: part["id"] for part in parts}
    columns = list(_columns(parts))
    column_of = {node_id: at for at, column in enumerate(columns) for node_id in column["ids"]}
    count = "MATCH (n:{}) RETURN count(n) AS n"
    edges = [line for part in parts for line in _dependencies(part, ids, column_of)]
    _untangle(columns, edges)
    return {
        "nodes": _cards(parts),
        "edges": edges,
        "columns": columns,
        "omitted": found["totals"]["parts"] - len(parts),
        "counts": {
            nouns[row["n"] != 1]: row["n"]
            for label, nouns in _COUNTED.items()
            for row in reader.read(count.format(label))
        },
        "title": found["title"],
        "about": found["about"]["text"] if found["about"] else "",
        "blind_spots": found["blind_spots"],
        "sections": _ways_in(found),
    }


def engine(reader: Reader, folder: str) -> Section:
    """The first of `critical` in that folder."""
    prefix = "" if folder == ROOT else f"{folder}/"
    inside = (r["id"] for r in ranked_functions(reader) if r["id"].startswith(f"function:{prefix}"))
    found = cards(reader, islice(inside, _LISTED))
    items = [Item(node=card, remark=card["detail"]) for card in found]
    return {"title": "The engine", "total": len(items), "items": items}


def _cards(parts: Sequence[Part]) -> list[Card]:
    """Each is named from the folder that its package's parts share."""
    found, packages = [], {part["package"] for part in parts}
    for part in parts:
        peers = [each["path"] for each in parts if each["package"] == part["package"]]
        is_grouped = len(peers) >= _LEAST_IN_PACKAGE or len(packages) == 1
        shared = posixpath.commonpath(map(posixpath.dirname, peers)) if is_grouped else ""
        has_many = len(part["contents"]) > len(part["names"])
        names = ", ".join(part["contents"] if has_many else (n["label"] for n in part["names"]))
        card = Card(id=part["id"], kind=part["kind"], label=part["label"])
        card["label"] = part["label"].removeprefix(f"{shared}/")
        card["detail"] = part["label"]
        card["part"] = {
            "purpose": part["purpose"]["text"] if part["purpose"] else "",
            "names": names,
            "size": part_size(part),
        }
        found.append(card)
    return found


def _columns(parts: Sequence[Part]) -> Iterator[Column]:
    """Those that use the others stand left of those that are used, package by package."""
    groups: dict[str, list[Part]] = {}
    for part in sorted(parts, key=_how_basic):
        is_grouped = sum(p["package"] == part["package"] for p in parts) >= _LEAST_IN_PACKAGE
        groups.setdefault(part["package"] if is_grouped else ROOT, []).append(part)
    largest = max(groups, key=lambda package: len(groups[package]), default=ROOT)
    if len(groups) == 2 and len(groups.get(ROOT, parts)) < _LEAST_IN_PACKAGE:
        groups = {largest: sorted(parts, key=_how_basic)}
    home = {part["path"]: package for package, group in groups.items() for part in group}

    def used_from_outside(package: str) -> tuple[bool, int]:
        users = (each["path"] for part in groups[package] for each in part["used_by"])
        return package == ROOT, sum(home.get(path, package) != package for path in users)

    for package in sorted(groups, key=used_from_outside):
        group = groups[package]
        if len(groups) == 1:
            count = max(math.ceil(len(group) / _ROWS), min(len(group), 3))
            count = min(count, math.ceil(len(group) ** 0.5))
            titles = ["Uses the others", *[""] * (count - 2), "Used by the others"]
            needing = sum(any(e["path"] in home for e in part["depends_on"]) for part in group)
            is_layered = count > 1 and 2 * needing >= len(group)
            titles = titles if is_layered else ["Parts", *[""] * (count - 1)]
        else:
            count = math.ceil(len(group) / (_ROWS + 2))
            titles = ["Other parts" if package == ROOT else f"{package}/"] * count
        for at, title in enumerate(titles):
            held = group[at * len(group) // count : (at + 1) * len(group) // count]
            ids = [part["id"] for part in sorted(held, key=parts.index)]
            yield {"title": title, "layer": "code", "ids": ids}


def _how_basic(part: Part) -> float:
    needs, used = (sum(e["files"] ** 0.5 for e in part[k]) for k in ("depends_on", "used_by"))
    return float((used - needs) / (used + needs + 1))


def _dependencies(part: Part, ids: dict[str, str], column_of: dict[str, int]) -> Iterator[Line]:
    """All of them, but only the strongest into the next column is drawn unasked."""
    has_drawn = False
    for each in part["depends_on"]:
        if other := ids.get(each["path"]):
            is_next = column_of[other] == column_of[part["id"]] + 1
            weight = round(each["files"] / part["files"], 2)
            line = edge(part["id"], "IMPORTS", other)
            yield line | {"weight": weight, "latent": has_drawn or not is_next}
            has_drawn |= is_next


def _untangle(columns: Sequence[Column], edges: Sequence[Line]) -> None:
    """Bring each part level with the one that it is drawn to, so that few edges cross."""
    leads_to = {each["source"]: each["target"] for each in edges if not each["latent"]}
    for right, left in pairwise(reversed(columns)):
        row = {node_id: at for at, node_id in enumerate(right["ids"])}
        own = {node_id: at for at, node_id in enumerate(left["ids"])}
        levels = sorted((row.get(leads_to.get(i, ""), at), at, i) for i, at in own.items())
        left["ids"] = [node_id for _, _, node_id in levels]


def _ways_in(found: Overview) -> list[Section]:
    entries = [Item(node=card_of(each), remark=each["how"]) for each in found["entry_points"]]
    routes = [Item(node=card, remark=card["detail"]) for card in map(card_of, found["routes"])]
    totals = found["totals"]
    sections: list[Section] = [
        {"title": "Entry points", "total": totals["entry_points"], "items": entries[:_LISTED]},
        {"title": "Routes", "total": totals["routes"], "items": routes[:_LISTED]},
    ]
    return [section for section in sections if section["items"]]
