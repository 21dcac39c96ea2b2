"""A server's logs of each graph's queries, which hold their parameters too."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress

import redis

from repobrain.graph.connection import Database

_FLUSH_SECONDS = 4.0  # the server adds to its streams every three seconds at the latest


def clear_query_logs(database: Database, graph_names: Iterable[str]) -> None:
    """Clear those graphs' slow logs, and on a server their `telemetry` streams."""
    graphs = [graph for graph in map(database.graph, graph_names) if graph.exists()]
    # On a cluster, the stream of a key with braces lies in a slot that no command reaches.
    streams = {
        f"telemetry{{{g.key}}}": g for g in graphs if "{" not in g.key and not database.embedded
    }
    with database.errors():
        # A stream comes back once this last query is in it, and with it all that came before.
        for stream, graph in streams.items():
            database.redis.delete(stream)
            graph.read("RETURN 1")
        deadline = time.monotonic() + _FLUSH_SECONDS
        for stream in streams:
            while not database.redis.exists(stream) and time.monotonic() < deadline:
                time.sleep(0.05)
            database.redis.delete(stream)
        for graph in graphs:
            with suppress(redis.ResponseError):  # not every user may
                database.redis.execute_command("GRAPH.SLOWLOG", graph.key, "RESET")
