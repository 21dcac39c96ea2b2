"""The links from one checkout's code into another's.

The two are resolved as one program, with the library's code in a folder of its own, just as two
packages of a monorepo are. So calls cross by inferred types and through re-exports, in every
language. The resolvers' ledgers stay in a file, and an edit on either side redoes only its share.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple

from filelock import FileLock

from repobrain.analysis.languages import LANGUAGES, language_of
from repobrain.ingest import folders
from repobrain.ingest.cache import CACHE_FILE, Cache, Table, UnusableCacheError
from repobrain.ingest.revisions import one_resolver_at_a_time
from repobrain.ingest.shared import SharedCache
from repobrain.ingest.sources import FileState, ingested_files, parse
from repobrain.model.code import Language, Link, SourceUpdate
from repobrain.model.ids import path_of
from repobrain.model.project import Checkout
from repobrain.system.home import Home

_UNPUBLISHED = re.compile(r"(?:^|/)_*(?:examples?|samples?|docs?|fixtures?|testdata|benchmarks?)/")

_Row = tuple[str, str, str, int, str]


class Pair(NamedTuple):
    user: Checkout
    library: Checkout
    languages: frozenset[str]  # by name

    @property
    def prefix(self) -> str:
        """Where the library stands. A submodule is imported by its real path."""
        if self.library.root.is_relative_to(self.user.root):
            return f"{self.library.root.relative_to(self.user.root).as_posix()}/"
        return "~library/lib/"


class _Ingested(NamedTuple):
    files: dict[str, FileState]
    config: dict[str, dict[str, bytes]]  # by language


def is_published(path: str) -> bool:
    """Whether other projects may use the file, as they do not its tests or examples."""
    language = language_of(path)
    return not _UNPUBLISHED.search(path) and not (language and language.is_test_file(path))


def links_between(
    home: Home, pair: Pair, generations: tuple[str, str], other: Mapping[str, bytes] | None = None
) -> list[Link]:
    """Each end has its id in its own graph. `generations` are those of the two graphs.

    `other` gives some of the library's files as another revision has them, and empty if not at all.
    """
    with _opened(home, pair) as cache:
        if cache.state.get("joins") != (generations, pair.languages):
            _update(home, pair, cache)
            cache.state.put("joins", (generations, pair.languages))
            cache.commit()
            cache.connection.execute("BEGIN")
        for language in _languages(pair) if other else ():
            _lay_over(cache, pair, language, other or {})  # which is never committed
        return _stored(cache)


def stored_links(home: Home, user: Checkout, library: Checkout) -> list[Link]:
    """As they were last worked out, for a caller that cannot wait."""
    pair = Pair(user, library, frozenset())
    file = home.root / "cache" / user.id / f"joined-{library.id}.sqlite"
    if not file.exists():
        return []
    with folders.if_free(_lock(home, pair)) as is_free:
        if not is_free:
            return []
        with closing(Cache(file, fresh=False)) as cache:
            return _stored(cache)


def _lock(home: Home, pair: Pair) -> FileLock:
    folder = folders.own_folder(home, pair.user.id)
    return FileLock(folder / f"joined-{pair.library.id}.lock", mode=0o600)


@contextmanager
def _opened(home: Home, pair: Pair) -> Iterator[Cache]:
    file = folders.own_folder(home, pair.user.id) / f"joined-{pair.library.id}.sqlite"
    with _lock(home, pair):
        try:
            with closing(Cache(file, fresh=False)) as cache:
                yield cache
        except Exception:
            file.unlink(missing_ok=True)  # so that the next try starts afresh
            raise


def _languages(pair: Pair) -> list[Language]:
    return [language for language in LANGUAGES if language.name in pair.languages]


def _stored(cache: Cache) -> list[Link]:
    table: Table[list[_Row]] = cache.table("links", plain=True)
    return [Link._make(row) for _, rows in table.items() for row in rows]


def _ingested(home: Home, checkout: Checkout) -> _Ingested:
    file = folders.own_folder(home, checkout.id) / CACHE_FILE
    with folders.ingest_lock(home, checkout.id), closing(Cache(file, fresh=False)) as cache:
        config = {each.name: cache.state.get(f"config {each.name}") or {} for each in LANGUAGES}
        return _Ingested(ingested_files(cache), config)


def _update(home: Home, pair: Pair, cache: Cache) -> None:
    user, library = (_ingested(home, each) for each in (pair.user, pair.library))
    shared_file = folders.shared_folder(home, pair.user.project) / "shared.sqlite"
    for language in _languages(pair):
        name = language.name
        own = {p: state.parsed for p, state in user.files.items() if state.language == name}
        theirs = {
            pair.prefix + path: state.parsed
            for path, state in library.files.items()
            if state.language == name and is_published(path)
        }
        before = cache.state.get(f"files {name}") or {}
        with closing(SharedCache(shared_file)) as shared:
            changed = {p: _facts(shared, key) for p, key in own.items() if before.get(p) != key}
        for path, key in theirs.items():
            if before.get(path) != key:
                source = (pair.library.root / path.removeprefix(pair.prefix)).read_bytes()
                changed |= _parsed(language, path, source)
        settings = {pair.prefix + p: c for p, c in library.config[name].items() if is_published(p)}
        cache.state.put(f"config {name}", user.config[name] | settings)
        cache.state.put(f"files {name}", own | theirs)
        _resolve(cache, pair, language, changed, before.keys() - own.keys() - theirs.keys())


def _lay_over(cache: Cache, pair: Pair, language: Language, other: Mapping[str, bytes]) -> None:
    known = cache.state.get(f"files {language.name}") or {}
    changed: dict[str, bytes] = {}
    removed = set()
    for path, source in other.items():
        if language_of(path) is language and is_published(path):
            if source:
                changed |= _parsed(language, pair.prefix + path, source)
            elif pair.prefix + path in known:
                removed.add(pair.prefix + path)
    if changed or removed:
        _resolve(cache, pair, language, changed, removed)


def _facts(shared: SharedCache, key: str) -> bytes:
    if (facts := shared.facts.get(key)) is None:
        raise UnusableCacheError
    return facts


def _parsed(language: Language, path: str, source: bytes) -> dict[str, bytes]:
    """Facts hold their file's path, so the library's own cannot be used."""
    parsed = parse(language, path, source)
    return {} if isinstance(parsed, str) else {path: parsed.facts}


def _resolve(
    cache: Cache, pair: Pair, language: Language, changed: Mapping[str, bytes], removed: set[str]
) -> None:
    config = cache.state.get(f"config {language.name}") or {}
    with one_resolver_at_a_time:
        links = language.resolve(SourceUpdate(changed, removed, config, cache.connection))
    table: Table[list[_Row]] = cache.table("links", plain=True)
    for path in removed.union(links):
        crossing: list[_Row] = [
            (kind, source, target.replace(pair.prefix, "", 1), line, how)
            for kind, source, target, line, how in links.get(path, ())
            if path_of(target).startswith(pair.prefix) and how != "name"
        ]
        if crossing and not path.startswith(pair.prefix):
            table.put(path, crossing)
        else:
            table.delete(path)
