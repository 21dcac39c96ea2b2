"""An outlined language's `parse` and `changes`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from tree_sitter import Node

from repobrain.analysis.outline import differences, words_of
from repobrain.analysis.outlined.description import Description
from repobrain.analysis.outlined.entries import OutlineEntry, dotted
from repobrain.analysis.outlined.parameters import parameters_of
from repobrain.analysis.outlined.walk import Memo, entries_of, tools_of
from repobrain.analysis.reparsing import Reparser
from repobrain.analysis.syntax import first_error, line_of, not_understood, signature_of, source_of
from repobrain.model.code import Definition, ParsedFile, Symbol, SymbolChange

_MOST_REMEMBERED = 20_000
_MARKUP = re.compile(r"^[ \t]*(?://[/!]?|/\*+!?|\*+/?|#+) ?|\*+/$|</?summary>", re.MULTILINE)


def parse(
    language: Description,
    path: str,
    source: bytes,
    facts_of: Callable[[str, bytes, Node, Sequence[OutlineEntry]], bytes],
) -> ParsedFile:
    root = language.tree(path, source).root_node
    entries = entries_of(language, source, root, {})
    types = {e.local: e.key for e in reversed(entries) if e.kind in ("class", "type")}
    module = language.module_of(path)
    definitions = tuple(_definition(language, path, source, e, module, types) for e in entries)
    problem = not_understood(first_error(root)) if root.has_error else ""
    return ParsedFile(definitions, facts_of(path, source, root, entries), problem)


def changes(language: Description, path: str, before: bytes, after: bytes) -> list[SymbolChange]:
    versions = _versions(language, path)
    new = versions.symbols(after)  # history comes newest first
    return differences(versions.symbols(before), new)


def _definition(
    language: Description,
    path: str,
    source: bytes,
    entry: OutlineEntry,
    module: str,
    types: dict[str, str],
) -> Definition:
    node, around, captures = entry.node, entry.scope.parent, entry.captures
    is_function, doc = entry.kind == "function", _doc(source, entry.comments, entry.first)
    header_end = entry.first.start_byte + len(entry.header)
    text = entry.header if entry.kind == "class" else source[node.start_byte : node.end_byte]
    listed = captures.get("parameters") if is_function else None
    return Definition(
        kind=entry.kind,
        name=entry.name,
        local=entry.local,
        key=entry.key,
        qname=dotted(module, entry.full_name),
        line=line_of(captures.get("name", [node])[0]),
        first_line=line_of(entry.first),
        end_line=_last_line(node),
        hash=entry.hash,
        body_hash=entry.body_hash,
        signature=signature_of(source, node, node.start_byte, header_end).rstrip(" =;"),
        doc=doc,
        test_id=language.test_id(path, entry) if is_function else "",
        words=words_of(text[:4000].decode(errors="replace"), _keywords(language)),
        parent=types.get(entry.owner, entry.owner) or (around.key if around else ""),
        in_tests=entry.in_tests,
        parameters=parameters_of(source, listed[0]) if listed else None,
    )


def _last_line(node: Node) -> int:
    """A node that takes in its line's end does not reach into the next line."""
    row, column = node.end_point
    return row + 1 if column else max(row, line_of(node))


def _doc(source: bytes, comments: Sequence[Node], first: Node) -> str:
    """The comments that stand on lines of their own, right above a definition."""
    lines, row = [], first.start_point[0]
    for comment in reversed(comments):
        start, text = comment.start_byte, source_of(source, comment).rstrip()
        is_trailing = source[start - comment.start_point[1] : start].strip()
        if is_trailing or comment.start_point[0] + text.count("\n") < row - 1:
            break
        lines.append(_MARKUP.sub("", text))
        row = min(row, comment.start_point[0])
    return "\n".join(reversed(lines)).strip()


@lru_cache
def _keywords(language: Description) -> frozenset[str]:
    grammar = language.load_grammar()
    kinds = (k for k in range(grammar.node_kind_count) if not grammar.node_kind_is_named(k))
    return frozenset(grammar.node_kind_for_id(kind) or "" for kind in kinds)


class _Versions:
    """One file's symbols in version after version, reusing the work done on those before."""

    def __init__(self, language: Description, path: str) -> None:
        self.language, self.path = language, path
        self.memo: Memo = {}
        self.reparser = Reparser(tools_of(language).parser)
        self.symbols = lru_cache(maxsize=4)(self._symbols)
        self.has_errors = False

    def _symbols(self, source: bytes) -> dict[str, Symbol]:
        if not source:
            return {}
        if len(self.memo) > _MOST_REMEMBERED:
            self.memo.clear()
        tree = None if self.has_errors else self.reparser.tree(self.language.mended(source))
        if tree is None or tree.root_node.has_error:
            tree = self.language.tree(self.path, source)
        self.has_errors = tree.root_node.has_error
        entries = entries_of(self.language, source, tree.root_node, self.memo)
        return {e.key: Symbol(e.kind, e.key, e.hash, e.body_hash) for e in entries}


_versions = lru_cache(maxsize=1)(_Versions)
