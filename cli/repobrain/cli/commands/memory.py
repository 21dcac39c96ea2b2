"""`remember`, `recall` and `memory`."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from repobrain.cli.commands import hints
from repobrain.cli.options import AsJson, Limit, Repo, ShowQueries, client, group, presented, report
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.results import memory as tools
from repobrain.system.home import write_private
from repobrain.text.decoding import decode
from repobrain.text.wording import counted

_LARGEST_IMPORT = 512 << 20
Id = Annotated[str, typer.Argument(metavar="ID", help="A memory's id, or the start of it.")]
Global = Annotated[bool, typer.Option("--global", help="Your own memories, for all projects.")]
ForWorkspace = Annotated[
    bool, typer.Option("--workspace", help="The workspace's memories, for all its members.")
]
Reason = Annotated[
    str, typer.Option(metavar="TEXT", help="Why it was decided, or replaces another.")
]


def register(app: typer.Typer) -> None:
    app.command()(remember)
    app.command()(recall)
    memory = group("List, explain, share, correct, erase, export and import memories.")
    memory.command("list")(listing)
    for command in (explain, share, confirm, settle, restore, forget, export):
        memory.command()(command)
    memory.command("import")(import_file)
    for other in (capture, hints.activity, hints.hints, backups):
        memory.command()(other)
    app.add_typer(memory, name="memory")


def remember(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="One fact; - reads stdin.")],
    about: Annotated[
        list[str] | None, typer.Option(metavar="TARGET", help="What it is about. Repeatable.")
    ] = None,
    supersedes: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="The memory or record that it replaces.")
    ] = None,
    reason: Reason = "",
    topic: Annotated[
        str, typer.Option(metavar="KEY", help="It replaces the earlier memory with this key.")
    ] = "",
    personal: Global = False,
    workspace: ForWorkspace = False,
    shared: Annotated[
        bool, typer.Option("--share", help="Also write it into the repository, as a record.")
    ] = False,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Store a decision or a fact, and retire what it replaces."""
    arguments = {
        "text": _read("-") if text == ["-"] else " ".join(text),
        "about": about or [],
        "supersedes": supersedes or [],
        "reason": reason,
        "topic": topic,
        "personal": personal,
        "workspace": workspace,
        "share": shared,
    }
    report(
        client(repo, with_model=True).call(tools.REMEMBER, arguments),
        as_json,
        presented(tools.REMEMBER),
    )


def recall(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION")],
    history: Annotated[bool, typer.Option("--history", help="Show what each replaced.")] = False,
    limit: Limit = 10,
    repo: Repo = "",
    show_queries: ShowQueries = False,
    as_json: AsJson = False,
) -> None:
    """Find the current memories that answer a question, best first."""
    arguments = {"question": " ".join(question), "history": history, "limit": limit}
    result = client(repo).call(tools.RECALL, arguments)
    report(result, as_json, presented(tools.RECALL), show_queries=show_queries)


