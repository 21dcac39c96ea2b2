"""`history` and `experts`, for people."""

from __future__ import annotations

from repobrain.cli.render.memory import render_memories
from repobrain.cli.render.nodes import name, place, title
from repobrain.cli.terminal import Cell, Part, Terminal, bold, dim, link, yellow
from repobrain.model.results.questions import Entry, Expert, Experts, History
from repobrain.text.prose import gist
from repobrain.text.wording import counted, listed

_GIST_LENGTH = 200
_NOTABLE_SHARE = 0.1


def history(terminal: Terminal, result: History) -> None:
    title(terminal, result["target"])
    totals = result["totals"]
    if not any(totals.values()):
        terminal.line("No commit has changed this yet.")
    for key in ("prs", "commits", "issues"):
        if result[key]:
            heading = "Pull requests" if key == "prs" else key.title()
            terminal.heading(heading, dim(f"{totals[key]:,}"))
            terminal.table(row for entry in result[key] for row in _rows(entry))
            terminal.more(len(result[key]), totals[key])
    if result["tickets"]:
        terminal.heading("Tickets", ", ".join(result["tickets"]))
    if result["changed"]:
        terminal.heading("Code that it changed", dim(f"{totals['changed']:,}, as named today"))
        terminal.table([name(n), place(n) if "line" in n else ""] for n in result["changed"])
        terminal.more(len(result["changed"]), totals["changed"])
    render_memories(terminal, result["memories"])


def _rows(entry: Entry) -> list[list[Cell]]:
    change = entry.get("change")
    notes = [change] if change and change != "edited" else []
    if entry.get("sweeping"):
        notes.append("sweeping")
    text = entry.get("subject") or entry.get("title") or ""
    if entry.get("pr"):
        text = text.removesuffix(f" (#{entry['pr']})")
        notes.append(f"#{entry['pr']}")
    notes += [f"fixes #{number}" for number in entry.get("fixes", ())]
    notes += [f"reviewed by {listed(entry['reviewers'])}"] if entry.get("reviewers") else []
    notes += [f"fixed by {entry['fixed_by']}"] if entry.get("fixed_by") else []
    notes += [f"mentioned by {entry['mentioned_by']}"] if entry.get("mentioned_by") else []
    remark = dim(f"{'  ' if text else ''}({', '.join(notes)})" if notes else "")
    rows: list[list[Cell]] = [
        [name(entry), dim(entry["date"] or ""), entry["author"] or "", [text, remark]]
    ]
    if more := gist(entry["body"], _GIST_LENGTH, besides=text):
        rows.append(["", "", "", dim(more)])
    return rows


def experts(terminal: Terminal, result: Experts) -> None:
    title(terminal, result["target"])
    if "areas" in result:
        terminal.heading("Knows best")
        terminal.table(
            [name(area), counted(area["commits"], "commit"), dim(f"last {area['last_change']}")]
            for area in result["areas"]
        )
        terminal.more(len(result["areas"]), result["totals"]["areas"])
    elif not result["experts"]:
        terminal.line("No person's commit has changed this yet.")
    else:
        terminal.heading("Ask")
        terminal.table(map(_expert, result["experts"]))
        terminal.more(len(result["experts"]), result["totals"]["experts"])
    if result["code_owners"]:
        terminal.heading("Code owners")
        terminal.table(
            [" ".join(rule["owners"]), rule["pattern"], dim(f"{rule['path']}:{rule['line']}")]
            for rule in result["code_owners"]
        )
    render_memories(terminal, result["memories"])


def _expert(person: Expert) -> list[Cell]:
    work = [counted(person[key], key[:-1]) for key in ("commits", "reviews") if person[key]]
    if person["added"]:
        work.append("added it")
    if _NOTABLE_SHARE <= person["wrote"] < 1:
        work.append(f"began {person['wrote']:.0%} of the code")
    seen = f"last active {person['last_active']}"
    evidence: list[Part] = []
    for change in person["evidence"]:
        evidence += [name(change), " "]
    return [
        [
            link(bold(person["name"]), person["url"]),
            dim(f" @{person['login']}" if person["login"] else ""),
        ],
        f"{person['score']:>4.0%}" if person["score"] >= 0.005 else " <1%",
        ", ".join(work),
        dim(seen) if person["active"] else yellow(seen),
        evidence,
    ]
