"""CTest, after the build that it does not do itself."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from repobrain.runners.runner import Case, Runner, evidence
from repobrain.runners.tree import Tree, folders_around, relative

_BUILD_FOLDERS = ("build", "*build*", "build/*", "out/build/*", "out")


@dataclass(frozen=True)
class CTest(Runner):
    build: str = "build"
    is_configured: bool = True

    name = "ctest"
    evidence = evidence(r"^ *\d+/\d+ Test +#\d+: .* (?:Passed|\*\*\*Failed)")
    stop_early = ("--stop-on-failure",)
    room = 4000  # CMake refuses a longer pattern

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        """Only GoogleTest's discovery names CTest's tests after those in the source."""
        lists = tree.text(tree.nearest(test.path, "CMakeLists.txt") or "", "CMakeLists.txt")
        is_discovered = "gtest_discover_tests" in lists and not re.search(r"\badd_test\b", lists)
        is_plain = not re.search("TYPED_TEST|TEST_P", tree.text(test.path))
        return test.names if is_discovered and is_plain and "." in test.local else ()

    def arguments(self, selectors: Sequence[str]) -> list[str]:
        return ["-R", "|".join(selectors)]

    def builds(self) -> list[list[str]]:
        configure = [] if self.is_configured else [["cmake", "-S", ".", "-B", self.build]]
        return [*configure, ["cmake", "--build", self.build]]


def runner_for(tree: Tree, path: str) -> Runner | None:
    projects = [folder for folder in folders_around(path) if tree.has(folder, "CMakeLists.txt")]
    if not projects:
        return None
    folder = projects[-1]
    caches = tree.matching(folder, *(f"{name}/CMakeCache.txt" for name in _BUILD_FOLDERS))
    build = relative(posixpath.dirname(caches[0]), folder) if caches else "build"
    program = ("ctest", "--test-dir", build, "--no-tests=error", "--output-on-failure")
    return CTest(folder, program, build=build, is_configured=bool(caches))
