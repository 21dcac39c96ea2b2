"""The decisions that a repository records: all, those that bind code, and those on a matter."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from repobrain.graph.connection import Row
from repobrain.graph.schema import is_sweeping
from repobrain.model.ids import SymbolId, file_id, kind_of, path_of
from repobrain.model.kinds import KINDS, SYMBOL_KINDS
from repobrain.model.results.common import Chain
from repobrain.model.results.decisions import ShownDecision, Succession
from repobrain.queries.patterns import path_matcher
from repobrain.queries.reader import Reader, Step
from repobrain.text.prose import gist
from repobrain.text.wording import listed
from repobrain.text.words import indexed, stem

_ORDER = ("record", "rule", "revert", "change")
_MOST_CACHED = 8
_IN_TEXT = 0.7  # what a word counts for outside the title
_LEAST_SCORE = 0.3
_UNSETTLED = {"proposed": "only proposed", "rejected": "rejected", "deprecated": "deprecated"}

_loaded: dict[str, _Decisions] = {}  # by generation


def all_decisions(reader: Reader, *, superseded: bool = False) -> list[ShownDecision]:
    """Records, then rules, each as they stand in the repository; then reverts, newest first."""
    found = _load(reader).by_id.values()
    return [d.copy() for d in found if superseded or _holds(d)]


def decisions_by_id(reader: Reader, ids: Iterable[str]) -> list[ShownDecision]:
    known = _load(reader).by_id
    return [known[each].copy() for each in ids if each in known]


def decisions_binding(reader: Reader, code: Sequence[str]) -> list[ShownDecision]:
    """The active decisions about those nodes, the closest first, each with `why`.

    One that names a file or governs a folder binds the code in it. A revert binds only what it
    changed, and a rule for the whole project binds nothing in particular.
    """
    known = _load(reader)
    code = [node_id for node_id in code if kind_of(node_id) in ("file", *SYMBOL_KINDS)]
    if not known.by_id or not code:
        return []
    paths = list(dict.fromkeys(map(path_of, code)))
    # Nodes that are all in one file are one target, whose class's decisions bear on it too.
    outer = list(reader.ancestors(code[0])) if len(paths) == 1 else []
    asked, why = set(code), dict[str, str]()
    for node_id in (*code, *outer, *map(file_id, paths)):
        address = SymbolId.parse(node_id)
        for decision in known.by_code.get(node_id, ()):
            if decision["path"]:
                why.setdefault(decision["id"], f"names {address.key or address.path}")
            elif node_id in asked:
                why.setdefault(decision["id"], f"changed {address.key or address.path}")
    for decision in known.by_id.values():
        for pattern in decision["scope"] if _holds(decision) else ():
            if any(map(path_matcher(pattern), paths)):
                why.setdefault(decision["id"], f"governs {pattern.removeprefix('/')}")
    return [{**known.by_id[each], "why": reason} for each, reason in why.items()]


def decisions_matching(reader: Reader, text: str, limit: int = 5) -> list[ShownDecision]:
    """The active decisions on a matter, best first, each with `score` and `why`.

    Where a superseded one matches, the one that replaced it is given.
    """
    known = _load(reader)
    worth = {term: known.worth(term) for term in _terms(text)}
    # A long text has many matters, and a decision need speak of only one.
    whole = sum(sorted(worth.values(), reverse=True)[:6])
    best: dict[str, ShownDecision] = {}
    for decision, held in known.holding(worth):
        share = sum(worth[term] * weight for term, weight in held.items()) / whole
        score = min(share / (1 + math.log1p(len(worth) * len(decision["text"]) / 20_000)), 1)
        current = known.current(decision)
        if score < _LEAST_SCORE or current is None:
            continue
        why = f"mentions {listed(sorted((_terms(text)[t] for t in held), key=len)[::-1][:3])}"
        if current is not decision:
            score, why = score * 0.9, f"replaces “{decision['title']}”"
        if current["id"] not in best or score > best[current["id"]]["score"]:
            best[current["id"]] = {**current, "score": round(score, 3), "why": why}
    ranked = sorted(best.values(), key=lambda d: (-d["score"], _ORDER.index(d["origin"]), d["id"]))
    return ranked[: limit or None]


def decision_paths(reader: Reader, decisions: Iterable[ShownDecision]) -> list[Chain]:
    """The `SUPERSEDES` edges of those decisions."""
    steps = dict.fromkeys(
        step
        for d in decisions
        for step in (
            *(Step(d["id"], "SUPERSEDES", old["id"]) for old in d["supersedes"]),
            *(Step(new["id"], "SUPERSEDES", d["id"]) for new in d["successors"]),
        )
    )
    return reader.paths((step.source, [step]) for step in steps)


def _holds(decision: ShownDecision) -> bool:
    """A change is a decision only as the other end of a revert."""
    return decision["status"] == "active" and decision["origin"] != "change"


class _Decisions:
    """All of one graph's, which are few enough to keep in memory."""

    def __init__(self, decisions: Iterable[ShownDecision]) -> None:
        self.by_id = {decision["id"]: decision for decision in decisions}
        self.by_code: defaultdict[str, list[ShownDecision]] = defaultdict(list)
        for decision in filter(_holds, self.by_id.values()):
            for node_id in decision["about"]:
                self.by_code[node_id].append(decision)

    @cached_property
    def _counts(self) -> Counter[str]:
        texts = (f"{d['title']} {d['text']}" for d in self.by_id.values() if _holds(d))
        return Counter(term for text in texts for term in _terms(text))

    def worth(self, term: str) -> float:
        """By its rarity. Among a handful of decisions every word is rare, so assume twenty."""
        return math.log(1 + max(len(self.by_id), 20) / (max(self._counts[term], 1) + 1))

    def holding(self, terms: Iterable[str]) -> Iterator[tuple[ShownDecision, dict[str, float]]]:
        """The decisions with any of those terms, and how prominent each is."""
        wanted = set(terms)
        for d in self.by_id.values():
            rest = _terms(f"{d['section']} {d['text']} {d['reason']}")
            held = dict.fromkeys(wanted & rest.keys(), _IN_TEXT)
            if held := held | dict.fromkeys(wanted & _terms(d["title"]).keys(), 1.0):
                yield d, held

    def current(self, decision: ShownDecision) -> ShownDecision | None:
        """Itself, or the last of those that replaced it, if that holds."""
        seen = set()
        while (newer := decision["superseded_by"]) and newer not in seen:
            seen.add(newer)
            decision = self.by_id[newer]
        return decision if _holds(decision) else None


@lru_cache(maxsize=20_000)
def _terms(text: str) -> dict[str, str]:
    """Each stem, and a word that has it."""
    return {stem(word): word for word in indexed(text).split()}


def _load(reader: Reader) -> _Decisions:
    key = f"{reader.meta.generation} {reader.meta.head} {reader.meta.web_url}"
    if (known := _loaded.get(key)) is None:
        known = _Decisions(_read(reader))
        if len(_loaded) >= _MOST_CACHED:
            _loaded.clear()
        _loaded[key] = known
    return known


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
    return _ORDER.index(row["origin"]), row["path"] or "", row["line"] or 0, -row["time"], row["id"]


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
    return state if "superseded" in state else _UNSETTLED.get(state, "")
