"""The memories nearest to a new statement, and the one that it seems to be about.

Similarity links and orders. It never retires, since two true statements can be very alike.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from repobrain.memory.language import lexicon
from repobrain.memory.language.claims import Claim, claims_of, keys
from repobrain.memory.records import Memory
from repobrain.memory.search import TermSearch
from repobrain.memory.store import MemoryStore
from repobrain.memory.terms import weighted_terms
from repobrain.memory.vectors import Similarity

_COMPARED = 12
_WORDS_SHARE = 0.45  # of a likeness; the rest is meaning
_LEAST_LINKED = 0.47
_LEAST_LINKED_BY_WORDS = 0.34
_MOST_LEAD = 0.2
_ANNOUNCED = 0.05
_IN_ONE_BREATH = 0.12
_BREATH_SECONDS = 600
_BRIEF = 4  # content words; the rules misread longer statements too often


class Neighbour(NamedTuple):
    memory: Memory
    likeness: float  # from about 0 to 1
    by_meaning: bool


def neighbours(
    store: MemoryStore, text: str, search: TermSearch, similarity: Similarity | None
) -> list[Neighbour]:
    """Current memories, nearest first. A replaced one stands for its successor."""
    found = {match.memory.id: match.memory for match in search.matches[: 2 * _COMPARED]}
    if similarity:
        found |= store.get(name for name in similarity.nearest(_COMPARED) if name not in found)
    mine = _word_vector(text, search)
    scored = []
    for memory in found.values():
        theirs = _word_vector(memory.text, search)
        likeness = sum(weight * theirs.get(term, 0) for term, weight in mine.items())
        cosine = similarity.cosine(memory.id) if similarity else None
        if cosine is not None:
            likeness = _WORDS_SHARE * likeness + (1 - _WORDS_SHARE) * cosine
        scored.append(Neighbour(memory, likeness, cosine is not None))
    scored.sort(key=lambda n: (-n.likeness, -n.memory.said_at, n.memory.id))
    current: dict[str, Neighbour] = {}
    for neighbour in scored[:_COMPARED]:
        if not (memory := store.current(neighbour.memory)).replaced:
            current.setdefault(memory.id, neighbour._replace(memory=memory))
    return list(current.values())


def same_matter(memory: Memory, near: Sequence[Neighbour], latest: str) -> Memory | None:
    """The neighbour that a new memory seems to be about. `latest` is the id stored before it."""
    if not near:
        return None
    other, likeness, by_meaning = near[0]
    # One that stands out says more than one of many that are alike.
    lead = likeness - (near[1].likeness if len(near) > 1 else 0)
    score = likeness + min(lead, _MOST_LEAD) / 2
    new, old = claims_of(memory.text), claims_of(other.text)
    if len(new) == len(old) == 1 and _both_hold(new[0], old[0]):
        return None
    if any(claim.marked for claim in new):
        score += _ANNOUNCED
    elif new and old:
        # People state related facts one after another.
        follows = other.id == latest and abs(memory.said_at - other.said_at) < _BREATH_SECONDS
        if _are_siblings(new[0], old[0], follows):
            return None
        score -= _IN_ONE_BREATH if follows else 0
    return other if score >= (_LEAST_LINKED if by_meaning else _LEAST_LINKED_BY_WORDS) else None


def _both_hold(new: Claim, old: Claim) -> bool:
    """Whether the rules can read both, and see that one leaves the other alone."""
    if not (new.subject and old.subject):
        return False
    if new.dropped:  # the same thing was given up, but for another purpose
        return not (keys(new.subject) & old.words or keys(old.subject) & new.words)
    if new.marked or new.negated or old.negated or keys(new.subject) != keys(old.subject):
        return False
    verbs = {new.verb, old.verb}
    is_other_attribute = len(verbs - {""}) == 2 and not verbs <= lexicon.LIGHT_VERBS
    is_brief = max(len(new.tokens), len(old.tokens)) <= _BRIEF
    return is_brief and (verbs <= lexicon.MANY_VALUED or is_other_attribute)


def _are_siblings(new: Claim, old: Claim, follows: bool) -> bool:
    """Whether they speak of two things of one kind: "the staging VPC" and "the test VPC"."""
    mine, theirs = keys(new.subject) - old.words, keys(old.subject) - new.words
    if not (mine and theirs):
        return False
    is_parallel = new.subject[-1].key == old.subject[-1].key or new.verb == old.verb != ""
    return bool(mine & lexicon.SETTINGS and theirs & lexicon.SETTINGS) or (follows and is_parallel)


def _word_vector(text: str, search: TermSearch) -> Mapping[str, float]:
    rarity = search.rarity.relative
    weights = {term: weight * rarity(term) for term, weight in weighted_terms(text).items()}
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}
