"""One file's definitions, and the facts that the resolver needs."""

from __future__ import annotations

import keyword
import marshal
import re
from inspect import cleandoc
from typing import Final

from repobrain.analysis.languages.python import files
from repobrain.analysis.languages.python.lowering.definitions import lower
from repobrain.analysis.languages.python.lowering.syntax import problem_in, tree_of
from repobrain.analysis.languages.python.outline import PythonEntry, fingerprint, keyed, outline
from repobrain.analysis.languages.python.routes.sketch import sketch
from repobrain.analysis.outline import words_of
from repobrain.model.code import Definition, ParsedFile
from repobrain.text.redaction import redact_source

MAX_DOC: Final = 2000
_COMMON_WORDS: Final = frozenset([*keyword.kwlist, "self", "cls", "args", "kwargs", "the"])
_MODULE_DOC: Final = re.compile(r"""(?>(?:\s+|#[^\n]*)*)[rRuU]?(\"\"\"|''')(.*?)\1""", re.DOTALL)


def parse(path: str, text: str) -> ParsedFile:
    groups = keyed(outline(text))
    lines = text.split("\n")
    module = files.module_name(path)
    in_tests, in_test_tree = files.is_test_file(path), files.is_in_test_tree(path)
    keys = {entry: key for key, group in groups.items() for entry in group}
    definitions = []
    for key, group in groups.items():
        is_variable = group[0].kind in ("variable", "type")
        entry = group[0 if is_variable else -1]
        is_function = entry.kind == "function"
        is_searched = entry.kind != "class" and not in_test_tree
        body = "\n".join(lines[entry.line - 1 : entry.end_line]) if is_searched else ""
        header = lines[entry.line - 1].strip()[:200]  # until the grammar has read it
        if is_variable:  # its value may be a secret
            header, body = "", redact_source(body[:4000])
        definitions.append(
            Definition(
                kind=entry.kind,
                name=entry.local.rpartition(".")[2],
                local=entry.local,
                key=key,
                qname=f"{module}.{entry.local}",
                line=entry.line,
                first_line=group[0].first_line,
                end_line=entry.end_line,
                hash=fingerprint(group),
                body_hash=entry.body_hash,
                signature=header,
                doc=entry.doc[:MAX_DOC].replace("\\\\", "\\"),
                test_id=_test_id(path, entry, lines) if in_tests and is_function else "",
                words=words_of(body, _COMMON_WORDS),
                parent=keys[entry.parent] if entry.parent else "",
            )
        )
    root, source = tree_of(text)
    is_test = in_test_tree or any(found.test_id for found in definitions)
    doc = _MODULE_DOC.match(text)
    return ParsedFile(
        definitions=tuple(definitions),
        facts=marshal.dumps(
            (lower(root, source, definitions, is_test), sketch(root, source, definitions))
        ),
        is_test=is_test,
        problem=problem_in(root, text),
        doc=cleandoc(doc[2][:MAX_DOC]) if doc else "",
    )


def _test_id(path: str, entry: PythonEntry, lines: list[str]) -> str:
    owner, _, name = entry.local.rpartition(".")
    if not name.startswith("test") or entry.in_function or "fixture" in _decorator_names(entry):
        return ""
    if not entry.parent:
        return (
            f"{path}::{name}" if files.collects_functions(path) or "import pytest" in lines else ""
        )
    header = lines[entry.parent.line - 1]
    has_bases = "(" in header and "(object)" not in header
    if has_bases or owner.rpartition(".")[2].startswith("Test"):
        return f"{path}::{entry.local.replace('.', '::')}"
    # A mixin's tests run under the names of its subclasses, so only the file can be named.
    return path if "Test" in owner or "Mixin" in owner else ""


def _decorator_names(entry: PythonEntry) -> list[str]:
    return [
        line.partition("(")[0].rpartition(".")[2].lstrip("@") for line in entry.decorators.split()
    ]
