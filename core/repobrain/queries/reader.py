"""One code graph, and its nodes and chains as results show them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar, cast
from urllib.parse import quote

from repobrain.graph.connection import Graph, Row
from repobrain.graph.schema import Meta, is_sweeping
from repobrain.model.code import Conventions
from repobrain.model.errors import LackingObjectError
from repobrain.model.ids import LABELS, kind_of, label_of
from repobrain.model.kinds import KINDS, SYMBOL_KINDS
from repobrain.model.project import Checkout
from repobrain.model.results.common import BriefNode, Chain, Edge, Node
from repobrain.system.home import Home
from repobrain.text.wording import day

Item = TypeVar("Item")

_LACKING = (
    "git lacks earlier versions of some files, so their lines were not followed. "
    "In a partial clone: `git fetch --refetch`."
)


class Step(NamedTuple):
    """An edge, as it points in the graph."""

    source: str
    type: str
    target: str
    how: str = ""
    line: int = 0

    def shown(self) -> Edge:
        edge = Edge(source=self.source, type=self.type, target=self.target)
        if self.how:
            edge["how"] = self.how
        if self.line:
            edge["line"] = self.line
        return edge


class Reader:
    """Reads one code graph for one answer, and keeps the nodes that it has read."""

    def __init__(
        self,
        home: Home,
        graph: Graph,
        meta: Meta,
        checkout: Checkout,
        conventions_of: Callable[[str], Conventions],
    ) -> None:
        self.conventions_of = conventions_of  # by path
        self.home = home
        self.graph = graph
        self.meta = meta
        self.checkout = checkout
        self.asked_at: float | None = None  # a scan of the files since then is new enough
        self.is_checkout = True  # False where another revision is laid over the graph
        self.truncated = False
        self.blind_spots: list[str] = []  # met on the way, and added to the answer
        self.other_test_code: set[str] = set()  # ids, in another revision that is laid over it
        self.foreign: set[str] = set()  # the ids of other repositories' nodes that it has adopted
        self._nodes: dict[str, Node] = {}

    def read(self, cypher: str, /, **parameters: object) -> list[Row]:
        return self.graph.read(cypher, **parameters)

    def around(self, ids: Iterable[str], cypher: str, /, **parameters: object) -> list[Row]:
        """Run a query in which `n` is each of these nodes in turn."""
        by_label = defaultdict(list)
        for node_id in dict.fromkeys(ids):
            if kind_of(node_id) in LABELS:
                by_label[label_of(node_id)].append(node_id)
        rows = []
        for label, group in by_label.items():
            # WITH keeps the planner from starting at the other end of the pattern.
            start = f"UNWIND $ids AS id MATCH (n:{label} {{id: id}}) WITH n"
            rows += self.read(f"{start} {cypher}", ids=group, **parameters)
        return rows

    def nodes(self, ids: Iterable[str]) -> list[Node]:
        """Those that exist, in the order given."""
        wanted = list(ids)
        missing = [node_id for node_id in wanted if node_id not in self._nodes]
        for kind in sorted(set(map(kind_of, missing)) & KINDS.keys()):
            columns = ", ".join(f"n.{name} AS {name}" for name in ("id", *KINDS[kind].shown))
            for row in self.around((i for i in missing if kind_of(i) == kind), f"RETURN {columns}"):
                self.know(row)
        return [self._nodes[node_id] for node_id in wanted if node_id in self._nodes]

    def node(self, node_id: str) -> Node:
        return self.nodes([node_id])[0]

    def ancestors(self, node_id: str) -> Iterator[str]:
        """The ids of the definitions around a node, from the inside out."""
        for node in self.nodes([node_id]):
            if kind_of(parent := node.get("parent", "")) in SYMBOL_KINDS:
                yield parent
                yield from self.ancestors(parent)

    def know(self, row: Row) -> None:
        """Take a node's stored properties, also of one that is not in the graph."""
        kind = kind_of(row["id"])
        shown = {name: row[name] for name in KINDS[kind].shown}
        if kind == "decision":  # it stands in a file, or else in a commit
            shown = {name: value for name, value in shown.items() if value is not None}
        node = cast(Node, {"id": row["id"], "kind": kind, **shown})  # a database row comes in
        if "time" in node:
            node["date"] = day(node["time"]) if node["time"] else None
        if "size" in node:
            node["sweeping"] = is_sweeping(node["size"], node["files"])
        node["label"], node["url"] = _label(node), self._url(node)
        self._nodes[node["id"]] = node

    def adopt(self, nodes: Iterable[Node]) -> None:
        """Take nodes of another revision, so that chains can end at what is gone."""
        self._nodes |= {node["id"]: node for node in nodes}

    def paths(self, chains: Iterable[tuple[str, Sequence[Step]]]) -> list[Chain]:
        """Each chain is its first node and the edges from there, which may point either way."""
        walks = [(_walk(start, steps), steps) for start, steps in chains]
        self.nodes(node_id for ids, _ in walks for node_id in ids)
        return [
            {
                "nodes": [brief(node) for node in self.nodes(ids)],
                "edges": [step.shown() for step in steps],
            }
            for ids, steps in walks
        ]

    @contextmanager
    def unless_git_lacks_it(self) -> Iterator[None]:
        """For reading old versions: where one is missing, the answer goes on, and says so."""
        try:
            yield
        except LackingObjectError:
            self.blind_spots.append(_LACKING)

    def cut(self, items: Sequence[Item], limit: int) -> list[Item]:
        self.truncated |= 0 < limit < len(items)
        return list(items[: limit or None])

    def _url(self, node: Node) -> str | None:
        site = self.meta.web_url
        if not site:
            return None
        if "path" in node:
            anchor = f"#L{node['line']}" if "line" in node else ""
            return f"{site}/blob/{self.meta.head or 'HEAD'}/{quote(node['path'])}{anchor}"
        if node["kind"] == "person":
            return f"{site.rsplit('/', 2)[0]}/{quote(node['login'])}" if node["login"] else None
        page = {"pr": _pull_page(site), "issue": "issues"}.get(node["kind"], "commit")
        return f"{site}/{page}/{node.get('number') or node['sha']}"


def brief(node: BriefNode) -> BriefNode:
    """The node with only the keys of a `BriefNode`, which mypy cannot follow through a loop."""
    return cast(BriefNode, {k: v for k, v in node.items() if k in BriefNode.__annotations__})


def _walk(start: str, steps: Sequence[Step]) -> list[str]:
    ids = [start]
    for step in steps:
        ids.append(step.target if step.source == ids[-1] else step.source)
    return ids


def _label(node: Node) -> str:
    match node["kind"]:
        case "pr":
            return f"PR #{node['number']}"
        case "issue":
            return f"issue #{node['number']}"
        case "route":
            return node["name"]
        case "commit":
            return node["sha"][:8]
        case "decision" if "path" in node:
            return f"{node['path']}:{node['line']}" if "line" in node else node["path"]
        case "decision":
            return node["sha"][:8]
        case _:
            return node.get("local") or node.get("path") or node["name"]


def _pull_page(site: str) -> str:
    host = site.split("/")[2]
    pages = {"gitlab": "-/merge_requests", "bitbucket": "pull-requests", "azure": "pullrequest"}
    return next((page for word, page in pages.items() if word in host), "pull")
