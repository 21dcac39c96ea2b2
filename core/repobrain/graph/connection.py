"""Talking to FalkorDB, embedded or on a server."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import falkordb
import redis

from repobrain.graph.parameters import with_parameters
from repobrain.model.errors import EngineError, QueryError

Row = dict[str, Any]

READ_SECONDS = 30.0
# A write of a large project's whole graph holds the connection for this long at most.
SOCKET_SECONDS = 300.0
_LOCK_SECONDS = 10.0


class Statement(NamedTuple):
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
    ) -> None:
        self.place = place  # for messages: never holds a password
        self.owner = owner  # tells this user's checkouts and global memory from others'
        self.embedded = embedded
        self.catalog_copy = (
            catalog_copy  # a folder that keeps the catalog, should the files be lost
        )
        self.restart = restart  # ends a query that ignores its time-out, where we can
        self._options = {"socket_timeout": SOCKET_SECONDS, "socket_connect_timeout": 5, **options}
        with self.errors():
            # No retries: a write whose reply was lost must not run twice.
            never = redis.retry.Retry(redis.backoff.NoBackoff(), 0)
            self.client = falkordb.FalkorDB(**self._options, retry=never)
        self.redis: Any = self.client.connection

    def graph(self, name: str, log: list[str] | None = None) -> Graph:
        return Graph(self, name, log)

    def impatient(self, seconds: float) -> Database:
        """Another connection, which gives up after that long. Close it after use."""
        options = {**self._options, "socket_timeout": seconds}
        return Database(options, place=self.place, owner=self.owner, embedded=self.embedded)

    def close(self) -> None:
        self.redis.close()

    @contextmanager
    def lock(self, name: str, seconds: float = _LOCK_SECONDS) -> Iterator[None]:
        """Excludes every other process and machine. It lapses after `seconds`, should we die."""
        key, token = f"repobrain:lock:{name}", os.urandom(8).hex()
        deadline = time.monotonic() + max(seconds, _LOCK_SECONDS) * 6
        with self.errors():
            while not self.redis.set(key, token, nx=True, px=int(seconds * 1000)):
                if time.monotonic() > deadline:
                    raise EngineError("Another writer keeps the database busy.", "Try again.")
                time.sleep(0.01)
        try:
            yield
        finally:
            with suppress(redis.RedisError), self.redis.pipeline() as release:
                release.watch(key)
                if release.get(key) == token:
                    release.multi()
                    release.delete(key)
                    release.execute()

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
            with suppress(redis.ResponseError):
                self.redis.bgrewriteaof()
            if wait and self._await_rewrite() != "ok":
                raise EngineError("The database could not rewrite its files.", _SEE_DOCTOR)
        return True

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
        except (redis.ConnectionError, redis.TimeoutError) as error:
            server = "Check REPOBRAIN_DB_URL and that the server is up. No local data was used."
            raise EngineError(
                f"No answer from the database at {self.place}: {error}",
                _SEE_DOCTOR if self.embedded else server,
            ) from error
        except redis.ResponseError as error:
            if "unknown command" in str(error):
                raise EngineError(
                    f"The server at {self.place} is not FalkorDB.", "Check REPOBRAIN_DB_URL."
                ) from error
            if "MISCONF" in str(error):
                raise EngineError(f"The database cannot write: {error}", _SEE_DOCTOR) from error
            raise QueryError(str(error).rpartition("caused error: ")[2]) from error


_SEE_DOCTOR = "Run the command again. If it fails again, run `repobrain doctor`."


class Graph:
    """One named graph. Reading one that does not exist finds nothing."""

    def __init__(self, database: Database, name: str, log: list[str] | None = None) -> None:
        self.database = database
        self.name = name
        self.log = log  # receives each query that is read, for `queries` in results

    def read(self, cypher: str, /, **parameters: object) -> list[Row]:
        if self.log is not None:
            self.log.append(_for_display(cypher, parameters))
        return self.read_within(READ_SECONDS, cypher, parameters)

    def read_within(
        self, seconds: float, cypher: str, parameters: Mapping[str, object]
    ) -> list[Row]:
        query = with_parameters(cypher, parameters)
        try:
            with self.database.errors():
                return _rows(self._handle().ro_query(query, timeout=int(seconds * 1000)))
        except QueryError as error:
            if "empty key" in error.cause:
                return []
            raise

    def write(self, cypher: str, /, **parameters: object) -> list[Row]:
        """One query, which takes effect whole or not at all."""
        with self.database.errors():
            return _rows(self._handle().query(with_parameters(cypher, parameters)))

    def transact(self, statements: Iterable[Statement]) -> None:
        """Several queries that no reader sees half of, and that no crash cuts in two.

        A query that the database refuses is not rolled back with the others: check input first.
        """
        with self.database.errors(), self.database.redis.pipeline() as transaction:
            for cypher, parameters in statements:
                query = with_parameters(cypher, parameters)
                transaction.execute_command("GRAPH.QUERY", self.name, query, "--compact")
            transaction.execute()

    def plan(self, cypher: str) -> list[str]:
        with self.database.errors():
            return list(self.database.redis.execute_command("GRAPH.EXPLAIN", self.name, cypher))

    def exists(self) -> bool:
        with self.database.errors():
            return bool(self.database.redis.exists(self.name))

    def delete(self) -> None:
        with self.database.errors():
            self.database.redis.delete(self.name)

    def replace(self, other: Graph) -> None:
        """Take another graph's name, and drop that one, in a single step."""
        with self.database.errors():
            self.database.redis.rename(self.name, other.name)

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

    def _create_index(self, cypher: str) -> None:
        try:
            self.write(cypher)
        except QueryError as error:
            if "already" not in error.cause:
                raise

    def _handle(self) -> Any:
        # A kept handle would decode wrong labels once another graph has taken this name.
        return self.database.client.select_graph(self.name)


def _rows(result: Any) -> list[Row]:
    names = [column[1] for column in result.header or ()]
    return [dict(zip(names, row, strict=True)) for row in result.result_set or ()]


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
