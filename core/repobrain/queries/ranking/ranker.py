"""Ranking passages for a text: a weighted sum of signals."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from repobrain.analysis.file_roles import is_aside, is_test_support
from repobrain.llm.embedding import embedder
from repobrain.queries.ranking.bridge import bridging_words
from repobrain.queries.ranking.graph_signals import Spreading, top_of, work_signals
from repobrain.queries.ranking.index import Floats, Index, Ints, Mask, index_of
from repobrain.queries.ranking.name_signals import documented, handles_named, name_signals
from repobrain.queries.ranking.passages import PROSE
from repobrain.queries.ranking.query import read_query
from repobrain.queries.ranking.segments import Column
from repobrain.queries.ranking.vectors import vectors_of
from repobrain.queries.ranking.word_signals import WordMatch, scaled_by_top
from repobrain.queries.reader import Reader
from repobrain.text.words import parts_of

Weights = Mapping[str, float]

SHORTLIST = 200
_LEAST_COSINE = 0.35  # for a passage that shares no word with the text
_MOST_BEYOND_CODE = 1.25
_LONGEST_QUESTION = 30  # words; a longer text can spare a mistyped one
_LOG_OF_CHANGES = re.compile(r"change|news|histor|release", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Ranking:
    """Passages, the best first."""

    rows: Ints
    scores: Floats
    signals: dict[str, Floats]  # with a value for each of `rows`
    total: int  # how many match at all


class Ranker:
    """One text against one checkout."""

    def __init__(self, reader: Reader, text: str) -> None:
        self._reader = reader
        self.index = index_of(reader)
        self.query = read_query(text)
        self.words = WordMatch(self.index, self.query)
        if len(self.query.words) <= _LONGEST_QUESTION and (unknown := self.words.unknown()):
            self.query = read_query(text, unknown)
            self.words = WordMatch(self.index, self.query)
        self.spreading = Spreading(reader, self.index)
        self.cosines = np.full((2, len(self.index)), np.nan)  # with the title, and with all of it
        self.share_without_vectors = 0.0
        if self.query.words and (model := embedder()):
            vectors = vectors_of(self.index)
            self.share_without_vectors = vectors.missing / max(len(vectors.rows), 1)
            if vectors.filled.any():
                texts = [self.query.title, self.query.text[:2000]]
                self.cosines = vectors.cosines(model.embed([" ".join(parts_of(t)) for t in texts]))

    def cosine(self, row: int) -> float:
        """Of a passage and the text or its title; 0 without a vector."""
        return float(np.nan_to_num(self.cosines[:, row]).max())

    def not_in_code(self) -> list[str]:
        """The words that no file holds, but for tests and change logs."""
        index, logs = self.index, _traits(self.index)["is_change_log"]
        return self.words.absent(index.in_file & ~index.is_test & (logs == 0))

    def rank(self, among: Mask, weights: Weights, most: int = SHORTLIST) -> Ranking:
        """The graph and the history are read only if some of their signals have a weight."""
        index = self.index
        signals = self._plain_signals(among)
        matching = (self.words.text > 0) | (self.cosines[1] > _LEAST_COSINE)
        for name in ("path_named", "file_traced", "path", "owner"):
            matching |= signals[name] > 0
        if "called" in weights:
            first = np.exp(weighed(signals, weights)) * matching
            named = signals["named"] + signals["title_named"] + signals["frame"]
            first = scaled_by_top(first, among & index.in_program)
            signals |= self.spreading.signals(self.words.text, named, first)
            matching |= signals["called"] + signals["tested"] + signals["changed_alike"] > 0
        if "documented" in weights:
            signals["documented"] = documented(self._reader, index, self._best_prose(signals))
            matching |= signals["documented"] > 0
        if "bridged" in weights:
            signals["bridged"] = self._bridged(among)
        matching &= among
        rows = top_of(np.exp(weighed(signals, weights)), matching, most or len(index))
        signals = {name: values[rows] for name, values in signals.items()}
        if "changes" in weights:
            signals |= work_signals(self._reader, index, rows)
        if "handles_named" in weights:
            so_far = weighed(signals, weights)
            signals["handles_named"] = handles_named(index, self.query, rows, so_far)
        scores = weighed(signals, weights)
        order = np.argsort(-scores, kind="stable")
        signals = {name: values[order] for name, values in signals.items()}
        return Ranking(rows[order], scores[order], signals, int(matching.sum()))

    def _bridged(self, among: Mask) -> Floats:
        words = bridging_words(self._reader, self.index, self.query, self.words)
        match = WordMatch(self.index, read_query(" ".join(words)))
        return scaled_by_top(match.text * self.index.in_program, among)

    def _best_prose(self, signals: Mapping[str, Floats]) -> Floats:
        is_manual = (signals["is_prose"] > 0) & (signals["is_change_log"] == 0)
        return scaled_by_top((signals["text"] + signals["meaning"]) * is_manual, is_manual)

    def _plain_signals(self, among: Mask) -> dict[str, Floats]:
        index = self.index
        # A test or a change log often repeats a task's words, and must not set the scale.
        code = among & index.in_program & ~index.is_test
        scale = code if (self.words.text[code] > 0).any() else among
        signals = self.words.signals(scale) | name_signals(index, self.query) | _traits(index)
        for name, cosines in zip(("title_meaning", "meaning"), self.cosines, strict=True):
            signals[name] = _standardised(cosines, signals["text"], scale)
        for name in ("text", "title_text", "meaning"):
            signals[name] = np.minimum(signals[name], _MOST_BEYOND_CODE)
            best = np.zeros(len(index.units))
            np.maximum.at(best, index.unit_of, signals[name])
            signals[f"file_best_{name}"] = np.where(
                index.in_file, best[index.unit_of], signals[name]
            )
        for name in ("text", "title_name"):  # they tell the members of a named class apart
            signals[f"owner_named_{name}"] = signals["owner_named"] * signals[name]
        return signals


def weighed(signals: Mapping[str, Floats], weights: Weights) -> Floats:
    total = np.zeros(len(signals["text"]))
    for name in sorted(weights.keys() & signals.keys()):
        total += weights[name] * signals[name]
    return total


def _standardised(cosines: Floats, words: Floats, among: Mask) -> Floats:
    """0 for a typical passage and 1 for the nearest. Without a vector, the words stand in."""
    known = cosines[among & ~np.isnan(cosines)]
    if not len(known):
        return words
    typical = min(float(known.mean()), 0.15)
    scaled = (cosines - typical) / (max(known.max(), 0.3) - typical)
    return np.where(np.isnan(cosines), words, scaled)


@lru_cache(maxsize=2)
def _traits(index: Index) -> dict[str, Floats]:
    """What a passage is, whatever is asked."""
    prose = index.per_row(bool(PROSE.search(name)) for name in index.units)
    kinds: Sequence[str] = ("class", "variable", "type", "file", "route", "commit", "pr", "issue")
    traits = {f"is_{kind}": index.of_kinds([kind]) for kind in kinds} | {
        "is_test": index.is_test,
        "is_prose": prose,
        "is_change_log": prose
        & index.per_row(bool(_LOG_OF_CHANGES.search(n)) for n in index.units),
        "is_configuration": index.in_file & ~index.in_program & ~prose,
        "is_aside": ~prose & index.per_row(is_aside(n) or is_test_support(n) for n in index.units),
    }
    lengths = index[Column.LENGTH] * index.in_file
    return {name: values.astype(np.float64) for name, values in traits.items()} | {
        "length": np.log1p(np.minimum(lengths, 1500)) / 5,
        "file_length": np.log1p(np.bincount(index.unit_of, lengths))[index.unit_of] / 5,
    }
