"""Python's runners: pytest, unittest and Django's."""

from __future__ import annotations

import configparser
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path

from repobrain.model.ports import Json
from repobrain.runners.runner import Case, LeftOut, Runner, evidence
from repobrain.runners.tree import (
    Tree,
    folders_around,
    is_installed,
    program_at,
    relative,
    table,
)
from repobrain.system import environment

_MANIFESTS = (
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "pytest.ini",
    "pytest.toml",
    ".pytest.ini",
    "Pipfile",
    "manage.py",
)
_REQUIREMENTS = ("*requirements*.txt", "requirements/*.txt", "noxfile.py", *_MANIFESTS)
_INI_SECTIONS = {
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
_ENVIRONMENTS = (".venv", "venv", "env", ".env")
_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
_SETS_UP_DJANGO = re.compile(r"pytest[-_]django|django\.setup\(|settings\.configure\(")
_NEEDS_PYTEST = re.compile(r"^(?:import pytest|from pytest|(?:async )?def test)", re.MULTILINE)


@dataclass(frozen=True)
class Pytest(Runner):
    takes_ids: bool = True  # False under rules of collection other than the usual

    name = "pytest"
    evidence = evidence(
        r"(?:^|[=,] )(\d+) (?:passed|failed|xfailed|xpassed)\b(?=.* in [\d.]+ ?s)",
        r"\A(?![\s\S]* in [\d.]+ ?s)[\s\S]*?^[sxX]*\.[.sxX]*(?: +\[.*\])?$",  # -qq gives no summary
        failed=[r"^(?:=+ )?(\d+) failed\b.* in [\d.]+ ?s.*\s*\Z"],
    )
    stop_early = ("-x",)
    recorder = "pytest"

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        found = []
        for name in test.names:
            path, separator, inner = name.partition("::")
            # One id that pytest does not collect keeps it from running any.
            is_sure = self.takes_ids and "__test__" not in tree.text(path)
            found.append(self.file_selector(path) + (separator + inner if is_sure else ""))
        return found

    def file_selector(self, path: str) -> str:
        return relative(path, self.folder)


@dataclass(frozen=True)
class Unittest(Runner):
    top: str = ""  # the folder from which modules are named

    name = "unittest"
    evidence = evidence(
        r"^Ran (\d+) tests? in ",
        skipped=[r"^OK \(.*?skipped=(\d+)"],
        failed=[r"^FAILED \((?:failures|errors)="],
    )
    stop_early = ("--failfast",)
    recorder = "unittest"

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        ids = (name.split("::") for name in test.names)
        return [".".join([self.file_selector(path), *inner]) for path, *inner in ids]

    def file_selector(self, path: str) -> str:
        return relative(path, self.top).removesuffix(".py").replace("/", ".")

    def suite(self, paths: Sequence[str]) -> Sequence[str]:
        """Discovery passes over a folder without `__init__.py` in silence."""
        return [self.file_selector(path) for path in paths]


class Django(Unittest):
    name = "django"

    def suite(self, paths: Sequence[str]) -> Sequence[str]:
        return super().suite(paths) if "manage.py" in self.program else ()


def runner_for(tree: Tree, path: str) -> Runner | LeftOut:
    folder = tree.nearest(path, *_MANIFESTS) or ""
    configured = (f for f in folders_around(path) if tree.once(_pytest_settings, f) is not None)
    pytest_folder = next(configured, None)
    settings = tree.once(_pytest_settings, pytest_folder or "") or {}
    signs = tree.once(_requirements, folder) + tree.once(_requirements, "")
    conftests = [
        tree.text(f, "conftest.py") for f in folders_around(path) if tree.has(f, "conftest.py")
    ]
    has_django_plugin = "DJANGO_SETTINGS_MODULE" in settings or any(
        map(_SETS_UP_DJANGO.search, (signs, *conftests))
    )
    if not has_django_plugin and (django := _django(tree, path)):
        return django
    has_pytest = pytest_folder is not None or conftests or "pytest" in signs
    if not has_pytest and not _needs_pytest(tree.text(path)):
        return Unittest(folder, (*_python(tree, folder), "-m", "unittest"), top=folder)
    # A `manage.py` alone makes no package, and pytest's settings hold from where they are.
    if pytest_folder is not None and not any(tree.has(folder, n) for n in _MANIFESTS[:2]):
        folder = pytest_folder
    if pytest_folder == folder and not _is_in_testpaths(relative(path, folder), settings):
        return LeftOut("outside pytest's `testpaths`")
    return Pytest(
        folder,
        (*_python(tree, folder), "-m", "pytest"),
        # A part of the suite cannot reach the coverage that is asked of the whole.
        ("--no-cov",) if "--cov" in str(settings.get("addopts")) else (),
        takes_ids=settings.keys().isdisjoint({"python_classes", "python_functions"}),
    )


def _needs_pytest(source: str) -> bool:
    return bool(_NEEDS_PYTEST.search(source) or re.search(r"(?m)^class Test\w*:", source))


def _django(tree: Tree, path: str) -> Django | None:
    found = (tree.once(_django_in, folder) for folder in folders_around(path))
    return next(filter(None, found), None)


def _django_in(tree: Tree, folder: str) -> Django | None:
    if "django" in tree.text(folder, "manage.py").lower():
        return Django(folder, (*_python(tree, folder), "manage.py", "test"), top=folder)
    if "get_runner" in tree.text(folder, "runtests.py"):
        return Django(folder, (*_python(tree, folder), "runtests.py"), top=folder)
    return None


@lru_cache(maxsize=64)
def _requirements(tree: Tree, folder: str) -> str:
    return tree.texts(folder, *_REQUIREMENTS)


def _pytest_settings(tree: Tree, folder: str) -> Json | None:
    """None if no file of the folder configures pytest."""
    if tree.has(folder, "pytest.toml"):
        return table(tree.toml(folder, "pytest.toml"), "pytest")
    for name, section in _INI_SECTIONS.items():
        if tree.has(folder, name) and f"[{section}]" in (text := tree.text(folder, name)):
            parser = configparser.RawConfigParser(strict=False)
            parser.optionxform = str  # type: ignore[method-assign, assignment]
            with suppress(configparser.Error):
                parser.read_string(text)
                return dict(parser.items(section))
    if tree.has(folder, "pyproject.toml") and "[tool.pytest" in tree.text(folder, "pyproject.toml"):
        return _settings_in_pyproject(tree, folder)
    return {} if tree.has(folder, "pytest.ini") else None


@lru_cache(maxsize=64)
def _settings_in_pyproject(tree: Tree, folder: str) -> Json:
    settings = table(tree.toml(folder, "pyproject.toml"), "tool", "pytest")
    return table(settings, "ini_options") or settings


def _is_in_testpaths(path: str, settings: Json) -> bool:
    given = settings.get("testpaths") or ["."]
    roots = [
        posixpath.normpath(str(r))
        for r in (given if isinstance(given, list) else str(given).split())
    ]
    patterns = [pattern for root in roots for pattern in (root, root.replace("**/", ""))]
    return any(p == "." or fnmatch(path, p) or fnmatch(path, f"{p}/*") for p in patterns)


def _python(tree: Tree, folder: str) -> tuple[str, ...]:
    """The package's interpreter: in its own environment, the active one, or its manager's."""
    active = environment.current().get("VIRTUAL_ENV", "")
    around = list(folders_around(posixpath.join(folder, "-")))
    for outer in around:
        # Of several environments of one package, the user has chosen one.
        if active and Path(active).parent == tree.root / outer:
            return (f"{active}/bin/python",)
        for name in _ENVIRONMENTS:
            if tree.has(outer, name) and tree.has(outer, name, "pyvenv.cfg"):
                return (program_at(posixpath.join(outer, name, "bin/python"), folder),)
    if active:
        return (f"{active}/bin/python",)
    for outer in around:
        for lock, manager in _MANAGERS.items():
            if tree.has(outer, lock) and is_installed(manager):
                return (manager, "run", "python")
    return ("python" if is_installed("python") else "python3",)
