"""Which records replace which, from what they say of each other."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from repobrain.ingest.decisions.found import DecisionReplacement
from repobrain.ingest.decisions.records import Record
from repobrain.ingest.decisions.status import UNCLEAR
from repobrain.model.ids import path_of

_NOT_IN_FORCE = ("proposed", "rejected", UNCLEAR)

Address = str | tuple[str, int | None]  # a path or an id; a series and a number


def replacements(records: Sequence[Record]) -> list[DecisionReplacement]:
    """The replaced record's own status has the last word."""
    by_id = {record.found.id: record.found for record in records}
    found = []
    for (newer, older), partly in sorted(_claimed_pairs(records).items()):
        new, old = by_id[newer], by_id[older]
        if old.superseded or "superseded" in old.state or new.state not in _NOT_IN_FORCE:
            in_part = not old.superseded and (partly or old.state == "partly superseded")
            found.append(DecisionReplacement(new.id, old.id, new.reason, in_part))
    return found


def _claimed_pairs(records: Sequence[Record]) -> dict[tuple[str, str], bool]:
    """The ids of each newer and older record, and whether either says "in part"."""
    by_address: defaultdict[Address, list[str]] = defaultdict(list)
    for record in records:
        by_address[record.found.path].append(record.found.id)
        by_address[record.series, record.number].append(record.found.id)
        by_address[record.found.id].append(record.found.id)
        if record.mark:
            by_address[f"memory:{record.mark.memory}"].append(record.found.id)
    pairs: dict[tuple[str, str], bool] = {}
    for record in records:
        own = record.found.id
        for other, is_newer, partly in record.claims:
            for addresses in _marked(record, other) or [_addresses(record, other)]:
                named = next(filter(None, map(by_address.get, addresses)), [])
                if len(named) == 1 and named[0] != own:
                    pair = (own, named[0]) if is_newer else (named[0], own)
                    pairs[pair] = pairs.get(pair, False) or partly
    return pairs


def _marked(record: Record, other: str | int) -> list[list[Address]]:
    """The addresses of what a shared record's mark says that a link means.

    They tell a log's entries apart, and find a shared record under a new name.
    """
    name = posixpath.basename(unquote(str(other)))
    return [
        [f"memory:{old.memory}", old.record, *_addresses(record, unquote(str(other)))]
        for old in (record.mark.replaces if record.mark else ())
        if posixpath.basename(path_of(old.record)).partition("#")[0] == name
    ]


def _addresses(record: Record, other: str | int) -> list[Address]:
    """Where the other record may be, the likeliest first."""
    if isinstance(other, int):
        return [(record.series, other)]
    # Also by a web address, by a link from before its folder moved, or by its own folder.
    beside = posixpath.join(posixpath.dirname(record.found.path), posixpath.basename(other))
    return [other, beside, f"{other}/README.md", f"{other}/index.md"]
