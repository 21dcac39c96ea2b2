"""What a reviewed change does to the other members of a workspace.

It is never stored with the task: the others change by themselves, and a team may share the graph.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from repobrain.agent.review.board import Board
from repobrain.agent.review.markup import Markdown, Plain
from repobrain.model.results.questions import Elsewhere
from repobrain.model.results.review import Review
from repobrain.queries.change.comparison import Range
from repobrain.queries.change.verdict import assess_commits
from repobrain.system import git
from repobrain.text.wording import counted, listed
from repobrain.workspace.impact import add_elsewhere

_DEPTH = 3
_LISTED = 30
_NAMED = 3


def add_to(review: Review, board: Board) -> None:
    context = board.context
    if not context.workspaces_of(board.reader.checkout):
        return
    commits = Range(board.objects, review["base"], review["head"])
    with git.Blobs(board.objects) as objects:
        found = assess_commits(context, board.reader, commits, objects, _DEPTH, _LISTED)
        own = set(found.impact["blind_spots"])
        add_elsewhere(context, found.impact, found.trail, found, _LISTED)
    impact = found.impact
    unseen = [spot for spot in impact["blind_spots"] if spot not in own]
    review["elsewhere"] = members = impact["elsewhere"]
    review["verdict"], review["unchecked"] = impact["verdict"], impact["unchecked"]
    review["blind_spots"] = [*review["blind_spots"], *unseen]
    review["own_comment"] = review["comment"]
    review["comment"] = _with_block(review["comment"], members, unseen, Markdown())
    review["plain"] = _with_block(review["plain"], members, unseen, Plain())


def _with_block(comment: str, members: Sequence[Elsewhere], unseen: list[str], form: Plain) -> str:
    """What is broken there comes before a comment that may find no fault here."""
    points = [point for member in members for point in _points(member, form)]
    if not (points := [*points, *map(form.prose, unseen)]):
        return comment
    block = "\n".join([form.strong("In other repositories:"), *(f"- {each}" for each in points)])
    is_broken = any(member["broken"] for member in members)
    return f"{block}\n\n{comment}" if is_broken else f"{comment}\n\n{block}"


def _points(member: Elsewhere, form: Plain) -> Iterator[str]:
    name, totals = form.text(member["repo"]), member["totals"]
    for each in member["broken"][:_NAMED]:
        place = form.link(form.code(f"{each['path']}:{each['line']}"), each.get("url"))
        lead = form.strong("Breaks" if each["certain"] else "May break")
        needs, problem = form.code(each["needs"]), form.text(each["problem"])
        yield f"{lead} {name}, which needs {needs}: {place} {problem}."
    if (more := totals["broken"] - _NAMED) > 0:
        yield f"And {counted(more, 'more line')} of {name}."
    callers = [form.link(form.code(c["label"]), c.get("url")) for c in member["callers"][:_NAMED]]
    text = f"{name} is reached through {form.text(listed(member['through']))}"
    text += f", by {listed(callers, totals['callers'])}." if callers else "."
    if totals["tests"]:
        first = form.code(member["tests"][0]["title"])
        text += f" {counted(totals['tests'], 'test')} there may run it; start with {first}."
    people = [form.text(each["name"]) for each in member["experts"] if each["active"]]
    yield text + (f" Warn {listed(people)}." if people else "")
