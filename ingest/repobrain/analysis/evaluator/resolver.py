"""Links for a whole repository, or for what an edit changed.

Types make it possible to resolve a file by itself, reading other files on demand. Whatever it read
is kept as its dependencies, and an update redoes the files whose dependencies have changed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from repobrain.analysis.evaluator.calls import CallEvaluator
from repobrain.analysis.evaluator.ir import FileFacts
from repobrain.analysis.evaluator.linking import Linker, links_of, names_of, offers_of
from repobrain.analysis.evaluator.project import (
    FileView,
    ModuleFinder,
    Offer,
    Project,
    Topic,
    facts_in,
    file_topic,
    numbered,
)
from repobrain.analysis.fork_pool import spread
from repobrain.analysis.ledger import Ledger, Row, record
from repobrain.model.code import Link, SourceUpdate
from repobrain.model.errors import failure
from repobrain.model.routes import RouteFact

FILES_PER_WORKER = 100  # a smaller share does not repay a process
MAX_WORKERS = 8
_FILES_PER_TASK = 20
_SETTINGS = "/"  # in place of a path: the ledger's row for what the configuration said


class Dialect(NamedTuple):
    """What the evaluator needs of a language."""

    prefix: str  # of its tables
    modules: Callable[
        [Iterable[str], Mapping[str, bytes]], ModuleFinder
    ]  # from paths and configuration
    evaluator: type[CallEvaluator]
    routes: Callable[[CallEvaluator, FileFacts], list[RouteFact]] = lambda evaluator, facts: []
    linker: type[Linker] = Linker


class _Linked(NamedTuple):
    dependencies: list[int]
    rows: list[Row]
    problem: str
    routes: Sequence[RouteFact] = ()


def resolve(dialect: Dialect, update: SourceUpdate) -> dict[str, list[Link]]:
    ledger = Ledger(update.store, dialect.prefix)
    before, removed, paths = ledger.compared(update, besides={_SETTINGS})
    modules = dialect.modules(paths, update.config)
    for path, problem in modules.problems.items():
        update.report(path, problem)
    settings = modules.settings.encode()
    if settings == ledger.source(_SETTINGS):
        dependencies = _changed_dependencies(ledger, modules, update, before ^ paths)
        stale = (ledger.resting_on(numbered(dependencies)) - removed) | update.changed.keys()
    else:
        stale = set(paths)
    offers: dict[str, list[Offer]] = {
        path: found for path in before for _, found in ledger.outcomes(path)
    }
    ledger.replace_sources({**update.changed, _SETTINGS: settings}, removed)

    project = Project(modules, lambda path: update.changed.get(path) or ledger.source(path))
    altered = {offer for path in removed for offer in offers.pop(path)}
    views: dict[str, FileView] = {}
    names = {path: [o for o in found if o[0][0] == "name"] for path, found in offers.items()}
    for path in update.changed:
        old, names[path] = (
            set(names.get(path, ())),
            sorted(set(names_of(path, project.facts(path)))),
        )
        altered.update(old.symmetric_difference(names[path]))
    project.offers = _by_topic(names)
    if stale != paths:
        stale |= ledger.resting_on(numbered(topic for topic, _ in altered)) & paths

    def renew_offers(renewed: Iterable[str]) -> None:
        for path in renewed:
            views[path] = FileView(project, path)
            try:
                found = offers_of(dialect.evaluator(views[path]), project.facts(path))
            except Exception as error:
                found = names.get(path, [])
                update.report(path, f"subtypes not followed: {failure(error)}")
            altered.update(set(found).symmetric_difference(offers.get(path, ())))
            offers[path] = found

    renew_offers(stale)
    if stale != paths:
        # Their offers stay the same, but the dependencies for those have to be noted again.
        renew_offers(ledger.resting_on(numbered(topic for topic, _ in altered)) - stale)
    project.offers = _by_topic(offers)

    links = {}
    for path, (numbers, rows, problem, routes) in _linked(dialect, project, views, paths, update):
        ledger.save_file(record(path, numbers, [({}, offers[path])], {}))
        links[path] = list(map(Link._make, rows))
        if routes:
            update.report_routes(path, routes)
        if problem:
            update.report(path, problem)
        update.progress(len(links), len(views))
    return dict(sorted(links.items()))


def _changed_dependencies(
    ledger: Ledger, modules: ModuleFinder, update: SourceUpdate, came_or_went: set[str]
) -> Iterator[Topic]:
    yield from (file_topic(modules.stem_of(path)) for path in came_or_went)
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
    dialect: Dialect,
    project: Project,
    views: dict[str, FileView],
    paths: set[str],
    update: SourceUpdate,
) -> Iterator[tuple[str, _Linked]]:
    def work(share: Sequence[str]) -> Iterator[_Linked]:
        for path in share:
            view = FileView(project, path)
            try:
                evaluator, facts = dialect.evaluator(view), project.facts(path)
                links, problem = links_of(dialect.linker(evaluator), facts)
                routes = dialect.routes(evaluator, facts)
            except Exception as error:
                links, routes, problem = [], [], f"calls not followed: {failure(error)}"
            dependencies = numbered(view.dependencies | views[path].dependencies)
            yield _Linked(sorted(dependencies), links, problem, routes)

    def lost(path: str) -> _Linked:
        return _Linked([], [], "calls not followed: RepoBrain's resolver crashed or took too long")

    order = sorted(views)
    workers = min(update.workers, MAX_WORKERS, len(order) // FILES_PER_WORKER)
    if workers < 2:
        return zip(order, work(order), strict=True)
    project.load(paths)  # a forked process must not touch the store
    return spread(work, order, _FILES_PER_TASK, lost, workers)
