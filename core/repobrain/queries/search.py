"""Full-text search. The database finds and stems; the ranking here favours names and rare words."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from repobrain.graph.text import stem, terms, words
from repobrain.model.ids import kind_of
from repobrain.model.ports import Json
from repobrain.model.wording import shortened
from repobrain.queries.reader import Reader

_RERANKED = 300
_NAME_WEIGHT = 2.0
_KIND_WEIGHT = {"function": 1.0, "class": 1.0, "pr": 0.9, "issue": 0.9, "file": 0.8, "commit": 0.8}
_TEST_WEIGHT = 0.6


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
            f"UNWIND $terms AS term CALL db.idx.fulltext.queryNodes('{label}', term) YIELD node "
            "RETURN term, collect(node.id) AS ids",
            terms=wanted,
        ):
            counts[row["term"]] += len(row["ids"])
            for node_id in row["ids"]:
                matches[node_id].append(row["term"])
    rarity = {term: math.log(1 + size / (count + 1)) for term, count in counts.items()}
    shortlist = _shortlist(matches, rarity, max(limit, _RERANKED) if limit else None)
    return _rerank(reader, shortlist, matches, rarity, text), len(matches)


def _shortlist(
    matches: dict[str, list[str]], rarity: dict[str, float], most: int | None
) -> list[str]:
    def rough(node_id: str) -> tuple[float, int, str]:
        # An id spells a definition's name, which is all that is known of it so far.
        name = node_id.rpartition("::")[2].lower() if "::" in node_id else ""
        weight = sum(rarity[t] * (1 + (stem(t)[:5] in name)) for t in matches[node_id])
        return -weight, len(node_id), node_id

    by_kind = defaultdict(list)
    for node_id in sorted(matches, key=rough):
        by_kind[kind_of(node_id)].append(node_id)
    return [node_id for ids in by_kind.values() for node_id in ids[:most]]


def _rerank(
    reader: Reader,
    ids: list[str],
    matches: dict[str, list[str]],
    rarity: dict[str, float],
    text: str,
) -> list[Hit]:
    rows = reader.around(
        ids,
        "RETURN n.id AS id, n.name AS name, n.terms AS terms, n.test AS test, "
        "size(n.text) AS length, left(coalesce(n.doc, n.body), 1500) AS prose",
    )
    whole = sum(rarity.values())
    hits = []
    for row in rows:
        name = {stem(word) for word in row["terms"].split()}
        opening = {stem(word) for word in words(row["prose"][:160])}
        found = matches[row["id"]]
        in_name = [term for term in found if stem(term) in name]
        coverage = sum(rarity[term] for term in found) / whole
        # A word in a long text says less than one in a short text, or in the first sentence.
        in_text = 1 / (1 + math.log1p(row["length"] / 400))
        weights = (
            _NAME_WEIGHT if term in in_name else 1.2 if stem(term) in opening else in_text
            for term in found
        )
        score = sum(rarity[term] * w for term, w in zip(found, weights, strict=True)) / whole
        score *= coverage * (1 + 0.4 * len(in_name) / max(len(name), 1))
        score *= _KIND_WEIGHT[kind_of(row["id"])] * (_TEST_WEIGHT if row["test"] else 1)
        score *= 2 if (row["name"] or "").lower() == text.strip().lower() else 1
        named = sum(rarity[term] for term in in_name) / whole
        hits.append(Hit(row["id"], score, coverage, named, bool(row["test"]), row["prose"]))
    return sorted(hits, key=lambda hit: (-hit.score, hit.id))


def described(reader: Reader, hits: Sequence[Hit], text: str) -> list[Json]:
    stems = {stem(term) for term in terms(text)}
    return [
        {name: value for name, value in node.items() if name != "body"}
        | {"score": round(hit.score, 3), "coverage": round(hit.coverage, 2)}
        | {"name_coverage": round(hit.in_name, 2), "snippet": _snippet(hit.prose, stems)}
        for hit, node in zip(hits, reader.nodes(hit.id for hit in hits), strict=True)
    ]


def _snippet(prose: str, stems: Collection[str]) -> str:
    sentences = re.split(r"(?<=[.!?])\s+|\n\s*\n", prose)
    best = max(sentences, key=lambda s: len({stem(word) for word in words(s)} & set(stems)))
    return shortened(best, 160)
