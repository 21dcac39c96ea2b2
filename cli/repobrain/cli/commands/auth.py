"""`auth`: the GitHub token, the model's key and the database's password."""

from __future__ import annotations

from enum import StrEnum
from typing import Annotated

import typer

from repobrain.cli.options import AsJson, group, report
from repobrain.cli.terminal import Terminal, bold, dim, green, yellow
from repobrain.model.errors import UsageError
from repobrain.model.results.common import Result
from repobrain.model.results.housekeeping import Credential


class Service(StrEnum):
    github = "github"
    llm = "llm"
    db = "db"


class Provider(StrEnum):
    groq = "groq"
    openai = "openai"
    ollama = "ollama"


class Outcome(Result):
    service: str
    message: str


class Credentials(Result):
    credentials: list[Credential]


def register(app: typer.Typer) -> None:
    auth = group("Keep credentials in the OS keyring.")
    for command in (login, logout, status):
        auth.command()(command)
    app.add_typer(auth, name="auth")


def login(
    service: Annotated[Service, typer.Argument(case_sensitive=False)] = Service.github,
    provider: Annotated[
        Provider | None, typer.Option(case_sensitive=False, help="For llm: a preset.")
    ] = None,
    url: Annotated[
        str, typer.Option(help="For llm: an OpenAI-compatible endpoint. For db: the server.")
    ] = "",
    model: Annotated[str, typer.Option(help="For llm: the model's name.")] = "",
    as_json: AsJson = False,
) -> None:
    """Store a secret. It is asked for without echo, or read from stdin."""
    from repobrain.cli import logins

    if service != Service.llm and (provider or model):
        raise UsageError("--provider and --model belong to `repobrain auth login llm`.")
    if service == Service.github and url:
        raise UsageError("--url is for llm and db.", "GITHUB_SERVER_URL names a GitHub server.")
    if service == Service.llm:
        message = logins.log_in_to_model(provider or "", url, model)
    else:
        message = logins.log_in_to_database(url) if service == "db" else logins.log_in_to_github()
    report(Outcome(service=service, message=message), as_json, _render_message)


def logout(
    service: Annotated[Service, typer.Argument(case_sensitive=False)] = Service.github,
    url: Annotated[str, typer.Option(help="For db: the server.")] = "",
    as_json: AsJson = False,
) -> None:
    """Erase a stored secret."""
    from repobrain.cli import logins

    report(Outcome(service=service, message=logins.log_out(service, url)), as_json, _render_message)


def status(
    service: Annotated[Service | None, typer.Argument(case_sensitive=False)] = None,
    as_json: AsJson = False,
) -> None:
    """Say where each secret comes from, without showing it."""
    from repobrain.cli import logins

    services = [service] if service else list(Service)
    report(Credentials(credentials=[*map(logins.describe, services)]), as_json, _render_status)


def _render_message(terminal: Terminal, result: Outcome) -> None:
    terminal.prose(result["message"])


def _render_status(terminal: Terminal, result: Credentials) -> None:
    entries = result["credentials"]
    terminal.table(
        (
            [bold(e["service"]), green(e["summary"]) if e["source"] else dim(e["summary"])]
            for e in entries
        ),
        indent="",
    )
    if blocked := [entry for entry in entries if entry["problem"]]:
        variables = ", ".join(entry["variable"] for entry in blocked)
        terminal.line(yellow(f"{blocked[0]['problem']} Use the environment: {variables}."))
