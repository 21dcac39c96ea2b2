"""The environment variables of whoever is being served.

One service works for many clients, so code that can run there reads `current`, not `os.environ`.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from ssl import SSLContext

# Libraries read these from the process by themselves.
NETWORK = (
    *(
        name
        for kind in ("http", "https", "all", "no")
        for name in (f"{kind}_proxy", f"{kind}_proxy".upper())
    ),
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
)
# These tell this install of RepoBrain where its own files are. A client may be another install.
_OF_THE_PROGRAM = ("PYTHON", "_PYI", "LD_LIBRARY_PATH", "DYLD_", "REPOBRAIN_HOME")

_client: ContextVar[Mapping[str, str]] = ContextVar("environment", default=os.environ)


def current() -> Mapping[str, str]:
    """A new thread starts without the client's; run its work in `contextvars.copy_context()`."""
    return _client.get()


@contextmanager
def of_client(variables: Mapping[str, str]) -> Iterator[None]:
    theirs = {k: v for k, v in variables.items() if not k.startswith(_OF_THE_PROGRAM)}
    ours = {k: v for k, v in os.environ.items() if k.startswith(_OF_THE_PROGRAM)}
    token = _client.set(theirs | ours)
    try:
        yield
    finally:
        _client.reset(token)


def drop_network_settings() -> None:
    """Keeps the proxy and the certificates of the service's starter from applying to others."""
    for name in NETWORK:
        os.environ.pop(name, None)


def proxy_for(url: str) -> str | None:
    from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

    def setting(kind: str) -> str:
        return current().get(f"{kind}_proxy", current().get(f"{kind}_proxy".upper(), ""))

    parts = urlsplit(url)
    proxy = setting(parts.scheme) or setting("all")
    if not proxy or proxy_bypass_environment(
        parts.netloc.rpartition("@")[2], {"no": setting("no")}
    ):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def certificates() -> SSLContext | bool:
    """What to verify a server against; True for the HTTP client's own authorities."""
    import ssl

    file, folder = (current().get(name) or None for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"))
    return ssl.create_default_context(cafile=file, capath=folder) if file or folder else True
