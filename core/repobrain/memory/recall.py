"""Answering a question with current memories, best first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repobrain.llm.embedding import Vectors
from repobrain.memory import vectors
from repobrain.memory.language.claims import claims_of, is_tentative
from repobrain.memory.language.supersession import Strength, compare
from repobrain.memory.language.tokens import key_of, tokenize
from repobrain.memory.layout import topic_key
from repobrain.memory.records import Memory
from repobrain.memory.search import search
from repobrain.memory.store import MemoryStore, parsed
from repobrain.memory.terms import author_terms, question_terms, weighted_terms
from repobrain.memory.vectors import Similarity
from repobrain.text.words import words

_NEIGHBOURS = 4
_PER_NEIGHBOUR = 3
_MOST_SCANNED = 200
_TENTATIVE = 0.6
_GLOBAL = 0.9
_PLAIN_TERM = 0.5
# A score is a cosine, plus this much for each rare word that is shared.
_PER_WORD = 0.25
_USUAL_COSINE = 0.3  # of a match on words, for one that has no vector yet
_MOST_BY_MEANING = 8
_LEAST_BEST_COSINE = 0.2  # below it, and with no word shared, memory knows nothing
_LEAST_COSINE = 0.15
_MOST_BEHIND = 0.2
_CLOSE = 0.37  # a score; below it, most questions turn out to have no answer
_MOST_NEWER = 3
_OUTDATED = 0.75
# What is offered unasked must be near in meaning, or fairly near and share a rare word.
_UNASKED_COSINE = 0.55
_UNASKED_COSINE_WITH_WORDS = 0.4
_UNASKED_WORDS = 0.5
_UNASKED_SHARE = 0.4  # by words alone: of the memory's own terms


class RecallHit(NamedTuple):
    memory: Memory
    store: MemoryStore
    score: float
    how: str  # "text", "meaning", "successor", "related", "newer" or "conflict"
    why: str
    through: tuple[str, ...] = ()  # the replaced memory, or the two entities, that led to it


class _Candidate(NamedTuple):
    memory: Memory  # of either status
    words: float  # about the number of rare words that it shares
    shared: tuple[str, ...]
    cosine: float | None
    why: str


def recall(
    stores: Sequence[MemoryStore],
    question: str,
    most: int,
    vector: Vectors | None = None,
    *,
    unasked: bool = False,
) -> list[RecallHit]:
    """`vector` is the question's. `unasked` keeps what plainly bears on it, and never waits."""
    hits: dict[str, RecallHit] = {}
    for store in stores:
        similarity = vectors.similarity(store, vector, wait=not unasked)
        candidates = _candidates(store, question, most, similarity)
        if unasked:
            candidates = [candidate for candidate in candidates if _is_plain(candidate)]
        found = [_hit(store, candidate, vector is not None) for candidate in candidates]
        for hit in (*found, *(() if unasked else _by_relation(store, question, similarity))):
            is_doubtful = is_tentative(hit.memory.text)
            score = hit.score * (_GLOBAL if store.is_global else 1)
            score *= _TENTATIVE if is_doubtful else 1
            known = hits.get(hit.memory.id)
            if known and known.how == "meaning" and hit.how == "related":
                hits[hit.memory.id] = hit._replace(score=max(score, known.score))
            elif not hit.memory.replaced and (known is None or known.score < score):
                hits[hit.memory.id] = hit._replace(score=score)
    _with_newer(hits)
    ranked = sorted(hits.values(), key=lambda h: (-h.score, -h.memory.said_at, h.memory.id))
    ranked = [h for h in ranked if h.how != "meaning" or h.score > ranked[0].score - _MOST_BEHIND]
    project = next((store for store in stores if store.is_projects), None)
    return _with_rivals(_project_first(ranked, project))


def is_close(hits: Sequence[RecallHit], *, by_meaning: bool) -> bool:
    """Whether any of them is more than loosely related to the question."""
    return any(hit.score >= _CLOSE if by_meaning else hit.how != "related" for hit in hits)


def overrides(own: Memory, personal: Memory) -> bool:
    """Whether a project's memory says otherwise than a wider one."""
    if own.topic and topic_key(own.topic) == topic_key(personal.topic):
        return True
    finding = compare(own.text, personal.text)
    return finding is not None and finding.strength >= Strength.SUSPECT


def _candidates(
    store: MemoryStore, question: str, most: int, similarity: Similarity | None
) -> list[_Candidate]:
    terms, authors = question_terms(question, store.languages()), author_terms(question)
    spelling = {key_of(word): word for word in words(question)}
    spelling |= {term: f"the author {word}" for term, word in authors.items()}
    has_plain_term = any(weight >= _PLAIN_TERM for weight in terms.values())
    terms |= dict.fromkeys(authors, 1.0)
    searched = search(store, terms, most)
    found = {}
    for memory, score, shared in searched.matches:
        plain = tuple(term for term in shared if terms[term] >= _PLAIN_TERM)
        if plain or not has_plain_term:
            said = ", ".join(dict.fromkeys(spelling.get(term, term) for term in shared))
            cosine = similarity.cosine(memory.id) if similarity else None
            why = f"matches {said}"
            found[memory.id] = _Candidate(memory, score / searched.rarity.unit, plain, cosine, why)
    if similarity and has_plain_term:
        cosines = {name: similarity.cosine(name) for name in similarity.nearest(_MOST_BY_MEANING)}
        is_known = found or any((cosine or 0) >= _LEAST_BEST_COSINE for cosine in cosines.values())
        near = (n for n, cosine in cosines.items() if is_known and (cosine or 0) >= _LEAST_COSINE)
        for memory in store.get(name for name in near if name not in found).values():
            cosine = cosines[memory.id]
            why = "is near in meaning" if (cosine or 0) >= _USUAL_COSINE else "is loosely related"
            found[memory.id] = _Candidate(memory, 0, (), cosine, why)
    return list(found.values())


