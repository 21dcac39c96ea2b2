"""What a query's words say of each passage: BM25 over its text, name, place and file."""

from __future__ import annotations

import numpy as np

from repobrain.queries.ranking.index import Floats, Index, Ints, Mask, Matches, totals
from repobrain.queries.ranking.query import Query
from repobrain.queries.ranking.segments import Column

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
_FILE_SATURATION = 2.0


class WordMatch:
    def __init__(self, index: Index, query: Query) -> None:
        self._index, self._query = index, query
        self._text, self._name = index.text.matches(query.terms), index.name.matches(query.terms)
        self._owner, self._path = index.owner.matches(query.terms), index.path.matches(query.terms)
        holding = np.bincount(self._text.terms, minlength=len(query.terms))
        self._rarity = _rarity(holding, len(index))
        # A word is as common as its commonest term, which is nearly always its own.
        self._holding = np.zeros(len(query.words), np.int64)
        np.maximum.at(self._holding, query.word_of, holding)
        self.worth = _rarity(self._holding, len(index))  # of each word
        lengths = index[Column.LENGTH].astype(np.float64)
        for group in (index.in_file, ~index.in_file):
            lengths[group] /= max(lengths[group].mean(), 1) if group.any() else 1
        self._prominence = _prominence(self._text.counts, lengths[self._text.rows], _SATURATION)
        self.text = self._sum(self._text, self._prominence, query.weights)

    def signals(self, among: Mask) -> dict[str, Floats]:
        """Each is scaled by its largest value `among` those passages."""
        index, query = self._index, self._query
        found = {"text": self.text}
        found["title_text"] = self._sum(self._text, self._prominence, query.title_weights)
        in_files = self._in_files()
        for start, weights in (("", query.weights), ("title_", query.title_weights)):
            name = self._sum(self._name, self._name.counts, weights)
            found[f"{start}name"] = name / np.sqrt(np.maximum(index.name.sizes, 1))
            found[f"{start}owner"] = self._sum(self._owner, self._owner.counts, weights)
            found[f"{start}path"] = self._sum(self._path, self._path.counts, weights)[index.unit_of]
            whole = totals(
                in_files.rows, in_files.counts * weights[in_files.terms], len(index.units)
            )
            found[f"{start}file"] = whole[index.unit_of] * index.in_file
        found["rarest"] = np.zeros(len(index))
        np.maximum.at(found["rarest"], self._text.rows, self._rarity[self._text.terms])
        scaled = {name: scaled_by_top(values, among) for name, values in found.items()}
        for start in ("", "title_"):  # a change or a route is its own file
            scaled[f"{start}file"] += scaled[f"{start}text"] * ~index.in_file
        held = np.bincount(self._name.rows, minlength=len(index))
        return scaled | {"whole_name": held / np.maximum(index.name.sizes, 1)}

    def coverage(self, rows: Ints, *, in_name: bool = False) -> Floats:
        """The share of the query, weighted by rarity, that each passage or its place holds."""
        units = self._index.unit_of[rows]
        held = self._held(self._name, rows) | self._held(self._owner, rows)
        if not in_name:
            held |= self._held(self._text, rows) | self._held(self._path, units)
        shares: Floats = held @ self.worth / self.worth.sum()
        return shares

    def words_in(self, row: int) -> list[str]:
        """The query's words that a passage holds, the rarest first."""
        held = np.flatnonzero(self._held(self._text, np.array([row]))[0])
        return [self._query.words[at] for at in held[np.argsort(-self.worth[held], kind="stable")]]

    def unknown(self) -> list[str]:
        """The query's words that no passage holds."""
        return [self._query.words[at] for at in np.flatnonzero(self._holding == 0)]

    def absent(self, among: Mask) -> list[str]:
        """The query's words that none of those passages holds."""
        held = set(self._query.word_of[self._text.terms[among[self._text.rows]]].tolist())
        return [word for at, word in enumerate(self._query.words) if at not in held]

    def _held(self, matches: Matches, rows: Ints) -> Mask:
        distinct, places = np.unique(rows, return_inverse=True)
        held = np.zeros((len(distinct), len(self._query.words)), np.bool_)
        at = np.isin(matches.rows, distinct)
        words = self._query.word_of[matches.terms[at]]
        held[np.searchsorted(distinct, matches.rows[at]), words] = True
        return held[places]

    def _sum(self, matches: Matches, prominence: Floats, weights: Floats) -> Floats:
        worth = prominence * (self._rarity * weights)[matches.terms]
        return totals(matches.rows, worth, len(self._index))

    def _in_files(self) -> Matches:
        """Each file as one text. Its `counts` are BM25's, with the rarity among files."""
        index, size = self._index, len(self._query.terms)
        pairs, places = np.unique(
            index.unit_of[self._text.rows] * size + self._text.terms, return_inverse=True
        )
        units, terms = pairs // size, pairs % size
        lengths = totals(index.unit_of, index[Column.LENGTH] * index.in_file)
        lengths = lengths / max(lengths.mean(), 1)
        counts = totals(places, self._text.counts)
        rarity = _rarity(np.bincount(terms, minlength=size), len(index.units))
        prominence = _prominence(counts, lengths[units], _FILE_SATURATION)
        return Matches(units, terms, prominence * rarity[terms])


def scaled_by_top(values: Floats, among: Mask) -> Floats:
    return values / (values.max(initial=0, where=among) or 1)


def _rarity(holding: Ints, size: int) -> Floats:
    return np.log1p((size - holding + 0.5) / (holding + 0.5))


def _prominence(counts: Floats, lengths: Floats, saturation: float) -> Floats:
    return counts / (counts + saturation * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths))
