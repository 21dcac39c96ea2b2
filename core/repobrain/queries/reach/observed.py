"""What the record of test runs says of a change, and where it cannot be believed."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from repobrain.analysis.languages import language_of
from repobrain.ingest.folders import record_file
from repobrain.model.ids import path_of
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import derived
from repobrain.runners.record import Record, read_record
from repobrain.runners.tree import is_within

_OLD_SHARE = 0.25  # of the recorded tests; with more of them outdated, the record spares little
_OLD_DAYS = 30  # constants, settings and libraries change too, which no fingerprint shows


@derived
def fingerprints(reader: Reader, earlier: dict[str, str] | None) -> dict[str, str]:
    """Of every function, by its id."""
    query = "MATCH (n:Function) RETURN collect(n.id) AS ids, collect(n.hash) AS hashes"
    (row,) = reader.read(query)
    return dict(zip(row["ids"], row["hashes"], strict=True))


def record_of(reader: Reader) -> Path:
    return record_file(reader.home, reader.checkout.project)


class Observed:
    """The record, as it bears on some code."""

    def __init__(
        self,
        reader: Reader,
        code: Sequence[str],
        redeclared: Collection[str],
        tests: Collection[str],
    ) -> None:
        """`redeclared` is the code whose change may matter without its being run."""
        self._reader = reader
        self._record = record = read_record(record_of(reader)) if reader.is_checkout else Record()
        self._entries = {test: entry for test, entry in record.tests.items() if test in tests}
        self._mask = record.mask(set(code))
        # The code of which the record tells all the tests that it may fail.
        self.known = [
            node_id
            for node_id in code
            if node_id in record.measured
            and node_id not in record.shared
            and node_id not in redeclared
            and node_id not in tests
        ]

    @cached_property
    def ran(self) -> dict[str, str]:
        """For each test that ran any of the code, one function that it ran."""
        return {
            test: next(self._record.functions(entry.ran & self._mask))
            for test, entry in self._entries.items()
            if entry.ran & self._mask
        }

    @cached_property
    def _outdated(self) -> int:
        return self._record.outdated(fingerprints(self._reader)) if self._entries else 0

    @cached_property
    def reliable(self) -> set[str]:
        """The tests that would today run what they were seen to run, the known code included."""
        paths = set(map(path_of, self.known))
        languages = set(map(language_of, paths))
        return {
            test
            for test, entry in (self._entries.items() if paths else ())
            if entry.is_complete
            and not entry.ran & self._outdated
            and {language_of(path_of(test))} == languages
            and all(is_within(path, entry.folder) for path in paths)
        }

    @property
    def decides(self) -> bool:
        """Whether the record, and not inference, says which tests run some of the code."""
        if not self.known:
            return False
        as_recorded = (
            e for e in self._entries.values() if not e.ran & self._outdated & ~self._mask
        )
        return bool(self.reliable) or any(entry.ran & self._mask for entry in as_recorded)

    def age(self) -> list[str]:
        """A sentence, if the record has grown old. The change itself does not count."""
        entries = self._entries.values()
        if not entries:
            return []
        again = "`repobrain test --record` renews it."
        outdated = sum(bool(entry.ran & self._outdated & ~self._mask) for entry in entries)
        if outdated > _OLD_SHARE * len(entries):
            return [
                f"The record of tests has grown old: {outdated:,} of {len(entries):,} ran code "
                f"that has changed since, and are inferred. {again}"
            ]
        middle = sorted(entry.recorded_at for entry in entries)[len(entries) // 2]
        if (days := int(time.time() - middle) // 86400) > _OLD_DAYS:
            return [
                f"The record of tests has grown old: most of it is from {days} days ago. {again}"
            ]
        return []
