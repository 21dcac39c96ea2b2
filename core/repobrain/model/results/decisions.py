"""Decisions that a repository records. They are read from it, and are no memories."""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict


class Succession(TypedDict):
    """One end of a `SUPERSEDES` edge."""

    id: str
    title: str
    label: str
    reason: str
    partly: bool


class ShownDecision(TypedDict):
    id: str
    kind: str  # "decision"
    label: str  # where it stands, to cite it by: PATH:LINE, or a short sha
    url: str | None
    # A decision record, a rule, a revert, or a change that a revert undid or that redid one.
    origin: Literal["record", "rule", "revert", "change"]
    title: str
    text: str
    reason: str
    status: Literal["active", "superseded"]
    # Of a record: accepted, proposed, rejected, deprecated, (partly) superseded, unclear, or "" if
    # it gives no status. Of a rule: "on request" if its tool does not load it unasked, or else "".
    state: str
    note: str  # what must be said with it, such as "partly superseded by …"; "" if it just holds
    superseded_by: str | None  # an id
    successors: list[Succession]  # also those that replace only a part of it
    supersedes: list[Succession]
    path: str | None
    line: int | None
    section: str  # the heading above a rule
    sha: str | None  # the commit that recorded it
    author: str
    time: int
    date: str | None
    about: list[str]  # the ids of the code that it names, or that a revert changed
    scope: list[str]  # patterns of the paths that it governs; none for the whole project
    memory: str | None  # the id of the memory that it was shared from
    stale: bool  # as for a memory, where it was shared with links to code
    stale_reason: str
    conflicts_with: list[str]  # the ids of shared records that seem to contradict it
    why: NotRequired[str]  # why it is shown
    score: NotRequired[float]  # how well it matches the words, from 0 to 1