def _is_plain(candidate: _Candidate) -> bool:
    memory, shares, shared, cosine, _ = candidate
    if is_tentative(memory.text):
        return False
    if cosine is None:
        own = weighted_terms(memory.text)
        held = sum(own.get(term, 0) for term in shared)
        return len(shared) > 1 and held >= _UNASKED_SHARE * sum(own.values())
    if shares >= _UNASKED_WORDS:
        return cosine >= _UNASKED_COSINE_WITH_WORDS
    # The model knows English, and finds any two texts in another script alike.
    return cosine >= _UNASKED_COSINE and (bool(shared) or memory.text[:20].isascii())


def _hit(store: MemoryStore, candidate: _Candidate, by_meaning: bool) -> RecallHit:
    memory, shares, _, cosine, why = candidate
    score = _PER_WORD * shares
    if by_meaning:
        score += _USUAL_COSINE if cosine is None else max(cosine, 0)
    if not memory.replaced:
        return RecallHit(memory, store, score, "text" if shares else "meaning", why)
    why = f"replaced {memory.id}, which {why}"
    return RecallHit(store.current(memory), store, score * 0.99, "successor", why, (memory.id,))


def _by_relation(
    store: MemoryStore, question: str, similarity: Similarity | None
) -> Iterator[RecallHit]:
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
        score = 0.1 * _PER_WORD * row["weight"] / (row["weight"] + 1)
        if similarity:
            score += min(max(similarity.cosine(memory.id) or 0, 0), _LEAST_COSINE - score)
        yield RecallHit(memory, store, score, "related", why, (row["asked"], row["related"]))


def _project_first(ranked: list[RecallHit], project: MemoryStore | None) -> list[RecallHit]:
    """A wider memory gives its place to the project's own word on the matter."""
    result: dict[str, RecallHit] = {}
    for hit in ranked:
        if project and not hit.store.is_projects:
            nearby = (m.memory for m in search(project, question_terms(hit.memory.text)).matches)
            on_topic = project.on_topic(hit.memory.topic) if hit.memory.topic else []
            own = (m for m in (*on_topic, *nearby) if not m.replaced and overrides(m, hit.memory))
            if winner := next(own, None):
                why = f"overrides the {hit.store.scope} memory {hit.memory.id}"
                same = next((h for h in ranked if h.memory.id == winner.id), None)
                hit = same or RecallHit(winner, project, hit.score, "successor", why)
        result.setdefault(hit.memory.id, hit)
    return list(result.values())


def _with_rivals(ranked: list[RecallHit]) -> list[RecallHit]:
    """Both sides of a suspected conflict stand together, an announced change first."""
    by_id = {hit.memory.id: hit for hit in ranked}
    result: dict[str, RecallHit] = {}
    for hit in ranked:
        if hit.memory.id in result:
            continue
        why = f"may conflict with {hit.memory.id}"
        rivals = [
            by_id.get(rival.id) or RecallHit(rival, hit.store, 0, "conflict", why)
            for rival in hit.store.get(hit.memory.conflicts[-3:]).values()
        ]
        ahead = [rival for rival in rivals if _is_news(rival, hit)]
        for member in (*ahead, hit, *rivals):
            result.setdefault(member.memory.id, member)
    return list(result.values())


def _with_newer(hits: dict[str, RecallHit]) -> None:
    """A match on a memory that may be replaced counts for the newer one, and less for itself."""
    for hit in sorted(hits.values(), key=lambda hit: hit.memory.last_said):
        hit, level = hits[hit.memory.id], [hit.memory]
        if hit.memory.maybe_replaced_by:
            hits[hit.memory.id] = hit._replace(score=hit.score * _OUTDATED)
        for _ in range(_MOST_NEWER):
            ids = [name for memory in level for name in memory.maybe_replaced_by[-_MOST_NEWER:]]
            level = list(hit.store.get(ids).values())
            for newer in level:
                why = f"may replace {hit.memory.id}"
                known = hits.get(newer.id) or RecallHit(newer, hit.store, 0, "newer", why)
                hits[newer.id] = known._replace(score=max(known.score, hit.score))


def _is_news(rival: RecallHit, hit: RecallHit) -> bool:
    if rival.memory.said_at < hit.memory.said_at:
        return False
    if rival.memory.id in hit.memory.maybe_replaced_by:
        return True
    changes = [claim for claim in claims_of(rival.memory.text) if claim.marked]
    is_general = any(not claim.subject and not claim.rest for claim in changes)
    return bool(changes) and (is_general or rival.score >= hit.score / 2)
