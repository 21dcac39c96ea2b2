"""Python. See docs/call-graph.md for how calls are resolved."""

from __future__ import annotations

from collections.abc import Mapping

from repobrain.analysis.common import collector_paused
from repobrain.analysis.languages.python import files
from repobrain.model.code import Conventions, Link, ParsedFile, SourceUpdate, SymbolChange


class Python:
    name = "Python"
    extensions: tuple[str, ...] = (".py", ".pyw")
    version = 11
    conventions = Conventions(
        test_runner="pytest",
        constructors=("__init__", "__new__"),
        special=r"__\w+__",
        incidental=("__repr__", "__str__", "__hash__"),
        loaded_for_tests=("conftest.py",),
        inherits_tests=True,
    )

    def is_config(self, path: str) -> bool:
        return False

    def is_test_file(self, path: str) -> bool:
        return files.is_test_file(path)

    def skip_reason(self, path: str, source: bytes) -> str:
        return files.skip_reason(source)

    def decode(self, source: bytes) -> str:
        return files.decode(source)

    def parse(self, path: str, source: bytes) -> ParsedFile:
        from repobrain.analysis.languages.python.parsing import parse

        with collector_paused():
            return parse(path, files.decode(source))

    def changes(self, path: str, before: bytes, after: bytes) -> list[SymbolChange]:
        from repobrain.analysis.languages.python.versions import changes

        return changes(before, after)

    def resolve(self, update: SourceUpdate) -> Mapping[str, list[Link]]:
        from repobrain.analysis.languages.python.resolver import resolve

        with collector_paused():
            return resolve(update)
