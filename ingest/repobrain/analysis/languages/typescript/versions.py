"""What differs between two versions of a file, reusing the work done on the versions before."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Tree

from repobrain.analysis.languages.typescript.mending import mended
from repobrain.analysis.languages.typescript.outline import Memo, outline
from repobrain.analysis.languages.typescript.syntax import grammar_of, parser_for, tree_of
from repobrain.analysis.outline import differences
from repobrain.model.code import Symbol, SymbolChange

_MOST_STATEMENTS = 20_000
_ANCHOR_LINES = 3


def changes(path: str, before: bytes, after: bytes) -> list[SymbolChange]:
    reader = _reader(path)
    new = reader.symbols(after)  # history comes newest first
    return differences(reader.symbols(before), new)


class _Reader:
    def __init__(self, grammar: str) -> None:
        self.grammar = grammar
        self.memo: Memo = {}
        self.last: tuple[list[bytes], Tree] | None = None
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
        text, parser = mended(self.grammar, source), parser_for(self.grammar)
        lines = text.splitlines(keepends=True)
        if self.last:
            _edit(self.last[1], self.last[0], lines)
            tree = parser.parse(text, self.last[1])
        else:
            tree = parser.parse(text)
        self.last = lines, tree
        # How the parser recovers from an error depends on the tree that it started from.
        return tree_of(self.grammar, source) if tree.root_node.has_error else tree


@lru_cache(maxsize=1)
def _reader(path: str) -> _Reader:
    return _Reader(grammar_of(path))


def _edit(tree: Tree, old: list[bytes], new: list[bytes]) -> None:
    offset = row = 0
    for start, removed, added in _hunks(old, new):
        offset += sum(map(len, new[row:start]))
        row = start
        ends = [offset + sum(map(len, lines)) for lines in (removed, added)]
        points = [_end_point(row, lines) for lines in (removed, added)]
        tree.edit(offset, ends[0], ends[1], (row, 0), points[0], points[1])


def _end_point(row: int, lines: list[bytes]) -> tuple[int, int]:
    if lines and not lines[-1].endswith(b"\n"):
        return row + len(lines) - 1, len(lines[-1])
    return row + len(lines), 0


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[tuple[int, list[bytes], list[bytes]]]:
    """Each hunk's row in `new`, and its lines in both. Quick rather than smallest."""
    i = j = 0
    while True:
        for ours, theirs in zip(old[i:], new[j:], strict=False):
            if ours != theirs:
                break
            i += 1
            j += 1
        if i == len(old) and j == len(new):
            return
        next_i, next_j = _next_match(old, new, i, j)
        yield j, old[i:next_i], new[j:next_j]
        i, j = next_i, next_j


def _next_match(old: list[bytes], new: list[bytes], i: int, j: int) -> tuple[int, int]:
    in_old: dict[tuple[bytes, ...], int] = {}
    in_new: dict[tuple[bytes, ...], int] = {}
    for step in range(max(len(old) - i, len(new) - j)):
        ours = tuple(old[i + step : i + step + _ANCHOR_LINES])
        theirs = tuple(new[j + step : j + step + _ANCHOR_LINES])
        in_old.setdefault(ours, i + step)
        in_new.setdefault(theirs, j + step)
        for anchor in (ours, theirs):
            if anchor and anchor in in_old and anchor in in_new:
                return in_old[anchor], in_new[anchor]
    return len(old), len(new)
