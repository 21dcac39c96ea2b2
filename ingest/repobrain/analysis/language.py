"""What all of RepoBrain's own languages do alike."""

from __future__ import annotations

import gc
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from repobrain.analysis import embedded
from repobrain.analysis.parser_pool import limited
from repobrain.analysis.signatures import Argument, first_call
from repobrain.model.code import Conventions, Link, ParsedFile, SourceUpdate, SymbolChange
from repobrain.text.decoding import decode

if TYPE_CHECKING:
    from tree_sitter import Tree

_CALL_LINES = 30


class TreeLanguage(ABC):
    """A `Language` with a tree-sitter grammar, and query files beside the subclass's module.

    A subclass imports its grammar and resolver inside its methods, since most commands need none.
    """

    text_of: Callable[[bytes], str] = staticmethod(decode)
    conventions = Conventions()

    def conventions_of(self, path: str) -> Conventions:
        return self.conventions

    def is_config(self, path: str) -> bool:
        return False

    def decode(self, source: bytes) -> str:
        return self.text_of(source).replace("\r\n", "\n").replace("\r", "\n")

    def skip_reason(self, path: str, source: bytes) -> str:
        is_binary = b"\0" in source[:8000] and "\0" in decode(source)[:8000]  # UTF-16 has NULs
        if is_binary:
            return "binary"
        if path.endswith(embedded.NOTEBOOK):
            return embedded.unread_reason(decode(source))
        return self.not_written_by_hand(path, source)

    def __reduce__(self) -> tuple[Callable[..., TreeLanguage], tuple[type[TreeLanguage]]]:
        """Each process has one instance of a language, under which it caches its grammar."""
        return _instance_of, (type(self),)

    def parse(self, path: str, source: bytes) -> ParsedFile:
        return limited(self._parse, path, source)

    def changes(self, path: str, before: bytes, after: bytes) -> list[SymbolChange]:
        return limited(self._changes, path, before, after)

    def resolve(self, update: SourceUpdate) -> Mapping[str, list[Link]]:
        with _collector_paused():
            return self.link(update)

    def arguments(
        self, path: str, source: bytes, line: int, names: Collection[str]
    ) -> list[Argument] | None:
        """Those of the call of one of these names that starts on that line, if they can be told."""
        return limited(self._arguments, path, source, line, tuple(names))

    def _parse(self, path: str, source: bytes) -> ParsedFile:
        with _collector_paused():
            return self.read(path, self.utf8(path, source))

    def _changes(self, path: str, before: bytes, after: bytes) -> list[SymbolChange]:
        with _collector_paused():
            return self.compare(path, self.utf8(path, before), self.utf8(path, after))

    def _arguments(
        self, path: str, source: bytes, line: int, names: Collection[str]
    ) -> list[Argument] | None:
        from repobrain.analysis.syntax import matches

        tree = self.tree(path, source := self.utf8(path, source))
        query = Path(inspect.getfile(type(self))).with_name("calls.scm")
        found = matches(query, tree.language, tree.root_node, range(line, line + _CALL_LINES))
        return first_call(source, found, line, names)

    def utf8(self, path: str, source: bytes) -> bytes:
        if path.endswith(embedded.HOSTS):
            return embedded.code_in(path, self.decode(source)).encode("utf-8", "replace")
        is_plain = source.isascii() and b"\r" not in source
        return source if is_plain else self.decode(source).encode("utf-8", "replace")

    # What a subclass gives. Each takes UTF-8 with `\n` line ends, except the first.

    @abstractmethod
    def not_written_by_hand(self, path: str, source: bytes) -> str:
        """Such as "generated" or "minified"; else ""."""

    @abstractmethod
    def tree(self, path: str, source: bytes) -> Tree: ...

    @abstractmethod
    def read(self, path: str, source: bytes) -> ParsedFile: ...

    @abstractmethod
    def compare(self, path: str, before: bytes, after: bytes) -> list[SymbolChange]: ...

    @abstractmethod
    def link(self, update: SourceUpdate) -> Mapping[str, list[Link]]: ...


_instances: dict[type[TreeLanguage], TreeLanguage] = {}


def _instance_of(kind: type[TreeLanguage]) -> TreeLanguage:
    return _instances.setdefault(kind, kind())


@contextmanager
def _collector_paused() -> Iterator[None]:
    """For work that builds millions of long-lived tuples, which the collector would rescan."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
