"""Scopes, slots and sites: what a lowering writes to, for a language with an `outline.scm`.

A subclass's `handlers` has a method for each type of node that means something, which returns the
node's expression or None. Other nodes are only searched. A definition's owner is its key.
"""

from __future__ import annotations

import marshal
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression
from repobrain.analysis.evaluator.namespaces import ID, qualified
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.model.ids import file_id, symbol_id

_DEEPEST = 80

Handlers = dict[str, Callable[[Node], Expression | None]]


class Builder:
    def __init__(self, path: str, source: bytes, entries: Sequence[OutlineEntry]) -> None:
        self.path, self.source = path, source
        self.entries: dict[int, list[OutlineEntry]] = defaultdict(
            list
        )  # by the id of their syntax node
        for entry in entries:
            self.entries[entry.node.id].append(entry)
        self.slots: ir.Slots = defaultdict(list)
        self.names: list[tuple[str, str]] = []
        self.scopes: list[dict[str, Expression]] = [{}]
        self.around: OutlineEntry | None = None  # the definition that is being lowered
        self._sites: dict[tuple[str, str, Expression], int] = {}
        self._counts: Counter[str] = Counter()
        self._handlers = self.handlers()
        self._depth = 0
        self._postponed: list[tuple[Node, OutlineEntry | None, list[dict[str, Expression]]]] = []

    def handlers(self) -> Handlers:
        """The method for each type of node. Each subclass adds its own."""
        return {}

    def facts(self, root: Node) -> bytes:
        self.lower(root)
        while self._postponed:
            node, self.around, self.scopes = self._postponed.pop()
            self.lower(node)
        sites = [(action, source, line, e) for (action, source, e), line in self._sites.items()]
        return marshal.dumps(tuple(ir.FileFacts(dict(self.slots), sites, self.names)))

    def lower(self, node: Node | None) -> Expression:
        if node is None:
            return UNKNOWN
        if self._depth >= _DEEPEST:  # such as the start of a long chain
            self._postponed.append((node, self.around, self.scopes[:]))
            return UNKNOWN
        self._depth += 1
        found = self._handlers.get(node.type, self.search)(node)
        self._depth -= 1
        return found or UNKNOWN

    def search(self, node: Node) -> None:
        for child in node.named_children:
            self.lower(child)

    def field(self, node: Node, name: str) -> Expression:
        return self.lower(node.child_by_field_name(name))

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode() if node else ""

    def id_of(self, entry: OutlineEntry | None) -> str:
        return symbol_id(entry.kind, self.path, entry.key) if entry else file_id(self.path)

    def fresh(self) -> str:
        """A new owner, numbered within its definition so that edits elsewhere leave it alone."""
        key = self.around.key if self.around else ""
        self._counts[key] += 1
        return f"{key}{ir.LOCAL}{self._counts[key]}"

    @contextmanager
    def scope(self, entry: OutlineEntry | None = None) -> Iterator[None]:
        """A block, or the inside of a definition."""
        outer, self.around = self.around, entry or self.around
        self.scopes.append({})
        yield
        self.scopes.pop()
        self.around = outer

    def find(self, name: str) -> Expression | None:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        return None

    def local(self, name: str, value: Expression) -> str:
        """Declares a local variable, and returns its owner."""
        owner = self.fresh()
        self.scopes[-1][name] = ("ref", owner)
        self.define(owner, ir.VALUE, value)
        return owner

    def type_parameter(self, generic: str, name: str) -> str:
        """Declares the next one of that owner, whose BOUND the caller may then define."""
        owner = self.fresh()
        self.scopes[-1][name] = ("variable", owner)
        self.define(generic, ir.TYPE_PARAMETERS, owner)
        return owner

    def define(self, owner: str, aspect: str, value: Any) -> None:
        if value != UNKNOWN and value not in self.slots[owner, aspect]:
            self.slots[owner, aspect].append(value)

    def definition(self, entry: OutlineEntry) -> Expression:
        """What stands for it. A variable is a getter, whose type goes into RETURNS."""
        self.define(entry.key, ir.KEY, entry.key)
        self.define(entry.key, ID, self.id_of(entry))
        return "getter" if entry.kind == "variable" else entry.kind, entry.key

    def publish(self, namespace: str, name: str, value: Expression) -> None:
        """Puts a name into a namespace that other files share."""
        full = qualified(namespace, name)
        if (ir.MODULE, full) not in self.slots:
            self.names.append((full, ir.MODULE))
        self.define(ir.MODULE, full, value)

    def site(self, action: str, node: Node, expression: Expression, source: str = "") -> Expression:
        key, line = (action, source or self.id_of(self.around), expression), node.start_point[0] + 1
        self._sites[key] = min(line, self._sites.get(key, line))
        return expression

    def use(self, action: str, node: Node, name: Expression) -> Expression:
        """A site, unless the name is local. A variable holds what its value names."""
        if name[0] in ("ref", "variable", "outside") or name == UNKNOWN:
            return name
        if self.around and self.around.kind == "variable" and action != "type":
            if action == "call":
                self.site(action, node, name, file_id(self.path))
            action = "holds"
        return self.site(action, node, name)
