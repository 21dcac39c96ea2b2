"""From tests to the commands that run them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from repobrain.model.results.testing import Command, PlannedCommand, Recording
from repobrain.runners.configured import TESTS
from repobrain.runners.detection import Runners
from repobrain.runners.runner import Case, LeftOut, Runner, evidence

Stage = Literal["first", "rest", "suite"]

_BY_FILE = ("go", "jest", "vitest")  # these recorders see only what a whole command executes
_STARTS_PROCESSES = re.compile(r'"os/exec"|child_process|\bexeca\b|worker_threads')
_PER_SELECTOR = 16  # bytes, for a pointer and an option or a separator


class Manner(NamedTuple):
    """How the commands are to run."""

    extra: Sequence[str] = ()  # the user's own arguments
    stops_early: bool = False
    records: bool = False  # wherever a runner can
    recorded: frozenset[str] = frozenset()  # or else where it runs one of these files


class Commands:
    """Collects commands, none of which repeats what an earlier one named."""

    def __init__(
        self, runners: Runners, tests_by_path: Mapping[str, Sequence[str]], manner: Manner
    ) -> None:
        self._runners, self._tests_by_path, self._manner = runners, tests_by_path, manner
        self._named: defaultdict[Runner, set[str]] = defaultdict(set)
        self._whole: set[Runner] = set()
        self._built: set[Runner] = set()
        self.planned: list[PlannedCommand] = []
        self.left_out: defaultdict[str, set[str]] = defaultdict(set)  # paths, by the reason
        self.without_runner: set[str] = set()

    def runner_of(self, path: str) -> Runner | None:
        """That of a file whose tests are wanted. Where there is none, that is noted."""
        runner = self._runners.of(path)
        if isinstance(runner, LeftOut):
            self.left_out[runner.why].add(path)
            return None
        if runner is None:
            self.without_runner.add(path)
        return runner

    def add(self, tests: Iterable[Case], stage: Stage) -> None:
        """In the order given, as far as a runner keeps to it."""
        groups: defaultdict[Runner, list[Case]] = defaultdict(list)
        for test in tests:
            if runner := self.runner_of(test.path):
                groups[runner].append(test)
        for runner, group in groups.items():
            if runner.entire() not in self._whole:
                self._add_group(runner, group, stage)

    def add_suite(self, runner: Runner, tests: Sequence[Case] = ()) -> None:
        """`tests` are all of the runner's, which only a recorder that goes by file needs."""
        runner = runner.entire()
        if runner in self._whole:
            return
        self._whole.add(runner)
        owners = ((path, self._runners.of(path)) for path in self._tests_by_path)
        paths = [path for path, own in owners if isinstance(own, Runner) and own.entire() == runner]
        if tests and runner.recorder in _BY_FILE and self._records(runner, paths):
            self._add_group(runner, tests, "suite")
        elif selectors := runner.suite(paths):
            for batch in _batches(selectors, runner.room):
                self._append(runner, runner.arguments(batch), "suite", paths=paths)
        else:
            self._append(runner, runner.suite_arguments(), "suite", paths=paths)

    def _add_group(self, runner: Runner, tests: Sequence[Case], stage: Stage) -> None:
        selectors = self._selectors(runner, tests)
        if selectors is None:
            self.add_suite(runner)
            return
        is_by_file = runner.recorder in _BY_FILE and self._records(runner, [t.path for t in tests])
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for selector, named in selectors.items():
            if selector not in self._named[runner]:
                groups[named[0].path if is_by_file else ""].append(selector)
        self._named[runner].update(selectors)
        for group in groups.values():
            for batch in _batches(group, runner.room):
                named = list({t.id: t for each in batch for t in selectors[each]}.values())
                self._append(runner, runner.arguments(batch), stage, named)

    def _selectors(self, runner: Runner, tests: Sequence[Case]) -> dict[str, list[Case]] | None:
        """Each with the tests that it is for. None if some test cannot be picked out."""
        chosen = Counter(test.path for test in tests if not test.is_inherited)
        found: defaultdict[str, list[Case]] = defaultdict(list)
        for test in tests:
            own = runner.selectors(self._runners.tree, test)
            if not own:
                return None
            is_all = 1 < chosen[test.path] == len(self._tests_by_path.get(test.path, ()))
            file = runner.file_selector(test.path) if is_all else ""
            for selector in [file] if file else own:
                found[selector].append(test)
        # Beside one of its own tests, a file is run only in part by some versions of pytest.
        for selector in list(found):
            file = selector.partition("::")[0]
            if file != selector and file in found and runner.file_selector(found[file][0].path):
                found[file] += found.pop(selector)
        return found

    def _records(self, runner: Runner, paths: Iterable[str]) -> bool:
        is_wanted = self._manner.records or not self._manner.recorded.isdisjoint(paths)
        if not runner.recorder or not is_wanted:
            return False
        return not runner.lacks_for_recording(self._runners.tree)

    def _append(
        self,
        runner: Runner,
        arguments: list[str],
        stage: Stage,
        tests: Sequence[Case] = (),
        paths: Sequence[str] = (),
    ) -> None:
        """A command for those tests, or else for all in those files."""
        folder = runner.folder or "."
        for build in runner.builds() if runner not in self._built else ():
            step = Command(folder=folder, runner=build[0], argv=build, tests=0, stage="build")
            self.planned.append({**step, "evidence": evidence(), "recording": None})
        self._built.add(runner)
        stop = runner.stop_early if self._manner.stops_early else ()
        own = [*runner.options, *runner.with_extra(arguments, [*stop, *self._manner.extra])]
        at = runner.program.index(TESTS) if TESTS in runner.program else len(runner.program)
        self.planned.append(
            {
                "folder": folder,
                "runner": runner.name,
                "argv": [*runner.program[:at], *own, *runner.program[at + 1 :]],
                "tests": len(tests) or sum(len(self._tests_by_path[path]) for path in paths),
                "stage": stage,
                "evidence": runner.proof(),
                "recording": self._recording(runner, tests, paths or [t.path for t in tests]),
            }
        )

    def _recording(
        self, runner: Runner, tests: Sequence[Case], paths: Sequence[str]
    ) -> Recording | None:
        if not runner.recorder or not self._records(runner, paths):
            return None
        at = len(runner.program)
        if runner.recorder not in _BY_FILE:
            return {"recorder": runner.recorder, "at": at, "tests": [], "is_complete": True}
        if not tests:
            return None
        ids = (
            [test.id for test in tests]
            if runner.recorder == "go"
            else self._tests_by_path[paths[0]]
        )
        is_complete = not _STARTS_PROCESSES.search(self._runners.tree.text(paths[0]))
        return {
            "recorder": runner.recorder,
            "at": at,
            "tests": list(ids),
            "is_complete": is_complete,
        }


def _batches(selectors: Iterable[str], room: int) -> Iterator[list[str]]:
    """As few as fit a command line each, in order."""
    batch: list[str] = []
    used = 0
    for selector in selectors:
        size = len(selector.encode(errors="replace")) + _PER_SELECTOR
        if batch and used + size > room:
            yield batch
            batch, used = [], 0
        batch.append(selector)
        used += size
    if batch:
        yield batch
