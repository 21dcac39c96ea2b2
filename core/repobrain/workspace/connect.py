"""`connect`, where the two ends may lie in different members."""

from __future__ import annotations

from repobrain.graph.context import Context
from repobrain.model.results.common import Chain, Node
from repobrain.model.results.questions import DEPTH, Connection
from repobrain.queries import questions
from repobrain.queries.reader import Reader
from repobrain.queries.reading import answer, current_reader, target_named
from repobrain.queries.scope import code_in
from repobrain.queries.targets import Target
from repobrain.workspace.elsewhere import travel
from repobrain.workspace.members import Members
from repobrain.workspace.targets import about, holder_of, members_of

_ONLY_CALLS = "Between members, only calls, uses and requests were tried."


def connect(context: Context, start: str, end: str) -> Connection:
    if not (members := members_of(context)):
        return questions.connect(context, start, end)
    (first, start), (last, end) = (holder_of(members, text, members.all) for text in (start, end))
    if first.id == last.id:
        return questions.connect(about(context, first), start, end)

    def read(reader: Reader) -> Connection:
        other = current_reader(context, last)
        ends = (reader, target_named(context, reader, start))
        further = (other, target_named(context, other, end))
        forward = _chain(members, ends, further)
        calls = forward or _chain(members, further, ends)
        return {
            "start": _named(*ends),
            "end": _named(*further),
            "paths": [calls] if calls else [],
            "calls": calls,
            "reversed": bool(calls and not forward),
            "blind_spots": [] if calls else [_ONLY_CALLS],
        }

    result = answer(context.about(first), read)
    members.report(result)
    return result


def _named(reader: Reader, target: Target) -> Node:
    return {**target.node, "repo": reader.checkout.name}


def _chain(
    members: Members, caller: tuple[Reader, Target], called: tuple[Reader, Target]
) -> Chain | None:
    """The surest one by which the one's code runs the other's."""
    if not (caller[1].is_code and called[1].is_code):
        return None
    context = members.context.about(called[0].checkout)
    _, trail = questions.trace(context, *called, limit=1, depth=DEPTH)
    for visit in travel(members, trail, None, DEPTH, 1):
        reader, spread = visit.trail.calls.reader, visit.trail.spread
        if reader.checkout.id != caller[0].checkout.id:
            continue
        reached = [i for i in code_in(reader, caller[1]) if i in spread.costs]
        if nearest := min(reached, key=spread.costs.__getitem__, default=None):
            chain = reader.paths([(nearest, spread.chain(nearest))])[0]
            for node in chain["nodes"]:
                node.setdefault("repo", reader.checkout.name)
            return chain
    return None
