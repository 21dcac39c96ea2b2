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

_IMPORT = re.compile(
    r"^[ \t]*(?:from \S+ import|import|use|using|#include)\b(?:[^\n({]*[({][^)}]*[)}])?.*",
    re.MULTILINE,
)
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


class Side:
    """The code before or after a change."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self.read = lru_cache(maxsize=64)(read)
        self.version = lru_cache(maxsize=64)(self._version)

    def definition(self, node_id: str) -> Definition | None:
        return self.version(path_of(node_id)).definitions.get(node_id) if node_id else None

    def own_text(self, node_id: str) -> str:
        """That of a file or a class, without its docstring and the definitions inside it."""
        definitions, lines, _ = self.version(path_of(node_id))
        own = definitions.get(node_id)
        inside = (d for d in definitions.values() if not own or d.parent_key == own.key)
        taken = {n for d in inside for n in range(d.first_line, d.end_line + 1)}
        span = range(own.first_line, own.end_line + 1) if own else range(1, len(lines) + 1)
        return _DOCSTRING.sub("", "\n".join(lines[n - 1] for n in span if n not in taken))

    def _version(self, path: str) -> Version:
        language, source = language_of(path), self.read(path)
        parsed = parse(language, path, source) if language else ""
        if not language or isinstance(parsed, str):
            return Version({}, source.decode(errors="replace").split("\n"), False)
        definitions = {symbol_id(d.kind, path, d.key): d for d in parsed.definitions}
        return Version(definitions, language.decode(source).split("\n"), holds_tests(path, parsed))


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
        was, now = (set(re.findall(r"\w+", " ".join(_IMPORT.findall(t)))) for t in (old, new))
        code = _IMPORT.sub("", "\n".join(self.after.version(file.path).lines))
        lost = was - now - {d.name for d in self.after.version(file.path).definitions.values()}
        is_missed = any(re.search(rf"(?<![\w.]){name}[.(]", code) for name in lost)
        return is_missed or essence(_IMPORT.sub("", old)) != essence(_IMPORT.sub("", new))
