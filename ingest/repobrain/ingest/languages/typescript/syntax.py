"""Syntax trees from the tree-sitter grammars."""

from __future__ import annotations

import re
from functools import cache

from tree_sitter import Language, Node, Parser, Tree

MAX_DEPTH = 150  # of a walk; deeper code is not looked into, so that the stack cannot overflow

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
FUNCTION_DECLARATIONS = frozenset({"function_declaration", "generator_function_declaration"})
CLASS_DECLARATIONS = frozenset({"class_declaration", "abstract_class_declaration"})
FIELDS = frozenset({"public_field_definition", "field_definition"})
_WRAPPERS = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
)

_GENERIC_SIGNATURE = re.compile(rb"\n[ \t]+<(?=\n|const |[A-Z]\w*(?:,| extends| =|>\())")
_TYPE_STAR = re.compile(rb"export type(?= \*)")
_VARIANCE = re.compile(rb"(?:in out|in|out) (?=[A-Z]\w*(?:,|>| extends| =))")


def grammar_of(path: str) -> str:
    if path.endswith((".ts", ".mts", ".cts")):
        return "typescript"
    return "tsx" if path.endswith(".tsx") else "javascript"


@cache
def parser_for(grammar: str) -> Parser:
    if grammar == "javascript":
        import tree_sitter_javascript

        return Parser(Language(tree_sitter_javascript.language()))
    import tree_sitter_typescript as grammars

    language = grammars.language_tsx() if grammar == "tsx" else grammars.language_typescript()
    return Parser(Language(language))


def tree_of(grammar: str, source: bytes) -> Tree:
    """Its offsets are those of `source`, but its text may not be: slice `source` instead."""
    text = mended(grammar, source)
    tree = parser_for(grammar).parse(text)
    if tree.root_node.has_error:
        if grammar == "javascript":  # perhaps annotated for Flow
            other = parser_for("tsx").parse(source)
        else:
            second = _VARIANCE.sub(lambda found: b" " * len(found[0]), text)
            second = source if second == text else second
            other = tree if second == text else parser_for(grammar).parse(second)
        if not other.root_node.has_error:
            return other
    return tree


def mended(grammar: str, source: bytes) -> bytes:
    """The source, of the same length, with valid forms that the grammar lacks written otherwise."""
    if grammar == "javascript":
        return source
    text = bytearray(_TYPE_STAR.sub(b"export     ", source))
    # Without a semicolon, an overload's `<T>` is taken to continue the line before.
    for found in _GENERIC_SIGNATURE.finditer(source):
        before = _code_before(source, found.start())
        if before and not before.endswith((b"=>", *(bytes([c]) for c in b"{(,;=:|&?[<"))):
            text[found.start() + 1] = ord(";")
    return bytes(text)


def _code_before(source: bytes, end: int) -> bytes:
    """The last line of code before an offset."""
    while end > 0:
        start = source.rfind(b"\n", 0, end)
        line = source[start + 1 : end].partition(b"//")[0].strip()
        if line and not line.startswith((b"*", b"/*")):
            return line
        end = start
    return b""


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def first_part(node: Node | None) -> Node | None:
    found = parts(node)
    return found[0] if found else None


def unwrapped(node: Node | None) -> Node | None:
    """The expression inside any parentheses and type assertions."""
    while node is not None and node.type in _WRAPPERS:
        node = first_part(node)
    return node


def has_word(node: Node, word: str) -> bool:
    return any(child.type == word for child in node.children)


def text_of(source: bytes, node: Node | None) -> str:
    return source[node.start_byte : node.end_byte].decode("utf-8", "replace") if node else ""


def first_error(node: Node) -> Node:
    while not node.is_error and (inner := next((c for c in node.children if c.has_error), None)):
        node = inner
    return node
