"""A decision as a reader finds it, before it is linked to code."""

from __future__ import annotations

from typing import NamedTuple

from repobrain.model.history import Commit
from repobrain.model.rows import DecisionRow


class DecisionReplacement(NamedTuple):
    new: str  # decisions' ids
    old: str
    reason: str
    partly: bool = False


class FoundDecision(NamedTuple):
    id: str
    origin: str  # see `ShownDecision`
    title: str
    text: str
    path: str = ""
    line: int = 0
    section: str = ""
    state: str = ""
    superseded: bool = False  # by its own word; a `DecisionReplacement` can say so too
    reason: str = ""
    author: str = ""
    time: int = 0
    sha: str = ""  # the commit that recorded it
    scope: tuple[str, ...] = ()  # patterns, in git's syntax, of the paths that it governs
    markup: str = ""  # the text in which to look for names of code
    memory: str = ""  # the id of the memory that it was shared from

    def written_in(self, commit: Commit | None) -> FoundDecision:
        if commit is None:
            return self
        return self._replace(
            author=self.author or commit.author.name, time=self.time or commit.time, sha=commit.sha
        )


def decision_row(found: FoundDecision, status: str, scope: list[str]) -> DecisionRow:
    return DecisionRow(
        id=found.id,
        origin=found.origin,
        title=found.title,
        body=found.text,
        status=status,
        state=found.state,
        reason=found.reason,
        path=found.path or None,
        line=found.line or None,
        section=found.section,
        sha=found.sha or None,
        author=found.author,
        time=found.time,
        scope=scope,
        memory=found.memory,
    )
