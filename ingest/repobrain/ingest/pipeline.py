"""One ingest, from a checkout to its graph. It does only the work that is new."""

from __future__ import annotations

import gc
import os
import sqlite3
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from filelock import Timeout

from repobrain.graph import names
from repobrain.graph.catalog import Catalog
from repobrain.graph.connection import Database, Graph
from repobrain.graph.engine import disk_full
from repobrain.graph.schema import Meta, read_meta
from repobrain.ingest import coverage, folders, gaps, github, publish
from repobrain.ingest.cache import CACHE_FILE, Cache, UnusableCacheError
from repobrain.ingest.checkouts import CheckoutSource
from repobrain.ingest.code_parts import file_part, links_part
from repobrain.ingest.decisions.update import update_decisions
from repobrain.ingest.history.update import StoredHistory
from repobrain.ingest.links import link_problems, resolve_links
from repobrain.ingest.owners import update_owners
from repobrain.ingest.parts import GraphPart, Parts, new_part
from repobrain.ingest.routes import RouteFacts, note_unseen, route_parts, unseen
from repobrain.ingest.shared import SharedCache
from repobrain.ingest.siblings import Siblings
from repobrain.ingest.sources import Sources, read_sources
from repobrain.ingest.worktree import Worktree, scan
from repobrain.model.ids import issue_id
from repobrain.model.ports import Progress
from repobrain.model.project import Checkout, Remote
from repobrain.model.results.ingest import Ingested
from repobrain.system.home import Home
from repobrain.system.repository import lineage_of

_COUNTED = {
    "files": "(n:File)",
    "classes": "(n:Class)",
    "functions": "(n:Function)",
    "calls": "()-[n:CALLS]->()",
    "possible_calls": "()-[n:MAY_CALL]->()",
    "commits": "(n:Commit)",
    "people": "(n:Person)",
    "prs": "(n:PR)",
    "issues": "(n:Issue)",
}


@dataclass(frozen=True, slots=True)
class Options:
    github: bool = True
    rebuild: bool = False
    coverage: Path | None = None
    catching_up: bool = False  # started by a question, so it does not count as the last ingest


class _Trust(IntEnum):
    """Which caches an ingest builds on."""

    NONE = 0
    SHARED = 1
    ALL = 2


def ingest(
    home: Home, database: Database, source: CheckoutSource, options: Options, progress: Progress
) -> Ingested:
    checkout = Catalog(database).checkout_at(source.root)
    run = _Run(home, database, checkout, source, options, progress)
    lock = folders.ingest_lock(home, checkout.id)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        progress.step("Waiting for another ingest", 0, 0)
        lock.acquire()
    # Millions of small records and no cycles: collecting would only take time.
    gc.disable()
    try:
        result = run.finish()
    finally:
        gc.freeze()  # or the first collection would walk all that is left, for seconds
        gc.enable()
        lock.release()
    folders.clear_gone(home, database)
    return result


