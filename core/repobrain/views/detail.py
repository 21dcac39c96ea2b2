"""What the viewer's panel says about one node of the code graph."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.model.results.pictures import Card, Detail, Item, Section
from repobrain.queries.reader import Reader
from repobrain.text.wording import counted, day
from repobrain.views.around import Group, groups
from repobrain.views.cards import cards, review_texts
from repobrain.views.decisions import decision_detail
from repobrain.views.departed import deleted_files

_LISTED = 6
_MOST_LISTED = 2000


def code_detail(reader: Reader, card: Card, opened: Sequence[str]) -> Detail:
    """The sections whose titles are in `opened` are listed whole."""
    node_id, facts = card["id"], [card.get("detail")]
    sections = [_section(reader, group, opened) for group in groups(reader, node_id)]
    if card["kind"] in ("pr", "commit") and (deleted := deleted_files(reader, node_id)):
        title = "Files that are gone now"
        shown = deleted[: _MOST_LISTED if title in opened else _LISTED]
        sections.append({"title": title, "total": len(deleted), "items": shown})
    described = Detail(node=card, title=card["label"], facts=[], sections=sections)
    for _, title, text in review_texts(reader, [node_id]):
        described |= {"title": title, "body": text}
    for node in reader.nodes([node_id]):
        described |= {"url": node["url"], "body": node.get("body")}
        if node["kind"] == "person":
            [row] = reader.around([node_id], "RETURN n.commits AS commits")
            last = f"last active {day(node['last_active'])}" if node["last_active"] else ""
            facts += [counted(row["commits"], "commit"), last]
    if card["kind"] == "decision":
        return decision_detail(reader, card, described)
    return described | {"facts": list(filter(None, facts))}


def _section(reader: Reader, group: Group, opened: Sequence[str]) -> Section:
    most = _MOST_LISTED if group.title in opened else _LISTED
    items = [
        Item(node=card, remark=group.members[card["id"]] or card.get("detail", ""))
        for card in cards(reader, list(group.members)[:most])
    ]
    for item in (item for item in items if item["node"]["id"] in group.lines):
        item["line"] = group.lines[item["node"]["id"]]
    return {"title": group.title, "total": group.total or len(group.members), "items": items}
