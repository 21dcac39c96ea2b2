"""Maven and Gradle, for Java and Kotlin alike."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from repobrain.model.results.testing import Evidence
from repobrain.runners.runner import Case, LeftOut, Runner, evidence
from repobrain.runners.tree import Tree, folders_around, relative

_GRADLE_BUILDS = ("build.gradle", "build.gradle.kts")
_GRADLE_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_SUMMARY = r"Tests run: {}, Failures: {}, Errors: {}, Skipped: {}(?:, Flakes: \d+)?$"
_ANY, _COUNT = r"\d+", r"(\d+)"


class Maven(Runner):
    name = "maven"
    evidence = evidence(
        _SUMMARY.format(_COUNT, _ANY, _ANY, _ANY),
        skipped=[_SUMMARY.format(_ANY, _ANY, _ANY, _COUNT)],
        failed=[
            _SUMMARY.format(_ANY, _COUNT, _ANY, _ANY),
            _SUMMARY.format(_ANY, _ANY, _COUNT, _ANY),
        ],
    )

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        # Other JUnit 4 runners name a test as they like, such as `adds[0]`.
        is_renamed = test.is_inherited or "@RunWith" in tree.text(test.path)
        return [
            f"{cls}#{method}" if method.isidentifier() and not is_renamed else cls
            for cls, method in _methods(test)
        ]

    def arguments(self, selectors: Sequence[str]) -> list[str]:
        return [f"-Dtest={','.join(selectors)}"]

    def entire(self) -> Runner:
        return Maven(self.folder, self.program)


@dataclass(frozen=True)
class Gradle(Runner):
    task: str = "test"

    name = "gradle"

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        return [f"{cls}.{method}" for cls, method in _methods(test)]

    def arguments(self, selectors: Sequence[str]) -> list[str]:
        return [word for each in selectors for word in ("--tests", each)]

    def proof(self) -> Evidence:
        return evidence(reports=f"build/test-results/{self.task}/*.xml")


def _methods(test: Case) -> Iterator[tuple[str, str]]:
    """Each class that runs the test, and the method's name."""
    for name in test.names:
        cls, _, method = name.rpartition("#" if test.path.endswith(".java") else ".")
        yield cls, method


def runner_for(tree: Tree, path: str) -> Runner | LeftOut | None:
    folder = tree.nearest(path, "pom.xml", *_GRADLE_BUILDS, *_GRADLE_SETTINGS)
    if folder is None:
        return None
    has_only_gradles_wrapper = tree.has(folder, "gradlew") and not tree.has(folder, "mvnw")
    if tree.has(folder, "pom.xml") and not has_only_gradles_wrapper:
        return _maven(tree, path, folder)
    return _gradle(tree, path, folder)


def _maven(tree: Tree, path: str, module: str) -> Maven:
    """From the reactor's root, or the module would be tested against its siblings' last install."""
    root = module
    for outer in folders_around(module):
        listed = re.findall(r"<module>\s*(?:\./)?(.*?)/?\s*</module>", tree.text(outer, "pom.xml"))
        root = outer if relative(root, outer) in listed else root
    program = (*_wrapper(tree, path, root, "mvnw", "mvn"), "test")
    if root == module:
        return Maven(root, program)
    # The modules that it needs hold none of the named tests.
    lenient = ("-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false")
    return Maven(root, program, ("-pl", relative(module, root), "-am", *lenient))


def _gradle(tree: Tree, path: str, folder: str) -> Gradle | LeftOut:
    source_set = re.search(r"(?:^|/)src/(\w*[tT]est)/", path)
    task = source_set[1] if source_set else "test"
    if task in ("androidTest", "androidInstrumentedTest"):
        return LeftOut("for a device")
    if source_set:  # a project may be configured from its parent's file alone
        folder = path[: source_set.start()]
    if tree.has(folder, "src/main/AndroidManifest.xml"):
        task = "testDebugUnitTest"
    task = "jvmTest" if task == "commonTest" else task
    # Without the colon, the root's task would also run in each project below it.
    scope = ":" if any(tree.has(folder, name) for name in _GRADLE_SETTINGS) else ""
    clean = f"{scope}clean{task[0].upper()}{task[1:]}"  # a task that is up to date runs nothing
    program = (*_wrapper(tree, path, folder, "gradlew", "gradle"), clean, scope + task)
    return Gradle(folder, program, task=task)


def _wrapper(tree: Tree, path: str, folder: str, name: str, installed: str) -> tuple[str, ...]:
    holder = tree.nearest(path, name)
    return (installed,) if holder is None else tree.script(posixpath.join(holder, name), folder)