def listing(
    everything: Annotated[bool, typer.Option("--all", help="Superseded ones too.")] = False,
    stale: Annotated[bool, typer.Option("--stale", help="Only those whose code changed.")] = False,
    conflict: Annotated[
        bool, typer.Option("--conflict", help="Only those that wait to be settled.")
    ] = False,
    author: Annotated[str, typer.Option(metavar="NAME", help="Only what they said.")] = "",
    tool: Annotated[str, typer.Option(metavar="NAME", help="Only what was said in it.")] = "",
    about: Annotated[
        str, typer.Option("--about", "--code", metavar="TARGET", help="Only those about that code.")
    ] = "",
    limit: Limit = 50,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """List the active memories, newest first."""
    only = {"stale": stale, "conflict": conflict, "author": author, "tool": tool, "about": about}
    result = client(repo).call(tools.LIST_MEMORIES, {"all": everything, "limit": limit, **only})
    if any(only.values()) and not result["memories"]:
        report(result, as_json, lambda terminal, _: terminal.line("No memory fits those filters."))
    else:
        report(result, as_json, presented(tools.LIST_MEMORIES))


def explain(memory: Id, repo: Repo = "", as_json: AsJson = False) -> None:
    """Show who said it, in which tool and session, and what it replaced."""
    report(
        client(repo).call(tools.EXPLAIN_MEMORY, {"id": memory}),
        as_json,
        presented(tools.EXPLAIN_MEMORY),
    )


def share(
    memories: Annotated[list[str], typer.Argument(metavar="ID", help="The memories' ids.")],
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Write memories into the repository as decision records, for you to commit."""
    result = client(repo).call(tools.SHARE_MEMORIES, {"ids": memories})
    report(result, as_json, presented(tools.SHARE_MEMORIES))


def confirm(memory: Id, repo: Repo = "", as_json: AsJson = False) -> None:
    """Say that a stale memory or shared record is still true of the code as it is now."""
    _revise(repo, as_json, id=memory, action="confirm")


def restore(memory: Id, repo: Repo = "", as_json: AsJson = False) -> None:
    """Make a superseded memory active again, as a conflict with what replaced it."""
    _revise(repo, as_json, id=memory, action="restore")


def settle(
    memory: Id,
    other: Annotated[str, typer.Argument(help="The memory that it replaces.")],
    both: Annotated[bool, typer.Option("--both", help="Keep both: they do not conflict.")] = False,
    reason: Reason = "",
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Settle a doubt between two memories: ID replaces OTHER, or both hold."""
    action = "both_hold" if both else "replaces"
    _revise(repo, as_json, id=memory, action=action, other=other, reason=reason)


def forget(
    memory: Id = "",
    everything: Annotated[bool, typer.Option("--all", help="All of this project's.")] = False,
    personal: Global = False,
    workspace: ForWorkspace = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --all: do not ask.")] = False,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Erase a memory for good, from the backups and the database's files too."""
    if bool(memory) == everything:
        raise UsageError("Give one memory's ID, or --all.")
    brain = client(repo)._replace(may_guess=not everything)
    if everything and not yes:
        if not sys.stdin.isatty():
            raise UsageError("--all erases memories for good.", "Add --yes to confirm.")
        whose = "global" if personal else "the workspace's" if workspace else ""
        whose = whose or brain.call(tools.LIST_MEMORIES, {"limit": 1})["project"]
        typer.confirm(f"Erase all {whose} memories for good?", abort=True, err=True)
    result = brain.call(
        tools.FORGET,
        {"id": memory, "all": everything, "personal": personal, "workspace": workspace},
    )
    report(result, as_json, presented(tools.FORGET))


def export(
    file: Annotated[Path | None, typer.Argument(help="Where to write; stdout if none.")] = None,
    personal: Global = False,
    workspace: ForWorkspace = False,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Write every memory, with its history, as JSON Lines."""
    result = client(repo).call(
        tools.EXPORT_MEMORIES, {"personal": personal, "workspace": workspace}
    )
    lines = "".join(f"{json.dumps(memory)}\n" for memory in result["memories"])
    if file and str(file) != "-":
        write_private(file.expanduser().absolute(), lines.encode())
        written = counted(len(result["memories"]), "memory", "memories")
        report(result, as_json, lambda terminal, _: terminal.line(f"Wrote {written} to {file}."))
    else:
        report(result, as_json, lambda terminal, result: print(lines, end=""))


def import_file(
    file: Annotated[str, typer.Argument(help="An export or a backup; - reads stdin.")],
    personal: Global = False,
    workspace: ForWorkspace = False,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Add the memories in a file: all of them or, if a line is bad, none."""
    result = client(repo).call(
        tools.IMPORT_MEMORIES,
        {"content": _read(file), "personal": personal, "workspace": workspace},
    )
    report(result, as_json, presented(tools.IMPORT_MEMORIES))


def capture(
    file: Annotated[
        Path | None, typer.Argument(help="The transcript of an AI coding tool.")
    ] = None,
    automatic: Annotated[
        bool | None,
        typer.Option("--on/--off", help="Switch automatic capture for this project."),
    ] = None,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """Store the decisions in a transcript, as of when they were made."""
    if (file is None) == (automatic is None):
        raise UsageError("Give a transcript, or --on or --off.")
    if file is None:
        result = client(repo).call(tools.SWITCH_CAPTURE, {"on": automatic})
        report(result, as_json, presented(tools.SWITCH_CAPTURE))
        return
    arguments = {"path": str(file.expanduser().absolute())}
    report(
        client(repo, with_model=True).call(tools.CAPTURE, arguments),
        as_json,
        presented(tools.CAPTURE),
    )


def backups(
    personal: Global = False,
    workspace: ForWorkspace = False,
    repo: Repo = "",
    as_json: AsJson = False,
) -> None:
    """List the automatic backups."""
    report(
        client(repo).call(tools.LIST_BACKUPS, {"personal": personal, "workspace": workspace}),
        as_json,
        presented(tools.LIST_BACKUPS),
    )


def _revise(repo: str, as_json: bool, **arguments: str) -> None:
    report(
        client(repo).call(tools.REVISE_MEMORY, arguments), as_json, presented(tools.REVISE_MEMORY)
    )


def _read(name: str) -> str:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).expanduser().open("rb") as file:
            content = file.read(_LARGEST_IMPORT + 1)
    except OSError as error:
        raise RepoBrainError(f"Cannot read {name}: {error.strerror}.", "Check the path.") from None
    if len(content) > _LARGEST_IMPORT:
        raise RepoBrainError(f"{name} is larger than {_LARGEST_IMPORT >> 20} MB.", "Split it.")
    return decode(content)
