"""Erasing what is left of forgotten memories outside their own graph and its backups."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.graph import names
from repobrain.graph.connection import CypherStatement, Database, Graph
from repobrain.graph.query_logs import clear_query_logs
from repobrain.graph.workspaces import Workspaces
from repobrain.memory import layout, mirror
from repobrain.memory.records import Memory
from repobrain.memory.store import MemoryStore
from repobrain.system.home import Home


def erase_traces(
    home: Home, database: Database, store: MemoryStore, erased: Sequence[Memory]
) -> None:
    rows = database.graph(names.CATALOG).read(
        "MATCH (c) WHERE (c:Checkout OR c:FormerCheckout) "
        "AND (c.project = $project OR c.project IN $members OR ($wide AND c.owner = $owner)) "
        "RETURN c.id AS id, c.project AS project",
        project=store.project,
        members=Workspaces(database).projects_seeing(store.project),
        wide=not store.is_projects,
        owner=database.owner,
    )
    for row in rows:
        clear_copies(database.graph(names.code_graph(row["id"])), store)
    # An answer that quoted a wider memory is kept with the project that it was about.
    for project in {row["project"] for row in rows} - {store.project}:
        if (other := MemoryStore(home, database, project)).caught_up():
            with other.writing():
                other.change(layout.episode_erasure(erased))
    graphs = {store.graph.name, *(names.memory_graph(row["project"]) for row in rows)}
    clear_query_logs(database, [*graphs, *(names.code_graph(row["id"]) for row in rows)])


def clear_copies(code: Graph, store: MemoryStore) -> None:
    """Drop what a code graph holds of memory. The next query or review writes it again."""
    mirror.clear(code, store)
    if code.read("MATCH (t:Task) RETURN t.id LIMIT 1"):
        code.transact(
            [CypherStatement(f"MATCH (n:{kind}) DETACH DELETE n") for kind in ("Note", "Task")]
        )


def scrub_files(home: Home, database: Database) -> bool:
    """Leave nothing that was deleted in the database's files. False on a server."""
    # Listed first: by the end of a whole rewrite, none of these is still being written.
    abandoned = list(home.root.glob("database/temp-*"))
    if not database.compact(wait=True):
        return False
    for file in abandoned:
        file.unlink(missing_ok=True)
    return True
