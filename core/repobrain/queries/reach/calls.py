"""Calls and uses, read level by level. FalkorDB's variable-length patterns lose nodes."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from sys import intern
from typing import Any, NamedTuple

from repobrain.graph.schema import read_meta
from repobrain.model.code import GUESSED_USES
from repobrain.model.ids import LABELS, file_id, kind_of
from repobrain.model.kinds import CALLABLE_KINDS, CODE_KINDS, KINDS, SYMBOL_KINDS, SYMBOL_LABELS
from repobrain.queries.reach.packed_steps import EdgeGroup, Packed, StepsInto, pack
from repobrain.queries.reader import Reader, Step
from repobrain.queries.snapshot import Packing, lasting

LARGE_WALK = 1000  # nodes; beyond that, reading every call at once is several times quicker
_CALLS = "CALLS|MAY_CALL"
_USES = "USES|INHERITS|IMPORTS"
_TEST_LABELS = tuple(LABELS[kind] for kind in CALLABLE_KINDS if kind in SYMBOL_KINDS)
# One string per node: decoding a row per edge would take most of a large walk's time.
_EDGES = (
    "MATCH {pattern} RETURN n.id AS id, string.join(collect("
    "m.id + '\x1f' + type(e) + '\x1f' + e.how + '\x1f' + toString(e.line)), '\x1e') AS edges"
)


_ALL_IDS = (
    "MATCH (n:{label}) RETURN toJSON(collect(ID(n))) AS numbers, "
    "string.join(collect(n.id), '\x1e') AS ids"
)
_ALL_EDGES = (
    "MATCH (m)-[e:{type}]->(n) RETURN e.how AS how, toJSON(collect(ID(m))) AS sources, "
    "toJSON(collect(ID(n))) AS targets, toJSON(collect(e.line)) AS lines"
)
_COLUMNS = ("sources", "targets", "lines")
_IS_TEST = "n.test_id <> ''"
_IS_HELPER = "n.test AND coalesce(n.test_id, '') = ''"
_ROLES = (
    f"RETURN n.id AS id, {_IS_TEST} AS is_test, {_IS_HELPER} AS is_helper, "
    "'File' IN labels(n) AS is_file"
)
_LAST_UPDATE = (
    "MATCH (m:Meta {generation: $generation}) "
    "RETURN m.follows AS follows, m.sources AS sources, m.relinked AS targets, "
    "m.rewritten AS rewritten"
)


_SPANS = (
    "MATCH (n)-[:DEFINES]->(s) "
    "RETURN n.path AS path, collect([s.id, s.first_line, s.line, s.end_line]) AS spans"
)


class Span(NamedTuple):
    """Where a definition stands in its file."""

    id: str
    first_line: int  # decorators included
    line: int  # of its name
    end_line: int


def innermost_first(spans: Iterable[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: (-span.first_line, span.end_line, span.id))


def owner_of(path: str, line: int, spans: Sequence[Span]) -> str:
    """The id of the innermost definition around a line, or else of the file."""
    around = (span.id for span in spans if span.first_line <= line <= span.end_line)
    return next(around, file_id(path))


@dataclass
class _Incoming:
    """The edges of some types that have been read, by their target."""

    types: str
    some: dict[str, Sequence[Step]] = field(default_factory=dict)
    whole: StepsInto | None = None
    is_sound: bool = False  # no update landed while all were being read


@dataclass
class _Edges:
    """What has been read of one generation of one graph."""

    generation: str
    calls: _Incoming = field(default_factory=lambda: _Incoming(_CALLS))
    uses: _Incoming = field(default_factory=lambda: _Incoming(_USES))
    out_of: dict[str, Sequence[Step]] = field(default_factory=dict)
    bases: dict[str, Sequence[Step]] = field(default_factory=dict)
    classes: dict[str, str] = field(default_factory=dict)
    ids: dict[int, str] = field(default_factory=dict)  # by the database's own number
    tests: frozenset[str] | None = None
    test_helpers: frozenset[str] | None = None
    files: frozenset[str] | None = None


def _packed(known: _Edges) -> object:
    """Only what was read whole is worth a file."""
    edges = {
        each.types: (
            tuple(each.whole.packed),
            {target: list(map(tuple, steps)) for target, steps in each.whole.relinked.items()},
        )
        for each in (known.calls, known.uses)
        if each.whole is not None and each.is_sound
    }
    nodes = (known.tests, known.test_helpers, known.files, known.classes)
    return (known.generation, edges, nodes) if edges and known.generation else None


def _unpacked(stored: Any) -> _Edges:
    generation, edges, nodes = stored
    known = _Edges(generation)
    known.tests, known.test_helpers, known.files, known.classes = nodes
    for each in (known.calls, known.uses):
        if each.types in edges:
            packed, rows = edges[each.types]
            relinked = {target: list(map(Step._make, steps)) for target, steps in rows.items()}
            each.whole, each.is_sound = StepsInto(Packed._make(packed), relinked), True
    return known


@lasting(Packing("edges", _packed, _unpacked))
def _edges_read(reader: Reader, earlier: _Edges | None) -> _Edges:
    if earlier and earlier.generation == reader.meta.generation:
        return earlier
    known = _Edges(reader.meta.generation)
    if earlier:
        CallGraph(reader, known).carry_over(earlier)
    return known


class CallGraph:
    """The edges between pieces of code. What it reads is kept in the snapshot."""

    def __init__(self, reader: Reader, known: _Edges | None = None) -> None:
        self.reader = reader
        self._cache = known or _edges_read(reader)

    def carry_over(self, before: _Edges) -> None:
        """After a small update, read again only the edges and the nodes that it changed."""
        known = self._cache
        for row in self.reader.read(_LAST_UPDATE, generation=known.generation):
            if row["follows"] != before.generation:
                continue
            for was, now in ((before.calls, known.calls), (before.uses, known.uses)):
                if was.whole is not None and was.is_sound and row["sources"] is not None:
                    relinked = self._relinked(was.whole, was.types, row["sources"], row["targets"])
                    now.whole, now.is_sound = was.whole.updated(relinked), True
            if before.calls.is_sound and row["rewritten"] is not None:
                self._carry_nodes(before, row["rewritten"])

    def _relinked(
        self, was: StepsInto, types: str, sources: list[str], targets: list[str]
    ) -> dict[str, list[Step]]:
        """The edges into the targets. They are read at their sources, as a target may be a hub."""
        edited = set(sources)
        found = {t: [s for s in was[t] if s.source not in edited] for t in targets}
        for steps in self._edges(sources, {}, types, inward=False).values():
            for step in steps:
                if step.target in found:
                    found[step.target].append(step)
        return {target: sorted(steps) for target, steps in found.items()}

    def _carry_nodes(self, before: _Edges, rewritten: list[str]) -> None:
        known = self._cache
        rows = self.reader.around(rewritten, _ROLES)

        def renewed(ids: frozenset[str] | None, role: str) -> frozenset[str] | None:
            now = {row["id"] for row in rows if row[role]}
            if ids is None or ids.intersection(rewritten) == now:
                return ids
            return ids.difference(rewritten) | now

        known.tests = renewed(before.tests, "is_test")
        known.test_helpers = renewed(before.test_helpers, "is_helper")
        known.files = renewed(before.files, "is_file")
        known.classes = dict(before.classes)
        for node_id in rewritten:
            known.classes.pop(node_id, None)

    def into(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        """The calls of each of these. A source is a function, or a file for module-level code."""
        return self._incoming(list(ids), self._cache.calls)

    def out_of(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        return self._edges(list(ids), self._cache.out_of, _CALLS, inward=False)

    def users(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        """What reads, instantiates, names, extends or imports each of these."""
        return self._incoming(list(ids), self._cache.uses)

    def steps_from(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        """All that each of these calls or uses."""
        return self._edges(list(ids), {}, f"{_CALLS}|{_USES}", inward=False)

    def spans(self, paths: Iterable[str]) -> dict[str, list[Span]]:
        """The definitions of each of these files, inner ones first."""
        found: dict[str, list[Span]] = {path: [] for path in paths}
        for row in self.reader.around(map(file_id, found), _SPANS):
            found[row["path"]] = innermost_first(Span(*span) for span in row["spans"])
        return found

    def named(self, names: Iterable[str]) -> list[str]:
        """The ids of the definitions of those names."""
        query = "UNWIND $names AS name MATCH (n:{} {{name: name}}) RETURN n.id AS id"
        wanted = sorted(set(names))
        queries = map(query.format, SYMBOL_LABELS if wanted else ())
        return sorted(row["id"] for each in queries for row in self.reader.read(each, names=wanted))

    def files(self) -> frozenset[str]:
        """The id of every file."""
        if self._cache.files is None:
            self._cache.files = self._ids(["File"], "true")
        return self._cache.files

    def tests(self) -> frozenset[str]:
        """The id of every test."""
        if self._cache.tests is None:
            self._cache.tests = self._ids(_TEST_LABELS, _IS_TEST)
        return self._cache.tests

    def test_helpers(self) -> frozenset[str]:
        """The ids of the test code that is no test itself, files included."""
        if self._cache.test_helpers is None:
            self._cache.test_helpers = self._ids((*SYMBOL_LABELS, "File"), _IS_HELPER)
        others = self.reader.other_test_code
        return self._cache.test_helpers | others if others else self._cache.test_helpers

    def classes_of(self, ids: Iterable[str]) -> dict[str, str]:
        """The class of each of these that is a member of one."""
        known, wanted = self._cache.classes, list(ids)
        for node in self.reader.nodes(i for i in wanted if i not in known):
            parent = node.get("parent", "")
            known[node["id"]] = parent if parent and KINDS[kind_of(parent)].has_members else ""
        return {node_id: known[node_id] for node_id in wanted if known.get(node_id)}

    def ancestors(self, classes: Iterable[str]) -> dict[str, list[str]]:
        """The bases of each of these, and theirs, the nearest first."""
        wanted, known = list(classes), self._cache.bases
        level = set(wanted)
        while level:
            steps = self._edges(sorted(level), known, "INHERITS", inward=False).values()
            level = {step.target for group in steps for step in group} - known.keys()
        found = {cls: [cls] for cls in wanted}
        for line in found.values():
            for each in line:
                line += [step.target for step in known.get(each, ()) if step.target not in line]
        return {cls: line[1:] for cls, line in found.items()}

    def _ids(self, labels: Iterable[str], condition: str) -> frozenset[str]:
        queries = (
            f"MATCH (n:{each}) WHERE {condition} RETURN collect(n.id) AS ids" for each in labels
        )
        return frozenset(
            intern(i) for q in queries for row in self.reader.read(q) for i in row["ids"]
        )

    def _incoming(self, ids: list[str], known: _Incoming) -> Mapping[str, Sequence[Step]]:
        if known.whole is None and len(known.some) + len(ids) > LARGE_WALK:
            known.whole = StepsInto(self._all_edges(known.types), {})
            known.is_sound = read_meta(self.reader.graph) == self.reader.meta
        if (whole := known.whole) is not None:
            return {node_id: whole[node_id] for node_id in ids}
        return self._edges(ids, known.some, known.types, inward=True)

    def _all_edges(self, types: str) -> Packed:
        queries = (_ALL_IDS.format(label=LABELS[kind]) for kind in CODE_KINDS)
        ids = self._cache.ids = self._cache.ids or {
            number: intern(node_id)
            for query in queries
            for row in self.reader.read(query)
            for number, node_id in zip(
                json.loads(row["numbers"]), row["ids"].split("\x1e"), strict=False
            )
        }
        groups = (
            EdgeGroup(kind, intern(row["how"]), *(json.loads(row[name]) for name in _COLUMNS))
            for kind in types.split("|")
            for row in self.reader.read(_ALL_EDGES.format(type=kind))
        )
        return pack(ids, groups)

    def _edges(
        self, ids: list[str], known: dict[str, Sequence[Step]], types: str, *, inward: bool
    ) -> Mapping[str, Sequence[Step]]:
        arrow = f"<-[e:{types}]-" if inward else f"-[e:{types}]->"
        query = _EDGES.format(pattern=f"(n){arrow}(m)")
        missing = [node_id for node_id in ids if node_id not in known]
        if not missing:
            return {node_id: known[node_id] for node_id in ids}
        found: dict[str, Sequence[Step]] = dict.fromkeys(missing, ())
        for row in self.reader.around(missing, query):
            node_id, steps = intern(row["id"]), []
            for edge in sorted(row["edges"].split("\x1e")):
                other, kind, how, line = edge.rsplit("\x1f", 3)
                source, target = (intern(other), node_id) if inward else (node_id, intern(other))
                steps.append(Step(source, intern(kind), target, intern(how), int(line)))
            found[node_id] = steps
        known.update(found)
        return {node_id: known[node_id] for node_id in ids}


def is_resolved(step: Step) -> bool:
    return step.type != "MAY_CALL" and step.how not in GUESSED_USES
