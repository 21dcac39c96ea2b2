"""PHP's runners: PHPUnit and Pest."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from repobrain.runners.runner import Case, Runner, evidence
from repobrain.runners.tree import Tree, is_installed, program_at, relative, table

_CONFIGS = ("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")


class PHPUnit(Runner):
    name = "phpunit"
    evidence = evidence(
        r"^OK \((\d+) tests?",
        r"^Tests: (\d+), ",
        skipped=[r"^Tests: \d+, .*?Skipped: (\d+)"],
        failed=[r"^(?:FAILURES|ERRORS)!"],
    )
    stop_early = ("--stop-on-failure",)
    room = 8000  # PCRE refuses a longer pattern

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        """A trait's or an abstract class's test runs under the name of any class."""
        name = test.local.rpartition(".")[2]
        is_shared = test.is_inherited or not test.path.endswith("Test.php")
        return [f"::{name}"] if is_shared else test.names

    def arguments(self, selectors: Sequence[str]) -> list[str]:
        return ["--filter", f"/(?:{'|'.join(selectors)})\\b/"]


class Pest(Runner):
    name = "pest"
    evidence = evidence(r"^ *Tests: .*?(\d+) passed", failed=[r"^ *Tests: .*?(\d+) failed"])
    stop_early = ("--stop-on-failure",)

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        return () if test.is_inherited else super().selectors(tree, test)


def runner_for(tree: Tree, path: str) -> Runner:
    folder = tree.nearest(path, "composer.json", *_CONFIGS) or ""
    manifest = tree.json(tree.nearest(path, "composer.json") or "", "composer.json")
    is_pest = "pestphp/pest" in table(manifest, "require-dev")
    name = "pest" if is_pest else "phpunit"
    binary = f"{table(manifest, 'config').get('bin-dir', 'vendor/bin')}/{name}"
    holder = tree.nearest(path, binary)
    if holder is None and is_installed(name):
        program = name
    else:
        program = program_at(posixpath.join(folder if holder is None else holder, binary), folder)
    if is_pest:
        return Pest(folder, (program,))
    if any(tree.has(folder, config) for config in _CONFIGS):
        return PHPUnit(folder, (program,))
    return PHPUnit(folder, (program,), (relative(path, folder).partition("/")[0],))
