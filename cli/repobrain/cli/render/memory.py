"""Memories on a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.cli.terminal import Terminal, bold, cyan, dim, green, yellow
from repobrain.model.ports import Json
from repobrain.text.wording import counted, day, listed


def render_memories(terminal: Terminal, memories: Sequence[Json]) -> None:
    """The section that other reports end with. Nothing is printed for none."""
    if memories:
        terminal.heading("Memories")
    for memory in memories:
        _memory(terminal, memory, "  ")


def _memory(terminal: Terminal, memory: Json, indent: str = "") -> None:
    is_old = memory["status"] == "superseded"
    terminal.prose(memory["text"], indent, "2" if is_old else "")
    inner = indent + "  "
    who = " via ".join(filter(None, [memory["author"], memory["tool"]]))
    facts = [day(memory["said_at"]), who]
    facts += [word for word in ("global",) if memory["scope"] == word]
    facts += ["derived"] * memory["derived"]
    if memory["about"]:
        facts.append(f"about {listed([subject['name'] for subject in memory['about']])}")
    if "found" in memory:
        facts.append(memory["found"]["why"])
    terminal.line(inner, cyan(memory["id"]), dim(" · " + " · ".join(facts)))
    if is_old:
        why = f"{memory['reason']} (rule: {memory['rule']})"
        terminal.line(inner, dim(f"superseded by {memory['superseded_by']}: {why}"))
    elif memory["stale"]:
        terminal.line(inner, yellow(f"stale, re-check: {memory['stale_reason']}"))
    if memory["conflicts_with"]:
        terminal.line(inner, yellow(f"may conflict with {listed(memory['conflicts_with'])}"))
    if memory.get("overridden_by"):
        terminal.line(inner, dim(f"overridden in this project by {memory['overridden_by']}"))


def remembered(terminal: Terminal, result: Json) -> None:
    memory = result["memory"]
    terminal.line(green("Already known" if result["repeat"] else "Remembered"))
    _memory(terminal, {**memory, "conflicts_with": []}, "  ")
    for title, key in (("Replaces", "superseded"), ("May conflict with", "candidates")):
        if result[key]:
            terminal.heading(title)
        for other in result[key]:
            _memory(terminal, {**other, "conflicts_with": []}, "  ")
    if result["superseded"]:
        terminal.line(dim(f"Undo with `repobrain memory restore {result['superseded'][0]['id']}`."))
    if result["candidates"]:
        pair = f"{memory['id']} {result['candidates'][0]['id']}"
        terminal.line(
            dim(f"Both are kept. `repobrain memory settle {pair}` retires the second; "),
            dim("add --both if both hold."),
        )


def recalled(terminal: Terminal, result: Json) -> None:
    if not result["memories"]:
        terminal.line("No memory matches that.")
    for memory in result["memories"]:
        _memory(terminal, memory)
        for earlier in memory.get("history", ()):
            _memory(terminal, earlier, "    ")
    if result["truncated"]:
        terminal.line(dim("… more match; --limit 0 shows all"))


def listing(terminal: Terminal, result: Json) -> None:
    if not result["memories"]:
        terminal.line(f"{result['project']} has no memories yet. Try `repobrain remember TEXT`.")
    for memory in result["memories"]:
        _memory(terminal, memory)
    terminal.more(len(result["memories"]), result["total"])


def explained(terminal: Terminal, result: Json) -> None:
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
    if result["conflicts"]:
        terminal.heading("May conflict with")
    for memory in result["conflicts"]:
        _memory(terminal, memory, "  ")


def revised(terminal: Terminal, result: Json) -> None:
    terminal.line(green("Done"))
    for memory in result["memories"]:
        _memory(terminal, memory, "  ")


def forgotten(terminal: Terminal, result: Json) -> None:
    terminal.line(f"Erased {counted(len(result['forgotten']), 'memory', 'memories')}.")
    if result["memories"]:
        terminal.heading("Active again")
    for memory in result["memories"]:
        _memory(terminal, memory, "  ")


def imported(terminal: Terminal, result: Json) -> None:
    count = counted(result["imported"], "memory", "memories")
    terminal.line(f"Imported {count}; {result['unchanged']:,} already there.")


def captured(terminal: Terminal, result: Json) -> None:
    count = counted(len(result["memories"]), "new memory", "new memories")
    terminal.line(f"Captured {count} from {counted(result['messages'], 'message')}.")
    for memory in result["memories"]:
        _memory(terminal, memory, "  ")


def backups(terminal: Terminal, result: Json) -> None:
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
