"""How well a short text answers a query. Memories and decisions are scored by it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

FEWEST_TEXTS = 20  # among a handful every word is rare, so there are taken to be this many


class Rarity:
    """What words are worth among some texts: more, the fewer of them hold a word."""

    def __init__(self, counts: Mapping[str, float], size: int, fewest: int = FEWEST_TEXTS) -> None:
        self._counts = counts
        self._size = max(size, fewest)
        self.unit = self._worth_at(1)  # of a word that one text holds; it grows with their number

    def worth(self, term: str) -> float:
        """A word that no text holds counts as one that a single text does."""
        return self._worth_at(max(self._counts.get(term, 0), 1))

    def relative(self, term: str) -> float:
        """1 for a word that one text holds, and less for a commoner one."""
        return self.worth(term) / self.unit

    def _worth_at(self, count: float) -> float:
        return math.log(1 + self._size / (count + 1))


class Scorer:
    """One query's terms, each with its worth.

    `whole` is the worth that a text must hold to cover the query, if that is not all of it.
    """

    def __init__(self, worth: Mapping[str, float], whole: float | None = None) -> None:
        self.worth = worth
        self.whole = sum(worth.values()) if whole is None else whole

    def coverage(self, terms: Iterable[str]) -> float:
        """The share of the query that those terms make up."""
        return sum(self.worth[term] for term in terms) / self.whole

    def share(self, held: Mapping[str, float]) -> float:
        """The same, given how prominent in a text each of the terms that it holds is."""
        return sum(self.worth[term] * prominence for term, prominence in held.items()) / self.whole

    def score(self, held: Mapping[str, float]) -> float:
        """A share that favours the text which holds more of the terms."""
        return self.coverage(held) * self.share(held)


def brevity(characters: float) -> float:
    """The prominence of a word in running text, which is less the longer that is."""
    return 1 / (1 + math.log1p(characters / 400))
