"""`view`: the graph in a window."""

from __future__ import annotations

import signal
import sys
import threading
from contextlib import suppress
from typing import Annotated

import typer

from repobrain.cli.options import Repo, client, show_event
from repobrain.cli.terminal import Terminal, dim, yellow
from repobrain.model.ports import Origin
from repobrain.model.results.pictures import PICTURE_START


def register(app: typer.Typer) -> None:
    app.command()(view)


def view(
    target: Annotated[
        str, typer.Argument(help="Where to start; else the map.", show_default=False)
    ] = "",
    browser: Annotated[
        bool, typer.Option("--browser", help="Print the page's URL and serve it instead.")
    ] = False,
    repo: Repo = "",
) -> None:
    """Explore the graph in a window, and ask questions there."""
    from repobrain.viewer import window
    from repobrain.viewer.server import Viewer

    messages = Terminal(sys.stderr)
    caller = client(repo, with_model=True, origin=Origin("viewer"))._replace(attended=False)
    start = caller.call(PICTURE_START, {"target": target}, show_event)
    for notice in start["notices"]:
        messages.line(yellow(notice))
    resume = not target and not caller.repo
    with Viewer(caller._replace(repo=start["project"]), start, resume=resume) as viewer:
        obstacle = "" if browser else window.why_no_window()
        if not browser and not obstacle:
            viewer.save_png = window.save_png
            window.show_window(viewer.url)
            return
        if obstacle:
            messages.line(yellow(f"Using the browser. {obstacle}"))
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            print(viewer.url, flush=True)
            messages.line(dim(f"Serving {start['name']}. Press Ctrl-C to stop."))
            window.open_browser(viewer.single_use_url())
            threading.Event().wait()
