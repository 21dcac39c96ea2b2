"""Rust."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.model.code import Conventions, Link, SourceUpdate

if TYPE_CHECKING:
    from tree_sitter import Node

    from repobrain.analysis.outlined.entries import OutlineEntry

_TEST = re.compile(rb"#\[\s*(?:\w+::)*(?:test|rstest|test_case|quickcheck|\w+_test)\b")
_CRATE_ROOTS = ("src", "tests", "benches", "examples")


class Rust(OutlinedLanguage):
    name = "Rust"
    extensions: tuple[str, ...] = (".rs",)
    version = 3
    conventions = Conventions(
        test_runner="cargo test --workspace --",
        special="main|fmt|drop|deref(?:_mut)?|eq|partial_cmp|cmp|hash|index(?:_mut)?|from|next",
        incidental=("fmt", "drop", "eq", "hash"),
    )
    grammar = "tree_sitter_rust:language"
    strings = ("string_literal", "raw_string_literal", "char_literal")
    comments = ("line_comment", "block_comment")
    attributes = ("attribute_item",)
    layout = rb",(?=[)\]}>{])|(?<=}),"
    test_files = r"(?:^|/)(?:tests|benches)/|(?:^|[/_])tests?\.rs$"
    test_code = rb"#\[\s*cfg\((?:all\()?test\b|" + _TEST.pattern

    def is_config(self, path: str) -> bool:
        return path.rpartition("/")[2] == "Cargo.toml"

    def mended(self, source: bytes) -> bytes:
        from repobrain.analysis.languages.rust.mending import mended
        from repobrain.analysis.outlined.walk import tools_of

        return mended(source, tools_of(self).parser)

    def facts(self, path: str, source: bytes, root: Node, entries: Sequence[OutlineEntry]) -> bytes:
        from repobrain.analysis.languages.rust.routes import RustRouteLowering

        return RustRouteLowering(path, source, entries, self.load_grammar()).facts(root)

    def link(self, update: SourceUpdate) -> Mapping[str, list[Link]]:
        from repobrain.analysis.evaluator.resolver import Dialect, resolve
        from repobrain.analysis.languages.rust.linking import RustLinker
        from repobrain.analysis.languages.rust.modules import RustModules
        from repobrain.analysis.languages.rust.standard import RustEvaluator

        return resolve(
            Dialect("rust_", RustModules, RustEvaluator, RustLinker.routes_of, RustLinker), update
        )

    def module_of(self, path: str) -> str:
        crate, _, modules = _place(path)
        return ".".join(filter(None, (crate.replace("-", "_"), *modules)))

    def test_id(self, path: str, entry: OutlineEntry) -> str:
        if not _TEST.search(entry.header):
            return ""
        _, root, modules = _place(path)
        # Each file or folder in tests/ and in src/bin/ is a crate of its own.
        own = modules[2:] if modules[:1] == ["bin"] else modules[root != "src" :]
        return "::".join([*own, *entry.local.split(".")])


def _place(path: str) -> tuple[str, str, list[str]]:
    """By Cargo's usual layout: the package's folder, the folder in it, and the modules in that."""
    parts = path.removesuffix(".rs").split("/")
    roots = [at for root in _CRATE_ROOTS for at, part in enumerate(parts[:-1]) if part == root]
    at = roots[0] if roots else len(parts) - 2
    modules = parts[at + 1 : -1 if parts[-1] in ("mod", "lib", "main") else None]
    return parts[at - 1] if at > 0 else "", parts[at] if roots else "src", modules
