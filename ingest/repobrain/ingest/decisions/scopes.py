"""The paths that a rule file governs, by its place and its front matter."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from repobrain.ingest.decisions.documents import instructs_agents
from repobrain.text.front_matter import Fields

_MOST_PATTERNS = 200
_TOOL_FOLDER = re.compile(
    r"(?:^|/)\.(?:cursor|windsurf|devin|claude|github|kiro|clinerules)(?:/.*)?$"
)
_MANUAL_FOLDER = re.compile(r"(?:^|/)docs?(?:/.*)?$")
_PATTERN_FIELDS = ("globs", "applyto", "paths", "filematchpattern")
# How Cursor, Windsurf and Kiro say when a file is loaded.
_ALWAYS = {("alwaysapply", "true"), ("trigger", "always_on"), ("inclusion", "always")}
_ON_REQUEST = {
    ("trigger", "manual"),
    ("trigger", "model_decision"),
    ("inclusion", "manual"),
    ("inclusion", "auto"),
}
_EVERYTHING = {"*", "**", "**/*"}
_PATTERN = re.compile(r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|[^\s,\"'{}])+")
_BRACES = re.compile(r"\{([^{}]*)\}")


class DecisionScope(NamedTuple):
    patterns: tuple[str, ...] = ()  # none for the whole project
    on_request: bool = False  # its tool loads it only when asked to, so it governs no path


def scope_of(path: str, fields: Fields) -> DecisionScope:
    """The patterns that the file declares, or else its folder."""
    settings = {(name, value.lower()) for name, values in fields.items() for value in values}
    patterns = [] if settings & _ALWAYS else _declared(fields)
    if settings & _ON_REQUEST or (("alwaysapply", "false") in settings and not patterns):
        return DecisionScope(on_request=True)
    if _EVERYTHING.intersection(patterns):
        patterns = []
    folder = _TOOL_FOLDER.sub("", posixpath.dirname(path))
    if not instructs_agents(path):  # a guide in the manual speaks of the project
        folder = _MANUAL_FOLDER.sub("", folder)
    if not folder:
        return DecisionScope(tuple(patterns))
    inside = (f"/{folder}/{'' if '/' in p else '**/'}{p.lstrip('/')}" for p in patterns)
    return DecisionScope(tuple(inside) or (f"/{folder}/",))


def _declared(fields: Fields) -> list[str]:
    values = next(filter(None, map(fields.get, _PATTERN_FIELDS)), ())
    written = (pattern for value in values for pattern in _PATTERN.findall(_unlisted(value)))
    expanded = (each.removeprefix("./") for pattern in written for each in _expanded(pattern))
    return [each for each in dict.fromkeys(islice(expanded, _MOST_PATTERNS)) if each != "-"]


def _unlisted(value: str) -> str:
    """Without the brackets of a list such as `[*.ts, *.js]`, which YAML leaves as text."""
    return value[1:-1] if value.startswith("[") and value.endswith("]") else value


def _expanded(pattern: str) -> Iterator[str]:
    """Each pattern that its braces stand for."""
    waiting = [pattern]
    while waiting:
        pattern = waiting.pop()
        if braces := _BRACES.search(pattern):
            before, after = pattern[: braces.start()], pattern[braces.end() :]
            waiting += [before + each.strip() + after for each in reversed(braces[1].split(","))]
        else:
            yield pattern
