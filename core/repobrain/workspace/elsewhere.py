"""A reach, carried on through the other members of a workspace."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from repobrain.model.ids import file_id, kind_of, path_of
from repobrain.model.project import Checkout
from repobrain.model.results.questions import Elsewhere, Reach
from repobrain.queries.change import breaks
from repobrain.queries.change.revisions import CallsAt
from repobrain.queries.change.verdict import Assessment
from repobrain.queries.past.experts import experts
from repobrain.queries.reach.impact import Trail, impact
from repobrain.queries.reach.spellings import Spellings, is_telling
from repobrain.queries.reach.start import Start
from repobrain.queries.reader import Reader, Step
from repobrain.queries.texts import texts_of
from repobrain.workspace.borders import Border, Front
from repobrain.workspace.contracts import Contracts
from repobrain.workspace.members import Members

_TO_WARN = 2
_MOST_KNOWN = 20  # of the definitions by which to find whom to warn
_LISTS = ("broken", "callers", "uses", "dependents", "routes", "text_matches", "tests")


class Visit(NamedTuple):
    found: Elsewhere
    trail: Trail
    blind_spots: list[str]


def travel(
    members: Members, trail: Trail, change: Assessment | None, depth: int, limit: int
) -> list[Visit]:
    """What is broken comes first. Each member is entered once from each other, so cycles end."""
    contracts, origin = Contracts(members), trail.calls.reader.checkout
    borders: defaultdict[Checkout, dict[str, Border]] = defaultdict(dict)
    visits: dict[Checkout, Visit] = {}
    fronts = [Front(members, trail, change, is_first=True)]
    while fronts:
        front = fronts.pop(0)
        source = front.reader.checkout
        for member in members.besides(origin):
            if member.id == source.id or source.id in borders[member]:
                continue
            with members.reading(member):
                border = front.border_with(member, contracts)
                if border and (reader := members.reader(member)):
                    borders[member][source.id] = border
                    entered = list(borders[member].values())
                    visit = visits[member] = _visit(reader, entered, trail.start, depth, limit)
                    if _reaches_anything(visit):
                        fronts.append(Front(members, visit.trail, is_first=False))
    reached = list(filter(_reaches_anything, visits.values()))
    for visit in reached:
        reader = visit.trail.calls.reader
        for blind_spot in (*visit.blind_spots, *reader.meta.unread_code):
            members.note(f"In {reader.checkout.name}: {blind_spot}")
    return sorted(reached, key=lambda v: (not v.found["broken"], not v.found["callers"]))


def _reaches_anything(visit: Visit) -> bool:
    return any(visit.found["totals"][name] for name in _LISTS)


def _visit(
    reader: Reader, borders: Sequence[Border], first: Start, depth: int, limit: int
) -> Visit:
    broken = breaks.in_order(reader, [each for border in borders for each in border.breaks])
    calls = CallsAt(reader)
    calls.add([*(step for border in borders for step in border.steps), *breaks.steps_of(broken)])
    behind: dict[str, list[Step]] = {each.step.target: [] for each in broken}
    for border in reversed(borders):
        behind |= border.behind
    names = [each for border in borders for each in border.names]
    spellings = Spellings(calls, texts_of(reader), reads_all=not limit)
    keys = [place for each in names if each.is_key for place in spellings.of(each)]
    start = Start(
        parts=[list(behind)],
        names=names,
        keys=list(filter(is_telling, keys)),
        edited=first.edited,
        words=first.words,
        behind=behind,
    )
    reach, trail = impact(calls, spellings, start, depth, limit)
    through = [how for border in borders for how in border.through]
    found: Elsewhere = {
        "repo": reader.checkout.name,
        "folder": str(reader.checkout.root),
        "through": list(dict.fromkeys(through)) or ["spelled names"],
        "broken": [breaks.shown(reader, each) for each in reader.cut(broken, limit)],
        "callers": reach["callers"],
        "uses": reach["uses"],
        "dependents": reach["dependents"],
        "routes": reach["routes"],
        "text_matches": reach["text_matches"],
        "tests": reach["tests"],
        "commands": reach["commands"],
        "experts": experts(reader, _nearest(broken, reach), _TO_WARN)["experts"],
        "totals": reach["totals"] | {"broken": len(broken)},
    }
    return Visit(found, trail, reach["blind_spots"])


def _nearest(broken: Sequence[breaks.Break], reach: Reach) -> list[str]:
    """The code that is hit first. Only functions, classes and files have a history."""
    ids = [each.step.source for each in broken]
    ids = ids or [n["id"] for n in (*reach["callers"], *reach["uses"], *reach["text_matches"])]
    ids = ids or [test["id"] for test in reach["tests"]]
    known = (i if kind_of(i) in ("function", "class") else file_id(path_of(i)) for i in ids)
    return list(dict.fromkeys(known))[:_MOST_KNOWN]
