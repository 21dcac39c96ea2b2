"""Search: the ranker's best passages of any kind, as nodes."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from repobrain.model.errors import RepoBrainError
from repobrain.model.ids import LABELS, kind_of
from repobrain.model.results.questions import SearchHit
from repobrain.queries.past.changes import PULLS, neighbours
from repobrain.queries.ranking import weights
from repobrain.queries.reader import Reader
from repobrain.queries.source import shown_lines
from repobrain.text.wording import shortened
from repobrain.text.words import parts_of, stem, words

if TYPE_CHECKING:
    from repobrain.queries.ranking.ranker import Ranker, Ranking

SCORE_SPREAD = 4.0  # a score to this power is the odds that the ranker gives
_SPARE = 100  # passages, as several may be of one node


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    row: int  # of its best passage in the index
    lines: tuple[int, int]  # that passage's first and last
    score: float  # 1 for the best
    coverage: float  # the share of the query, weighted by rarity, that it holds
    in_name: float  # the share that its name or title holds
    meaning: float  # its cosine with the query; 0 without a vector
    signals: dict[str, float]
    commit: str = ""  # of a pull request: the best of its commits that match too


def ranker_for(reader: Reader, text: str) -> Ranker:
    from repobrain.queries.ranking.ranker import Ranker

    return Ranker(reader, text)


def search(reader: Reader, text: str, labels: Sequence[str], limit: int) -> tuple[list[Hit], int]:
    """The best hits, and how many there are in all."""
    kinds = [kind for kind, label in LABELS.items() if label in labels]
    return found_by(reader, ranker_for(reader, text), kinds, limit)


def found_by(
    reader: Reader, ranker: Ranker, kinds: Sequence[str] | None, limit: int
) -> tuple[list[Hit], int]:
    """Without `kinds`, the text describes code, and tests, documents and changes lead to that."""
    if not ranker.query.words:
        return [], 0
    index, most = ranker.index, limit and limit + _SPARE
    if kinds is None:
        ranking = ranker.rank(index.in_file & ~index.is_test, weights.DESCRIPTION, most)
    else:
        ranking = ranker.rank(index.of_kinds(kinds), weights.SEARCH, most)
    hits = hits_of(reader, ranker, ranking)
    return hits, ranking.total - (len(ranking.rows) - len(hits))


def hits_of(reader: Reader, ranker: Ranker, ranking: Ranking) -> list[Hit]:
    """One for each node. A pull request stands for its own commits, at the best of their places."""
    ids = [ranker.index.ids[row] for row in ranking.rows]
    place = dict(zip(reversed(ids), reversed(range(len(ids))), strict=True))
    pulls = neighbours(reader, (i for i in place if kind_of(i) == "commit"), PULLS)
    coverage = ranker.words.coverage(ranking.rows)
    in_name = ranker.words.coverage(ranking.rows, in_name=True)
    hits: dict[str, Hit] = {}
    commit_of: dict[str, str] = {}
    for at, node_id in enumerate(ids):
        if pull := next((pull for pull in pulls.get(node_id, ()) if pull in place), ""):
            commit_of.setdefault(pull, node_id)
            node_id = pull
        if node_id not in hits:
            row = int(ranking.rows[at])
            hits[node_id] = Hit(
                node_id,
                row,
                ranker.index.lines_of(row),
                math.exp((ranking.scores[at] - ranking.scores[0]) / SCORE_SPREAD),
                float(coverage[at]),
                float(in_name[at]),
                ranker.cosine(row),
                {name: float(values[at]) for name, values in ranking.signals.items()},
            )
    return [replace(hit, commit=commit_of.get(hit.id, "")) for hit in hits.values()]


def described(reader: Reader, hits: Sequence[Hit], text: str) -> list[SearchHit]:
    stems = {stem(word) for word in words(text)}
    query = "RETURN n.id AS id, left(coalesce(n.doc, n.body, ''), 1500) AS prose"
    prose = {row["id"]: row["prose"] for row in reader.around((hit.id for hit in hits), query)}
    shown: list[SearchHit] = []
    for hit, node in zip(hits, reader.nodes(hit.id for hit in hits), strict=True):
        at, snippet = node.get("line", 0), _snippet(prose[hit.id], stems)
        if node["kind"] == "file" and not snippet:
            at, snippet = best_line(reader, node["path"], hit.lines, stems)
        entry: SearchHit = {
            **node,
            "score": round(hit.score, 3),
            "coverage": round(hit.coverage, 2),
            "name_coverage": round(hit.in_name, 2),
            "meaning": round(hit.meaning, 2),
            "snippet": snippet,
            "at": at or None,
        }
        for commit in reader.nodes([hit.commit] if hit.commit else []):
            entry["sha"], entry["subject"] = commit["sha"], commit["subject"]
        entry.pop("body", None)
        shown.append(entry)
    return shown


def fit_of(hit: SearchHit) -> float:
    """Its cosine and half its coverage. Without vectors, coverage counts whole."""
    return hit["meaning"] + hit["coverage"] / 2 if hit["meaning"] else hit["coverage"]


def cosines_with(text: str, others: Sequence[str]) -> list[float]:
    """For a few texts that have no stored vector. Empty without the embedding model."""
    from repobrain.llm.embedding import embedder

    if not others or not (model := embedder()):
        return []
    wanted, *vectors = model.embed([" ".join(parts_of(each)) for each in (text, *others)])
    return [float(wanted @ vector) for vector in vectors]


def best_line(
    reader: Reader, path: str, span: tuple[int, int], stems: Collection[str]
) -> tuple[int, str]:
    """The line of a passage that holds most of those stems, and its number."""
    try:
        lines = shown_lines(reader, path)[span[0] - 1 : span[1]] or [""]
    except RepoBrainError:
        return span[0], ""
    at = max(range(len(lines)), key=lambda at: _shared(lines[at], stems))
    return span[0] + at, shortened(lines[at], 160)


def _snippet(prose: str, stems: Collection[str]) -> str:
    sentences = re.split(r"(?<=[.!?])\s+|\n\s*\n", re.split(r"\n\s*[:@]param", prose)[0])
    return shortened(max(sentences, key=lambda sentence: _shared(sentence, stems)), 160)


def _shared(text: str, stems: Collection[str]) -> int:
    return sum(each in stems for each in set(map(stem, words(text))))
