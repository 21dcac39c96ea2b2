"""The reach of a change that the graph does not hold: uncommitted work, or a branch."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import NamedTuple

from repobrain.analysis.languages import language_of
from repobrain.graph.context import Context
from repobrain.ingest.revisions import (
    FunctionChange,
    Overlay,
    changes_in_checkout,
    function_changes,
    merge_base,
    overlay_at,
)
from repobrain.ingest.routes import route_row
from repobrain.ingest.worktree import scan
from repobrain.model.code import Definition
from repobrain.model.errors import GitError
from repobrain.model.ids import SymbolId, file_id, kind_of, path_of, symbol_id
from repobrain.model.results.questions import Changed
from repobrain.queries.calls import CallGraph, is_resolved
from repobrain.queries.reader import Reader, Step
from repobrain.queries.reading import filled_cache


class CallsAt(CallGraph):
    """The call graph with another revision's differences laid over it."""

    def __init__(self, reader: Reader, overlay: Overlay | None = None) -> None:
        super().__init__(reader)
        self.overlay = overlay or Overlay({}, {})
        self.definitions: dict[str, Definition] = {}
        self._into: defaultdict[str, list[Step]] = defaultdict(list)
        self._out_of: defaultdict[str, list[Step]] = defaultdict(list)
        for path, definitions in self.overlay.definitions.items():
            self.definitions |= {symbol_id(d.kind, path, d.key): d for d in definitions}
        for links in self.overlay.links.values():
            calls = (link for link in links if link.type in ("CALLS", "MAY_CALL"))
            self.add(Step(c.source, c.type, c.target, c.how, c.line) for c in calls)

    def add(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self._into[step.target].append(step)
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
        return self._merged(super().out_of(ids), self._out_of)

    def tests(self) -> frozenset[str]:
        kept = (i for i in super().tests() if path_of(i) not in self.overlay.definitions)
        return frozenset((*kept, *(i for i, d in self.definitions.items() if d.test_id)))

    def _merged(
        self, stored: Mapping[str, Sequence[Step]], laid_over: Mapping[str, list[Step]]
    ) -> Mapping[str, Sequence[Step]]:
        replaced = self.overlay.links
        return {
            node_id: [s for s in steps if path_of(s.source) not in replaced]
            + sorted(laid_over.get(node_id, ()))
            for node_id, steps in stored.items()
        }


class Diff(NamedTuple):
    base: str  # the sha of the merge base
    changed: list[Changed]
    code: list[str]  # the ids of what changed, on both sides
    calls: CallsAt  # with the calls that are left of what was removed


def diff_since(context: Context, reader: Reader, base: str) -> Diff:
    """Everything since the checkout left `base`, committed or not."""
    checkout = reader.checkout
    tree, folder = scan(context.home, checkout.root), filled_cache(context, checkout)
    if not tree.head:
        raise GitError(f"{checkout.name} has no commit to compare with.", "Name a target instead.")
    fork, _ = merge_base(checkout.root, base.removesuffix("...HEAD") or "HEAD", "HEAD")
    files = changes_in_checkout(folder, tree, fork)
    changes = function_changes(files)
    calls = CallsAt(reader)
    if gone := [change.before for change in changes if change.before not in ("", change.after)]:
        before = CallsAt(reader, overlay_at(folder, checkout.root, fork))
        before.describe(gone)
        calls.add(left_behind(before, calls, changes, tree.read))
    with_functions = {path_of(i) for c in changes for i in (c.before, c.after) if i}
    other_files = [file_id(f.path) for f in files if f.path not in with_functions]
    ids = [i for change in changes for i in dict.fromkeys((change.after, change.before)) if i]
    code = [node["id"] for node in reader.nodes([*ids, *other_files])]
    statuses = {change.after or change.before: change.status for change in changes}
    statuses |= dict.fromkeys(other_files, "edited")
    changed: list[Changed] = [{**n, "status": statuses[n["id"]]} for n in reader.nodes(statuses)]
    return Diff(fork, changed, code, calls)


def left_behind(
    before: CallGraph,
    after: CallsAt,
    changes: Sequence[FunctionChange],
    read: Callable[[str], bytes],
) -> list[Step]:
    """Calls of a function that is gone, from code that still names it and reaches no namesake."""
    now = {change.before: change.after for change in changes if change.before}
    gone = [old for old, new in now.items() if old != new]
    steps = [
        step._replace(source=source)
        for calls in before.into(gone).values()
        for step in calls
        if (source := now.get(step.source, step.source))
    ]
    touched = {change.after for change in changes}
    outgoing = after.out_of(step.source for step in steps)
    callers = {node["id"]: node for node in after.reader.nodes(step.source for step in steps)}
    found = []
    for step in (step for step in steps if step.source in callers):
        name = SymbolId.parse(step.target).name
        if any(SymbolId.parse(call.target).name == name for call in outgoing[step.source]):
            continue
        caller = callers[step.source]
        if re.search(rf"(?m)^\s*{re.escape(name)}\s*[:=]".encode(), read(path_of(step.target))):
            continue  # the name lives on, as an attribute or an alias
        lines = read(caller["path"]).decode(errors="replace").split("\n")
        span = range(caller.get("line", 1), min(caller.get("end_line", len(lines)), len(lines)) + 1)
        naming = (n for n in span if re.search(rf"\b{re.escape(name)}\b", lines[n - 1]))
        if line := next(naming, 0):
            found.append(step._replace(line=line))
        elif (
            step.source not in touched
            and is_resolved(step)
            and not after.reader.conventions_of(path_of(step.target)).is_special(name)
            and "line" in caller
        ):
            # Unchanged, so it still makes the call, under an alias. An operator has its default.
            found.append(step._replace(type="MAY_CALL", line=caller["line"]))
    return found
