"""The record of which functions each test executed, which a project's checkouts share.

It holds each function with the fingerprint that it had. So nothing has to outdate it: a test's
entry holds in any checkout in which all that it ran is unchanged.
"""

from __future__ import annotations

import json
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from repobrain.system.home import write_private

_FORMAT = 1


class Entry(NamedTuple):
    """One test's run."""

    ran: int  # a bit for each of the record's `versions`
    folder: str  # what ran outside it was not seen
    is_complete: bool  # it passed, and started no process
    recorded_at: int


class Execution(NamedTuple):
    """What one test was seen to run, by the ids of functions."""

    functions: Collection[str]
    folder: str = ""
    is_complete: bool = True


@dataclass
class Record:
    versions: list[tuple[str, str]] = field(default_factory=list)  # an id and its fingerprint
    tests: dict[str, Entry] = field(default_factory=dict)
    measured: set[str] = field(default_factory=set)  # the functions that would have been seen
    shared: set[str] = field(default_factory=set)  # those that ran for no one test, as on import

    def mask(self, functions: Collection[str]) -> int:
        """Of all their versions."""
        return _mask(at for at, (node_id, _) in enumerate(self.versions) if node_id in functions)

    def outdated(self, fingerprints: Mapping[str, str]) -> int:
        """The mask of the versions that a checkout no longer has."""
        versions = enumerate(self.versions)
        return _mask(at for at, (node_id, was) in versions if fingerprints.get(node_id) != was)

    def functions(self, mask: int) -> Iterator[str]:
        return (self.versions[at][0] for at in _bits(mask))


def read_record(file: Path) -> Record:
    """Empty if there is none. It is shared between callers, who must not change it."""
    try:
        status = file.stat()
    except OSError:
        return Record()
    return _cached(file, (status.st_mtime_ns, status.st_ino))


def update_record(
    file: Path,
    executions: Mapping[str, Execution],
    fingerprints: Mapping[str, str],
    measured: Iterable[str],
    shared: Iterable[str],
) -> None:
    """Replace these tests' entries, and keep the others."""
    with FileLock(file.with_suffix(".lock"), mode=0o600):
        old, now = _read(file), int(time.time())
        numbers: dict[tuple[str, str], int] = {}  # anew, which drops the versions that none ran

        def mask_of(versions: Iterable[tuple[str, str]]) -> int:
            return _mask(numbers.setdefault(version, len(numbers)) for version in versions)

        tests = {
            test: entry._replace(ran=mask_of(old.versions[at] for at in _bits(entry.ran)))
            for test, entry in old.tests.items()
            if test not in executions
        }
        for test, (functions, folder, is_complete) in executions.items():
            ran = mask_of(
                (node_id, fingerprints[node_id]) for node_id in sorted({test, *functions})
            )
            tests[test] = Entry(ran, folder, is_complete, now)
        stored = {
            "format": _FORMAT,
            "versions": list(numbers),
            "tests": {test: [f"{entry.ran:x}", *entry[1:]] for test, entry in tests.items()},
            "measured": sorted(old.measured.union(measured)),
            "shared": sorted(old.shared.union(shared)),
        }
        write_private(file, zlib.compress(json.dumps(stored).encode(), 1))


@lru_cache(maxsize=4)
def _cached(file: Path, version: object) -> Record:
    return _read(file)


def _read(file: Path) -> Record:
    """One that is damaged, or of another format, is as none: tests are then inferred."""
    try:
        stored = json.loads(zlib.decompress(file.read_bytes()))
    except (OSError, ValueError, zlib.error):
        return Record()
    if stored["format"] != _FORMAT:
        return Record()
    return Record(
        versions=[(node_id, fingerprint) for node_id, fingerprint in stored["versions"]],
        tests={test: Entry(int(ran, 16), *rest) for test, (ran, *rest) in stored["tests"].items()},
        measured=set(stored["measured"]),
        shared=set(stored["shared"]),
    )


def _mask(bits: Iterable[int]) -> int:
    return sum(1 << at for at in set(bits))


def _bits(mask: int) -> Iterator[int]:
    digits, at = f"{mask:b}"[::-1], -1
    while (at := digits.find("1", at + 1)) >= 0:
        yield at
