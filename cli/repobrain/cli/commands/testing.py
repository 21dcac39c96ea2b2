"""`test`: the one command that runs a project's code."""

from __future__ import annotations

import json
import sys
import time
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from repobrain.cli.options import AsJson, Repo, client, show_event
from repobrain.cli.test_session import Session
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.ports import Json
from repobrain.model.results.testing import PLAN_TESTS, Plan
from repobrain.system.client import Client

_CATCH_UP_SECONDS = 120
_EXTRA = "repobrain.extra"


class _WithRunnerArguments(TyperCommand):
    """Keeps what follows `--` apart, which would otherwise be taken for the target."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        at = args.index("--") if "--" in args else len(args)
        ctx.meta[_EXTRA] = args[at + 1 :]
        return super().parse_args(ctx, args[:at])


def register(app: typer.Typer) -> None:
    app.command("test", cls=_WithRunnerArguments)(run_tests)


def run_tests(
    context: typer.Context,
    target: Annotated[
        str, typer.Argument(help="Code whose tests to run, instead of the uncommitted work's.")
    ] = "",
    diff: Annotated[
        str, typer.Option("--diff", metavar="BASE", help="All since the branch left BASE.")
    ] = "",
    first: Annotated[bool, typer.Option("--first", help="Only the tests that stand out.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the commands.")] = False,
    record: Annotated[
        bool, typer.Option("--record", help="Run all tests, and record what each executes.")
    ] = False,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Run the tests that a change reaches, with the project's own runner. What follows `--` goes
    to the runner."""
    if target and diff:
        raise UsageError("Give either a TARGET or --diff.")
    if record and (target or diff or first):
        raise UsageError("--record runs all tests, so it takes no TARGET, --diff or --first.")
    asker = client(repo)._replace(fallback=False)
    wanted = {"target": target, "base": diff or "HEAD", "first": first, "record": record}
    plan = _current_plan(asker, {**wanted, "extra": context.meta[_EXTRA]})
    session = Session(asker, plan, as_json=as_json, may_narrow=bool(context.meta[_EXTRA]))
    result = session.rehearse() if dry_run else session.run(records=record)
    if as_json:
        print(json.dumps(result, indent=2 if sys.stdout.isatty() else None))
    if result["passed"] is False:
        raise typer.Exit(1)


def _current_plan(asker: Client, arguments: Json) -> Plan:
    """Other answers may come from an older graph. A choice of tests must not."""
    deadline = time.monotonic() + _CATCH_UP_SECONDS
    while not (plan := asker.call(PLAN_TESTS, arguments, show_event))["is_current"]:
        if time.monotonic() > deadline:
            cause = "The graph has not caught up with the files, so no test was chosen."
            raise RepoBrainError(cause, "Run `repobrain ingest .`, and then this again.")
        time.sleep(1)
    return plan
