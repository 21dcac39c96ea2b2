"""A graph's decisions, read once for each generation and kept in memory."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

from repobrain.graph.connection import Row
from repobrain.graph.schema import is_sweeping
from repobrain.ingest.decisions.found import DecisionReplacement, decision_row
from repobrain.ingest.decisions.records import Record
from repobrain.ingest.decisions.status import RETIRED
from repobrain.memory.shelf import Shelf, links_of, shelf_of
from repobrain.model.ids import kind_of, path_of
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

    def __init__(self, decisions: Iterable[ShownDecision], shelf: Shelf) -> None:
        self.shelf = shelf
        self.by_id = {decision["id"]: decision for decision in decisions}
        self.by_code: defaultdict[str, list[ShownDecision]] = defaultdict(list)
        for decision in filter(holds, self.by_id.values()):
            for node_id in decision["about"]:
                self.by_code[node_id].append(decision)

    @cached_property
    def shared(self) -> list[ShownDecision]:
        """The records that were shared from memory, and hold."""
        return [d for d in self.by_id.values() if d["memory"] and holds(d)]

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


def decision_index(reader: Reader) -> DecisionIndex:
    """The graph's decisions, with the shared records as they are in the working tree."""
    if reader not in _of_readers:
        stored, root = _stored(reader), reader.checkout.root
        shelf = shelf_of(root)
        shared = (d for d in stored.decisions if d["memory"] and d["id"] not in shelf.by_id)
        gone = frozenset(d["id"] for d in shared if not (root / (d["path"] or "")).exists())
        if stored.joined is None or stored.joined[:2] != (shelf, gone):
            stored.joined = shelf, gone, _joined(reader, stored, shelf, gone)
        _of_readers[reader] = stored.joined[2]
    return _of_readers[reader]


@dataclass(slots=True)
class _Stored:
    """What a graph holds. Its decisions are not linked to each other yet."""

    decisions: list[ShownDecision]
    replacements: list[DecisionReplacement]
    joined: tuple[Shelf, frozenset[str], DecisionIndex] | None = None  # the last one


_of_readers: WeakKeyDictionary[Reader, DecisionIndex] = WeakKeyDictionary()


@derived
def _stored(reader: Reader, earlier: _Stored | None) -> _Stored:
    columns = ", ".join(f"n.{name} AS {name}" for name in KINDS["decision"].row._fields)
    rows = reader.read(f"MATCH (n:Decision) RETURN {columns}")
    if not rows:
        return _Stored([], [])
    found = {row["id"]: _shown(reader, row) for row in rows}
    for row in reader.read("MATCH (n:Decision)-[:GOVERNS]->(m) RETURN n.id AS id, m.id AS code"):
        found[row["id"]]["about"].append(row["code"])
    _add_commits(reader, found)
    edges = reader.read(
        "MATCH (n:Decision)-[e:SUPERSEDES]->(m) RETURN n.id AS new, m.id AS old, "
        "e.reason AS reason, e.partly AS partly"
    )
    return _Stored(list(found.values()), [DecisionReplacement(**row) for row in edges])


def _joined(reader: Reader, stored: _Stored, shelf: Shelf, gone: Set[str]) -> DecisionIndex:
    known = {d["id"]: d for d in stored.decisions if d["id"] not in gone}
    for name, record in shelf.by_id.items():
        known[name] = _of_shelf(reader, record, known.get(name))
    found: dict[str, ShownDecision] = {
        d["id"]: {**d, "about": sorted(d["about"]), "supersedes": [], "successors": []}
        for d in sorted(known.values(), key=_place)
    }
    # Between the records of the shelf, the working tree knows better.
    lasting = (e for e in stored.replacements if not {e.new, e.old} <= shelf.by_id.keys())
    edges = [e for e in (*lasting, *shelf.replacements) if {e.new, e.old} <= found.keys()]
    for edge in sorted(edges, key=lambda edge: (found[edge.new]["time"], edge.new, edge.old)):
        new, old = found[edge.new], found[edge.old]
        reason = edge.reason or new["reason"]
        new["supersedes"].append(_succession(old, reason, edge.partly))
        old["successors"].append(_succession(new, reason, edge.partly))
        if not edge.partly:
            old["superseded_by"] = new["id"]
    for decision in found.values():
        if decision["origin"] == "record":
            is_over = decision["superseded_by"] or decision["state"] in RETIRED
            decision["status"] = "superseded" if is_over else "active"
        decision["note"] = _note(decision)
    return DecisionIndex(found.values(), shelf)


def _of_shelf(reader: Reader, record: Record, stored: ShownDecision | None) -> ShownDecision:
    """With what only an ingest finds, if one has seen it: its commit and the code that it names."""
    shown = _shown(reader, decision_row(record.found, "active", [])._asdict())
    links = [link.id for link in links_of(record)]
    shown["about"] = [name for name in links if kind_of(name) != "folder"]
    shown["scope"] = [f"/{path_of(name)}/" for name in links if kind_of(name) == "folder"]
    if stored is None:
        return shown
    return {
        **shown,
        "sha": stored["sha"],
        "author": stored["author"] or shown["author"],
        "time": shown["time"] or stored["time"],
        "date": shown["date"] or stored["date"],
        "about": list({*shown["about"], *stored["about"]}),
        "scope": sorted({*shown["scope"], *stored["scope"]}),
    }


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


def _place(d: ShownDecision) -> tuple[int, str, int, int, str]:
    return ORDER.index(d["origin"]), d["path"] or "", d["line"] or 0, -d["time"], d["id"]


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
        "memory": row["memory"] or None,
        "stale": False,
        "stale_reason": "",
        "conflicts_with": [],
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
