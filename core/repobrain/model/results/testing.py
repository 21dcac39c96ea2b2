"""The results of `test`: the commands that run some tests, and what came of them."""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict, final

from repobrain.model.results.common import Result, ToolName

Recorder = Literal["pytest", "unittest", "go", "jest", "vitest"]
Outcome = Literal["passed", "failed", "ran_none", "not_started"]


class Command(TypedDict):
    """One run of a test runner, or a build that the next needs."""

    folder: str  # from the root, which is "."
    runner: str
    argv: list[str]
    tests: int  # how many of the selected tests it is for
    stage: Literal["build", "first", "rest", "suite"]


class Evidence(TypedDict):
    """How to tell from a run that tests ran. A pattern's first group is a number of tests."""

    ran: list[str]  # a match without a group counts one
    skipped: list[str]  # those among them that did not run after all
    failed: list[str]  # for a runner that can be set to exit 0 whatever fails
    reports: str  # the glob of JUnit reports, for a runner that prints no count


class Recording(TypedDict):
    """How to observe what a command's tests execute."""

    recorder: Recorder
    at: int  # where in `argv` the recorder's own arguments go
    tests: list[str]  # their ids, for a recorder that cannot tell one from another
    is_complete: bool  # False if they start processes, which no recorder follows


class PlannedCommand(Command):
    evidence: Evidence
    recording: Recording | None


@final
class Plan(Result):
    """What `test` is to run."""

    root: str
    commands: list[PlannedCommand]
    reasons: list[str]  # sentences on why it is more, or less, than the tests that were reached
    without_runner: list[str]  # the files of tests that nothing is known to run
    selected: int
    suite: int
    is_current: bool  # False if the graph is behind the files


class Observation(TypedDict):
    """The code that some tests executed."""

    tests: list[str]  # their ids, or none where `name` tells
    name: str  # of a test that is itself among `lines`; "" with no `tests`: outside any one test
    lines: dict[str, list[int]]  # by path, a line of each function that ran
    folder: str  # what ran outside it was not seen
    is_complete: bool


@final
class Recorded(Result):
    tests: int


class RanCommand(Command):
    outcome: NotRequired[Outcome]  # absent if it was not run
    exit_code: NotRequired[int]
    ran: NotRequired[int]  # by the runner's own count
    seconds: NotRequired[float]


@final
class Run(Result):
    commands: list[RanCommand]
    passed: bool | None  # None if there was nothing to run, or in a dry run
    recorded: int


def shown(command: Command) -> Command:
    """Without what only running it needs."""
    return {
        "folder": command["folder"],
        "runner": command["runner"],
        "argv": command["argv"],
        "tests": command["tests"],
        "stage": command["stage"],
    }


PLAN_TESTS = ToolName[Plan]("plan_tests")
RECORD_TESTS = ToolName[Recorded]("record_tests")
