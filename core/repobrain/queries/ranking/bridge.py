"""From everyday words to the code's, by way of the project's own text.

A label stands beside its key, a sentence of the manual beside a setting, and a test's title or a
commit's subject beside the name of what it is about.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np

from repobrain.model.ids import kind_of
from repobrain.queries.files import text_in
from repobrain.queries.ranking.graph_signals import top_of
from repobrain.queries.ranking.index import Floats, Index, Mask
from repobrain.queries.ranking.query import Query
from repobrain.queries.ranking.terms import IDENTIFIER, term_of, words_in
from repobrain.queries.ranking.word_signals import WordMatch
from repobrain.queries.reader import Reader

_READ = 8  # passages of each kind
_LONGEST_LINE = 240
_LEAST_HELD = 0.45  # of the query, by rarity, that a line must hold
_MOST_WORDS = 8


def bridging_words(reader: Reader, index: Index, query: Query, match: WordMatch) -> list[str]:
    """The other words of the lines that say what the query says, the most repeated first."""
    worth = dict(zip(query.terms.tolist(), query.word_of.tolist(), strict=True))
    shares = match.worth / match.worth.sum()
    found = Counter[str]()
    kinds = (index.in_file & ~index.in_program, index.is_test, index.of_kinds(["commit"]))
    for line in {line for among in kinds for line in _lines(reader, index, match.text, among)}:
        words = {word for name in IDENTIFIER.findall(line) for word in words_in(name)}
        held = {worth[term] for term in map(term_of, words) if term in worth}
        if (share := float(np.sum(shares[list(held)]))) >= _LEAST_HELD and len(held) > 1:
            others = [word for word in words if term_of(word) not in worth and word.isalpha()]
            for word in others:
                found[word] += round(1000 * share / len(others) ** 0.5)
    return sorted(found, key=lambda word: (-found[word], word))[:_MOST_WORDS]


def _lines(reader: Reader, index: Index, fit: Floats, among: Mask) -> Iterator[str]:
    rows = top_of(fit, among, _READ)
    commits = (index.ids[row] for row in rows if kind_of(index.ids[row]) == "commit")
    yield from (node["subject"] for node in reader.nodes(commits))
    for row in rows[index.in_file[rows]]:
        first, last = index.lines_of(row)
        lines = text_in(reader, index.units[index.unit_of[row]]).split("\n")[first - 1 : last]
        yield from (line for line in lines if len(line) <= _LONGEST_LINE)
