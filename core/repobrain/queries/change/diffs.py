"""The reach of a change that the graph does not hold: uncommitted work, or a branch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

from repobrain.analysis.languages import language_of
from repobrain.graph.context import Context
from repobrain.ingest.differences import DefinitionChange, Side, Sides
from repobrain.ingest.revisions import (
    Overlay,
    changes_in_checkout,
    ingested_routing,
    merge_base,
    overlay_at,
    source_at,
)
from repobrain.ingest.routes import route_row
from repobrain.ingest.worktree import scan
from repobrain.model.code import Definition
from repobrain.model.errors import GitError
from repobrain.model.ids import file_id, kind_of, path_of, symbol_id
from repobrain.model.results.questions import Changed
from repobrain.queries.change import broken
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reader import Reader, Step
from repobrain.queries.reading import filled_cache
from repobrain.system import git

_CALLS = ("CALLS", "MAY_CALL")


class CallsAt(CallGraph):
    """The call graph with another revision's differences laid over it."""

    def __init__(self, reader: Reader, overlay: Overlay | None = None) -> None:
        super().__init__(reader)
        self.overlay = overlay or Overlay({}, {})
        self.definitions: dict[str, Definition] = {}
        self._into: defaultdict[str, list[Step]] = defaultdict(list)
        self._users: defaultdict[str, list[Step]] = defaultdict(list)
        self._out_of: defaultdict[str, list[Step]] = defaultdict(list)
        for path, definitions in self.overlay.definitions.items():
            self.definitions |= {symbol_id(d.kind, path, d.key): d for d in definitions}
        for links in self.overlay.links.values():
            self.add(Step(c.source, c.type, c.target, c.how, c.line) for c in links)

    def add(self, steps: Iterable[Step]) -> None:
        for step in steps:
            (self._into if step.type in _CALLS else self._users)[step.target].append(step)
            self._out_of[step.source].append(step)

    def describe(self, ids: Iterable[str]) -> None:
        """Make the reader show these as they are at this revision."""
        for node_id in ids:
            path = path_of(node_id)
            language = language_of(path)
            definition = self.definitions.get(node_id)
            is_test = path in self.overlay.test_files or bool(definition and definition.in_tests)
            if is_test:
                self.reader.other_test_code.add(node_id)
            shared = {"id": node_id, "path": path, "test": is_test}
            if self.overlay.routing and (route := self.overlay.routing.routes.get(node_id)):
                self.reader.know(route_row(route, is_test)._asdict())
            elif kind_of(node_id) == "file":
                name = path.rpartition("/")[2]
                self.reader.know(shared | {"name": name, "language": language and language.name})
            elif definition:
                parent = self._parent(path, definition)
                self.reader.know(asdict(definition) | shared | {"parent": parent})

    def _parent(self, path: str, definition: Definition) -> str:
        around = (d for d in self.overlay.definitions[path] if d.key == definition.parent_key)
        return next((symbol_id(d.kind, path, d.key) for d in around), "")

    def into(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        return self._merged(super().into(ids), self._into)

    def out_of(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        merged = self._merged(super().out_of(ids), self._out_of)
        return {i: [s for s in steps if s.type in _CALLS] for i, steps in merged.items()}

    def users(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        return self._merged(super().users(ids), self._users)

    def targets_of(self, ids: Iterable[str]) -> dict[str, list[str]]:
        return {
            i: [s.target for s in self._out_of[i]] if path_of(i) in self.overlay.links else targets
            for i, targets in super().targets_of(ids).items()
        }

    def tests(self) -> frozenset[str]:
        if not self.overlay.definitions:
            return super().tests()
        kept = (i for i in super().tests() if path_of(i) not in self.overlay.definitions)
        return frozenset((*kept, *(i for i, d in self.definitions.items() if d.test_id)))

    def _merged(
        self, stored: Mapping[str, Sequence[Step]], laid_over: Mapping[str, list[Step]]
    ) -> Mapping[str, Sequence[Step]]:
        replaced = self.overlay.links
        if not replaced and laid_over.keys().isdisjoint(stored):
            return stored
        return {
            node_id: [s for s in steps if path_of(s.source) not in replaced]
            + sorted(laid_over.get(node_id, ()))
            for node_id, steps in stored.items()
        }


class Damage(NamedTuple):
    breaks: list[broken.Break]
    gone: list[str]  # the ids of the definitions and routes that no longer exist
    rerouted: set[str]  # the paths whose routes differ
    handlers: set[str]  # of the routes that are gone


def damage_of(
    folder: Path,
    earlier: Callable[[], CallsAt],
    after: CallsAt,
    changes: Sequence[DefinitionChange],
    sides: Sides,
) -> Damage:
    """What a change leaves behind. `after` gains the edges that lead to what is gone."""
    breaks = list(broken.misfits(after, changes, sides))
    gone = [change.before for change in changes if change.before not in ("", change.after)]
    now = after.overlay.routing or ingested_routing(folder)
    rerouted, handlers = set[str](), set[str]()
    if gone or now.routes or any(kind_of(c.after) == "variable" for c in changes):
        before = earlier()
        was = before.overlay.routing or ingested_routing(folder)
        routes = sorted(was.routes.keys() - now.routes.keys())
        rerouted = was.paths_that_differ(now)
        handlers = {handler for route in routes for handler in was.routes[route].handlers}
        before.describe([*gone, *routes])
        lost = [*broken.lost_names(before, after, changes, sides.after), *broken.unserved(was, now)]
        # A class is changed by losing a member that a framework used.
        owned = (s for steps in before.users(gone).values() for s in steps)
        owners = [s for s in owned if s.how in ("field", "hook") and s.source not in gone]
        after.add([*broken.steps_of(lost), *owners])
        after.reader.adopt(before.reader.nodes([*gone, *routes]))
        breaks = [*lost, *breaks]
        gone = list(dict.fromkeys([*gone, *routes, *(each.step.target for each in lost)]))
    return Damage(breaks, gone, rerouted, handlers)


def parts_of(
    changes: Sequence[DefinitionChange], files: Sequence[str], damage: Damage
) -> list[list[str]]:
    """The ids of each edit, on both sides. What declares changed routes is one edit with them."""
    parts = [[i for i in dict.fromkeys((c.after, c.before)) if i] for c in changes]
    parts += [[file_id(path)] for path in files]
    routes = [node_id for node_id in damage.gone if kind_of(node_id) == "route"]
    if not routes:
        return parts
    tables = [
        part
        for part in parts
        if path_of(part[0]) in damage.rerouted
        and (kind_of(part[0]) in ("variable", "file") or part[0] in damage.handlers)
    ]
    named = [i for part in tables for i in part if kind_of(i) != "file"]
    return [*(part for part in parts if part not in tables), [*routes, *named]]


class Diff(NamedTuple):
    base: str  # the sha of the merge base
    changed: list[Changed]
    parts: list[list[str]]
    breaks: list[broken.Break]
    calls: CallsAt  # with the calls that are left of what was removed


def diff_since(context: Context, reader: Reader, base: str) -> Diff:
    """Everything since the checkout left `base`, committed or not."""
    checkout = reader.checkout
    tree, folder = scan(context.home, checkout.root), filled_cache(context, checkout)
    if not tree.head:
        raise GitError(f"{checkout.name} has no commit to compare with.", "Name a target instead.")
    fork, _ = merge_base(checkout.root, base.removesuffix("...HEAD") or "HEAD", "HEAD")
    files = changes_in_checkout(folder, tree, fork)
    calls = CallsAt(reader)
    if not files:
        return Diff(fork, [], [], [], calls)

    def earlier() -> CallsAt:
        return CallsAt(reader, overlay_at(folder, checkout.root, fork))

    with git.Blobs(checkout.root) as objects:
        sides = Sides(Side(partial(source_at, objects, fork)), Side(tree.read))
        changes, loose = sides.definition_changes(files), sides.loose_edits(files)
        damage = damage_of(folder, earlier, calls, changes, sides)
    statuses = {change.after or change.before: change.status for change in changes}
    verbs = {"A": "added", "D": "removed"}
    statuses |= {file_id(f.path): verbs.get(f.status, "edited") for f in files if f.path in loose}
    calls.describe(file_id(f.path) for f in files if f.status == "D")
    changed: list[Changed] = [{**n, "status": statuses[n["id"]]} for n in reader.nodes(statuses)]
    return Diff(fork, changed, parts_of(changes, loose, damage), damage.breaks, calls)
