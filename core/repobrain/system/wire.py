"""What the service and its clients say to each other: one JSON object a line."""

from __future__ import annotations

import json
import socket
from collections.abc import Iterator

from repobrain.model.ports import Json

SOCKET_NAME = "service.sock"


def send(connection: socket.socket, message: Json) -> None:
    connection.sendall(json.dumps(message).encode() + b"\n")


def receive(connection: socket.socket) -> Iterator[Json]:
    with connection.makefile("rb") as lines:
        for line in lines:
            if line.endswith(b"\n"):
                yield json.loads(line)
