"""An earlier commit that a change goes against, and the warning that tells of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from repobrain.model.ids import commit_id
from repobrain.model.results.questions import ChangeWarning, PastChange
from repobrain.queries.past.causes import past_change
from repobrain.queries.reader import Reader
from repobrain.text.injection import literal
from repobrain.text.prose import says_fix
from repobrain.text.redaction import redact_source
from repobrain.text.wording import shortened

Effect = Literal["restores", "removes", "rewrites"]

_LEADS = {"reverted": "Reverted before", "undoes_fix": "May undo a fix"}
_EFFECTS: dict[Effect, str] = {
    "restores": "puts back {}, which was taken out by",
    "removes": "removes {}, which was written by",
    "rewrites": "rewrites {}, dropping what was put there by",
}


class Undoing(NamedTuple):
    sha: str
    weight: float  # how much of that commit is undone; it ranks them
    effect: Effect
    path: str
    line: int  # after the change where it `restores`, and else before
    lines: Sequence[str]  # that it puts back or takes away
    named_in_comment: Sequence[int] = ()  # the issues that a comment among them points to


def warning_of(
    reader: Reader, kind: Literal["reverted", "undoes_fix"], found: Sequence[Undoing]
) -> ChangeWarning:
    """The first is told, and the others, which are about the same lines, are counted."""
    first = found[0]
    commit = reader.node(commit_id(first.sha))
    change = past_change(reader, commit)
    if not says_fix(change["title"]):  # a pull request's, in which the fix was one step
        change["title"] = commit["subject"]
    example = shortened(redact_source(max(first.lines[:5], key=len).strip()), 80)
    lead = _LEADS[kind] + (f", {len(found)} times" if len(found) > 1 else "")
    effect = _EFFECTS[first.effect].format(literal(example))
    return {
        "kind": kind,
        "text": f"{lead}: this {effect} {_told(change)}",
        "shas": [each.sha for each in found],
        "path": first.path,
        "line": first.line,
        "change": change,
        "effect": first.effect,
        "example": example,
        "lines": len(first.lines),
        "named_in_comment": list(first.named_in_comment),
    }


def _told(change: PastChange) -> str:
    """A model may read it, so all that the repository wrote is in quotes."""
    facts = [change["pr"]["label"]] if change["pr"] else []
    facts += [literal(shortened(change["author"]["label"], 80))] if change["author"] else []
    facts += filter(None, [change["date"], *(f"fixed {i['label']}" for i in change["issues"][:3])])
    reason = f": {literal(change['reason'])}" if change["reason"] else ""
    title = literal(shortened(change["title"], 160))
    return f"{change['commit']['label']} {title} ({'; '.join(facts)}){reason}"
