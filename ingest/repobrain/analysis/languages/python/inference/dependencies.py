"""The parts of files that an answer of the index can depend on, and which an edit changes."""

from __future__ import annotations

from typing import Final

from repobrain.analysis.dependencies import dependency
from repobrain.analysis.languages.python import ir

# The parts of a scope, besides each name that it binds.
HEADER: Final = "<header>"  # all but its bindings and variables
ALL_NAMES: Final = "<all>"
FIXTURES: Final = "<fixtures>"
SIZE: Final = "<size>"  # whether it `is_large`
# Look-ups of modules.
PLACE: Final = "<place>"
TOP_LEVEL: Final = "<top>"

MAX_SMALL: Final = 8  # public definitions
ABSENT: Final = ir.LoweredScope(
    ir.FUNCTION, "", "", 0, {}, (), (), "", "", (), "", (), (), None, (), {}
)


def is_large(scope: ir.LoweredScope) -> bool:
    public = (bindings for name, bindings in scope.bindings.items() if name[:1] != "_")
    return sum(any(one[0] == ir.DEFINED for one in bindings) for bindings in public) > MAX_SMALL


def possible_fixtures(scopes: dict[str, ir.LoweredScope], key: str) -> list[tuple[str, ir.Binding]]:
    """A scope's fixtures, and its imports, any of which may be one."""
    return [
        (name, binding)
        for name, bindings in scopes.get(key, ABSENT).bindings.items()
        for binding in bindings
        if binding[0] == ir.IMPORTED or (binding[0] == ir.DEFINED and scopes[binding[1]].fixture)
    ]


def _header(scope: ir.LoweredScope) -> ir.LoweredScope:
    return scope._replace(bindings={}, variables={})


def changed_dependencies(
    path: str, before: dict[str, ir.LoweredScope], after: dict[str, ir.LoweredScope]
) -> set[int]:
    changed: set[int] = set()
    for key in before.keys() | after.keys():
        old, new = before.get(key, ABSENT), after.get(key, ABSENT)
        names = old.bindings.keys() | new.bindings.keys()
        parts = [name for name in names if old.bindings.get(name) != new.bindings.get(name)]
        parts += [name for name, _ in old.variables.items() ^ new.variables.items()]
        if parts or list(old.bindings) != list(new.bindings):
            parts.append(ALL_NAMES)
        if old != new and _header(old) != _header(new):
            parts.append(HEADER)
        if parts and is_large(old) != is_large(new):
            parts.append(SIZE)
        if names and possible_fixtures(before, key) != possible_fixtures(after, key):
            parts.append(FIXTURES)
        changed.update(dependency(f"{path}::{key}", part) for part in parts)
    return changed
