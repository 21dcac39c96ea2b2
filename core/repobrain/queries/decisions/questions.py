"""Answers that are made of a repository's decisions: `decisions`, and their part in `recall`."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.graph.context import Context
from repobrain.graph.schema import read_meta
from repobrain.memory.operations import all_if_few
from repobrain.memory.shelf import shelf_of
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.memory import Recalled, Remembered, ShownMemory
from repobrain.model.results.why import Decisions
from repobrain.queries.decisions.index import decision_index
from repobrain.queries.decisions.lookup import (
    all_decisions,
    decision_paths,
    decisions_binding,
    decisions_by_id,
    decisions_matching,
    shared_near,
)
from repobrain.queries.decisions.standing import as_they_stand, besides
from repobrain.queries.reader import Reader
from repobrain.queries.reading import (
    answer,
    current_reader,
    empty_reader,
    in_history,
    stored_reader,
    target_named,
)
from repobrain.queries.scope import code_in
from repobrain.text.decisions import decision_line, is_minor

_MOST_RECALLED = 5
_MOST_BESIDE = 3
_FEW = 6000  # characters, which are about 1,500 tokens
_LEAST_RECALLED_COSINE = 0.3
_LEAST_BESIDE_COSINE = 0.45


def decisions(
    context: Context, text: str, about: str, limit: int, *, superseded: bool
) -> Decisions:
    def read(reader: Reader) -> Decisions:
        found = sorted(all_decisions(reader, superseded=superseded), key=is_minor)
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


def recalled(
    context: Context, question: str, limit: int, memories: Sequence[ShownMemory]
) -> list[ShownDecision]:
    """Those on a matter, besides the memories that were found. No code graph is built for this."""
    checkout = context.checkout
    if checkout.is_former:
        return []
    has_graph = read_meta(context.code_graph(checkout)) is not None
    reader = current_reader(context, checkout) if has_graph else empty_reader(context, checkout)
    most = min(limit, _MOST_RECALLED)
    own = {memory["id"] for memory in memories}
    found = [
        *decisions_matching(reader, question, most),
        *shared_near(reader, question, _LEAST_RECALLED_COSINE, most or _MOST_RECALLED),
        # For their rivals.
        *as_they_stand(reader, (d for d in decision_index(reader).shared if d["memory"] in own)),
    ]
    return besides(_distinct(found), memories)


def add_the_rest(context: Context, result: Recalled) -> None:
    """While all memories and shared records are few, a model judges them better than a ranking."""
    checkout = context.checkout
    reader = stored_reader(context, checkout) or empty_reader(context, checkout)
    shared = [] if checkout.is_former else decision_index(reader).shared
    memories = all_if_few(context, _FEW)
    if memories is None:
        return
    records = besides(shared, memories)
    size = sum(len(m["text"]) + len(m["id"]) for m in memories) + sum(
        map(len, map(decision_line, records))
    )
    if size <= _FEW:
        shown = {each["id"] for each in result["memories"]} | {d["id"] for d in result["decisions"]}
        result["other_memories"] = [memory for memory in memories if memory["id"] not in shown]
        standing = besides(as_they_stand(reader, records), memories)
        result["other_decisions"] = [record for record in standing if record["id"] not in shown]
        result["truncated"] = False


def shared_beside(context: Context, stored: Remembered) -> list[ShownDecision]:
    """The shared records that a new memory may replace, for the caller to judge."""
    memory, checkout = stored["memory"], context.checkout
    if checkout.is_former or not shelf_of(checkout.root).by_memory:
        return []
    reader = stored_reader(context, checkout) or empty_reader(context, checkout)
    matching = (d for d in decisions_matching(reader, memory["text"], _MOST_BESIDE) if d["memory"])
    near = shared_near(reader, memory["text"], _LEAST_BESIDE_COSINE, _MOST_BESIDE)
    told = [memory, *stored["nearest"], *stored["superseded"], *stored["candidates"]]
    return besides(_distinct([*near, *matching]), told)[:_MOST_BESIDE]


def _distinct(found: list[ShownDecision]) -> list[ShownDecision]:
    """The first of each."""
    by_id: dict[str, ShownDecision] = {}
    for decision in found:
        by_id.setdefault(decision["id"], decision)
    return list(by_id.values())


def _with_predecessors(reader: Reader, found: list[ShownDecision]) -> list[ShownDecision]:
    known = {decision["id"]: decision for decision in found}
    while older := {old["id"] for d in known.values() for old in d["supersedes"]} - known.keys():
        known |= {decision["id"]: decision for decision in decisions_by_id(reader, sorted(older))}
    return list(known.values())
