"""`ask`: a question in everyday words."""

from __future__ import annotations

import re
import sys
from typing import Annotated

import typer

from repobrain.cli.options import AsJson, Repo, ShowQueries, client, report, show_event
from repobrain.cli.sections import styled
from repobrain.cli.terminal import Part, Styled, Terminal, bold, cyan, dim, link, red, yellow
from repobrain.model.kinds import CODE_KINDS
from repobrain.model.results.ask import ASK, Asked
from repobrain.model.results.events import Event
from repobrain.present.nodes import chain
from repobrain.text.wording import shortened

_UNVERIFIED = "[unverified]"


def register(app: typer.Typer) -> None:
    app.command()(ask)


def ask(
    question: Annotated[list[str], typer.Argument(help="In everyday words.")],
    session: Annotated[
        str, typer.Option(metavar="NAME", help="Lets a later question follow up on this one.")
    ] = "",
    no_llm: Annotated[bool, typer.Option("--no-llm", help="Use no language model.")] = False,
    show_queries: ShowQueries = False,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Ask why, who, when, where or what breaks, and get a cited answer."""
    caller = client(repo, with_model=not no_llm)
    steps = Terminal(sys.stderr)

    def show(event: Event) -> None:
        if event["type"] == "notice" and event.get("preface"):
            if not as_json:
                Terminal(sys.stdout).line(yellow(event["text"]))
        elif event["type"] == "tool_call" and (caller.settings.model or steps.interactive):
            words = (v for v in event["arguments"].values() if isinstance(v, str))
            steps.line(dim(f"· {event['name']} {shortened(' → '.join(words), 80)}"))
        else:
            show_event(event)

    arguments = {"question": " ".join(question), "session": session, "no_llm": no_llm}
    result = caller.call(ASK, arguments, show)
    if not as_json and "preface" in result:
        result["notices"].remove(result["preface"])
    if steps.interactive and result["steps"]:
        steps.line()
    report(result, as_json, _render, show_queries=show_queries)


def _render(terminal: Terminal, result: Asked) -> None:
    styles: dict[str, Styled] = {_UNVERIFIED: red(_UNVERIFIED)}
    for citation in result["citations"]:
        style = bold if citation["kind"] in ("person", *CODE_KINDS) else cyan
        styles[citation["text"]] = link(style(citation["text"]), citation.get("url"))
    spellings = "|".join(map(re.escape, sorted(styles, key=len, reverse=True)))

    def decorate(line: str) -> list[Part]:
        return [
            styles.get(piece, piece) for piece in re.split(rf"(?<!\w)({spellings})(?!\w)", line)
        ]

    for line in terminal.wrapped(result["answer"]):
        terminal.line(*decorate(line))
    if result["paths"]:
        terminal.heading("Paths")
        starts = [path["nodes"][0] for path in result["paths"]]
        for path, start in zip(result["paths"], starts, strict=True):
            twins = (n for n in starts if n["label"] == start["label"] and n["id"] != start["id"])
            place = [dim(f"  from {start['path']}")] if start.get("path") and any(twins) else []
            terminal.line("  ", *styled(chain(path)), *place)
    if result["learned"]:
        terminal.heading("Remembered", dim("as derived"))
        terminal.table([dim(memory["id"]), memory["text"]] for memory in result["learned"])
