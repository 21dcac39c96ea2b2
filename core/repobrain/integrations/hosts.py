"""The AI coding tools that we know: where their settings are, and what goes in them."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from repobrain.integrations.edits import NAME, Edit, JsonHooks, JsonServer, Nudge, TomlServer
from repobrain.model.ports import Json
from repobrain.system.programs import is_frozen
from repobrain.system.withheld import without_password

TITLES = {"claude": "Claude Code", "cursor": "Cursor", "gemini": "Gemini CLI", "codex": "Codex"}
WORKSPACE = "REPOBRAIN_WORKSPACE"
_HOOK_SECONDS = 10
_START_SECONDS = 30
_CURSOR_RULE = "---\ndescription: Project memory\nalwaysApply: true\n---\n"
# Codex gives a server none of the user's environment unless it is named.
_FORWARDED = ("HOME", "DB_URL", "DB_PASSWORD", "LLM_URL", "LLM_MODEL", "LLM_KEY")


@dataclass(frozen=True, slots=True)
class Launch:
    """How a tool starts RepoBrain."""

    command: tuple[str, ...]
    environment: Mapping[str, str]

    @classmethod
    def of_this_install(cls) -> Launch:
        """By its full path and with its settings, as editors do not see the shell's."""
        script = Path(sys.executable).with_name(NAME)
        if is_frozen():
            command: tuple[str, ...] = (sys.executable,)
        else:
            command = (
                (str(script),) if script.exists() else (sys.executable, "-P", "-m", "repobrain.cli")
            )
        home = os.environ.get("REPOBRAIN_HOME")
        environment = {
            "REPOBRAIN_HOME": home and str(Path(home).expanduser().resolve()),
            "REPOBRAIN_DB_URL": without_password(os.environ.get("REPOBRAIN_DB_URL", "")),
        }
        return cls(command, {name: value for name, value in environment.items() if value})

    def server(self, **extra: object) -> Json:
        entry = {"command": self.command[0], "args": [*self.command[1:], "mcp"], **extra}
        return entry | ({"env": dict(self.environment)} if self.environment else {})

    def hooks(self, timeouts: Mapping[str, int], *, typed: bool = True) -> dict[str, Json]:
        settings = [f"{name}={value}" for name, value in self.environment.items()]
        prefix = ["env", *settings] if settings else []
        line = shlex.join([*prefix, *self.command, "hook"])
        kind = {"type": "command"} if typed else {}
        return {event: {**kind, "command": line, "timeout": n} for event, n in timeouts.items()}


# A project's files are shared, so they hold no path of this machine.
PORTABLE = Launch((NAME,), {})


@dataclass(frozen=True, slots=True)
class Host:
    name: str
    files: Mapping[Path, tuple[Edit, ...]]
    steps: tuple[str, ...]  # what the tool leaves to its user


def settings_folder(name: str) -> Path:
    variable = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}.get(name, "")
    base = os.environ.get("GEMINI_CLI_HOME") if name == "gemini" else None
    return Path(os.environ.get(variable) or Path(base or Path.home()) / f".{name}")


def installed() -> list[str]:
    return [name for name in TITLES if settings_folder(name).is_dir() or shutil.which(name)]


def host(name: str, project: Path | None) -> Host:
    """Its user's settings, or with a folder, that project's."""
    launch = PORTABLE if project else Launch.of_this_install()
    folder = project / f".{name}" if project else settings_folder(name)
    describe = {"claude": _claude, "cursor": _cursor, "gemini": _gemini, "codex": _codex}[name]
    return describe(launch, folder, project)


def _every(*events: str, timeout: int = _HOOK_SECONDS) -> dict[str, int]:
    return dict.fromkeys(events, timeout)


def _claude(launch: Launch, folder: Path, project: Path | None) -> Host:
    state = (folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    hooks = launch.hooks(_every("SessionStart", "Stop", "PreCompact", "SessionEnd"))
    files: dict[Path, tuple[Edit, ...]] = {
        project / ".mcp.json" if project else state: (JsonServer(launch.server(type="stdio")),),
        folder / "settings.json": (JsonHooks(hooks),),
    }
    approval = ("Approve the project's repobrain server when it asks.",) if project else ()
    return Host("claude", files, ("Restart it; /mcp and /hooks show the wiring.", *approval))


def _cursor(launch: Launch, folder: Path, project: Path | None) -> Host:
    events = _every("sessionStart", "beforeSubmitPrompt", "stop", "preCompact", "sessionEnd")
    # It starts a server in the home folder, and fills this placeholder in.
    server = replace(launch, environment={**launch.environment, WORKSPACE: "${workspaceFolder}"})
    files: dict[Path, tuple[Edit, ...]] = {
        folder / "mcp.json": (JsonServer(server.server(type="stdio")),),
        folder / "hooks.json": (JsonHooks(launch.hooks(events, typed=False), grouped=False),),
    }
    if project:
        files[folder / "rules" / "repobrain.mdc"] = (Nudge(_CURSOR_RULE),)
    return Host("cursor", files, ("Restart it, and enable repobrain in its MCP settings.",))


def _gemini(launch: Launch, folder: Path, project: Path | None) -> Host:
    events = _every(
        "SessionStart", "AfterAgent", "PreCompress", "SessionEnd", timeout=_HOOK_SECONDS * 1000
    )
    # Its limit covers the server's start and each call, which may be a first ingest.
    edits = (JsonServer(launch.server(timeout=600_000)), JsonHooks(launch.hooks(events)))
    step = "Trust the project's folder: it starts no MCP server in an untrusted one."
    return Host("gemini", {folder / "settings.json": edits}, (step,))


def _codex(launch: Launch, folder: Path, project: Path | None) -> Host:
    # Unless it is required, the server misses the first turn. A project cannot assume it is there.
    server = launch.server(
        required=not project,
        startup_timeout_sec=_START_SECONDS,
        env_vars=[f"REPOBRAIN_{name}" for name in _FORWARDED],
    )
    events = _every("SessionStart", "UserPromptSubmit", "Stop", "PreCompact") | {"SessionEnd": 3}
    files: dict[Path, tuple[Edit, ...]] = {
        folder / "config.toml": (TomlServer(server),),
        folder / "hooks.json": (JsonHooks(launch.hooks(events)),),
        (project or folder) / "AGENTS.md": (Nudge(),),
    }
    trust = ("Trust the project, or it ignores .codex/.",) if project else ()
    return Host("codex", files, ("Approve the hooks in /hooks: until then it skips them.", *trust))
