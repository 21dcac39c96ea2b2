"""One request's way through the parts, as an example of how they work together."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from repobrain.model.ids import path_of
from repobrain.model.results.common import Chain
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reader import Reader, Step

_ROUTES_TRIED = 12
_ENOUGH = 3  # parts, beyond which a chain only wanders
_DEEPEST = 4  # calls beyond the handler
_WORK = (
    "MATCH (n)-[:CALLS {how: 'handler'}]->(h) WHERE n.type = 'http' AND h.name <> 'main' "
    "RETURN n.id AS id, h.id AS handler, n.method = 'GET' AS reads, "
    "indegree(h, 'MODIFIED') AS changes"
)
_STORAGE = re.compile(r"(?i)(?:^|/)(?:stor(?:e|age)|repositor\w+|db|database|dao|crud)\b")


def request_path(
    reader: Reader, routes: Sequence[str], home: Mapping[str, str], data: Collection[str]
) -> Chain | None:
    """Of the writing routes that people work on most, one that crosses parts on its way to data.

    `home` gives each file's part, and `data` the files that declare what is stored.
    """
    calls = CallGraph(reader)
    rows = reader.around(routes, _WORK)
    rows.sort(key=lambda row: (row["reads"], -row["changes"], row["id"]))

    def worth(chain: list[Step]) -> tuple[bool, bool, int, int]:
        last = path_of(chain[-1].target)
        parts = {home[path_of(step.target)] for step in chain}
        return bool(_STORAGE.search(last)), last in data, min(len(parts), _ENOUGH), -len(chain)

    chains = [
        chain
        for row in rows[:_ROUTES_TRIED]
        if path_of(row["handler"]) in home
        for chain in _chains(calls, Step(row["id"], "CALLS", row["handler"], "handler"), home)
    ]
    best = max(chains, key=worth, default=None)
    return reader.paths([(best[0].source, best)])[0] if best and worth(best)[2] > 1 else None


def _chains(calls: CallGraph, first: Step, home: Mapping[str, str]) -> list[list[Step]]:
    """The shortest chain of resolved calls to each function that the handler runs."""
    chains, level = {first.target: [first]}, [first.target]
    for _ in range(_DEEPEST):
        steps = [step for group in calls.out_of(level).values() for step in sorted(group)]
        level = []
        for step in steps:
            if step.type == "CALLS" and step.target not in chains and path_of(step.target) in home:
                chains[step.target] = [*chains[step.source], step]
                level.append(step.target)
    return list(chains.values())
