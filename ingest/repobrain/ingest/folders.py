"""Where the home keeps what was worked out about checkouts, its size, and clearing it."""

from __future__ import annotations

import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from repobrain.graph.catalog import Catalog
from repobrain.graph.connection import Database
from repobrain.model.project import Checkout
from repobrain.system.home import Home

# A project whose last folder is gone may only have moved, or be on a disk that is unplugged.
_ORPHAN_SECONDS = 7 * 86400
_SHARED = "project-"


def own_folder(home: Home, checkout_id: str) -> Path:
    return home.folder("cache", checkout_id)


def shared_folder(home: Home, project: str) -> Path:
    return home.folder("cache", _SHARED + project)


def record_file(home: Home, project: str) -> Path:
    """Which functions each test executed, in any of the project's checkouts."""
    return shared_folder(home, project) / "tests.record"


def github_cache(home: Home, checkout: Checkout, repository: str) -> Path:
    """A project has several if checkouts of different repositories were linked."""
    name = hashlib.sha256(repository.lower().encode(errors="replace")).hexdigest()[:16]
    file = shared_folder(home, checkout.project) / f"github-{name}"
    # Earlier versions kept one for each checkout, and it can take an hour to fetch.
    if (own := own_folder(home, checkout.id) / "github").exists():
        own.unlink() if file.exists() else own.rename(file)
    return file


def ingest_lock(home: Home, checkout_id: str) -> FileLock:
    """Its holder alone uses the checkout's cache, and writes its graph."""
    return FileLock(own_folder(home, checkout_id) / "ingest.lock", mode=0o600)


@contextmanager
def if_free(lock: FileLock, seconds: float = 0) -> Iterator[bool]:
    """Whether the lock could be taken in that time."""
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


def disk_used(home: Home, checkout: Checkout) -> tuple[int, int]:
    """In bytes: by the checkout alone, and by all of its project's together."""
    own = [home.root / "cache" / checkout.id, *_own_clone(home, checkout)]
    return sum(map(_size, own)), sum(map(_size, _shared_paths(home, checkout.project)))


def remove_checkout(home: Home, database: Database, checkout: Checkout) -> None:
    """Its graph, its cache and our clone of it; with a project's last, all that was shared."""
    catalog = Catalog(database)
    _clear(home, catalog, checkout, is_wanted=False)
    for clone in _own_clone(home, checkout):
        shutil.rmtree(clone, ignore_errors=True)
    if not any(c.ingested_at and c.project == checkout.project for c in catalog.checkouts()):
        _delete(_shared_paths(home, checkout.project))


def clear_gone(home: Home, database: Database) -> None:
    """The graphs and caches of folders that no longer exist. Memories stay."""
    catalog = Catalog(database)
    checkouts = catalog.checkouts()
    gone = [checkout for checkout in checkouts if not os.path.isdir(checkout.root)]
    for checkout in gone:
        if checkout.ingested_at or (home.root / "cache" / checkout.id).exists():
            with if_free(ingest_lock(home, checkout.id)) as is_free:
                if is_free:
                    shared_folder(home, checkout.project).touch()
                    _clear(home, catalog, checkout, is_wanted=checkout.wants_graph)
    used = {checkout.project for checkout in checkouts if checkout not in gone}
    for folder in home.root.glob(f"cache/{_SHARED}*"):
        with suppress(FileNotFoundError):
            project = folder.name.removeprefix(_SHARED)
            if project not in used and time.time() - folder.stat().st_mtime > _ORPHAN_SECONDS:
                _delete(_shared_paths(home, project))


def _clear(home: Home, catalog: Catalog, checkout: Checkout, *, is_wanted: bool) -> None:
    catalog.remove(checkout, is_wanted=is_wanted)
    _delete([home.root / "cache" / checkout.id])


def _own_clone(home: Home, checkout: Checkout) -> list[Path]:
    return [checkout.root] if checkout.root.is_relative_to(home.root / "clones") else []


def _shared_paths(home: Home, project: str) -> list[Path]:
    return [home.root / "cache" / (_SHARED + project), *home.root.glob(f"index/{project}.*")]


def _delete(paths: list[Path]) -> None:
    for path in paths:
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)


def _size(path: Path) -> int:
    files = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names]
    total = 0
    for file in files or [str(path)]:
        with suppress(OSError):
            total += os.lstat(file).st_size
    return total
