"""Answering a question with current memories, best first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repobrain.memory.language.claims import claims_of, is_tentative
from repobrain.memory.language.supersession import Strength, compare
from repobrain.memory.language.tokens import key_of, tokenize
from repobrain.memory.layout import topic_key
from repobrain.memory.records import Memory
from repobrain.memory.search import matches
from repobrain.memory.store import Store, parsed
from repobrain.memory.terms import question_terms
from repobrain.text.words import words

_NEIGHBOURS = 4
_PER_NEIGHBOUR = 3
_MOST_SCANNED = 200
_TENTATIVE = 0.6
_GLOBAL = 0.9
_PLAIN_TERM = 0.5


class Hit(NamedTuple):
    memory: Memory
    store: Store
    score: float
    how: str  # "text", "successor", "related" or "conflict"
    why: str
    through: tuple[str, ...] = ()  # the replaced memory, or the two entities, that led to it


def recall(stores: Sequence[Store], question: str, most: int) -> list[Hit]:
    terms = question_terms(question)
    hits: dict[str, Hit] = {}
    for store in stores:
        for hit in (*_by_text(store, question, terms, most), *_by_relation(store, question)):
            weight = _GLOBAL if store.is_global else 1
            if is_tentative(hit.memory.text):
                weight *= _TENTATIVE
            known = hits.get(hit.memory.id)
            if known is None or known.score < hit.score * weight:
                hits[hit.memory.id] = hit._replace(score=hit.score * weight)
    ranked = sorted(hits.values(), key=lambda h: (-h.score, -h.memory.said_at, h.memory.id))
    project = next((store for store in stores if not store.is_global), None)
    return _with_rivals(_project_first(ranked, project))


def overrides(own: Memory, personal: Memory) -> bool:
    """Whether a project's memory says otherwise than a global one."""
    if own.topic and topic_key(own.topic) == topic_key(personal.topic):
        return True
    finding = compare(own.text, personal.text)
    return finding is not None and finding.strength >= Strength.SUSPECT


def _by_text(store: Store, question: str, terms: dict[str, float], most: int) -> Iterator[Hit]:
    spelling = {key_of(word): word for word in words(question)}
    has_plain_term = any(weight >= _PLAIN_TERM for weight in terms.values())
    for memory, score, shared in matches(store, terms, most):
        if has_plain_term and all(terms[term] < _PLAIN_TERM for term in shared):
            continue
        said = ", ".join(spelling.get(term, term) for term in shared)
        if not memory.replaced:
            yield Hit(memory, store, score, "text", f"matches {said}")
        elif not (current := store.current(memory)).replaced:
            why = f"replaced {memory.id}, which matches {said}"
            yield Hit(current, store, score * 0.99, "successor", why, (memory.id,))


def _by_relation(store: Store, question: str) -> Iterator[Hit]:
    named = [token.key for token in tokenize(question) if token.is_content][:12]
    rows = store.graph.read(
        "UNWIND $ids AS id MATCH (a:Entity {id: id}) "
        "CALL { WITH a MATCH (a)-[r:RELATED_TO]-(b:Entity) "
        f"WITH r, b LIMIT {_MOST_SCANNED} RETURN b, r.weight AS weight }} "
        f"WITH a, b, weight WHERE NOT b.id IN $ids WITH a, b, weight "
        f"ORDER BY weight DESC, b.id LIMIT {_NEIGHBOURS} "
        "CALL { WITH b MATCH (b)<-[:MENTIONS]-(m:Memory) "
        f"WITH m LIMIT {_MOST_SCANNED} WITH m WHERE m.status = 'active' "
        f"RETURN m ORDER BY m.said_at DESC LIMIT {_PER_NEIGHBOUR} }} "
        "RETURN a.name AS asked, b.name AS related, weight, m.record AS record",
        ids=named,
    )
    for row, memory in zip(rows, parsed(rows), strict=True):
        why = f"mentions {row['related']}, which is related to {row['asked']}"
        # Below every plain match, and higher the more often the two occurred together.
        score = 0.3 * row["weight"] / (row["weight"] + 1)
        yield Hit(memory, store, score, "related", why, (row["asked"], row["related"]))


def _project_first(ranked: list[Hit], project: Store | None) -> list[Hit]:
    """A global memory gives its place to the project's own word on the matter."""
    result: dict[str, Hit] = {}
    for hit in ranked:
        if hit.store.is_global and project:
            nearby = (m.memory for m in matches(project, question_terms(hit.memory.text)))
            on_topic = project.on_topic(hit.memory.topic) if hit.memory.topic else []
            own = (m for m in (*on_topic, *nearby) if not m.replaced and overrides(m, hit.memory))
            if winner := next(own, None):
                why = f"overrides the global memory {hit.memory.id}"
                same = next((h for h in ranked if h.memory.id == winner.id), None)
                hit = same or Hit(winner, project, hit.score, "successor", why)
        result.setdefault(hit.memory.id, hit)
    return list(result.values())


def _with_rivals(ranked: list[Hit]) -> list[Hit]:
    """Both sides of a suspected conflict stand together, an announced change first."""
    by_id = {hit.memory.id: hit for hit in ranked}
    result: dict[str, Hit] = {}
    for hit in ranked:
        if hit.memory.id in result:
            continue
        why = f"may conflict with {hit.memory.id}"
        rivals = [
            by_id.get(rival.id) or Hit(rival, hit.store, 0, "conflict", why)
            for rival in hit.store.get(hit.memory.conflicts[-3:]).values()
        ]
        ahead = [rival for rival in rivals if _is_news(rival, hit)]
        for member in (*ahead, hit, *rivals):
            result.setdefault(member.memory.id, member)
    return list(result.values())


def _is_news(rival: Hit, hit: Hit) -> bool:
    if rival.memory.said_at < hit.memory.said_at:
        return False
    changes = [claim for claim in claims_of(rival.memory.text) if claim.marked]
    is_general = any(not claim.subject and not claim.rest for claim in changes)
    return bool(changes) and (is_general or rival.score >= hit.score / 2)
