"""What `test` is to run, and keeping what it saw. Nothing here runs a project's code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from repobrain.analysis.file_roles import is_inert
from repobrain.analysis.languages import language_of
from repobrain.graph.context import Context
from repobrain.model.errors import RepoBrainError
from repobrain.model.ids import SymbolId, kind_of, path_of
from repobrain.model.results.questions import Impact
from repobrain.model.results.testing import Observation, Plan, Recorded
from repobrain.queries import questions
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.loading import Loading
from repobrain.queries.reach.observed import fingerprints, record_of
from repobrain.queries.reach.test_commands import runners_of
from repobrain.queries.reach.test_names import cases_of
from repobrain.queries.reader import Reader
from repobrain.queries.reading import current_reader
from repobrain.queries.stamps import stamp_of
from repobrain.runners.commands import Commands, Manner
from repobrain.runners.configured import FILE, Configured
from repobrain.runners.record import Execution, read_record, update_record
from repobrain.runners.runner import Runner
from repobrain.runners.tree import is_within
from repobrain.text.wording import counted, listed

_NAMED = 3


class Wanted(NamedTuple):
    target: str  # or else the change since `base`
    base: str
    only_first: bool
    records: bool  # all tests, whatever has changed
    extra: Sequence[str]


def plan_tests(context: Context, wanted: Wanted) -> Plan:
    reader = current_reader(context)
    root = reader.checkout.root
    if not root.is_dir():
        raise RepoBrainError(f"The folder {root} is gone.", "Run it in a checkout.")
    is_current = stamp_of(context.home, root) == reader.meta.stamp
    if wanted.records:
        planner = _Planner(reader, wanted, [])
        planner.add_everything()
        return planner.plan(len(CallGraph(reader).tests()), is_current=is_current)
    if wanted.target:
        impact = questions.impact(context, wanted.target, 0)
    else:
        impact = questions.impact_of_diff(context, wanted.base, 0)
    nodes = [impact["target"]] if impact["target"] else impact["changed"]
    paths = [
        node["path"] for node in nodes if "path" in node and not _is_prose(node["path"], wanted)
    ]
    planner = _Planner(current_reader(context), wanted, paths)
    planner.add_reached(impact)
    return planner.plan(len(impact["tests"]), is_current=is_current)


def _is_prose(path: str, wanted: Wanted) -> bool:
    return is_inert(path) and not wanted.target


class _Planner:
    def __init__(self, reader: Reader, wanted: Wanted, changed: Sequence[str]) -> None:
        self._reader, self._wanted, self._changed = reader, wanted, list(dict.fromkeys(changed))
        self._calls = CallGraph(reader)
        self._tests_by_path = Loading(self._calls).tests_by_path
        self._runners = runners_of(reader, self._changed)
        # The user's arguments may leave out some of a test's parameters.
        recorded = () if wanted.extra else read_record(record_of(reader)).tests
        manner = Manner(
            extra=wanted.extra,
            stops_early=not wanted.records,
            records=wanted.records,
            recorded=frozenset(map(path_of, recorded)),
        )
        self._commands = Commands(self._runners, self._tests_by_path, manner)
        self._reasons: list[str] = []

    def add_reached(self, impact: Impact) -> None:
        tests = cases_of(self._calls, [test["id"] for test in impact["tests"]])
        first = impact["totals"]["first_tests"]
        if impact.get("verdict") == "broken":
            self._reasons.append("The change leaves code behind: see `repobrain impact --diff`.")
        self._commands.add(tests[:first], "first")
        if self._wanted.only_first and self._commands.planned:
            if rest := len(tests) - first:
                self._reasons.append(f"--first leaves out {counted(rest, 'more test')}.")
            if impact.get("unchecked"):
                self._reasons.append("The change is not fully understood, so it needs a full run.")
            return
        reached = {self._runners.of(test.path) for test in tests}
        if impact.get("unchecked"):
            self._reasons.append("The change is not fully understood, so the whole suite runs.")
            suites = self._suites_around(self._changed)
        else:
            unreached = [p for p in self._changed if reached.isdisjoint(self._suites_around([p]))]
            suites = self._suites_around(unreached)
            if unreached:
                where = listed(unreached[:_NAMED], len(unreached))
                self._reasons.append(f"No test is known to reach {where}, so the whole suite runs.")
        for runner in sorted(suites, key=lambda runner: runner not in reached):
            self._commands.add_suite(runner)
        self._commands.add(tests[first:], "rest")
        if self._changed and not suites and not tests:
            raise self._no_suite()

    def add_everything(self) -> None:
        tests = cases_of(
            self._calls, [test for ids in self._tests_by_path.values() for test in ids]
        )
        for path in self._tests_by_path:
            self._commands.runner_of(path)
        for runner in self._suites:
            own = [test for test in tests if self._runners.of(test.path) == runner]
            self._commands.add_suite(runner, own)
        if not self._suites:
            raise self._no_suite()
        if others := sorted({runner.name for runner in self._suites if not runner.recorder}):
            self._reasons.append(f"Nothing can be recorded of {listed(others)}, which just runs.")
        lacking = {runner.lacks_for_recording(self._runners.tree) for runner in self._suites}
        for package in sorted(filter(None, lacking)):
            self._reasons.append(f"Without {package} installed, its tests just run, unrecorded.")

    def plan(self, selected: int, *, is_current: bool) -> Plan:
        for why, left_out in sorted(self._commands.left_out.items()):
            paths = sorted(left_out)
            self._reasons.append(f"Not run, as {why}: {listed(paths[:_NAMED], len(paths))}.")
        return {
            "root": str(self._reader.checkout.root),
            "commands": self._commands.planned,
            "reasons": self._reasons,
            "without_runner": sorted(self._commands.without_runner),
            "selected": selected,
            "suite": len(self._calls.tests()),
            "is_current": is_current,
        }

    @cached_property
    def _suites(self) -> dict[Runner, set[object]]:
        """Every runner of the checkout, with the languages of its tests."""
        # A language's tests may be written in a way that is not recognised.
        known = set(map(language_of, self._tests_by_path))
        helpers = (path_of(i) for i in sorted(self._calls.test_helpers()) if kind_of(i) == "file")
        others = [path for path in helpers if language_of(path) not in known]
        found: defaultdict[Runner, set[object]] = defaultdict(set)
        for path in (*self._tests_by_path, *others):
            if isinstance(runner := self._runners.of(path), Runner):
                found[runner].add(language_of(path))
        given = {(runner.folder, runner.program) for runner in found}
        for rule in self._runners.rules:
            if not rule.skip and (rule.folder, rule.command) not in given:
                found[Configured(rule.folder, rule.command, ran=rule.ran)] = set()
        return dict(found)

    def _suites_around(self, paths: Iterable[str]) -> list[Runner]:
        """For each path those of its own package, or all where it is in none."""
        found: list[Runner] = []
        for path in paths:
            language = language_of(path)
            suites = [r for r, spoken in self._suites.items() if language and language in spoken]
            suites = suites or list(self._suites)
            around = [runner for runner in suites if is_within(path, runner.folder)]
            deepest = max((len(runner.folder) for runner in around), default=0)
            found += [runner for runner in around if len(runner.folder) == deepest] or suites
        return list(dict.fromkeys(found))

    def _no_suite(self) -> RepoBrainError:
        what = "runner" if self._tests_by_path else "test"
        return RepoBrainError(
            f"No {what} was found in {self._reader.checkout.name}, so nothing was tested.",
            f'Give the command in {FILE}: a [[test]] table with command = "…".',
        )


def record_tests(context: Context, observations: Sequence[Observation]) -> Recorded:
    """Their lines are those of the files as they are now."""
    reader = current_reader(context)
    if stamp_of(context.home, reader.checkout.root) != reader.meta.stamp:
        context.notify("Nothing was recorded, as the graph is behind the files.")
        return {"tests": 0}
    calls, current = CallGraph(reader), fingerprints(reader)
    paths = {path for seen in observations for path in seen["lines"]}
    functions = _Functions(calls, paths | {path_of(t) for o in observations for t in o["tests"]})
    executions: dict[str, Execution] = {}
    shared: set[str] = set()
    for seen in observations:
        ran = functions.at(seen["lines"])
        if not seen["tests"] and not seen["name"]:
            shared |= ran
        named = (i for i in ran & calls.tests() if SymbolId.parse(i).name == seen["name"])
        for test in calls.tests().intersection(seen["tests"]) or named:
            # Coverage of Go and JavaScript leaves out the tests' own files.
            own = ran.union(functions.in_files([path_of(test)]) if seen["tests"] else ())
            earlier = executions.get(test, Execution(()))
            executions[test] = Execution(
                functions=(own - calls.tests()).union(earlier.functions),
                folder=seen["folder"],
                is_complete=seen["is_complete"] and earlier.is_complete,
            )
    if executions:
        measured = functions.in_files(paths)
        update_record(record_of(reader), executions, current, measured, shared)
    return {"tests": len(executions)}


class _Functions:
    """Those of some files, by their lines."""

    def __init__(self, calls: CallGraph, paths: Iterable[str]) -> None:
        self._spans = {
            path: [span for span in spans if kind_of(span.id) == "function"]
            for path, spans in calls.spans(paths).items()
        }
        self._around = cache(self._find)

    def at(self, lines: Mapping[str, Sequence[int]]) -> set[str]:
        return {
            i for path, numbers in lines.items() for n in numbers for i in self._around(path, n)
        }

    def in_files(self, paths: Iterable[str]) -> Iterator[str]:
        return (span.id for path in paths for span in self._spans[path])

    def _find(self, path: str, line: int) -> list[str]:
        """The outer ones too: a closure may run long after what made it."""
        return [span.id for span in self._spans[path] if span.first_line <= line <= span.end_line]
