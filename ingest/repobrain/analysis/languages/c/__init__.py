"""C and C++. They share headers, so they are one language here, read with the grammar of C++."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.model.code import Conventions

if TYPE_CHECKING:
    from repobrain.analysis.outlined.entries import OutlineEntry

_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp")
_TEST = re.compile(rb"(?:TYPED_)?TEST(?:_[FP])?\s*\(")
_PRIVATE = re.compile(rb"#\s*define|(?:\w+\s+)*?static\s")


class CFamily(OutlinedLanguage):
    name = "C/C++"
    extensions: tuple[str, ...] = (".c", ".cc", ".cpp", ".cxx", *_HEADERS)
    version = 2
    conventions = Conventions(
        test_runner="ctest",
        test_arguments=lambda ids: ["-R", "|".join(ids)],
        constructors=("constructor",),
        special=r"constructor|destructor|main|operator\W.*",
    )
    grammar = "tree_sitter_cpp:language"
    strings = ("string_literal", "raw_string_literal", "char_literal")
    attributes = ("template_parameter_list",)
    layout = rb",(?=})|\\"
    test_files = r"(?:^|/)(?:unit)?tests?/|(?:^|/)test[-_][^/]*$|[-_](?:unit)?tests?\.\w+$"
    generated_files = r"\.pb(?:-c)?\.\w+$|(?:^|/)moc_[^/]*$"
    has_extensions = False
    set_up = rb"\b(?:SetUp|TearDown)\s*\("

    def mended(self, source: bytes) -> bytes:
        from repobrain.analysis.languages.c.mending import mended

        return mended(source)

    def function_name(self, written: str, cls: str) -> str:
        return "destructor" if written[:1] == "~" else "constructor" if written == cls else written

    def is_private_to_file(self, path: str, entry: OutlineEntry) -> bool:
        is_outer = not entry.scope.parent and not path.endswith(_HEADERS)
        return is_outer and bool(_PRIVATE.match(entry.header))

    def test_id(self, path: str, entry: OutlineEntry) -> str:
        if _TEST.match(entry.header):
            return entry.local
        is_named = entry.name.startswith("test_") or entry.header.startswith(b"TEST")
        return entry.name if is_named and self.is_test_file(path) else ""
