"""Questions about tree-sitter's nodes that do not depend on the grammar."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Final

from tree_sitter import Language, Node, Query, QueryCursor

_LONGEST_SIGNATURE: Final = 300


def parts_of(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [c for c in node.named_children if not c.is_extra or c.is_error] if node else []


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def source_of(source: bytes, node: Node | None) -> str:
    """A tree of mended text has the offsets of `source`, so this is the code as it was written."""
    return source[node.start_byte : node.end_byte].decode("utf-8", "replace") if node else ""


def first_error(node: Node) -> Node:
    while not node.is_error and (inner := next((c for c in node.children if c.has_error), None)):
        node = inner
    return node


def not_understood(node: Node) -> str:
    """How to report an error of a grammar's, which may well be in valid code."""
    return f"syntax not understood on line {line_of(node)}"


def signature_of(source: bytes, node: Node, start: int, end: int) -> str:
    """A definition's text between those offsets, on one line and without comments."""
    header = source[start:end]
    if b"#" in header or b"/" in header:
        for comment in reversed(list(_comments(node, start, end))):
            header = header[: comment.start_byte - start] + header[comment.end_byte - start :]
    text = " ".join(header.decode("utf-8", "replace").split())
    return text.replace("( ", "(").replace(", )", ")").replace(" )", ")")[:_LONGEST_SIGNATURE]


def _comments(node: Node, start: int, end: int) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node.type.endswith("comment"):
            yield node
        waiting += [c for c in reversed(node.children) if c.start_byte < end and c.end_byte > start]


def matches(file: Path, grammar: Language, root: Node, lines: range) -> list[dict[str, list[Node]]]:
    """The captures of each match of a query file that touches these lines."""
    cursor = QueryCursor(_query(file, grammar))
    cursor.set_point_range((lines.start - 1, 0), (lines.stop - 1, 0))
    return [captures for _, captures in cursor.matches(root)]


@cache
def _query(file: Path, grammar: Language) -> Query:
    return Query(grammar, file.read_text("utf-8"))
