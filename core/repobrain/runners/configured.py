"""The commands that a project gives in `.repobrain.toml`."""

from __future__ import annotations

import posixpath
import re
import shlex
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from typing import NamedTuple

from repobrain.model.errors import RepoBrainError
from repobrain.model.ports import Json
from repobrain.model.results.testing import Evidence
from repobrain.runners.runner import Case, Runner, evidence
from repobrain.runners.tree import Tree, is_within

FILE = ".repobrain.toml"
TESTS = "{tests}"
_TYPES = {"folder": str, "paths": list, "command": str | list, "ran": str, "skip": bool}


class Rule(NamedTuple):
    """One `[[test]]` table."""

    folder: str
    paths: Sequence[str]
    command: tuple[str, ...]
    ran: str
    skip: bool

    def covers(self, path: str) -> bool:
        if not self.paths:
            return is_within(path, self.folder)
        return any(is_within(path, each.rstrip("/")) or fnmatch(path, each) for each in self.paths)


@dataclass(frozen=True)
class Configured(Runner):
    """A rule's command. The runner that was detected says how tests are named and counted."""

    detected: Runner | None = None
    ran: str = ""

    name = "configured"

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        if TESTS not in self.program:
            return ()
        return (
            self.detected.selectors(tree, test) if self.detected else super().selectors(tree, test)
        )

    def file_selector(self, path: str) -> str:
        return self.detected.file_selector(path) if self.detected and TESTS in self.program else ""

    def arguments(self, selectors: Sequence[str]) -> list[str]:
        return self.detected.arguments(selectors) if self.detected else list(selectors)

    def suite(self, paths: Sequence[str]) -> Sequence[str]:
        return self.detected.suite(paths) if self.detected and TESTS in self.program else ()

    def suite_arguments(self) -> list[str]:
        return self.detected.suite_arguments() if self.detected and TESTS in self.program else []

    def proof(self) -> Evidence:
        return (
            self.detected.proof()
            if self.detected and not self.ran
            else evidence(*filter(None, [self.ran]))
        )


def rules_of(tree: Tree) -> list[Rule]:
    try:
        tables = tomllib.loads(tree.text(FILE)).get("test", [])
        return [_rule(tree, each) for each in (tables if isinstance(tables, list) else [tables])]
    except (ValueError, re.error) as error:
        example = 'A rule is a [[test]] table, such as one with command = "pytest {tests}".'
        raise RepoBrainError(f"{FILE} cannot be used: {error}.", example) from error


def _rule(tree: Tree, given: Json) -> Rule:
    if not isinstance(given, dict):
        raise ValueError("`test` is no table")
    for key, value in given.items():
        if key not in _TYPES:
            raise ValueError(f"`{key}` is none of {', '.join(_TYPES)}")
        items = value if isinstance(value, list) else []
        if not isinstance(value, _TYPES[key]) or not all(isinstance(item, str) for item in items):
            raise ValueError(f"`{key}` cannot be {value!r}")
    folder = posixpath.normpath(given.get("folder", "."))
    place = (tree.root / folder).resolve()
    if not place.is_dir() or not place.is_relative_to(tree.root):
        raise ValueError(f"{folder} is no folder of the checkout")
    command = given.get("command", [])
    words = shlex.split(command) if isinstance(command, str) else command
    if not words and not given.get("skip"):
        raise ValueError("a rule needs `command`, or `skip = true`")
    if any(word in ("&&", "||", "|", ";") or (TESTS in word and word != TESTS) for word in words):
        raise ValueError(f"no shell runs `command`, and {TESTS} must be a word of its own")
    re.compile(given.get("ran", ""))
    return Rule(
        folder="" if folder == "." else folder,
        paths=given.get("paths", []),
        command=tuple(words),
        ran=given.get("ran", ""),
        skip=given.get("skip", False),
    )
