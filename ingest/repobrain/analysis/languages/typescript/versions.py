"""What differs between two versions of a file, reusing the work done on the versions before."""

from __future__ import annotations

from functools import lru_cache

from tree_sitter import Tree

from repobrain.analysis.languages.typescript.mending import mended
from repobrain.analysis.languages.typescript.outline import Memo, outline
from repobrain.analysis.languages.typescript.syntax import grammar_of, parser_for, tree_of
from repobrain.analysis.outline import differences
from repobrain.analysis.reparsing import Reparser
from repobrain.model.code import Symbol, SymbolChange

_MOST_STATEMENTS = 20_000


def changes(path: str, before: bytes, after: bytes) -> list[SymbolChange]:
    reader = _reader(path)
    new = reader.symbols(after)  # history comes newest first
    return differences(reader.symbols(before), new)


class _VersionReader:
    def __init__(self, grammar: str) -> None:
        self.grammar = grammar
        self.memo: Memo = {}
        self.reparser = Reparser(parser_for(grammar))
        self.symbols = lru_cache(maxsize=4)(self._symbols)

    def _symbols(self, source: bytes) -> dict[str, Symbol]:
        if not source:
            return {}
        if len(self.memo) > _MOST_STATEMENTS:
            self.memo.clear()
        return {
            entry.key: Symbol(entry.kind, entry.key, entry.hash, entry.found.body_hash)
            for entry in outline(source, self._tree(source).root_node, self.memo)
        }

    def _tree(self, source: bytes) -> Tree:
        tree = self.reparser.tree(mended(self.grammar, source))
        # How the parser recovers from an error depends on the tree that it started from.
        return tree_of(self.grammar, source) if tree.root_node.has_error else tree


@lru_cache(maxsize=1)
def _reader(path: str) -> _VersionReader:
    return _VersionReader(grammar_of(path))
