"""`critical`, `connect`, `search` and `cypher`, for people."""

from __future__ import annotations

import json

from repobrain.cli.render.nodes import chain, name, place
from repobrain.cli.terminal import Part, Terminal, bold, dim, red, yellow
from repobrain.model.results.questions import (
    CentralFunction,
    Connection,
    Critical,
    Rows,
    Search,
    SearchHit,
)
from repobrain.text.wording import counted, listed

_NAMES_SHOWN = 3


def critical(terminal: Terminal, result: Critical) -> None:
    if not result["functions"]:
        terminal.line("No function outside the tests calls another.")
        return
    terminal.line(bold("Most central functions"), dim(" by what leads to them, and what they run"))
    terminal.table(
        [name(f), place(f), counted(f["callers"], "caller"), _who_knows(f)]
        for f in result["functions"]
    )
    terminal.more(len(result["functions"]), result["totals"]["functions"])


def _who_knows(function: CentralFunction) -> Part:
    active = [author["name"] for author in function["authors"] if author["active"]]
    gone = [author["name"] for author in function["authors"] if not author["active"]]
    if not function["silo"]:
        return dim(listed(active[:_NAMES_SHOWN], len(active)))
    if active:
        among = f" of {1 + len(gone)} is active" if gone else ""
        return yellow(f"silo: only {active[0]}{among}")
    return red(f"silo: nobody active; was {listed(gone[:1], len(gone))}")


def connect(terminal: Terminal, result: Connection) -> None:
    if not result["paths"]:
        terminal.line(f"Nothing connects {result['start']['label']} and {result['end']['label']}.")
    for at, path in enumerate(result["paths"]):
        if at:
            terminal.heading("By calls alone")
        terminal.line(*chain(path))
        terminal.table(
            [name(node), place(node) if "line" in node else node["title"]]
            for node in path["nodes"]
            if "line" in node or node.get("title")
        )


def search(terminal: Terminal, result: Search) -> None:
    if not result["hits"]:
        terminal.line("Nothing matches.")
    terminal.table(([dim(hit["kind"]), name(hit), _detail(hit)] for hit in result["hits"]), "")
    terminal.more(len(result["hits"]), result["totals"]["hits"])


def _detail(hit: SearchHit) -> list[Part]:
    if "path" in hit:
        return [place(hit), "  ", hit["snippet"]] if "line" in hit else [hit["snippet"]]
    return [dim(hit["date"] or ""), "  ", hit.get("title") or hit.get("subject") or ""]


def rows(terminal: Terminal, result: Rows) -> None:
    if not result["rows"]:
        terminal.line("No rows.")
        return
    header: list[Part] = [bold(column) for column in result["rows"][0]]
    cells: list[list[Part]] = [
        [v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in row.values()]
        for row in result["rows"]
    ]
    terminal.table([header, *cells], "")
    terminal.more(len(cells), result["totals"]["rows"])
