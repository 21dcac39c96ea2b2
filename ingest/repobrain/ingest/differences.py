"""What a change edits: which definitions, and which files outside any definition."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from repobrain.analysis.file_roles import is_unread
from repobrain.analysis.fingerprints import essence
from repobrain.analysis.languages import language_of
from repobrain.analysis.moves import match_moves
from repobrain.ingest.sources import holds_tests, parse
from repobrain.model.code import Definition
from repobrain.model.history import FileChange
from repobrain.model.ids import file_id, has_members, path_of, symbol_id
from repobrain.text.code_text import code_alone
from repobrain.text.decoding import decode

IMPORT = re.compile(
    r"^[ \t]*(?:from \S+ import|import|use|using|#include)\b(?:[^\n({]*[({][^)}]*[)}])?.*",
    re.MULTILINE,
)
_LONG_STRING = re.compile(r"\n\s*r?(\"{3}|'{3})(.*?)\1", re.DOTALL)
_DOCSTRING = re.compile(r"^[ \t]*r?(\"{3}|'{3}).*?\1", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class DefinitionChange:
    status: str  # "edited", "added", "removed", "moved" or "renamed"
    before: str  # its id on each side; "" where it is absent
    after: str


class Version(NamedTuple):
    """One version of a file."""

    definitions: dict[str, Definition]  # by id
    lines: list[str]
    is_test: bool
    problem: str = ""  # why not all of it was understood


class Side:
    """The code before or after a change."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self.read = lru_cache(maxsize=64)(read)
        self.version = lru_cache(maxsize=64)(self._version)
        self.lines = lru_cache(maxsize=64)(self._lines)
        self.code_lines = lru_cache(maxsize=64)(self._code_lines)

    def definition(self, node_id: str) -> Definition | None:
        return self.version(path_of(node_id)).definitions.get(node_id) if node_id else None

    def own_text(self, node_id: str) -> str:
        """That of a file or a class, without its docstring and the definitions inside it."""
        definitions, lines, *_ = self.version(path_of(node_id))
        own = definitions.get(node_id)
        inside = (d for d in definitions.values() if not own or d.parent_key == own.key)
        taken = {n for d in inside for n in range(d.first_line, d.end_line + 1)}
        span = range(own.first_line, own.end_line + 1) if own else range(1, len(lines) + 1)
        return _DOCSTRING.sub("", "\n".join(lines[n - 1] for n in span if n not in taken))

    def without_docs(self, node_id: str) -> list[str]:
        """A definition's lines, less its docstring and the blank ones."""
        if not (definition := self.definition(node_id)):
            return []
        docs, lines = self.doc_lines(node_id), self.lines(path_of(node_id))
        span = range(definition.first_line, min(definition.end_line, len(lines)) + 1)
        return [lines[n - 1] for n in span if n not in docs and lines[n - 1].strip()]

    def doc_lines(self, node_id: str) -> range:
        """The lines of a definition's first long string, if that is what its `doc` came from."""
        if not (definition := self.definition(node_id)):
            return range(0)
        lines = self.lines(path_of(node_id))[definition.first_line - 1 : definition.end_line]
        first = _LONG_STRING.search(text := "\n".join(lines))
        if not first or definition.doc.split()[:1] != first[2].split()[:1]:
            return range(0)
        start, end = (text.count("\n", 0, at) for at in (first.start(1), first.end()))
        return range(definition.first_line + start, definition.first_line + end + 1)

    def _lines(self, path: str) -> list[str]:
        language, source = language_of(path), self.read(path)
        text = language.decode(source) if language else decode(source).replace("\r\n", "\n")
        return text.split("\n") if text else []

    def _code_lines(self, path: str) -> list[str]:
        """Without comments and strings."""
        return code_alone(path, "\n".join(self.lines(path))).split("\n")

    def _version(self, path: str) -> Version:
        language = language_of(path)
        parsed = parse(language, path, self.read(path)) if language else ""
        if isinstance(parsed, str):
            return Version({}, self.lines(path), False, parsed)
        definitions = {symbol_id(d.kind, path, d.key): d for d in parsed.definitions}
        return Version(definitions, self.lines(path), holds_tests(path, parsed), parsed.problem)


class Sides(NamedTuple):
    before: Side
    after: Side

    def definition_changes(self, files: Sequence[FileChange]) -> list[DefinitionChange]:
        """A class counts as edited only for an edit of its own, and not for one of a member's."""
        moved, removed, added = match_moves(files)
        found = [DefinitionChange("removed", old.id, "") for old in removed]
        found += [DefinitionChange("added", "", new.id) for new in added]
        for old, new in moved:
            status = "moved" if old.symbol.hash == new.symbol.hash else "edited"
            status = "renamed" if old.name != new.name else status
            found.append(DefinitionChange(status, old.id, new.id))
        for file in files:
            keys = [symbol.key for pair in file.symbols for symbol in pair if symbol]
            for before, after in file.symbols:
                if before and after:
                    paths = (file.old_path, file.path)
                    was, now = (symbol_id(after.kind, path, after.key) for path in paths)
                    is_outer = has_members(now) and any(k.startswith(f"{after.key}.") for k in keys)
                    if not is_outer or self._differ(was, now):
                        found.append(DefinitionChange("edited", was, now))
        return sorted(found, key=lambda change: change.after or change.before)

    def only_docs_differ(self, change: DefinitionChange) -> bool:
        if change.status != "edited":
            return False
        return self.before.without_docs(change.before) == self.after.without_docs(change.after)

    def loose_edits(self, files: Sequence[FileChange]) -> list[str]:
        """The paths of the files that no grammar reads, or that are edited outside definitions."""
        return [
            file.path
            for file in files
            if not file.same_content
            and (is_unread(file.path) or (language_of(file.path) and self._has_loose_edit(file)))
        ]

    def _differ(self, was: str, now: str) -> bool:
        return essence(self.before.own_text(was)) != essence(self.after.own_text(now))

    def _has_loose_edit(self, file: FileChange) -> bool:
        old = self.before.own_text(file_id(file.old_path))
        new = self.after.own_text(file_id(file.path))
        if not file.symbols:
            return essence(old) != essence(new)
        if file.status in "AD":
            return False
        # An import that comes or goes with the code that needs it is part of that edit.
        was, now = (set(re.findall(r"\w+", " ".join(IMPORT.findall(t)))) for t in (old, new))
        code = IMPORT.sub("", "\n".join(self.after.version(file.path).lines))
        lost = was - now - {d.name for d in self.after.version(file.path).definitions.values()}
        is_missed = any(re.search(rf"(?<![\w.]){name}[.(]", code) for name in lost)
        return is_missed or essence(IMPORT.sub("", old)) != essence(IMPORT.sub("", new))
