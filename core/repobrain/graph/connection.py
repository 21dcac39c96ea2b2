"""Talking to FalkorDB, embedded or on a server."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

import falkordb
import redis
from filelock import FileLock

from repobrain.graph import names
from repobrain.graph.locks import Lock
from repobrain.graph.parameters import with_parameters
from repobrain.graph.parking import Parking
from repobrain.graph.placement import Placement
from repobrain.model.errors import EngineError, QueryError

Row = dict[str, Any]

READ_SECONDS = 30.0
# A write of a large project's whole graph holds the connection for this long at most.
SOCKET_SECONDS = 300.0
_LOCK_SECONDS = 10.0
_USUAL_ROW_CAP = 10_000  # of FalkorDB Cloud, and of the makers' Docker image
_ROW_CAP_SECONDS = 10.0  # an administrator can change it at any time
_FORKED = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "module_fork_in_progress")
_UNREACHABLE = (
    redis.ConnectionError,
    redis.TimeoutError,
    redis.exceptions.ClusterError,
    redis.exceptions.RedisClusterException,
)


class CypherStatement(NamedTuple):
    cypher: str
    parameters: Mapping[str, object] = {}


class Database:
    """A pool of connections. Threads may share it."""

    def __init__(
        self,
        options: Mapping[str, Any],
        *,
        place: str,
        owner: str,
        embedded: bool,
        restart: Callable[[], None] = lambda: None,
        catalog_copy: Path | None = None,
        parking: Parking | None = None,
        fork_lock: Path | None = None,
    ) -> None:
        self.place = place  # for messages: never holds a password
        self.owner = owner  # tells this user's checkouts and global memory from others'
        self.embedded = embedded
        self.catalog_copy = (
            catalog_copy  # a folder that keeps the catalog, should the files be lost
        )
        self.parking = parking
        self._fork_lock = fork_lock
        self.restart = restart  # ends a query that ignores its time-out, where we can
        self._options = {"socket_timeout": SOCKET_SECONDS, "socket_connect_timeout": 5, **options}
        with self.errors():
            self.redis: Any = _connect(self._options, may_be_cluster=not embedded)
        self._placement: Placement | None = None
        if isinstance(self.redis, redis.RedisCluster):
            self._placement = Placement(self.graph(names.CATALOG), self.redis.exists)
        self._row_caps: dict[str, tuple[int, float]] = {}  # by graph, with when it was read

    def graph(self, name: str, log: list[str] | None = None) -> Graph:
        return Graph(self, name, log)

    def impatient(self, seconds: float) -> Database:
        """Another connection, which gives up after that long. Close it after use."""
        options = {**self._options, "socket_timeout": seconds}
        return Database(
            options,
            place=self.place,
            owner=self.owner,
            embedded=self.embedded,
            parking=self.parking,
        )

    def close(self) -> None:
        self.redis.close()

    @contextmanager
    def lock(self, name: str, seconds: float = _LOCK_SECONDS) -> Iterator[None]:
        """Excludes every other process and machine. It lapses after `seconds`, should we die."""
        lock = Lock(self.redis, name)
        deadline = time.monotonic() + max(seconds, _LOCK_SECONDS) * 6
        with self.errors():
            while not lock.take(seconds):
                if time.monotonic() > deadline:
                    raise EngineError("Another writer keeps the database busy.", "Try again.")
                time.sleep(0.01)
        try:
            yield
        finally:
            lock.release()

    def key(self, graph_name: str) -> str:
        with self.errors():
            return self._placement.key(graph_name) if self._placement else graph_name

    def row_cap(self, key: str) -> int:
        """After how many rows that graph's server cuts a result, in silence; -1 for never."""
        if self.embedded:
            return -1
        cap, read_at = self._row_caps.get(key, (0, -math.inf))
        if time.monotonic() - read_at > _ROW_CAP_SECONDS:
            node = {"target_nodes": self.redis.get_node_from_key(key)} if self._placement else {}
            try:
                _, cap = self.redis.execute_command("GRAPH.CONFIG", "GET", "RESULTSET_SIZE", **node)
            except redis.exceptions.NoPermissionError:
                cap = _USUAL_ROW_CAP
            self._row_caps[key] = cap, time.monotonic()
        return cap

    def compact(self, *, wait: bool) -> bool:
        """Rewrite the database's files, so that they hold nothing that was deleted.

        Returns False on a server, whose files are its administrator's.
        """
        if not self.embedded:
            return False
        with self.errors():
            # One that is under way started from older data, so it does not count.
            if wait:
                self._await_rewrite()
            with self._forking(), suppress(redis.ResponseError):
                self.redis.bgrewriteaof()
            if wait and self._await_rewrite() != "ok":
                raise EngineError("The database could not rewrite its files.", _SEE_DOCTOR)
        return True

    def copy(self, graph: Graph, to: Graph) -> bool:
        """Into a graph that does not exist. False on a server, where it is not safe.

        GRAPH.COPY forks, and hangs the whole database if another fork is at work.
        """
        if not self._fork_lock:
            return False
        with self.errors(), self._forking():
            while any(map(self.redis.info("persistence").get, _FORKED)):
                time.sleep(0.01)
            self.redis.execute_command("GRAPH.COPY", graph.key, to.key)
        return True

    def _forking(self) -> AbstractContextManager[object]:
        return FileLock(self._fork_lock, mode=0o600) if self._fork_lock else nullcontext()

    def _await_rewrite(self) -> str:
        while True:
            state = self.redis.info("persistence")
            if not state["aof_rewrite_in_progress"] and not state["aof_rewrite_scheduled"]:
                return str(state["aof_last_bgrewrite_status"])
            time.sleep(0.02)

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turns the client's exceptions into ours."""
        try:
            yield
        except redis.AuthenticationError as error:
            raise EngineError(
                f"The database at {self.place} refused the user name or password.",
                "Run `repobrain auth login db`.",
            ) from error
        except _UNREACHABLE as error:
            server = "Check REPOBRAIN_DB_URL and that the server is up. No local data was used."
            raise EngineError(
                f"No answer from the database at {self.place}: {error}",
                _SEE_DOCTOR if self.embedded else server,
            ) from error
        except redis.exceptions.NoPermissionError as error:
            raise EngineError(
                f"The database at {self.place} does not allow this: {error}",
                "Ask its administrator for the commands that docs/data.md lists.",
            ) from error
        except (redis.exceptions.AskError, redis.exceptions.TryAgainError) as error:
            raise EngineError("The cluster is moving this graph.", "Try again.") from error
        except redis.ResponseError as error:
            if "unknown command" in str(error):
                raise EngineError(
                    f"The server at {self.place} is not FalkorDB.", "Check REPOBRAIN_DB_URL."
                ) from error
            if "MISCONF" in str(error):
                raise EngineError(f"The database cannot write: {error}", _SEE_DOCTOR) from error
            raise QueryError(str(error).rpartition("caused error: ")[2]) from error


