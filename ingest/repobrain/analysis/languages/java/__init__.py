"""Java."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.model.code import Conventions, Link, SourceUpdate

if TYPE_CHECKING:
    from tree_sitter import Node

    from repobrain.analysis.outlined.entries import OutlineEntry

_TEST = re.compile(rb"@(?:\w+\.)*(?:(?:Parameterized|Repeated)?Test|TestFactory|TestTemplate)\b")


class Java(OutlinedLanguage):
    name = "Java"
    extensions: tuple[str, ...] = (".java",)
    version = 3
    conventions = Conventions(
        test_runner="mvn test -Dsurefire.failIfNoSpecifiedTests=false",
        test_arguments=lambda ids: [f"-Dtest={','.join(ids)}"],
        inherits_tests=True,
        inherited_id=lambda method: method.spelled("$", "#"),
        constructors=("constructor",),
        special="constructor|main|toString|equals|hashCode|compareTo|iterator|close",
        initialises_lazily=True,
        incidental=("toString", "equals", "hashCode"),
    )
    grammar = "tree_sitter_java:language"
    strings = ("string_literal", "character_literal")
    comments = ("line_comment", "block_comment")
    test_files = r"(?:^|/)src/(?:\w*[tT]est\w*|it)/|^(?!.*src/main/)(?:.*/)?(?:java)?tests?/"
    generated_files = r"(?:^|/)generated-(?:test-)?sources/"

    def test_id(self, path: str, entry: OutlineEntry) -> str:
        is_by_name = entry.name.startswith("test") and b"public void" in entry.header  # JUnit 3
        if not _TEST.search(entry.header) and not (is_by_name and self.is_test_file(path)):
            return ""
        cls = entry.scope.local.replace(".", "$")
        return f"{entry.scope.package}.{cls}#{entry.name}".lstrip(".")

    def facts(self, path: str, source: bytes, root: Node, entries: Sequence[OutlineEntry]) -> bytes:
        from repobrain.analysis.languages.java.lowering import JavaLowering

        tests = {e.key for e in entries if e.kind == "function" and self.test_id(path, e)}
        return JavaLowering(path, source, entries, tests).facts(root)

    def link(self, update: SourceUpdate) -> Mapping[str, list[Link]]:
        from repobrain.analysis.evaluator.resolver import resolve
        from repobrain.analysis.languages.java.library import DIALECT

        return resolve(DIALECT, update)
