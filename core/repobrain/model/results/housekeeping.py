"""What the tools for the database and its projects return."""

from __future__ import annotations

from typing import NotRequired, TypedDict

from repobrain.model.results.common import Result, ToolName


class RepoSummary(TypedDict):
    id: str
    name: str
    path: str
    former: bool
    ingested_at: int | None
    functions: int
    commits: int
    memories: int
    disk_bytes: int  # its cache, and its clone if that is RepoBrain's
    shared_disk_bytes: int  # what all checkouts of its project keep together


class Repos(Result):
    repos: list[RepoSummary]
    total: NotRequired[int]  # these two are added by the command, which cuts the list
    truncated: NotRequired[bool]


class Assignment(Result):
    repo: RepoSummary
    linked_to: NotRequired[RepoSummary]


class RemovedRepo(Result):
    removed: RepoSummary


class DatabaseState(Result):
    embedded: bool
    place: str
    format: int
    projects: int


class ShownCheckout(TypedDict):
    id: str
    project: str
    name: str
    root: str
    ingested_at: float


class AskedCheckout(Result):
    checkout: ShownCheckout


class ServiceState(Result):
    running: bool
    pids: list[int]
    version: NotRequired[str]
    home: NotRequired[str]  # added by `engine status`


class Credential(TypedDict):
    """Where a secret comes from, as `auth status` says it."""

    service: str
    host: str | None
    model: str | None
    source: str | None
    variable: str
    problem: str | None
    summary: str


REPOS = ToolName[Repos]("repos")
DATABASE = ToolName[DatabaseState]("database")
RESTORE_CATALOG = ToolName[Result]("restore_catalog")
CHECKOUT = ToolName[AskedCheckout]("checkout")
REMOVE_REPO = ToolName[RemovedRepo]("remove_repo")
LINK_REPO = ToolName[Assignment]("link_repo")
SPLIT_REPO = ToolName[Assignment]("split_repo")
