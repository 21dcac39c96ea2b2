"""The uncommitted work: what it breaks and reaches, and the fixes and decisions that it touches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from repobrain.model.ids import file_id, kind_of
from repobrain.model.results.common import Node
from repobrain.model.results.pictures import Card, Change, Column, Item, Line, Section
from repobrain.model.results.questions import Broken, Caller, Elsewhere, Impact
from repobrain.present.verdict import verdict_sentence
from repobrain.queries.past.causes import fixes_among
from repobrain.queries.past.changes import PULLS, changes_to, neighbours
from repobrain.queries.reader import Reader
from repobrain.text.wording import listed
from repobrain.views.cards import card_of, cards, decision_card, edge
from repobrain.views.memories import memory_card

LISTED = 200
_DRAWN = 9  # in a column
_FIXES_DRAWN = 3
_COMMAND = "repobrain test"


def change_picture(reader: Reader, impact: Impact, projects: Mapping[str, str]) -> Change:
    """`projects` gives each member's id, by its folder."""
    changed = [Item(node=_changed(each), remark=each["status"]) for each in impact["changed"]]
    code = [item["node"]["id"] for item in changed]
    broken = [*map(_broken, impact["broken"])]
    reached = impact["routes"], impact["tests"], impact["callers"]
    routes, tests, callers = (_reached(found, resolved=True) for found in reached)
    guessed_routes, guessed_tests, guessed = (_reached(found, resolved=False) for found in reached)
    fixes = dict(_fixes(reader, code))
    decisions = impact["decisions"]
    likely = [each for each in impact["also_change"] if each["likely"]]
    forgotten = [
        Item(node=card, remark=each["why"])
        for each in likely
        for card in cards(reader, [file_id(each["path"])])
    ]
    spelled = [
        Item(node=card_of(each), remark=f"{each['path']}:{each['line']} · {each['word']}")
        | {"line": each["line"]}
        for each in impact["text_matches"]
    ]
    binding = [Item(node=memory_card(m), remark=m["stale_reason"]) for m in impact["memories"]]
    binding += [Item(node=decision_card(each), remark=each["why"]) for each in decisions]
    mended = [Item(node=card, remark=card["detail"]) for card in cards(reader, fixes)]
    near = [*broken, *routes[: _DRAWN // 2], *callers]
    columns, nodes = _columns(
        ("You changed", "code", changed),
        ("It breaks or reaches", "code", near),
        ("Tests to run", "code", tests or guessed_tests),
        ("Decisions and fixes", "memory", [*binding[:_FIXES_DRAWN], *mended[:_FIXES_DRAWN]]),
    )
    edges = [*_chains(impact, nodes), *_needs(reader, impact, code)]
    edges += [edge(fix, "MODIFIED", target) for fix, target in fixes.items()]
    edges += [edge(m["id"], "ABOUT", s["id"]) for m in impact["memories"] for s in m["about"]]
    edges += [edge(d["id"], "ABOUT", about) for d in decisions for about in d["about"]]
    totals = impact["totals"]
    sections = [
        _section("Lines to mend", broken, totals["broken"]),
        *(_broken_in(each, projects[each["folder"]]) for each in impact.get("elsewhere", ())),
        _section("Changed", changed, totals["changed"]),
        _section("You may have forgotten", forgotten),
        _section("Decisions that it touches", binding),
        _section("Earlier fixes of this code", mended),
        _section("Callers", callers, totals["resolved_callers"]),
        _section("Routes that reach it", routes, totals["resolved_routes"]),
        _section("Also spelled in", spelled, totals["text_matches"]),
        _section("Tests to run", tests, totals["resolved_tests"]) | {"command": _COMMAND},
        *(_reached_in(each, projects[each["folder"]]) for each in impact.get("elsewhere", ())),
    ]
    sections += [
        _section(title, items, totals[key] - totals[f"resolved_{key}"]) | {"guessed": True}
        for title, key, items in (
            ("Possible callers", "callers", guessed),
            ("Routes that may reach it", "routes", guessed_routes),
            ("Tests that may run it", "tests", guessed_tests),
        )
    ]
    order = {"Tests to run": 0, "It breaks or reaches": 1, "You changed": 2}
    return {
        "nodes": list(nodes.values()),
        "edges": [each for each in edges if {each["source"], each["target"]} <= nodes.keys()],
        "columns": sorted(columns, key=lambda column: order.get(column["title"], len(order))),
        "sections": [each for each in sections if each["items"] or "command" in each],
        "files": totals["changed_files"],
        "headline": verdict_sentence(impact),
        "verdict": impact["verdict"],
        "checked": impact["checked"],
        "warnings": [warning["text"] for warning in impact["warnings"]],
        "unchecked": impact["unchecked"],
        "blind_spots": impact["blind_spots"],
    }


def _changed(node: Node) -> Card:
    return card_of(node) | {"mark": "gone" if node.get("status") == "removed" else "changed"}


def _section(title: str, items: list[Item], total: int = 0) -> Section:
    return {"title": title, "total": max(total, len(items)), "items": items}


def _broken(line: Broken) -> Item:
    return {
        "node": card_of(line) | {"mark": "broken" if line["certain"] else "doubtful"},
        "remark": f"{line['path']}:{line['line']} · {line['needs']}: {line['problem']}",
        "line": line["line"],
    }


def _reached(found: Sequence[Caller], *, resolved: bool) -> list[Item]:
    own = (card_of(caller) for caller in found if caller["resolved"] == resolved)
    return [Item(node=card, remark=card["detail"]) for card in own]


def _broken_in(member: Elsewhere, project: str) -> Section:
    items = _of_member([*map(_broken, member["broken"])], project)
    return _section(f"Lines to mend in {member['repo']}", items, member["totals"]["broken"])


def _reached_in(member: Elsewhere, project: str) -> Section:
    used = [Item(node=card, remark=card["detail"]) for card in map(card_of, member["text_matches"])]
    found = (*member["callers"], *member["tests"])
    items = [*_reached(found, resolved=True), *used]
    people = listed([each["name"] for each in member["experts"] if each["active"]])
    title = f"In {member['repo']}" + (f" · warn {people}" if people else "")
    return _section(title, _of_member(items or _reached(found, resolved=False), project))


def _of_member(items: list[Item], project: str) -> list[Item]:
    return [item | {"node": item["node"] | {"project": project}} for item in items]


def _columns(*wanted: tuple[str, str, Sequence[Item]]) -> tuple[list[Column], dict[str, Card]]:
    """A card stands in the first that wants it."""
    columns: list[Column] = []
    nodes: dict[str, Card] = {}
    for title, layer, items in wanted:
        ids: list[str] = []
        for card in (item["node"] for item in items):
            if card["id"] not in nodes and len(ids) < _DRAWN:
                ids.append(card["id"])
                nodes[card["id"]] = card
            elif card.get("mark") == "broken" and card["id"] in nodes:
                nodes[card["id"]] = card
        columns += [{"title": title, "layer": layer, "ids": ids}] if ids else []
    return columns, nodes


def _chains(impact: Impact, drawn: Mapping[str, Card]) -> Iterator[Line]:
    """Each chain of calls, from one drawn card to the next."""
    for path in impact["paths"]:
        ids = [node["id"] for node in path["nodes"] if node["id"] in drawn]
        kind = "MAY_CALL" if any(each["type"] == "MAY_CALL" for each in path["edges"]) else "CALLS"
        is_forward = bool(path["edges"]) and path["edges"][0]["source"] == path["nodes"][0]["id"]
        yield from (edge(a, kind, b) for a, b in pairwise(ids if is_forward else ids[::-1]))


def _needs(reader: Reader, impact: Impact, code: list[str]) -> Iterator[Line]:
    """From what is left broken to the change that broke it, which may have another name now."""
    rows = reader.around(code, "RETURN n.id AS id, n.former AS former")
    now = {i: i for i in code} | {old: row["id"] for row in rows for old in row["former"] or ()}
    for each in impact["broken"]:
        endings = tuple(mark + each["needs"] for mark in (":", "."))
        yield from (edge(each["id"], "BREAKS", now[i]) for i in now if i.endswith(endings))


def _fixes(reader: Reader, code: list[str]) -> Iterator[tuple[str, str]]:
    """The changes that mended these definitions, newest first, each with one that it changed."""
    changes = changes_to(reader, [node_id for node_id in code if kind_of(node_id) != "file"])
    fixes = fixes_among(reader, [change.id for change in changes])
    pulls = neighbours(reader, fixes, PULLS)
    for change in changes:
        # A pull request that is a fix stands for its commits.
        if change.id in fixes and fixes.isdisjoint(pulls.get(change.id, ())):
            yield change.id, change.modified
