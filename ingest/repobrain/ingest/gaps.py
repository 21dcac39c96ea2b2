"""What an ingest could not read: listed for its report, and put in sentences for answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from repobrain.ingest.history.commits import HistoryGaps
from repobrain.ingest.sources import Sources
from repobrain.ingest.worktree import SPARSE, Worktree
from repobrain.text.wording import counted, listed

_NAMED = 3


class Skipped(NamedTuple):
    path: str
    reason: str
    partly_read: bool


def skipped(tree: Worktree, sources: Sources, unlinked: Mapping[str, str]) -> list[Skipped]:
    found = [Skipped(path, reason, False) for path, reason in tree.skipped.items()]
    for path, state in sources.files.items():
        if reason := "; ".join(filter(None, (state.problem, unlinked.get(path)))):
            found.append(Skipped(path, reason, bool(state.parsed)))
    patterns = unlinked.keys() - sources.files.keys()
    return sorted(found + [Skipped(pattern, unlinked[pattern], True) for pattern in patterns])


def code_blind_spots(entries: Sequence[Skipped], sources: Sources) -> list[str]:
    """Without what is left out on purpose, such as vendored code."""
    found = []
    if sparse := [entry.path for entry in entries if entry.reason == SPARSE]:
        found.append(
            f"This checkout is sparse, so the code in {_some(sparse)} was not read: "
            "`git sparse-checkout disable`."
        )
    failed = [
        f"{path} ({reason})"
        for path, reason, _ in entries
        if path in sources.files and not sources.files[path].left_out
    ]
    found += [
        f"In {entry.path}, {entry.reason}."
        for entry in entries
        if entry.partly_read and entry.path not in sources.files
    ]
    if {"Java", "Kotlin"} <= {state.language for state in sources.files.values()}:
        found.append(
            "Between Java and Kotlin, only calls on a class or a typed variable are followed."
        )
    if failed:
        found.append(
            f"Code or calls may be missing from {counted(len(failed), 'file')}: {_some(failed)}."
        )
    return found


def history_blind_spots(tree: Worktree, gaps: HistoryGaps) -> list[str]:
    found = []
    if gaps.cut_short:
        found.append("git lacks a commit, so the history before it is missing: `git fsck`.")
    if gaps.lacking_objects:
        commits = counted(gaps.lacking_objects, "commit")
        found.append(
            f"This clone is partial, so what {commits} changed is not fully known: "
            "`git fetch --refetch --no-filter`."
            if tree.promisor_packs
            else f"git lacks objects, so what {commits} changed is not fully known: `git fsck`."
        )
    if gaps.unread_versions:
        found.append(
            f"Some old versions of {_some(gaps.unread_versions)} could not be read, "
            "so the history of their functions may lack commits."
        )
    return found


def _some(names: Sequence[str]) -> str:
    return listed(names[:_NAMED], len(names))
