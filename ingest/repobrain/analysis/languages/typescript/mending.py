"""Valid forms that the grammars lack, rewritten at the same length into forms that they have."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

_GENERIC_SIGNATURE = re.compile(rb"\n[ \t]+<(?=\n|const |[A-Z]\w*(?:,| extends| =|>\())")
_LOWER_CASE_SIGNATURE = re.compile(rb"\n[ \t]+<(?=[a-z_]\w*(?:,| extends | = |>\(\w*[:)]))")
_TYPE_STAR = re.compile(rb"export type(?= \*)")
_VARIANCE = re.compile(rb"(?:in out|in|out) (?=[A-Z]\w*(?:,|>| extends| =))")

_IMPORT = rb"""(import\(\s*["'][^"'\n]{0,300}["'],?\s*\))"""
# Each pattern's group becomes a name, which has its text in the source.
_AS_NAMES = tuple(
    re.compile(pattern)
    for pattern in (
        rb"(?:\b(?:typeof|keyof)\s+|<\s*)" + _IMPORT,
        _IMPORT + rb"(?=(?:\.[\w$]+){1,9}(?:\[\]|<))",
        rb"(?m)^[ \t]*(in)(?=(?:stanceof)?(?:[\d_$]|\??:))",  # a member, after no semicolon
        rb"\[(type)(?= in )",
        rb"\b(using|override|accessor|unique)(?=[.,;:)(\[]| =)",  # words that are also names
    )
)
# And here it is dropped.
_DROPPED = tuple(
    re.compile(pattern)
    for pattern in (
        rb"""["'\d](\?)(?=\s*[,\]])""",  # an optional literal in a tuple type
        rb"\bimport( (?:defer|source))(?= \*| \w+ from)",
        rb"""\bfrom ["'][^"'\n]{0,300}["']( (?:with|assert) *\{[^{}\n]{0,300}\})""",
        rb"\bkeyof( readonly)(?= )",
        rb"\bstatic( accessor)(?= [#\w$])",
    )
)
_USING_LOOP = re.compile(rb"\bfor (?:await )?\(((?:await )?using) [\w$]+ of\b")
_LISTS = frozenset({"program", "statement_block", "class_body"})
_NOT_LINE_ENDS = re.compile(rb"[^\n]")


def mended(grammar: str, source: bytes) -> bytes:
    """What is safe to rewrite in any file."""
    if grammar == "javascript":
        return source
    text = bytearray(_TYPE_STAR.sub(b"export     ", source))
    _end_overloads(text, _GENERIC_SIGNATURE.finditer(source))
    return bytes(text)


def _end_overloads(text: bytearray, starts: Iterable[re.Match[bytes]]) -> None:
    """Without a semicolon, an overload's `<T>` is taken to continue the line before."""
    for found in starts:
        before = _code_before(found.string, found.start())
        if before and not before.endswith((b"=>", *(bytes([c]) for c in b"{(,;=:|&?[<"))):
            text[found.start() + 1] = ord(";")


def without_variance(text: bytes) -> bytes:
    return _VARIANCE.sub(lambda found: b" " * len(found[0]), text)


def mended_at_errors(text: bytes, root: Node) -> bytes:
    """Only statements with an error are rewritten, so that the others keep their fingerprints."""
    result, statements = bytearray(text), set()
    for error, statement in errors_in(root):
        # To the end of the line, as the parser often gives up on a statement halfway.
        line_end = text.find(b"\n", statement.end_byte)
        statements.add((statement.start_byte, line_end if line_end >= 0 else len(text)))
        if text.startswith(b"&", error.start_byte) and _is_in_markup(error):
            result[error.start_byte] = ord("_")
    reached = 0
    for start, end in sorted(statements):
        _end_overloads(result, _LOWER_CASE_SIGNATURE.finditer(text, max(start, reached), end))
        for found in _USING_LOOP.finditer(text, max(start, reached), end):
            result[found.start(1) : found.end(1)] = b"const".ljust(len(found[1]))
        for pattern in (*_AS_NAMES, *_DROPPED):
            for found in pattern.finditer(text, max(start, reached), end):
                is_name = pattern in _AS_NAMES
                blank = _NOT_LINE_ENDS.sub(b" ", found[1])
                width = len(blank.partition(b"\n")[0]) if is_name else 0
                result[found.start(1) : found.end(1)] = b"_" * width + blank[width:]
        reached = max(reached, end)
    return bytes(result)


def errors_in(root: Node) -> Iterator[tuple[Node, Node]]:
    """Each node that is an error or is missing, with the statement around it."""
    waiting = [(root, root)]
    while waiting:
        node, statement = waiting.pop()
        inner = [child for child in node.children if child.has_error]
        if node.is_error or not inner:
            yield node, statement
        # The parser puts what it cannot place between statements, so that belongs to their list.
        if node.type in _LISTS:
            waiting += [(child, node if child.is_error else child) for child in inner]
        else:
            waiting += [(child, statement) for child in inner]


def _is_in_markup(node: Node) -> bool:
    return node.parent is not None and node.parent.type in ("string", "jsx_element")


def _code_before(source: bytes, end: int) -> bytes:
    """The last line of code before an offset."""
    while end > 0:
        start = source.rfind(b"\n", 0, end)
        line = source[start + 1 : end].partition(b"//")[0].strip()
        if line and not line.startswith((b"*", b"/*")):
            return line
        end = start
    return b""
