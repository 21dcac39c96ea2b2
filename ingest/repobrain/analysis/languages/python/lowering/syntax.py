"""Small questions about syntax nodes."""

from __future__ import annotations

import ast
import re
import warnings
from functools import cache
from sys import intern
from typing import Final

import tree_sitter
import tree_sitter_python
from tree_sitter import Node

from repobrain.analysis.languages.python.ir import Dotted
from repobrain.analysis.languages.python.mending import indented_in_brackets, mended
from repobrain.analysis.syntax import line_of, not_understood, parts_of

_DOTTED: Final = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
_QUOTED_WORDS: Final = re.compile(r"""["']([\w.]+)["']""")
_HOLE: Final = re.compile(r"%\(\w+\)\w|%\w|\{[^{}]*\}")
_ANY: Final = "\0"


@cache
def parser() -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))


def text_of(node: Node | None) -> str:
    return intern((node.text or b"").decode("utf-8", "replace")) if node else ""


def dotted(node: Node | None) -> Dotted:
    """`a.b.c` as its names; empty for any other expression."""
    if node is None or node.type not in ("identifier", "attribute", "dotted_name"):
        return ()
    text = text_of(node)
    return tuple(map(intern, text.split("."))) if _DOTTED.fullmatch(text) else ()


def quoted_words(node: Node | None) -> list[str]:
    return _QUOTED_WORDS.findall(text_of(node))


def string_content(node: Node) -> str:
    return "".join(text_of(part) for part in node.named_children[1:-1])


def name_pattern(node: Node, variables: dict[str, Node | None]) -> tuple[str, str | None]:
    """How a computed name starts and ends. The end is None if the start is the whole name."""
    prefix, *rest = _template(node, variables, 6).split(_ANY)
    return prefix, rest[-1] if rest else None


def _template(node: Node | None, variables: dict[str, Node | None], depth: int) -> str:
    if node is None or depth == 0:
        return _ANY
    kind, parts = node.type, parts_of(node)
    if kind == "string":
        return _HOLE.sub(_ANY, string_content(node))
    if kind == "identifier":
        return _template(variables.get(text_of(node)), variables, depth - 1)
    if kind == "binary_operator" and len(parts) == 2:
        left = _template(parts[0], variables, depth - 1)
        if text_of(node.child_by_field_name("operator")) == "%":
            return left if _ANY in left else _ANY
        return left + _template(parts[1], variables, depth - 1)
    if kind == "call" and text_of(parts[0]).endswith((".format", ".lower")):
        return _template(parts[0].child_by_field_name("object"), variables, depth - 1)
    return _ANY


def tree_of(text: str) -> tuple[Node, bytes]:
    """The root, and the text that its offsets refer to."""
    root = parser().parse(source := text.encode()).root_node
    if root.has_error and (other := mended(text)) != text:
        text, root = other, parser().parse(source := other.encode()).root_node
    if root.has_error:
        indented = parser().parse(padded := indented_in_brackets(text).encode()).root_node
        return (root, source) if indented.has_error else (indented, padded)
    return root, source


def problem_in(node: Node, text: str) -> str:
    """The first place that was not read. It is called an error only if Python finds one too."""
    if not node.has_error:
        return ""
    while (inner := next((child for child in node.children if child.has_error), None)) is not None:
        node = inner
    # tree-sitter rejects a little valid code, and may blame the whole file. Python knows better,
    # unless the file is for another version of it.
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError as error:
        first = 1 if "never closed" in error.msg else line_of(node) - 1
        if error.lineno and first <= error.lineno <= node.end_point[0] + 1:
            return f"syntax error on line {error.lineno}"
    except (ValueError, RecursionError, MemoryError):
        pass
    return not_understood(node)
