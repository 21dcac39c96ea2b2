"""Opening the database that the user chose: the embedded one, or a server."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from repobrain.graph.connection import Database
from repobrain.graph.migrations import migrate
from repobrain.graph.parking import Parking
from repobrain.model.errors import EngineError
from repobrain.system.client import embedded_database
from repobrain.system.home import Home
from repobrain.system.settings import Settings

_USES_TLS = {"falkor": False, "redis": False, "falkors": True, "rediss": True}


def open_embedded(home: Home, socket: str, restart: Callable[[], None] = lambda: None) -> Database:
    options = {"unix_socket_path": socket}
    database = Database(
        options,
        place=socket,
        owner="local",
        embedded=True,
        restart=restart,
        catalog_copy=home.folder("backups", "catalog"),
        parking=Parking(home.root / "cache"),
        fork_lock=home.folder("run") / "fork.lock",
    )
    migrate(database)
    return database


def open_server(home: Home, settings: Settings) -> Database:
    options, place = server_options(settings.db_url)
    options["password"] = options["password"] or settings.db_password or None
    database = Database(options, place=place, owner=home.identity(), embedded=False)
    migrate(database)
    return database


@contextmanager
def connected(home: Home, settings: Settings) -> Iterator[Database]:
    """The database, for a process other than the service."""
    if settings.db_url:
        with closing(open_server(home, settings)) as database:
            yield database
    else:
        with embedded_database(home) as socket, closing(open_embedded(home, socket)) as database:
            yield database


def server_options(url: str) -> tuple[dict[str, Any], str]:
    """The client's options for a URL, and the server's name without any password."""
    # The URL is never quoted back, as it may hold a password.
    malformed = EngineError(
        "REPOBRAIN_DB_URL is not a database address.",
        "Write it as falkor://[USER@]HOST:PORT, or as falkors://… for TLS.",
    )
    try:
        parts = urlsplit(url if "://" in url else f"falkor://{url}")
        port = parts.port or 6379
    except ValueError:
        raise malformed from None
    options: dict[str, Any] = {
        "username": unquote(parts.username) if parts.username else None,
        "password": unquote(parts.password) if parts.password else None,
    }
    if parts.scheme == "unix" and parts.path:
        return {**options, "unix_socket_path": unquote(parts.path)}, unquote(parts.path)
    if parts.scheme not in _USES_TLS or not parts.hostname:
        raise malformed
    options |= {"host": parts.hostname, "port": port}
    if _USES_TLS[parts.scheme]:
        authority = parse_qs(parts.query).get("ssl_ca_certs", [None])[0]
        options |= {"ssl": True, "ssl_check_hostname": True, "ssl_ca_certs": authority}
    return options, f"{parts.hostname}:{port}"
