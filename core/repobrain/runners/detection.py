"""Which runner a file of tests belongs to."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache

from repobrain.analysis.languages import language_of
from repobrain.runners import cargo, ctest, dotnet, go, jvm, php, python, ruby, scripts
from repobrain.runners.configured import FILE, TESTS, Configured, rules_of
from repobrain.runners.runner import LeftOut, Runner
from repobrain.runners.tree import Tree, is_within

_BY_LANGUAGE: dict[str, Callable[[Tree, str], Runner | LeftOut | None]] = {
    "Python": python.runner_for,
    "TypeScript/JavaScript": scripts.runner_for,
    "Go": go.runner_for,
    "Rust": cargo.runner_for,
    "Java": jvm.runner_for,
    "Kotlin": jvm.runner_for,
    "C#": dotnet.runner_for,
    "Ruby": ruby.runner_for,
    "PHP": php.runner_for,
    "C/C++": ctest.runner_for,
}
_ASIDE = re.compile(r"(?:^|/)_*(?:examples?|samples?|fixtures?|testdata)_*(?:/|$)")


def _detected(tree: Tree, path: str) -> Runner | LeftOut | None:
    language = language_of(path)
    detect = _BY_LANGUAGE.get(language.name if language else "")
    return tree.once(detect, path) if detect else None


class Runners:
    """Those of one checkout."""

    def __init__(self, tree: Tree, changed: Collection[str] = ()) -> None:
        self.tree, self._changed = tree, changed
        self.rules = rules_of(tree)
        self.of = cache(self._of)

    def _of(self, path: str) -> Runner | LeftOut | None:
        found = _detected(self.tree, path)
        rule = next((rule for rule in self.rules if rule.covers(path)), None)
        if rule is None:
            is_aside = isinstance(found, Runner) and self._is_aside(found.folder)
            return LeftOut("in the package of an example or a fixture") if is_aside else found
        if rule.skip:
            return LeftOut(f"skipped by {FILE}")
        if not isinstance(found, Runner):
            return Configured(rule.folder, rule.command, ran=rule.ran)
        # Tests are named from the rule's folder.
        detected = replace(found, folder=rule.folder, program=(), options=())
        if isinstance(detected, python.Unittest):
            detected = replace(detected, top=rule.folder)
        options = found.options if TESTS in rule.command and isinstance(found, go.Go) else ()
        return Configured(rule.folder, rule.command, options, detected, rule.ran)

    def _is_aside(self, folder: str) -> bool:
        """Such a package needs an install of its own, so it runs only for a change in it."""
        is_changed = any(is_within(path, folder) for path in self._changed)
        return bool(_ASIDE.search(folder)) and not is_changed
