"""Each question and answer, kept with what it used, so that a follow-up has its context."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass

from repobrain.graph.connection import CypherStatement
from repobrain.graph.context import Context
from repobrain.memory.access import Memories
from repobrain.memory.store import MemoryStore
from repobrain.model.ids import kind_of
from repobrain.model.project import Checkout
from repobrain.model.results.ask import ToolStep
from repobrain.model.results.common import BriefNode
from repobrain.model.results.memory import ShownMemory
from repobrain.queries.reader import Reader
from repobrain.queries.targets import Target, target_of
from repobrain.text.redaction import redact

_TURNS_KEPT = 2
_MOST_STEPS = 12
_MOST_USED = 40
_LONGEST_TEXT = 6000


@dataclass(frozen=True, slots=True)
class EarlierTurns:
    turns: tuple[tuple[str, str], ...] = ()  # question and answer, oldest first
    used: tuple[Target, ...] = ()  # the latest turn's first; within a turn, its targets first
    memories: tuple[ShownMemory, ...] = ()  # those that the latest turn cited


def earlier_in(context: Context, reader: Reader, session: str) -> EarlierTurns:
    if not session:
        return EarlierTurns()
    rows = _store(context, reader).graph.read(
        "MATCH (e:Episode {session: $session, owner: $owner}) WITH e ORDER BY e.time DESC "
        f"LIMIT {_TURNS_KEPT} OPTIONAL MATCH (e)-[u:USED]->(s) "
        "WITH e, u, s ORDER BY u.rank "
        "RETURN e.time AS time, e.question AS question, e.answer AS answer, "
        "collect([s.id, labels(s)[0]]) AS used ORDER BY time DESC",
        session=redact(session),
        owner=context.database.owner,
    )
    used = []
    # After a question that found nothing, "it" is not the subject before that.
    has_found = bool(rows) and any(i for i, _ in rows[0]["used"])
    subjects = (i for row in rows if has_found for i, label in row["used"] if label == "Subject")
    for node_id in dict.fromkeys(subjects):
        if kind_of(node_id) == "folder" or reader.nodes([node_id]):
            used.append(target_of(reader, node_id))
    memories = Memories(context, reader.checkout)
    cited = (memories.find(i) for row in rows[:1] for i, label in row["used"] if label == "Memory")
    return EarlierTurns(
        tuple((row["question"], row["answer"]) for row in reversed(rows)),
        tuple(used),
        tuple(memories.describe(memory, store) for store, memory in cited),
    )


def last_asked(context: Context, checkout: Checkout, session: str) -> float:
    """When the session last asked about that project; 0 if never."""
    rows = Memories(context, checkout).project.graph.read(
        "MATCH (e:Episode {session: $session, owner: $owner}) RETURN max(e.time) AS time",
        session=redact(session),
        owner=context.database.owner,
    )
    return float(rows[0]["time"] or 0) if rows else 0


def record(
    context: Context,
    reader: Reader,
    session: str,
    turn: tuple[str, str],
    used: Sequence[BriefNode],
    steps: Sequence[ToolStep] = (),
) -> str:
    """Store a turn with what it used, the most relevant first. Returns the episode's id."""
    question, answer = (redact(text[:_LONGEST_TEXT]) for text in turn)
    episode_id = f"episode:{os.urandom(6).hex()}"
    fields = {"id": episode_id, "question": question, "answer": answer, "time": time.time()}
    fields |= {"session": redact(session), "owner": context.database.owner}
    if session:  # the window shows them again
        fields["steps"] = json.dumps([*map(_kept, steps[:_MOST_STEPS])])
    subjects, memories = [], []
    for rank, node in enumerate(list({node["id"]: node for node in used}.values())[:_MOST_USED]):
        if node["kind"] == "memory":
            memories.append({"id": node["id"], "rank": rank})
        else:
            subjects.append({"id": node["id"], "rank": rank, "name": node["label"]})
    statements = [CypherStatement("CREATE (e:Episode) SET e = $fields", {"fields": fields})]
    for find, rows in (
        ("MERGE (s:Subject {id: r.id}) ON CREATE SET s.name = r.name", subjects),
        ("MATCH (s:Memory {id: r.id})", memories),
    ):
        start, link = "MATCH (e:Episode {id: $id})", "CREATE (e)-[:USED {rank: r.rank}]->(s)"
        query = f"{start} UNWIND $rows AS r {find} {link}"
        statements.append(CypherStatement(query, {"id": episode_id, "rows": rows}))
    store = _store(context, reader)
    with store.writing():
        store.change(statements)
    return episode_id


def _kept(step: ToolStep) -> ToolStep:
    given = {k: redact(v) for k, v in step["arguments"].items() if isinstance(v, str)}
    queries = [redact(query[:_LONGEST_TEXT]) for query in step["queries"][:_MOST_STEPS]]
    return {"name": step["name"], "arguments": given, "queries": queries}


def _store(context: Context, reader: Reader) -> MemoryStore:
    return Memories(context, reader.checkout).project
