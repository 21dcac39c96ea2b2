"""What the hooks did, and their switches, for people."""

from __future__ import annotations

from itertools import groupby

from repobrain.cli.terminal import Terminal, cyan, dim, green, yellow
from repobrain.model.results.activity import Activity, Switches
from repobrain.model.results.advice import Hint
from repobrain.text.wording import ago, listed, shortened

_HINTS: dict[Hint, str] = {
    "digest": "Current decisions, as a conversation starts",
    "prompt": "Memories and decisions that bear on a prompt",
    "edit": "What binds the code that is edited, and fixes that an edit undoes",
    "callers": "Callers that an edit left behind",
}
_MOMENTS = {"digest": "at the start", "prompt": "at a prompt", "edit": "at an edit"}
_SHOWN_AT_ONCE = 4
_LONGEST = 160


def activity(terminal: Terminal, result: Activity) -> None:
    terminal.heading("Captured", dim("" if result["captured"] else "nothing yet"))
    terminal.table(
        [
            cyan(memory["id"]),
            dim(ago(memory["said_at"])),
            memory["tool"],
            [
                shortened(memory["text"], _LONGEST),
                dim(" (replaced)" if memory["superseded_by"] else ""),
            ],
        ]
        for memory in result["captured"]
    )
    terminal.heading("Added to conversations", dim("" if result["injected"] else "nothing yet"))
    moments = groupby(result["injected"], lambda each: (each["time"], each["tool"], each["hint"]))
    for (moment, tool, hint), group in moments:
        remarks = list(group)
        terminal.line("  ", tool, " ", _MOMENTS[hint], dim(f", {ago(moment)}"))
        rows = (
            [
                cyan(each["id"]) if each["kind"] == "memory" else dim(each["kind"]),
                shortened(each["text"], _LONGEST) or dim("(gone since)"),
            ]
            for each in remarks[:_SHOWN_AT_ONCE]
        )
        terminal.table(rows, "    ")
        if more := len(remarks[_SHOWN_AT_ONCE:]):
            terminal.line(dim(f"    … {more} more; --json lists all"))
    if result["truncated"]:
        terminal.line(dim("… there is more; --limit 0 shows all"))
    if result["off"]:
        terminal.heading("Switched off:", yellow(listed(result["off"])))
    if result["captured"] or result["injected"]:
        terminal.line()
        terminal.line(
            dim("To correct a memory: `repobrain memory forget ID`, or `remember --supersedes ID`.")
        )
    else:
        terminal.line(dim("`repobrain doctor` checks that your AI tools are wired."))


def switches(terminal: Terminal, result: Switches) -> None:
    terminal.table(
        (
            [hint, yellow("off") if hint in result["off"] else green("on"), dim(job)]
            for hint, job in _HINTS.items()
        ),
        "",
    )
