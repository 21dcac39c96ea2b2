"""What a tool is told of its edit: the part of the verdict on a change that a hook has time for."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.agent.advice.edited_names import EditedNames
from repobrain.agent.advice.remarks import Adviser
from repobrain.agent.advice.rulebook import Rulebook
from repobrain.agent.advice.versions import versions_of
from repobrain.model.ids import commit_id, path_of
from repobrain.model.results.advice import Advice, Remark, ToolEdit
from repobrain.queries.change.breaks import Break
from repobrain.queries.change.comparison import Comparison, of_edits
from repobrain.queries.change.unresolved import Unresolved
from repobrain.queries.change.warnings import decisions_at_stake, memories_at_stake, undone_by
from repobrain.queries.decisions.index import decision_index
from repobrain.queries.decisions.standing import as_they_stand
from repobrain.queries.reader import Reader
from repobrain.text.injection import literal
from repobrain.text.wording import listed
from repobrain.workspace.left_behind import left_behind
from repobrain.workspace.members import Members

_BYTES = 1800
_MOST = 6
_MOST_OF_A_KIND = 3
_MOST_UNDONE = 2
_MOST_FILES = 8
_MOST_NAMED = 5


def advise_on_edits(
    adviser: Adviser, edits: Sequence[ToolEdit], *, done: bool, binding: bool, callers: bool
) -> Advice:
    """`done` says that the edits are on disk already."""
    reader, checkout = adviser.reader, adviser.checkout
    versions = versions_of(adviser, edits[:_MOST_FILES], done=done)
    change = of_edits(checkout.root, reader.meta.head if reader else "", versions)
    kinds: list[list[Remark]] = []
    if reader and callers:
        kinds.append(_left_behind(adviser, reader, change))
    if reader and binding:
        kinds.append(_undone(adviser, reader, change))
    if binding:
        kinds.append(adviser.on_memories(memories_at_stake(adviser.context, checkout, change)))
        kinds.append(adviser.on_decisions(decisions_at_stake(adviser.records, change)))
        kinds.append(_naming(adviser, change))
    new = (list(filter(adviser.is_new, remarks))[:_MOST_OF_A_KIND] for remarks in kinds)
    return adviser.advice(adviser.fitting((each for kind in new for each in kind), _BYTES, _MOST))


def _naming(adviser: Adviser, change: Comparison) -> list[Remark]:
    book, index = Rulebook(adviser), decision_index(adviser.records)
    remarks = []
    for names in (EditedNames(change, file) for file in change.hunks):
        remarks += book.remarks(names.rules(book))
        remarks += adviser.on_decisions(as_they_stand(adviser.records, names.decisions(index)))
    return remarks


def _undone(adviser: Adviser, reader: Reader, change: Comparison) -> list[Remark]:
    return [
        adviser.remark(
            "revert" if warning["kind"] == "reverted" else "fix",
            commit_id(warning["shas"][0]),
            warning["text"],
        )
        for warning in undone_by(reader, change, thorough=False)[:_MOST_UNDONE]
    ]


def _left_behind(adviser: Adviser, reader: Reader, change: Comparison) -> list[Remark]:
    """One remark for each definition, and one more for each other member that needs it."""
    calls = Unresolved(reader, change)
    found = [("", each) for each in calls.breaks()]
    if members := Members.around(adviser.context, reader.checkout):
        found += [(f"{m.short_name}:", each) for m, each in left_behind(members, reader, change)]
    groups: dict[tuple[str, str], list[Break]] = {}
    for mark, each in sorted(found, key=lambda pair: (not pair[1].certain, pair[1].step)):
        groups.setdefault((mark, each.step.target), []).append(each)
    remarks = []
    for (mark, target), breaks in groups.items():
        first = breaks[0]
        lines = (f"{mark}{path_of(each.step.source)}:{each.step.line}" for each in breaks)
        places = list(dict.fromkeys(lines))
        lead = "Left behind" if first.certain else "Possibly left behind"
        named = listed([literal(place) for place in places[:_MOST_NAMED]], len(places))
        more = ", and maybe more" if target in calls.cut else ""
        example = literal(f"{places[0]} {first.problem}")
        text = f"{lead} by the change to {literal(first.needs)}: {named}{more}. {example}."
        remarks.append(adviser.remark("caller", target, text, f"{mark}{target} {first.problem}"))
    return remarks
