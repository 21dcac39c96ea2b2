"""Go."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.model.code import Conventions, Link, SourceUpdate

if TYPE_CHECKING:
    from tree_sitter import Node

    from repobrain.analysis.outlined.entries import OutlineEntry

_NEW_OF_A_VALUE = re.compile(
    rb"new\((?!\s*(?:func|struct|interface|chan|map)\b)"
    rb"(?=\s*(?:[\"'`\d&!+^-]|[\w.*\[\]]+\s*[-({+*/%<>=!|&]|\w+\.\w+\.|[\w.]+\[[\d\"]))"
)
_TEST = re.compile(r"(?:Test|Fuzz|Example)(?![a-z])")


def _test_arguments(ids: Sequence[str]) -> list[str]:
    """Only the last -run counts."""
    packages, _, patterns = zip(*(each.partition(" -run ") for each in ids), strict=True)
    return [*dict.fromkeys(packages), "-run", "|".join(dict.fromkeys(patterns))]


class Go(OutlinedLanguage):
    name = "Go"
    extensions: tuple[str, ...] = (".go",)
    version = 3
    conventions = Conventions(
        test_runner="go test",
        test_arguments=_test_arguments,
        special="init|main|TestMain|String|Error|Unwrap|ServeHTTP|(?:Unm|M)arshal[A-Z]+\\w*",
        called_unseen=r"[A-Z]\w*",
        incidental=("String", "Error"),
    )
    grammar = "tree_sitter_go:language"
    strings = ("interpreted_string_literal", "raw_string_literal", "rune_literal")
    layout = rb"[,;](?=[)\]}])"
    test_files = r"_test\.go$|(?:^|/)testdata/"

    def is_config(self, path: str) -> bool:
        return path.rpartition("/")[2] == "go.mod"

    def mended(self, source: bytes) -> bytes:
        # Since Go 1.26 `new` also takes a value, which the grammar only allows other functions.
        return _NEW_OF_A_VALUE.sub(b"neu(", source) if b"new(" in source else source

    def facts(self, path: str, source: bytes, root: Node, entries: Sequence[OutlineEntry]) -> bytes:
        from repobrain.analysis.languages.go.routes import GoRouteLowering

        return GoRouteLowering(path, source, entries).facts(root)

    def link(self, update: SourceUpdate) -> Mapping[str, list[Link]]:
        from repobrain.analysis.evaluator.resolver import Dialect, resolve
        from repobrain.analysis.languages.go.evaluation import GoEvaluator
        from repobrain.analysis.languages.go.linking import GoLinker
        from repobrain.analysis.languages.go.modules import GoModules

        return resolve(Dialect("go_", GoModules, GoEvaluator, GoLinker.routes_of, GoLinker), update)

    def module_of(self, path: str) -> str:
        return ".".join(path.split("/")[:-2])

    def test_id(self, path: str, entry: OutlineEntry) -> str:
        if not path.endswith("_test.go") or not _TEST.match(entry.name) or entry.name == "TestMain":
            return ""
        package = f"./{path}".rpartition("/")[0]
        # A method of a suite runs as a subtest.
        return f"{package} -run {'/' if entry.owner else ''}^{entry.name}$"
