"""Answers that are made of a repository's decisions: `decisions`, and their part in `recall`."""

from __future__ import annotations

from repobrain.graph.context import Context
from repobrain.graph.schema import read_meta
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.why import Decisions
from repobrain.queries.decisions.lookup import (
    all_decisions,
    decision_paths,
    decisions_binding,
    decisions_by_id,
    decisions_matching,
)
from repobrain.queries.reader import Reader
from repobrain.queries.reading import answer, current_reader, in_history, target_named
from repobrain.queries.scope import code_in

_MOST_RECALLED = 5


def decisions(
    context: Context, text: str, about: str, limit: int, *, superseded: bool
) -> Decisions:
    def read(reader: Reader) -> Decisions:
        found = all_decisions(reader, superseded=superseded)
        if about:
            found = decisions_binding(reader, code_in(reader, target_named(context, reader, about)))
        if text.strip():
            among = {decision["id"] for decision in found}
            matching = decisions_matching(reader, text, 0, superseded=superseded)
            found = [decision for decision in matching if decision["id"] in among]
        if superseded and (about or text.strip()):
            found = _with_predecessors(reader, found)
        shown = reader.cut(found, limit)
        paths = decision_paths(reader, shown)
        return {"decisions": shown, "totals": {"decisions": len(found)}, "paths": paths}

    return answer(context, read, in_history)


def recalled(context: Context, question: str, limit: int) -> list[ShownDecision]:
    """Those on a matter. Memory works without a code graph, so none is built for this."""
    checkout = context.checkout
    if checkout.is_former or read_meta(context.code_graph(checkout)) is None:
        return []
    most = min(limit, _MOST_RECALLED)
    return decisions_matching(current_reader(context, checkout), question, most)


def _with_predecessors(reader: Reader, found: list[ShownDecision]) -> list[ShownDecision]:
    known = {decision["id"]: decision for decision in found}
    while older := {old["id"] for d in known.values() for old in d["supersedes"]} - known.keys():
        known |= {decision["id"]: decision for decision in decisions_by_id(reader, sorted(older))}
    return list(known.values())
