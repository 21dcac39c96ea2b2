"""The keys of graphs on a cluster, where a key decides the shard.

Only the part of a key in braces is hashed, if there is one. So a code graph joins its project's
memory by carrying that graph's whole name in braces, and durable graphs keep their plain names.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from repobrain.graph import names

_CODE, _STAGING = names.code_graph(""), names.staging_graph("")


class Queryable(Protocol):
    """A graph, as far as its queries go."""

    def read(self, cypher: str, /, **parameters: object) -> list[dict[str, Any]]: ...

    def write(self, cypher: str, /, **parameters: object) -> list[dict[str, Any]]: ...


class Placement:
    """A code graph's key is recorded in the catalog and never changes, so none is left behind."""

    def __init__(self, catalog: Queryable, has_key: Callable[[str], object]) -> None:
        self._catalog, self._has_key = catalog, has_key
        self._keys: dict[str, str] = {}

    def key(self, name: str) -> str:
        if name.startswith(_STAGING):
            # It is renamed to the code graph, which works only within one slot.
            code = self.key(_CODE + name.removeprefix(_STAGING))
            return _beside(name, code.partition("{")[2].removesuffix("}") or code)
        if name.startswith(_CODE) and name not in self._keys:
            self._place(name)
        return self._keys.get(name, name)

    def _place(self, name: str) -> None:
        catalog = self._catalog
        rows = catalog.read("MATCH (p:Placement {name: $name}) RETURN p.key AS key", name=name)
        if not rows:
            owner = "MATCH (c:Checkout {id: $id}) RETURN c.project AS project"
            checkouts = catalog.read(owner, id=name.removeprefix(_CODE))
            if not checkouts:
                return
            # One that came from a single server stays where it is.
            came_over = self._has_key(name)
            key = name if came_over else _beside(name, names.memory_graph(checkouts[0]["project"]))
            rows = catalog.write(
                "MERGE (p:Placement {name: $name}) ON CREATE SET p.key = $key RETURN p.key AS key",
                name=name,
                key=key,
            )
        self._keys[name] = rows[0]["key"]


def _beside(name: str, other: str) -> str:
    return f"{name}{{{other}}}"
