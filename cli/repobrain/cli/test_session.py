"""One run of `repobrain test`: a plan's commands in turn, and what came of them."""

from __future__ import annotations

import sys
import tempfile
import time
from pathlib import Path
from typing import cast

from repobrain.cli.terminal import Terminal, cyan, dim, green, red, yellow
from repobrain.model.results.testing import (
    RECORD_TESTS,
    Observation,
    Plan,
    PlannedCommand,
    RanCommand,
    Run,
    shown,
)
from repobrain.present.testing import command_line
from repobrain.runners import recorders
from repobrain.runners.execution import Finished, execute
from repobrain.system.client import Client
from repobrain.text.wording import counted, listed, shortened

_LONGEST_SHOWN = 1000  # characters of a command that is run; --dry-run prints it whole
_NAMED = 3
_STAGES = {
    "build": "Building",
    "first": "The {} likeliest to fail",
    "rest": "The other {} that it reaches",
    "suite": "The whole suite",
}
_CONFIGURE = "A [[test]] table in .repobrain.toml can give the command."


class Session:
    def __init__(
        self, client: Client, plan: Plan, *, as_json: bool, may_narrow: bool = False
    ) -> None:
        """`may_narrow` says that the user's own arguments, such as a filter, go to the runner."""
        self._may_narrow = may_narrow
        self._client, self._plan, self._root = client, plan, Path(plan["root"])
        self._stream = sys.stderr if as_json else sys.stdout  # stdout may be kept for the JSON
        self._terminal, self._warnings = Terminal(self._stream), Terminal(sys.stderr)
        self._as_json = as_json
        self._observations: list[Observation] = []
        self._result: Run = {
            "commands": [cast(RanCommand, shown(command)) for command in plan["commands"]],
            "passed": None,
            "recorded": 0,
            "notices": [],
        }
        for notice in (*plan.get("notices", ()), *plan["reasons"]):
            self._notify(notice)
        if paths := plan["without_runner"]:
            self._notify(
                f"No runner is known for {listed(paths[:_NAMED], len(paths))}. {_CONFIGURE}"
            )
        elif not plan["commands"]:
            self._notify(
                "No test is run, as no code that a test could reach has changed. "
                "For the commits of a branch: `repobrain test --diff BASE`."
                if not plan["selected"]
                else "No test is run."
            )

    def rehearse(self) -> Run:
        if not self._as_json:
            for command in self._plan["commands"]:
                self._terminal.line(command_line(command))
        return self._result

    def run(self, *, records: bool) -> Run:
        """A failure ends it, unless all is to be recorded. A command that ran nothing does not."""
        began, result = time.time_ns(), self._result
        problems = ["Some tests have no runner."] if self._plan["without_runner"] else []
        has_failed = False
        for command, reported in zip(self._plan["commands"], result["commands"], strict=True):
            finished = self._run(command)
            reported["outcome"], reported["exit_code"] = finished.outcome, finished.exit_code
            reported["ran"], reported["seconds"] = finished.ran, finished.seconds
            if finished.outcome != "passed":
                problems.append(_problem(command, finished))
            elif self._ran_too_few(command, finished):
                self._notify(
                    f"{command['runner']} ran only {finished.ran:,} of the {command['tests']:,} "
                    "tests that were chosen. It skipped the others, or did not find them."
                )
            has_failed |= finished.outcome in ("failed", "not_started")
            if has_failed and (not records or command["stage"] == "build"):
                break
        # A run that stopped early may have seen only some of a test's parameters.
        if records or not has_failed:
            self._keep(began)
        if (
            records
            and not result["recorded"]
            and any(c["recording"] for c in self._plan["commands"])
        ):
            problems.append("No test was recorded.")
        if result["commands"] or problems or self._plan["selected"]:
            if not result["commands"] and not problems:
                problems.append("All the tests that the change reaches were left out.")
            result["passed"] = not problems
            self._conclude(problems)
        return result

    def _ran_too_few(self, command: PlannedCommand, finished: Finished) -> bool:
        is_chosen = command["stage"] != "suite" and not self._may_narrow
        return is_chosen and 0 < finished.ran < command["tests"]

    def _run(self, command: PlannedCommand) -> Finished:
        folder, recording = self._root / command["folder"], command["recording"]
        self._terminal.gap()
        stage = _STAGES[command["stage"]].format(counted(command["tests"], "test"))
        self._terminal.line(dim(f"{stage}, recording" if recording else stage))
        self._terminal.line(cyan(f"$ {shortened(command_line(command), _LONGEST_SHOWN)}"))
        self._stream.flush()
        evidence = None if command["stage"] == "build" else command["evidence"]
        if not recording:
            return execute(command["argv"], folder, {}, evidence, self._stream.buffer)
        with tempfile.TemporaryDirectory(prefix="repobrain-") as name:
            scratch = Path(name)
            argv, variables = recorders.instrumented(command, recording, self._root, scratch)
            finished = execute(argv, folder, variables, evidence, self._stream.buffer)
            self._observations += recorders.observations(
                command, recording, self._root, scratch, has_passed=finished.outcome == "passed"
            )
        return finished

    def _keep(self, began: int) -> None:
        if not self._observations:
            return
        paths = sorted({path for seen in self._observations for path in seen["lines"]})
        files = (self._root / path for path in paths)
        edited = [f for f in files if f.exists() and f.stat().st_mtime_ns > began]
        if edited:
            self._notify(f"Nothing was recorded, as {edited[0].name} changed while the tests ran.")
            return
        kept = self._client.call(RECORD_TESTS, {"observations": self._observations})
        self._result["recorded"] = kept["tests"]
        for notice in kept.get("notices", ()):
            self._notify(notice)

    def _conclude(self, problems: list[str]) -> None:
        commands = self._result["commands"]
        self._terminal.gap()
        if recorded := self._result["recorded"]:
            tests = counted(recorded, "test")
            self._terminal.line(dim(f"Recorded what {tests} executed, each with all its cases."))
        for problem in dict.fromkeys(problems):
            self._terminal.line(red("Failed: "), problem)
        self._result["notices"] += problems
        if waiting := sum("outcome" not in command for command in commands):
            self._terminal.line(dim(f"Not run: {counted(waiting, 'more command')}."))
        if not problems:
            ran = counted(sum(command["ran"] for command in commands), "test")
            seconds = sum(command["seconds"] for command in commands)
            self._terminal.line(green("Passed: "), f"{ran} ran in {seconds:.1f} s.")

    def _notify(self, notice: str) -> None:
        self._result["notices"].append(notice)
        self._warnings.line(yellow(notice))


def _problem(command: PlannedCommand, finished: Finished) -> str:
    runner = command["runner"]
    if finished.outcome == "not_started":
        return f"{command['argv'][0]} could not start: {finished.problem}. {_CONFIGURE}"
    if finished.outcome == "ran_none":
        hint = " Its table's `ran` can say how to count them." if runner == "configured" else ""
        return f"{runner} exited with 0, but reported no test as run.{hint}"
    if not finished.exit_code:
        return f"{runner} reported a failure, though it exited with 0."
    return f"{runner} exited with {finished.exit_code}."
