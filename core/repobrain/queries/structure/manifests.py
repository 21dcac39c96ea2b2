"""What a package's manifest says of it: its description, and where it is entered."""

from __future__ import annotations

import configparser
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from repobrain.text import jsonc

_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|(package|composer|deno)\.json|Cargo\.toml|go\.mod|pom\.xml"
    r"|build\.gradle(\.kts)?|.+\.([cf]sproj|gemspec)|Package\.swift|mix\.exs|pubspec\.yaml"
)
_XML_DESCRIPTION = re.compile(r"<description>([^<]+)</description>", re.IGNORECASE)
_ASSIGNED_DESCRIPTION = re.compile(r"""\b(?:description|summary)\s*[=:]\s*(["'])(.+?)\1""")
_CONSOLE_SCRIPT = re.compile(r"([\w.-]+)\s*=\s*([\w.]+:[\w.]+)")


@dataclass(frozen=True, slots=True)
class Manifest:
    description: str = ""
    # By name: `module:function` in Python, and elsewhere a path from the manifest's folder.
    commands: Mapping[str, str] = field(default_factory=dict)


def is_manifest(name: str) -> bool:
    return bool(_MANIFEST.fullmatch(name))


def read_manifest(name: str, text: str) -> Manifest:
    """One that is malformed says nothing."""
    try:
        description, commands = _fields(name, text)
        named = {k: v for k, v in commands.items() if isinstance(k, str) and isinstance(v, str)}
    except (ValueError, TypeError, AttributeError, RecursionError, configparser.Error):
        return Manifest()
    return Manifest(" ".join(description.split()) if isinstance(description, str) else "", named)


def _fields(name: str, text: str) -> tuple[Any, Any]:
    if name.endswith(".json"):
        data = jsonc.loads(text)
        commands = data.get("bin", {})
        if isinstance(commands, str):
            commands = {data.get("name", "").rpartition("/")[2]: commands}
        return data.get("description"), commands if isinstance(commands, dict) else {}
    if name == "pyproject.toml":
        data = tomllib.loads(text)
        project = data.get("tool", {}).get("poetry", {}) | data.get("project", {})
        commands = project.get("scripts", {}) | project.get("gui-scripts", {})
        return project.get("description"), commands
    if name == "Cargo.toml":
        data = tomllib.loads(text)
        commands = {each.get("name"): each.get("path") for each in data.get("bin", ())}
        return data.get("package", {}).get("description"), commands
    if name == "setup.cfg":
        config = configparser.ConfigParser(interpolation=None)
        config.read_string(text)
        scripts = config.get("options.entry_points", "console_scripts", fallback="")
        description = config.get("metadata", "description", fallback="")
        return description, dict(_CONSOLE_SCRIPT.findall(scripts))
    if found := _XML_DESCRIPTION.search(text):
        return found[1], {}
    assigned = _ASSIGNED_DESCRIPTION.search(text)
    scripts = text.partition("console_scripts")[2].partition("]")[0]
    return assigned and assigned[2], dict(_CONSOLE_SCRIPT.findall(scripts))
