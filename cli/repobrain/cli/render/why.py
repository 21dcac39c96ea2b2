"""`why`, for people."""

from __future__ import annotations

from repobrain.cli.render.decisions import render_decisions
from repobrain.cli.render.memory import render_memories
from repobrain.cli.render.nodes import name
from repobrain.cli.terminal import Part, Terminal, bold, dim, link
from repobrain.model.results.why import LineCause, Why
from repobrain.text.decisions import line_numbers, part_in


def why(terminal: Terminal, result: Why) -> None:
    target, first, last = result["target"], result["first_line"], result["last_line"]
    place = f"{target['path']}:{first}{f'-{last}' if last > first else ''}"
    inside = "" if target["kind"] == "file" else target["label"]
    terminal.line(link(bold(place), target.get("url")), "  ", dim(inside))
    terminal.table(
        [dim(str(number)), line.expandtabs(4)]
        for number, line in enumerate(result["excerpt"], first)
    )
    for change in result["changes"]:
        _change(terminal, change)
    terminal.more(len(result["changes"]), result["totals"]["changes"])
    if result["uncommitted_lines"]:
        terminal.heading("Not committed yet:", line_numbers(result["uncommitted_lines"]))
    elif not result["changes"]:
        terminal.heading("No commit that wrote this was found.")
    render_memories(terminal, result["memories"])
    render_decisions(terminal, result["decisions"])


def _change(terminal: Terminal, change: LineCause) -> None:
    terminal.line()
    terminal.line(name(change["commit"]), " ", bold(change["subject"]))
    facts = [change["date"], change["author"] and change["author"]["label"], part_in(change)]
    terminal.line("  ", dim(" · ".join(filter(None, facts))))
    if change["reason"]:
        terminal.prose(f"“{change['reason']}”", "  ")
    linked = [("in ", change["pr"]), *(("fixes ", issue) for issue in change["issues"])]
    for lead, node in linked:
        if node:
            title: Part = "" if change["subject"].startswith(node["title"]) else node["title"]
            terminal.line("  ", dim(lead), name(node), " ", title)