_SEE_DOCTOR = "Run the command again. If it fails again, run `repobrain doctor`."


def _connect(options: Mapping[str, Any], *, may_be_cluster: bool) -> Any:
    # No retries: a write whose reply was lost must not run twice.
    never = redis.retry.Retry(redis.backoff.NoBackoff(), 0)
    options = {**options, "retry": never, "protocol": 2}
    if may_be_cluster and "host" in options:
        with redis.Redis(**options) as probe:
            is_cluster = probe.info("server").get("redis_mode") == "cluster"
        if is_cluster:
            # FalkorDB's client would connect without our time-outs and certificate authority.
            return redis.RedisCluster(**options, decode_responses=True, require_full_coverage=False)
    return falkordb.FalkorDB(**options).connection


class Graph:
    """One named graph. Reading one that does not exist finds nothing."""

    def __init__(self, database: Database, name: str, log: list[str] | None = None) -> None:
        self.database = database
        self.name = name
        self.log = log  # receives each query that is read, for `queries` in results

    @property
    def key(self) -> str:
        """What the server keeps it under: its name, except on a cluster."""
        return self.database.key(self.name)

    def read(self, cypher: str, /, **parameters: object) -> list[Row]:
        if self.log is not None:
            self.log.append(_for_display(cypher, parameters))
        return self.read_within(READ_SECONDS, cypher, parameters)

    def read_within(
        self, seconds: float, cypher: str, parameters: Mapping[str, object]
    ) -> list[Row]:
        def run(query: str) -> Any:
            with self.database.errors():
                text = with_parameters(query, parameters)
                return self._handle().ro_query(text, timeout=int(seconds * 1000))

        try:
            rows = _rows(run(cypher))
        except QueryError as error:
            if "empty key" not in error.cause:
                raise
            return self.read_within(seconds, cypher, parameters) if self._restore() else []
        with self.database.errors():
            if not rows or len(rows) != self.database.row_cap(self.key):
                return rows
        # As one row, the result passes the cap. Pages would need an order, and could miss a write.
        columns = ", ".join(f"`{name}`" for name in rows[0])
        try:
            [[whole]] = run(f"CALL {{\n{cypher}\n}} RETURN collect([{columns}])").result_set
        except QueryError as error:
            raise QueryError(
                f"The server cuts results at {len(rows):,} rows, and this one could not be read "
                f"whole ({error.cause}).",
                "Name each column after RETURN, or add a LIMIT.",
            ) from error
        return [dict(zip(rows[0], values, strict=True)) for values in whole]

    def count(self, label: str) -> int:
        """How many nodes have that label."""
        parking = self.database.parking
        if parking and (counted := parking.count(self.name, label)) is not None:
            return counted
        rows = self.read(f"MATCH (n:{label}) RETURN count(n) AS n")
        return int(rows[0]["n"]) if rows else 0

    def write(self, cypher: str, /, **parameters: object) -> list[Row]:
        """One query, which takes effect whole or not at all."""
        with self.database.errors():
            return _rows(self._handle().query(with_parameters(cypher, parameters)))

    def transact(self, statements: Iterable[CypherStatement]) -> None:
        """Several queries that no reader sees half of, and that no crash cuts in two.

        A query that the database refuses is not rolled back with the others: check input first.
        """
        with self.database.errors(), self.database.redis.pipeline(transaction=True) as transaction:
            for cypher, parameters in statements:
                query = with_parameters(cypher, parameters)
                transaction.execute_command("GRAPH.QUERY", self.key, query, "--compact")
            transaction.execute()

    def plan(self, cypher: str) -> list[str]:
        with self.database.errors():
            return list(self.database.redis.execute_command("GRAPH.EXPLAIN", self.key, cypher))

    def exists(self) -> bool:
        with self.database.errors():
            return bool(self.database.redis.exists(self.key)) or self._restore()

    def delete(self) -> None:
        self._unpark()
        with self.database.errors():
            self.database.redis.delete(self.key)

    def replace(self, other: Graph) -> None:
        """Take another graph's name, and drop that one, in a single step."""
        other._unpark()
        with self.database.errors():
            self.database.redis.rename(self.key, other.key)

    def index(self, label: str, *properties: str) -> None:
        """All at once, since each later property would start the index's build again."""
        fields = ", ".join(f"n.{name}" for name in properties)
        self._create_index(f"CREATE INDEX FOR (n:{label}) ON ({fields})")

    def index_text(self, label: str, *properties: str) -> None:
        """A stemming full-text index. Fill the properties with `text.indexed`."""
        fields = ", ".join(f"n.{name}" for name in properties)
        self._create_index(
            f"CREATE FULLTEXT INDEX FOR (n:{label}) ON ({fields}) OPTIONS {{stopwords: []}}"
        )

    def await_indexes(self) -> None:
        """Full-text search finds nothing while its index builds, as it does after each start."""
        deadline = time.monotonic() + 4 * READ_SECONDS
        building = "CALL db.indexes() YIELD status WHERE status <> 'OPERATIONAL' RETURN status"
        while self.read_within(READ_SECONDS, building, {}):
            if time.monotonic() > deadline:
                raise EngineError("The search index is still being built.", "Try again shortly.")
            time.sleep(0.02)

    def park(self) -> None:
        """Move a code graph to a file until it is read. Nothing may write to it meanwhile."""
        if parking := self.database.parking:
            counts = {label: self.count(label) for label in ("Function", "Commit")}
            with self.database.errors():
                parking.park(self.database.redis, self.name, counts)

    def _restore(self) -> bool:
        parking = self.database.parking
        with self.database.errors():
            return bool(parking and parking.restore(self.database.redis, self.name))

    def _unpark(self) -> None:
        if self.database.parking:
            self.database.parking.discard(self.name)

    def _create_index(self, cypher: str) -> None:
        try:
            self.write(cypher)
        except QueryError as error:
            if "already" not in error.cause:
                raise

    def _handle(self) -> Any:
        # A kept handle would decode wrong labels once another graph has taken this name.
        return falkordb.Graph(self.database.redis, self.key)


def _rows(result: Any) -> list[Row]:
    columns = [column[1] for column in result.header or ()]
    return [dict(zip(columns, row, strict=True)) for row in result.result_set or ()]


def _for_display(cypher: str, parameters: Mapping[str, object]) -> str:
    """The query as it ran, ready to paste, except that very long lists are cut."""
    most = 25
    shown = {
        name: value[:most] if isinstance(value, Sequence) and not isinstance(value, str) else value
        for name, value in parameters.items()
    }
    cut = any(isinstance(v, list | tuple) and len(v) > most for v in parameters.values())
    text = with_parameters(" ".join(cypher.split()), shown)
    return f"{text} // lists cut to {most}" if cut else text
