"""A conversation as the window shows it again: from memory, so that what is forgotten is gone."""

from __future__ import annotations

from repobrain.graph.context import Context
from repobrain.memory.access import Memories

_MOST_TURNS = 30
_TURNS = (
    "MATCH (e:Episode {session: $session, owner: $owner}) WITH e ORDER BY e.time DESC "
    f"LIMIT {_MOST_TURNS} OPTIONAL MATCH (e)-[u:USED]->(s) WITH e, u, s ORDER BY u.rank "
    "RETURN e.time AS time, e.question AS question, e.answer AS answer, collect(s.id) AS used "
    "ORDER BY time"
)


def turns(context: Context, session: str) -> list[tuple[str, str, list[str]]]:
    """Each question, its answer, and the ids of what that used."""
    store = Memories(context, context.checkout).project
    if not store.caught_up():
        return []
    rows = store.graph.read(_TURNS, session=session, owner=context.database.owner)
    return [(row["question"], row["answer"], row["used"]) for row in rows]
