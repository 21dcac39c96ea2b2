"""A scope while it is being read."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final

from tree_sitter import Node

from repobrain.analysis.languages.python import ir

MAX_BINDINGS: Final = 200  # of one name


@dataclass(slots=True)
class ScopeDraft:
    kind: int
    key: str
    name: str
    parent: ScopeDraft | None
    line: int
    flags: int = 0
    bindings: dict[str, list[ir.Binding]] = field(default_factory=dict)
    positional: list[str] = field(default_factory=list)
    keyword_only: list[str] = field(default_factory=list)
    star: str = ""
    double_star: str = ""
    returned: list[str] = field(default_factory=list)
    fixture: str = ""
    bases: list[ir.Dotted] = field(default_factory=list)
    metaclass: ir.Dotted = ()
    exports: list[str] | None = None
    plugins: list[str] = field(default_factory=list)
    statements: list[tuple[int, ir.Expression]] = field(default_factory=list)
    annotations: dict[str, ir.Expression] = field(default_factory=dict)
    fixtures: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    defines: dict[int, str] = field(default_factory=dict)
    mentions: dict[tuple[str, ir.Dotted], tuple[int, str]] = field(default_factory=dict)  # by user

    receiver: str = ""  # the name of `self`
    branches: int = 0  # how many conditions and loops surround the statement at hand
    in_loop: bool = False
    carried: bool = False  # the loop at hand assigns a name that it read earlier
    read: set[str] = field(default_factory=set)
    captured: set[str] = field(default_factory=set)  # names that inner scopes read
    shared: set[str] = field(default_factory=set)  # declared global or nonlocal
    assigned: dict[str, Node | None] = field(default_factory=dict)  # each name's latest value

    def bind(self, name: str, binding: ir.Binding) -> None:
        known = self.bindings.setdefault(name, [])
        if len(known) < MAX_BINDINGS and binding not in known:
            known.append(binding)

    def is_parameter(self, name: str) -> bool:
        return name in self.positional or name in self.keyword_only

    def scope(self) -> ir.LoweredScope:
        bindings = self.bindings
        if self.kind == ir.FUNCTION:
            bindings = {name: bindings[name] for name in bindings if name in self.captured}
        return ir.LoweredScope(
            self.kind,
            self.name,
            self.parent.key if self.parent else "",
            self.flags,
            {name: tuple(found) for name, found in bindings.items()},
            tuple(self.positional),
            tuple(self.keyword_only),
            self.star,
            self.double_star,
            tuple(self.returned),
            self.fixture,
            tuple(self.bases),
            self.metaclass,
            None if self.exports is None else tuple(self.exports),
            tuple(self.plugins),
            self.variables,
        )

    def body(self) -> ir.Body:
        return ir.Body(
            self.key,
            self.line,
            self.statements,
            self.annotations,
            tuple(self.fixtures),
            self.defines,
        )
