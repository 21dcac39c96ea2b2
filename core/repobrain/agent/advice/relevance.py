"""Which decisions and memories bear on a prompt, which was no question about them.

Everything said in a project sounds alike, and shares its everyday words. So meaning is compared
without what all its decisions have in common, and a word counts by how rarely they and the
project's commits use it.
"""

from __future__ import annotations

import math
from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

from repobrain.llm.embedding import Vectors, embedder
from repobrain.model.results.decisions import ShownDecision
from repobrain.queries.decisions.index import decision_index, holds, stems_of
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import derived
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
_SHORTEST_PROMPT = 2.4  # in rare words: all of a shorter one is held by chance
_BEHIND_THE_BEST = 0.06


class _Prepared(NamedTuple):
    head: str
    subjects: int
    counts: Counter[str]  # of stems in those
    common: Vectors | None  # the direction that the decisions share
    vectors: dict[str, Vectors]  # by text, without that


_UNPREPARED = _Prepared("", 0, Counter(), None, {})


@derived
def _word_counts(reader: Reader, earlier: _Prepared | None) -> _Prepared:
    if earlier and earlier.head == reader.meta.head:
        return earlier
    newest = (
        "MATCH (c:Commit) WHERE NOT c.merge RETURN c.subject AS s ORDER BY c.time DESC LIMIT $n"
    )
    subjects = [row["s"] for row in reader.read(newest, n=_SUBJECTS_READ)]
    counts = Counter(term for each in subjects for term in set(map(stem, indexed(each).split())))
    return _Prepared(reader.meta.head, len(subjects), counts, None, {})


@derived
def _with_vectors(reader: Reader, earlier: _Prepared | None) -> _Prepared:
    by_words = _word_counts(reader)
    decisions = list(filter(holds, decision_index(reader).by_id.values()))[:_MOST_EMBEDDED]
    texts = {text for decision in decisions for text in _texts(decision)}
    if not decisions:
        return by_words
    if earlier and earlier.vectors.keys() == texts:
        return by_words._replace(common=earlier.common, vectors=earlier.vectors)
    first, *others = (_vector(_texts(decision)[1]) for decision in decisions)
    common = sum(others, first.copy())
    common /= len(decisions) + _FEWEST_DECISIONS
    apart = {text: _without(_vector(text), common) for text in texts}
    return by_words._replace(common=common, vectors=apart)


def prepare(reader: Reader) -> None:
    """What `Relevance` needs and no hook can wait for."""
    _word_counts(reader)
    if decision_index(reader).by_id and embedder():
        _with_vectors(reader)


class Relevance:
    """One prompt, in one project."""

    def __init__(self, reader: Reader, prompt: str) -> None:
        self._prompt = prompt
        self._index = decision_index(reader)
        self._decisions = list(filter(holds, self._index.by_id.values()))
        self._known = _with_vectors.latest(reader) or _word_counts.latest(reader) or _UNPREPARED
        self._worth = {term: self._rarity(term) for term in stems_of(prompt)}

    def decisions(self) -> list[ShownDecision]:
        """Best first. By words alone, and more strictly, where there are no vectors yet."""
        vectors, scored = self._known.vectors, []
        for decision in self._decisions:
            texts = _texts(decision)
            if not (held := self._telling(*texts)):
                continue
            share, title = self._share(held), stems_of(decision["title"]).keys()
            if vectors.keys() >= set(texts) and (asked := self._asked) is not None:
                score = max(float(asked @ vectors[text]) for text in texts) + share / 2
                scored += [(score, decision)] if score >= _LEAST_SCORE else []
            elif len(title & held) > 1:
                in_title = sum(map(self._rarity, title & held)) / sum(map(self._rarity, title))
                score = max(share, in_title)
                scored += [(score, decision)] if score >= _LEAST_SHARE else []
        scored.sort(key=lambda each: -each[0])
        return [decision for score, decision in scored if score >= scored[0][0] - _BEHIND_THE_BEST]

    def confirms(self, memory: str) -> bool:
        """Whether a memory that recall offers has more in common with the prompt than the project.

        Recall knows only memories, which are too few to show what is everyday here.
        """
        if self._known.subjects < _FEWEST_SUBJECTS or self._worth.keys().isdisjoint(
            stems_of(memory)
        ):
            return True
        held = self._telling(memory, memory)
        if not held or (asked := self._asked) is None:
            return bool(held)
        cosine = float(asked @ _without(_embedded(memory), self._known.common))
        return cosine + self._share(held) / 2 >= _LEAST_SCORE

    @cached_property
    def _asked(self) -> Vectors | None:
        is_loaded = embedder(wait=False) is not None
        return _without(_embedded(self._prompt), self._known.common) if is_loaded else None

    def _telling(self, title: str, text: str) -> dict[str, float]:
        """The worth of each word that it shares with the prompt; none unless one is rare enough."""
        shared, titled = self._worth.keys() & stems_of(text), stems_of(title)
        held = {t: self._worth[t] * (1 if t in titled else _OUTSIDE_TITLE) for t in shared}
        least = _TELLING if len(held) > 1 else _TELLING_ALONE
        return held if max(held.values(), default=0) >= least else {}

    def _share(self, held: dict[str, float]) -> float:
        return sum(held.values()) / max(sum(self._worth.values()), _SHORTEST_PROMPT)

    def _rarity(self, term: str) -> float:
        commits = max(self._known.subjects, _FEWEST_SUBJECTS)
        decisions = max(len(self._decisions), _FEWEST_DECISIONS)
        return min(
            _rarity(self._known.counts[term], commits), _rarity(self._index.count(term), decisions)
        )


def _rarity(count: int, size: int) -> float:
    """From 1 for a word that one of `size` texts has, to 0.1 for one that most have."""
    return min(max(math.log(size / (count + 1)) / math.log(size / 2), 0.1), 1)


def _texts(decision: ShownDecision) -> tuple[str, str]:
    return decision["title"], statement_of(decision, _EMBEDDED)


def _embedded(text: str) -> Vectors:
    model = embedder()
    assert model
    vector: Vectors = model.embed([text])[0]
    return vector


_vector = lru_cache(maxsize=4 * _MOST_EMBEDDED)(_embedded)  # of a decision


def _without(vector: Vectors, common: Vectors | None) -> Vectors:
    rest = vector if common is None else vector - common
    unit: Vectors = rest / float(rest @ rest) ** 0.5
    return unit
