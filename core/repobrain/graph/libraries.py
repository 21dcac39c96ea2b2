"""The system libraries that the embedded database loads, and how to install those that it lacks."""

from __future__ import annotations

import re
import shutil

from repobrain.model.errors import EngineError

USE_A_SERVER = (
    "Set REPOBRAIN_DB_URL to a FalkorDB server, as in falkor://localhost:6379. "
    "The embedded one needs Linux with glibc 2.35, or macOS 15 on Apple silicon."
)
_ON_LINUX = {
    "apt-get": "sudo apt-get install libgomp1 libssl3 libstdc++6",
    "dnf": "sudo dnf install libgomp openssl-libs libstdc++",
    "zypper": "sudo zypper install libgomp1 libopenssl3 libstdc++6",
    "pacman": "sudo pacman -S gcc-libs openssl",
}
_ON_MACOS = "brew install libomp openssl@3"
_MISSING_ON_LINUX = re.compile(r"([\w.+-]+): cannot open shared object file")
_MISSING_ON_MACOS = re.compile(r"Library not loaded: '?(?:\S*/)?([\w.+-]+)")
_SYSTEM_TOO_OLD = re.compile(
    r"version `\w+_[\d.]+' not found|Symbol not found: \S+|built for macOS.*"
)
_NOT_LOADED = re.compile(r"failed to load: .*|dyld.*")


def loading_failure(log: str) -> EngineError | None:
    """Why the system could not load the database's program, if its log says so."""
    if old := _SYSTEM_TOO_OLD.search(log):
        return EngineError(
            f"This system is too old for the embedded database: {old[0]}.", USE_A_SERVER
        )
    # A loader names only the first that it misses, so each command installs them all.
    if missing := _MISSING_ON_MACOS.search(log):
        return _missing(missing[1], "libomp and OpenSSL 3", _ON_MACOS)
    if (missing := _MISSING_ON_LINUX.search(log)) and missing[1].startswith("lib"):
        manager = next(filter(shutil.which, _ON_LINUX), "apt-get")
        return _missing(missing[1], "libgomp, OpenSSL 3 and libstdc++", _ON_LINUX[manager])
    if other := _NOT_LOADED.search(log):
        return EngineError(f"The embedded database cannot run here: {other[0]}", USE_A_SERVER)
    return None


def _missing(library: str, needed: str, command: str) -> EngineError:
    return EngineError(
        f"The embedded database cannot start without {library}. It needs {needed}.",
        f"Run `{command}`, then try again. Your data was not touched.",
    )
