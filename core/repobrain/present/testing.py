"""`test`: its commands, as a user would type them."""

from __future__ import annotations

import shlex

from repobrain.model.results.testing import Command


def command_line(command: Command) -> str:
    """For a shell at the root."""
    line, folder = shlex.join(command["argv"]), command["folder"]
    if folder == ".":
        return line
    return f"(cd {shlex.quote(f'./{folder}' if folder.startswith('-') else folder)} && {line})"
