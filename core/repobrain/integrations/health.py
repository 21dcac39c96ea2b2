"""Whether each installed AI tool is wired to a RepoBrain that can start."""

from __future__ import annotations

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from repobrain.integrations import hosts, queue, setup
from repobrain.integrations.edits import JsonHooks, Nudge, Plugin
from repobrain.model.errors import RepoBrainError
from repobrain.system import hints
from repobrain.system.home import Home
from repobrain.system.repository import root_of
from repobrain.text.wording import counted, listed

_STUCK_SECONDS = 600
_SERVER = "MCP server"


class _Part(NamedTuple):
    """What one of a tool's files holds of its wiring."""

    path: Path
    kind: str
    programs: list[str]
    unwired: list[str]  # the events that an earlier release did not use


def wiring_checks() -> list[tuple[str, bool, str]]:
    """A name, whether all is well, and the detail. A tool that was never set up is no fault."""
    checks = [(hosts.TITLES[name], *_check(name)) for name in hosts.installed()]
    home = Home.from_environment()
    if off := hints.switched_off(home):
        checks.append(("Hints", True, f"switched off: {listed(off)}; see `repobrain memory hints`"))
    jobs = queue.waiting(home)
    if jobs and jobs[0].name < str(time.time_ns() - _STUCK_SECONDS * 10**9):
        log = home.root / "logs" / "service.log"
        checks.append(
            ("Capture", False, f"{counted(len(jobs), 'turn')} not yet captured; see {log}")
        )
    return checks


def _check(name: str) -> tuple[bool, str]:
    for project in dict.fromkeys([None, root_of(Path.cwd())]):
        mend = f"run `repobrain setup {name}{' --project' if project else ''}`"
        try:
            parts = list(_parts(hosts.host(name, project)))
        except RepoBrainError as error:
            return False, error.cause.removesuffix(" Nothing was changed.")
        if not any(part.programs for part in parts):
            continue
        if lacking := [part.path for part in parts if not part.programs]:
            return False, f"{lacking[0]} lacks its part; {mend}"
        programs = {program for part in parts for program in part.programs}
        if missing := sorted(program for program in programs if not shutil.which(program)):
            return False, f"it starts {missing[0]}, which is not there; {mend}"
        kinds = sorted({part.kind for part in parts})
        verb = "is" if kinds == [_SERVER] else "are"
        state = f"{' and '.join(kinds)} {verb} set up{' for this project' if project else ''}"
        if events := [event for part in parts for event in part.unwired]:
            state += f", but not for {listed(events)}; {mend}"
        return True, state
    return True, f"not set up; run `repobrain setup {name}` to share memory with it"


def _parts(host: hosts.Host) -> Iterator[_Part]:
    for path, edits in host.files.items():
        content = setup.read(path)
        with setup.parsing(path):
            text = (content or b"").decode("utf-8-sig")
            for edit in edits:
                if isinstance(edit, JsonHooks):
                    yield _Part(path, "hooks", edit.programs(text), edit.lacking(text))
                elif not isinstance(edit, Nudge):
                    kind = "hooks" if isinstance(edit, Plugin) else _SERVER
                    yield _Part(path, kind, edit.programs(text), [])
