"""The records of a file's definitions, which `walk.py` finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from repobrain.model.code import Kind

if TYPE_CHECKING:
    from tree_sitter import Node

Captures = dict[str, list["Node"]]


class OutlineScope(NamedTuple):
    package: str = ""
    local: str = ""
    parent: OutlineEntry | None = None
    owner: str = ""
    variant: str = ""
    in_tests: bool = False


@dataclass(slots=True, eq=False)
class OutlineEntry:
    """A definition in its tree. Variables that are declared together share their node."""

    kind: Kind
    name: str
    local: str
    node: Node
    captures: Captures
    scope: OutlineScope  # what is around it
    owner: str  # the `local` of the type that it belongs to without being inside it, or ""
    first: Node  # its first attribute, or else `node`
    comments: Sequence[Node]  # those before it
    header: bytes  # attributes included
    in_tests: bool
    key: str = ""
    hash: str = ""
    body_hash: str = ""

    @property
    def last(self) -> Node:
        """Its node, or the text of a here document that follows that."""
        after = self.node.next_sibling if self.node.type == "assignment" else None
        return after if after and after.type == "heredoc_body" else self.node

    @property
    def full_name(self) -> str:
        """With the package that the file declares."""
        return dotted(self.scope.package, self.local)


def dotted(*parts: str) -> str:
    return ".".join(filter(None, parts))
