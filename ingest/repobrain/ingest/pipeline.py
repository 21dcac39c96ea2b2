"""One ingest, from a checkout to its graph. It does only the work that is new."""

from __future__ import annotations

import gc
import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from repobrain.graph import names
from repobrain.graph.catalog import Catalog
from repobrain.graph.connection import Database, Graph
from repobrain.graph.engine import disk_full
from repobrain.graph.schema import Meta, read_meta
from repobrain.ingest import coverage, gaps, github, publish
from repobrain.ingest.cache import Cache, UnusableCacheError
from repobrain.ingest.checkouts import Source
from repobrain.ingest.code_parts import file_part, links_part
from repobrain.ingest.decisions.update import update_decisions
from repobrain.ingest.history.update import History
from repobrain.ingest.links import link_problems, resolve_links
from repobrain.ingest.owners import update_owners
from repobrain.ingest.parts import Part, Parts, new_part
from repobrain.ingest.routes import RouteFacts, route_parts
from repobrain.ingest.sources import Sources, read_sources
from repobrain.ingest.worktree import Worktree, scan
from repobrain.model.ids import issue_id
from repobrain.model.ports import Progress
from repobrain.model.project import Remote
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


def ingest(
    home: Home, database: Database, source: Source, options: Options, progress: Progress
) -> Ingested:
    run = _Run(home, database, source, options, progress)
    lock = FileLock(run.folder / "ingest.lock", mode=0o600)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        progress.step("Waiting for another ingest", 0, 0)
        lock.acquire()
    # Millions of small records and no cycles: collecting would only take time.
    gc.disable()
    try:
        try:
            return run.finish(fresh=options.rebuild)
        except (sqlite3.DatabaseError, UnusableCacheError) as error:
            if "full" in str(error):
                raise disk_full(home) from error
            return run.finish(fresh=True)
    finally:
        gc.enable()
        lock.release()


class _Run:
    def __init__(
        self, home: Home, database: Database, source: Source, options: Options, progress: Progress
    ) -> None:
        self._home, self._database, self._options, self._progress = (
            home,
            database,
            options,
            progress,
        )
        self._checkout = Catalog(database).checkout_at(source.root)
        self._graph = database.graph(names.code_graph(self._checkout.id))
        self._name = source.name or self._checkout.name
        self._named = bool(source.name)
        self._remote = lineage_of(source.root).remote
        self.folder = home.folder("cache", self._checkout.id)
        self._hosted = self.folder / "github"

    def finish(self, *, fresh: bool) -> Ingested:
        is_first = read_meta(self._graph) is None  # refuses a newer format before any work
        # GitHub can take minutes, and a first graph should be usable whatever it does.
        result = self._build(fresh=fresh) if is_first else None
        known = github.revision(self._hosted)
        if self._options.github and (self._remote or self._named):
            # No host: `owner/repo` came from a GITHUB_SERVER_URL that is a folder.
            github.sync(self._remote or Remote("", self._name), self._hosted, self._progress)
        if result is None:
            return self._build(fresh=fresh)
        if known != github.revision(self._hosted):
            result["counts"] = self._build(fresh=False)["counts"]
        return result

    def _build(self, *, fresh: bool) -> Ingested:
        executed = self._options.coverage and coverage.read_coverage(self._options.coverage)
        tree = scan(self._home, self._checkout.root)
        with closing(Cache(self.folder / "ingest.sqlite", fresh=fresh)) as cache:
            if cache.state.get("ignore rules") not in (None, tree.rules.text):
                raise UnusableCacheError  # any file, and any old version, may count differently
            cache.state.put("ignore rules", tree.rules.text)
            parts = Parts(cache)
            sources, history = self._update_parts(tree, cache, parts)
            kept = self.folder / "coverage.json"
            if executed:
                self._warn_if_edited_since(coverage.record(executed, sources, kept))
            observed, covered = coverage.observed_part(sources, kept, self._progress)
            parts.put("coverage", observed)
            previous = cache.state.get("generation")
            skipped = gaps.skipped(tree, sources, link_problems(cache))
            meta = Meta(
                generation=previous if previous and not parts.changed else os.urandom(8).hex(),
                stamp=tree.stamp,
                head=tree.head,
                dirty=history.dirty,
                shallow=bool(tree.shallow),
                web_url=self._remote.web_url if self._remote else "",
                latest=history.summary.latest,
                covered=covered,
                unread_code=gaps.code_blind_spots(skipped, sources),
                unread_history=gaps.history_blind_spots(tree, history.summary.gaps),
            )
            # The cache goes first. If we die before the graph follows, the generations differ,
            # and the next ingest loads the graph whole from the cache.
            cache.state.put("generation", meta.generation)
            cache.commit()
            self._publish(parts, meta, previous)
        if not (self._options.catching_up and self._checkout.ingested_at):
            Catalog(self._database).mark_ingested(self._checkout, tree.head, self._name)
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

    def _update_parts(self, tree: Worktree, cache: Cache, parts: Parts) -> tuple[Sources, History]:
        sources, facts = read_sources(tree, cache, self._progress)
        routes = RouteFacts(cache)
        for path, links in resolve_links(tree, cache, facts, routes, self._progress):
            parts.put(f"links {path}", links_part(links))
        facts.clear()
        if routes.changed or not sources.changed.isdisjoint(routes.paths()):
            parts.replace_all("routes ", route_parts(routes.routing(), sources))
        history = History(tree, cache)
        affected = history.update(
            self._name,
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
        if history.changed or sources.changed:
            issues = history.summary.open_issues
            found = github.mentions(issues, sources.files, sources.definitions()) if issues else []
            edges = {("MENTIONS", issue_id(n), node): (how,) for n, node, how in found}
            parts.put("mentions", Part({}, dict(edges)))
        update_decisions(tree, cache, sources, parts, history.past_of, affected)
        return sources, history

    def _publish(self, parts: Parts, meta: Meta, previous: str | None) -> None:
        self._progress.step("Writing the graph", 0, 0)
        stored = read_meta(self._graph)
        if (
            stored is None
            or stored.generation != previous
            or parts.delta is None
            or not publish.apply_delta(self._graph, parts.delta, meta, stored.generation)
        ):
            publish.load_whole(self._database, self._checkout.id, parts, meta)
            self._database.compact(wait=False)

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
