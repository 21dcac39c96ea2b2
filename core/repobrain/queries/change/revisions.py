"""The graph at another revision than the checkout's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from repobrain.analysis.languages import language_of
from repobrain.ingest.revisions import (
    Overlay,
    overlay_at,
)
from repobrain.ingest.routes import route_row
from repobrain.model.code import Definition
from repobrain.model.ids import file_id, kind_of, path_of, symbol_id
from repobrain.queries.reach.calls import CallGraph, Span, innermost_first
from repobrain.queries.reader import Reader, Step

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

    def steps_from(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        return self._merged(super().steps_from(ids), self._out_of)

    def spans(self, paths: Iterable[str]) -> dict[str, list[Span]]:
        found = super().spans(paths)
        for path in found.keys() & self.overlay.definitions.keys():
            found[path] = innermost_first(
                Span(symbol_id(d.kind, path, d.key), d.first_line, d.line, d.end_line)
                for d in self.overlay.definitions[path]
            )
        return found

    def named(self, names: Iterable[str]) -> list[str]:
        wanted = set(names)
        kept = (i for i in super().named(wanted) if path_of(i) not in self.overlay.definitions)
        return sorted((*kept, *(i for i, d in self.definitions.items() if d.name in wanted)))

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


def calls_at(ours: Reader, cache: Path, repository: Path, revision: str) -> CallsAt:
    """With a reader of its own, which has no coverage data and links to that revision's files."""
    meta = replace(ours.meta, covered=[], head=revision)
    reader = Reader(ours.home, ours.graph, meta, ours.checkout, ours.conventions_of)
    reader.asked_at, reader.blind_spots = ours.asked_at, ours.blind_spots
    reader.is_checkout = False
    calls = CallsAt(reader, overlay_at(cache, repository, revision))
    routes = calls.overlay.routing.routes if calls.overlay.routing else ()
    calls.describe([*calls.definitions, *map(file_id, calls.overlay.definitions), *routes])
    return calls
