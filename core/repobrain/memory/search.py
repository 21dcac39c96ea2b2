"""Finding memories by their words, at a cost that does not grow with the store."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from repobrain.memory.records import Memory
from repobrain.memory.store import MemoryStore, parsed
from repobrain.memory.terms import terms_of
from repobrain.text.ranking import Rarity, Scorer, brevity

# A term in more memories than this is common, and is looked up only together with others.
_COMMON = 200
_MOST_SCANNED = 1000
_FETCHED = 24
_MOST_COMBINED = 6
_SEARCH = "CALL db.idx.fulltext.queryNodes('Memory', {}) YIELD node, score"


class TermMatch(NamedTuple):
    memory: Memory
    score: float
    terms: tuple[str, ...]


class TermSearch(NamedTuple):
    matches: list[TermMatch]  # of either status, best first
    rarity: Rarity  # of the terms that were searched for, in this store


def search(store: MemoryStore, terms: Mapping[str, float], most: int = _FETCHED) -> TermSearch:
    """For the memories that have any of the weighted terms."""
    terms = {term: weight for term, weight in terms.items() if term.isalnum()}
    if not terms:
        return TermSearch([], Rarity({}, 0))
    store.graph.await_indexes()
    counts = _counts(store, list(terms))
    size = store.count()
    estimates = {term: count if count < _COMMON else size / 3 for term, count in counts.items()}
    rarity = Rarity(estimates, size)
    scorer = Scorer({term: terms[term] * rarity.worth(term) for term in counts})
    ranked = sorted(counts, key=lambda term: -scorer.worth[term])
    rare = [term for term in ranked if counts[term] < _COMMON]
    common = [term for term in ranked if counts[term] >= _COMMON][:_MOST_COMBINED]
    found = _fetch(store, "|".join(rare), most) if rare else {}
    if len(found) >= most and len(ranked) > 1:
        found |= _fetch(store, " ".join(ranked[:2]), most)
    # Ever fewer of the common terms, until some memories have them all.
    while common and not (together := _fetch(store, " ".join(common), most)):
        common.pop()
    scored = [_scored(memory, scorer) for memory in (found | (together if common else {})).values()]
    scored.sort(key=lambda match: (-match.score, -match.memory.said_at, match.memory.id))
    return TermSearch([match for match in scored if match.terms], rarity)


def _counts(store: MemoryStore, terms: Sequence[str]) -> dict[str, int]:
    """In how many memories each term is, counted no further than it takes to call it common."""
    rows = store.graph.database.graph(store.graph.name).read(
        f"UNWIND $terms AS term CALL {{ WITH term {_SEARCH.format('term')} "
        f"WITH node LIMIT {_COMMON} RETURN count(node) AS n }} RETURN term, n",
        terms=terms,
    )
    return {row["term"]: row["n"] for row in rows if row["n"]}


def _fetch(store: MemoryStore, query: str, most: int) -> dict[str, Memory]:
    rows = store.graph.read(
        f"{_SEARCH.format('$query')} WITH node, score LIMIT {max(_MOST_SCANNED, most):d} "
        "RETURN node.record AS record "
        f"ORDER BY node.status, score DESC, node.said_at DESC LIMIT {most:d}",
        query=query,
    )
    return {memory.id: memory for memory in parsed(rows)}


def _scored(memory: Memory, scorer: Scorer) -> TermMatch:
    own, in_text = terms_of(memory), brevity(len(memory.text))
    held = {term: own[term] * in_text for term in scorer.worth if term in own}
    # Not as a share of the query, since the scores of two stores are compared.
    return TermMatch(memory, scorer.score(held) * scorer.whole, tuple(held))
