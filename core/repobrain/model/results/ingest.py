"""The result of an ingest."""

from __future__ import annotations

from typing import NotRequired, TypedDict

from repobrain.model.results.common import Result


class SkippedFile(TypedDict):
    path: str
    reason: str
    partly_read: bool


class ShownMember(TypedDict):
    """One of a workspace."""

    repo: str
    folder: str
    state: str  # "ingested", "not ingested" or "missing"


class Ingested(Result):
    members: NotRequired[list[ShownMember]]  # itself and its submodules, if any are checked out
    id: str
    project: str
    path: str
    revision: str | None
    changed_files: int
    updated: bool
    counts: dict[str, int]
    skipped: list[SkippedFile]
    seconds: NotRequired[float]  # the command adds these two
    warnings: NotRequired[list[str]]
