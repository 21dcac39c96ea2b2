"""The members of the caller's workspaces, for the length of one answer."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from pathlib import Path

from repobrain.graph.context import Context
from repobrain.ingest.joined import is_published
from repobrain.model.errors import EngineError, NotIngestedError, RepoBrainError, failure
from repobrain.model.project import Checkout, Workspace
from repobrain.model.results.questions import Answer
from repobrain.queries.files import bytes_of
from repobrain.queries.reader import Reader
from repobrain.queries.reading import current_reader
from repobrain.system import git
from repobrain.system.repository import root_of
from repobrain.text.decoding import decode
from repobrain.workspace.packages import Package, is_manifest, packages_in


class Members:
    """One that cannot be read is noted in `blind_spots`, and never stops the others."""

    def __init__(
        self, context: Context, workspaces: Sequence[Workspace], here: Checkout | None = None
    ) -> None:
        """`here` stands in for the member whose clone or worktree it is."""
        self.context, self.here, self.blind_spots = context, here, list[str]()
        self._readers: dict[str, Reader | None] = {}
        known = {checkout.root: checkout for checkout in context.catalog.checkouts()}
        found = {here.project: here} if here else {}
        for root in (root for workspace in workspaces for root in workspace.roots):
            checkout = known.get(root)
            if checkout and checkout.project in found:
                continue
            if not root.is_dir():
                self.note(f"The member {root.name} was not read: {root} is gone.")
            elif checkout is None or not checkout.wants_graph:
                self.note(f"The member {root.name} was not read. Run `repobrain ingest {root}`.")
            else:
                found[checkout.project] = checkout
        self.all = list(found.values())

    @classmethod
    def around(cls, context: Context, checkout: Checkout) -> Members | None:
        """None outside a workspace."""
        workspaces = context.workspaces_of(checkout)
        return cls(context, workspaces, checkout) if workspaces else None

    def first(self) -> Checkout:
        """The caller's own, or else any."""
        if not self.all:
            raise NotIngestedError(
                "This workspace has no member to ask.", " ".join(self.blind_spots)
            )
        return self.all[0]

    def besides(self, checkout: Checkout) -> list[Checkout]:
        return [each for each in self.all if each.project != checkout.project]

    def named(self, name: str) -> Checkout | None:
        for spell in map(attrgetter, ("name", "short_name", "root.name")):
            if found := [each for each in self.all if spell(each).lower() == name.lower()]:
                return found[0]
        return None

    def holding(self, path: Path) -> Checkout | None:
        around = (each for each in self.all if path.is_relative_to(each.root))
        return max(around, key=lambda each: len(each.root.parts), default=None)

    def reader(self, checkout: Checkout) -> Reader | None:
        """Of its graph, once that has caught up."""
        if checkout.id not in self._readers:
            self._readers[checkout.id] = None
            quiet = replace(self.context, notices=[])
            with self.reading(checkout):
                self._readers[checkout.id] = current_reader(quiet, checkout)
            for notice in quiet.notices:
                self.note(f"The member {checkout.name} is behind. {notice}")
        return self._readers[checkout.id]

    @contextmanager
    def reading(self, checkout: Checkout) -> Iterator[None]:
        try:
            yield
        except EngineError:
            raise
        except Exception as error:
            cause = error.cause if isinstance(error, RepoBrainError) else f"{failure(error)}."
            self.note(f"The member {checkout.name} was not read. {cause}")

    def report(self, result: Answer) -> None:
        """Add what could not be read to an answer."""
        spots = [*result.get("blind_spots", ()), *self.blind_spots]
        result["blind_spots"] = list(dict.fromkeys(spots))
        for blind_spot in self.blind_spots:
            self.context.notify(blind_spot)

    def note(self, blind_spot: str) -> None:
        if blind_spot not in self.blind_spots:
            self.blind_spots.append(blind_spot)


def packages_of(checkout: Checkout) -> list[Package]:
    """By its manifests as they are now, so that an unrelated member's graph is never opened."""
    root = checkout.root
    index = _mark(root / ".git" / "index") or _mark(root)
    return [
        package
        for path in _manifests(root, index)
        for package in _packages(root, path, _mark(root / path))
    ]


def _mark(file: Path) -> int:
    with suppress(OSError):
        return file.stat().st_ctime_ns
    return 0


@lru_cache(maxsize=256)
def _manifests(root: Path, mark: int) -> list[str]:
    if root_of(root) != root:
        return sorted(filter(is_manifest, os.listdir(root)))
    listed = git.run(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    paths = filter(is_manifest, listed.decode(errors="replace").split("\0"))
    own = (path for path in paths if "node_modules/" not in path)
    return sorted(own, key=lambda path: path.count("/"))


@lru_cache(maxsize=4096)
def _packages(root: Path, path: str, mark: int) -> list[Package]:
    found = packages_in(path, decode(bytes_of(root, path)))
    return [each for each in found if not each.is_offered or is_published(path)]
