"""C#."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.model.code import Conventions, Link, SourceUpdate

if TYPE_CHECKING:
    from tree_sitter import Node

    from repobrain.analysis.outlined.entries import OutlineEntry

_TEST = re.compile(
    rb"[\[,]\s*(?:\w+\.)*(?:\w*Fact|\w*Theory|Test|TestCase(?:Source)?|(?:Data)?TestMethod)\s*[\](,]"
)


class CSharp(OutlinedLanguage):
    name = "C#"
    extensions: tuple[str, ...] = (".cs",)
    version = 3
    conventions = Conventions(
        test_runner="dotnet test --filter",
        test_arguments=lambda ids: ["|".join(ids)],
        inherits_tests=True,
        inherited_id=lambda method: method.spelled("+", "."),
        constructors=("constructor",),
        special="constructor|Main|ToString|Equals|GetHashCode|GetEnumerator|Dispose|operator.*",
        initialises_lazily=True,
        incidental=("ToString", "Equals", "GetHashCode"),
    )
    grammar = "tree_sitter_c_sharp:language"
    strings = (
        "string_literal",
        "verbatim_string_literal",
        "raw_string_literal",
        "interpolated_string_expression",
        "character_literal",
    )
    comments = ("comment", "documentation_comment")
    test_files = r"(?:^|[/.])(?:tests?|\w*Tests?|Specs)/"
    generated_files = r"(?i)\.(?:g|g\.i|designer|generated)\.cs$|(?:^|/)obj/"

    def test_id(self, path: str, entry: OutlineEntry) -> str:
        if not _TEST.search(entry.header):
            return ""
        cls = entry.scope.local.replace(".", "+")
        return f"{entry.scope.package}.{cls}.{entry.name}".lstrip(".")

    def is_config(self, path: str) -> bool:
        return path.endswith(".csproj")

    def facts(self, path: str, source: bytes, root: Node, entries: Sequence[OutlineEntry]) -> bytes:
        from repobrain.analysis.languages.csharp.lowering import CSharpLowering

        tests = {e.key for e in entries if e.kind == "function" and self.test_id(path, e)}
        return CSharpLowering(path, source, entries, tests).facts(root)

    def link(self, update: SourceUpdate) -> Mapping[str, list[Link]]:
        from repobrain.analysis.evaluator.resolver import resolve
        from repobrain.analysis.languages.csharp.library import DIALECT

        return resolve(DIALECT, update)
