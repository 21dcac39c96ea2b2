"""A repository's decisions on a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from repobrain.cli.terminal import Terminal, cyan, dim, link, yellow
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.why import Decisions
from repobrain.text.decisions import statement_of
from repobrain.text.wording import shortened

_HEADINGS = {"record": "Decision records", "rule": "Rules"}
_LONGEST = 300


def render_decisions(terminal: Terminal, decisions: Sequence[ShownDecision]) -> None:
    """The section that other reports end with. Nothing is printed for none."""
    if decisions:
        terminal.heading("Decisions in the repository")
    for decision in decisions:
        _decision(terminal, decision)


def decisions(terminal: Terminal, result: Decisions) -> None:
    found = result["decisions"]
    if not found:
        terminal.line("No such decision record, rule or revert was found in this repository.")
    if any("why" in decision for decision in found):  # they are ranked
        render_decisions(terminal, found)
    else:
        for heading, group in groupby(found, lambda d: _HEADINGS.get(d["origin"], "Reverts")):
            terminal.heading(heading)
            for decision in group:
                _decision(terminal, decision)
    terminal.more(len(found), result["totals"]["decisions"])


def _decision(terminal: Terminal, decision: ShownDecision) -> None:
    is_old = decision["status"] == "superseded"
    terminal.prose(statement_of(decision, _LONGEST), "  ", "2" if is_old else "")
    facts = filter(None, [decision["date"], decision["author"], decision.get("why")])
    source = link(cyan(decision["label"]), decision["url"])
    terminal.line("    ", source, dim("".join(f" · {fact}" for fact in facts)))
    if decision["note"]:
        terminal.line("    ", dim(decision["note"]) if is_old else yellow(decision["note"]))
    for old in decision["supersedes"]:
        verb = "undoes" if decision["origin"] == "revert" else "supersedes"
        title = f"{'partly ' if old['partly'] else ''}{verb} “{shortened(old['title'], 100)}”"
        reason = old["reason"] if decision["path"] else ""
        terminal.prose(f"{title} ({old['label']}){': ' if reason else ''}{reason}", "    ", "2")