class _Run:
    def __init__(
        self,
        home: Home,
        database: Database,
        checkout: Checkout,
        source: CheckoutSource,
        options: Options,
        progress: Progress,
    ) -> None:
        self._home, self._database, self._checkout = home, database, checkout
        self._options, self._progress = options, progress
        self._graph = database.graph(names.code_graph(checkout.id))
        self._name = source.name or checkout.name
        self._named = bool(source.name)
        self._remote = lineage_of(source.root).remote
        self._folder = folders.own_folder(home, checkout.id)
        self._hosted = folders.github_cache(
            home, checkout, self._remote.web_url if self._remote else self._name
        )
        self._siblings = Siblings(home, database, checkout)

    def finish(self) -> Ingested:
        trust = _Trust.NONE if self._options.rebuild else _Trust.ALL
        is_first = read_meta(self._graph) is None  # refuses a newer format before any work
        # GitHub can take minutes, and a first graph should be usable whatever it does.
        result = self._build_from(trust) if is_first else None
        known = github.revision(self._hosted)
        if self._options.github and (self._remote or self._named):
            # No host: `owner/repo` came from a GITHUB_SERVER_URL that is a folder.
            github.sync(self._remote or Remote("", self._name), self._hosted, self._progress)
        if result is None:
            return self._build_from(trust)
        if known != github.revision(self._hosted):
            result["counts"] = self._build_from(_Trust.ALL)["counts"]
        return result

    def _build_from(self, trust: _Trust) -> Ingested:
        """A cache that fails is trusted less, until none is."""
        file = folders.shared_folder(self._home, self._checkout.project) / "shared.sqlite"
        try:
            with closing(SharedCache(file, reread=trust is _Trust.NONE)) as shared:
                return self._build(shared, fresh=trust is not _Trust.ALL)
        except (sqlite3.DatabaseError, UnusableCacheError) as error:
            if "full" in str(error):
                raise disk_full(self._home) from error
            if trust is _Trust.NONE:
                raise
        return self._build_from(_Trust(trust - 1))

    def _build(self, shared: SharedCache, *, fresh: bool) -> Ingested:
        executed = self._options.coverage and coverage.read_coverage(self._options.coverage)
        tree, file = scan(self._home, self._checkout.root), self._folder / CACHE_FILE
        is_new = not file.exists() or not file.stat().st_size
        copy = None if fresh or not is_new else self._siblings.adopt(tree, shared)
        with ExitStack() as stack:
            if copy:
                stack.callback(copy.result)  # nothing else may use the staging graph before
            cache = stack.enter_context(closing(Cache(file, fresh=fresh)))
            # Under other rules any file, and any old version, may count differently.
            for name, value in (("ignore rules", tree.rules.text), ("shared", shared.id)):
                if cache.state.get(name) not in (None, value):
                    raise UnusableCacheError
                cache.state.put(name, value)
            parts = Parts(cache)
            sources, history = self._update_parts(tree, cache, shared, parts)
            kept = self._folder / "coverage.json"
            if executed:
                store = folders.record_file(self._home, self._checkout.project)
                self._warn_if_edited_since(coverage.record(executed, sources, kept, store))
            observed, covered = coverage.observed_part(sources, kept, self._progress)
            parts.put("coverage", observed)
            previous = cache.state.get("generation")
            skipped = gaps.skipped(tree, sources, link_problems(cache))
            unknown_requests, unread_frameworks = unseen(cache)
            meta = Meta(
                generation=previous if previous and not parts.changed else os.urandom(8).hex(),
                stamp=tree.stamp,
                head=tree.head,
                dirty=history.dirty,
                shallow=bool(tree.shallow),
                web_url=self._remote.web_url if self._remote else "",
                latest=history.latest,
                covered=covered,
                unread_code=gaps.code_blind_spots(skipped, sources),
                unread_history=gaps.history_blind_spots(tree, history.gaps),
                unknown_requests=unknown_requests,
                unread_frameworks=unread_frameworks,
            )
            # The cache goes first. If we die before the graph follows, the generations differ,
            # and the next ingest loads the graph whole from the cache.
            cache.state.put("generation", meta.generation)
            cache.commit()
            self._publish(parts, meta, previous, copy.result() if copy else None)
        if sources.changed:
            self._siblings.trim(shared, {state.parsed for state in sources.files.values()})
        is_asked_for = not (self._options.catching_up and self._checkout.ingested_at)
        when = time.time() if is_asked_for else self._checkout.ingested_at
        if is_asked_for or tree.head != self._checkout.commit:
            Catalog(self._database).mark_ingested(self._checkout, tree.head, self._name, when)
        self._warn_about_history(tree)
        for blind_spot in meta.unread_history:
            self._progress.notice(blind_spot)
        return {
            "id": self._checkout.id,
            "project": self._name,
            "path": str(tree.root),
            "revision": tree.head or None,
            "changed_files": len(sources.changed),
            "updated": parts.changed,
            "counts": _count(self._graph),
            "skipped": [
                {"path": p, "reason": why, "partly_read": read} for p, why, read in skipped
            ],
        }

    def _update_parts(
        self, tree: Worktree, cache: Cache, shared: SharedCache, parts: Parts
    ) -> tuple[Sources, StoredHistory]:
        sources, facts = read_sources(tree, cache, shared, self._progress)
        routes = RouteFacts(cache)
        for path, links in resolve_links(tree, cache, facts, routes, self._progress):
            parts.put(f"links {path}", links_part(links))
        facts.clear()
        routes.read_beside_code(tree.files, tree.read)
        routes.read_contracts(
            sources.changed.union(routes.note_languages(sources.files)),
            lambda path: tree.read(path) if sources.is_parsed(path) else b"",
            lambda path: sources.outline(path).definitions,
        )
        if routes.changed or not sources.changed.isdisjoint(routes.paths()):
            routing = routes.routing()
            parts.replace_all("routes ", route_parts(routing, sources))
            note_unseen(cache, routing, sources)
        history = StoredHistory(tree, cache, shared)
        affected = history.update(
            self._name if "/" in self._name else "",  # a folder's name differs between worktrees
            sources,
            parts,
            self._hosted,
            self._progress,
            recheck=not self._options.catching_up,
        )
        owners, adopted = update_owners(cache, sources)
        for path in sorted(affected | sources.changed | adopted):
            part = new_part()
            if path in sources.files:
                state, outline = sources.files[path], sources.outline(path)
                part = file_part(path, state, outline, history.past_of, owners.get(path, {}))
            parts.put(f"file {path}", part)
        if history.has_new_issues or sources.changed:
            issues = history.open_issues
            found = github.mentions(issues, sources.files, sources.definitions()) if issues else []
            edges = {("MENTIONS", issue_id(n), node): (how,) for n, node, how in found}
            parts.put("mentions", GraphPart({}, dict(edges)))
        update_decisions(tree, cache, sources, parts, history.past_of, affected)
        return sources, history

    def _publish(self, parts: Parts, meta: Meta, previous: str | None, copy: Graph | None) -> None:
        """`copy` is that of a sibling's graph, whose cache this one began as."""
        self._progress.step("Writing the graph", 0, 0)
        stored = read_meta(copy or self._graph)
        if (
            stored is None
            or stored.generation != previous
            or parts.delta is None
            or not publish.apply_delta(copy or self._graph, parts.delta, meta, stored.generation)
        ):
            publish.load_whole(self._database, self._checkout.id, parts, meta)
            self._database.compact(wait=False)
        elif copy:
            copy.replace(self._graph)

    def _warn_if_edited_since(self, measured: list[str]) -> None:
        assert self._options.coverage
        recorded = self._options.coverage.stat().st_mtime
        if newer := [p for p in measured if (self._checkout.root / p).stat().st_mtime > recorded]:
            self._progress.notice(
                f"{newer[0]} is newer than the coverage data. If it was edited, record again."
            )

    def _warn_about_history(self, tree: Worktree) -> None:
        if not tree.has_git:
            self._progress.notice("This folder has no git repository, so it has no history.")
        elif not tree.head:
            self._progress.notice("This repository has no commits yet, so it has no history.")
        elif tree.shallow:
            self._progress.notice(
                "This clone is shallow. For all history: `git fetch --unshallow`."
            )


def _count(graph: Graph) -> dict[str, int]:
    return {
        name: graph.read(f"MATCH {pattern} RETURN count(n) AS n")[0]["n"]
        for name, pattern in _COUNTED.items()
    }
