"""Full-text search. The database finds and stems; the ranking here favours names and rare words."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from repobrain.model.ids import kind_of
from repobrain.model.results.questions import SearchHit
from repobrain.queries.reader import Reader
from repobrain.text.ranking import Ranker, brevity
from repobrain.text.wording import shortened
from repobrain.text.words import stem, terms, words

_RERANKED = 300
_NAME_WEIGHT = 2.0
_KIND_WEIGHT = {"pr": 0.9, "issue": 0.9, "file": 0.8, "commit": 0.8, "route": 0.7}
_TEST_WEIGHT = 0.6
_OWNER_WEIGHT = 1.3
_DUNDER_WEIGHT = 0.7
_IRREGULAR = {
    "sent": "send",
    "built": "build",
    "written": "write",
    "thrown": "throw",
    "caught": "catch",
    "made": "make",
    "found": "find",
    "kept": "keep",
    "chosen": "choose",
    "shown": "show",
    "hidden": "hide",
    "bound": "bind",
    "drawn": "draw",
    "taken": "take",
    "ran": "run",
}


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    score: float
    coverage: float  # the share of the query, weighted by rarity, that it holds
    in_name: float  # the share that its name or title holds
    test: bool
    prose: str


def search(reader: Reader, text: str, labels: Sequence[str], limit: int) -> tuple[list[Hit], int]:
    """The best hits, and how many there are in all."""
    wanted = list({stem(term): term for term in terms(text)}.values())
    if not wanted:
        return [], 0
    reader.graph.await_indexes()
    matches: defaultdict[str, list[str]] = defaultdict(list)
    counts = dict.fromkeys(wanted, 0)
    size = 1
    for label in labels:
        size += reader.read(f"MATCH (n:{label}) RETURN count(n) AS n")[0]["n"]
        for row in reader.read(
            f"UNWIND $terms AS t CALL db.idx.fulltext.queryNodes('{label}', t[1]) YIELD node "
            "RETURN t[0] AS term, collect(node.id) AS ids",
            terms=[(term, "|".join(_forms(term))) for term in wanted],
        ):
            counts[row["term"]] += len(row["ids"])
            for node_id in row["ids"]:
                matches[node_id].append(row["term"])
    ranker = Ranker(counts, size)
    shortlist = _shortlist(matches, ranker, max(limit, _RERANKED) if limit else None)
    return _rerank(reader, shortlist, matches, ranker, text), len(matches)


def _forms(term: str) -> list[str]:
    """Code names things by their doer, which stemming does not reach: sent, send, sender."""
    base = stem(_IRREGULAR.get(term, term))
    doers = (f"{base}er", f"{base}or") if len(base) > 3 and base != term else ()
    return [term, *([_IRREGULAR[term]] if term in _IRREGULAR else ()), *doers]


def _shortlist(matches: dict[str, list[str]], ranker: Ranker, most: int | None) -> list[str]:
    def rough(node_id: str) -> tuple[float, int, str]:
        # An id spells a definition's name, which is all that is known of it so far.
        name = node_id.rpartition("::")[2].lower() if "::" in node_id else ""
        weight = sum(ranker.worth[t] * (1 + (stem(t)[:5] in name)) for t in matches[node_id])
        return -weight, len(node_id), node_id

    by_kind = defaultdict(list)
    for node_id in sorted(matches, key=rough):
        by_kind[kind_of(node_id)].append(node_id)
    return [node_id for ids in by_kind.values() for node_id in ids[:most]]


def _rerank(
    reader: Reader,
    ids: list[str],
    matches: dict[str, list[str]],
    ranker: Ranker,
    text: str,
) -> list[Hit]:
    rows = reader.around(
        ids,
        "RETURN n.id AS id, n.name AS name, n.terms AS terms, n.test AS test, "
        "indegree(n, 'CALLS', 'USES') AS uses, "
        "size(n.text) AS length, left(coalesce(n.doc, n.body, ''), 1500) AS prose",
    )
    stems = {term: set(map(stem, _forms(term))) for term in ranker.worth}
    hits = []
    for row in rows:
        scope = {stem(word) for word in row["terms"].split()}
        # A method's own name says more than its class's.
        name = {stem(word) for word in words(row["name"])} if "::" in row["id"] else scope
        opening = {stem(word) for word in words(row["prose"][:160])}
        found = matches[row["id"]]
        in_text = brevity(row["length"])
        places = ((name, _NAME_WEIGHT), (scope, _OWNER_WEIGHT), (opening, _OWNER_WEIGHT))
        weights = {t: next((w for at, w in places if stems[t] & at), in_text) for t in found}
        in_name = [term for term in found if stems[term] & scope]
        score = ranker.score(weights)
        score *= 1 + 0.6 * sum(w == _NAME_WEIGHT for w in weights.values()) / max(len(name), 1)
        score *= 1 + 0.08 * math.log1p(row["uses"])
        score *= _DUNDER_WEIGHT if (row["name"] or "").startswith("__") else 1
        score *= _KIND_WEIGHT.get(kind_of(row["id"]), 1) * (_TEST_WEIGHT if row["test"] else 1)
        score *= 2 if (row["name"] or "").lower() == text.strip().lower() else 1
        coverage, named = ranker.coverage(found), ranker.coverage(in_name)
        hits.append(Hit(row["id"], score, coverage, named, bool(row["test"]), row["prose"]))
    return sorted(hits, key=lambda hit: (-hit.score, hit.id))


def described(reader: Reader, hits: Sequence[Hit], text: str) -> list[SearchHit]:
    stems = {stem(term) for term in terms(text)}
    shown: list[SearchHit] = [
        {
            **node,
            "score": round(hit.score, 3),
            "coverage": round(hit.coverage, 2),
            "name_coverage": round(hit.in_name, 2),
            "snippet": _snippet(hit.prose, stems),
        }
        for hit, node in zip(hits, reader.nodes(hit.id for hit in hits), strict=True)
    ]
    for each in shown:
        each.pop("body", None)
    return shown


def _snippet(prose: str, stems: Collection[str]) -> str:
    sentences = re.split(r"(?<=[.!?])\s+|\n\s*\n", re.split(r"\n\s*[:@]param", prose)[0])
    best = max(sentences, key=lambda s: len({stem(word) for word in words(s)} & set(stems)))
    return shortened(best, 160)
