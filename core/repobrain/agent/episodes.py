"""Each question and answer, kept with what it used, so that a follow-up has its context."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass

from repobrain.graph.connection import Statement
from repobrain.graph.context import Context
from repobrain.memory.access import Memories
from repobrain.memory.store import Store
from repobrain.model.ports import Json
from repobrain.queries.reader import Reader
from repobrain.text.redaction import redact

_TURNS_KEPT = 2
_MOST_USED = 40
_LONGEST_TEXT = 6000


@dataclass(frozen=True, slots=True)
class Conversation:
    turns: tuple[tuple[str, str], ...] = ()  # question and answer, oldest first
    used: tuple[Json, ...] = ()  # the latest turn's first; within a turn, its targets first


def earlier_in(context: Context, reader: Reader, session: str) -> Conversation:
    if not session:
        return Conversation()
    rows = _store(context, reader).graph.read(
        "MATCH (e:Episode {session: $session, owner: $owner}) WITH e ORDER BY e.time DESC "
        f"LIMIT {_TURNS_KEPT} OPTIONAL MATCH (e)-[u:USED]->(s:Subject) WITH e, u, s ORDER BY "
        f"u.rank "
        "RETURN e.time AS time, e.question AS question, e.answer AS answer, collect(s.id) AS used "
        "ORDER BY time DESC",
        session=redact(session),
        owner=context.database.owner,
    )
    used = []
    for node_id in dict.fromkeys(node_id for row in rows for node_id in row["used"]):
        kind, _, path = node_id.partition(":")
        folder = {"id": node_id, "kind": kind, "path": path, "label": f"{path}/", "url": None}
        used += [folder] if kind == "folder" else reader.nodes([node_id])
    return Conversation(tuple((r["question"], r["answer"]) for r in reversed(rows)), tuple(used))


def record(
    context: Context, reader: Reader, session: str, turn: tuple[str, str], used: Sequence[Json]
) -> str:
    """`used` holds citations and nodes, the most relevant first. Returns the episode's id."""
    question, answer = (redact(text[:_LONGEST_TEXT]) for text in turn)
    episode = {"id": f"episode:{os.urandom(6).hex()}", "question": question, "answer": answer}
    fields = episode | {
        "session": redact(session),
        "owner": context.database.owner,
        "time": time.time(),
    }
    distinct = list({node["id"]: node for node in used}.values())[:_MOST_USED]
    rows = [{"id": n["id"], "name": n["label"], "rank": at} for at, n in enumerate(distinct)]
    is_memory = {node["id"] for node in distinct if node["kind"] == "memory"}
    link = (
        "MATCH (e:Episode {{id: $id}}) UNWIND $rows AS r {} CREATE (e)-[:USED "
        "{{rank: r.rank}}]->(s)"
    )
    subjects = link.format("MERGE (s:Subject {id: r.id}) ON CREATE SET s.name = r.name")
    memories = link.format("MATCH (s:Memory {id: r.id})")
    store = _store(context, reader)
    with store.writing():
        store.change(
            [
                Statement("CREATE (e:Episode) SET e = $fields", {"fields": fields}),
                Statement(
                    subjects,
                    {"id": episode["id"], "rows": [r for r in rows if r["id"] not in is_memory]},
                ),
                Statement(
                    memories,
                    {
                        "id": episode["id"],
                        "rows": [
                            {"id": r["id"], "rank": r["rank"]} for r in rows if r["id"] in is_memory
                        ],
                    },
                ),
            ]
        )
    return episode["id"]


def _store(context: Context, reader: Reader) -> Store:
    return Memories(context, reader.checkout).project
