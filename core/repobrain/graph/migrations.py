"""The format of stored data, and the ordered steps that bring an older one up to date."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from repobrain.graph import names
from repobrain.graph.connection import Database
from repobrain.model.errors import FormatError

Migration = Callable[[Database], None]


def create_catalog(database: Database) -> None:
    catalog = database.graph(names.CATALOG)
    catalog.index("Checkout", "id")
    catalog.index("Address", "id")


def admit_linked_memories(database: Database) -> None:
    """Shuts out format 1's writers, which would drop a memory's reason, vector and newer links.

    Each memory graph is migrated when it is first used: see `VERSION` in `memory/layout.py`.
    """


# Step N makes format N. Append only; each step must be safe to run again after a crash.
MIGRATIONS: tuple[Migration, ...] = (create_catalog, admit_linked_memories)
FORMAT = len(MIGRATIONS)


def stored_format(database: Database) -> int:
    rows = database.graph(names.CATALOG).read("MATCH (f:Format) RETURN f.version AS version")
    return int(rows[0]["version"]) if rows else 0


def refuse_newer(found: int, place: str, known: int = FORMAT) -> None:
    if found > known:
        raise FormatError(
            f"The data in {place} has format {found}, and this RepoBrain knows formats up to "
            f"{known}. It was left untouched.",
            "Upgrade RepoBrain.",
        )


def migrate(database: Database, migrations: Sequence[Migration] = MIGRATIONS) -> None:
    found = stored_format(database)
    refuse_newer(found, database.place, len(migrations))
    if found == len(migrations):
        return
    with database.lock("migration"):
        for version in range(stored_format(database) + 1, len(migrations) + 1):
            migrations[version - 1](database)
            database.graph(names.CATALOG).write(
                "MERGE (f:Format) SET f.version = $version", version=version
            )
