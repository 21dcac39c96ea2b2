"""The verdict on a change: what it breaks and reaches, what speaks against it, what it lacks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from repobrain.analysis.file_roles import is_inert, is_unread
from repobrain.analysis.languages import language_of
from repobrain.graph.context import Context
from repobrain.ingest.differences import DefinitionChange
from repobrain.ingest.revisions import merge_base, overlay_at
from repobrain.model.errors import GitError
from repobrain.model.ids import file_id, kind_of, path_of
from repobrain.model.results.questions import Changed, Compared, Impact
from repobrain.queries.change import breaks, comparison, warnings
from repobrain.queries.change.also_change import also_change
from repobrain.queries.change.checks import checked, unchecked
from repobrain.queries.change.comparison import Comparison, Range
from repobrain.queries.change.damage import MOST_KEYS, Damage, Revisions, damage_of
from repobrain.queries.change.keys import changed_names
from repobrain.queries.change.lost_keys import remaining
from repobrain.queries.change.revisions import CallsAt, calls_at
from repobrain.queries.decisions.lookup import decisions_binding
from repobrain.queries.reach.blindness import MOST_EXAMINED, loose_edits
from repobrain.queries.reach.edit_words import weighted_words
from repobrain.queries.reach.impact import Trail, impact
from repobrain.queries.reach.spellings import Place, Sought, Spellings, sought_for
from repobrain.queries.reach.start import Start
from repobrain.queries.reader import Reader
from repobrain.queries.reading import filled_cache
from repobrain.queries.stamps import tree_of
from repobrain.queries.texts import texts_at, texts_of
from repobrain.system import git
from repobrain.text.names import is_compound

_RARE = 12  # files; a key on a changed line that more of them spell says little of the change
_MOST_NAMES_OF_A_FILE = 8
_MOST_FOR_A_PLAIN_NAME = 20  # files, where its definition is only edited
_STATUSES = {"A": "added", "D": "removed"}


class Assessment(NamedTuple):
    impact: Impact
    breaks: list[breaks.Break]  # all of them, in the order of `broken`
    calls: CallsAt  # after the change, with the edges that lead to what it removed
    spellings: Spellings
    trail: Trail
    change: Comparison
    revisions: Revisions
    damage: Damage


def assess_checkout(
    context: Context, reader: Reader, base: str, objects: git.Blobs, depth: int, limit: int
) -> Assessment:
    """Everything since the checkout left `base`, committed or not. `objects` is as below."""
    root, folder = reader.checkout.root, filled_cache(context, reader.checkout)
    tree = tree_of(context.home, root, reader.asked_at)
    if not tree.head:
        name = reader.checkout.name
        raise GitError(f"{name} has no commit to compare with.", "Name a target instead.")
    fork, _ = merge_base(root, base.removesuffix("...HEAD") or "HEAD", "HEAD")
    earlier = cache(lambda: CallsAt(reader, overlay_at(folder, root, fork)))
    revisions, texts = Revisions(earlier, CallsAt(reader), folder), texts_of(reader)
    change = comparison.since(fork, tree, folder, objects, texts)
    spellings = Spellings(revisions.after, texts, reads_all=not limit)
    return _Assessor(context, reader, change, revisions, spellings).assess(depth, limit)


def assess_commits(
    context: Context, reader: Reader, commits: Range, objects: git.Blobs, depth: int, limit: int
) -> Assessment:
    """A range that need not be checked out. `objects` must stay open while the result is used."""
    folder = filled_cache(context, reader.checkout)
    at = partial(calls_at, reader, folder, commits.repository)
    revisions = Revisions(cache(partial(at, commits.base)), at(commits.head), folder)
    texts = texts_at(reader, commits.repository, objects, commits.head)
    known = {node["path"] for node in reader.nodes(map(file_id, texts.paths))}
    revisions.after.describe(file_id(path) for path in texts.paths if path not in known)
    change = comparison.between(commits, reader.meta.head, objects, texts)
    spellings = Spellings(revisions.after, texts)
    return _Assessor(context, reader, change, revisions, spellings).assess(depth, limit)


class _Assessor:
    def __init__(
        self,
        context: Context,
        reader: Reader,
        change: Comparison,
        revisions: Revisions,
        spellings: Spellings,
    ) -> None:
        """`reader` is the checkout's own, and has the history."""
        self._context, self._reader, self._change = context, reader, change
        self._revisions, self._spellings = revisions, spellings

    def assess(self, depth: int, limit: int) -> Assessment:
        reader, change, calls = self._reader, self._change, self._revisions.after
        absent = {*map(file_id, change.paths)} - calls.files()
        calls.describe(sorted(absent))
        damage = damage_of(change, self._revisions, self._spellings)
        start = self._start(damage)
        reached, trail = impact(calls, self._spellings, start, depth, limit)
        reached.pop("reached")
        changed = self._changed()
        doubts = unchecked(change, damage, self._spellings)
        spots = [*doubts, *reached["blind_spots"], *loose_edits(change.loose)]
        reached["blind_spots"] = list(dict.fromkeys(spots))
        code = [*(i for part in start.parts for i in part), *map(file_id, sorted(change.paths))]
        decisions = decisions_binding(reader, code)
        at_stake = map(warnings.decision_warning, warnings.decisions_at_stake(reader, change))
        forgotten = also_change(reader, change, self._spellings.texts, damage.breaks)
        reached["totals"] |= {
            "changed": len(changed),
            "changed_files": len(change.files),
            "broken": len(damage.breaks),
            "decisions": len(decisions),
        }
        is_broken = any(each.certain for each in damage.breaks)
        result: Impact = {
            "target": None,
            **Compared(),
            "base": change.base,
            "verdict": "broken" if is_broken else "unchecked" if doubts else "clear",
            "checked": checked(change),
            "unchecked": doubts,
            "warnings": [*warnings.undone_by(reader, change, thorough=True), *at_stake],
            "changed": reader.cut(changed, limit),
            "broken": [breaks.shown(calls.reader, b) for b in reader.cut(damage.breaks, limit)],
            "also_change": forgotten[: limit or None],
            **reached,
            "memories": warnings.memories_at_stake(self._context, reader.checkout, change),
            "decisions": reader.cut(decisions, limit),
        }
        return Assessment(
            result, damage.breaks, calls, self._spellings, trail, change, self._revisions, damage
        )

    def _changed(self) -> list[Changed]:
        change = self._change
        statuses = {each.after or each.before: each.status for each in change.definitions}
        for file in change.files:
            if file.path in change.loose:
                statuses[file_id(file.path)] = _STATUSES.get(file.status, "edited")
        nodes = self._revisions.after.reader.nodes(statuses)
        return [{**node, "status": statuses[node["id"]]} for node in nodes]

    def _start(self, damage: Damage) -> Start:
        change = self._change
        edits = [each for each in change.definitions if not change.sides.only_docs_differ(each)]
        edits = [
            each for each in edits if path_of(each.after or each.before) not in damage.unparsed
        ]
        keys = [
            self._from_its_edit(place, edits)
            for key in damage.keys[:MOST_KEYS]
            for place in remaining(self._spellings, key)
        ]
        unread = [file for file in change.hunks if is_unread(file.path)]
        for file in unread[:MOST_EXAMINED]:
            names = filter(self._is_rare, changed_names(change, file))
            for name in list(names)[:_MOST_NAMES_OF_A_FILE]:
                keys += self._spellings.of(Sought(name, file_id(file.path), is_key=True))
        keys = [
            place
            for place in keys
            if place.line.path != path_of(place.sought.origin) or language_of(place.line.path)
        ]
        return Start(
            parts=_parts(edits, sorted({*change.loose, *damage.unparsed}), damage),
            names=list(self._names(edits))[:MOST_EXAMINED],
            keys=[*keys, *self._submodules_users()],
            edited=[
                name
                for file in list(change.hunks)[:MOST_EXAMINED]
                for name in changed_names(change, file)[:_MOST_NAMES_OF_A_FILE]
                if self._is_rare(name)
            ],
            words=weighted_words(
                [line for file in change.hunks for line in change.removed(file)],
                [line for file in change.hunks for line in change.added(file)],
            ),
            redeclared={
                i
                for each in edits
                if _is_redeclared(change, each)
                for i in (each.before, each.after)
            },
        )

    def _from_its_edit(self, place: Place, edits: Sequence[DefinitionChange]) -> Place:
        """A key of a table in code is followed from that table, as its file still loads."""
        path = path_of(place.sought.origin)
        tables = (e.after for e in edits if e.after and path_of(e.after) == path)
        origin = place.sought.origin if path in self._change.loose else next(tables, "")
        return place._replace(sought=place.sought._replace(origin=origin or file_id(path)))

    def _is_rare(self, name: str) -> bool:
        return 1 < len(self._spellings.texts.may_spell(name, derived=False)) <= _RARE

    def _names(self, edits: Sequence[DefinitionChange]) -> Iterator[Sought]:
        """Those that are gone come first. An edit of `run` is not about every `run` there is."""
        yield from (sought_for(e.before) for e in edits if e.before not in ("", e.after))
        tests = self._revisions.after.tests()
        for sought in (sought_for(e.after) for e in edits if e.after and e.after not in tests):
            spelling = len(self._spellings.texts.may_spell(sought.name))
            if is_compound(sought.name) or spelling <= _MOST_FOR_A_PLAIN_NAME:
                yield sought

    def _submodules_users(self) -> Iterator[Place]:
        """The lines that spell a moved submodule's folder, as its imports do."""
        texts, sides = self._spellings.texts, self._change.sides
        for path in self._change.loose[:MOST_EXAMINED]:
            is_folder = path not in texts.paths and (self._reader.checkout.root / path).is_dir()
            if is_folder and not sides.before.read(path):
                sought = Sought(path.rpartition("/")[2], file_id(path), is_key=True)
                yield from (p for p in self._spellings.of(sought) if not is_inert(p.line.path))


def _is_redeclared(change: Comparison, edit: DefinitionChange) -> bool:
    """Whether more than its body differs."""
    headers = []
    for side, node_id in zip(change.sides, (edit.before, edit.after), strict=True):
        if not (found := side.definition(node_id)):
            return True
        decorators = side.lines(path_of(node_id))[found.first_line - 1 : found.line - 1]
        headers.append((node_id, decorators, found.signature))
    return headers[0] != headers[1]


def _parts(
    edits: Sequence[DefinitionChange], files: Sequence[str], damage: Damage
) -> list[list[str]]:
    """The ids of each edit, on both sides. What declares changed routes is one edit with them."""
    parts = [[i for i in dict.fromkeys((each.after, each.before)) if i] for each in edits]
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
