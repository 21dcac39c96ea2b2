"""The changes that wire RepoBrain into a settings file, each from the file's text to its new text.

They raise ValueError for a file that they cannot make sense of.
"""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import tomlkit

from repobrain.model.ports import Json
from repobrain.text import jsonc

NAME = "repobrain"
_OUR_HOOK = re.compile(
    r"""\brepobrain(?:\.cli|\.exe|-[\w.-]+)?['"]? hook(?: [a-z-]+)?"""
    r"(?: \|\| true|(?P<guard>; exit 0(?:; \})?))?$"
)
_BEFORE_PROGRAM = re.compile(r"\{|env|\w+=.*", re.DOTALL)
_PLUGIN_HOOK = re.compile(r"^const HOOK = (\[.*\]);", re.MULTILINE)
_NUDGE = re.compile(r"(?:\r?\n)?<!-- repobrain -->.*?<!-- /repobrain -->(?:\r?\n)?", re.DOTALL)


class Edit(Protocol):
    def add(self, text: str) -> str: ...

    def remove(self, text: str) -> str: ...

    def programs(self, text: str) -> list[str]:
        """The programs that our entries in the file start."""


def _member(holder: Any, key: str, kind: type) -> Any:
    if not isinstance(holder, dict):
        raise ValueError("it does not hold an object")
    if not isinstance(holder.get(key, kind()), kind):
        raise ValueError(f'"{key}" is not {"a list" if kind is list else "an object"}')
    return holder.get(key, kind())


def _or_empty(text: str) -> str:
    return text if text.strip() else "{}\n"


def _pruned(text: str, *route: str) -> str:
    """Without that member, if nothing is left in it."""
    value = jsonc.loads(text)
    for key in route:
        value = value.get(key)
    pruned = jsonc.remove(text, route) if value in ({}, []) else text
    has_comment = any(pruned.count(mark) < text.count(mark) for mark in ("//", "/*"))
    return text if has_comment else pruned


def _program(words: Sequence[object]) -> str:
    return next((word for word in map(str, words) if not _BEFORE_PROGRAM.fullmatch(word)), "")


@dataclass(frozen=True, slots=True)
class JsonServer:
    entry: Json
    key: str = "mcpServers"

    def add(self, text: str) -> str:
        text = _or_empty(text)
        known = self._known(text)
        # Key by key, so that what the user added to our entry stays.
        for key, value in self.entry.items():
            wanted = _member(known, key, dict) | value if isinstance(value, dict) else value
            if known.get(key) != wanted:
                text = jsonc.put(text, (self.key, NAME, key), wanted)
        return text

    def remove(self, text: str) -> str:
        if not self.programs(text):
            return text
        return _pruned(jsonc.remove(text, (self.key, NAME)), self.key)

    def programs(self, text: str) -> list[str]:
        command = (entry := self._known(text)).get("command", "")
        return [_program(command) if isinstance(command, list) else str(command)] if entry else []

    def _known(self, text: str) -> Any:
        return _member(_member(jsonc.loads(_or_empty(text)), self.key, dict), NAME, dict)


@dataclass(frozen=True, slots=True)
class JsonHooks:
    hooks: Mapping[str, Json]  # by event; all have one command
    matchers: Mapping[str, str] = field(default_factory=dict)  # by event: the tools that it is for
    grouped: bool = True  # some tools wrap hooks in groups
    versioned: bool = False
    under: tuple[str, ...] = ("hooks",)  # the route to the events

    def add(self, text: str) -> str:
        text = _or_empty(text)
        (command,) = {hook["command"] for hook in self.hooks.values()}
        for route, hook in list(self._ours(text)):
            if hook["command"] != command:
                text = jsonc.put(text, (*self.under, *route, "command"), command)
        if self.versioned and "version" not in jsonc.loads(text):
            text = jsonc.put(text, ("version",), 1)
        for event in self.lacking(text):
            hook = self.hooks[event]
            count = len(_member(self._events(text), event, list))
            matcher = {"matcher": self.matchers[event]} if event in self.matchers else {}
            entry = {**matcher, "hooks": [hook]} if self.grouped else hook | matcher
            text = jsonc.put(text, (*self.under, event, count), entry)
        return text

    def lacking(self, text: str) -> list[str]:
        """The events for which the file has no hook of ours."""
        wired = {route[0] for route, _ in self._ours(text)}
        return [event for event in self.hooks if event not in wired]

    def can_block(self, text: str) -> bool:
        """Whether a hook of ours fails where RepoBrain is missing, as the first release's do."""
        lines = (_OUR_HOOK.search(hook["command"]) for _, hook in self._ours(text))
        return any(line and not line["guard"] for line in lines)

    def remove(self, text: str) -> str:
        while found := next(self._ours(text), None):
            route, event = found[0], str(found[0][0])
            if self.grouped and len(self._events(text)[event][route[1]]["hooks"]) == 1:
                route = route[:2]
            text = jsonc.remove(text, (*self.under, *route))
            text = _pruned(text, *self.under, event)
            if self.under:
                text = _pruned(text, *self.under)
        return text

    def programs(self, text: str) -> list[str]:
        return [_program(shlex.split(hook["command"])) for _, hook in self._ours(text)]

    def _events(self, text: str) -> Any:
        events = jsonc.loads(_or_empty(text))
        if not isinstance(events, dict):
            raise ValueError("it does not hold an object")
        for key in self.under:
            events = _member(events, key, dict)
        return events

    def _ours(self, text: str) -> Iterator[tuple[jsonc.Route, Json]]:
        """Each with its route, which starts at its event."""
        for event, entries in self._events(text).items():
            for at, entry in enumerate(entries if isinstance(entries, list) else ()):
                places: list[tuple[jsonc.Route, Any]] = [((event, at), entry)]
                if self.grouped:
                    inner = _member(entry, "hooks", list)
                    places = [((event, at, "hooks", n), hook) for n, hook in enumerate(inner)]
                for place, hook in places:
                    if isinstance(hook, dict) and _OUR_HOOK.search(str(hook.get("command"))):
                        yield place, hook


