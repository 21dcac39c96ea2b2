"""Calling tools for one question, and keeping everything that they returned."""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.agent.citations import Facts
from repobrain.graph.context import Context
from repobrain.model.errors import RepoBrainError
from repobrain.model.ports import Json
from repobrain.queries.reader import brief
from repobrain.tools.registry import TOOLS

_PATHS_SHOWN = 8
_PATHS_PER_EVENT = 40


class Evidence(Facts):
    """The only source of an answer's facts."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.nodes: dict[str, Json] = {}
        self.memories: dict[str, Json] = {}
        self.attached: dict[str, Json] = {}  # the memories that came unasked, with some code
        self.steps: list[Json] = []
        self.shown: list[str] = []  # the text that a model was given
        self.focus: list[str] = []  # the ids of the targets, in the order asked about
        self._paths: list[Json] = []

    def call(self, name: str, /, **arguments: object) -> Json:
        emit = self.context.emit
        emit({"type": "tool_call", "name": name, "arguments": arguments})
        first_query = len(self.context.queries)
        try:
            result = TOOLS[name](self.context, arguments)
        except RepoBrainError as error:
            emit(
                {
                    "type": "tool_result",
                    "name": name,
                    "error": str(error),
                    "paths": [],
                    "queries": [],
                }
            )
            raise
        queries = list(dict.fromkeys(self.context.queries[first_query:]))
        self.steps.append({"name": name, "arguments": arguments, "queries": queries})
        self.add(result)
        if result.get("target"):
            self.focus.append(result["target"]["id"])
            self.attached |= {memory["id"]: memory for memory in result.get("memories", ())}
        paths = result.get("paths", [])[:_PATHS_PER_EVENT]
        emit(
            {
                "type": "tool_result",
                "name": name,
                "paths": paths,
                "queries": queries,
                "result": result,
            }
        )
        return result

    def add(self, result: Json) -> None:
        for node in _nodes_in(result):
            self.nodes[node["id"]] = node | self.nodes.get(node["id"], {})
        self.memories |= {memory["id"]: memory for memory in result.get("memories", ())}
        paths = (*filter(None, [result.get("calls")]), *result.get("paths", ()))
        self._paths += [path for path in paths if "kind" in path["nodes"][0]]

    def citation(self, node_id: str, text: str) -> Json:
        if memory := self.memories.get(node_id):
            return {"id": node_id, "kind": "memory", "label": memory["text"], "text": text}
        return brief(self.nodes[node_id]) | {"text": text}

    def paths_for(self, cited: list[str]) -> list[Json]:
        """The chains that end on cited things, each adding something, in the order cited."""
        place = {node_id: at for at, node_id in reversed(list(enumerate(cited)))}
        known = {*place, *self.focus}
        chosen: list[tuple[int, Json]] = []
        covered: set[tuple[str, str]] = set()
        for path in self._paths:
            ids = [node["id"] for node in path["nodes"]]
            edges = {(edge["source"], edge["target"]) for edge in path["edges"]}
            # A person counts through a cited change; anything else by being cited itself.
            ends = ids[:2] if ids[0].startswith("person:") else [ids[0]]
            if ids[0] in self.focus or ids[0].startswith("file:"):
                ends = [*ends, ids[-1]]
            if all(node_id in known for node_id in ends) and not edges <= covered:
                covered |= edges
                chosen.append((max(place.get(node_id, 0) for node_id in ends), path))
        return [path for _, path in sorted(chosen, key=lambda pair: pair[0])][:_PATHS_SHOWN]


def _nodes_in(value: object) -> Iterator[Json]:
    if isinstance(value, dict):
        if {"id", "kind", "label"} <= value.keys():
            yield value
        # A query's own rows can be made to look like anything.
        for key, inner in value.items():
            if key not in ("rows", "memories"):
                yield from _nodes_in(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _nodes_in(inner)
