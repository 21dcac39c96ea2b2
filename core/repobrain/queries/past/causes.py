"""A commit with its reason: its author, its pull request and the issues that they fixed."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from repobrain.model.ids import commit_id
from repobrain.model.results.common import Node
from repobrain.model.results.why import PastChange
from repobrain.queries.past.changes import AUTHORS, FIXED, PULLS, neighbours
from repobrain.queries.reader import Reader, Step, brief
from repobrain.queries.spelling import bytes_of
from repobrain.text.prose import gist, is_cosmetic
from repobrain.text.revisions import ignored_revisions

SMALL_FIX = 8  # functions, tests included


def past_change(reader: Reader, commit: Node, longest_reason: int = 200) -> PastChange:
    pulls = reader.nodes(neighbours(reader, [commit["id"]], PULLS).get(commit["id"], ()))[:1]
    # A large pull request's title and issues say little about one of its commits.
    pull = next((pull for pull in pulls if not pull["sweeping"]), commit)
    fixed = neighbours(reader, (commit["id"], pull["id"]), FIXED)
    issues = reader.nodes(dict.fromkeys(issue for ids in fixed.values() for issue in ids))
    authors = reader.nodes(neighbours(reader, [commit["id"]], AUTHORS).get(commit["id"], ()))
    title = pull.get("title") or commit["subject"]
    return {
        "commit": brief(commit),
        "pr": brief(pulls[0]) if pulls else None,
        "issues": [brief(issue) for issue in issues],
        "author": brief(authors[0]) if authors else None,
        "title": title,
        "date": commit["date"],
        "reason": gist(commit["body"], longest_reason, besides=title)
        or gist(pull["body"], longest_reason, besides=title),
    }


def steps_to(change: PastChange) -> Iterable[Step]:
    """The edges between a commit, its author and its pull request."""
    commit = change["commit"]["id"]
    if change["author"]:
        yield Step(change["author"]["id"], "AUTHORED", commit)
    if change["pr"]:
        yield Step(change["pr"]["id"], "CONTAINS", commit)


def cosmetic_commits(reader: Reader) -> Callable[[str], bool]:
    """Tells by its sha whether a commit says that it changes no behaviour, or is listed so."""
    listed = ignored_revisions(bytes_of(reader.checkout.root, ".git-blame-ignore-revs"))
    return lambda sha: (
        sha.startswith(listed)
        or any(is_cosmetic(commit["subject"]) for commit in reader.nodes([commit_id(sha)]))
    )
