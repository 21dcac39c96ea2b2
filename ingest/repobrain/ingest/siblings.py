"""Starting a new clone or worktree from the nearest other checkout of its project."""

from __future__ import annotations

import math
import shutil
import sqlite3
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress

from repobrain.graph import names
from repobrain.graph.catalog import Catalog
from repobrain.graph.connection import Database, Graph
from repobrain.ingest.cache import CACHE_FILE, Cache, UnusableCacheError
from repobrain.ingest.folders import if_free, ingest_lock, own_folder
from repobrain.ingest.shared import SharedCache
from repobrain.ingest.sources import ingested_files
from repobrain.ingest.worktree import Worktree
from repobrain.model.errors import RepoBrainError
from repobrain.model.project import Checkout
from repobrain.system import git
from repobrain.system.home import Home

_MOST_COMPARED = 8  # those that were ingested last
_WAIT_SECONDS = 3.0  # for one that is catching up
_SPARE_VERSIONS = 2000  # of files that no checkout has, kept for a switch back to them


class Siblings:
    def __init__(self, home: Home, database: Database, checkout: Checkout) -> None:
        self._home, self._database, self._checkout = home, database, checkout

    def adopt(self, tree: Worktree, shared: SharedCache) -> Future[Graph | None] | None:
        """Take a copy of a sibling's cache, if there is one, and begin to copy its graph."""
        nearest = sorted(self._all()[:_MOST_COMPARED], key=lambda c: _distance(tree, c))
        for sibling, cache in self._caches(nearest, _WAIT_SECONDS):
            state = cache.state
            if state.get("shared") != shared.id or state.get("ignore rules") != tree.rules.text:
                continue
            copier = ThreadPoolExecutor(1)
            copy = copier.submit(self._copy_graph, sibling)
            copier.shutdown(wait=False)
            file = own_folder(self._home, self._checkout.id) / CACHE_FILE
            draft = shutil.copy(own_folder(self._home, sibling.id) / CACHE_FILE, f"{file}.draft")
            file.with_name(f"{CACHE_FILE}-journal").unlink(missing_ok=True)
            shutil.move(draft, file)
            return copy
        return None

    def trim(self, shared: SharedCache, used: set[str]) -> None:
        """Once the shared cache has doubled, drop most of the parsed files that nobody has."""
        count = shared.parsed_count()
        if count <= 2 * max(len(used), shared.state.get("parsed files") or 0) + _SPARE_VERSIONS:
            return
        siblings = self._all()
        unseen = {sibling.id for sibling in siblings}
        for sibling, cache in self._caches(siblings, 0):
            used = used | {state.parsed for state in ingested_files(cache).values()}
            unseen.remove(sibling.id)
        if not unseen:
            shared.forget_parsed(used, _SPARE_VERSIONS)
            shared.state.put("parsed files", len(used))

    def _all(self) -> list[Checkout]:
        return [
            other
            for other in Catalog(self._database).checkouts()
            if other.project == self._checkout.project
            and other.id != self._checkout.id
            and (self._home.root / "cache" / other.id / CACHE_FILE).exists()
        ]

    def _caches(self, siblings: list[Checkout], wait: float) -> Iterator[tuple[Checkout, Cache]]:
        """Those that are sound and not in use, each while it is locked."""
        for sibling in siblings:
            file = own_folder(self._home, sibling.id) / CACHE_FILE
            with (
                if_free(ingest_lock(self._home, sibling.id), wait) as is_free,
                suppress(sqlite3.DatabaseError, UnusableCacheError),
            ):
                if is_free:
                    with closing(Cache(file, fresh=False)) as cache:
                        yield sibling, cache

    def _copy_graph(self, sibling: Checkout) -> Graph | None:
        """None on a server, or where the graph holds more than an ingest put there."""
        theirs = self._database.graph(names.code_graph(sibling.id))
        copy = self._database.graph(names.staging_graph(self._checkout.id))
        with suppress(RepoBrainError):
            copy.delete()
            if theirs.exists() and self._database.copy(theirs, copy):
                if not copy.count("Mirror") and not copy.count("Task"):
                    return copy
                copy.delete()
        return None


def _distance(tree: Worktree, sibling: Checkout) -> float:
    """In commits. Infinite if the sibling's commit was never fetched here."""
    if sibling.commit == tree.head:
        return 0
    between = f"{tree.head}...{sibling.commit}"
    with suppress(RepoBrainError):
        if tree.head and sibling.commit:
            return int(
                git.run(tree.root, "rev-list", "--count", between, "--", environment=git.NO_FETCH)
            )
    return math.inf
