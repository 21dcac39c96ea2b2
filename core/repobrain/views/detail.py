"""What the viewer's panel says about one node of the code graph."""

from __future__ import annotations

from repobrain.model.results.pictures import Card, Detail, Item, Section
from repobrain.queries.reader import Reader
from repobrain.text.wording import counted, day
from repobrain.views.around import Group, groups
from repobrain.views.cards import cards, review_texts

_LISTED = 6


def code_detail(reader: Reader, card: Card) -> Detail:
    node_id, facts = card["id"], [card.get("detail")]
    sections = [_section(reader, group) for group in groups(reader, node_id)]
    described = Detail(node=card, title=card["label"], facts=[], sections=sections)
    for _, title, text in review_texts(reader, [node_id]):
        described |= {"title": title, "body": text}
    for node in reader.nodes([node_id]):
        described |= {"url": node["url"], "body": node.get("body")}
        if node["kind"] == "person":
            [row] = reader.around([node_id], "RETURN n.commits AS commits")
            last = f"last active {day(node['last_active'])}" if node["last_active"] else ""
            facts += [counted(row["commits"], "commit"), last]
    return described | {"facts": list(filter(None, facts))}


def _section(reader: Reader, group: Group) -> Section:
    items = [
        Item(node=card, remark=group.members[card["id"]] or card.get("detail", ""))
        for card in cards(reader, list(group.members)[:_LISTED])
    ]
    return {"title": group.title, "total": group.total or len(group.members), "items": items}
