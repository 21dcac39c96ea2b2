"""Parsing the versions of a file in a row, each from the tree of the one before."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Parser, Tree

_ANCHOR_LINES = 3


class Reparser:
    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._last: tuple[list[bytes], Tree] | None = None

    def tree(self, text: bytes) -> Tree:
        """Valid until the next call. How it recovers from an error depends on the tree before."""
        lines = text.splitlines(keepends=True)
        if self._last:
            _edit(self._last[1], self._last[0], lines)
            tree = self._parser.parse(text, self._last[1])
        else:
            tree = self._parser.parse(text)
        self._last = lines, tree
        return tree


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
