"""Which decisions and memories bear on a prompt, which was no question about them.

Everything said in a project sounds alike, and shares its everyday words. So meaning is compared
without what all its decisions have in common, and a word counts by how rarely they and the
project's commits use it.
"""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from repobrain.llm.embedding import Vectors, embedder, vector_of
from repobrain.model.results.decisions import ShownDecision
from repobrain.queries.decisions.index import decision_index, holds, stems_of
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import derived
from repobrain.text.decisions import statement_of
from repobrain.text.ranking import FEWEST_TEXTS, Rarity, Scorer
from repobrain.text.words import indexed, stem

_EMBEDDED = 400  # characters
_MOST_EMBEDDED = 2000
_SUBJECTS_READ = 2000
_FEWEST_SUBJECTS = 200  # fewer do not show which words are everyday ones
_OUTSIDE_TITLE = 0.6  # what a word counts for there
_TELLING = 0.51  # the rarity of one of several shared words
_TELLING_ALONE = 0.85
_LEAST_SCORE = 0.645  # the cosine, plus half the share of the prompt that the decision holds
_LEAST_SHARE = 0.5  # by words alone: of the prompt, or of the title
_SHORTEST_PROMPT = 2.4  # in rare words: all of a shorter one is held by chance
_BEHIND_THE_BEST = 0.06


class _Prepared(NamedTuple):
    head: str
    subjects: int
    in_subjects: Rarity  # of stems in those
    common: Vectors | None  # the direction that the decisions share
    vectors: dict[str, Vectors]  # by text, without that


_UNPREPARED = _Prepared("", 0, Rarity({}, 0), None, {})


@derived
def _word_counts(reader: Reader, earlier: _Prepared | None) -> _Prepared:
    if earlier and earlier.head == reader.meta.head:
        return earlier
    newest = (
        "MATCH (c:Commit) WHERE NOT c.merge RETURN c.subject AS s ORDER BY c.time DESC LIMIT $n"
    )
    subjects = [row["s"] for row in reader.read(newest, n=_SUBJECTS_READ)]
    counts = Counter(term for each in subjects for term in set(map(stem, indexed(each).split())))
    rarity = Rarity(counts, len(subjects), fewest=_FEWEST_SUBJECTS)
    return _Prepared(reader.meta.head, len(subjects), rarity, None, {})


@derived
def _with_vectors(reader: Reader, earlier: _Prepared | None) -> _Prepared:
    by_words = _word_counts(reader)
    decisions = list(filter(holds, decision_index(reader).by_id.values()))[:_MOST_EMBEDDED]
    texts = {text for decision in decisions for text in _texts(decision)}
    if not decisions:
        return by_words
    if earlier and earlier.vectors.keys() == texts:
        return by_words._replace(common=earlier.common, vectors=earlier.vectors)
    first, *others = (vector_of(_texts(decision)[1]) for decision in decisions)
    common = sum(others, first.copy())
    common /= len(decisions) + FEWEST_TEXTS  # or a handful would be all that they have in common
    apart = {text: _without(vector_of(text), common) for text in texts}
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
        worth = self.rarities(prompt)
        self._scorer = Scorer(worth, whole=max(sum(worth.values()), _SHORTEST_PROMPT))

    def decisions(self) -> list[ShownDecision]:
        """Best first. By words alone, and more strictly, where there are no vectors yet."""
        scored = [(score, each) for each in self._decisions if (score := self._score(each))]
        scored.sort(key=lambda each: -each[0])
        return [decision for score, decision in scored if score >= scored[0][0] - _BEHIND_THE_BEST]

    def _score(self, decision: ShownDecision) -> float:
        """0 for one that does not bear on the prompt."""
        texts, vectors = _texts(decision), self._known.vectors
        if not (held := self._telling(*texts)):
            return 0
        share = self._scorer.share(held)
        if vectors.keys() >= set(texts) and (asked := self._asked) is not None:
            score = max(float(asked @ vectors[text]) for text in texts) + share / 2
            return score if score >= _LEAST_SCORE else 0
        title = Scorer(self.rarities(decision["title"]))
        in_title = title.worth.keys() & held
        if len(in_title) < 2:
            return 0
        score = max(share, title.coverage(in_title))
        return score if score >= _LEAST_SHARE else 0

    def confirms(self, memory: str) -> bool:
        """Whether a memory that recall offers has more in common with the prompt than the project.

        Recall knows only memories, which are too few to show what is everyday here.
        """
        shares_a_word = not self._scorer.worth.keys().isdisjoint(stems_of(memory))
        if self._known.subjects < _FEWEST_SUBJECTS or not shares_a_word:
            return True
        held = self._telling(memory, memory)
        if not held or (asked := self._asked) is None:
            return bool(held)
        cosine = float(asked @ _without(vector_of(memory), self._known.common))
        return cosine + self._scorer.share(held) / 2 >= _LEAST_SCORE

    @cached_property
    def _asked(self) -> Vectors | None:
        is_loaded = embedder(wait=False) is not None
        return _without(vector_of(self._prompt), self._known.common) if is_loaded else None

    def _telling(self, title: str, text: str) -> dict[str, float]:
        """How prominent each word that it shares with the prompt is; none unless one is rare."""
        worth, titled = self._scorer.worth, stems_of(title)
        shared = worth.keys() & stems_of(text)
        held = {term: 1 if term in titled else _OUTSIDE_TITLE for term in shared}
        rarest = max((worth[term] * prominence for term, prominence in held.items()), default=0)
        return held if rarest >= (_TELLING if len(held) > 1 else _TELLING_ALONE) else {}

    def rarities(self, text: str) -> dict[str, float]:
        """Of each of its stems, among the commits or the decisions, whichever use it more."""
        sources = (self._known.in_subjects, self._index.rarity)
        return {term: min(each.relative(term) for each in sources) for term in stems_of(text)}


def _texts(decision: ShownDecision) -> tuple[str, str]:
    return decision["title"], statement_of(decision, _EMBEDDED)


def _without(vector: Vectors, common: Vectors | None) -> Vectors:
    rest = vector if common is None else vector - common
    unit: Vectors = rest / float(rest @ rest) ** 0.5
    return unit
