"""What the hooks share: the graph as it stands, what a conversation knows, and a remark's form."""

from __future__ import annotations

import hashlib
import re
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import cached_property

from repobrain.graph.context import Context
from repobrain.model.errors import RepoBrainError
from repobrain.model.project import Checkout
from repobrain.model.results.advice import Advice, Remark, RemarkKind
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.memory import ShownMemory
from repobrain.queries.decisions.lookup import all_decisions
from repobrain.queries.files import bytes_of
from repobrain.queries.reader import Reader
from repobrain.queries.reading import current_reader, empty_reader, stored_reader
from repobrain.text.decisions import decision_line
from repobrain.text.doubts import record_doubts
from repobrain.text.injection import literal
from repobrain.text.wording import day, shortened

_AGENTS, _CLAUDE = r"agents?\.md", r"claude\.md|\.claude/rules/.*"
# The instruction files that each tool reads by itself.
_LOADED = {
    "claude-code": _CLAUDE,
    "codex": _AGENTS,
    "gemini-cli": r"gemini\.md",
    "cursor": rf"{_AGENTS}|claude\.md|\.cursorrules|\.cursor/rules/.*",
    "vscode": rf"{_AGENTS}|{_CLAUDE}|copilot-instructions\.md|\.github/instructions/.*",
    "opencode": rf"{_AGENTS}|claude\.md",
    "devin": rf"{_AGENTS}|claude\.md|\.(?:devin|windsurf)/rules/.*",
}
# In a project with none of these, Claude Code loads AGENTS.md.
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_ROOT_FILES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".claude/CLAUDE.md")
_IMPORT = re.compile(rb"(?<!\S)@(?:\.\.?/)*([\w./-]+\.md)")
_LONGEST_QUOTE = 300
_PLAIN = re.compile(r"[0-9a-f-]*|m[0-9a-f]+")  # a date, a sha or a memory's id


class Adviser:
    """One hook's call. It reads the graph as it stands, and never waits for an ingest."""

    def __init__(self, context: Context, said: Collection[str]) -> None:
        self.context, self.checkout = context, context.checkout
        self._said = set(said)

    def of(self, member: Checkout) -> Adviser:
        """For the same call, in another member of the workspace."""
        return Adviser(self.context.about(member), self._said)

    @cached_property
    def reader(self) -> Reader | None:
        return stored_reader(self.context, self.checkout)

    @cached_property
    def records(self) -> Reader:
        """A reader of decisions, which finds the shared ones without a graph too."""
        return self.reader or empty_reader(self.context, self.checkout)

    def remark(self, kind: RemarkKind, name: str, text: str, topic: str = "") -> Remark:
        """Two remarks on one `topic`, which is else the id `name`, repeat each other."""
        key = hashlib.sha256(f"{self.checkout.project} {topic or name}".encode(errors="replace"))
        return Remark(kind=kind, id=name, key=key.hexdigest()[:16], text=f"- {text}")

    def on_memories(self, memories: Iterable[ShownMemory]) -> list[Remark]:
        return [self.remark("memory", memory["id"], _memory_line(memory)) for memory in memories]

    def on_decisions(self, decisions: Iterable[ShownDecision]) -> list[Remark]:
        """Without the rules that the tool has loaded by itself."""
        return [
            self.remark("decision", d["id"], _decision_line(d), _topic(d))
            for d in decisions
            if d["origin"] != "rule" or _topic(d) not in self._loaded_rules
        ]

    def fitting(self, remarks: Iterable[Remark], room: int, most: int) -> list[Remark]:
        """The first that are new to the conversation, in `room` bytes."""
        chosen: list[Remark] = []
        for remark in remarks:
            size = len(remark["text"].encode(errors="replace")) + 1
            if remark["key"] not in self._said and size <= room and len(chosen) < most:
                self._said.add(remark["key"])
                chosen.append(remark)
                room -= size
        return chosen

    def is_new(self, remark: Remark) -> bool:
        return remark["key"] not in self._said

    def advice(self, remarks: list[Remark], text: str = "") -> Advice:
        return {"project": self.checkout.project, "remarks": remarks, "text": text}

    def afterwards(self, work: Callable[[Reader], object]) -> None:
        """Catch the graph up and work on it, for later hooks and after this one has answered."""
        context = replace(self.context, emit=lambda event: None, queries=[], notices=[])

        def run() -> None:
            with suppress(RepoBrainError, OSError):  # the next question will report it
                work(current_reader(context, self.checkout))

        if self.reader:
            timer = threading.Timer(0.1, copy_context().run, [run])
            timer.daemon = True
            timer.start()

    @cached_property
    def _loaded_rules(self) -> set[str]:
        """Their topics, so that the copy of a rule in another tool's file is left out too."""
        tool, root, imported = self.context.origin.tool, self.checkout.root, set[str]()
        loaded = _LOADED.get(tool, "$")
        if tool == "claude-code" and not any((root / name).exists() for name in _CLAUDE_FILES):
            loaded += r"|agents\.md"
        own = re.compile(rf"(?:.*/)?(?:{loaded})", re.I)
        for name in filter(own.fullmatch, _ROOT_FILES):
            if (file := (root / name).resolve()).is_relative_to(root):  # it may be a link
                path = file.relative_to(root).as_posix()
                imported |= {path, *map(bytes.decode, _IMPORT.findall(bytes_of(root, path)))}
        return {
            _topic(rule)
            for rule in (all_decisions(self.reader) if self.reader else ())
            if rule["path"] and (rule["path"] in imported or own.fullmatch(rule["path"]))
        }


def _topic(decision: ShownDecision) -> str:
    if decision["origin"] == "rule":
        return decision["id"].rpartition("#")[2]
    if decision["memory"]:  # so its author is not told both
        return decision["memory"]
    return decision["id"] if decision["path"] else f"commit:{decision['sha']}"


def _field(text: str) -> str:
    """In quotes, unless it cannot hold words."""
    return text if _PLAIN.fullmatch(text) else literal(shortened(text, _LONGEST_QUOTE))


def _decision_line(decision: ShownDecision) -> str:
    """Its path, its authors and the titles in its note are as much the repository's as its text."""
    quoted: ShownDecision = {
        **decision,
        "label": _field(decision["label"]),
        "date": _field(decision["date"] or ""),
        "author": _field(decision["author"] or ""),
        "why": _field(decision.get("why", "")),
        "note": _field(decision["note"]),
    }
    return decision_line(quoted, _LONGEST_QUOTE)


def _memory_line(memory: ShownMemory) -> str:
    marks = [_field(memory["id"]), day(memory["said_at"])]
    if memory["scope"] == "global":
        marks.append("the user's, for all projects")
    if memory["scope"] == "workspace":
        marks.append("for the whole workspace")
    if memory["derived"]:
        marks.append("derived")
    if memory["stale"]:
        marks.append("STALE: its code changed, re-check")
    marks += [f"may be replaced by {_field(other)}" for other in memory["maybe_replaced_by"][:2]]
    marks += [f"may conflict with {_field(other)}" for other in memory["conflicts_with"][:3]]
    marks += record_doubts(memory)
    text = literal(shortened(memory["text"], _LONGEST_QUOTE))
    return f"{text} [{', '.join(marks)}]"
