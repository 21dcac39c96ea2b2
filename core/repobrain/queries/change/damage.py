"""All that a change leaves broken."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from repobrain.analysis.routes.linker import Routing
from repobrain.ingest.revisions import ingested_routing
from repobrain.model.ids import kind_of, path_of
from repobrain.queries.change import imports, lost_keys, signatures
from repobrain.queries.change.breaks import Break, in_order, steps_of
from repobrain.queries.change.comparison import Comparison
from repobrain.queries.change.keys import Key, RemovedKey, removed_keys
from repobrain.queries.change.lost_names import Resolved, lost_names
from repobrain.queries.change.revisions import CallsAt
from repobrain.queries.change.syntax import SYNTAX, unparsed
from repobrain.queries.reach.spellings import Spellings
from repobrain.queries.reader import Step

MOST_KEYS = 40


class Revisions(NamedTuple):
    """The graph on both sides of a change."""

    earlier: Callable[[], CallsAt]  # which costs a resolution, and is often not needed
    after: CallsAt
    cache: Path  # the folder of the ingest's

    def routing(self, calls: CallsAt) -> Routing:
        return calls.overlay.routing or ingested_routing(self.cache)


class Damage(NamedTuple):
    breaks: list[Break]
    gone: list[str]  # the ids of the definitions and routes that no longer exist
    rerouted: set[str]  # the paths whose routes differ
    handlers: set[str]  # of the routes that are gone
    keys: list[RemovedKey]

    @property
    def unparsed(self) -> set[str]:
        """The paths of the files that no longer parse. What they seem to lose may be there."""
        return {path_of(each.step.source) for each in self.breaks if each.needs == SYNTAX}


def damage_of(change: Comparison, revisions: Revisions, spellings: Spellings) -> Damage:
    """The later graph gains the edges that lead to what is gone."""
    after, definitions = revisions.after, change.definitions
    routing = revisions.routing(after)
    keys = [key for key in dict.fromkeys(removed_keys(change)) if lost_keys.sought_key(key)]
    breaks = list(unparsed(change))
    unreadable = {path_of(each.step.source) for each in breaks}
    breaks += [
        *signatures.misfits(after, definitions, change.sides),
        *signatures.unfit_overrides(after, definitions, change.sides),
        *signatures.unimplemented(after, definitions, change.sides.after),
        *imports.dropped_exports(change, revisions.earlier, after),
        *imports.undefined_names(change, after, spellings),
        *(each for key in keys[:MOST_KEYS] for each in lost_keys.lost_keys(spellings, key)),
        *lost_keys.lost_files(change, spellings),
        *lost_keys.dangling_strings(change, spellings, _aliases(routing)),
    ]
    damage = Damage([], [], set(), set(), keys)
    has_losses = any(each.before not in ("", each.after) for each in definitions)
    edits_a_table = any(kind_of(each.after) == "variable" for each in definitions)
    if has_losses or edits_a_table or (routing.routes and (definitions or change.loose)):
        damage = _losses(change, revisions, routing, spellings)
        damage.keys.extend(keys)
    lost = [each for each in damage.breaks if path_of(each.step.target) not in unreadable]
    return damage._replace(breaks=in_order(after.reader, [*lost, *breaks]))


def _losses(change: Comparison, revisions: Revisions, now: Routing, spellings: Spellings) -> Damage:
    """The definitions and routes that are gone, and what still needs them."""
    before, after = revisions.earlier(), revisions.after
    was = revisions.routing(before)
    gone = [each.before for each in change.definitions if each.before not in ("", each.after)]
    routes = sorted(was.routes.keys() - now.routes.keys())
    before.describe([*gone, *routes])
    lost = list(lost_names(before, Resolved(after), change.definitions, change.sides.after))
    lost += _unserved(was, now)
    # A class is changed by losing a member that a framework used.
    owned = (step for steps in before.users(gone).values() for step in steps)
    owners = [step for step in owned if step.how in ("field", "hook") and step.source not in gone]
    after.add([*steps_of(lost), *owners])
    after.reader.adopt(before.reader.nodes([*gone, *routes]))
    aliases = {alias: path for alias, path in _aliases(was).items() if alias not in _aliases(now)}
    return Damage(
        breaks=[*lost, *lost_keys.lost_aliases(spellings, aliases.items())],
        gone=list(dict.fromkeys([*gone, *routes, *(each.step.target for each in lost)])),
        rerouted=was.paths_that_differ(now),
        handlers={handler for route in routes for handler in was.routes[route].handlers},
        keys=[RemovedKey(Key(alias), path) for alias, path in sorted(aliases.items())],
    )


def _aliases(routing: Routing) -> dict[str, str]:
    """Each route's name, with the path of the file that declares it."""
    return {route.alias: path_of(i) for i, route in routing.routes.items() if route.alias}


def _unserved(before: Routing, after: Routing) -> Iterator[Break]:
    for source, line, request, route, is_sure in after.unserved_since(before):
        step = Step(source, "CALLS" if is_sure else "MAY_CALL", route.id, "request", line)
        yield Break(step, request, "still requests it, and its route is gone", is_sure)
