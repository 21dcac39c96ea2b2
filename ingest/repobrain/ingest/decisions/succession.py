"""Which records replace which, from what they say of each other."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from repobrain.ingest.decisions.found import DecisionReplacement
from repobrain.ingest.decisions.records import Record
from repobrain.ingest.decisions.status import UNCLEAR

_NOT_IN_FORCE = ("proposed", "rejected", UNCLEAR)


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
    by_address: defaultdict[str | tuple[str, int | None], list[str]] = defaultdict(list)
    for record in records:
        by_address[record.found.path].append(record.found.id)
        by_address[record.series, record.number].append(record.found.id)
    pairs: dict[tuple[str, str], bool] = {}
    for record in records:
        own = record.found.id
        for other, is_newer, partly in record.claims:
            named = next(filter(None, map(by_address.get, _addresses(record, other))), [])
            if len(named) == 1 and named[0] != own:
                pair = (own, named[0]) if is_newer else (named[0], own)
                pairs[pair] = pairs.get(pair, False) or partly
    return pairs


def _addresses(record: Record, other: str | int) -> list[str | tuple[str, int | None]]:
    """Where the other record may be, the likeliest first."""
    if isinstance(other, int):
        return [(record.series, other)]
    # Also by a web address, by a link from before its folder moved, or by its own folder.
    beside = posixpath.join(posixpath.dirname(record.found.path), posixpath.basename(other))
    return [other, beside, f"{other}/README.md", f"{other}/index.md"]
