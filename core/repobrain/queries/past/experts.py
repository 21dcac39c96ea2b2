"""Whom to ask: recent work on the code, weighted by recent activity anywhere."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from repobrain.graph.schema import ACTIVITY_HALF_LIFE_DAYS, is_sweeping
from repobrain.model.ids import file_id, kind_of, path_of
from repobrain.model.results.common import Node
from repobrain.model.results.questions import Area, Author, Contribution, Expert, Expertise
from repobrain.queries.past.changes import AUTHORS, PULLS, REVIEWERS, Change, changes_to, neighbours
from repobrain.queries.reader import Reader, Step, brief
from repobrain.text.prose import is_cosmetic
from repobrain.text.wording import day

_DAY = 86400
# These three did best on average in eight backtests on three projects.
_WORK_HALF_LIFE_DAYS = 1460
_WORK_EXPONENT = 0.5
_ACTIVITY_EXPONENT = 0.75
_WEIGHT = {"added": 1.5, "edited": 1.0, "renamed": 0.2, "moved": 0.05}
_SWEEPING_WEIGHT = 0.1
_COSMETIC_WEIGHT = 0.25
_REVIEW_WEIGHT = 0.4
# Keeps people who have left in the order of their work.
_LEAST_ACTIVITY = 1e-3
_ACTIVE_DAYS = 365
_EVIDENCE_SHOWN = 3
_FIRST = 3
_REGULAR = 3  # commits
_CREATOR_SHARE = 0.3


@dataclass
class _Work:
    commits: list[tuple[float, Change]] = field(default_factory=list)
    reviews: list[tuple[float, Change]] = field(default_factory=list)

    @property
    def amount(self) -> float:
        # Many commits on one day are one piece of work.
        daily: dict[int, float] = {}
        for weight, change in self.commits:
            daily[change.time // _DAY] = max(weight, daily.get(change.time // _DAY, 0))
        amount = float((sum(daily.values()) + sum(w for w, _ in self.reviews)) ** _WORK_EXPONENT)
        # However active, someone who only swept over the code or moved it does not know it.
        knows = any(
            _weight(change) >= _COSMETIC_WEIGHT for _, change in (*self.commits, *self.reviews)
        )
        return amount if knows else amount * _SWEEPING_WEIGHT


def experts(
    reader: Reader, code: list[str], limit: int, changes: list[Change] | None = None
) -> Expertise:
    """The people who know the code. `score` is each one's share, so all add up to one.

    `changes` are the ones that count, where not all of the code's do.
    """
    work = _work_on(reader, changes_to(reader, code) if changes is None else changes)
    query = "WHERE NOT n.bot RETURN n.id AS id, n.activity AS activity, n.last_active AS last"
    scores = {
        row["id"]: work[row["id"]].amount * _presence(reader, row["activity"], row["last"])
        for row in reader.around(work, query)
    }
    ranked = sorted(scores, key=lambda person: (-scores[person], person))
    wrote = _authorship(reader, code)
    ranked = _with_creators(reader, _led_by_a_regular(reader, ranked, work), wrote)
    total = sum(scores.values()) or 1.0
    entries: list[Expert] = []
    chains = []
    for node in reader.nodes(reader.cut(ranked, limit)):
        own = work[node["id"]]
        evidence = _evidence(reader, node["id"], own)
        chains += [(node["id"], steps) for steps in evidence[:1]]
        entries.append(
            {
                **as_author(reader, node, len(own.commits)),
                "bot": node["bot"],
                "score": round(scores[node["id"]] / total, 4),
                "reviews": len(own.reviews),
                "added": any(change.kind == "added" for _, change in own.commits),
                "wrote": round(wrote.get(node["id"], 0), 2),
                "last_change": day(max(c.time for _, c in (*own.commits, *own.reviews))),
                "evidence": [_cited(reader.node(steps[0].target), steps[0]) for steps in evidence],
            }
        )
    return {"experts": entries, "totals": {"experts": len(ranked)}, "paths": reader.paths(chains)}


def _authorship(reader: Reader, code: list[str]) -> dict[str, float]:
    """Each person's share of today's functions, by their lines and by who added them."""
    query = (
        "MATCH (s)<-[:MODIFIED {kind: 'added'}]-(c:Commit) WITH s, c "
        "MATCH (c)<-[:AUTHORED {role: 'author'}]-(p) "
        "RETURN p.id AS id, s.test AS test, sum(s.end_line - s.line + 1) AS lines"
    )
    files = [node_id for node_id in code if kind_of(node_id) == "file"]
    functions = [i for i in code if kind_of(i) == "function" and file_id(path_of(i)) not in files]
    rows = reader.around(files, f"MATCH (n)-[:DEFINES]->(s:Function) WITH s {query}")
    rows += reader.around(functions, f"WITH n AS s {query}")
    lines = Counter[str]()
    for row in [row for row in rows if not row["test"]] or rows:
        lines[row["id"]] += row["lines"]
    return {person: own / lines.total() for person, own in lines.items()}


def _led_by_a_regular(reader: Reader, ranked: list[str], work: dict[str, _Work]) -> list[str]:
    """One edit does not put anybody before a person who keeps changing the code and is about."""
    edits = [change for _, change in work[ranked[0]].commits] if ranked else []
    if len(edits) != 1 or edits[0].kind == "added" or work[ranked[0]].reviews:
        return ranked
    regulars = reader.nodes(p for p in ranked[:_FIRST] if len(work[p].commits) >= _REGULAR)
    first = next((p["id"] for p in regulars if as_author(reader, p, 0)["active"]), None)
    return sorted(ranked, key=lambda person: person != first)


def _with_creators(reader: Reader, ranked: list[str], wrote: dict[str, float]) -> list[str]:
    """Whoever wrote much of the code and is still about is among the first, however quiet."""
    much = [person for person in ranked if wrote.get(person, 0) >= _CREATOR_SHARE]
    active = [node["id"] for node in reader.nodes(much) if as_author(reader, node, 0)["active"]]
    creators = sorted(active, key=lambda person: -wrote[person])[: _FIRST - 1]
    first = {*creators, *[p for p in ranked if p not in creators][: _FIRST - len(creators)]}
    return sorted(ranked, key=lambda person: person not in first)


def as_author(reader: Reader, person: Node, commits: int) -> Author:
    last = person["last_active"]
    # By the project's own clock, so that an old clone does not make everyone a leaver.
    active = reader.meta.latest - last < _ACTIVE_DAYS * _DAY
    return {**brief(person), "commits": commits, "last_active": day(last), "active": active}


def _work_on(reader: Reader, changes: list[Change]) -> dict[str, _Work]:
    commits = [change for change in changes if kind_of(change.id) == "commit"]
    pulls = [change for change in changes if kind_of(change.id) == "pr"]
    with_commits = neighbours(reader, (pull.id for pull in pulls), "(n)-[e:CONTAINS]->(m)")
    authored = [*commits, *(pull for pull in pulls if pull.id not in with_commits)]
    authors = neighbours(reader, (change.id for change in authored), AUTHORS)
    reviewers = neighbours(reader, (pull.id for pull in pulls), REVIEWERS)
    work: defaultdict[str, _Work] = defaultdict(_Work)
    for change in changes:
        weight = _weight(change) * _faded(reader, change.time, _WORK_HALF_LIFE_DAYS)
        for person in authors.get(change.id, ()):
            work[person].commits.append((weight, change))
        for person in reviewers.get(change.id, ()):
            work[person].reviews.append((weight * _REVIEW_WEIGHT, change))
    return work


def _weight(change: Change) -> float:
    # Changing many functions says little about each, but much about their file.
    size = 0 if kind_of(change.modified) == "file" else change.size
    sweeping = _SWEEPING_WEIGHT if is_sweeping(size, change.files) else 1
    return _WEIGHT[change.kind] * sweeping * (_COSMETIC_WEIGHT if is_cosmetic(change.title) else 1)


def _presence(reader: Reader, activity: float, last_active: int) -> float:
    now = activity * _faded(reader, last_active, ACTIVITY_HALF_LIFE_DAYS)
    return float((now + _LEAST_ACTIVITY) ** _ACTIVITY_EXPONENT)


def _faded(reader: Reader, time: int, half_life_days: int) -> float:
    return float(0.5 ** (max(reader.meta.latest - time, 0) / (half_life_days * _DAY)))


def _evidence(reader: Reader, person: str, work: _Work) -> list[list[Step]]:
    """Chains from the person to the code, through their weightiest changes."""
    pieces = [(w, c, "AUTHORED") for w, c in work.commits]
    pieces += [(w, c, "REVIEWED") for w, c in work.reviews]
    best = sorted(pieces, key=lambda piece: (-piece[0], piece[1].id))[: 2 * _EVIDENCE_SHOWN]
    pulls = neighbours(reader, (change.id for _, change, _ in best), PULLS)
    authors = neighbours(reader, (pull for ids in pulls.values() for pull in ids), AUTHORS)
    chains: dict[str, list[Step]] = {}
    for _, change, role in best:
        theirs = (pull for pull in pulls.get(change.id, ()) if person in authors.get(pull, ()))
        through = next(theirs, change.id)
        steps = [Step(person, role, through), Step(through, "MODIFIED", change.modified)]
        chains.setdefault(through, steps)
    reader.nodes(chains)
    return list(chains.values())[:_EVIDENCE_SHOWN]


def _cited(change: Node, step: Step) -> Contribution:
    title = change.get("title") or change.get("subject", "")
    return {**brief(change), "title": title, "date": change["date"], "role": step.type.lower()}


def areas_of(reader: Reader, person: str, limit: int) -> Expertise:
    """The files that a person has worked on most."""
    rows = reader.around(
        [person],
        "MATCH (n)-[:AUTHORED]->(c:Commit)-[e:MODIFIED]->(f:File) WHERE e.kind <> 'moved' "
        "RETURN f.id AS id, count(c) AS commits, max(c.time) AS last ORDER BY commits DESC, id",
    )
    shown = reader.cut(rows, limit)
    nodes = reader.nodes(row["id"] for row in shown)
    areas: list[Area] = [
        {**node, "commits": row["commits"], "last_change": day(row["last"])}
        for node, row in zip(nodes, shown, strict=True)
    ]
    return {"experts": [], "areas": areas, "totals": {"areas": len(rows)}, "paths": []}
