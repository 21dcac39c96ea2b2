"""How well a text answers a query. Code search and recall both rank by it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping


class Ranker:
    """One query's terms, each worth more the fewer of the `size` texts hold it."""

    def __init__(
        self, counts: Mapping[str, float], size: int, emphasis: Mapping[str, float] | None = None
    ) -> None:
        self.worth = {
            term: (emphasis or {}).get(term, 1) * math.log(1 + size / (count + 1))
            for term, count in counts.items()
        }
        self.whole = sum(self.worth.values())

    def coverage(self, terms: Iterable[str]) -> float:
        """The share of the query that those terms make up."""
        return sum(self.worth[term] for term in terms) / self.whole

    def score(self, held: Mapping[str, float]) -> float:
        """Of a text, given how prominent in it each of the query's terms that it holds is."""
        weighted = sum(self.worth[term] * prominence for term, prominence in held.items())
        return self.coverage(held) * weighted / self.whole


def brevity(characters: int) -> float:
    """The prominence of a word in running text, which is less the longer that is."""
    return 1 / (1 + math.log1p(characters / 400))
