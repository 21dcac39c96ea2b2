"""Which checkouts are grouped as workspaces. Each user groups their own."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from urllib.parse import unquote_to_bytes

from repobrain.graph import names
from repobrain.graph.connection import Database, Row
from repobrain.model.project import WORKSPACE_MEMORY, Workspace
from repobrain.system.home import write_private
from repobrain.system.repository import shared_git_folder

_OWN = "MATCH (w:Workspace {owner: $owner}) RETURN properties(w) AS w ORDER BY w.name"
_TEAMMATES = (
    "MATCH (w:Workspace) WHERE w.owner <> $owner AND toLower(w.name) = $name "
    "AND any(project IN w.projects WHERE project IN $projects) "
    "RETURN w.memory AS memory ORDER BY memory"
)


class Workspaces:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._graph = database.graph(names.CATALOG)

    def all(self) -> list[Workspace]:
        """With those that have no member left, which still lead to their memories."""
        return [_workspace(row["w"]) for row in self._graph.read(_OWN, owner=self._database.owner)]

    def projects_seeing(self, memory: str) -> list[str]:
        """The members of every user's workspace with that memory."""
        query = "MATCH (w:Workspace {memory: $memory}) UNWIND w.projects AS p RETURN DISTINCT p"
        return [row["p"] for row in self._graph.read(query, memory=memory)]

    def changing(self) -> AbstractContextManager[object]:
        return self._database.lock("workspaces")

    def new(self, name: str, projects: Iterable[str]) -> Workspace:
        """On a server it shares the memory of a teammate's, if their names and a member agree."""
        owner = self._database.owner
        rows = self._graph.read(_TEAMMATES, owner=owner, name=name.lower(), projects=[*projects])
        own = os.urandom(8).hex()
        return Workspace(own, name, rows[0]["memory"] if rows else WORKSPACE_MEMORY + own)

    def save(self, workspace: Workspace, projects: Iterable[str]) -> None:
        """`projects` are those of its members."""
        record = {
            "id": workspace.id,
            "owner": self._database.owner,
            "name": workspace.name,
            "memory": workspace.memory,
            "folder": workspace.folder.as_uri() if workspace.folder else "",
            "roots": [root.as_uri() for root in workspace.roots],
            "projects": sorted(projects),
        }
        self._store(record)
        if copies := self._database.catalog_copy:
            write_private(copies / f"{workspace.id}.workspace", json.dumps(record).encode())

    def restore(self) -> None:
        """Into a new database."""
        copies = self._database.catalog_copy
        for file in copies.glob("*.workspace") if copies else ():
            self._store(json.loads(file.read_bytes()))

    def _store(self, record: Row) -> None:
        self._graph.write("MERGE (w:Workspace {id: $record.id}) SET w = $record", record=record)


def holding(workspaces: Sequence[Workspace], root: Path) -> list[Workspace]:
    """Those of which a checkout is a member. A worktree stands in for its repository."""
    found = [each for each in workspaces if root in each.roots]
    if found or not workspaces or not (root / ".git").is_file():
        return found
    shared = shared_git_folder(root)
    return [each for each in workspaces if shared and shared in map(shared_git_folder, each.roots)]


def path_from(uri: str) -> Path:
    """Folders are stored as URIs, because a folder's name need not be text."""
    return Path(os.fsdecode(unquote_to_bytes(uri.removeprefix("file://"))))


def _workspace(record: Row) -> Workspace:
    return Workspace(
        id=record["id"],
        name=record["name"],
        memory=record["memory"],
        folder=path_from(record["folder"]) if record["folder"] else None,
        roots=tuple(map(path_from, record["roots"])),
    )
