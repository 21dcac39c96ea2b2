"""Memories on a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.cli.render.decisions import render_decisions
from repobrain.cli.terminal import Terminal, bold, cyan, dim, green, yellow
from repobrain.model.results import memory as results
from repobrain.model.results.memory import ShownMemory
from repobrain.text.doubts import doubts
from repobrain.text.wording import counted, day, listed, shortened


def render_memories(terminal: Terminal, memories: Sequence[ShownMemory]) -> None:
    """The section that other reports end with. Nothing is printed for none."""
    _section(terminal, "Memories", memories)


def _section(terminal: Terminal, title: str, memories: Sequence[ShownMemory]) -> None:
    if memories:
        terminal.heading(title)
    for memory in memories:
        _memory(terminal, memory, "  ")


def _memory(terminal: Terminal, memory: ShownMemory, indent: str = "") -> None:
    is_old = memory["status"] == "superseded"
    terminal.prose(memory["text"], indent, "2" if is_old else "")
    inner = indent + "  "
    who = " via ".join(filter(None, [memory["author"], memory["tool"]]))
    facts = [day(memory["said_at"]), who]
    if memory["scope"] == "global":
        facts.append("global")
    if memory["derived"]:
        facts.append("derived")
    if memory["about"]:
        facts.append(f"about {listed([subject['name'] for subject in memory['about']])}")
    if "found" in memory:
        facts.append(memory["found"]["why"])
    terminal.line(inner, cyan(memory["id"]), dim(" · " + " · ".join(facts)))
    if memory["reason"] and not is_old:
        terminal.prose(f"reason: {memory['reason']}", inner, "2")
    if is_old:
        why = f"{memory['reason']} (rule: {memory['rule']})"
        terminal.line(inner, dim(f"superseded by {memory['superseded_by']}: {why}"))
    elif memory["stale"]:
        terminal.line(inner, yellow(f"stale, re-check: {memory['stale_reason']}"))
    for doubt in doubts(memory):
        terminal.line(inner, yellow(doubt))
    if memory.get("overridden_by"):
        terminal.line(inner, dim(f"overridden in this project by {memory['overridden_by']}"))


def remembered(terminal: Terminal, result: results.Remembered) -> None:
    memory = result["memory"]
    terminal.line(green("Already known" if result["repeat"] else "Remembered"))
    _memory(terminal, {**memory, "conflicts_with": []}, "  ")
    _section(terminal, "Replaces", result["superseded"])
    rivals = {m["id"]: _apart(m) for m in result["candidates"]}
    _section(terminal, "May conflict with", [*rivals.values()])
    others = [m for m in result["nearest"] if m["id"] not in rivals]
    older = [m for m in others if memory["id"] in m["maybe_replaced_by"]]
    _section(terminal, "May replace", [*map(_apart, older)])
    if rest := [m for m in others if m not in older]:
        terminal.heading("Nearest")
    for other in rest:
        terminal.line("  ", cyan(other["id"]), " ", dim(shortened(other["text"], 80)))
    if result["superseded"]:
        terminal.line(dim(f"Undo with `repobrain memory restore {result['superseded'][0]['id']}`."))
    settle = f"repobrain memory settle {memory['id']}"
    if doubted := [*rivals.values(), *older]:
        terminal.line(
            dim(f"Both are kept. `{settle} {doubted[0]['id']}` retires the second; "),
            dim("add --both if both hold."),
        )
    elif rest:
        terminal.line(dim(f"If it replaces one of them: `{settle} {rest[0]['id']}`."))


def _apart(memory: ShownMemory) -> ShownMemory:
    """For under a heading that says how it stands."""
    return {**memory, "conflicts_with": [], "maybe_replaced_by": []}


def recalled(terminal: Terminal, result: results.Recalled) -> None:
    if not result["memories"]:
        terminal.line("No memory matches that.")
    for memory in result["memories"]:
        _memory(terminal, memory)
        for earlier in memory.get("history", ()):
            _memory(terminal, earlier, "    ")
    if result["truncated"]:
        terminal.line(dim("… more match; --limit 0 shows all"))
    render_decisions(terminal, result.get("decisions", []))


def listing(terminal: Terminal, result: results.Listed, *, filtered: bool = False) -> None:
    if filtered and not result["memories"]:
        terminal.line("No memory fits those filters.")
    elif not result["memories"]:
        terminal.line(f"{result['project']} has no memories yet. Try `repobrain remember TEXT`.")
    for memory in result["memories"]:
        _memory(terminal, memory)
    terminal.more(len(result["memories"]), result["total"])


def explained(terminal: Terminal, result: results.Explained) -> None:
    title = "Replaced by"
    for memory in result["memories"]:
        is_asked = memory["id"] == result["memory"]["id"]
        terminal.heading("This memory" if is_asked else title)
        title = "It replaced" if is_asked else title
        _memory(terminal, memory, "  ")
        for source in memory["sources"]:
            session = f"session {source['session']}" if source["session"] else "a session"
            by = f" of {source['author']}" if source["author"] else ""
            walk = f" → {session}{by} → {memory['id']}, on {day(source['at'])}"
            terminal.line("    ", bold(source["tool"]), walk)
            if source["quote"] and source["quote"] != memory["text"]:
                terminal.prose(f"“{source['quote']}”", "      ", "2")
    _section(terminal, "May conflict with", result["conflicts"])


def revised(terminal: Terminal, result: results.Revised) -> None:
    terminal.line(green("Done"))
    for memory in result["memories"]:
        _memory(terminal, memory, "  ")


def forgotten(terminal: Terminal, result: results.Erased) -> None:
    terminal.line(f"Erased {counted(len(result['forgotten']), 'memory', 'memories')}.")
    _section(terminal, "Active again", result["memories"])


def imported(terminal: Terminal, result: results.Imported) -> None:
    count = counted(result["imported"], "memory", "memories")
    terminal.line(f"Imported {count}; {result['unchanged']:,} already there.")


def captured(terminal: Terminal, result: results.Captured) -> None:
    count = counted(len(result["memories"]), "new memory", "new memories")
    terminal.line(f"Captured {count} from {counted(result['messages'], 'message')}.")
    for memory in result["memories"]:
        _memory(terminal, memory, "  ")


def backups(terminal: Terminal, result: results.BackupList) -> None:
    if not result["backups"]:
        terminal.line("No backups yet. The first memory starts one.")
        return
    terminal.table(
        (
            [day(file["time"]), counted(file["memories"], "memory", "memories"), file["path"]]
            for file in result["backups"]
        ),
        indent="",
    )
    terminal.line(dim("`repobrain memory import FILE` restores one."))
