"""Shows the grammar the items inside `cfg_if!` and its kin, which it would take for mere tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node, Parser

_CONDITIONAL = re.compile(rb"(?:\w*::)*cfg_\w+!\s*\{")
_BRANCHING = re.compile(rb"(?:\w*::)*cfg_(?:if|select|match)!")
_AROUND_ITEMS = ("source_file", "mod_item", "impl_item", "declaration_list", "expression_statement")
_DEEPEST = 4


def mended(source: bytes, parser: Parser) -> bytes:
    for _ in range(_DEEPEST):
        has_one = b"cfg_" in source and _CONDITIONAL.search(source)
        macros = list(_conditionals(parser.parse(source).root_node, source)) if has_one else []
        if not macros:
            break
        text = bytearray(source)
        for macro in macros:
            start, end = macro.byte_range
            text[start:end] = re.sub(rb"[^\n]", b" ", source[start:end])
            for body in _bodies(macro, source):
                inside = slice(body.start_byte + 1, body.end_byte - 1)
                text[inside] = source[inside]
        source = bytes(text)
    return source


def _conditionals(root: Node, source: bytes) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type in _AROUND_ITEMS:
            waiting += node.named_children
        elif node.type == "macro_invocation" and _CONDITIONAL.match(source, node.start_byte):
            yield node


def _bodies(macro: Node, source: bytes) -> list[Node]:
    whole = macro.named_children[-1]
    if not _BRANCHING.match(source, macro.start_byte):
        return [whole]
    return [each for each in whole.named_children if source.startswith(b"{", each.start_byte)]
