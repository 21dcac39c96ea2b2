"""Conversations waiting on disk to be captured. A job holds no password and no key."""

from __future__ import annotations

import json
import os
import time
from pathlib import Path

from repobrain.model.ports import Origin
from repobrain.system.home import Home
from repobrain.system.withheld import withhold


def add(
    home: Home, folder: Path, origin: Origin, *, path: str = "", prompt: str = "", reply: str = ""
) -> None:
    """`reply` holds the assistant's last words before the prompt."""
    said = {"prompt": prompt, "reply": reply} if reply else {"prompt": prompt}
    public, marks = withhold(os.environ)
    job = {
        "folder": str(folder),
        "tool": origin.tool,
        "session": origin.session,
        "arguments": {"path": path, **said, "said_at": time.time(), "automatic": True},
        "environment": public,
        "withheld": marks,
    }
    # Not synced: waiting for the disk is the slow part, and the next turn queues the file again.
    draft = home.folder("queue") / f"{time.time_ns()}-{os.getpid()}.draft"
    with open(draft, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        json.dump(job, file)
    draft.replace(draft.with_suffix(".json"))


def waiting(home: Home) -> list[Path]:
    """Oldest first."""
    return sorted((home.root / "queue").glob("*.json"))
