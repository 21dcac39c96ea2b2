"""The task and its notes in the graph: all that one agent leaves for the next."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from repobrain.graph.connection import CypherStatement
from repobrain.graph.context import Context
from repobrain.model.errors import RepoBrainError
from repobrain.model.results.review import HistoryNote, ImpactNote, Note, Task, Verdict
from repobrain.queries.reader import Reader

_TASKS_KEPT = 50

Content = TypeVar("Content")


class Slot(str, Generic[Content]):
    """The name of a step of the review, tied to what it leaves on the board."""


TASK = Slot[Task]("task")
IMPACT = Slot[ImpactNote]("impact")
HISTORY = Slot[HistoryNote]("historian")
VERDICT = Slot[Verdict]("reviewer")


@dataclass(frozen=True, slots=True)
class Board:
    context: Context
    reader: Reader
    objects: Path  # the repository that holds the change's commits
    task_id: str
    basis: str  # of the graph and the memory; notes on another basis are written again

    def has(self, slot: str) -> bool:
        return bool(self._stored(slot))

    def read(self, slot: Slot[Content]) -> Content:
        if not (stored := self._stored(slot)):
            raise RepoBrainError("The graph was rebuilt during the review.", "Run it again.")
        content: Content = json.loads(stored)
        return content

    def open(self, task: Task, targets: Sequence[str]) -> None:
        fields = {name: task.get(name) for name in ("title", "number", "base", "head")}
        fields |= {"id": self.task_id, "basis": self.basis, "time": time.time()}
        outdated = "OPTIONAL MATCH (n:Note)-[:FOR]->(t) DETACH DELETE n, t"
        self.reader.graph.transact(
            [
                CypherStatement(f"MATCH (t:Task {{id: $id}}) {outdated}", {"id": self.task_id}),
                CypherStatement(
                    f"MATCH (t:Task) WITH t ORDER BY t.time DESC SKIP {_TASKS_KEPT} {outdated}"
                ),
                CypherStatement(
                    "CREATE (t:Task) SET t = $fields WITH t UNWIND $ids AS id "
                    "MATCH (f:Function {id: id}) CREATE (t)-[:TARGETS]->(f)",
                    {"fields": fields | {"findings": json.dumps(task)}, "ids": list(targets)},
                ),
            ]
        )

    def write(self, note: Note) -> None:
        fields = {"agent": note["agent"], "text": note["text"], "findings": json.dumps(note)}
        self.reader.graph.write(
            "MATCH (t:Task {id: $task}) MERGE (n:Note {id: $fields.id})-[:FOR]->(t) "
            "SET n = $fields",
            task=self.task_id,
            fields=fields | {"id": f"note:{self.task_id}:{note['agent']}"},
        )

    def _stored(self, slot: str) -> str:
        note = "" if slot == TASK else "<-[:FOR]-(n:Note {agent: $agent})"
        rows = self.reader.read(
            f"MATCH (t:Task {{id: $task, basis: $basis}}){note} "
            f"RETURN {'n' if note else 't'}.findings AS findings",
            task=self.task_id,
            basis=self.basis,
            agent=str(slot),
        )
        return str(rows[0]["findings"]) if rows else ""
