"""What the viewer's panel says about one node of the code graph."""

from __future__ import annotations

from repobrain.model.ids import kind_of
from repobrain.model.ports import Json
from repobrain.queries.reader import Reader
from repobrain.text.wording import counted, day
from repobrain.views.around import Group, groups
from repobrain.views.cards import cards, review_nodes

_LISTED = 6


def detail(reader: Reader, card: Json) -> Json:
    node_id = card["id"]
    described = {"node": card, "title": card["label"], "facts": [card.get("detail")]}
    for stored in review_nodes(reader, [node_id]):
        described |= {"title": stored.get("agent") or stored["title"], "body": stored.get("text")}
    for node in reader.nodes([node_id]):
        described |= {"url": node["url"], "body": node.get("body")}
        if kind_of(node_id) == "person":
            [row] = reader.around([node_id], "RETURN n.commits AS commits")
            last = f"last active {day(node['last_active'])}" if node["last_active"] else ""
            described["facts"] += [counted(row["commits"], "commit"), last]
    described["facts"] = list(filter(None, described["facts"]))
    return described | {"sections": [_section(reader, group) for group in groups(reader, node_id)]}


def _section(reader: Reader, group: Group) -> Json:
    items = [
        {"node": card, "remark": group.members[card["id"]] or card.get("detail", "")}
        for card in cards(reader, list(group.members)[:_LISTED])
    ]
    return {"title": group.title, "total": group.total or len(group.members), "items": items}
