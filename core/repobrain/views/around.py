"""What lies around one node: listed in the viewer's panel, and drawn on its canvas."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from repobrain.model.ids import file_id, has_members, kind_of, path_of
from repobrain.model.kinds import KINDS
from repobrain.model.results.pictures import Picture
from repobrain.queries.decisions.lookup import decisions_binding
from repobrain.queries.names import name_node, owners_of, places_of
from repobrain.queries.past.changes import AUTHORS, FIXED, PULLS, changes_to, neighbours, tracked_by
from repobrain.queries.past.experts import areas_of, experts
from repobrain.queries.reader import Reader
from repobrain.queries.targets import target_of
from repobrain.text.wording import counted
from repobrain.views.cards import (
    CODE_KINDS,
    cards,
    containers,
    edge,
    edges_between,
    places,
)
from repobrain.views.departed import deleted_files

_CODE_FIRST = "coalesce(m.test, false), m.id"
_ISSUES = ("Open issues", "(n)<-[e:MENTIONS]-(m:Issue)", 2)
_REVIEWS = ("Reviews", "(n)<-[e:TARGETS]-(m:Task)", 1)
_CHANGE = (
    ("Author", AUTHORS, 2),
    ("Fixes", FIXED, 3),
    ("Functions changed", "(n)-[e:MODIFIED]->(m:Function)", 9),
    ("Files changed", "(n)-[e:MODIFIED]->(m:File)", 4),
)
_CALLS = (
    ("Callers", "(n)<-[e:CALLS]-(m)", 6),
    ("Possible callers", "(n)<-[e:MAY_CALL]-(m)", 2),
    ("Calls", "(n)-[e:CALLS]->(m)", 8),
    _ISSUES,
    _REVIEWS,
)
_USES = (("Used by", "(n)<-[e:USES]-(m)", 6), _ISSUES)
# For each kind: a title, a pattern from `n` to `m`, and how many are drawn at first.
_PATTERNS: dict[str, tuple[tuple[str, str, int], ...]] = {
    **{kind.name: _CALLS if kind.runs else _USES for kind in KINDS.values() if kind.is_symbol},
    "route": (
        ("Requested by", "(n)<-[e:CALLS|MAY_CALL]-(m)", 6),
        ("Runs", "(n)-[e:CALLS|USES]->(m)", 8),
    ),
    "class": (
        ("Subclasses", "(n)<-[e:INHERITS]-(m)", 5),
        ("Used by", "(n)<-[e:USES]-(m)", 4),
        ("Inherits from", "(n)-[e:INHERITS]->(m)", 3),
        _ISSUES,
    ),
    "file": (
        ("Imported by", "(n)<-[e:IMPORTS]-(m)", 4),
        ("Imports", "(n)-[e:IMPORTS]->(m)", 0),
        _ISSUES,
    ),
    "commit": (*_CHANGE, ("Pull request", PULLS, 1)),
    "pr": (
        *_CHANGE,
        ("Reviewers", "(n)<-[e:REVIEWED]-(m)", 4),
        ("Commits", "(n)-[e:CONTAINS]->(m)", 0),
    ),
    "issue": (
        ("Opened by", "(n)<-[e:OPENED]-(m)", 1),
        ("Fixed by", "(n)<-[e:FIXES]-(m)", 4),
        ("Mentions", "(n)-[e:MENTIONS]->(m)", 10),
        ("Named in", "(n)<-[e:REFERENCES]-(m)", 3),
    ),
    "person": (
        ("Pull requests", "(n)-[e:AUTHORED]->(m:PR)", 4),
        ("Commits", "(n)-[e:AUTHORED]->(m:Commit) WHERE NOT m.merge", 3),
        ("Reviewed", "(n)-[e:REVIEWED]->(m)", 2),
        ("Issues opened", "(n)-[e:OPENED]->(m)", 2),
    ),
    "decision": (
        ("Replaced by", "(n)<-[e:SUPERSEDES]-(m)", 3),
        ("Replaces", "(n)-[e:SUPERSEDES]->(m)", 3),
        ("About", "(n)-[e:GOVERNS]->(m)", 6),
        ("Recorded in", "(n)-[e:RECORDED_IN]->(m)", 1),
    ),
    "task": (
        ("Changed functions", "(n:Task {id: $id})-[e:TARGETS]->(m)", 12),
        ("Notes", "(n:Task {id: $id})<-[e:FOR]-(m)", 8),
    ),
    "note": (("Review", "(n:Note {id: $id})-[e:FOR]->(m)", 1),),
}
_MOST_PEOPLE = 30  # experts
_DECISIONS_DRAWN = 2
_SPELLINGS_DRAWN = 14
_DELETED_DRAWN = 4


@dataclass(frozen=True, slots=True)
class Group:
    """The neighbours that stand in one relation to a node."""

    title: str
    members: dict[str, str]  # node id -> a remark, best first
    drawn: int  # at first
    total: int = 0  # where it has more members than were read
    lines: Mapping[str, int] = field(default_factory=dict)  # at which a member spells the node


def groups(reader: Reader, node_id: str) -> list[Group]:
    kind = kind_of(node_id)
    if kind == "name":
        return [_spelling(reader, node_id)]
    found = list(_stored(reader, node_id))
    if has_members(node_id):
        found.insert(0, _contents(reader, node_id))
    if kind in CODE_KINDS:
        found += _past(reader, node_id)
        binding = {each["id"]: each["why"] for each in decisions_binding(reader, [node_id])}
        found.insert(0, Group("Decisions", binding, _DECISIONS_DRAWN))
    if kind == "person":
        work = areas_of(reader, node_id, 0)
        areas = {area["id"]: counted(area["commits"], "commit") for area in work["areas"]}
        found.insert(0, Group("Works on", areas, 6))
    return [group for group in found if group.members]


def neighbourhood(reader: Reader, node_id: str, limit: int | None) -> Picture:
    """A node and its neighbours.

    Without a limit: the first few of each group, with the people and issues behind changes.
    """
    found = groups(reader, node_id)
    everything = _taking_turns(group.members for group in found)
    near = [member for group in found for member in list(group.members)[: group.drawn]]
    if limit:
        chosen = {*everything[: limit - 1]}
        near = [member for group in found for member in group.members if member in chosen]
    elif kind_of(node_id) in CODE_KINDS:
        changes = [member for member in near if kind_of(member) in ("pr", "commit")]
        for pattern in (AUTHORS, FIXED):
            near += [others[0] for others in neighbours(reader, changes, pattern).values()]
    if kind_of(node_id) in ("pr", "commit"):
        # A changed function already says which file changed.
        implied = {outer for member in near for outer in containers(reader, member)}
        near = [member for member in near if member not in implied]
    nodes = cards(reader, [node_id, *near])
    ids = [node["id"] for node in nodes]
    edges = edges_between(reader, ids)
    if kind_of(node_id) == "name":
        edges = [edge(other, "USES", node_id) for other in ids[1:]]
    linked = {end for each in edges for end in (each["source"], each["target"])}
    # What is known only through many commits, such as who the experts are.
    for other in ids[1:]:
        if other not in linked or (kind_of(node_id) == "person" and kind_of(other) == "file"):
            pair = (node_id, other) if kind_of(node_id) == "person" else (other, node_id)
            kind = {"person": "WORKS_ON", "decision": "ABOUT"}.get(kind_of(pair[0]), "MODIFIED")
            edges.append(edge(pair[0], kind, pair[1]))
    omitted = len({*everything} - {*ids})
    if kind_of(node_id) in ("pr", "commit"):
        deleted = [item["node"] for item in deleted_files(reader, node_id)]
        drawn = deleted[: limit or _DELETED_DRAWN]
        nodes += drawn
        edges += [edge(node_id, "MODIFIED", card["id"]) for card in drawn]
        omitted += len(deleted) - len(drawn)
    return {"focus": node_id, "nodes": nodes, "edges": edges, "omitted": omitted}


def _taking_turns(lists: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists)))))


def _stored(reader: Reader, node_id: str) -> Iterator[Group]:
    for title, pattern, drawn in _PATTERNS.get(kind_of(node_id), ()):
        query = f"MATCH {pattern} RETURN m.id AS id ORDER BY m.time DESC, {_CODE_FIRST}"
        by_hand = "$id" in pattern
        rows = reader.read(query, id=node_id) if by_hand else reader.around([node_id], query)
        yield Group(title, {row["id"]: "" for row in rows if row["id"] != node_id}, drawn)


def _spelling(reader: Reader, node_id: str) -> Group:
    name = name_node(reader, node_id.partition(":")[2])
    places = places_of(reader, name) if name else []
    first, owners = {place.owner: place.line for place in reversed(places)}, owners_of(places)
    members = {owner: f"{first[owner].path}:{first[owner].number}" for owner in owners}
    lines = {owner: line.number for owner, line in first.items()}
    return Group("Spelled in", members, _SPELLINGS_DRAWN, lines=lines)


def _contents(reader: Reader, node_id: str) -> Group:
    """A folder's largest parts; a file's or class's most called definitions."""
    if kind_of(node_id) == "folder":
        chains = ([file, *places(file)] for file in target_of(reader, node_id).ids)
        sizes = Counter(each[each.index(node_id) - 1] for each in chains)
        return Group("Contains", {part: "" for part, _ in sizes.most_common()}, 14)
    rows = reader.around(
        [file_id(path_of(node_id))],
        "MATCH (n)-[:DEFINES]->(m) RETURN m.id AS id ORDER BY indegree(m, 'CALLS') DESC, m.line",
    )
    defined = reader.nodes(row["id"] for row in rows)
    inside = [node["id"] for node in defined if node_id in containers(reader, node["id"])]
    classes_first = sorted(inside, key=lambda member: not has_members(member))
    mixed = _taking_turns([inside, classes_first])
    return Group("Defines", dict.fromkeys(mixed, ""), 12)


def _past(reader: Reader, node_id: str) -> list[Group]:
    code = tracked_by(reader, target_of(reader, node_id))
    changes = [change.id for change in changes_to(reader, code)]
    in_pulls = neighbours(reader, (i for i in changes if kind_of(i) == "commit"), PULLS)
    ranking = experts(reader, code, _MOST_PEOPLE)
    people = {
        person["id"]: " · ".join(
            [
                counted(person["commits"], "commit"),
                *([counted(person["reviews"], "review")] if person["reviews"] else []),
                f"last active {person['last_active']}",
            ]
        )
        for person in ranking["experts"]
    }
    is_small = not has_members(node_id)
    return [
        Group("History", {i: "" for i in changes if i not in in_pulls}, 5 if is_small else 0),
        Group("Experts", people, 0 if is_small else 4, ranking["totals"]["experts"]),
    ]
