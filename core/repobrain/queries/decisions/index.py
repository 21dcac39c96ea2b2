"""A graph's decisions, read once for each generation and kept in memory."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from repobrain.graph.connection import Row
from repobrain.graph.schema import is_sweeping
from repobrain.model.kinds import KINDS
from repobrain.model.results.decisions import ShownDecision, Succession
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import derived
from repobrain.text.prose import gist
from repobrain.text.ranking import Rarity
from repobrain.text.wording import listed
from repobrain.text.words import indexed, stem

ORDER = ("record", "rule", "revert", "change")
_IN_TEXT = 0.7  # what a word counts for outside the title
_UNSETTLED = {
    "proposed": "only proposed",
    "rejected": "rejected",
    "deprecated": "deprecated",
    "unclear": "its status is unclear, so it may not hold",
    "on request": "applies only on request",
}


def holds(decision: ShownDecision) -> bool:
    """A change is a decision only as the other end of a revert."""
    return decision["status"] == "active" and decision["origin"] != "change"


class DecisionIndex:
    """All of one graph's, which are few enough to keep in memory."""

    def __init__(self, decisions: Iterable[ShownDecision]) -> None:
        self.by_id = {decision["id"]: decision for decision in decisions}
        self.by_code: defaultdict[str, list[ShownDecision]] = defaultdict(list)
        for decision in filter(holds, self.by_id.values()):
            for node_id in decision["about"]:
                self.by_code[node_id].append(decision)

    @cached_property
    def rarity(self) -> Rarity:
        """Of words, among the decisions that hold."""
        texts = [f"{d['title']} {d['text']}" for d in self.by_id.values() if holds(d)]
        return Rarity(Counter(term for text in texts for term in stems_of(text)), len(self.by_id))

    def holding(self, terms: Iterable[str]) -> Iterator[tuple[ShownDecision, dict[str, float]]]:
        """The decisions with any of those terms, and how prominent each is."""
        wanted = set(terms)
        for d in self.by_id.values():
            # The message of a change that was undone says nothing of the revert.
            prose = "" if d["origin"] == "change" else f"{d['section']} {d['text']} {d['reason']}"
            rest = stems_of(prose)
            held = dict.fromkeys(wanted & rest.keys(), _IN_TEXT)
            if held := held | dict.fromkeys(wanted & stems_of(d["title"]).keys(), 1.0):
                yield d, held

    def current(self, decision: ShownDecision) -> ShownDecision | None:
        """Itself, or the last of those that replaced it, if that holds."""
        seen = set()
        while (newer := decision["superseded_by"]) and newer not in seen:
            seen.add(newer)
            decision = self.by_id[newer]
        return decision if holds(decision) else None


@lru_cache(maxsize=20_000)
def stems_of(text: str) -> dict[str, str]:
    """Each stem, and a word that has it."""
    return {stem(word): word for word in indexed(text).split()}


@derived
def decision_index(reader: Reader, earlier: DecisionIndex | None) -> DecisionIndex:
    return DecisionIndex(_read(reader))


def _read(reader: Reader) -> list[ShownDecision]:
    columns = ", ".join(f"n.{name} AS {name}" for name in KINDS["decision"].row._fields)
    rows = reader.read(f"MATCH (n:Decision) RETURN {columns}")
    if not rows:
        return []
    found = {row["id"]: _shown(reader, row) for row in sorted(rows, key=_place)}
    for row in reader.read("MATCH (n:Decision)-[:GOVERNS]->(m) RETURN n.id AS id, m.id AS code"):
        found[row["id"]]["about"].append(row["code"])
    _add_commits(reader, found)
    edges = reader.read(
        "MATCH (n:Decision)-[e:SUPERSEDES]->(m) RETURN n.id AS new, m.id AS old, "
        "e.reason AS reason, e.partly AS partly ORDER BY n.time, new, old"
    )
    for row in edges:
        new, old = found[row["new"]], found[row["old"]]
        reason = row["reason"] or new["reason"]
        new["supersedes"].append(_succession(old, reason, row["partly"]))
        old["successors"].append(_succession(new, reason, row["partly"]))
        if not row["partly"]:
            old["superseded_by"] = new["id"]
    for decision in found.values():
        decision["about"].sort()
        decision["note"] = _note(decision)
    return list(found.values())


def _add_commits(reader: Reader, found: dict[str, ShownDecision]) -> None:
    """What the history knows better: people's names, and a revert's code and pull request."""
    recorded = "MATCH (n:Decision)-[:RECORDED_IN]->(c)"
    for row in reader.read(
        f"{recorded} WITH n, c MATCH (c)<-[:AUTHORED {{role: 'author'}}]-(p) "
        "WHERE toLower(n.author) IN p.aliases RETURN n.id AS id, p.name AS name"
    ):
        found[row["id"]]["author"] = row["name"]
    reverts = f"{recorded} WHERE n.origin = 'revert' WITH n, c"
    for row in reader.read(
        f"{reverts} MATCH (c)-[:MODIFIED]->(m) "
        "RETURN n.id AS id, c.size AS size, c.files AS files, collect(m.id) AS code"
    ):
        if not is_sweeping(row["size"], row["files"]):
            found[row["id"]]["about"] = row["code"]
    for row in reader.read(
        f"{reverts} WHERE n.reason = '' MATCH (c)<-[:CONTAINS]-(p) "
        "WHERE toLower(p.title) CONTAINS 'revert' "
        "RETURN n.id AS id, p.title AS title, p.body AS body"
    ):
        found[row["id"]]["reason"] = gist(row["body"], 400, besides=row["title"])


def _place(row: Row) -> tuple[int, str, int, int, str]:
    return ORDER.index(row["origin"]), row["path"] or "", row["line"] or 0, -row["time"], row["id"]


def _shown(reader: Reader, row: Row) -> ShownDecision:
    reader.know(row)
    node = reader.node(row["id"])
    return {
        "id": row["id"],
        "kind": "decision",
        "label": node["label"],
        "url": node["url"],
        "origin": row["origin"],
        "title": row["title"],
        "text": row["body"],
        "reason": row["reason"],
        "status": row["status"],
        "state": row["state"],
        "note": "",
        "superseded_by": None,
        "successors": [],
        "supersedes": [],
        "path": row["path"],
        "line": row["line"],
        "section": row["section"],
        "sha": row["sha"],
        "author": row["author"],
        "time": row["time"],
        "date": node["date"],
        "about": [],
        "scope": row["scope"],
    }


def _succession(other: ShownDecision, reason: str, partly: bool) -> Succession:
    return Succession(
        id=other["id"], title=other["title"], label=other["label"], reason=reason, partly=partly
    )


def _note(decision: ShownDecision) -> str:
    is_over = decision["status"] == "superseded"
    newer = [each for each in decision["successors"] if each["partly"] != is_over]
    by = listed([f"“{each['title']}” ({each['label']})" for each in newer])
    if by:
        verb = "reverted" if decision["origin"] == "change" else "superseded"
        return f"{verb} by {by}" if is_over else f"partly {verb} by {by}"
    state = decision["state"]
    if not state and decision["origin"] == "record":
        return "it gives no status"
    return state if "superseded" in state else _UNSETTLED.get(state, "")
