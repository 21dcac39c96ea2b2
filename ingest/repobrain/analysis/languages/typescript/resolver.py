"""Links for a whole repository, or for what an edit changed.

Types make it possible to resolve a file by itself, reading other files on demand. Whatever it read
is kept as its grounds, and an update redoes the files whose grounds have changed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from repobrain.analysis.common import failure
from repobrain.analysis.languages.typescript.inference.linking import links_of, offers_of
from repobrain.analysis.languages.typescript.inference.project import (
    Offer,
    Project,
    Topic,
    View,
    facts_in,
    file_ground,
    numbered,
)
from repobrain.analysis.languages.typescript.modules import Modules, stem_of
from repobrain.analysis.ledger import Ledger, record
from repobrain.analysis.workers import spread
from repobrain.model.code import Link, SourceUpdate

FILES_PER_WORKER = 100  # a smaller share does not repay a process
MAX_WORKERS = 8
_FILES_PER_TASK = 20
_SETTINGS = "/"  # in place of a path: the ledger's row for what the configuration said


class _Linked(NamedTuple):
    grounds: list[int]
    rows: list[Any]  # links, as plain tuples
    problem: str


def resolve(update: SourceUpdate) -> dict[str, list[Link]]:
    ledger = Ledger(update.store, "typescript_")
    before = ledger.paths() - {_SETTINGS}
    removed = (before & update.removed) - update.changed.keys()
    paths = (before - removed) | update.changed.keys()
    modules = Modules(paths, update.config)
    settings = modules.settings.encode()
    if settings == ledger.source(_SETTINGS):
        grounds = _changed_grounds(ledger, update, before ^ paths)
        stale = (ledger.resting_on(numbered(grounds)) - removed) | update.changed.keys()
    else:
        stale = set(paths)
    offers: dict[str, list[Offer]] = {
        path: found for path in before for _, found in ledger.outcomes(path)
    }
    ledger.replace_sources({**update.changed, _SETTINGS: settings}, removed)

    project = Project(modules, lambda path: update.changed.get(path) or ledger.source(path))
    altered = {offer for path in removed for offer in offers.pop(path)}
    views: dict[str, View] = {}

    def renew_offers(renewed: Iterable[str]) -> None:
        for path in renewed:
            views[path] = View(project, path)
            try:
                found = offers_of(views[path], project.facts(path))
            except Exception as error:
                found = []
                update.report(path, f"subtypes not followed: {failure(error)}")
            altered.update(set(found).symmetric_difference(offers.get(path, ())))
            offers[path] = found

    renew_offers(stale)
    if stale != paths:
        # Their offers stay the same, but the grounds for those have to be noted again.
        renew_offers(ledger.resting_on(numbered(topic for topic, _ in altered)) - stale)
    project.offers = _by_topic(offers)

    links = {}
    for path, (numbers, rows, problem) in _linked(project, views, paths, update):
        ledger.save_file(record(path, numbers, [({}, offers[path])], {}))
        links[path] = list(map(Link._make, rows))
        if problem:
            update.report(path, problem)
        update.progress(len(links), len(views))
    return dict(sorted(links.items()))


def _changed_grounds(
    ledger: Ledger, update: SourceUpdate, came_or_went: set[str]
) -> Iterator[Topic]:
    yield from (file_ground(stem_of(path)) for path in came_or_went)
    for path in update.changed.keys() - came_or_went:
        old, new = facts_in(ledger.source(path)).slots, facts_in(update.changed[path]).slots
        yield from ((path, *slot) for slot in old | new if old.get(slot) != new.get(slot))


def _by_topic(offers: dict[str, list[Offer]]) -> dict[Topic, list[tuple[str, str]]]:
    found = defaultdict(list)
    for path in sorted(offers):
        for topic, item in offers[path]:
            found[topic].append(item)
    return found


def _linked(
    project: Project, views: dict[str, View], paths: set[str], update: SourceUpdate
) -> Iterator[tuple[str, _Linked]]:
    def work(share: Sequence[str]) -> Iterator[_Linked]:
        for path in share:
            view = View(project, path)
            try:
                links, problem = links_of(view, project.facts(path))
            except Exception as error:
                links, problem = [], f"calls not followed: {failure(error)}"
            grounds = numbered(view.grounds | views[path].grounds)
            yield _Linked(sorted(grounds), list(map(tuple, links)), problem)

    def lost(path: str) -> _Linked:
        return _Linked([], [], "calls not followed: RepoBrain's resolver crashed or took too long")

    order = sorted(views)
    workers = min(update.workers, MAX_WORKERS, len(order) // FILES_PER_WORKER)
    if workers < 2:
        return zip(order, work(order), strict=True)
    project.load(paths)  # a forked process must not touch the store
    return spread(work, order, _FILES_PER_TASK, lost, workers)
