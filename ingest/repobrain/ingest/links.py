"""Resolving the links between files. A resolver that fails costs its links, not the ingest."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from repobrain.analysis.fork_pool import core_count
from repobrain.analysis.languages import LANGUAGES
from repobrain.ingest.cache import Cache, UnusableCacheError
from repobrain.ingest.routes import RouteFacts
from repobrain.ingest.sources import Facts
from repobrain.ingest.worktree import Worktree
from repobrain.model.code import Language, Link, SourceUpdate
from repobrain.model.errors import failure
from repobrain.model.ports import Progress
from repobrain.model.routes import RouteFact


def resolve_links(
    tree: Worktree,
    cache: Cache,
    facts: Facts,
    routes: RouteFacts,
    progress: Progress,
) -> Iterator[tuple[str, list[Link]]]:
    """All links out of each file whose links may have changed. It also updates `routes`."""
    problems = link_problems(cache)
    for language in LANGUAGES:
        own = facts.get(language.name, {})
        problems = {path: why for path, why in problems.items() if path not in own}
        config = {path: tree.read(path) for path in tree.files if language.is_config(path)}
        config_before = cache.state.get(f"config {language.name}")
        if not own and config == (config_before or {}):
            continue
        own = (cache.state.get(f"unresolved {language.name}") or {}) | own
        reported: dict[str, str] = {}
        route_facts: dict[str, Sequence[RouteFact]] = {}
        update = SourceUpdate(
            {path: each for path, each in own.items() if each is not None},
            {path for path, each in own.items() if each is None},
            config,
            cache.connection,
            core_count(),
            partial(progress.step, "Resolving calls"),
            reported.__setitem__,
            route_facts.__setitem__,
        )
        try:
            links = _resolve(language, update)
        except sqlite3.DatabaseError:
            raise
        except Exception as error:
            if config_before is not None:
                # The links that stand may lead to code that is gone, so start from none.
                raise UnusableCacheError from error
            cache.state.put(f"unresolved {language.name}", own)
            problems |= dict.fromkeys(update.changed, f"calls not followed: {failure(error)}")
            continue
        cache.state.delete(f"unresolved {language.name}")
        cache.state.put(f"config {language.name}", config)
        every_file = f"*{language.extensions[0]}"
        problems = {
            p: why
            for p, why in problems.items()
            if p not in links
            and p != every_file
            and (p.endswith(language.extensions) or not language.is_config(p))
        }
        problems |= {path or every_file: why for path, why in reported.items()}
        routes.replace([*links, *update.removed], route_facts)
        yield from links.items()
        yield from ((path, []) for path in update.removed)
    cache.state.put("link problems", problems)


def link_problems(cache: Cache) -> dict[str, str]:
    """For each file, or pattern such as `*.py`, whose calls were not all followed, why."""
    return cache.state.get("link problems") or {}


def _resolve(language: Language, update: SourceUpdate) -> Mapping[str, list[Link]]:
    update.store.execute("SAVEPOINT resolving")
    try:
        return language.resolve(update)
    except sqlite3.DatabaseError:
        raise
    except Exception as error:
        update.store.execute("ROLLBACK TO resolving")
        if update.workers == 1 or not isinstance(error, EOFError | OSError):
            raise
    # A worker died. One process needs less memory than several.
    return _resolve(language, replace(update, workers=1))
