"""What a tool knows about its caller: the database, the project and the model."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from repobrain.graph import names
from repobrain.graph.catalog import Catalog
from repobrain.graph.connection import Database, Graph
from repobrain.model.errors import NotIngestedError, RepoBrainError
from repobrain.model.ports import ChatModel, Emit, Origin
from repobrain.model.project import Checkout
from repobrain.system.home import Home
from repobrain.system.repository import parse_remote, root_of
from repobrain.system.settings import Settings


@dataclass
class Context:
    """Lasts for one call, the tools that an agent calls within it included."""

    home: Home
    database: Database
    folder: Path
    settings: Settings = field(default_factory=Settings)
    repo: str = ""
    origin: Origin = field(default_factory=Origin)
    fallback: bool = True
    model: ChatModel | None = None
    emit: Emit = lambda event: None
    queries: list[str] = field(default_factory=list)  # the Cypher that ran
    notices: list[str] = field(default_factory=list)  # what the user must be told with the result
    preface: str = ""  # the notice that must open the answer: it is about another project
    checked: set[str] = field(default_factory=set)  # the checkouts compared with their graph
    announced: float | None = None  # when the command began, by `time.monotonic`

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.database)

    @cached_property
    def checkout(self) -> Checkout:
        """The project for memory. From inside a repository it is always that one."""
        return self._chosen or self._last_ingested() or self.catalog.checkout_at(self.folder)

    @cached_property
    def asked_checkout(self) -> Checkout:
        """The project for questions: the one ingested last, where this one never was."""
        chosen = self._chosen
        if chosen and (chosen.ingested_at or self.repo or not self.fallback):
            return chosen
        # A new clone or worktree of an ingested project is worth ingesting, not falling back from.
        if chosen and any(c.project == chosen.project for c in self._ingested):
            return chosen
        if last := self._last_ingested():
            return last
        if chosen is None:
            raise NotIngestedError(
                f"{self.folder} is in no repository, and none is chosen.",
                "Run `repobrain ingest OWNER/REPO` or `repobrain ingest FOLDER`, or name one.",
            )
        return chosen

    def code_graph(self, checkout: Checkout) -> Graph:
        """As it stands: it may be missing or behind. `tools.reading` gives a current one."""
        return self.database.graph(names.code_graph(checkout.id), self.queries)

    def notify(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)

    @cached_property
    def _ingested(self) -> list[Checkout]:
        return [checkout for checkout in self.catalog.checkouts() if checkout.ingested_at]

    @cached_property
    def _chosen(self) -> Checkout | None:
        """The one that --repo names, or else the one around the caller's folder."""
        if not self.repo:
            return self._around(self.folder)
        path = (self.folder / Path(self.repo).expanduser()).resolve()
        remote = parse_remote(self.repo)
        wanted = (remote.path if remote else self.repo).lower()
        known = self.catalog.checkouts()
        named = [c for c in known if wanted in (c.name.lower(), c.id)]
        if path.is_dir() and (not named or root_of(path) == path):
            return self._around(path) or self.catalog.checkout_at(path)
        named = named or [c for c in known if c.name.lower().endswith(f"/{wanted}")]
        if len({checkout.project for checkout in named}) > 1:
            places = ", ".join(str(checkout.root) for checkout in named)
            raise RepoBrainError(f"Several projects are named {self.repo}.", f"Name one: {places}")
        if not named:
            listed = ", ".join(sorted({checkout.name for checkout in self._ingested})) or "none"
            raise NotIngestedError(
                f"No project or folder is named {remote.path if remote else self.repo}. "
                f"Ingested so far: {listed}.",
                "Run `repobrain ingest` with it first.",
            )
        here = root_of(self.folder)
        return next((checkout for checkout in named if checkout.root == here), named[0])

    def _around(self, folder: Path) -> Checkout | None:
        root = root_of(folder)
        # A folder without git may have been ingested, also inside a repository that ignores it.
        plain = [
            checkout.root
            for checkout in self.catalog.checkouts()
            if (checkout.root == folder or checkout.ingested_at)
            and folder.is_relative_to(checkout.root)
            and (root is None or checkout.root.is_relative_to(root))
        ]
        nearest = max(plain, key=lambda path: len(path.parts), default=root)
        return self.catalog.checkout_at(nearest) if nearest else None

    def _last_ingested(self) -> Checkout | None:
        if not self.fallback or not self._ingested:
            return None
        last = self._ingested[0]
        self.preface = (
            f"About {last.name}, the project ingested last. "
            "To use this folder instead, run `repobrain ingest .`"
        )
        self.notify(self.preface)
        return last
