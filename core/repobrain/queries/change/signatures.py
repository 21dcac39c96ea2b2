"""The calls and the overrides that no longer fit a changed signature."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from repobrain.analysis.languages import arguments_of, conventions_of
from repobrain.analysis.signatures import Signature, is_stricter, misfit
from repobrain.ingest.differences import DefinitionChange, Side, Sides
from repobrain.model.code import Definition
from repobrain.model.ids import SymbolId, kind_of, path_of, symbol_id
from repobrain.queries.change.breaks import Break
from repobrain.queries.reach.calls import CallGraph, is_resolved
from repobrain.queries.reach.spellings import heirs_of
from repobrain.queries.reader import Step

_ABSTRACT = re.compile(r"@(?:abc\.)?abstractmethod\b|\babstract\b")
_INTERFACE = re.compile(r"\binterface\b")
_PASSED_BY_A_FRAMEWORK = ("handler", "injected")
# Where an override is called by its name alone, and so must take whatever its base takes.
_BY_NAME = (".py", ".rb", ".php")
# Where it must have as many parameters as its base.
_BY_SIGNATURE = (".java", ".cs", ".kt", ".rs")
_DECLARES_ITS_INTERFACES = (".py", ".java", ".cs", ".ts", ".tsx", ".php")


def misfits(calls: CallGraph, changes: Sequence[DefinitionChange], sides: Sides) -> Iterator[Break]:
    """The calls whose arguments no longer fit."""
    edited = {change.after for change in changes}
    for change, now, old, new in resigned(changes, sides):
        if not is_stricter(old, new):
            continue
        conventions = conventions_of(path := path_of(change.after))
        if path.endswith(conventions.optional_arguments):
            old, new = (replace(side, required=frozenset()) for side in (old, new))
        is_constructor = now.name in conventions.constructors
        names = now.local.split(".")[-2:] if is_constructor else [now.name]
        for step in filter(is_resolved, calls.into([change.after])[change.after]):
            if step.how not in _PASSED_BY_A_FRAMEWORK:
                call = _Call(step, names, is_edited=step.source in edited)
                yield from call.misfits(sides.after, now.local, old, new)


def resigned(
    changes: Sequence[DefinitionChange], sides: Sides
) -> Iterator[tuple[DefinitionChange, Definition, Signature, Signature]]:
    """Each function whose parameters differ, as it is now, with its old and its new ones."""
    for change in changes:
        if not change.before or kind_of(change.after) != "function":
            continue
        was, now = sides.before.definition(change.before), sides.after.definition(change.after)
        if was and now and was.parameters is not None and now.parameters is not None:
            old, new = Signature.of(was.parameters), Signature.of(now.parameters)
            if old != new:
                yield change, now, old, new


class _Call(NamedTuple):
    step: Step
    names: Sequence[str]  # by which it may call
    is_edited: bool

    def misfits(self, side: Side, needs: str, old: Signature, new: Signature) -> Iterator[Break]:
        """An edge holds only the first line on which its source calls, so the others are sought."""
        path = path_of(self.step.source)
        for line in self._lines(side):
            arguments = arguments_of(path, side.read(path), line, self.names)
            if arguments is not None:
                if problem := misfit(arguments, old, new, edited=self.is_edited):
                    yield Break(self.step._replace(line=line), needs, problem, True)
            elif line == self.step.line and self._is_unseen(old, new):
                yield Break(self.step, needs, "was not updated for its new signature", False)

    def _is_unseen(self, old: Signature, new: Signature) -> bool:
        """For a call that cannot be read. Whoever edited the caller has seen it."""
        has_grown = len(new.required) > len(old.required)
        return has_grown and not self.is_edited and self.step.how != "fixture"

    def _lines(self, side: Side) -> list[int]:
        """The edge's, and the later ones that call in the same words."""
        lines, first = side.code_lines(path_of(self.step.source)), self.step.line
        callee = rf"[\w$.>:-]*(?<!\w)(?:{'|'.join(map(re.escape, self.names))})\("
        spelled = re.search(callee, lines[first - 1]) if 0 < first <= len(lines) else None
        again = re.compile(rf"(?<![\w$.]){re.escape(spelled[0])}") if spelled else None
        later = [
            n for n, line in enumerate(lines[first:], first + 1) if again and again.search(line)
        ]
        caller = side.definition(self.step.source) if later else None
        return [first, *(line for line in later if caller and line <= caller.end_line)]


