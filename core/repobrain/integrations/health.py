"""Whether each AI tool is wired to a RepoBrain that can start, by hooks that cannot block it."""

from __future__ import annotations

import shutil
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from repobrain.integrations import hosts, queue, setup
from repobrain.integrations.edits import Edit, JsonHooks, Nudge, Plugin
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
    can_block: bool = False


def wiring_checks() -> list[tuple[str, bool, str]]:
    """A name, whether all is well, and the detail. A tool that was never set up is no fault."""
    checks = [(hosts.TITLES[name], *_check(name)) for name in hosts.installed()]
    for project in _scopes():
        if blocking := blocking_hooks(project):
            checks.append(_blocking_check(blocking, project))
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


def blocking_hooks(project: Path | None) -> dict[str, list[Path]]:
    """By tool, installed or not, the files whose hooks fail where RepoBrain is missing."""
    found = {
        host.name: [part.path for part in _readable_parts(host) if part.can_block]
        for host in hosts.every_host(project)
    }
    return {name: paths for name, paths in found.items() if paths}


def needed_by_others(names: Collection[str], project: Path | None) -> set[Path]:
    """The files of the other tools that are set up."""
    others = (host for host in hosts.every_host(project) if host.name not in names)
    wired = (host for host in others if _is_wired(_readable_parts(host), project))
    return {path for host in wired for path in host.files}


def _scopes() -> list[Path | None]:
    return list(dict.fromkeys([None, root_of(Path.cwd())]))


def _mend(names: Collection[str], project: Path | None) -> str:
    return f"run `repobrain setup {' '.join(names)}{' --project' if project else ''}`"


def _blocking_check(blocking: dict[str, list[Path]], project: Path | None) -> tuple[str, bool, str]:
    files = listed([str(path) for paths in blocking.values() for path in paths])
    mend = _mend(blocking, project)
    if project:
        harm = "can block the tools of a teammate who lacks RepoBrain"
        return "Project's hooks", False, f"those in {files} {harm}; {mend}, and commit that"
    return "Your hooks", True, f"those in {files} could block a tool after an uninstall; {mend}"


def _is_wired(parts: list[_Part], project: Path | None) -> bool:
    """A file that two tools read, as Claude Code and Copilot do `.mcp.json`, tells of neither."""
    readers = Counter(path for host in hosts.every_host(project) for path in host.files)
    return any(part.programs and readers[part.path] == 1 for part in parts)


def _check(name: str) -> tuple[bool, str]:
    for project in _scopes():
        host, mend = hosts.host(name, project), _mend([name], project)
        try:
            parts = list(_parts(host.files))
        except RepoBrainError as error:
            return False, error.cause.removesuffix(" Nothing was changed.")
        if not _is_wired(parts, project):
            continue
        parts = [part for part in parts if part.programs or part.path not in host.older]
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


def _readable_parts(host: hosts.Host) -> list[_Part]:
    parts: list[_Part] = []
    for path, edits in host.files.items():
        with suppress(RepoBrainError):  # the tool's own check reports a broken file
            parts += _parts({path: edits})
    return parts


def _parts(files: Mapping[Path, tuple[Edit, ...]]) -> Iterator[_Part]:
    for path, edits in files.items():
        content = setup.read(path)
        with setup.parsing(path):
            text = (content or b"").decode("utf-8-sig")
            for edit in edits:
                if isinstance(edit, JsonHooks):
                    programs, unwired = edit.programs(text), edit.lacking(text)
                    yield _Part(path, "hooks", programs, unwired, edit.can_block(text))
                elif not isinstance(edit, Nudge):
                    kind = "hooks" if isinstance(edit, Plugin) else _SERVER
                    yield _Part(path, kind, edit.programs(text), [])
