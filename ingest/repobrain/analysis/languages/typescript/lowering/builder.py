"""Scopes, slots and sites: what every part of the lowering writes to."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression, Slot
from repobrain.analysis.languages.typescript.files import is_test_file
from repobrain.analysis.languages.typescript.outline import ScriptEntry
from repobrain.analysis.syntax import source_of
from repobrain.model.ids import SymbolId, file_id, symbol_id

_MOST_ASSIGNMENTS = 8
_USES = frozenset({"read", "write", "type", "fill"})
_ACCESSORS = {"read": "get", "write": "set"}


@dataclass(slots=True)
class LoweringFrame:
    """The function that is being lowered."""

    source: str  # the id of the node that its calls come from
    variables: dict[str, str]  # where `var` declares
    this: Expression = UNKNOWN
    home: Slot | None = None  # the owner of `this.x`, and INSTANCE or STATIC
    expected: Expression = UNKNOWN  # the type of its result
    returns: list[Expression] = field(default_factory=list)
    is_injected: bool = False  # it is a member of a decorated class
    holders: tuple[str, ...] = ()  # the ids of what is being declared, outside any body


class ScriptBuilder:
    def __init__(self, path: str, source: bytes, entries: Sequence[ScriptEntry]) -> None:
        self.path, self.source = path, source
        self.entries: dict[int, ScriptEntry] = {}  # functions and classes, by their syntax node
        self.declared: dict[int, list[ScriptEntry]] = defaultdict(
            list
        )  # by the node that names them
        for entry in entries:
            for found in (entry.found, *entry.repeats):
                assert found.place
                self.declared[found.place.holder.id].append(entry)
                if entry.kind in ("function", "class"):
                    self.entries[found.place.named.value.id] = entry
        self.scopes: list[dict[str, str]] = [{}]
        self.frame = LoweringFrame(file_id(path), self.scopes[0])
        self.slots: ir.Slots = defaultdict(list)
        self.names: list[tuple[str, str]] = []
        # By a parameter's owner: its function's owner, its position, its key and its default.
        self.parameters: dict[str, tuple[str, int, str, Node | None]] = {}
        self.depth = 0
        self.postponed: list[tuple[Node, LoweringFrame, list[dict[str, str]]]] = []
        self.in_tests = is_test_file(path)
        self.is_module = False
        self._assigned: dict[Slot, list[Expression]] = defaultdict(list)
        self._sites: dict[tuple[str, str, Expression], int] = {}
        self._counts: Counter[str] = Counter()

    def text(self, node: Node | None) -> str:
        return source_of(self.source, node)

    def id_of(self, entry: ScriptEntry) -> str:
        return symbol_id(entry.kind, self.path, entry.key)

    def fresh(self) -> str:
        """A new owner, numbered within its definition so that edits elsewhere leave it alone."""
        key = SymbolId.parse(self.frame.source).key
        self._counts[key] += 1
        return f"{key}{ir.LOCAL}{self._counts[key]}"

    @contextmanager
    def scope(self) -> Iterator[dict[str, str]]:
        self.scopes.append({})
        yield self.scopes[-1]
        self.scopes.pop()

    @contextmanager
    def inside(self, frame: LoweringFrame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        yield
        self.frame = outer

    @contextmanager
    def declaring(self, node: Node, *entries: ScriptEntry) -> Iterator[None]:
        """What is named meanwhile is used by the definitions that the node makes, if any."""
        frame, outer = self.frame, self.frame.holders
        frame.holders = tuple(map(self.id_of, entries or self.declared.get(node.id, ()))) or outer
        yield
        frame.holders = outer

    def mark(self, node: Node, name: str, owner: str, aspect: str) -> None:
        """Notes that the slot is the variable or type of this name, if the node defines one."""
        for entry in self.declared.get(node.id, ()):
            is_meant = entry.found.name == name and entry.kind in ("variable", "type")
            if is_meant and (owner, ir.NODE + aspect) not in self.slots:
                self.slots[owner, ir.NODE + aspect] = [self.id_of(entry)]
                self.names.append((f"field {name}", ""))

    def postpone(self, node: Node) -> None:
        """Keeps what lies too deep for the stack, such as the end of a long chain, for later."""
        self.postponed.append((node, replace(self.frame), self.scopes[:]))

    def declare(self, name: str, scope: dict[str, str] | None = None) -> str:
        scope = self.scopes[-1] if scope is None else scope
        if name not in scope:
            scope[name] = name if scope is self.scopes[0] else self.fresh()
        return scope[name]

    def owner_of(self, name: str) -> str | None:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        return None

    def reference(self, name: str) -> Expression:
        owner = self.owner_of(name)
        return ("global", name) if owner is None else ("ref", owner)

    def define(self, owner: str, aspect: str, value: Expression) -> None:
        values = self.slots[owner, aspect]
        if value not in values:
            values.append(value)

    def first_value(self, owner: str) -> Expression:
        """Of a variable that has been declared by now."""
        values = self.slots.get((owner, ir.VALUE)) or self._assigned.get((owner, ir.VALUE))
        return values[0] if values else UNKNOWN

    def assign(self, owner: str, aspect: str, value: Expression) -> None:
        """What is assigned counts as a guess if the slot also has a declaration."""
        if value not in (UNKNOWN, ir.OUTSIDE) or aspect == ir.VALUE:
            self._assigned[owner, aspect].append(value)

    def site(self, action: str, node: Node, expression: Expression, source: str = "") -> None:
        line = node.start_point[0] + 1
        if self.frame.holders and not source and action not in ("import", "bring"):
            self.held(action, node, expression)
            if action in _USES:
                if expression[0] != "member" or action not in _ACCESSORS:
                    return
                action = _ACCESSORS[action]
        key = action, source or self.frame.source, expression
        self._sites[key] = min(line, self._sites.get(key, line))

    def held(self, action: str, node: Node, expression: Expression) -> None:
        for holder in self.frame.holders:
            self.site("hold", node, (action, expression), holder)

    def used(self, action: str, node: Node, name: Expression) -> Expression:
        """Notes a use of the name, unless it is a local variable's or a global one's."""
        if name[0] == "member" or (name[0] == "ref" and self._is_shared(name[1])):
            self.site(action, node, name)
        return name

    def _is_shared(self, owner: str) -> bool:
        return ir.LOCAL not in owner or (owner, ir.NODE + ir.VALUE) in self.slots

    def passed(self, node: Node, value: Expression) -> None:
        """Whoever gets the value may call it."""
        if value[0] == "either":
            for option in value[1:]:
                self.passed(node, option)
        elif value[0] in ("ref", "member") or (
            value[0] == "function" and (value[1], ir.KEY) in self.slots
        ):
            self.site("pass", node, value)

    def facts(self) -> tuple[Any, ...]:
        for slot, values in self._assigned.items():
            value = ir.either(*list(dict.fromkeys(values))[:_MOST_ASSIGNMENTS])
            self.slots[slot].append(("weak", value) if self.slots[slot] else value)
        sites = [(action, source, line, e) for (action, source, e), line in self._sites.items()]
        return tuple(ir.FileFacts(dict(self.slots), sites, self.names))
