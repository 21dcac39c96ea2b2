"""A file's text beside its definitions."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from repobrain.model.code import Definition
from repobrain.model.ids import file_id, symbol_id
from repobrain.text.decoding import decode


class Source:
    def __init__(self, path: str, content: bytes, definitions: Sequence[Definition]) -> None:
        self.path, self.definitions = path, definitions
        self.text = decode(content).replace("\r\n", "\n")
        self._lines = self.text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def id_of(self, definition: Definition) -> str:
        return symbol_id(definition.kind, self.path, definition.key)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def holder(self, line: int) -> str:
        """The id of the innermost definition around a line, or else of the file."""
        around = [each for each in self.definitions if each.first_line <= line <= each.end_line]
        return self.id_of(around[-1]) if around else file_id(self.path)

    def header(self, definition: Definition) -> str:
        """Its annotations and its signature."""
        above = self._lines[definition.first_line - 1 : definition.line]
        return "\n".join([*above, definition.signature])

    def body(self, definition: Definition) -> str:
        return "\n".join(self._lines[definition.first_line - 1 : definition.end_line])

    def of_kind(self, *kinds: str) -> Iterator[Definition]:
        return (each for each in self.definitions if each.kind in kinds)


def owner_name(definition: Definition) -> str:
    """That of its class, its receiver or its object."""
    return definition.local.rpartition(".")[0].rpartition(".")[2]


def camel_case(name: str) -> str:
    joined = re.sub(r"(?<=[^_])_([a-z\d])", lambda found: found[1].upper(), name)
    return joined[:1].lower() + joined[1:]


def pascal_case(name: str) -> str:
    return name[:1].upper() + camel_case(name)[1:]
