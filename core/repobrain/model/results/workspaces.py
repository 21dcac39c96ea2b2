"""What the commands for workspaces return."""

from __future__ import annotations

from typing import NotRequired, TypedDict

from repobrain.model.results.common import Result, ToolName
from repobrain.model.results.ingest import Ingested, ShownMember


class ShownWorkspace(TypedDict):
    id: str
    name: str
    folder: str | None
    members: list[ShownMember]
    memories: int


class WorkspaceList(Result):
    workspaces: list[ShownWorkspace]


class IngestedMember(ShownMember):
    ingested: NotRequired[Ingested]
    error: NotRequired[str]


class Grouped(WorkspaceList):
    """`workspaces` holds the one that was made or added to."""

    members: list[IngestedMember]  # those that were named or found
    blind_spots: list[str]
    seconds: NotRequired[float]
    warnings: NotRequired[list[str]]


WORKSPACES = ToolName[WorkspaceList]("workspaces")
REMOVE_FROM_WORKSPACE = ToolName[WorkspaceList]("remove_from_workspace")
