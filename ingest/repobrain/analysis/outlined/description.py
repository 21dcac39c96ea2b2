"""What an outlined language declares about itself: all that the shared walk and resolver read."""

from __future__ import annotations

import inspect
import re
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from repobrain.analysis.language import TreeLanguage

if TYPE_CHECKING:
    from tree_sitter import Language

    from repobrain.analysis.outlined.entries import OutlineEntry
    from repobrain.analysis.outlined.sketching import Sketcher

_VENDORED = re.compile(r"(?:^|/)(?:vendor|vendored|third[-_]?party|3rd[-_]?party)/", re.IGNORECASE)
_GENERATED = re.compile(
    rb"^[ \t]*(?://|/?\*|#)\W*(?:@generated\b|<auto-?generated"
    rb"|.*generated\b.*\n?.*\bdo not (?:edit|modify)|do not (?:edit|modify)\b.*generated\b"
    rb"|this file (?:is|was) (?:auto-?|automatically )generated\b)",
    re.IGNORECASE | re.MULTILINE,
)
_HEAD = 2000  # a licence may come before the mark of a generator


class Description(TreeLanguage):
    name: str
    extensions: tuple[str, ...]
    version: int

    grammar: str  # MODULE:FUNCTION
    strings: tuple[str, ...]  # the types of node in which layout counts
    comments: tuple[str, ...] = ("comment",)
    attributes: tuple[str, ...] = ()  # the types of node that belong to the definition after them
    # Patterns.
    layout = rb",(?=[)\]}>])"  # what a formatter adds or drops, in code without its spaces
    test_files: str
    generated_files = "(?!)"
    test_code = rb"(?!)"  # in the header of a definition or scope that only tests use
    set_up = rb"(?!)"  # in the header of a function that runs around each test in its scope
    either_quote = False  # 'a' and "a" are one string
    calls_without_brackets = False
    has_extensions = True  # `a.f()` may call a function that is in no class
    has_sigils = False  # variables and members are never spelled as a bare name
    # An object that is made on the spot, with a NUL for its arguments. Its group is the class.
    construction = "(?!)"

    def is_test_file(self, path: str) -> bool:
        return bool(re.search(self.test_files, path))

    def test_id(self, path: str, entry: OutlineEntry) -> str:
        """How the test runner names this function; "" if it is no test."""
        return ""

    def module_of(self, path: str) -> str:
        """What stands before the declared package in a full name, with dots."""
        return ""

    def is_private_to_file(self, path: str, entry: OutlineEntry) -> bool:
        return False

    def sketcher(self) -> type[Sketcher] | None:
        """What reads its files for frameworks, where it has no resolver of its own."""
        return None

    def function_name(self, written: str, cls: str) -> str:
        """`cls` is the name of its class, if it has one."""
        return written

    def not_written_by_hand(self, path: str, source: bytes) -> str:
        if _VENDORED.search(path):
            return "vendored"
        head = source[:_HEAD]
        is_marked = b"generated" in head.lower() and _GENERATED.search(head)
        return "generated" if is_marked or re.search(self.generated_files, path) else ""

    def load_grammar(self) -> Language:
        from tree_sitter import Language

        module, _, function = self.grammar.partition(":")
        return Language(getattr(import_module(module), function)())

    def query_file(self, name: str) -> Path:
        return Path(inspect.getfile(type(self))).with_name(name)

    def mended(self, source: bytes) -> bytes:
        """The text to parse: with the same offsets, without what the grammar would trip over."""
        return source
