"""A shortest chain between two things, searched from both ends."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from repobrain.graph.schema import is_sweeping
from repobrain.model.ids import LABELS, kind_of
from repobrain.model.results.questions import Connection
from repobrain.queries.reach.calls import CallGraph, is_resolved
from repobrain.queries.reach.spread import doubt_of
from repobrain.queries.reader import Reader, Step
from repobrain.queries.scope import code_in
from repobrain.queries.targets import Target

_LONGEST_CHAIN = 12
_MILD_DOUBT = 3
_MOST_GUESSES = 1
# Among chains of one length, the one whose edges come first here says the most.
_TELLING = (
    *("CALLS", "INHERITS", "FIXES", "AUTHORED", "MODIFIED", "REVIEWED", "CONTAINS", "MENTIONS"),
    *("OPENED", "IMPORTS", "USES", "DEFINES", "REFERENCES", "MAY_CALL"),
)

Route = tuple[str, list[Step]]  # the first node, and the edges from there
# For a frontier: each (node in it, edge, node at the edge's other end), the best edges first.
Expand = Callable[[list[str]], Iterable[tuple[str, Step, str]]]


def connection(reader: Reader, start: Target, end: Target) -> Connection:
    """A shortest chain, and the chain of calls where one end runs the other."""
    shortest = _any_chain(reader, start.ids, end.ids)
    calls, forward = None, None
    if shortest and shortest[1] and start.is_code and end.is_code:
        graph, first, last = CallGraph(reader), code_in(reader, start), code_in(reader, end)
        forward = call_chain(graph, first, last)
        calls = forward or call_chain(graph, last, first)
        calls = calls if calls and calls[1] else None
    found = [chain for chain in (shortest, calls) if chain]
    if calls and shortest and len(calls[1]) == len(shortest[1]) and calls[0] == shortest[0]:
        found = [calls]
    elif calls and shortest and calls[1] == shortest[1][::-1]:
        found = [shortest]
    return {
        "start": start.node,
        "end": end.node,
        "paths": reader.paths(found),
        "calls": reader.paths([calls])[0] if calls else None,
        "reversed": bool(calls and not forward),
    }


def _any_chain(reader: Reader, start: Sequence[str], end: Sequence[str]) -> Route | None:
    """A chain along any edges, either way. Sweeping changes, bots and guesses are a last resort."""
    ends = {*start, *end}
    for strict in (True, False):
        expand = _neighbours(reader, ends, strict=strict)
        if chain := _search(start, end, expand, expand):
            return chain
    return None


def call_chain(calls: CallGraph, start: Sequence[str], end: Sequence[str]) -> Route | None:
    """How running `start` gets to `end`: by resolved calls, or else with one guess at most."""
    for follow in (is_resolved, lambda step: doubt_of(step) <= _MILD_DOUBT, lambda step: True):
        chain = _search(start, end, *_along_calls(calls, follow))
        if chain and sum(not is_resolved(step) for step in chain[1]) <= _MOST_GUESSES:
            return chain
    return None


def _along_calls(calls: CallGraph, follow: Callable[[Step], bool]) -> tuple[Expand, Expand]:
    def steps(edges: Iterable[Sequence[Step]]) -> list[Step]:
        return sorted((s for group in edges for s in group if follow(s)), key=lambda s: s.type)

    return (
        lambda ids: ((s.source, s, s.target) for s in steps(calls.out_of(ids).values())),
        lambda ids: ((s.target, s, s.source) for s in steps(calls.into(ids).values())),
    )


def _neighbours(reader: Reader, ends: set[str], *, strict: bool) -> Expand:
    types = "|".join(_TELLING[:-1] if strict else _TELLING)
    columns = (
        "n.id AS id, type(e) AS type, e.how AS how, e.line AS line, m.id AS other, "
        "m.size AS size, m.files AS files, m.bot AS bot, m.time AS time"
    )

    def expand(frontier: list[str]) -> Iterable[tuple[str, Step, str]]:
        found = []
        for pattern in (f"(n)-[e:{types}]->(m)", f"(n)<-[e:{types}]-(m)"):
            for row in reader.around(frontier, f"MATCH {pattern} RETURN {columns}"):
                here, other = row["id"], row["other"]
                weak = row["bot"] or is_sweeping(row["size"] or 0, row["files"] or 0)
                if kind_of(other) in LABELS and not (strict and weak and other not in ends):
                    source, target = (here, other) if pattern.endswith("->(m)") else (other, here)
                    step = Step(source, row["type"], target, row["how"] or "", row["line"] or 0)
                    rank = (_TELLING.index(step.type), kind_of(other) != "pr", -(row["time"] or 0))
                    found.append((rank, here, step, other))
        return [entry[1:] for entry in sorted(found)]

    return expand


def _search(
    start: Sequence[str], end: Sequence[str], forward: Expand, backward: Expand
) -> Route | None:
    trails: list[dict[str, tuple[str, Step] | None]] = [dict.fromkeys(start), dict.fromkeys(end)]
    frontiers = [list(start), list(end)]
    meeting = next((node for node in start if node in trails[1]), None)
    for _ in range(_LONGEST_CHAIN):
        if meeting or not all(frontiers):
            break
        side = int(len(frontiers[1]) < len(frontiers[0]))
        edges, frontiers[side] = (forward, backward)[side](frontiers[side]), []
        for here, step, other in edges:
            if other not in trails[side]:
                trails[side][other] = (here, step)
                frontiers[side].append(other)
        meeting = next((node for node in frontiers[side] if node in trails[1 - side]), None)
    if meeting is None:
        return None
    first, before = _retrace(trails[0], meeting)
    return first, before[::-1] + _retrace(trails[1], meeting)[1]


def _retrace(trail: dict[str, tuple[str, Step] | None], node: str) -> Route:
    steps = []
    while back := trail[node]:
        node = back[0]
        steps.append(back[1])
    return node, steps
