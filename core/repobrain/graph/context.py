"""What a tool knows about its caller: the database, the project and the model."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

from repobrain.graph import names
from repobrain.graph.catalog import Catalog
from repobrain.graph.connection import Database, Graph
from repobrain.graph.workspaces import Workspaces, holding
from repobrain.model.errors import NotIngestedError, RepoBrainError, UsageError
from repobrain.model.ports import ChatModel, Emit, Origin
from repobrain.model.project import Checkout, Workspace
from repobrain.system import environment
from repobrain.system.home import Home
from repobrain.system.repository import parse_remote, root_of
from repobrain.system.settings import Settings
from repobrain.text.wording import listed


class ProjectMemory(Protocol):
    """What choosing a project needs of memory, which stands above this layer."""

    def is_used(self, checkout: Checkout) -> bool: ...

    def inherit(self, checkout: Checkout) -> Checkout:
        """Copy in the memory of the projects that the checkout has left."""


@dataclass
class Context:
    """Lasts for one call, the tools that an agent calls within it included."""

    home: Home
    database: Database
    memory: ProjectMemory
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
    began: float = field(default_factory=time.monotonic)
    announced: float | None = None  # when the command began, by `time.monotonic`
    may_guess: bool = True  # False for a write that must not land in a project nobody meant
    attended: bool = True  # whether someone reads the notices

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.database)

    @cached_property
    def checkout(self) -> Checkout:
        """The project for memory. From inside a repository it is always that one."""
        if self.may_guess:
            found = self._chosen or self._last_ingested() or self.catalog.checkout_at(self.folder)
            return self.settled(found)
        if self.certain_checkout is None:
            raise UsageError(
                f"{self.folder} is in no repository, so nothing was changed.",
                "Name the project's folder or OWNER/NAME, with `--repo` or a tool's `repo`.",
            )
        return self.settled(self.certain_checkout)

    @cached_property
    def certain_checkout(self) -> Checkout | None:
        """The one that was named, a repository, or a folder that is already used as a project."""
        chosen = self._chosen
        if chosen is None or self.repo or chosen.wants_graph or chosen.is_workspace:
            return chosen
        if root_of(chosen.root):
            return chosen
        # Editors start in the home folder, and a hook there may have captured something.
        is_home = chosen.root == Path(environment.current().get("HOME", "/")).resolve()
        is_used = not is_home and self.memory.is_used(chosen)
        return chosen if is_used else None

    @cached_property
    def asked_checkout(self) -> Checkout:
        """The project for questions: the one ingested last, where this one never was."""
        if workspace := self.chosen_workspace:
            members = listed([root.name for root in workspace.roots[:5]], len(workspace.roots))
            raise UsageError(
                f"{workspace.name} is a workspace, and this is about one repository.",
                f"Run it in a member, or name one with `--repo`: {members or 'it has none'}.",
            )
        asked = self._asked()
        if asked.is_former:
            raise NotIngestedError(
                f"Only the memories of {asked.name} are kept: {asked.root} is another project now.",
                "`repobrain recall` and `repobrain memory` reach them.",
            )
        return self.settled(asked)

    @cached_property
    def workspaces(self) -> list[Workspace]:
        return Workspaces(self.database).all()

    @cached_property
    def chosen_workspace(self) -> Workspace | None:
        """The one that --repo names, or in whose folder the caller is, outside its members."""
        place = (self.folder / Path(self.repo).expanduser()).resolve()
        by_folder = (w for w in self.workspaces if w.folder and place.is_relative_to(w.folder))
        if place.is_dir():
            around = max(by_folder, key=lambda each: len(str(each.folder)), default=None)
            root = root_of(place)
            if around and around.folder and not (root and root.is_relative_to(around.folder)):
                return around
        wanted = self.repo.lower()
        named = next((w for w in self.workspaces if wanted in (w.name.lower(), w.id)), None)
        if named is None or named.id == wanted:
            return named
        # A workspace of submodules has its parent's name.
        known = self.catalog.checkouts()
        return (
            None if any(wanted in (c.name.lower(), c.short_name.lower()) for c in known) else named
        )

    def workspaces_of(self, checkout: Checkout) -> list[Workspace]:
        return [] if checkout.is_former else holding(self.workspaces, checkout.root)

    def about(self, checkout: Checkout) -> Context:
        """For the same call, as if --repo had named that checkout."""
        other = replace(self, repo=checkout.id, preface="")
        vars(other).update(_chosen=checkout, chosen_workspace=None, workspaces=self.workspaces)
        return other

    def settled(self, checkout: Checkout) -> Checkout:
        """With the memory of any project that it has left, of which its user is told once."""
        if checkout.inherits:
            checkout = self.memory.inherit(checkout)
        if checkout.notice and self.attended:
            self.notify(checkout.notice)
            self.catalog.settle(checkout, "")
        return replace(checkout, notice="")

    def _asked(self) -> Checkout:
        chosen = self._chosen
        if chosen and (chosen.ingested_at or self.repo or not self.fallback):
            return chosen
        # A new clone or worktree of an ingested project is worth ingesting, not falling back from.
        known = self.catalog.checkouts()
        if chosen and any(c.wants_graph and c.project == chosen.project for c in known):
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
        """As it stands: it may be missing or behind. `queries.reading` gives a current one."""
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
        if workspace := self.chosen_workspace:
            return workspace.as_checkout(self.folder)
        return self.named(self.repo) if self.repo else self._around(self.folder)

    def named(self, name: str) -> Checkout:
        """By its folder, its name, its address or its id."""
        path = (self.folder / Path(name).expanduser()).resolve()
        remote = parse_remote(name)
        wanted = (remote.path if remote else name).lower()
        known = self.catalog.checkouts()
        named = [c for c in known if wanted in (c.name.lower(), c.id)]
        if path.is_dir() and (not named or root_of(path) == path):
            return self._around(path) or self.catalog.checkout_at(path)
        named = named or [c for c in known if c.name.lower().endswith(f"/{wanted}")]
        named = named or [c for c in self.catalog.former() if wanted in (c.name.lower(), c.id)]
        if len({checkout.project for checkout in named}) > 1:
            places = ", ".join(c.id if c.is_former else str(c.root) for c in named)
            raise RepoBrainError(f"Several projects are named {name}.", f"Name one: {places}")
        if not named:
            listed = ", ".join(sorted({checkout.name for checkout in self._ingested})) or "none"
            raise NotIngestedError(
                f"No project or folder is named {remote.path if remote else name}. "
                f"Ingested so far: {listed}.",
                "Run `repobrain ingest` with it first.",
            )
        here = root_of(self.folder)
        named.sort(key=lambda checkout: not checkout.root.is_dir())
        return self._current(next((c for c in named if c.root == here), named[0]))

    def _current(self, checkout: Checkout) -> Checkout:
        """Its remotes may have changed since it was recorded."""
        is_there = not checkout.is_former and checkout.root.is_dir()
        return self.catalog.checkout_at(checkout.root) if is_there else checkout

    def _around(self, folder: Path) -> Checkout | None:
        root = root_of(folder)
        # A folder without git may have been ingested, also inside a repository that ignores it.
        plain = [
            checkout.root
            for checkout in self.catalog.checkouts()
            if (checkout.root == folder or checkout.wants_graph)
            and folder.is_relative_to(checkout.root)
            and (root is None or checkout.root.is_relative_to(root))
        ]
        nearest = max(plain, key=lambda path: len(path.parts), default=root)
        return self.catalog.checkout_at(nearest) if nearest else None

    def _last_ingested(self) -> Checkout | None:
        found = next((checkout for checkout in self._ingested if checkout.root.is_dir()), None)
        if not self.fallback or found is None:
            return None
        last = self._current(found)
        self.preface = (
            f"About {last.name}, the project ingested last. "
            "To use this folder instead, run `repobrain ingest .`"
        )
        self.notify(self.preface)
        return last
