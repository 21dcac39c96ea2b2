"""One member's nodes inside another's answer. There, each path starts with `MEMBER:`."""

from __future__ import annotations

from collections.abc import Iterable

from repobrain.ingest.differences import DefinitionChange, Side, Sides
from repobrain.model.results.common import Node
from repobrain.queries.files import bytes_of
from repobrain.queries.reader import Reader, Step


class Foreign:
    """Renames the nodes of the member that `reader` reads."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.mark = f"{reader.checkout.short_name}:"

    def id(self, node_id: str) -> str:
        """One that came from a third member has its mark already."""
        if not node_id or node_id in self._reader.foreign:
            return node_id
        return _marked(node_id, self.mark)

    def step(self, step: Step) -> Step:
        return step._replace(source=self.id(step.source), target=self.id(step.target))

    def crossing(self, step: Step) -> Step:
        """One whose source is the other member's own."""
        return step._replace(target=self.id(step.target))

    def change(self, change: DefinitionChange) -> DefinitionChange:
        return DefinitionChange(change.status, self.id(change.before), self.id(change.after))

    def introduce(self, ids: Iterable[str], to: Reader) -> None:
        """Let another member's reader show these nodes, and the classes around them."""
        own = self._reader.nodes(ids)
        own += self._reader.nodes(node["parent"] for node in own if node.get("parent"))
        nodes = [self._node(node) for node in own]
        to.adopt(nodes)
        to.foreign.update(node["id"] for node in nodes)

    def sides(self, sides: Sides, other: Reader) -> Sides:
        """A change's, in which the other member's own files stand as they are."""

        def joined(side: Side) -> Side:
            def read(path: str) -> bytes:
                if path.startswith(self.mark):
                    return side.read(path.removeprefix(self.mark))
                return bytes_of(other.checkout.root, path)

            return Side(read)

        return Sides(*map(joined, sides))

    def _node(self, node: Node) -> Node:
        is_foreign = node["id"] in self._reader.foreign
        return node if is_foreign else of_member(node, self._reader.checkout.name)


def of_member(node: Node, repo: str) -> Node:
    """As it stands among another member's nodes."""
    mark = f"{repo.rpartition('/')[2]}:"
    renamed: Node = {**node, "id": _marked(node["id"], mark), "repo": repo}
    renamed["label"] = mark + node["label"]
    if node.get("parent"):
        renamed["parent"] = _marked(node["parent"], mark)
    return renamed


def _marked(node_id: str, mark: str) -> str:
    kind, _, address = node_id.partition(":")
    return f"{kind}:{mark}{address}"
