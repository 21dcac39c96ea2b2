"""The cheaper part of what a change leaves broken, by the graph from before it.

`impact --diff` resolves the edited code anew, which is exact and too slow for a hook.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

from repobrain.analysis.languages import language_of
from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.ingest.differences import DefinitionChange, Side
from repobrain.ingest.sources import blob_ids
from repobrain.model.ids import SymbolId, file_id, path_of, symbol_id
from repobrain.queries.change.breaks import Break
from repobrain.queries.change.comparison import Comparison
from repobrain.queries.change.lost_names import lost_names, naming_lines
from repobrain.queries.change.signatures import misfits
from repobrain.queries.files import bytes_of, text_in
from repobrain.queries.reach.calls import CallGraph, is_resolved
from repobrain.queries.reader import Reader, Step

_MOST_CHANGED = 8
_MOST_FILES = 12
_MOST_BESIDE = 200
_DRIFT = 200  # lines by which edits since the ingest may have moved a call
_PARAMETERS = r"[^(\n]*\((?:[^()]|\([^()]*\))*"


class Unresolved(CallGraph):
    """The resolved calls and uses that the files still spell, at the lines where they do."""

    def __init__(self, reader: Reader, change: Comparison) -> None:
        super().__init__(reader)
        self._change, self._side = change, change.sides.after
        self.cut: set[str] = set()  # the ids with more callers than were looked at

    def breaks(self) -> list[Break]:
        resigned = self.resigned()
        # Whoever has edited a caller's file since the ingest may have mended the call already.
        steps = (step for steps in self.into(c.after for c in resigned).values() for step in steps)
        mended = [DefinitionChange("added", "", s.source) for s in steps if self._is_edited(s)]
        return [
            *lost_names(self, self, self.removed(), self._side),
            *misfits(self, [*resigned, *mended], self._change.sides),
        ]

    def into(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        return {node_id: self._still(steps) for node_id, steps in super().into(ids).items()}

    def users(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        return {node_id: self._still(steps) for node_id, steps in super().users(ids).items()}

    def is_lost(self, step: Step) -> bool | None:
        old = SymbolId.parse(step.target)
        conventions = self.reader.conventions_of(old.path)
        if old.name in conventions.constructors or conventions.is_special(old.name):
            return False  # the language has a default for it
        if self._is_imported_there(old) or self._is_declared_beside(old):
            return False
        # A method may be inherited now, and an edited file may import the name from elsewhere.
        is_doubtful = "." in old.key or (path_of(step.source) != old.path and self._is_edited(step))
        return None if is_doubtful else True

    def lines_of(self, step: Step, side: Side) -> Sequence[int]:
        return [step.line]

    def _still(self, steps: Sequence[Step]) -> list[Step]:
        sure = list(filter(is_resolved, steps))
        paths = sorted({path_of(step.source) for step in sure}, key=lambda p: ("test" in p, p))
        if len(paths) > _MOST_FILES:
            self.cut.add(sure[0].target)
        read = (step for step in sure if path_of(step.source) in paths[:_MOST_FILES])
        return [step._replace(line=line) for step in read if (line := self._line_of(step))]

    def _line_of(self, step: Step) -> int:
        """The nearest line that spells the name, or 0. A constructor goes by its class's."""
        called = step.target.rpartition(".")[0] if step.how == "constructor" else step.target
        near = range(step.line - _DRIFT, step.line + _DRIFT)
        lines = naming_lines(step._replace(target=called), near, self._side)
        symbol = SymbolId.parse(step.target)
        if symbol.kind == "variable" and "." in symbol.key:  # a local may have a field's name
            member = re.compile(rf"(?:\.|->|::){re.escape(symbol.name)}\b")
            code = self._side.code_lines(path_of(step.source))
            lines = [line for line in lines if member.search(code[line - 1])]
        return min(lines, key=lambda line: abs(line - step.line), default=0)

    def removed(self) -> list[DefinitionChange]:
        """Without the members of a removed class, and what went to another of the files."""
        files = self._change.files
        arrived = {new.key for file in files for old, new in file.symbols if new and not old}
        gone = [(file.path, old) for file in files for old, new in file.symbols if old and not new]
        outer = tuple(f"{old.key}." for _, old in gone)
        return [
            DefinitionChange("removed", symbol_id(old.kind, path, old.key), "")
            for path, old in gone[:_MOST_CHANGED]
            if old.key not in arrived and not old.key.startswith(outer)
        ]

    def resigned(self) -> list[DefinitionChange]:
        """By their text, since to read parameters takes a whole parse."""
        changes = []
        for file in self._change.files:
            before, after = ("\n".join(side.lines(file.path)) for side in self._change.sides)
            for old, new in file.symbols:
                if old and new and new.kind == "function":
                    node_id = symbol_id(new.kind, file.path, new.key)
                    name = re.escape(SymbolId.parse(node_id).name)
                    header = re.compile(rf"\b{name}\b{_PARAMETERS}")
                    if header.findall(before) != header.findall(after):
                        changes.append(DefinitionChange("edited", node_id, node_id))
        return changes[:_MOST_CHANGED]

    def _is_imported_there(self, old: SymbolId) -> bool:
        name = re.escape(old.name)
        statement = re.compile(
            rf"\s*(?:(?:from|import|export|use)\b.*\b{name}\b|{name}(?:,$|\s*[:=]))"
        )
        return any(map(statement.match, self._side.lines(old.path)))

    def _is_declared_beside(self, old: SymbolId) -> bool:
        """Whether it moved within its package, which callers in Go or Java do not notice."""
        if not isinstance(language_of(old.path), OutlinedLanguage):
            return False
        root, name = self.reader.checkout.root, re.escape(old.name)
        declared = re.compile(
            rf"\b(?:func(?: \(.*\))?|fun|type|class|interface|var|const) {name}\b"
        )
        beside = islice((root / old.path).parent.glob(f"*{Path(old.path).suffix}"), _MOST_BESIDE)
        paths = (file.relative_to(root).as_posix() for file in beside)
        return any(declared.search(text_in(self.reader, p)) for p in paths if p != old.path)

    def _is_edited(self, step: Step) -> bool:
        """Whether its source's file is no longer as the graph has it."""
        path = path_of(step.source)
        now = blob_ids(self.reader.meta.head, bytes_of(self.reader.checkout.root, path))
        rows = self.reader.around([file_id(path)], "RETURN n.hash AS blob")
        return any(row["blob"] not in now for row in rows)
