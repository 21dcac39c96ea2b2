"""Whether the installed git is new enough. An older one takes some of our flags for revisions."""

from __future__ import annotations

import re
from pathlib import Path

from repobrain.model.errors import GitError
from repobrain.system import git

_OLDEST = (2, 30)
_OLDEST_WITH_TOKENS = (2, 31)  # it reads settings from the environment


def checked_git_version() -> str:
    """How git names its version. Raises GitError for one that is too old."""
    said = git.run(Path("/"), "--version").decode(errors="replace").strip()
    version = tuple(map(int, re.findall(r"\d+", said)[:2]))
    if version < _OLDEST:
        raise GitError(
            f"RepoBrain needs git {_OLDEST[0]}.{_OLDEST[1]} or later, and found {said}.",
            "Upgrade git: see https://git-scm.com/downloads",
        )
    return f"{said}, too old to clone with a token" if version < _OLDEST_WITH_TOKENS else said
