"""Keeping the embedded database small: it holds the code graphs that are in use, and no others."""

from __future__ import annotations

import time

from repobrain.graph import names
from repobrain.graph.connection import Database
from repobrain.ingest.folders import clear_gone, if_free, ingest_lock
from repobrain.system.home import Home

UNUSED_SECONDS = 3600
_MOST_SECONDS = 10  # since `engine stop` does not wait for ever


def drop_stale_dumps(database: Database) -> None:
    """Those that a crash left beside their graph. `forget` would not reach them."""
    if parking := database.parking:
        for name in _loaded(database):
            parking.discard(name)


def tidy(home: Home, database: Database, unused_seconds: float) -> None:
    """Clear what is gone, and park the graphs that were not used for so long."""
    if not (parking := database.parking):
        return
    deadline, before = time.monotonic() + _MOST_SECONDS, _loaded(database)
    clear_gone(home, database)
    loaded = _loaded(database)
    # A single graph is as quick to load with the database as from its own file.
    for name in loaded if len(loaded | parking.parked()) > 1 else ():
        with database.errors():
            is_unused = (database.redis.object("idletime", name) or 0) >= unused_seconds
        if is_unused and time.monotonic() < deadline:
            with if_free(ingest_lock(home, names.checkout_of(name))) as is_free:
                if is_free:
                    database.graph(name).park()
    if before - _loaded(database):
        database.compact(wait=True)


def _loaded(database: Database) -> set[str]:
    with database.errors():
        return set(database.redis.keys(names.code_graph("*")))
