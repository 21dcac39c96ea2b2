"""PHP."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.model.code import Conventions

if TYPE_CHECKING:
    from repobrain.analysis.outlined.entries import OutlineEntry
    from repobrain.analysis.outlined.sketching import Sketcher

_ROUTES_FILE = re.compile(r"(?:^|/)config/rout(?:es|ing)[^/]*(?:/|$)")
_TEST = re.compile(rb"#\[(?:[\w\\]*\\)?Test\b|function\s+test")


class PHP(OutlinedLanguage):
    name = "PHP"
    extensions: tuple[str, ...] = (".php", ".module", ".install", ".theme")
    version = 2
    conventions = Conventions(
        test_runner="vendor/bin/phpunit",
        test_arguments=lambda ids: ["--filter", "|".join(ids)],
        inherits_tests=True,
        inherited_id=lambda method: "" if method.is_abstract else f"{method.cls}::{method.name}",
        constructors=("__construct",),
        special=r"__\w+",
        incidental=("__toString",),
    )
    grammar = "tree_sitter_php:language_php"
    strings = ("string", "encapsed_string", "heredoc", "nowdoc", "text")
    test_files = r"(?:^|/)[Tt]ests?/|Test\.php$"
    set_up = rb"function\s+(?:setUp|tearDown)|^(?:before|after)(?:Each|All)\("
    has_extensions = False
    either_quote = True
    has_sigils = True
    construction = r"new\s+(?!static\b|self\b)([\w\\]+)\0?"

    def is_config(self, path: str) -> bool:
        return path.endswith((".yaml", ".yml")) and bool(_ROUTES_FILE.search(path))

    def not_written_by_hand(self, path: str, source: bytes) -> str:
        is_other = path.endswith(self.extensions[1:]) and b"<?" not in source
        return "not PHP" if is_other else super().not_written_by_hand(path, source)

    def sketcher(self) -> type[Sketcher]:
        from repobrain.analysis.languages.php.sketching import PHPSketcher

        return PHPSketcher

    def test_id(self, path: str, entry: OutlineEntry) -> str:
        if entry.node.type == "function_call_expression":  # Pest's, which go by their titles
            is_example = "title" in entry.captures and self.is_test_file(path)
            return ".+".join(re.findall(r"\w+", entry.name)) if is_example else ""
        is_marked = any(b"@test" in (comment.text or b"") for comment in entry.comments)
        is_test = (is_marked or _TEST.search(entry.header)) and self.is_test_file(path)
        return f"{entry.scope.local}::{entry.name}" if is_test and entry.scope.local else ""
