"""A commit with its reason: its author, its pull request and the issues that they fixed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from repobrain.model.ids import commit_id
from repobrain.model.results.common import Node
from repobrain.model.results.questions import PastChange
from repobrain.queries.files import bytes_of
from repobrain.queries.past.changes import AUTHORS, FIXED, PULLS, neighbours
from repobrain.queries.reader import Reader, Step, brief
from repobrain.text.prose import gist, is_cosmetic, says_fix
from repobrain.text.revisions import ignored_revisions

SMALL_FIX = 8  # functions, tests included
_FEATURE = re.compile(r"\W*(?:add|implement|introduce|support)", re.IGNORECASE)
_NO_FIX = re.compile(r"^\W*(?:feat|perf|chore|docs?|test|style|ci|build)\b|\brefactor", re.I)


def fixes_among(reader: Reader, changes: Iterable[str]) -> set[str]:
    """The commits and pull requests that mend something: the one meaning of "a fix".

    One says so, or closes an issue, or is part of a small pull request that does either.
    """
    ids = list(changes)
    pulls = neighbours(reader, ids, PULLS)
    nodes = {
        n["id"]: n for n in reader.nodes([*ids, *(p for each in pulls.values() for p in each)])
    }
    closing = neighbours(reader, nodes, FIXED)

    def title_of(node_id: str) -> str:
        return nodes[node_id].get("subject") or nodes[node_id].get("title", "")

    def may_mend(node_id: str) -> bool:
        title = title_of(node_id)
        return not (nodes[node_id]["sweeping"] or _NO_FIX.search(title) or is_cosmetic(title))

    def mends(node_id: str) -> bool:
        title = title_of(node_id)
        return may_mend(node_id) and (
            says_fix(title) or (node_id in closing and not _FEATURE.match(title))
        )

    return {
        node_id
        for node_id in ids
        if node_id in nodes and may_mend(node_id)
        if mends(node_id)
        or (not _FEATURE.match(title_of(node_id)) and any(map(mends, pulls.get(node_id, ()))))
    }


def past_change(
    reader: Reader, commit: Node, longest_reason: int = 200, about: str = ""
) -> PastChange:
    """Its reason is the sentence that bears on `about`, if one does."""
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
        "reason": gist(commit["body"], longest_reason, besides=title, about=about)
        or gist(pull["body"], longest_reason, besides=title, about=about),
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
