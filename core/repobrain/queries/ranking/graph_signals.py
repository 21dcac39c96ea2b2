"""What the graph and the history add: code near what matches, and code that such changes touch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from repobrain.graph.schema import SWEEPING_FILES
from repobrain.model.ids import kind_of
from repobrain.queries.ranking.index import Floats, Index, Ints, Mask, totals
from repobrain.queries.ranking.word_signals import scaled_by_top
from repobrain.queries.reader import Reader, Step

_SEEDS = 12
_SIMILAR_CHANGES = 40
_GUESS_WEIGHT = 0.3
_HALF_LIFE_SECONDS = 365 * 86400
_CALLEES = "MATCH (n)-[e:CALLS|MAY_CALL|USES]->(m)"
_CALLERS = "MATCH (n)<-[e:CALLS|USES]-(m)"
_CHANGED = "MATCH (n)-[e:MODIFIED]->(m) WHERE n.files <= $most AND e.kind <> 'moved'"
_WORK = (
    "MATCH (n)<-[e:MODIFIED]-(c:Commit) WHERE c.files <= $most AND e.kind <> 'moved' "
    "RETURN n.id AS id, count(c) AS changes, sum(0.5 ^ (($now - c.time) / $half)) AS lately"
)


def top_of(values: Floats, among: Mask, most: int) -> Ints:
    """The rows with the largest positive values, the largest first."""
    rows = np.flatnonzero(among & (values > 0))
    if len(rows) > most:
        rows = rows[values[rows] >= np.partition(values[rows], -most)[-most]]
    return rows[np.argsort(-values[rows], kind="stable")][:most]


class Spreading:
    """Passes a value from some passages on to their neighbours, and keeps who gave each most."""

    def __init__(self, reader: Reader, index: Index) -> None:
        self._reader, self._index = reader, index
        self.sources: dict[str, dict[int, Step]] = defaultdict(dict)  # by signal and row

    def signals(self, text: Floats, named: Floats, first: Floats) -> dict[str, Floats]:
        """From how well the words match, what is spelled outright, and a first score."""
        index = self._index
        code = index.in_program & ~index.is_test
        found = {"called": self._spread("called", named, code, _CALLEES)}
        found["called_next"] = self._spread("called_next", found["called"], code, _CALLEES)
        found["calls_named"] = self._spread("calls_named", named, code, _CALLERS)
        tests = index.in_program & index.is_test
        found["tested"] = self._spread("tested", _sharpened(text, tests), tests, _CALLEES)
        found["near"] = self._spread("near", first, code, _CALLEES)
        found["near"] += self._spread("near", first, code, _CALLERS)
        commits = index.of_kinds(["commit"])
        alike = _sharpened(text, commits)
        found["changed_alike"] = self._spread("changed_alike", alike, commits, _CHANGED)
        in_file = np.where(index.of_kinds(["file"]), found["changed_alike"], 0)
        found["changed_alike"] -= in_file
        found["file_changed_alike"] = totals(index.unit_of, in_file)[index.unit_of]
        return {name: np.sqrt(values) for name, values in found.items()}

    def _spread(self, signal: str, values: Floats, among: Mask, pattern: str) -> Floats:
        index = self._index
        rows = top_of(values, among, _SIMILAR_CHANGES if pattern is _CHANGED else _SEEDS)
        seeds = {index.ids[row]: values[row] for row in reversed(rows)}
        query = f"{pattern} RETURN n.id AS id, type(e) AS type, collect(m.id) AS others"
        spread, largest = np.zeros(len(index)), dict[int, float]()
        for found in self._reader.around(seeds, query, most=SWEEPING_FILES):
            share = seeds[found["id"]] / np.sqrt(len(found["others"]))
            share *= _GUESS_WEIGHT if found["type"] == "MAY_CALL" else 1
            for other in found["others"]:
                if (row := index.row_of.get(other)) is not None:
                    spread[row] += share
                    if share > largest.get(row, 0):
                        largest[row] = share
                        self.sources[signal][row] = Step(found["id"], found["type"], other)
        return spread


def _sharpened(values: Floats, among: Mask) -> Floats:
    return scaled_by_top(values, among) ** 3


def work_signals(reader: Reader, index: Index, rows: Ints) -> Mapping[str, Floats]:
    """How often those passages' definitions were changed, in all and lately."""
    ids = [index.ids[row] for row in rows]
    options = {"most": SWEEPING_FILES, "now": reader.meta.latest, "half": float(_HALF_LIFE_SECONDS)}
    definitions = (node_id for node_id in ids if kind_of(node_id) != "file")
    work = {row["id"]: row for row in reader.around(definitions, _WORK, **options)}
    return {
        key: np.log1p([work[node_id][key] if node_id in work else 0.0 for node_id in ids])
        for key in ("changes", "lately")
    }
