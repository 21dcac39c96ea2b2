"""Starting other programs, and this one again, from a source install or a frozen build."""

from __future__ import annotations

import os
import sys

from repobrain.system.home import Home


def is_frozen() -> bool:
    return bool(getattr(sys, "frozen", False))


def outside_environment() -> dict[str, str]:
    """The environment as the user had it, for programs that are not part of the build."""
    environment = dict(os.environ)
    if is_frozen():
        # PyInstaller points this at its own libraries, which the system's programs cannot use.
        environment.pop("LD_LIBRARY_PATH", None)
        if original := environment.pop("LD_LIBRARY_PATH_ORIG", ""):
            environment["LD_LIBRARY_PATH"] = original
    return environment


def own_command(home: Home) -> list[str]:
    """The command that starts RepoBrain for work that may outlive this process."""
    if is_frozen():
        return [sys.executable]
    # -P keeps the current folder, which may be an ingested repository, off the import path.
    return [sys.executable, "-P", "-m", "repobrain.cli"]
