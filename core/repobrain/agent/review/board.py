"""The task and its notes in the graph: all that one agent leaves for the next."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from repobrain.graph.connection import Statement
from repobrain.graph.context import Context
from repobrain.model.errors import RepoBrainError
from repobrain.model.ports import Json
from repobrain.queries.reader import Reader

_TASKS_KEPT = 50


@dataclass(frozen=True, slots=True)
class Board:
    context: Context
    reader: Reader
    objects: Path  # the repository that holds the change's commits
    task_id: str
    basis: str  # of the graph and the memory; notes on another basis are written again

    def has(self, agent: str) -> bool:
        return self._find(agent) is not None

    def read(self, agent: str) -> Json:
        """An agent's findings; "task" gives the task itself."""
        found = self._find(agent)
        if found is None:
            raise RepoBrainError("The graph was rebuilt during the review.", "Run it again.")
        return found

    def open(self, task: Json, targets: Sequence[str]) -> None:
        fields = {name: task[name] for name in ("title", "number", "base", "head")}
        fields |= {"id": self.task_id, "basis": self.basis, "time": time.time()}
        outdated = "OPTIONAL MATCH (n:Note)-[:FOR]->(t) DETACH DELETE n, t"
        self.reader.graph.transact(
            [
                Statement(f"MATCH (t:Task {{id: $id}}) {outdated}", {"id": self.task_id}),
                Statement(
                    f"MATCH (t:Task) WITH t ORDER BY t.time DESC SKIP {_TASKS_KEPT} {outdated}"
                ),
                Statement(
                    "CREATE (t:Task) SET t = $fields WITH t UNWIND $ids AS id "
                    "MATCH (f:Function {id: id}) CREATE (t)-[:TARGETS]->(f)",
                    {"fields": fields | {"findings": json.dumps(task)}, "ids": list(targets)},
                ),
            ]
        )

    def write(self, agent: str, text: str, findings: Json) -> None:
        fields = {"id": f"note:{self.task_id}:{agent}", "agent": agent, "text": text}
        self.reader.graph.write(
            "MATCH (t:Task {id: $task}) MERGE (n:Note {id: $fields.id})-[:FOR]->(t) SET n = "
            "$fields",
            task=self.task_id,
            fields=fields | {"findings": json.dumps({**findings, "text": text})},
        )

    def _find(self, agent: str) -> Json | None:
        note = "" if agent == "task" else "<-[:FOR]-(n:Note {agent: $agent})"
        rows = self.reader.read(
            f"MATCH (t:Task {{id: $task, basis: $basis}}){note} "
            f"RETURN {'n' if note else 't'}.findings AS findings",
            task=self.task_id,
            basis=self.basis,
            agent=agent,
        )
        return dict(json.loads(rows[0]["findings"])) if rows else None
