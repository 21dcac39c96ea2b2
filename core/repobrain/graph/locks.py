"""A lock in the database, which lapses by itself.

FalkorDB Cloud allows neither SET nor GET, so the lock's key holds a graph of one node. Older
versions keep a string under the same key, so each version waits for the other's lock.
"""

from __future__ import annotations

import math
import os
from contextlib import suppress
from typing import Any

import redis

from repobrain.graph.parameters import with_parameters

_TAKE = "MERGE (l:Lock) ON CREATE SET l.token = $token RETURN l.token"
_HOLDER = "MATCH (l:Lock) RETURN l.token"


class Lock:
    def __init__(self, client: Any, name: str) -> None:
        self._client = client
        self._key = f"repobrain:lock:{name}"
        self._token = os.urandom(8).hex()

    def take(self, seconds: float) -> bool:
        """False while another holds it."""
        if self._client.exists(self._key):
            return False
        with self._client.pipeline(transaction=True) as taking:
            query = with_parameters(_TAKE, {"token": self._token})
            taking.execute_command("GRAPH.QUERY", self._key, query)
            taking.expire(self._key, math.ceil(seconds), nx=True)
            try:
                return self._is_ours(taking.execute()[0])
            except redis.ResponseError as error:
                if "WRONGTYPE" in str(error):
                    return False
                raise

    def release(self) -> None:
        """Unless it has lapsed, and may be another's by now."""

        def delete_ours(releasing: Any) -> None:
            if self._is_ours(releasing.execute_command("GRAPH.RO_QUERY", self._key, _HOLDER)):
                releasing.multi()
                releasing.delete(self._key)

        # This starts again if the key is touched meanwhile, as a failed `take` does.
        with suppress(redis.RedisError, redis.exceptions.RedisClusterException):
            self._client.transaction(delete_ours, self._key)

    def _is_ours(self, reply: Any) -> bool:
        _, rows, _ = reply
        return bool(rows == [[self._token]])
