"""One file's definitions, and the facts that the resolver needs."""

from __future__ import annotations

import marshal
import re

from tree_sitter import Node

from repobrain.analysis.common import not_understood, words_of
from repobrain.analysis.languages.typescript.files import is_test_file
from repobrain.analysis.languages.typescript.lowering.statements import lower
from repobrain.analysis.languages.typescript.outline import Entry, outline
from repobrain.analysis.languages.typescript.syntax import first_error, grammar_of, text_of, tree_of
from repobrain.model.code import Definition, ParsedFile

_KEYWORDS = frozenset(
    "any async await boolean break case catch class const continue default else export extends "  # noqa: SIM905
    "false finally for function instanceof let new null number private public readonly return "
    "static string switch this throw true try typeof undefined unknown var void while".split()
)
_LONGEST_SIGNATURE = 300
_BEFORE_NAME = re.compile(rb"(?:(?:export|default|declare|const|let|var)\s+)*\Z")
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+|\*(?!/)|//+) ?|\s*\*+/\Z", re.MULTILINE)
_FILE_DOC = re.compile(rb"(?:#!.*\n)?\s*(/\*\*(?:[^*]|\*(?!/))*\*/)\n(?:\n|import\b)")


def parse(path: str, source: bytes) -> ParsedFile:
    root = tree_of(grammar_of(path), source).root_node
    entries = outline(source, root)
    in_tests = is_test_file(path)
    heading = _FILE_DOC.match(source, 0, 4000)
    return ParsedFile(
        tuple(_definition(path, source, entry, in_tests) for entry in entries),
        marshal.dumps(lower(path, source, root, entries)),
        not_understood(first_error(root).start_point[0] + 1) if root.has_error else "",
        _prose(heading[1]).removeprefix("@module").strip() if heading else "",
    )


def _definition(path: str, source: bytes, entry: Entry, in_tests: bool) -> Definition:
    found = entry.found
    assert found.place
    first, holder, named = found.place
    is_block = found.role in ("test", "suite", "hook")
    start = next((c for c in holder.children if c.type not in ("decorator", "comment")), holder)
    body = named.value.child_by_field_name("body")
    is_searched = entry.kind == "function" and not in_tests
    module = path.rpartition(".")[0].removesuffix("/index")
    return Definition(
        kind=entry.kind,
        name=found.name if is_block or "[" in found.name else found.name.rpartition(".")[2],
        local=entry.local,
        key=entry.key,
        qname=f"{module}.{entry.local}",
        line=start.start_point[0] + 1,
        first_line=first.start_point[0] + 1,
        end_line=holder.end_point[0] + 1,
        hash=found.hash,
        body_hash=found.body_hash,
        signature="" if is_block else _signature(source, start, body or holder),
        doc=_doc(source, first.start_byte),
        # A file is the one way to choose tests that Vitest, Jest, Mocha and Node all take.
        test_id=path if in_tests and found.role == "test" else "",
        words=words_of(text_of(source, body), _KEYWORDS) if is_searched else "",
    )


def _signature(source: bytes, start: Node, body: Node) -> str:
    text = " ".join(source[start.start_byte : body.start_byte].decode("utf-8", "replace").split())
    text = text.removesuffix("=>").replace("( ", "(").replace(", )", ")").replace(" )", ")")
    return text.strip()[:_LONGEST_SIGNATURE]


def _doc(source: bytes, start: int) -> str:
    """The comment that ends on the line above."""
    line_start = source.rfind(b"\n", 0, start) + 1
    if not line_start or not _BEFORE_NAME.match(source[line_start:start].lstrip()):
        return ""
    end = top = line_start - 1
    if source.endswith(b"*/", 0, end):
        return _prose(source[max(0, _opening(source, end)) : end])
    while top > 0:
        above = source.rfind(b"\n", 0, top)
        if not source[above + 1 : top].lstrip().startswith(b"//"):
            break
        top = above
    return _prose(source[top + 1 : end])


def _opening(source: bytes, end: int) -> int:
    """Where a block comment starts: `/*` inside it is most likely part of a path pattern."""
    start = source.rfind(b"/*", 0, end)
    while start > 0 and not source[start - 1 : start].isspace():
        start = source.rfind(b"/*", 0, start)
    return start


def _prose(comment: bytes) -> str:
    return _COMMENT_MARKS.sub("", comment.decode("utf-8", "replace")).strip()
