"""The base of a language that is described by query files and a few declarations.

The declarations are those of `Description`. Beside the subclass's module stand `outline.scm` (see
`walk.py`), and `calls.scm` and `references.scm` (see `references.py`). A language with a resolver
of its own overrides `facts` and `link`, and needs no `references.scm`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from repobrain.analysis.outlined.description import Description
from repobrain.model.code import Link, ParsedFile, SourceUpdate, SymbolChange

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

    from repobrain.analysis.outlined.entries import OutlineEntry


class OutlinedLanguage(Description):
    def facts(self, path: str, source: bytes, root: Node, entries: Sequence[OutlineEntry]) -> bytes:
        """What `link` needs of one file."""
        from repobrain.analysis.outlined.references import facts_of

        return facts_of(self, path, source, root, entries)

    def link(self, update: SourceUpdate) -> Mapping[str, list[Link]]:
        from repobrain.analysis.outlined.resolver import resolve

        return resolve(self, update)

    def tree(self, path: str, source: bytes) -> Tree:
        from repobrain.analysis.outlined.walk import tools_of

        return tools_of(self).parser.parse(self.mended(source))

    def read(self, path: str, source: bytes) -> ParsedFile:
        from repobrain.analysis.outlined.parsing import parse

        return parse(self, path, source, self.facts)

    def compare(self, path: str, before: bytes, after: bytes) -> list[SymbolChange]:
        from repobrain.analysis.outlined.parsing import changes

        return changes(self, path, before, after)
