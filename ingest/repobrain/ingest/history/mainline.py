"""The order of a history: along its first parents, each with the commits that it brought in.

The order of a commit's ancestors does not depend on what follows it. So history is linked step
by step, and a switch undoes the steps back to where the two lines part.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from repobrain.ingest.cache import Shards, Table
from repobrain.ingest.history.messages import Numbering, pull_named_by
from repobrain.model.history import Commit


class Member(NamedTuple):
    """A commit of a step. It belongs to the innermost pull request whose merge brought it in."""

    sha: str
    pull: int  # 0 for none
    is_head: bool  # its message names that pull request


class Mainline:
    def __init__(self, table: Table[Any]) -> None:
        self._table = table
        # For each linked commit: its place, oldest first; its pull; whether it is a step's own.
        self._places: Shards[str, tuple[int, int, bool]] = Shards(table, "places", lambda s: s[:2])
        self.tip: str
        self._count: int
        self.tip, self._count = table.get("tip") or ("", 0)
        self.numbering: Numbering = table.get("numbering") or "shared"  # that it is linked by

    def __contains__(self, sha: str) -> bool:
        return self._places.get(sha) is not None

    def pull_of(self, sha: str) -> int:
        place = self._places.get(sha)
        return place[1] if place else 0

    def shas(self) -> list[str]:
        """Children before parents."""
        return [sha for sha, _ in sorted(self._places.items(), key=lambda item: -item[1][0])]

    def route_to(self, head: str, find: Callable[[str], Commit | None]) -> tuple[str, list[str]]:
        """The last step that is behind `head` too, or "", and the steps from there."""
        line, sha = [], head
        while sha and not ((place := self._places.get(sha)) and place[2]):
            if commit := find(sha):
                line.append(sha)
            sha = commit.parents[0] if commit and commit.parents else ""
        return sha, line[::-1]

    def push(self, sha: str, unlinked: dict[str, Commit]) -> list[Member]:
        """Add a step, and take its commits out of `unlinked`. They come after their parents."""

        def line_to(tip: str) -> Iterator[str]:
            line = []
            while tip in unlinked:
                line.append(tip)
                tip = next(iter(unlinked[tip].parents), "")
            return reversed(line)

        members: list[Member] = []
        # Each line that is being walked, with its pull request, or a merge that waits for them.
        stack: list[tuple[Iterator[str], int] | Member] = [(iter([sha]), 0)]
        while stack:
            if isinstance(top := stack[-1], Member):
                members.append(top)
                stack.pop()
            elif (each := next(top[0], None)) is None:
                stack.pop()
            elif commit := unlinked.pop(each, None):
                number = pull_named_by(commit, inside_pull=bool(top[1]), numbering=self.numbering)
                stack.append(Member(each, number or top[1], bool(number)))
                stack += [(line_to(parent), number) for parent in commit.parents[1:]]
        for place, member in enumerate(members, self._count):
            self._places.put(member.sha, (place, member.pull, member.sha == sha))
        self.tip, self._count = sha, self._count + len(members)
        return members

    def pop(self, members: list[Member], previous: str) -> None:
        for member in members:
            self._places.put(member.sha, None)
        self.tip, self._count = previous, self._count - len(members)

    def save(self) -> None:
        self._places.save()
        self._table.put("tip", (self.tip, self._count))
        self._table.put("numbering", self.numbering)
