"""The code that a change leaves behind: lost names, arguments that misfit, and unserved URLs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from repobrain.analysis.languages import arguments_of, conventions_of
from repobrain.analysis.routes.linker import Routing
from repobrain.analysis.signatures import Signature, is_stricter, misfit
from repobrain.ingest.differences import DefinitionChange, Side, Sides
from repobrain.model.ids import SymbolId, file_id, kind_of, path_of
from repobrain.model.results.common import Node
from repobrain.model.results.questions import Broken
from repobrain.queries.reach.calls import CallGraph, is_resolved
from repobrain.queries.reader import Reader, Step

_VERBS = {"import": "imports", "base": "inherits from", "string": "spells", "write": "sets"}


class Break(NamedTuple):
    step: Step  # from the code that is left behind, to what it needs as that was before
    needs: str
    problem: str
    certain: bool

    @property
    def is_on_import(self) -> bool:
        """Whether its file fails to load, as the name is needed outside any function's body."""
        step = self.step
        is_outside = kind_of(step.source) not in ("function", "route") or step.how == "type"
        return is_outside and step.how != "string" and kind_of(step.target) != "route"


def shown(reader: Reader, breaks: Sequence[Break]) -> list[Broken]:
    """The certain ones first, and of those the ones outside the tests."""
    nodes = {node["id"]: node for node in reader.nodes(each.step.source for each in breaks)}
    found: list[Broken] = [
        {**nodes[step.source], "line": step.line, "needs": needs, "problem": why, "certain": sure}
        for step, needs, why, sure in breaks
        if step.source in nodes
    ]
    return sorted(found, key=lambda b: (not b["certain"], b["test"], b["path"], b["line"]))


def lost_names(
    before: CallGraph, after: CallGraph, changes: Sequence[DefinitionChange], side: Side
) -> Iterator[Break]:
    """The calls and uses of what is gone, from code that still names it and reaches no namesake."""
    by_old = {change.before: change for change in changes if change.before}
    gone = {old for old, change in by_old.items() if old != change.after}
    # The members of a renamed class are mended with it.
    gone -= {
        node["id"]
        for node in before.reader.nodes(gone)
        if node["parent"] in gone and by_old[node["id"]].status == "moved"
    }
    steps = [
        step._replace(source=source)
        for group in (*before.into(sorted(gone)).values(), *before.users(sorted(gone)).values())
        for step in group
        if step.how not in ("field", "hook")
        and (source := by_old[step.source].after if step.source in by_old else step.source)
    ]
    touched = {change.after for change in changes}
    users = {node["id"]: node for node in after.reader.nodes(step.source for step in steps)}
    steps = [step for step in steps if step.source in users]
    outgoing = after.targets_of(users)
    seen = set()
    for step in sorted(steps, key=lambda step: kind_of(step.source) == "file"):
        old, user = SymbolId.parse(step.target), users[step.source]
        if any(SymbolId.parse(each).name == old.name for each in outgoing[step.source]):
            continue
        if old.kind == "function" and _is_assigned(old, side):
            continue  # the name lives on, as an attribute or an alias
        is_sure = is_resolved(step)
        line = _naming_line(user, step, old.name, side.version(user["path"]).lines)
        if not line:
            is_unchanged = step.source not in touched and "end_line" in user and is_sure
            if not is_unchanged or conventions_of(old.path).is_special(old.name):
                continue
            if old.kind != "function":
                continue
            # So it still makes the call, under an alias. An operator has its default.
            step, line, is_sure = step._replace(type="MAY_CALL"), user["line"], False
        if (place := (user["path"], line, step.target)) not in seen:
            seen.add(place)
            verb = (
                "calls" if step.type.endswith(("CALL", "CALLS")) else _VERBS.get(step.how, "uses")
            )
            problem = f"still {verb} it, and it is {by_old[step.target].status}"
            yield Break(
                step._replace(line=line), old.key, problem.replace("edited", "moved"), is_sure
            )


def _is_assigned(symbol: SymbolId, side: Side) -> bool:
    assignment = re.compile(rf"\s*{re.escape(symbol.name)}\s*[:=]")
    return any(map(assignment.match, side.version(symbol.path).lines))


def _naming_line(user: Node, step: Step, name: str, lines: Sequence[str]) -> int:
    """The line of the user that spells the name, nearest to where it did before; else 0."""
    span = range(user.get("line", 1), user.get("end_line", len(lines)) + 1)
    spelling = re.compile(rf"^(?!\s*(?:#|//)).*(?<!\w){re.escape(name)}(?!\w)")
    above = [step.line] if step.line < span.start else []  # in a decorator
    naming = (n for n in (*span, *above) if 0 < n <= len(lines) and spelling.search(lines[n - 1]))
    return min(naming, key=lambda n: abs(n - step.line), default=0)


def misfits(calls: CallGraph, changes: Sequence[DefinitionChange], sides: Sides) -> Iterator[Break]:
    """The calls whose arguments no longer fit a changed signature."""
    edited = {change.after for change in changes}
    for change in (c for c in changes if c.before and kind_of(c.after) == "function"):
        was, now = sides.before.definition(change.before), sides.after.definition(change.after)
        if not was or not now or was.parameters is None or now.parameters is None:
            continue
        old, new = Signature.of(was.parameters), Signature.of(now.parameters)
        if not is_stricter(old, new):
            continue
        conventions = conventions_of(path := path_of(change.after))
        if path.endswith(conventions.optional_arguments):
            old, new = (replace(side, required=frozenset()) for side in (old, new))
        is_constructor = now.name in conventions.constructors
        names = now.local.split(".")[-2:] if is_constructor else [now.name]
        for step in filter(is_resolved, calls.into([change.after])[change.after]):
            if step.how in ("handler", "injected"):
                continue  # a framework passes whatever the signature asks for
            caller = path_of(step.source)
            arguments = arguments_of(caller, sides.after.read(caller), step.line, names)
            if arguments is not None:
                problem = misfit(arguments, old, new, edited=step.source in edited)
            else:
                # The call cannot be read. Whoever edited the caller has seen it.
                grew = len(new.required) > len(old.required) and step.how != "fixture"
                is_unseen = grew and step.source not in edited
                problem = "was not updated for its new signature" if is_unseen else ""
            if problem:
                yield Break(step, now.local, problem, arguments is not None)


def unserved(before: Routing, after: Routing) -> Iterator[Break]:
    for source, line, request, route, is_sure in after.unserved_since(before):
        step = Step(source, "CALLS" if is_sure else "MAY_CALL", route.id, "request", line)
        yield Break(step, request, "still requests it, and its route is gone", is_sure)


def steps_of(breaks: Sequence[Break]) -> Iterator[Step]:
    """The edges that the graph no longer has, but along which the change still spreads."""
    for each in breaks:
        if each.is_on_import:
            file = file_id(path_of(each.step.source))
            yield Step(file, "USES", each.step.target, "module", each.step.line)
        yield each.step
