"""Syntax trees from the tree-sitter grammars."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Final

from tree_sitter import Language, Node, Parser, Tree

from repobrain.analysis.embedded import COMPONENTS
from repobrain.analysis.languages.typescript.mending import (
    errors_in,
    mended,
    mended_at_errors,
    without_variance,
)
from repobrain.analysis.syntax import parts_of

MAX_DEPTH: Final = 150  # of a walk, so that the stack cannot overflow

FUNCTIONS: Final = frozenset({"arrow_function", "function_expression", "generator_function"})
FUNCTION_DECLARATIONS: Final = frozenset({"function_declaration", "generator_function_declaration"})
CLASS_DECLARATIONS: Final = frozenset({"class_declaration", "abstract_class_declaration"})
FIELDS: Final = frozenset({"public_field_definition", "field_definition"})
PARAMETER_MODIFIERS: Final = ("accessibility_modifier", "readonly", "override_modifier")
_BOUND_NAMES: Final = frozenset({"identifier", "shorthand_property_identifier_pattern"})
_WRAPPERS: Final = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
)

_MOST_MENDINGS: Final = 4  # one error can hide another


def grammar_of(path: str) -> str:
    if path.endswith((".ts", ".mts", ".cts", *COMPONENTS)):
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
            second = without_variance(text)
            second = source if second == text else second
            other = tree if second == text else parser_for(grammar).parse(second)
        if not other.root_node.has_error:
            return other
        return _with_fewer_errors(grammar, text, tree)
    return tree


def _with_fewer_errors(grammar: str, text: bytes, tree: Tree) -> Tree:
    best, fewest = tree, len(list(errors_in(tree.root_node)))
    for _ in range(_MOST_MENDINGS):
        before, text = text, mended_at_errors(text, tree.root_node)
        if text == before and (text := without_variance(text)) == before:
            break
        tree = parser_for(grammar).parse(text)
        if not tree.root_node.has_error:
            return tree
        if (errors := len(list(errors_in(tree.root_node)))) < fewest:
            best, fewest = tree, errors
    return best


def first_part(node: Node | None) -> Node | None:
    found = parts_of(node)
    return found[0] if found else None


def unwrapped(node: Node | None) -> Node | None:
    """The expression inside any parentheses and type assertions."""
    while node is not None and node.type in _WRAPPERS:
        node = first_part(node)
    return node


def bound_names(pattern: Node | None) -> Iterator[Node]:
    waiting = [pattern] if pattern else []
    while waiting:
        field = (node := waiting.pop()).child_by_field_name
        if node.type in _BOUND_NAMES:
            yield node
        elif one := field("left") or field("value"):
            waiting.append(one)
        else:
            waiting += reversed(node.named_children)


def has_word(node: Node, word: str) -> bool:
    return any(child.type == word for child in node.children)