def unfit_overrides(
    calls: CallGraph, changes: Sequence[DefinitionChange], sides: Sides
) -> Iterator[Break]:
    """The methods of subclasses that fitted their base's signature, and no longer do."""
    for change, now, old, new in resigned(changes, sides):
        cls = calls.classes_of([change.after]).get(change.after)
        if not cls or now.name in conventions_of(path_of(cls)).constructors:
            continue
        for heir in sorted(heirs_of(calls, [cls])):
            method = _member(heir, now.name)
            override = sides.after.definition(method)
            if not override or override.parameters is None:
                continue
            own, path = Signature.of(override.parameters), path_of(heir)
            earlier = sides.before.definition(method)
            was = Signature.of(earlier.parameters or ()) if earlier else old
            if (problem := _unfit(own, new, path)) and not _unfit(was, old, path):
                step = Step(method, "USES", change.after, "override", override.line)
                yield Break(step, now.local, f"overrides it, and {problem}", True)


def _unfit(override: Signature, base: Signature, path: str) -> str:
    """How an override fails to take the calls that its base takes, or ""."""
    if path.endswith(_BY_SIGNATURE):
        is_same = len(override.positional) == len(base.positional)
        return "" if is_same else "has other parameters"
    needed = [name for name in override.positional if name in override.required]
    if len(needed) > len(base.positional) and not base.more_positional:
        return f"needs {needed[len(base.positional)]}, which is no longer passed"
    if not path.endswith(_BY_NAME):
        return ""
    # An optional parameter breaks nothing until someone passes it.
    extra = [name for name in base.positional[len(override.positional) :] if name in base.required]
    if extra and not override.more_positional:
        return f"does not take {extra[0]}"
    taken = (*override.positional, *override.keyword_only)
    lacking = [name for name in base.keyword_only if name in base.required and name not in taken]
    return f"does not take {lacking[0]}" if lacking and not override.more_keywords else ""


def unimplemented(
    calls: CallGraph, changes: Sequence[DefinitionChange], side: Side
) -> Iterator[Break]:
    """The classes that lack a method which their interface or abstract base has just gained."""
    added = [c.after for c in changes if not c.before and kind_of(c.after) == "function"]
    for method, base in calls.classes_of(added).items():
        name = SymbolId.parse(method).name
        if not path_of(method).endswith(_DECLARES_ITS_INTERFACES):
            continue
        for heir in sorted(heirs_of(calls, [base])) if _is_required(side, method, base) else ():
            definition = side.definition(heir)
            if (
                definition
                and _is_concrete(calls, side, heir)
                and not _has(calls, side, heir, method)
            ):
                step = Step(heir, "USES", method, "base", definition.line)
                yield Break(step, SymbolId.parse(method).key, f"does not implement {name}", True)


def _is_required(side: Side, method: str, base: str) -> bool:
    definition = side.definition(method)
    if definition is None:
        return False
    text = "\n".join(
        side.code_lines(path_of(method))[definition.first_line - 1 : definition.end_line]
    )
    if _ABSTRACT.search(_header(side, method)):
        return True
    has_body = "{" in text or "=>" in text.rpartition(")")[2]
    is_optional = f"{definition.name}?" in text
    return bool(_INTERFACE.search(_header(side, base))) and not has_body and not is_optional


def _is_concrete(calls: CallGraph, side: Side, cls: str) -> bool:
    header = _header(side, cls)
    is_leaf = not heirs_of(calls, [cls])
    is_whole = not re.search(r"\b(?:abstract|interface|partial|ABC|Protocol)\b", header)
    return kind_of(cls) == "class" and is_leaf and is_whole


def _has(calls: CallGraph, side: Side, cls: str, method: str) -> bool:
    """Whether it or a base spells the name, or may inherit it from outside the project."""
    name = SymbolId.parse(method).name
    spelled = re.compile(rf"\b{re.escape(name)}\b")
    seen, level = set[str](), {cls}
    while level := level - seen:
        seen |= level
        bases = {
            owner: {step.target for step in steps if step.type == "INHERITS"}
            for owner, steps in calls.steps_from(level).items()
        }
        for owner in level:
            definition = side.definition(owner)
            if definition is None or _member(owner, name) == method:
                continue
            body = side.code_lines(path_of(owner))[definition.line - 1 : definition.end_line]
            named = re.findall(r"(?:extends|implements|[(,:])\s*[A-Z]", definition.signature)
            if any(map(spelled.search, body)) or len(named) > len(bases[owner]):
                return True
        level = set().union(*bases.values())
    return False


def _header(side: Side, node_id: str) -> str:
    """With its decorators and modifiers."""
    definition = side.definition(node_id)
    lines = side.code_lines(path_of(node_id))
    return " ".join(lines[definition.first_line - 1 : definition.line]) if definition else ""


def _member(cls: str, name: str) -> str:
    return symbol_id("function", path_of(cls), f"{SymbolId.parse(cls).key}.{name}")
