"""Which of a repository's decisions bear on a prompt, which was no question about them.

Everything said in a project sounds alike, and shares its everyday words. So meaning is compared
without what all its decisions have in common, and a word counts by how rarely they and the
project's commits use it.
"""

from __future__ import annotations

import math
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from repobrain.llm.embedding import Vectors, embedder
from repobrain.model.results.decisions import ShownDecision
from repobrain.queries.decision_index import decision_index, holds, stems_of
from repobrain.queries.reader import Reader
from repobrain.text.decisions import statement_of
from repobrain.text.words import indexed, stem

_EMBEDDED = 400  # characters
_MOST_EMBEDDED = 2000
_SUBJECTS_READ = 2000
# Among a handful of texts every word is rare, and they are all that they have in common.
_FEWEST_DECISIONS = 20
_FEWEST_SUBJECTS = 200
_OUTSIDE_TITLE = 0.6  # what a word counts for there
_TELLING = 0.5  # the rarity of one of several shared words
_TELLING_ALONE = 0.85
_LEAST_SCORE = 0.645  # the cosine, plus half the share of the prompt that the decision holds
_LEAST_SHARE = 0.5  # by words alone: of the prompt, or of the title
_BEHIND_THE_BEST = 0.06


class _Prepared(NamedTuple):
    subjects: int
    counts: Counter[str]  # of stems in those
    common: Vectors | None  # the direction that the decisions share
    vectors: dict[str, Vectors]  # by text, without that


_UNPREPARED = _Prepared(0, Counter(), None, {})
_prepared: dict[str, _Prepared] = {}  # by checkout


def prepare_decisions(reader: Reader) -> None:
    """What `decisions_bearing_on` needs and no hook can wait for."""
    decisions = list(filter(holds, decision_index(reader).by_id.values()))[:_MOST_EMBEDDED]
    texts = {text for decision in decisions for text in _texts(decision)}
    known = _prepared.get(reader.checkout.id)
    if not texts or (known and (known.vectors.keys() == texts or not embedder())):
        return
    newest = (
        "MATCH (c:Commit) WHERE NOT c.merge RETURN c.subject AS s ORDER BY c.time DESC LIMIT $n"
    )
    subjects = [row["s"] for row in reader.read(newest, n=_SUBJECTS_READ)]
    counts = Counter(term for each in subjects for term in set(map(stem, indexed(each).split())))
    _prepared[reader.checkout.id] = _Prepared(len(subjects), counts, None, {})
    if embedder():
        first, *others = (_vector(_texts(decision)[1]) for decision in decisions)
        common = sum(others, first.copy())
        common /= len(decisions) + _FEWEST_DECISIONS
        apart = {text: _without(_vector(text), common) for text in texts}
        _prepared[reader.checkout.id] = _Prepared(len(subjects), counts, common, apart)


def decisions_bearing_on(reader: Reader, prompt: str) -> list[ShownDecision]:
    """Best first. By words alone, and more strictly, where there are no vectors yet."""
    index = decision_index(reader)
    subjects, counts, common, vectors = _prepared.get(reader.checkout.id, _UNPREPARED)
    holding = list(filter(holds, index.by_id.values()))

    def rarity(term: str) -> float:
        in_commits = _rarity(counts[term], max(subjects, _FEWEST_SUBJECTS))
        return min(in_commits, _rarity(index.count(term), max(len(holding), _FEWEST_DECISIONS)))

    worth = {term: rarity(term) for term in stems_of(prompt)}
    sharing = []
    for decision in holding:
        title, text = map(stems_of, _texts(decision))
        held = {t: worth[t] * (1 if t in title else _OUTSIDE_TITLE) for t in worth.keys() & text}
        if max(held.values(), default=0) >= (_TELLING if len(held) > 1 else _TELLING_ALONE):
            sharing.append((decision, held))
    model = embedder(wait=False) if sharing and common is not None else None
    asked = _without(model.embed([prompt])[0], common) if model and common is not None else None
    scored = []
    for decision, held in sharing:
        share = sum(held.values()) / sum(worth.values())
        if asked is not None and vectors.keys() >= set(_texts(decision)):
            cosine = max(float(asked @ vectors[text]) for text in _texts(decision))
            if (score := cosine + share / 2) >= _LEAST_SCORE:
                scored.append((score, decision))
        elif len(in_title := (title := stems_of(decision["title"])).keys() & held) > 1:
            share = max(share, sum(map(rarity, in_title)) / sum(map(rarity, title)))
            scored += [(share, decision)] if share >= _LEAST_SHARE else []
    scored.sort(key=lambda each: -each[0])
    return [decision for score, decision in scored if score >= scored[0][0] - _BEHIND_THE_BEST]


def _rarity(count: int, size: int) -> float:
    """From 1 for a word that one of `size` texts has, to 0.1 for one that most have."""
    return min(max(math.log(size / (count + 1)) / math.log(size / 2), 0.1), 1)


def _texts(decision: ShownDecision) -> tuple[str, str]:
    return decision["title"], statement_of(decision, _EMBEDDED)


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
