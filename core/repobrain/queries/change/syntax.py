"""The changed files that no longer parse."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from repobrain.analysis.languages import language_of
from repobrain.analysis.parser_pool import limited
from repobrain.analysis.well_formed import has_strict_parser, syntax_fault
from repobrain.ingest.differences import Side
from repobrain.model.errors import ParseError
from repobrain.model.history import FileChange
from repobrain.model.ids import file_id
from repobrain.queries.change.breaks import Break
from repobrain.queries.change.comparison import Comparison

SYNTAX = "syntax"  # what such a line needs
_BRACKETS = ("()", "[]", "{}")
_WRONG_ON_PURPOSE = re.compile(r"(?:^|/)(?:tests?|testdata|fixtures?|__\w+__)/.*(?<!\.py)$|/data/")


def unparsed(change: Comparison) -> Iterator[Break]:
    for file in change.hunks:
        if file.status == "D" or _WRONG_ON_PURPOSE.search(file.path):
            continue
        with suppress(ParseError):
            if line := _new_fault(change, file):
                yield Break.at(file_id(file.path), line, file.path, SYNTAX, "does not parse")


def _new_fault(change: Comparison, file: FileChange) -> int:
    """Its line, or 0. A grammar may only lack a new form, so something else must confirm it."""
    before, after = change.sides
    problem = after.version(file.path).problem if language_of(file.path) else ""
    if has_strict_parser(file.path):
        fault = limited(syntax_fault, file.path, "\n".join(after.lines(file.path)))
        if not fault or limited(syntax_fault, file.path, "\n".join(before.lines(file.old_path))):
            return 0
        # The project's Python may be newer than ours.
        is_confirmed = problem or fault.is_in_layout or not language_of(file.path)
        return fault.line if is_confirmed else 0
    line = re.search(r"line (\d+)", problem)
    if not line or before.version(file.old_path).problem:
        return 0
    return int(line[1]) if _unclosed(after, file.path) != _unclosed(before, file.old_path) else 0


def _unclosed(side: Side, path: str) -> list[int]:
    code = "\n".join(side.code_lines(path))
    return [code.count(opening) - code.count(closing) for opening, closing in map(tuple, _BRACKETS)]
