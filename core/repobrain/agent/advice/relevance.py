"""Which of a repository's decisions bear on a prompt, which was no question about them.

Everything said in a project sounds alike, and shares its everyday words. So meaning is compared
without what all its decisions have in common, and a shared word counts only if its commits
rarely use it.
"""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from repobrain.llm.embedding import Vectors, embedder
from repobrain.model.results.decisions import ShownDecision
from repobrain.queries.decision_index import DecisionIndex, decision_index, holds, stems_of
from repobrain.queries.reader import Reader
from repobrain.text.decisions import statement_of
from repobrain.text.words import indexed, stem

_EMBEDDED = 400  # characters
_MOST_EMBEDDED = 2000
_SUBJECTS_READ = 2000
_RARE_IN_COMMITS = 0.02
_RARE_IN_DECISIONS = 0.15
_FEW = 3  # a word that is used no more often is rare in any project
_DAMPING = 20  # keeps a handful of decisions from being all that they have in common
_LEAST_COSINE = 0.47
_BEHIND_THE_BEST = 0.06
_SHARE_BY_WORDS_ALONE = 0.5


class _Prepared(NamedTuple):
    everyday: frozenset[str]  # stems
    common: Vectors | None  # the direction that its decisions share
    vectors: dict[str, Vectors]  # by text, without that


_prepared: dict[str, _Prepared] = {}  # by checkout


def prepare_decisions(reader: Reader) -> None:
    """What `decisions_bearing_on` needs and no hook can wait for."""
    texts = [_text(d) for d in decision_index(reader).by_id.values() if holds(d)][:_MOST_EMBEDDED]
    known = _prepared.get(reader.checkout.id)
    if not texts or (known and (known.vectors.keys() == set(texts) or not embedder())):
        return
    newest = (
        "MATCH (c:Commit) WHERE NOT c.merge RETURN c.subject AS s ORDER BY c.time DESC LIMIT $n"
    )
    subjects = [row["s"] for row in reader.read(newest, n=_SUBJECTS_READ)]
    counts = Counter(term for each in subjects for term in set(map(stem, indexed(each).split())))
    most = max(_RARE_IN_COMMITS * len(subjects), _FEW)
    everyday = frozenset(term for term, count in counts.items() if count > most)
    _prepared[reader.checkout.id] = _Prepared(everyday, None, {})
    if embedder():
        vectors = {text: _vector(text) for text in texts}
        common = sum(vectors.values(), 0 * vectors[texts[0]])
        common /= len(vectors) + _DAMPING
        apart = {text: _without(vector, common) for text, vector in vectors.items()}
        _prepared[reader.checkout.id] = _Prepared(everyday, common, apart)


def decisions_bearing_on(reader: Reader, prompt: str) -> list[ShownDecision]:
    """Best first. By words alone, and more strictly, where there are no vectors yet."""
    index = decision_index(reader)
    everyday, common, vectors = _prepared.get(reader.checkout.id) or (frozenset(), None, {})
    most = max(_RARE_IN_DECISIONS * len(index.by_id), _FEW)
    rare = {term for term in stems_of(prompt) if term not in everyday and index.count(term) <= most}
    sharing = [
        (decision, set(held))
        for decision, held in index.holding(stems_of(prompt))
        if holds(decision) and len(held) > 1 and not rare.isdisjoint(stems_of(_text(decision)))
    ]
    model = embedder(wait=False) if sharing and common is not None else None
    asked = _without(model.embed([prompt])[0], common) if model and common is not None else None
    scored = []
    for decision, held in sharing:
        if asked is not None and (vector := vectors.get(_text(decision))) is not None:
            if (cosine := float(asked @ vector)) >= _LEAST_COSINE:
                scored.append((cosine, decision))
        elif (share := _share_of_title(index, decision, held)) >= _SHARE_BY_WORDS_ALONE:
            scored.append((share, decision))
    scored.sort(key=lambda each: -each[0])
    return [decision for score, decision in scored if score >= scored[0][0] - _BEHIND_THE_BEST]


def _share_of_title(index: DecisionIndex, decision: ShownDecision, held: set[str]) -> float:
    title = stems_of(decision["title"]).keys()
    if len(title & held) < 2:
        return 0
    return sum(map(index.worth, title & held)) / sum(map(index.worth, title))


def _text(decision: ShownDecision) -> str:
    return statement_of(decision, _EMBEDDED)


@lru_cache(maxsize=4 * _MOST_EMBEDDED)
def _vector(text: str) -> Vectors:
    model = embedder()
    assert model
    vector: Vectors = model.embed([text])[0]
    return vector


def _without(vector: Vectors, common: Vectors) -> Vectors:
    rest = vector - common
    unit: Vectors = rest / float(rest @ rest) ** 0.5
    return unit
