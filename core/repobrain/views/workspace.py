"""A workspace's map: its members, and the links between them.

A card that belongs to a member has that one's id as its `project`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from repobrain.graph.context import Context
from repobrain.model.ids import kind_of
from repobrain.model.project import Checkout, Workspace
from repobrain.model.results.overview import Member, MemberLink
from repobrain.model.results.pictures import (
    Card,
    Colouring,
    Column,
    Detail,
    Item,
    PartUpkeep,
    ProjectMap,
    Section,
)
from repobrain.queries.reader import Reader
from repobrain.queries.reading import stored_reader
from repobrain.queries.structure.tree import ROOT
from repobrain.text.wording import counted, listed
from repobrain.views.cards import cards, edge, folder_id
from repobrain.views.find import matching_cards
from repobrain.views.upkeep import upkeep
from repobrain.workspace import finding
from repobrain.workspace.contracts import Contracts
from repobrain.workspace.members import Members
from repobrain.workspace.overview import of_workspace
from repobrain.workspace.uses import links_of, use_of

_ROWS = 6
_LISTED = 200
_MOST_FOUND = 10


def is_workspace_node(node_id: str) -> bool:
    return kind_of(node_id) in ("member", "link")


def revision(context: Context, workspace: Workspace) -> str:
    readers = (stored_reader(context, each) for each in Members(context, [workspace]).all)
    return " ".join(reader.meta.generation for reader in readers if reader)


def workspace_map(context: Context, workspace: Workspace) -> ProjectMap:
    found = of_workspace(context, workspace, _LISTED)
    members = Members(context, [workspace])
    checkouts = {str(each.root): each for each in members.all}
    by_name = {each["repo"]: checkouts[each["folder"]] for each in found["members"]}
    links = [
        (by_name[each["repo"]], by_name[link["repo"]], link)
        for each in found["members"]
        for link in each["needs"]
        if link["repo"] in by_name
    ]
    unserved = [
        _item(by_name[each["repo"]], f"file:{each['path']}", each["request"], each["line"])
        for each in found["unserved"]
    ]
    uncalled = [
        _item(by_name[route["repo"]], route["id"], route["label"], 0) for route in found["uncalled"]
    ]
    sections = [
        _section(
            "Links", [Item(node=_link_card(*each[:2]), remark=_how(each[2])) for each in links]
        ),
        _section("Requests that no member serves", unserved),
        _section("Routes that no member calls", uncalled),
    ]
    return {
        "nodes": [_member_card(by_name[each["repo"]], each) for each in found["members"]],
        "edges": [
            edge(_id(user), "REQUESTS" if link["routes"] else "IMPORTS", _id(other))
            | {"node": _link_card(user, other)["id"]}
            for user, other, link in links
        ],
        "columns": list(_columns([*by_name.values()], [link[:2] for link in links])),
        "counts": {"members": len(by_name), "links": len(links)},
        "title": found["title"],
        "about": "",
        "blind_spots": found["blind_spots"],
        "sections": [section for section in sections if section["items"]],
    }


def colouring(context: Context, workspace: Workspace) -> Colouring:
    parts: dict[str, PartUpkeep] = {
        _id(member): upkeep(reader, folder_id(ROOT))
        for member in Members(context, [workspace]).all
        if (reader := stored_reader(context, member))
    }
    return {"parts": parts, "engine": _section("The engine", [])}


def detail(members: Members, node_id: str, opened: Sequence[str]) -> Detail | None:
    """Of a member, or of a link with its routes and what calls across it."""
    by_id = {each.id: each for each in members.all}
    ends = [by_id[each] for each in node_id.partition(":")[2].split(">") if each in by_id]
    readers = list(filter(None, map(members.reader, ends)))
    if kind_of(node_id) == "member" and readers:
        [member] = ends
        card = Card(id=node_id, kind="member", label=member.name, project=member.id)
        return {"node": card, "title": member.name, "facts": [str(member.root)], "sections": []}
    if len(readers) != 2:
        return None
    user, other = readers
    served = Contracts(members)
    contract = served.of(other.checkout)
    found = served.served_by(other.checkout, contract.routing, user.checkout) if contract else []
    steps = [each.step for each in found]
    if use := use_of(user.checkout, other.checkout):
        steps += [step for step in links_of(use, user, other) if step.how != "import"]
    targets = {card["id"]: card for card in _of(other, [step.target for step in steps])}
    callers = {card["id"]: card for card in _of(user, [step.source for step in steps])}
    needed = [Item(node=card, remark=card["detail"]) for card in targets.values()]
    calling = [
        Item(node=callers[s.source], remark=f"→ {targets[s.target]['label']}", line=s.line)
        for s in dict.fromkeys(steps)
        if s.source in callers and s.target in targets
    ]
    title = f"{user.checkout.name} → {other.checkout.name}"
    sections = [
        _section(f"Routes of {other.checkout.name}", [i for i in needed if _is_route(i)]),
        _section(f"Code of {other.checkout.name}", [i for i in needed if not _is_route(i)]),
        _section(f"Callers in {user.checkout.name}", calling),
    ]
    return {
        "node": Card(id=node_id, kind="link", label=title),
        "title": title,
        "facts": list(use.other_versions()) if use else [],
        "sections": [
            each if each["title"] in opened else each | {"items": each["items"][:_ROWS]}
            for each in sections
            if each["items"]
        ],
    }


def found_in_others(members: Members, text: str, *, by_name: bool) -> list[Card]:
    """By name each member's in turn, and then by the full text."""
    others = members.besides(members.here) if members.here else members.all
    readers = filter(None, (stored_reader(members.context, each) for each in others))
    named = [
        [_in(reader.checkout, card) for card in matching_cards(reader, text, by_name=True)]
        for reader in readers
    ]
    found = [card for row in zip_longest(*named) for card in row if card]
    found.sort(key=lambda card: card["label"].lower() != text.strip().lower())
    by_repo = {each.name: each for each in others}
    for hit in [] if by_name else finding.search(members.context, text, _MOST_FOUND)["hits"]:
        member = by_repo.get(hit.get("repo", ""))
        if member and (reader := stored_reader(members.context, member)):
            found += _of(reader, [hit["id"]])
    return list({(card["project"], card["id"]): card for card in found}.values())[:_MOST_FOUND]


