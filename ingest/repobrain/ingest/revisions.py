"""Code at other revisions than the checkout's, read from git and never stored or run."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock

from repobrain.analysis.languages import LANGUAGES, language_of, may_hold_code
from repobrain.analysis.routes.linker import Routing
from repobrain.ingest.cache import CACHE_FILE, Cache, UnusableCacheError
from repobrain.ingest.history.commits import blob_reader, compare, file_change
from repobrain.ingest.history.gitlog import RAW_DIFF, parse_diff
from repobrain.ingest.history.uncommitted import blobs_at, changes_since
from repobrain.ingest.ignore import IgnoreRules
from repobrain.ingest.routes import RouteFacts
from repobrain.ingest.sources import holds_tests, ingested_files, parse
from repobrain.ingest.worktree import LARGEST_SOURCE, Worktree
from repobrain.model.code import Definition, Link, SourceUpdate
from repobrain.model.errors import GitError
from repobrain.model.history import FileChange
from repobrain.model.routes import RouteFact
from repobrain.system import git

# A resolver may keep its working state in its module.
one_resolver_at_a_time = threading.Lock()


@dataclass(frozen=True, slots=True)
class Overlay:
    """How the code at some revision differs from the graph."""

    definitions: dict[str, tuple[Definition, ...]]  # by path, for files that differ
    links: dict[str, list[Link]]  # by path, for files whose links may differ
    test_files: set[str] = field(default_factory=set)
    routing: Routing | None = None  # all of its routes and requests, if any of them differ


def merge_base(root: Path, base: str, head: str) -> tuple[str, str]:
    """The shas of where `head` left `base`, and of `head`."""
    shas = [git.commit_named(root, revision) for revision in (base, head)]
    for revision, sha in zip((base, head), shas, strict=True):
        if not sha:
            raise GitError(
                f"This repository has no commit or branch {revision}.",
                "Check the name, or fetch it first.",
            )
    if found := git.ask(root, "merge-base", *shas):
        return found, shas[1]
    if git.ask(root, "rev-parse", "--is-shallow-repository") == "true":
        raise GitError(
            f"This clone is too shallow to hold the merge base of {base} and {head}.",
            "Run `git fetch --unshallow`. In a workflow, check out with `fetch-depth: 0`.",
        )
    raise GitError(f"{base} and {head} have no merge base: they share no history.")


def changes_between(root: Path, base: str, head: str) -> list[FileChange]:
    rules = IgnoreRules.of(root)
    blobs = parse_diff(git.run(root, "diff-tree", "-r", *RAW_DIFF, base, head, "--"))
    with git.Blobs(root) as objects:
        read = blob_reader(objects)
        return [
            file_change(
                b,
                compare(b.path, read(b.before), read(b.after), rules)
                if may_hold_code(b.path)
                else (),
            )
            for b in blobs
        ]


def source_at(objects: git.Blobs, revision: str, path: str) -> bytes:
    """Empty where the file is missing or too large."""
    name = f"{revision}:{path}"
    return b"" if "\n" in name else objects.read(name, LARGEST_SOURCE) or b""


def changes_in_checkout(folder: Path, tree: Worktree, base: str) -> list[FileChange]:
    """Between a commit and the source files as they were last ingested."""
    with FileLock(folder / "ingest.lock", mode=0o600), closing(_cache(folder)) as cache:
        return changes_since(tree, ingested_files(cache), base)


def overlay_at(folder: Path, root: Path, revision: str) -> Overlay:
    """Resolve the revision as an update of the last ingest, and throw that update away."""
    lock = FileLock(folder / "ingest.lock", mode=0o600)
    with lock, one_resolver_at_a_time, closing(_cache(folder)) as cache, git.Blobs(root) as objects:
        files = ingested_files(cache)
        blobs, read = blobs_at(root, revision), blob_reader(objects)
        rules = IgnoreRules(cache.state.get("ignore rules") or "")
        overlay = Overlay({}, {})
        routes = RouteFacts(cache)
        ingested = routes.routing()
        for language in LANGUAGES:
            ours = {p: s for p, s in files.items() if s.language == language.name}
            removed, changed = set(ours), {}
            for path, blob in blobs.items():
                if path in ours and blob in ours[path].blobs:
                    removed.discard(path)
                elif path in ours or language_of(path) is language:
                    source = read(blob)
                    if source is None or rules.skip_reason(language, path, source):
                        continue
                    parsed = parse(language, path, source)
                    if isinstance(parsed, str):
                        continue
                    overlay.definitions[path], changed[path] = parsed.definitions, parsed.facts
                    if holds_tests(path, parsed):
                        overlay.test_files.add(path)
                    removed.discard(path)
            config = {p: read(blob) or b"" for p, blob in blobs.items() if language.is_config(p)}
            if changed or removed or config != (cache.state.get(f"config {language.name}") or {}):
                said: dict[str, Sequence[RouteFact]] = {}
                update = SourceUpdate(
                    changed, removed, config, cache.connection, report_routes=said.__setitem__
                )
                links = language.resolve(update)
                routes.replace([*links, *removed], said)
                overlay.links.update(links)
                overlay.links.update({path: [] for path in removed})
                overlay.definitions.update(dict.fromkeys(removed, ()))
        routes.read_beside_code(blobs, lambda path: read(blobs[path]) or b"")
        routes.read_contracts(
            overlay.definitions,
            lambda path: (read(blobs[path]) if path in blobs else None) or b"",
            overlay.definitions.__getitem__,
        )
        routing = routes.routing() if routes.changed else ingested
        _add_route_links(overlay.links, cache, ingested, routing)
        return replace(overlay, routing=routing if routes.changed else None)


def _add_route_links(
    links: dict[str, list[Link]], cache: Cache, ingested: Routing, routing: Routing
) -> None:
    """A path's links replace all that the graph has, so each gets both of its kinds."""
    edges = cache.table("edges", plain=True)
    for path in (ingested.links.keys() | routing.links.keys()) - links.keys():
        if ingested.links.get(path) != routing.links.get(path):
            stored = edges.get(f"links {path}") or {}
            links[path] = [Link(*key, *values) for key, values in stored.items()]
    for path in links.keys() & routing.links.keys():
        links[path] = [*links[path], *routing.links[path]]


def ingested_routing(folder: Path) -> Routing:
    """The routes and requests of the graph. `Routing.unserved_since` compares two revisions."""
    with FileLock(folder / "ingest.lock", mode=0o600), closing(_cache(folder)) as cache:
        return RouteFacts(cache).routing()


def is_cached(folder: Path) -> bool:
    """False once the last ingest's cache is deleted, or where another Python wrote it."""
    with FileLock(folder / "ingest.lock", mode=0o600), closing(_cache(folder)) as cache:
        return cache.state.get("generation") is not None


def _cache(folder: Path) -> Cache:
    try:
        return Cache(folder / CACHE_FILE, fresh=False)
    except (sqlite3.DatabaseError, UnusableCacheError):
        return Cache(folder / CACHE_FILE, fresh=True)