@dataclass(frozen=True, slots=True)
class TomlServer:
    entry: Json

    def add(self, text: str) -> str:
        document = tomlkit.parse(text)
        known = _member(_member(document, "mcp_servers", dict), NAME, dict)
        if "mcp_servers" not in document:
            document["mcp_servers"] = tomlkit.table(is_super_table=True)
        wanted = dict(self.entry)
        if "env" in wanted:
            merged = {**_member(known, "env", dict), **wanted["env"]}
            wanted["env"] = tomlkit.inline_table()
            wanted["env"].update(merged)
        if not known:
            _member(document, "mcp_servers", dict)[NAME] = wanted
        for key, value in wanted.items() if known else ():
            if known.get(key) != value:
                known[key] = value
        edited = tomlkit.dumps(document)
        tomlkit.parse(edited)
        return re.sub(r"\r?\n", "\r\n", edited) if "\r\n" in text else edited

    def remove(self, text: str) -> str:
        if not self.programs(text):
            return text
        document = tomlkit.parse(text)
        servers = _member(document, "mcp_servers", dict)
        # The parser counts comments that open the next table as the end of ours.
        following = re.search(r"(?:^(?:#.*|\s*)\n)*\Z", tomlkit.dumps(servers[NAME]), re.MULTILINE)
        if following and "#" in following[0] and (start := text.find(f"[mcp_servers.{NAME}]")) >= 0:
            return text[:start] + text[text.index(following[0].lstrip("\r\n"), start) :]
        del servers[NAME]
        return tomlkit.dumps(document)

    def programs(self, text: str) -> list[str]:
        entry = _member(_member(tomlkit.parse(text), "mcp_servers", dict), NAME, dict)
        return [str(entry.get("command", ""))] if entry else []


@dataclass(frozen=True, slots=True)
class Plugin:
    """A script that is wholly ours, with a line that says how it runs the hook."""

    script: str
    command: Sequence[str]

    def add(self, text: str) -> str:
        if text.strip() and not self.programs(text):
            raise ValueError("it is not RepoBrain's plugin")
        return _PLUGIN_HOOK.sub(lambda _: f"const HOOK = {json.dumps(self.command)};", self.script)

    def remove(self, text: str) -> str:
        return "" if self.programs(text) else text

    def programs(self, text: str) -> list[str]:
        return [_program(json.loads(words)) for words in _PLUGIN_HOOK.findall(text)]


@dataclass(frozen=True, slots=True)
class Nudge:
    """A standing instruction, for a tool that may not run the start hook."""

    opening: str = ""  # what a new file must start with

    def add(self, text: str) -> str:
        if _NUDGE.search(text):
            return text
        block = (
            "<!-- repobrain -->\n"
            "Call RepoBrain's `context` tool at the start of a task, and `remember` when a\n"
            "lasting decision is made.\n<!-- /repobrain -->\n"
        )
        block = f"\n{block}" if text else self.opening + block
        return text + (block.replace("\n", "\r\n") if "\r\n" in text else block)

    def remove(self, text: str) -> str:
        return _NUDGE.sub(
            lambda found: "\n" if found.start() > 0 and found.end() < len(text) else "", text
        )

    def programs(self, text: str) -> list[str]:
        return []