def _of(reader: Reader, ids: Sequence[str]) -> list[Card]:
    return [_in(reader.checkout, card) for card in cards(reader, ids)]


def _in(member: Checkout, card: Card) -> Card:
    detail = " · ".join(filter(None, [member.short_name, card.get("detail")]))
    return card | {"project": member.id, "detail": detail}


def _item(member: Checkout, node_id: str, label: str, line: int) -> Item:
    card = Card(id=node_id, kind=kind_of(node_id), label=label, project=member.id)
    return Item(node=card, remark=member.name, line=line)


def _section(title: str, items: list[Item]) -> Section:
    return {"title": title, "total": len(items), "items": items[:_LISTED]}


def _is_route(item: Item) -> bool:
    return item["node"]["kind"] == "route"


def _id(member: Checkout) -> str:
    return f"member:{member.id}"


def _member_card(checkout: Checkout, member: Member) -> Card:
    size = counted(member["routes"], "route") if member["routes"] else ""
    return {
        "id": _id(checkout),
        "kind": "member",
        "label": checkout.short_name,
        "detail": checkout.name,
        "project": checkout.id,
        "part": {
            "purpose": member["about"]["text"] if member["about"] else "",
            "names": ", ".join(member["offers"] or member["languages"]),
            "size": size,
        },
    }


def _link_card(user: Checkout, other: Checkout) -> Card:
    label = f"{user.short_name} → {other.short_name}"
    return {"id": f"link:{user.id}>{other.id}", "kind": "link", "label": label}


def _how(link: MemberLink) -> str:
    routes = [counted(len(link["routes"]), "route")] if link["routes"] else []
    return listed([*link["packages"][:2], *routes])


def _columns(
    members: Sequence[Checkout], links: Sequence[tuple[Checkout, Checkout]]
) -> Iterator[Column]:
    """Each member stands left of those that it needs, and those with no link come last."""
    linked = [each for each in members if any(each in link for link in links)]
    left, title = linked, "Uses the others"
    while left:
        needed = {other for user, other in links if user in left}
        level = [each for each in left if each not in needed] or left  # or else a cycle
        left = [each for each in left if each not in level]
        yield from _stacks(title or ("" if left else "Used by the others"), level)
        title = ""
    yield from _stacks(
        "Not linked" if linked else "Members", [m for m in members if m not in linked]
    )


def _stacks(title: str, members: Sequence[Checkout]) -> Iterator[Column]:
    for start in range(0, len(members), _ROWS):
        ids = [_id(each) for each in members[start : start + _ROWS]]
        yield {"title": "" if start else title, "layer": "code", "ids": ids}
