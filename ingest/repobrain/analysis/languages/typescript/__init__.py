"""TypeScript and JavaScript. See docs/typescript.md for what is read and how calls resolve."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from repobrain.analysis.language import TreeLanguage
from repobrain.analysis.languages.typescript import files
from repobrain.model.code import Conventions, Link, ParsedFile, SourceUpdate, SymbolChange

if TYPE_CHECKING:
    from tree_sitter import Tree


class TypeScript(TreeLanguage):
    name = "TypeScript/JavaScript"
    extensions: tuple[str, ...] = files.EXTENSIONS
    version = 5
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

    def not_written_by_hand(self, path: str, source: bytes) -> str:
        return files.not_written_by_hand(path, source)

    def tree(self, path: str, source: bytes) -> Tree:
        from repobrain.analysis.languages.typescript.syntax import grammar_of, tree_of

        return tree_of(grammar_of(path), source)

    def read(self, path: str, source: bytes) -> ParsedFile:
        from repobrain.analysis.languages.typescript.parsing import parse

        return parse(path, source, self.tree(path, source).root_node)

    def compare(self, path: str, before: bytes, after: bytes) -> list[SymbolChange]:
        from repobrain.analysis.languages.typescript.versions import changes

        return changes(path, before, after)

    def link(self, update: SourceUpdate) -> Mapping[str, list[Link]]:
        from repobrain.analysis.evaluator.resolver import Dialect, resolve
        from repobrain.analysis.languages.typescript.modules import ScriptModules
        from repobrain.analysis.languages.typescript.routes import routes_of
        from repobrain.analysis.languages.typescript.standard import ScriptEvaluator

        return resolve(Dialect("typescript_", ScriptModules, ScriptEvaluator, routes_of), update)
