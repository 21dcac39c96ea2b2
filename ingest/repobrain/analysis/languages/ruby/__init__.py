"""Ruby."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.model.code import Conventions

if TYPE_CHECKING:
    from repobrain.analysis.outlined.entries import OutlineEntry
    from repobrain.analysis.outlined.sketching import Sketcher

# A method that takes arguments is a helper, whatever its name.
_EXAMPLE = re.compile(rb"(?:it|specify|example|scenario|test)\b|def test_(?!\w*\(\s*[^\s)])")


class Ruby(OutlinedLanguage):
    name = "Ruby"
    extensions: tuple[str, ...] = (".rb", ".rake")
    version = 2
    conventions = Conventions(
        test_runner="bundle exec rspec",
        inherits_tests=True,
        inherited_id=lambda method: method.own_id or method.path,
        constructors=("initialize",),
        special=r"initialize|method_missing|respond_to_missing\?|to_\w+|inspect|hash|each|\W+",
        called_unseen="call|close|read|write",
        declares_types=False,
        incidental=("to_s", "inspect", "hash"),
        loaded_for_tests=("spec_helper.rb", "rails_helper.rb", "test_helper.rb"),
    )
    grammar = "tree_sitter_ruby:language"
    strings = ("string", "heredoc_body", "regex", "subshell", "delimited_symbol")
    test_files = r"(?:^|/)(?:spec|test)/|_(?:spec|test)\.rb$"
    generated_files = r"_pb\.rb$|(?:^|/)db/schema\.rb$"
    set_up = rb"^(?:def )?(?:before|after|around|setup|teardown|let!)(?!\w)"
    has_extensions = False
    either_quote = True
    calls_without_brackets = True
    construction = r"((?:::)?[A-Z][\w:]*)\s*\.new\0?"

    def sketcher(self) -> type[Sketcher]:
        from repobrain.analysis.languages.ruby.sketching import RubySketcher

        return RubySketcher

    def conventions_of(self, path: str) -> Conventions:
        is_minitest = re.search(r"(?:^|/)test(?:/|_[^/]*$)|_test\.rb$", path)
        minitest = replace(self.conventions, test_runner="bundle exec minitest")
        return minitest if is_minitest else self.conventions

    def test_id(self, path: str, entry: OutlineEntry) -> str:
        is_test = _EXAMPLE.match(entry.header) and self.is_test_file(path)
        return f"{path}:{entry.node.start_point[0] + 1}" if is_test else ""
