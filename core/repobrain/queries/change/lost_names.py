"""The code that still names a definition which a change has removed, renamed or moved."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from repobrain.analysis.languages import conventions_of
from repobrain.ingest.differences import DefinitionChange, Side
from repobrain.model.ids import SymbolId, kind_of, path_of
from repobrain.queries.change.breaks import Break
from repobrain.queries.reach.calls import CallGraph, is_resolved, owner_of
from repobrain.queries.reader import Step

_VERBS = {"import": "imports", "base": "inherits from", "string": "spells", "write": "sets"}
_BY_A_FRAMEWORK = ("field", "hook")


class Resolution(Protocol):
    """What names mean after the change: exactly, or as well as a hook has time to tell."""

    def is_lost(self, step: Step) -> bool | None:
        """Whether the name now leads its source nowhere. None if that cannot be told."""

    def lines_of(self, step: Step, side: Side) -> Sequence[int]:
        """Where its source may spell the name."""


class Resolved:
    """The `Resolution` of a graph that was resolved after the change."""

    def __init__(self, after: CallGraph) -> None:
        self._after = after

    def is_lost(self, step: Step) -> bool | None:
        if not self._after.reader.nodes([step.source]):
            return False
        name = SymbolId.parse(step.target).name
        steps = self._after.steps_from([step.source])[step.source]
        return all(SymbolId.parse(each.target).name != name for each in steps)

    def lines_of(self, step: Step, side: Side) -> Sequence[int]:
        path = path_of(step.source)
        spans = self._after.spans([path])[path]
        own = next((span for span in spans if span.id == step.source), None)
        first, last = (own.first_line, own.end_line) if own else (1, len(side.lines(path)))
        inner = [span for span in spans if kind_of(span.id) == "function" or span is own]
        lines = [n for n in range(first, last + 1) if owner_of(path, n, inner) == step.source]
        # What a decorator or a default names may belong to the scope around it.
        return lines if step.line in lines or own else [*lines, step.line]


def lost_names(
    before: CallGraph, after: Resolution, changes: Sequence[DefinitionChange], side: Side
) -> Iterator[Break]:
    """Each line that calls or uses what is gone, where the name reaches no namesake."""
    by_old = {change.before: change for change in changes if change.before}
    edited = {change.after for change in changes}
    for step in _steps_into_gone(before, by_old):
        old, is_lost = SymbolId.parse(step.target), after.is_lost(step)
        if is_lost is False or _lives_on(old, side):
            continue
        verb = "calls" if step.type in ("CALLS", "MAY_CALL") else _VERBS.get(step.how, "uses")
        problem = f"still {verb} it, and it is {_fate(by_old[step.target])}"
        own = after.lines_of(step, side)
        lines = [] if _is_shadowed(step, own, side) else naming_lines(step, own, side)
        for line in lines:
            yield Break(
                step._replace(line=line), old.key, problem, bool(is_lost) and is_resolved(step)
            )
        if not lines and step.source not in edited and _is_called_by_an_alias(step, side):
            yield Break(step._replace(type="MAY_CALL"), old.key, problem, False)


def naming_lines(step: Step, lines: Sequence[int], side: Side) -> list[int]:
    """Those that spell the name of the edge's target as the edge's own line does."""
    path, name = path_of(step.source), re.escape(SymbolId.parse(step.target).name)
    text = side.lines(path) if step.how == "string" else side.code_lines(path)
    spelling = re.compile(rf"(?<![\w$.])([\w$.]*\.|)(?<!def )(?<!func )(?<!function ){name}(?!\w)")
    member = re.compile(rf"(?<![\w$])(\)\.|\]\.|\?\.|!\.|\.\.\.){name}(?!\w)|[)\]?!]\.{name}(?!\w)")
    found = {
        line: set(spelling.findall(text[line - 1])) or {"."}
        for line in lines
        if 0 < line <= len(text)
        and (spelling.search(text[line - 1]) or member.search(text[line - 1]))
    }
    if not found:
        return []
    nearest = min(found, key=lambda line: abs(line - step.line))
    is_import = step.how == "import"
    return [n for n in found if n == nearest or (not is_import and found[n] <= found[nearest])]


def _steps_into_gone(before: CallGraph, by_old: dict[str, DefinitionChange]) -> list[Step]:
    """Each from its source as that is named now. Those of files come last."""
    gone = {old for old, change in by_old.items() if old != change.after}
    # The members of a renamed class are mended with it.
    gone -= {
        node["id"]
        for node in before.reader.nodes(gone)
        if node["parent"] in gone and by_old[node["id"]].status == "moved"
    }
    steps = [
        step._replace(source=by_old[step.source].after if step.source in by_old else step.source)
        for group in (*before.into(sorted(gone)).values(), *before.users(sorted(gone)).values())
        for step in group
        if step.how not in _BY_A_FRAMEWORK
    ]
    return sorted((s for s in steps if s.source), key=lambda step: kind_of(step.source) == "file")


def _fate(change: DefinitionChange) -> str:
    if change.status == "renamed":
        return f"renamed to {SymbolId.parse(change.after).name}"
    return f"moved to {path_of(change.after)}" if change.after else "removed"


def _lives_on(symbol: SymbolId, side: Side) -> bool:
    """Whether a function's name is now that of an attribute or an alias."""
    assignment = re.compile(rf"\s*{re.escape(symbol.name)}\s*[:=]")
    return symbol.kind == "function" and any(map(assignment.match, side.code_lines(symbol.path)))


def _is_shadowed(step: Step, lines: Sequence[int], side: Side) -> bool:
    """Whether its source now has a local or a parameter of that name."""
    code, name = side.code_lines(path_of(step.source)), re.escape(SymbolId.parse(step.target).name)
    if kind_of(step.source) != "function" or step.how == "write":
        return False
    local = re.compile(
        rf"^\s*(?:\w+, )*{name}(?:, \w+)*\s*(?::=|=(?!=)|: \w.* =)(?!.*,$)"
        rf"|\b(?:let|const|var|val|for|as)\s[^=.]*\b{name}\b(?![.(])"
    )
    function = side.definition(step.source)
    parameters = [each.name for each in function.parameters or ()] if function else []
    is_declared = any(local.search(code[n - 1]) for n in lines if n <= len(code))
    spelled_as_member = any(re.search(rf"\.{name}\b", code[n - 1]) for n in lines if n <= len(code))
    return not spelled_as_member and (is_declared or SymbolId.parse(step.target).name in parameters)


def _is_called_by_an_alias(step: Step, side: Side) -> bool:
    """Whether its file imports the function under another name. An operator has its default."""
    old = SymbolId.parse(step.target)
    if old.kind != "function" or conventions_of(old.path).is_special(old.name):
        return False
    alias = re.compile(rf"\b{re.escape(old.name)} as \w")
    is_call = step.type == "CALLS" and kind_of(step.source) != "file"
    return is_call and any(map(alias.search, side.code_lines(path_of(step.source))))
