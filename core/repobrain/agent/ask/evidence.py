"""Looking things up for one question, and keeping everything that was found."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Concatenate, ParamSpec, TypeVar

from repobrain.agent.citations import Facts
from repobrain.graph.context import Context
from repobrain.model.errors import RepoBrainError
from repobrain.model.results.ask import ToolStep
from repobrain.model.results.common import BriefNode, Chain, ToolName
from repobrain.model.results.events import ToolResultEvent
from repobrain.model.results.lookups import Lookup
from repobrain.model.results.memory import ShownMemory
from repobrain.present.presenters import presenter_of
from repobrain.queries.targets import Target

LookupT = TypeVar("LookupT", bound=Lookup)
Arguments = ParamSpec("Arguments")

_PATHS_SHOWN = 8
_PATHS_PER_EVENT = 40


class Evidence(Facts):
    """The only source of an answer's facts."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.attached: dict[str, ShownMemory] = {}  # those that came unasked, with some code
        self.steps: list[ToolStep] = []
        self._paths: list[Chain] = []

    def ask(
        self,
        name: ToolName[LookupT],
        question: Callable[Concatenate[Context, Arguments], LookupT],
        /,
        *unnamed: Arguments.args,
        **named: Arguments.kwargs,
    ) -> LookupT:
        """Call the function behind a tool. The step shows the named arguments."""
        shown = {k: v.address if isinstance(v, Target) else v for k, v in named.items()}
        return self.step(name, shown, lambda: question(self.context, *unnamed, **named))

    def step(
        self,
        name: ToolName[LookupT],
        arguments: Mapping[str, object],
        look_up: Callable[[], LookupT],
    ) -> LookupT:
        """Run one lookup, report it, and keep what it found."""
        context = self.context
        context.emit({"type": "tool_call", "name": name, "arguments": arguments})
        outcome = ToolResultEvent(type="tool_result", name=name, paths=[], queries=[])
        first_query = len(context.queries)
        try:
            result = look_up()
        except RepoBrainError as error:
            context.emit(outcome | {"error": str(error)})
            raise
        queries = list(dict.fromkeys(context.queries[first_query:]))
        self.steps.append({"name": name, "arguments": arguments, "queries": queries})
        paths = self._keep(result, presenter_of(name).nodes(result))[:_PATHS_PER_EVENT]
        context.emit(outcome | {"paths": paths, "queries": queries, "result": result})
        return result

    def know(self, nodes: Iterable[BriefNode]) -> None:
        for node in nodes:
            self.nodes[node["id"]] = node | self.nodes.get(node["id"], node)

    def prove(self, paths: Iterable[Chain]) -> None:
        """Keep chains that no tool returned."""
        self._paths += paths

    def paths_for(self, cited: list[str]) -> list[Chain]:
        """The chains that end on cited things, each adding something, in the order cited."""
        place = {node_id: at for at, node_id in reversed(list(enumerate(cited)))}
        known = {*place, *self.focus}
        chosen: list[tuple[int, Chain]] = []
        covered: set[tuple[str, str]] = set()
        for path in self._paths:
            ids, kind = [node["id"] for node in path["nodes"]], path["nodes"][0]["kind"]
            edges = {(edge["source"], edge["target"]) for edge in path["edges"]}
            # A person counts through a cited change; anything else by being cited itself.
            ends = ids[:2] if kind == "person" else [ids[0]]
            if ids[0] in self.focus or kind == "file":
                ends = [*ends, ids[-1]]
            if all(node_id in known for node_id in ends) and not edges <= covered:
                covered |= edges
                chosen.append((max(place.get(node_id, 0) for node_id in ends), path))
        return [path for _, path in sorted(chosen, key=lambda pair: pair[0])][:_PATHS_SHOWN]

    def _keep(self, result: Lookup, nodes: Iterable[BriefNode | None]) -> list[Chain]:
        """Take in a result with the nodes that it names, and return its paths."""
        memories = {m["id"]: m for m in result["memories"]} if "memories" in result else {}
        self.memories |= memories
        if "target" in result and (target := result["target"]):
            self.focus.append(target["id"])
            self.attached |= memories
            self.know([target])
        paths = list(result["paths"]) if "paths" in result else []
        calls = [chain] if "calls" in result and (chain := result["calls"]) else []
        # How recall came to a memory is no path of the code graph.
        proofs = [path for path in (*calls, *paths) if path["nodes"][0]["kind"] != "memory"]
        self.know(filter(None, nodes))
        self.know(node for path in proofs for node in path["nodes"])
        self._paths += proofs
        return paths
