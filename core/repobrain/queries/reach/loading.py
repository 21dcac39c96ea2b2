"""What loads a file: its importers, and what a package, a framework or a test runner adds."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from repobrain.model.ids import SymbolId, file_id, path_of, symbol_id
from repobrain.queries.files import text_in
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reader import Reader, Step
from repobrain.queries.snapshot import derived

_PACKAGE_FILE = "__init__.py"
_PYTHON = (".py",)
_SCRIPTS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
# The names of the files that configure a test run, and the extensions of the tests in that run.
_TEST_CONFIGS = {
    re.compile(r"\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini"): _PYTHON,
    re.compile(r"(manage|run_?tests|conftest)\.py"): _PYTHON,
    re.compile(r"(jest|vitest?|playwright)[\w.-]*\.(config\.\w+|json)|package\.json"): _SCRIPTS,
}
_ANY_TEST_CONFIG = re.compile("|".join(names.pattern for names in _TEST_CONFIGS))
# Where one of them names modules that are loaded before every test.
_NAMES_SETUP = re.compile(
    r"(?:SETTINGS_MODULE|--ds|--settings|pytest_plugins|setupFiles\w*|globalSetup)"
    r"""["'\]]*[ =:,]+\s*(\[[^\]]*\]|["']?[\w./<>-]+)"""
)
# What Django loads of each application that its settings name.
_LOADED_WITH_SETTINGS = re.compile(r"(.+)/(?:models|admin|apps|models/__init__)\.py")


def _starting_with(prefix: str, ordered: Sequence[str]) -> Sequence[str]:
    return ordered[bisect_left(ordered, prefix) : bisect_left(ordered, f"{prefix}\U0010ffff")]


class Loading:
    def __init__(self, calls: CallGraph) -> None:
        self._calls = calls
        layout = _layout(calls.reader)
        if layout.files is not calls.files() or layout.tests is not calls.tests():
            layout = _Layout(calls)  # another revision is laid over the graph
        self._paths, self._configs, self._tests = layout.paths, layout.configs, layout.tests_by_path

    @property
    def tests_by_path(self) -> Mapping[str, Sequence[str]]:
        return self._tests

    def loaders(self, files: Collection[str]) -> list[Step]:
        """The steps into these files from the files that load them."""
        groups = self._calls.users(files).values()
        found = [step for steps in groups for step in steps if step.type == "IMPORTS"]
        for file in files:
            loaders = map(file_id, self._unspoken_loaders(path_of(file)))
            found += (Step(loader, "MAY_CALL", file, "module") for loader in loaders)
        return found

    def is_shared(self, file: str) -> bool:
        """Whether a file of test code serves other files' tests."""
        return path_of(file) not in self._tests

    def tests_in(self, node_id: str) -> Sequence[str]:
        """Those of a file or a class."""
        _, path, key = SymbolId.parse(node_id)
        tests = self._tests.get(path, ())
        if not key:
            return tests
        return _starting_with(symbol_id("function", path, f"{key}."), tests)

    def tests_set_up_by(self, path: str) -> list[str]:
        """The whole suite for a module that its configuration names, such as its settings."""
        return [test for file in self._set_up.get(path, ()) for test in self._tests[file]]

    def definitions_in(self, files: Collection[str]) -> Iterator[Step]:
        """From each definition to its file, without which it does not exist."""
        query = "MATCH (n)-[:DEFINES]->(s) WHERE NOT s.test RETURN n.id AS file, s.id AS id"
        for row in self._calls.reader.around(files, query):
            yield Step(row["id"], "MAY_CALL", row["file"], "module")

    def _unspoken_loaders(self, path: str) -> Iterator[str]:
        folder, _, name = path.rpartition("/")
        if name == _PACKAGE_FILE and folder:
            yield from (p for p in _starting_with(f"{folder}/", self._paths) if p.endswith(_PYTHON))
        if name in self._calls.reader.conventions_of(path).loaded_for_tests:
            yield from self._test_files(folder, (posixpath.splitext(name)[1],))
        yield from self._set_up.get(path, ()) or self._configured_by(path)
        if part := _LOADED_WITH_SETTINGS.fullmatch(path):
            application = part[1].rpartition("/")[2]
            named = re.compile(rf"""["'][\w.]*\b{re.escape(application)}["'.]""")
            yield from (p for p in self._set_up if named.search(self._text(p)))

    def _configured_by(self, path: str) -> list[str]:
        """The files of tests whose run this file configures."""
        folder, _, name = path.rpartition("/")
        if not _ANY_TEST_CONFIG.fullmatch(name):
            return []
        kinds = (kind for names, kind in _TEST_CONFIGS.items() if names.fullmatch(name))
        return [file for kind in kinds for file in self._test_files(folder, kind)]

    @cached_property
    def _set_up(self) -> dict[str, list[str]]:
        """For each module that a test configuration names, the files of tests that it serves."""
        found: dict[str, list[str]] = {}
        for config in self._configs:
            if not (tests := self._configured_by(config)):
                continue
            for names in _NAMES_SETUP.findall(self._text(config)):
                for name in re.findall(r"[\w.][\w./-]*", names.replace("<rootDir>", ".")):
                    for path in self._modules(posixpath.dirname(config), name):
                        found[path] = sorted({*found.get(path, ()), *tests})
        # Settings are often split, as in `from .base import *`.
        for path, tests in list(found.items()):
            for name in re.findall(r"(?m)^\s*from \.*([\w.]+) import \*", self._text(path)):
                for part in self._modules(posixpath.dirname(path), name):
                    found.setdefault(part, tests)
        return found

    def _modules(self, folder: str, name: str) -> list[str]:
        """The files that a relative path or a dotted name may mean."""
        relative, dotted = posixpath.normpath(posixpath.join(folder, name)), name.replace(".", "/")
        exact = {relative, *(relative + extension for extension in (*_PYTHON, *_SCRIPTS))}
        endings = (f"/{dotted}.py", f"/{dotted}/{_PACKAGE_FILE}")
        return sorted(path for path in exact if file_id(path) in self._calls.files()) or [
            path for path in self._paths if dotted in path and f"/{path}".endswith(endings)
        ]

    def _text(self, path: str) -> str:
        return text_in(self._calls.reader, path)

    def _test_files(self, folder: str, extensions: tuple[str, ...]) -> list[str]:
        prefix = f"{folder}/" if folder else ""
        return [p for p in self._tests if p.startswith(prefix) and p.endswith(extensions)]


class _Layout:
    """The files and the tests, arranged for lookup."""

    def __init__(self, calls: CallGraph) -> None:
        self.files, self.tests = calls.files(), calls.tests()
        self.paths = sorted(map(path_of, self.files))
        self.configs = [p for p in self.paths if _ANY_TEST_CONFIG.fullmatch(p.rpartition("/")[2])]
        self.tests_by_path: dict[str, list[str]] = {}
        for test in sorted(self.tests):
            self.tests_by_path.setdefault(path_of(test), []).append(test)


@derived
def _layout(reader: Reader, earlier: _Layout | None) -> _Layout:
    calls = CallGraph(reader)
    if earlier and earlier.files is calls.files() and earlier.tests is calls.tests():
        return earlier
    return _Layout(calls)
