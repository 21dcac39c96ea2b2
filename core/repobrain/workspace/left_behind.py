"""What an edit leaves behind in other members, by the links as they were last worked out."""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.ingest.joined import stored_links
from repobrain.model.ids import SymbolId
from repobrain.model.project import Checkout
from repobrain.queries.change.breaks import Break
from repobrain.queries.change.comparison import Comparison
from repobrain.queries.change.lost_names import naming_lines
from repobrain.queries.change.revisions import CallsAt
from repobrain.queries.change.signatures import misfits
from repobrain.queries.change.unresolved import Unresolved
from repobrain.queries.reach.calls import is_resolved
from repobrain.queries.reader import Reader, Step
from repobrain.queries.reading import stored_reader
from repobrain.workspace.foreign import Foreign
from repobrain.workspace.members import Members


def left_behind(
    members: Members, reader: Reader, change: Comparison
) -> Iterator[tuple[Checkout, Break]]:
    """For a hook, so it never waits for an ingest or a resolver."""
    own, rename = Unresolved(reader, change), Foreign(reader)
    removed, resigned = {each.before for each in own.removed()}, own.resigned()
    changed = removed.union(each.after for each in resigned)
    for member in members.besides(reader.checkout) if changed else ():
        links = stored_links(reader.home, member, reader.checkout)
        steps = [Step(x.source, x.type, x.target, x.how, x.line) for x in links]
        steps = [step for step in steps if step.target in changed and is_resolved(step)]
        if not steps or not (user := stored_reader(members.context, member)):
            continue
        rename.introduce(changed, user)
        calls, sides = CallsAt(user), rename.sides(change.sides, user)
        calls.add(map(rename.crossing, steps))
        found = list(misfits(calls, [*map(rename.change, resigned)], sides))
        for step in (step for step in steps if step.target in removed):
            is_lost = own.is_lost(step)
            if is_lost is not False and naming_lines(step, [step.line], sides.after):
                name, problem = SymbolId.parse(step.target).key, "still uses it, and it is removed"
                found.append(Break(rename.crossing(step), name, problem, bool(is_lost)))
        yield from ((member, each) for each in found)
