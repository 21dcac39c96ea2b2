"""TypeScript and JavaScript. See docs/typescript.md for what is read and how calls resolve."""

from __future__ import annotations

from collections.abc import Mapping

from repobrain.analysis.common import collector_paused
from repobrain.analysis.languages.typescript import files
from repobrain.model.code import Conventions, Link, ParsedFile, SourceUpdate, SymbolChange


class TypeScript:
    name = "TypeScript/JavaScript"
    extensions: tuple[str, ...] = files.EXTENSIONS
    version = 2
    conventions = Conventions(
        test_runner="npm test --",
        constructors=("constructor",),
        special=r"constructor|toString|toJSON|valueOf|then|\[Symbol\.\w+\]",
        incidental=("toString",),
        optional_arguments=files.UNTYPED,
    )

    def is_config(self, path: str) -> bool:
        return files.is_config(path)

    def is_test_file(self, path: str) -> bool:
        return files.is_test_file(path)

    def skip_reason(self, path: str, source: bytes) -> str:
        return files.skip_reason(path, source)

    def decode(self, source: bytes) -> str:
        return files.decode(source)

    def parse(self, path: str, source: bytes) -> ParsedFile:
        from repobrain.analysis.languages.typescript.parsing import parse

        with collector_paused():
            return parse(path, files.as_utf8(source))

    def changes(self, path: str, before: bytes, after: bytes) -> list[SymbolChange]:
        from repobrain.analysis.languages.typescript.versions import changes

        with collector_paused():
            return changes(path, before, after)

    def resolve(self, update: SourceUpdate) -> Mapping[str, list[Link]]:
        from repobrain.analysis.languages.typescript.resolver import resolve

        with collector_paused():
            return resolve(update)
