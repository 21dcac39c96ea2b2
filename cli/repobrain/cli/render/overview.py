"""`overview`, for people."""

from __future__ import annotations

from repobrain.cli.render.nodes import name, place
from repobrain.cli.terminal import Terminal, bold, dim
from repobrain.model.results.overview import Overview, Part
from repobrain.text.wording import counted, listed

_PATHS_SHOWN = 3
_INDENT = " " * 4


def overview(terminal: Terminal, result: Overview) -> None:
    totals = result["totals"]
    terminal.line(bold(result["title"]), "  ", dim(", ".join(result["languages"])))
    if about := result["about"]:
        terminal.prose(f"{about['text']} ({about['path']})")
    if not result["parts"]:
        terminal.line("It has no files yet.")
    purposes = {each["path"]: each["purpose"] for each in result["packages"]}
    groups: dict[str, list[Part]] = {}
    for part in result["parts"]:
        is_divided = part["package"] in purposes and part["package"] != part["path"]
        groups.setdefault(part["package"] if is_divided else "", []).append(part)
    for package, parts in groups.items():
        purpose = purposes.get(package)
        title = f"Parts of {package}/" if package else "Other parts" if groups.keys() - {""} else ""
        terminal.heading(title or "Parts", dim(purpose["text"] if purpose else ""))
        for part in parts:
            _part(terminal, part)
    terminal.more(len(result["parts"]), totals["parts"])
    if result["entry_points"]:
        terminal.heading("Entry points")
        terminal.table(
            [name(each), place(each) if "line" in each else "", each["how"]]
            for each in result["entry_points"]
        )
        terminal.more(len(result["entry_points"]), totals["entry_points"])
    if result["routes"]:
        terminal.heading("Routes")
        terminal.table([name(route), place(route)] for route in result["routes"])
        terminal.more(len(result["routes"]), totals["routes"])
    if result["supporting"]:
        terminal.heading("Beside the code")
        terminal.table(
            [each["role"], _few(each["folders"]), dim(counted(each["files"], "file"))]
            for each in result["supporting"]
        )


def _part(terminal: Terminal, part: Part) -> None:
    sizes = [counted(part["files"], "file")] if part["kind"] == "folder" else []
    sizes += [counted(part["routes"], "route")] if part["routes"] else []
    terminal.line("  ", bold(part["label"]), "  ", dim(", ".join(sizes)))
    if part["purpose"]:
        terminal.prose(part["purpose"]["text"], _INDENT)
    facts = {
        "holds": ", ".join(part["contents"]),
        "defines": ", ".join(node["label"] for node in part["names"]),
        "needs": _few([each["path"] for each in part["depends_on"]]),
        "ask": ", ".join(
            person["name"] + ("" if person["active"] else " (inactive)")
            for person in part["experts"]
        ),
    }
    terminal.table(([dim(key), fact] for key, fact in facts.items() if fact), _INDENT)


def _few(paths: list[str]) -> str:
    return listed(paths[:_PATHS_SHOWN], len(paths))
