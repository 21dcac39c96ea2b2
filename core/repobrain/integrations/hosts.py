"""The AI coding tools that we know: where their settings are, and what goes in them."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.resources import files as package_files
from pathlib import Path

from repobrain.integrations.edits import (
    NAME,
    Edit,
    JsonHooks,
    JsonServer,
    Nudge,
    Plugin,
    TomlServer,
)
from repobrain.model.ports import Json
from repobrain.system.programs import is_frozen
from repobrain.system.withheld import without_password

TITLES = {
    "claude": "Claude Code",
    "cursor": "Cursor",
    "gemini": "Gemini CLI",
    "codex": "Codex",
    "vscode": "Copilot",
    "opencode": "opencode",
    "windsurf": "Devin Desktop",
    "zed": "Zed",
    "claude-desktop": "Claude Desktop",
}
ALIASES = {"copilot": "vscode", "devin": "windsurf"}
WORKSPACE = "REPOBRAIN_WORKSPACE"
_HOOK_SECONDS = 10
_START_SECONDS = 30
_CURSOR_RULE = "---\ndescription: Project memory\nalwaysApply: true\n---\n"
_WINDSURF_RULE = "---\ntrigger: always_on\n---\n"
_EDITS = ("PreToolUse", "PostToolUse")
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

    def hook(self, *arguments: str) -> list[str]:
        settings = [f"{name}={value}" for name, value in self.environment.items()]
        return [*(["env", *settings] if settings else []), *self.command, "hook", *arguments]

    def line(self, *arguments: str) -> str:
        """The hook for a shell. It succeeds without RepoBrain, as a failure may deny a tool call.

        A teammate's Windows PowerShell would refuse `|| true`.
        """
        return f"{shlex.join(self.hook(*arguments))}; exit 0"

    def line_for_cursor(self) -> str:
        """As one command, since Cursor appends its payload as a here-document."""
        return f"{{ {self.line()}; }}"


# A project's files are shared, so they hold no path of this machine.
PORTABLE = Launch((NAME,), {})


@dataclass(frozen=True, slots=True)
class Host:
    name: str
    files: Mapping[Path, tuple[Edit, ...]]
    steps: tuple[str, ...]  # what the tool leaves to its user
    older: tuple[Path, ...] = ()  # those of `files` that only its older versions need


def settings_folder(name: str) -> Path:
    home, moved = Path.home(), os.environ.get
    config = Path(moved("XDG_CONFIG_HOME") or home / ".config")
    is_mac = sys.platform == "darwin"
    desktop = home / "Library" / "Application Support" if is_mac else config
    folders = {
        "claude": moved("CLAUDE_CONFIG_DIR") or home / ".claude",
        "cursor": home / ".cursor",
        "gemini": Path(moved("GEMINI_CLI_HOME") or home) / ".gemini",
        "codex": moved("CODEX_HOME") or home / ".codex",
        "vscode": desktop / "Code" / "User",
        "copilot": moved("COPILOT_HOME") or home / ".copilot",
        "devin": config / "devin",
        "opencode": config / "opencode",
        "windsurf": home / ".codeium" / "windsurf",
        "zed": (home / ".config" if is_mac else config) / "zed",
        "claude-desktop": desktop / "Claude",
    }
    return Path(folders[name])


def installed() -> list[str]:
    def is_there(name: str) -> bool:
        program = {"vscode": "code"}.get(name, name)
        return settings_folder(name).is_dir() or bool(shutil.which(program))

    found = {ALIASES.get(name, name) for name in (*TITLES, *ALIASES) if is_there(name)}
    return [name for name in TITLES if name in found]


def host(name: str, project: Path | None) -> Host:
    """Its user's settings, or with a folder, that project's."""
    launch = PORTABLE if project else Launch.of_this_install()
    folder = project / f".{name}" if project else settings_folder(name)
    describers = (_claude, _cursor, _gemini, _codex, _vscode, _opencode, _windsurf, _zed, _desktop)
    return dict(zip(TITLES, describers, strict=True))[name](launch, folder, project)


def every_host(project: Path | None) -> list[Host]:
    return [host(name, project) for name in TITLES]


def _hooks(line: str, timeouts: Mapping[str, int], *, typed: bool = True) -> dict[str, Json]:
    kind = {"type": "command"} if typed else {}
    return {event: {**kind, "command": line, "timeout": n} for event, n in timeouts.items()}


def _every(*events: str, timeout: int = _HOOK_SECONDS) -> dict[str, int]:
    return dict.fromkeys(events, timeout)


def _claude(launch: Launch, folder: Path, project: Path | None) -> Host:
    state = (folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    events = _every("SessionStart", "UserPromptSubmit", *_EDITS, "Stop", "PreCompact", "SessionEnd")
    line = launch.line_for_cursor()  # which runs these hooks too
    hooks = JsonHooks(_hooks(line, events), dict.fromkeys(_EDITS, "Edit|Write|MultiEdit"))
    files: dict[Path, tuple[Edit, ...]] = {
        project / ".mcp.json" if project else state: (JsonServer(launch.server(type="stdio")),),
        folder / "settings.json": (hooks,),
    }
    approval = ("Approve the project's repobrain server when it asks.",) if project else ()
    return Host("claude", files, ("Restart it; /mcp and /hooks show the wiring.", *approval))


def _cursor(launch: Launch, folder: Path, project: Path | None) -> Host:
    events = _every(
        "sessionStart", "beforeSubmitPrompt", "postToolUse", "stop", "preCompact", "sessionEnd"
    )
    entries = _hooks(launch.line_for_cursor(), events, typed=False)
    hooks = JsonHooks(entries, {"postToolUse": "Write"}, grouped=False, versioned=True)
    # It starts a server in the home folder, and fills this placeholder in.
    server = replace(launch, environment={**launch.environment, WORKSPACE: "${workspaceFolder}"})
    files: dict[Path, tuple[Edit, ...]] = {
        folder / "mcp.json": (JsonServer(server.server(type="stdio")),),
        folder / "hooks.json": (hooks,),
    }
    if project:
        files[folder / "rules" / "repobrain.mdc"] = (Nudge(_CURSOR_RULE),)
    return Host("cursor", files, ("Restart it, and enable repobrain in its MCP settings.",))


def _gemini(launch: Launch, folder: Path, project: Path | None) -> Host:
    names = ("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "PreCompress", "SessionEnd")
    events = _every(*names, timeout=_HOOK_SECONDS * 1000)
    hooks = JsonHooks(_hooks(launch.line(), events), {"AfterTool": "write_file|replace"})
    # Its limit covers the server's start and each call, which may be a first ingest.
    edits = (JsonServer(launch.server(timeout=600_000)), hooks)
    step = "Trust the project's folder: it starts no MCP server in an untrusted one."
    return Host("gemini", {folder / "settings.json": edits}, (step,))


def _codex(launch: Launch, folder: Path, project: Path | None) -> Host:
    # Unless it is required, the server misses the first turn. A project cannot assume it is there.
    server = launch.server(
        required=not project,
        startup_timeout_sec=_START_SECONDS,
        env_vars=[f"REPOBRAIN_{name}" for name in _FORWARDED],
    )
    events = _every("SessionStart", "UserPromptSubmit", *_EDITS, "Stop", "PreCompact")
    matchers = dict.fromkeys(_EDITS, "apply_patch|Edit|Write")
    hooks = JsonHooks(_hooks(launch.line(), events | {"SessionEnd": 3}), matchers)
    files: dict[Path, tuple[Edit, ...]] = {
        folder / "config.toml": (TomlServer(server),),
        folder / "hooks.json": (hooks,),
        (project or folder) / "AGENTS.md": (Nudge(),),
    }
    trust = ("Trust the project, or it ignores .codex/.",) if project else ()
    return Host("codex", files, ("Approve the hooks in /hooks: until then it skips them.", *trust))


def _vscode(launch: Launch, folder: Path, project: Path | None) -> Host:
    # It ignores matchers, so the hook hears of every tool, and returns at once for most.
    events = _every("SessionStart", "UserPromptSubmit", *_EDITS, "Stop", "PreCompact")
    hooks = JsonHooks(_hooks(launch.line("vscode"), events), grouped=False)
    server = JsonServer(launch.server(type="stdio"))
    own = project / ".github" if project else settings_folder("copilot")
    files: dict[Path, tuple[Edit, ...]] = {
        project / ".mcp.json" if project else own / "mcp-config.json": (server,),
        own / "hooks" / f"{NAME}.json": (hooks,),
    }
    # VS Code's "Local" sessions have a place of their own, which is deprecated.
    local = {folder / "mcp.json": (replace(server, key="servers"),)} if folder.is_dir() else {}
    step = "Trust the repobrain server when Copilot asks."
    return Host("vscode", {**files, **local}, (step,), older=tuple(local))


def _opencode(launch: Launch, folder: Path, project: Path | None) -> Host:
    commented = (project or folder) / "opencode.jsonc"
    settings = commented if commented.exists() else commented.with_suffix(".json")
    # Its limit covers the server's start and each call, which may be a first ingest.
    server: Json = {"type": "local", "command": [*launch.command, "mcp"], "timeout": 600_000}
    if launch.environment:
        server["environment"] = dict(launch.environment)
    script = package_files(__package__).joinpath("opencode.js").read_text("utf-8")
    files: dict[Path, tuple[Edit, ...]] = {
        settings: (JsonServer(server, "mcp"),),
        folder / "plugins" / f"{NAME}.js": (Plugin(script, launch.hook("opencode")),),
    }
    return Host("opencode", files, ("Restart it.",))


def _windsurf(launch: Launch, folder: Path, project: Path | None) -> Host:
    events = _every("SessionStart", "UserPromptSubmit", "PostToolUse", "PostCompaction")
    matchers = {"PostToolUse": "^(edit|write|apply_patch)$"}
    hooks = JsonHooks(_hooks(launch.line("devin"), events), matchers)
    own = project / ".devin" if project else settings_folder("devin")
    files: dict[Path, tuple[Edit, ...]] = {own / "mcp_config.json": (JsonServer(launch.server()),)}
    if project:
        files[own / "hooks.v1.json"] = (replace(hooks, under=()),)
        files[own / "rules" / f"{NAME}.md"] = (Nudge(_WINDSURF_RULE),)
    else:
        files[own / "config.json"] = (hooks,)
    cascade = _cascade(launch, folder, project) if folder.is_dir() else {}
    return Host("windsurf", files | cascade, ("Restart it.",), older=tuple(cascade))


def _cascade(launch: Launch, folder: Path, project: Path | None) -> dict[Path, tuple[Edit, ...]]:
    """The files of Windsurf's agent, which Devin Desktop had until 3.9.19."""
    # Its hooks can add nothing to a conversation, so ours only captures, and a rule asks to recall.
    hook = {"command": launch.line("windsurf"), "show_output": False}
    hooks = JsonHooks({"post_cascade_response_with_transcript": hook}, grouped=False)
    files: dict[Path, tuple[Edit, ...]] = {folder / "hooks.json": (hooks,)}
    if project:
        files[folder / "rules" / f"{NAME}.md"] = (Nudge(_WINDSURF_RULE),)
    else:
        files[folder / "mcp_config.json"] = (JsonServer(launch.server()),)
        files[folder / "memories" / "global_rules.md"] = (Nudge(),)
    return files


def _zed(launch: Launch, folder: Path, project: Path | None) -> Host:
    files = {folder / "settings.json": (JsonServer(launch.server(), "context_servers"),)}
    return Host("zed", files, ("Trust the project when it asks.",) if project else ())


def _desktop(launch: Launch, folder: Path, project: Path | None) -> Host:
    if project:
        step = "Run `repobrain setup claude-desktop`: it reads no settings from a project."
        return Host("claude-desktop", {}, (step,))
    files = {folder / "claude_desktop_config.json": (JsonServer(launch.server()),)}
    step = "Restart it. It has no project folder, so tell it which project you mean."
    return Host("claude-desktop", files, (step,))
