"""Links for a whole repository, or for what an edit changed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Final

from repobrain.analysis.fork_pool import Exchange, in_step
from repobrain.analysis.languages.python.files import is_test_file
from repobrain.analysis.languages.python.inference.dependencies import changed_dependencies
from repobrain.analysis.languages.python.inference.modules import PythonModules
from repobrain.analysis.languages.python.inference.program import (
    ROUNDS,
    PythonProgram,
    scopes_in,
)
from repobrain.analysis.ledger import FileRecord, Ledger, Row, best_links, joined, record
from repobrain.analysis.rounds import Budget, Outcome, Rounds
from repobrain.model.code import Link, SourceUpdate

BYTES_PER_WORKER = 200_000  # of facts; a smaller share does not repay a process
MAX_WORKERS: Final = 8
SMALL_UPDATE: Final = 50  # files; a larger one starts afresh if it is also a large share


def resolve(update: SourceUpdate) -> dict[str, list[Link]]:
    ledger = Ledger(update.store, "python_")
    before, removed, paths = ledger.compared(update)
    modules = PythonModules(paths)
    limit = max(SMALL_UPDATE, len(paths) // 3)
    stale = set(update.changed)
    if before and len(stale) + len(removed) <= limit:
        dependencies = (
            PythonModules(before).changed_dependencies(modules) if before != paths else set()
        )
        for path in stale | removed:
            old, new = scopes_in(ledger.source(path)), scopes_in(update.changed.get(path))
            dependencies |= changed_dependencies(path, old, new)
        stale |= ledger.resting_on(dependencies) - removed
    budget = ledger.budget()
    for path in removed | update.changed.keys():
        budget.units += _units_in(update.changed.get(path)) - _units_in(ledger.source(path))
    links = None
    if before and len(stale) + len(removed) <= limit:
        links = _update(ledger, modules, stale, removed, update, budget)
    if links is None:
        ledger.replace_sources(update.changed, removed)
        budget = Budget(budget.units)
        links = _build(ledger, modules, paths, update, budget)
    ledger.save_budget(budget)
    if budget.spent_in is not None:
        update.report(
            "", "type inference ran out of its budget, so more calls are guessed or missed"
        )
    return links


def _units_in(facts: bytes | None) -> int:
    return len(scopes_in(facts))


def _build(
    ledger: Ledger, modules: PythonModules, paths: set[str], update: SourceUpdate, budget: Budget
) -> dict[str, list[Link]]:
    sources = {path: update.changed.get(path) or ledger.source(path) or b"" for path in paths}
    size = sum(map(len, sources.values()))
    workers = max(1, min(update.workers, MAX_WORKERS, size // BYTES_PER_WORKER))
    # Tests and other code run in different rounds, so each worker gets its share of both.
    order = sorted(paths, key=lambda path: (is_test_file(path), len(sources[path]), path))
    program = PythonProgram(modules, sources.get)
    rounds = Rounds(program, None, budget)
    program.is_last_round = rounds.is_last_round

    def work(number: int, pool: Exchange) -> Iterator[tuple[Any, ...]]:
        def exchange(finished: int, writes: list[Any]) -> list[Any]:
            if number == 0:
                update.progress(finished + 1, ROUNDS)
            return pool(writes)

        for path in order[number::workers]:
            rounds.start(path)
        rounds.play(exchange)
        program.release()
        reads = rounds.take_reads()
        while rounds.awake:
            path, units = rounds.awake.popitem()
            outcomes = [(unit.writes, unit.links) for unit in units.values()]
            readers = reads.pop(path, {})
            yield (
                tuple(record(path, program.take_dependencies(path), outcomes, readers)),
                _merged(outcomes),
            )

    links = {}
    ledger.forget_results()
    for fields, rows in in_step(work, workers):
        ledger.save_file(FileRecord(*fields))
        links[fields[0]] = list(map(Link._make, rows))
    ledger.save_tallies(rounds.tallies.items())
    update.progress(ROUNDS, ROUNDS)
    return dict(sorted(links.items()))


def _update(
    ledger: Ledger,
    modules: PythonModules,
    stale: set[str],
    removed: set[str],
    update: SourceUpdate,
    budget: Budget,
) -> dict[str, list[Link]] | None:
    """None if the edit moves the round in which the budget is spent."""
    program = PythonProgram(modules, ledger.source)
    rounds = Rounds(program, ledger, budget)
    program.is_last_round = rounds.is_last_round
    for path in stale | removed:
        rounds.withdraw(path)
        ledger.forget_reads(path)
    ledger.replace_sources(update.changed, removed)
    for path in stale:
        rounds.start(path)
    rounds.play(lambda _, writes: writes)
    if budget.overdrawn_in() != budget.spent_in:
        return None
    reads = rounds.take_reads()
    links = {}
    for path, units in sorted(rounds.awake.items()):
        earlier = ledger.outcomes(path)
        outcomes = dict(enumerate(() if path in stale else earlier))
        outcomes.update((number, (unit.writes, unit.links)) for number, unit in units.items())
        dependencies = {
            *program.take_dependencies(path),
            *(() if path in stale else ledger.grounds(path)),
        }
        readers = joined(ledger.reads(path), reads.get(path, {}))
        ledger.save_file(record(path, dependencies, list(outcomes.values()), readers))
        rows = _merged(outcomes.values())
        if path in update.changed or rows != _merged(earlier):
            links[path] = list(map(Link._make, rows))
    ledger.save_tallies(
        item for item in rounds.tallies.items() if item[1] != rounds.former[item[0]]
    )
    return links


def _merged(outcomes: Iterable[Outcome]) -> list[Row]:
    return best_links(row for _, links in outcomes for row in links)
