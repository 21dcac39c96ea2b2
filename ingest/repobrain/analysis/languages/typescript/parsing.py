"""One file's definitions, and the facts that the resolver needs."""

from __future__ import annotations

import marshal
import re

from tree_sitter import Node

from repobrain.analysis.languages.typescript.files import is_test_file
from repobrain.analysis.languages.typescript.lowering.annotations import pattern_of
from repobrain.analysis.languages.typescript.lowering.statements import lower
from repobrain.analysis.languages.typescript.outline import ScriptEntry, outline
from repobrain.analysis.outline import words_of
from repobrain.analysis.syntax import (
    first_error,
    line_of,
    not_understood,
    parts_of,
    signature_of,
    source_of,
)
from repobrain.model.code import Definition, Parameter, ParsedFile

_LONGEST_VALUE = 120  # bytes of a variable or an alias that its signature shows
_KEYWORDS = frozenset(
    "any async await boolean break case catch class const continue default else export extends "  # noqa: SIM905
    "false finally for function instanceof let new null number private public readonly return "
    "static string switch this throw true try typeof undefined unknown var void while".split()
)
_BEFORE_NAME = re.compile(rb"(?:(?:export|default|declare|const|let|var)\s+)*\Z")
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+|\*(?!/)|//+) ?|\s*\*+/\Z", re.MULTILINE)
_FILE_DOC = re.compile(rb"(?:#!.*\n)?\s*(/\*\*(?:[^*]|\*(?!/))*\*/)\n(?:\n|import\b)")


def parse(path: str, source: bytes, root: Node, has_nodes: bool = True) -> ParsedFile:
    entries = outline(source, root) if has_nodes else []
    in_tests = is_test_file(path)
    heading = _FILE_DOC.match(source, 0, 4000)
    return ParsedFile(
        tuple(_definition(path, source, entry, in_tests) for entry in entries),
        marshal.dumps(lower(path, source, root, entries)),
        not_understood(first_error(root)) if root.has_error else "",
        _prose(heading[1]).removeprefix("@module").strip() if heading else "",
    )


def _definition(path: str, source: bytes, entry: ScriptEntry, in_tests: bool) -> Definition:
    found = entry.found
    assert found.place
    first, holder, named = found.place
    is_block = found.role in ("test", "suite", "hook")
    start = next((c for c in holder.children if c.type not in ("decorator", "comment")), holder)
    body = named.value.child_by_field_name("body")
    is_searched = entry.kind == "function" and not in_tests
    end = start.start_byte if is_block else (body or holder).start_byte
    if entry.kind in ("variable", "type") and body is None:
        end = min(holder.end_byte, start.start_byte + _LONGEST_VALUE)
    header = signature_of(source, holder, start.start_byte, end)
    single = named.value.child_by_field_name("parameter")
    listed = [single] if single else parts_of(named.value.child_by_field_name("parameters"))
    parameters = (_parameter(source, at, node) for at, node in enumerate(listed, 1))
    module = path.rpartition(".")[0].removesuffix("/index")
    return Definition(
        kind=entry.kind,
        name=found.name if is_block or "[" in found.name else found.name.rpartition(".")[2],
        local=entry.local,
        key=entry.key,
        qname=f"{module}.{entry.local}",
        line=line_of(start),
        first_line=line_of(first),
        end_line=holder.end_point[0] + 1,
        hash=entry.hash,
        body_hash=found.body_hash,
        signature=header.removesuffix("=>").strip(),
        doc=_doc(source, first.start_byte),
        # A file is the one way to choose tests that Vitest, Jest, Mocha and Node all take.
        test_id=path if in_tests and found.role == "test" else "",
        words=words_of(source_of(source, body), _KEYWORDS) if is_searched else "",
        parent=entry.parent,
        parameters=tuple(parameters) if entry.kind == "function" else None,
    )


def _parameter(source: bytes, place: int, node: Node) -> Parameter:
    pattern, text = pattern_of(node), source_of(source, node)
    if pattern.type in ("this", "rest_pattern"):
        return Parameter("", "other" if pattern.type == "this" else "more_positional", False, text)
    label = pattern.child_by_field_name("left") or pattern
    name = source_of(source, label) if label.type == "identifier" else f"argument {place}"
    is_optional = node.type == "optional_parameter" or node.child_by_field_name("value")
    return Parameter(name, "positional", not is_optional and label is pattern, text)


def _doc(source: bytes, start: int) -> str:
    """The comment that ends on the line above."""
    line_start = source.rfind(b"\n", 0, start) + 1
    if not line_start or not _BEFORE_NAME.match(source[line_start:start].lstrip()):
        return ""
    end = top = line_start - 1
    if source.endswith(b"*/", 0, end):
        opening = _opening(source, end)  # none, after a regular expression such as /a*/
        return _prose(source[opening:end]) if opening >= 0 else ""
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
