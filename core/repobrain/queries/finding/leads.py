"""The code and the tests that a task points to, each with the reason."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from repobrain.model.errors import RepoBrainError
from repobrain.model.ids import SymbolId, file_id, kind_of, path_of
from repobrain.model.results.common import Chain, Node
from repobrain.model.results.context import Excerpt, Lead
from repobrain.queries.finding.search import Hit, hits_of
from repobrain.queries.ranking import weights
from repobrain.queries.reader import Reader, Step
from repobrain.queries.source import shown_lines
from repobrain.text.wording import listed
from repobrain.text.words import stem, words

if TYPE_CHECKING:
    from repobrain.queries.ranking.ranker import Ranker

_WITH_SOURCE = 3
_SOURCE_LINES = 30
_SHORTLIST = 200
_CROWDING = 0.96  # what each further piece of one file keeps of its score
_NAMESAKE = 0.6  # and each further field of one name, which several layers repeat
_SURE_COVERAGE, _SURE_COSINE = 0.5, 0.45
_LEAST_SPREAD = 0.3
_TESTS_READ = 400
_SPELLED = {
    "frame": "is in the stack trace",
    "line_named": "holds a line that the task names",
    "named": "is named in the task",
}
_RELATED = {
    "changed_alike": "a similar change edited it ({})",
    "called": "{} uses it",
    "tested": "a similar test uses it ({})",
}


class Leads:
    def __init__(self, reader: Reader, ranker: Ranker) -> None:
        self._reader, self._ranker = reader, ranker
        self._hits: dict[str, Hit] = {}
        self._steps: dict[str, Step] = {}

    def code(self, limit: int) -> list[Lead]:
        """What is most likely to change, the likeliest first."""
        ranker, index = self._ranker, self._ranker.index
        if not ranker.query.words:
            return []
        ranking = ranker.rank(index.in_file & ~index.is_test, weights.TASK, max(limit, _SHORTLIST))
        earlier, fields, scores = Counter[str](), Counter[str](), {}
        for hit in hits_of(self._reader, ranker, ranking):
            self._hits[hit.id] = hit
            scores[hit.id] = hit.score * _CROWDING ** earlier[path_of(hit.id)]
            earlier[path_of(hit.id)] += 1
            if kind_of(hit.id) == "variable":
                name = SymbolId.parse(hit.id).name.lower().replace("_", "")
                scores[hit.id] *= _NAMESAKE ** fields[name]
                fields[name] += 1
        nodes = self._reader.nodes(sorted(scores, key=lambda i: -scores[i])[: limit or None])
        leads = [self._lead(node, self._why(node), scores[node["id"]]) for node in nodes]
        for lead in leads[:_WITH_SOURCE]:
            lead["source"] = self._excerpt(lead)
        return leads

    @property
    def is_unsure(self) -> bool:
        """Whether none of the best is spelled out, or holds much of the task's words or meaning."""
        return not any(
            any(hit.signals[name] for name in (*_SPELLED, "path_named"))
            or hit.coverage >= _SURE_COVERAGE
            or hit.meaning >= _SURE_COSINE
            for hit in list(self._hits.values())[:5]
        )

    def tests(self, code: Sequence[Lead], limit: int) -> list[Lead]:
        """Those that read like the task and reach its code within two calls."""
        reader, ranker, index = self._reader, self._ranker, self._ranker.index
        if not code:
            return []
        callers = (
            "MATCH (n)<-[:CALLS|USES]-(m:Function) RETURN n.id AS id, collect(m.id) AS callers"
        )
        reach: dict[str, tuple[float, str]] = {}
        level = {lead["id"]: (lead["score"], lead["label"]) for lead in code}
        for verb, share in (("uses", 1.0), ("reaches", 0.5)):
            rows = sorted(reader.around(level, callers), key=lambda row: level[row["id"]])
            level = {i: level[row["id"]] for row in rows for i in sorted(row["callers"])}
            reach = {i: (share * s, f"{verb} {name}") for i, (s, name) in level.items()} | reach
            level = dict(sorted(level.items(), key=lambda item: -item[1][0])[:_TESTS_READ])
        among = index.is_test & index.of_kinds(["function"])
        ranking = ranker.rank(among, weights.SEARCH, 50)
        alike = {hit.id: hit for hit in hits_of(reader, ranker, ranking)}
        in_tests = (i for i in reach if i in index.row_of and among[index.row_of[i]])
        scores = {
            node_id: reach.get(node_id, (0, ""))[0] / 2
            + (alike[node_id].score / 2 if node_id in alike else 0)
            for node_id in (*alike, *in_tests)
        }
        leads = []
        for node in reader.nodes(sorted(scores, key=lambda i: (-scores[i], i))[: 6 * limit]):
            reasons = [reach[node["id"]][1]] if node["id"] in reach else []
            reasons += [self._shared(alike[node["id"]])] if node["id"] in alike else []
            if node["test_id"]:
                leads.append(self._lead(node, "; ".join(reasons), scores[node["id"]]))
        return leads[:limit]

    def paths(self, code: Sequence[Lead]) -> list[Chain]:
        """For each, the edge that led to it, or else the file that defines it."""
        steps = (
            self._steps.get(lead["id"]) or Step(file_id(lead["path"]), "DEFINES", lead["id"])
            for lead in code
            if lead["kind"] != "file"
        )
        return self._reader.paths((step.source, [step]) for step in steps)

    def _lead(self, node: Node, why: str, score: float) -> Lead:
        lead: Lead = {**node, "why": why, "score": round(score, 3), "source": None}
        if node["kind"] == "file":
            lead["local"], lead["line"] = "", self._hits[node["id"]].lines[0]
        return lead

    def _why(self, node: Node) -> str:
        hit = self._hits[node["id"]]
        reasons = [words for name, words in _SPELLED.items() if hit.signals[name]][:1]
        if not reasons and (hit.signals["path_named"] or hit.signals["file_traced"]):
            reasons.append("the task names its file")
        reasons.append(self._shared(hit))
        for name in sorted(_RELATED, key=lambda name: -hit.signals[name])[:1]:
            source = self._ranker.spreading.sources[name].get(hit.row)
            if source and source.target == hit.id and hit.signals[name] >= _LEAST_SPREAD:
                reasons.append(_RELATED[name].format(self._reader.node(source.source)["label"]))
                self._steps[hit.id] = source
        return "; ".join(filter(None, reasons)) or "lies near the code that matches"

    def _shared(self, hit: Hit) -> str:
        if held := self._ranker.words.words_in(hit.row)[:3]:
            return f"mentions {listed(held)}"
        return "is close in meaning" if hit.meaning > _LEAST_SPREAD else ""

    def _excerpt(self, lead: Lead) -> Excerpt | None:
        """Its first lines, or in a long one those that hold most of the task's rare words."""
        hit = self._hits[lead["id"]]
        try:
            lines = shown_lines(self._reader, lead["path"])[hit.lines[0] - 1 : hit.lines[1]]
        except RepoBrainError:
            return None
        rare = self._ranker.words.words_in(hit.row)
        worth = {stem(word): 1 / (3 + at) for at, word in enumerate(rare)}
        held = [set(map(stem, words(line))) & worth.keys() for line in lines]

        def value(start: int) -> float:
            # The window's last lines may be cut for the budget, so they do not count.
            found = set().union(*held[start : start + _SOURCE_LINES // 2])
            return sum(worth[each] for each in sorted(found)) * (1.2 if start == 0 else 1)

        is_long = len(lines) > _SOURCE_LINES and kind_of(hit.id) != "class"
        start = max(range(0, len(lines), 3), key=value) if is_long else 0
        text = "\n".join(lines[start : start + _SOURCE_LINES]).rstrip()
        return {"first_line": hit.lines[0] + start, "text": text} if text else None
