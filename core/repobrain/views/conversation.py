"""A conversation as the window shows it again: from memory, so that what is forgotten is gone."""

from __future__ import annotations

import json
from typing import NamedTuple

from repobrain.graph.connection import Row
from repobrain.graph.context import Context
from repobrain.memory.access import Memories
from repobrain.model.project import Checkout
from repobrain.model.results.ask import ToolStep
from repobrain.model.results.pictures import Conversation
from repobrain.workspace.targets import members_of

_MOST_TURNS = 30
_MOST_CONVERSATIONS = 8
_TURNS = (
    "MATCH (e:Episode {session: $session, owner: $owner}) WITH e ORDER BY e.time DESC "
    f"LIMIT {_MOST_TURNS} OPTIONAL MATCH (e)-[u:USED]->(s) WITH e, u, s ORDER BY u.rank "
    "RETURN e.time AS time, e.question AS question, e.answer AS answer, e.steps AS steps, "
    "collect(s.id) AS used"
)
_SESSIONS = (
    "MATCH (e:Episode {owner: $owner}) WHERE e.session STARTS WITH 'viewer-' "
    "WITH e ORDER BY e.time RETURN e.session AS session, collect(e.question)[0] AS title, "
    f"max(e.time) AS time ORDER BY time DESC LIMIT {_MOST_CONVERSATIONS}"
)


class StoredTurn(NamedTuple):
    checkout: Checkout  # the one that answered
    question: str
    answer: str
    used: list[str]  # ids
    steps: list[ToolStep]


def turns(context: Context, session: str) -> list[StoredTurn]:
    rows = sorted(_read(context, _TURNS, session=session), key=lambda pair: pair[1]["time"])
    return [
        StoredTurn(member, row["question"], row["answer"], row["used"], json.loads(steps))
        for member, row in rows[-_MOST_TURNS:]
        for steps in [row["steps"] or "[]"]
    ]


def conversations(context: Context) -> list[Conversation]:
    """The latest first, each by its first question."""
    rows = sorted((row for _, row in _read(context, _SESSIONS)), key=lambda row: row["time"])
    found = {
        row["session"]: Conversation(session=row["session"], title=row["title"]) for row in rows
    }
    return [*reversed(found.values())][:_MOST_CONVERSATIONS]


def _read(context: Context, query: str, **parameters: object) -> list[tuple[Checkout, Row]]:
    """In a workspace, any member may have answered a question."""
    members = members_of(context)
    return [
        (checkout, row)
        for checkout in (members.all if members else [context.checkout])
        if (store := Memories(context, checkout).project).caught_up()
        for row in store.graph.read(query, owner=context.database.owner, **parameters)
    ]
