"""Kotlin."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.model.code import Conventions

if TYPE_CHECKING:
    from repobrain.analysis.outlined.entries import OutlineEntry
    from repobrain.analysis.outlined.sketching import Sketcher

_MULTI_DOLLAR = re.compile(rb'(?<![\w"$])(\$\$+)(""".*?"""|"(?:[^"\\\n]|\\.)*+")', re.DOTALL)
# A call that the grammar takes for the getter of the variable above it, as in Ktor's routes.
_NO_GETTER = re.compile(rb"(?m)(^[ \t]*va[lr] .*[\w)>\"]\s*\n[ \t]*)[ \t](?=get(?: \{|\((?!\))))")
_TEST = re.compile(rb"@(?:\w+\.)*(?:Parameterized|Repeated)?Test\b")


def _as_plain_string(found: re.Match[bytes]) -> bytes:
    return b" " * len(found[1]) + found[2].replace(b"$", b"_")


class Kotlin(OutlinedLanguage):
    name = "Kotlin"
    extensions: tuple[str, ...] = (".kt",)
    version = 2
    conventions = Conventions(
        test_runner="./gradlew test",
        test_arguments=lambda ids: [word for each in ids for word in ("--tests", each)],
        inherits_tests=True,
        inherited_id=lambda method: method.spelled("$", "."),
        constructors=("constructor", "init"),
        special="constructor|init|main|toString|equals|hashCode|compareTo|iterator|invoke|close",
        initialises_lazily=True,
        incidental=("toString", "equals", "hashCode"),
    )
    grammar = "tree_sitter_kotlin:language"
    strings = ("string_literal", "multiline_string_literal", "character_literal")
    comments = ("line_comment", "block_comment")
    layout = rb"[,;](?=[)\]}>])"
    test_files = r"(?:^|/)src/\w*[tT]est\w*/|^(?!.*src/\w*[mM]ain/)(?:.*/)?tests?/"
    set_up = rb"@(?:Before|After)"

    def sketcher(self) -> type[Sketcher]:
        from repobrain.analysis.languages.kotlin.sketching import KotlinSketcher

        return KotlinSketcher

    def mended(self, source: bytes) -> bytes:
        if b'$$"' in source:  # Kotlin 2.2's strings, in which one `$` is only text
            source = _MULTI_DOLLAR.sub(_as_plain_string, source)
        source = _NO_GETTER.sub(rb"\1;", source)
        # The grammar's scanner never returns from an annotation that the text ends in.
        return source + b"\n" if b"@" in source.rpartition(b"\n")[2] else source

    def is_private_to_file(self, path: str, entry: OutlineEntry) -> bool:
        return not entry.scope.parent and entry.header.startswith(b"private ")

    def test_id(self, path: str, entry: OutlineEntry) -> str:
        if not _TEST.search(entry.header):
            return ""
        cls = entry.scope.local.replace(".", "$")
        return f"{entry.scope.package}.{cls}.{entry.name}".lstrip(".")
