"""Whether each installed AI tool is wired to a RepoBrain that can start."""

from __future__ import annotations

import shlex
import shutil
import time
from pathlib import Path

from repobrain.integrations import hosts, queue, setup
from repobrain.integrations.edits import Nudge
from repobrain.model.errors import RepoBrainError
from repobrain.system.home import Home
from repobrain.system.repository import root_of
from repobrain.text.wording import counted

_STUCK_SECONDS = 600


def wiring_checks() -> list[tuple[str, bool, str]]:
    """A name, whether all is well, and the detail. A tool that was never set up is no fault."""
    checks = [(hosts.TITLES[name], *_check(name)) for name in hosts.installed()]
    home = Home.from_environment()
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
            found = _commands(hosts.host(name, project))
        except RepoBrainError as error:
            return False, error.cause.removesuffix(" Nothing was changed.")
        if not any(commands for _, commands in found):
            continue
        if lacking := [path for path, commands in found if not commands]:
            return False, f"{lacking[0]} lacks its part; {mend}"
        programs = {_program(command) for _, commands in found for command in commands}
        if missing := sorted(program for program in programs if not shutil.which(program)):
            return False, f"it starts {missing[0]}, which is not there; {mend}"
        return True, f"MCP server and hooks are set up{' for this project' if project else ''}"
    return True, f"not set up; run `repobrain setup {name}` to share memory with it"


def _commands(host: hosts.Host) -> list[tuple[Path, list[str]]]:
    found = []
    for path, edits in host.files.items():
        content = setup.read(path)
        setup.edited(path, content, edits, "remove")  # says what is wrong with a broken file
        text = (content or b"").decode("utf-8-sig")
        found += [(path, edit.commands(text)) for edit in edits if not isinstance(edit, Nudge)]
    return found


def _program(command: str) -> str:
    if not command.endswith(" hook"):
        return command
    try:
        return next(word for word in shlex.split(command) if word != "env" and "=" not in word)
    except ValueError:
        return command
