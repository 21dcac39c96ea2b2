"""The host behind an SSH alias, as people with two accounts use: git@github.com-work:o/r."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from repobrain.system import environment

_PUBLIC = re.compile(r"(?:ssh\.|altssh\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)")
_DOMAIN = re.compile(r".+\.[a-z]{2,}")
_SETTING = re.compile(r"^[ \t]*(\w+)[ \t=]+([^#\n]*)", re.MULTILINE)
_DEEPEST_INCLUDE = 4


def real_host(alias: str) -> str:
    configured = _configured(alias)
    if public := _PUBLIC.fullmatch(configured or re.sub(r"[-_][\w-]+$", "", alias)):
        return public[1]
    # A domain that is routed to an address or a tunnel is still what other clones call it.
    return alias if not configured or _DOMAIN.fullmatch(alias) else configured


def _configured(alias: str) -> str:
    """From the user's file. `ssh -G` would start a program for every call, and run `Match exec`."""
    home = Path(environment.current().get("HOME") or Path.home())
    applies = True
    for name, words in _settings(home / ".ssh" / "config", home, _DEEPEST_INCLUDE):
        if name in ("host", "match"):
            matching = [word for word in words if fnmatchcase(alias, word.lstrip("!").lower())]
            applies = name == "host" and bool(matching) and all(w[0] != "!" for w in matching)
        elif name == "hostname" and applies and words:
            return words[0].lower().replace("%h", alias)
    return ""


def _settings(file: Path, home: Path, depth: int) -> Iterator[tuple[str, list[str]]]:
    try:
        text = file.read_text("utf-8-sig", errors="replace")
    except OSError:
        return
    for name, value in _SETTING.findall(text):
        words = [word.strip('"') for word in re.findall(r'"[^"]+"|\S+', value)]
        if name.lower() != "include":
            yield name.lower(), words
        elif depth:
            for word in words:
                pattern = home / word[2:] if word.startswith("~/") else home / ".ssh" / word
                for included in sorted(glob.glob(str(pattern))):
                    yield from _settings(Path(included), home, depth - 1)
