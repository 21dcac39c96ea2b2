"""What every test runner has: a folder, a program, and a way to name tests and to count them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from repobrain.model.results.testing import Evidence, Recorder
from repobrain.runners.tree import Tree, relative


class Case(NamedTuple):
    """A test, as the graph knows it."""

    id: str
    path: str
    local: str  # its name, after those of the scopes around it
    names: Sequence[str]  # its language's ids: one for each concrete class that runs it
    is_inherited: bool = False


class LeftOut(NamedTuple):
    """In place of a runner, for tests that the project itself does not run here."""

    why: str


def evidence(
    *ran: str, skipped: Sequence[str] = (), failed: Sequence[str] = (), reports: str = ""
) -> Evidence:
    return {"ran": list(ran), "skipped": list(skipped), "failed": list(failed), "reports": reports}


@dataclass(frozen=True)
class Runner:
    """One runner in one package. Tests whose runners are equal share a command.

    By default it takes files, and runs the whole suite when it is given none.
    """

    folder: str
    program: tuple[str, ...]
    options: tuple[str, ...] = ()  # stay when the user gives another program

    name: ClassVar[str]
    evidence: ClassVar[Evidence]
    stop_early: ClassVar[tuple[str, ...]] = ()  # makes it stop at the first failure
    recorder: ClassVar[Recorder | None] = None
    # Bytes of selectors in one command. Linux takes 128 KiB in one argument, macOS 256 in all.
    room: ClassVar[int] = 60_000

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        """What picks a test out. None at all if only the whole suite is sure to run it."""
        return [relative(test.path, self.folder)]

    def file_selector(self, path: str) -> str:
        """What picks out all tests of a file; "" if nothing does."""
        return ""

    def arguments(self, selectors: Sequence[str]) -> list[str]:
        return list(selectors)

    def suite(self, paths: Sequence[str]) -> Sequence[str]:
        """The selectors for all tests, which are in these files. Most runners need none."""
        return ()

    def suite_arguments(self) -> list[str]:
        return []

    def entire(self) -> Runner:
        """The runner whose whole suite holds this one's."""
        return self

    def lacks_for_recording(self, tree: Tree) -> str:
        """A package without which its `recorder` cannot work."""
        return ""

    def builds(self) -> list[list[str]]:
        """The commands that must come first, or the tests would run on older code."""
        return []

    def proof(self) -> Evidence:
        return self.evidence

    def with_extra(self, arguments: list[str], extra: Sequence[str]) -> list[str]:
        """`extra` is what the user gave after `--`."""
        return [*arguments, *extra]
