"""The callers that an edit left behind, by the graph from before it.

`impact --diff` resolves the edited code anew, which is exact and too slow for a hook.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from repobrain.agent.advice.remarks import Adviser
from repobrain.agent.advice.versions import Edited
from repobrain.analysis.languages import language_of
from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.ingest.differences import DefinitionChange, Side, Sides
from repobrain.ingest.sources import blob_ids
from repobrain.model.ids import SymbolId, file_id, path_of, symbol_id
from repobrain.model.results.advice import Remark
from repobrain.queries.change.broken import Break, misfits
from repobrain.queries.past.patches import is_comment
from repobrain.queries.reach.calls import CallGraph, is_resolved
from repobrain.queries.reader import Reader, Step
from repobrain.queries.spelling import bytes_of, text_in
from repobrain.text.injection import literal
from repobrain.text.wording import listed

_MOST_CHANGED = 8
_MOST_FILES = 12
_MOST_BESIDE = 200
_MOST_NAMED = 5
_DRIFT = 200  # lines by which edits since the ingest may have moved a call
_PARAMETERS = r"[^(\n]*\((?:[^()]|\([^()]*\))*"


def left_behind(adviser: Adviser, reader: Reader, files: Sequence[Edited]) -> list[Remark]:
    calls = _CallsToday(reader)
    remarks = []
    for file in files:
        groups: dict[str, list[Break]] = {}
        for each in (*_lost(calls, file, files), *_misfits(calls, file)):
            groups.setdefault(each.step.target, []).append(each)
        for target, breaks in groups.items():
            breaks.sort(key=lambda each: (not each.certain, each.step))
            places = [f"{path_of(each.step.source)}:{each.step.line}" for each in breaks]
            places = list(dict.fromkeys(places))
            first, is_cut = breaks[0], target in calls.cut
            lead = "Left behind" if first.certain else "Possibly left behind"
            named = listed([literal(place) for place in places[:_MOST_NAMED]], len(places))
            more = ", and maybe more" if is_cut else ""
            example = literal(f"{places[0]} {first.problem}")
            text = f"{lead} by the change to {literal(first.needs)}: {named}{more}. {example}."
            topic = f"{target} {first.problem}"
            remarks.append(adviser.remark("caller", target, text, topic))
    return remarks


class _CallsToday(CallGraph):
    """The resolved calls and uses that the files still spell, at the lines where they do."""

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self.cut: set[str] = set()  # the ids with more callers than were looked at
        self._lines = cache(lambda path: text_in(reader, path).split("\n"))

    def into(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        return {node_id: self._still(steps) for node_id, steps in super().into(ids).items()}

    def users(self, ids: Iterable[str]) -> Mapping[str, Sequence[Step]]:
        return {node_id: self._still(steps) for node_id, steps in super().users(ids).items()}

    def _still(self, steps: Sequence[Step]) -> list[Step]:
        sure = [step for step in steps if is_resolved(step) and step.how not in ("field", "hook")]
        paths = sorted({path_of(step.source) for step in sure}, key=lambda p: ("test" in p, p))
        if len(paths) > _MOST_FILES:
            self.cut.add(sure[0].target)
        read = (step for step in sure if path_of(step.source) in paths[:_MOST_FILES])
        return [step._replace(line=line) for step in read if (line := self._line_of(step))]

    def _line_of(self, step: Step) -> int:
        """The nearest line that spells the name and does not define it, or 0."""
        symbol, lines = SymbolId.parse(step.target), self._lines(path_of(step.source))
        names = symbol.key.split(".")[-2:] if step.how == "constructor" else [symbol.name]
        name = "|".join(map(re.escape, names))
        spelled = re.compile(
            rf"(?<!\w)(?<!def )(?<!function )(?<!class )(?<!func )(?:{name})(?!\w)"
        )
        if symbol.kind == "variable" and "." in symbol.key:  # a local may have a field's name
            spelled = re.compile(rf"(?:\.|->|::){name}(?!\w)")
        near = range(max(step.line - _DRIFT, 1), min(step.line + _DRIFT, len(lines)) + 1)
        for number in sorted(near, key=lambda n: abs(n - step.line)):
            if spelled.search(lines[number - 1]) and not is_comment(lines[number - 1]):
                return number
        return 0


def _lost(calls: _CallsToday, file: Edited, files: Sequence[Edited]) -> Iterator[Break]:
    gone = [old for old, new in file.symbols if old and not new]
    ids = {symbol_id(old.kind, file.path, old.key) for old in gone}
    arrived = {new.key for each in files for old, new in each.symbols if new and not old}
    for old in gone[:_MOST_CHANGED]:
        node_id = symbol_id(old.kind, file.path, old.key)
        name = re.escape(SymbolId.parse(node_id).name)
        # The name lives on as an import or an alias, or goes with its class.
        lives_on = rf"^\s*(?:(?:from|import|export|use)\b.*\b{name}\b|{name}\s*[:=]|{name},$)"
        is_member = any(old.key.startswith(f"{other.key}.") for other in gone)
        if _is_implicit(calls.reader, node_id):
            continue
        if old.key in arrived or is_member or re.search(lives_on, file.after, re.MULTILINE):
            continue
        steps = [*calls.into([node_id])[node_id], *calls.users([node_id])[node_id]]
        steps = [step for step in steps if step.source not in ids]
        if not steps or _is_declared_beside(calls.reader, file.path, name):
            continue
        # A method may be inherited now, and an edited file may import the name from elsewhere.
        unsure = _edited_since(
            calls.reader, {s.source for s in steps if path_of(s.source) != file.path}
        )
        for step in steps:
            is_sure = "." not in old.key and step.source not in unsure
            yield Break(step, old.key, "still names it, and it is gone", is_sure)


def _is_declared_beside(reader: Reader, path: str, name: str) -> bool:
    """Whether it moved within its package, which callers in Go or Java do not notice."""
    if not isinstance(language_of(path), OutlinedLanguage):
        return False
    root = reader.checkout.root
    declaration = re.compile(rf"\b(?:func(?: \(.*\))?|fun|type|class|interface|var|const) {name}\b")
    beside = islice((root / path).parent.glob(f"*{Path(path).suffix}"), _MOST_BESIDE)
    paths = (file.relative_to(root).as_posix() for file in beside)
    return any(declaration.search(text_in(reader, other)) for other in paths if other != path)


def _is_implicit(reader: Reader, node_id: str) -> bool:
    """Whether the language calls it, and so has a default for it."""
    symbol = SymbolId.parse(node_id)
    conventions = reader.conventions_of(symbol.path)
    return symbol.name in conventions.constructors or conventions.is_special(symbol.name)


def _misfits(calls: _CallsToday, file: Edited) -> Iterator[Break]:
    changes = []
    for old, new in file.symbols:
        if old and new and new.kind == "function":
            node_id = symbol_id(new.kind, file.path, new.key)
            header = re.compile(rf"\b{re.escape(SymbolId.parse(node_id).name)}\b{_PARAMETERS}")
            # Reading parameters takes a whole parse, which most edits are spared.
            if header.findall(file.before) != header.findall(file.after):
                changes.append(DefinitionChange("edited", node_id, node_id))
    changes = changes[:_MOST_CHANGED]
    # Whoever has edited a caller's file since the ingest may have mended the call already.
    callers = {s.source for steps in calls.into(c.after for c in changes).values() for s in steps}
    changes += [DefinitionChange("added", "", i) for i in _edited_since(calls.reader, callers)]
    root = calls.reader.checkout.root
    before = Side(lambda path: file.before.encode(errors="replace"))
    return misfits(calls, changes, Sides(before, Side(lambda p: bytes_of(root, p))))


def _edited_since(reader: Reader, ids: set[str]) -> list[str]:
    """Those whose files are no longer as the graph has them."""
    rows = reader.around(
        {file_id(path_of(i)) for i in ids}, "RETURN n.path AS path, n.hash AS blob"
    )
    head, root = reader.meta.head, reader.checkout.root
    edited = {r["path"] for r in rows if r["blob"] not in blob_ids(head, bytes_of(root, r["path"]))}
    return [node_id for node_id in ids if path_of(node_id) in edited]
