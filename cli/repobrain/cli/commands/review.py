"""`review`: a pull request, or a range of commits."""

from __future__ import annotations

import re
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from repobrain.cli.options import AsJson, Repo, client, report, show_event
from repobrain.cli.progress import ProgressBars
from repobrain.cli.terminal import Terminal, green
from repobrain.model.errors import UsageError
from repobrain.model.project import Checkout
from repobrain.model.results.events import Event
from repobrain.model.results.housekeeping import CHECKOUT
from repobrain.model.results.review import REVIEW, Review
from repobrain.system.repository import root_of

_NUMBER = re.compile(r"(?:#|https?://\S+/pull/)?([1-9][0-9]{0,8})(?:[/#?]\S*)?")
_STAGES = {
    "task": "Finding changes",
    "impact": "Tracing impact",
    "historian": "Reading history",
    "reviewer": "Writing the review",
}


def register(app: typer.Typer) -> None:
    app.command()(review)


def review(
    number: Annotated[str, typer.Argument(help="A pull request's number or address.")] = "",
    diff: Annotated[
        str, typer.Option(metavar="BASE...HEAD", help="Review commits; needs only git.")
    ] = "",
    post: Annotated[
        bool, typer.Option("--post", help="Keep the review as one comment on the pull request.")
    ] = False,
    post_elsewhere: Annotated[
        bool, typer.Option("--post-elsewhere", help="Also post what it does to other members.")
    ] = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print the comment as GitHub would get it.")
    ] = False,
    no_llm: Annotated[bool, typer.Option("--no-llm", help="Use no language model.")] = False,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Review a change: what it breaks, what it may undo, and whom to ask."""
    from repobrain.ingest.pulls import find_pull

    post = post or post_elsewhere
    named = _NUMBER.fullmatch(number.strip())
    if not named and (number or post or not diff):
        raise UsageError(
            "review needs a pull request's number" + ("." if post else ", or --diff BASE...HEAD.")
        )
    # Inside a repository, a number or a branch is that one's, whatever was ingested last.
    caller = client(repo, with_model=not no_llm)._replace(fallback=root_of(Path.cwd()) is None)
    with closing(ProgressBars()) as progress:

        def show(event: Event) -> None:
            if event["type"] == "progress":
                progress.step(_STAGES[event["stage"]], 0, 0)
            show_event(event)

        found = caller._replace(attended=False).call(CHECKOUT, {}, show)["checkout"]
        checkout = Checkout(found["id"], found["project"], found["name"], Path(found["root"]))
        if named and not diff:
            arguments = asdict(find_pull(caller.home, checkout, int(named[1]), progress))
        else:
            base, head = [*re.split(r"\.{2,3}", diff.strip(), maxsplit=1), ""][:2]
            arguments = {"base": base or "HEAD", "head": head or "HEAD"}
        result = caller.call(REVIEW, arguments, show)
        if post and named:
            from repobrain.integrations.pull_comment import post as post_comment

            # Whoever reads the pull request may have no right to see another member's code.
            own = result.get("own_comment", result["comment"])
            comment = result["comment"] if post_elsewhere else own
            result["posted"] = post_comment(checkout, int(named[1]), comment, progress)
    if not as_json:  # the comment itself tells of these
        result["notices"] = [n for n in result["notices"] if n not in result["blind_spots"]]
    report(result, as_json, _markdown if markdown else _plain)


def _plain(terminal: Terminal, result: Review) -> None:
    terminal.prose(result["plain"])
    if "posted" in result and result["posted"]["to"] == "comment":
        terminal.heading("Posted", green(result["posted"]["url"] or ""))


def _markdown(terminal: Terminal, result: Review) -> None:
    for line in result["comment"].split("\n"):
        terminal.line(line)
