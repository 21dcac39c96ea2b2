"""The commands that show and switch what the hooks do."""

from __future__ import annotations

from typing import Annotated

import typer

from repobrain.cli.options import AsJson, Limit, Repo, client, presented, report
from repobrain.cli.sections import print_sections
from repobrain.model.errors import UsageError
from repobrain.model.results.activity import ACTIVITY, Switches
from repobrain.model.results.advice import HINTS
from repobrain.present.activity import switches
from repobrain.system.hints import switch, switched_off
from repobrain.system.home import Home


def activity(limit: Limit = 10, repo: Repo = "", as_json: AsJson = False) -> None:
    """Show what was lately captured from AI tools, and what was added to their conversations."""
    report(client(repo).call(ACTIVITY, {"limit": limit}), as_json, presented(ACTIVITY))


def hints(
    kinds: Annotated[
        list[str] | None, typer.Argument(metavar="KIND", help=f"{', '.join(HINTS)}; all if none.")
    ] = None,
    on: Annotated[
        bool | None, typer.Option("--on/--off", help="Switch them, in all your projects.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show or switch what the hooks add to conversations."""
    named = {kind.lower() for kind in kinds or HINTS}
    if unknown := sorted(named.difference(HINTS)):
        raise UsageError(f"No hint is named {unknown[0]}.", f"Choose from: {', '.join(HINTS)}.")
    home = Home.from_environment()
    for hint in HINTS:
        if on is not None and hint in named:
            switch(home, hint, on=on)
    state = Switches(off=switched_off(home), notices=[])
    report(state, as_json, lambda terminal, state: print_sections(terminal, switches(state)))
