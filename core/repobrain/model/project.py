"""Which repository something is about."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

WORKSPACE_MEMORY = "workspace-"  # starts the key of a workspace's memory, in place of a project's


@dataclass(frozen=True, slots=True)
class Remote:
    """Where a repository is hosted, without credentials."""

    host: str  # lower case, with the port of a web address
    path: str  # "owner/repo"
    scheme: str = "https"

    @property
    def web_url(self) -> str:
        return f"{self.scheme}://{self.host}/{self.path}"


@dataclass(frozen=True, slots=True)
class Checkout:
    """One folder of a project. Each has its own code graph; all share the project's memory."""

    id: str
    project: str  # the key that clones and worktrees share
    name: str  # "owner/repo", or the folder's name
    root: Path
    ingested_at: float = 0.0
    is_former: bool = False  # what the folder was before: it has memory, and no graph
    inherits: tuple[str, ...] = ()  # its earlier projects, whose memory is still to be copied
    notice: str = ""  # what its user has yet to be told
    commit: str = ""  # its HEAD, as last ingested
    wants_graph: bool = False  # it was ingested, though its graph may have been cleared since

    @property
    def is_workspace(self) -> bool:
        return self.project.startswith(WORKSPACE_MEMORY)

    @property
    def short_name(self) -> str:
        """What stands before the colon in MEMBER:TARGET."""
        return self.name.rpartition("/")[2]


@dataclass(frozen=True, slots=True)
class Workspace:
    """Several checkouts as one."""

    id: str
    name: str
    memory: str  # the key of the memory that all its members see
    folder: Path | None = None  # that holds its members, if it was made from one
    roots: tuple[Path, ...] = ()

    def as_checkout(self, folder: Path) -> Checkout:
        """For memory. Like a former checkout, it has no graph."""
        return Checkout(self.id, self.memory, self.name, self.folder or folder, is_former=True)
