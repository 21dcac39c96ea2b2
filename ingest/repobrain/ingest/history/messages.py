"""The pull requests, issues and co-authors that commit messages name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from repobrain.model.history import Commit, Identity, PullRequest

_NUMBER = r"(?P<number>[1-9]\d{0,7})"
_GITHUB_SUBJECTS = (
    rf"Merge (?:pull request|PR) #{_NUMBER}(?: from (?P<login>[\w-]+)[/:]\S*)?.*",
    rf"(?:Auto merge|Rollup merge) of #{_NUMBER}\b.*",
    rf"Merge (?:[\w.-]+/[\w.-]+)?#{_NUMBER}(?:: *(?P<title>.*))?",
)
# These hosts, like GitLab, number their pull requests apart from their issues.
_OTHER_SUBJECTS = (
    rf"Merged in \S+ \(pull request #{_NUMBER}\)",  # Bitbucket
    rf"Merged PR {_NUMBER}: *(?P<title>.*)",  # Azure DevOps
    rf"Pull request #{_NUMBER}: *(?P<title>.*)",  # Bitbucket Server
)
_MERGE_SUBJECTS = [re.compile(each, re.IGNORECASE) for each in _GITHUB_SUBJECTS + _OTHER_SUBJECTS]
_MERGE_REQUEST = re.compile(rf"^See merge request [\w./-]*!{_NUMBER}\s*\Z", re.MULTILINE)  # GitLab
_SQUASH_SUBJECT = re.compile(rf"(?P<title>.*?\S) ?\(#{_NUMBER}\)\.?")
_REFERENCE = re.compile(
    r"(?:https?://[^/\s]+/(?P<url>[\w.-]+/[\w.-]+)/issues/|(?<![\w/&])"
    rf"(?:(?P<repo>[\w.-]+/[\w.-]+)?#|gh-|issue ?#?)){_NUMBER}\b",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"\b(?:close[sd]?|closing|fix(?:e[sd]|ing)?|resolve[sd]?)(?: for)?:? *(?:bug *)?$",
    re.IGNORECASE,
)
_POINTING = re.compile(r"\b(?:refs?|see|re|related(?: to)?|part of|for|in):? *$", re.IGNORECASE)
_PULL_WORD = re.compile(r"\b(?:pull request|PR) $", re.IGNORECASE)
_LIST_JOINER = re.compile(r"(?:,|and|&|\s)+")
_CO_AUTHOR = re.compile(
    r"^co-authored-by:[ \t]*([^<>\n]*?)[ \t]*<([^<>\n]+)>", re.IGNORECASE | re.MULTILINE
)


# Whether pull requests and issues share one set of numbers, as on GitHub, or have one each.
Numbering = Literal["shared", "apart"]


class Branch(NamedTuple):
    account: str  # a person's fork, or the organisation that has the repository
    merger: Identity


class References(NamedTuple):
    closed: list[int]
    mentioned: list[int]


def co_authors(commit: Commit) -> list[Identity]:
    return [Identity(name or email, email) for name, email in _CO_AUTHOR.findall(commit.body)]


def references(subject: str, body: str, project: str) -> References:
    """Issue numbers of this project. A bare number deep in the text could be anything."""
    text = f"{subject}\n{body}"
    found = References([], [])
    closing, previous_end = False, 0
    for match in _REFERENCE.finditer(text):
        lead = text[max(previous_end, match.start() - 30) : match.start()]
        closing = bool(_CLOSING.search(lead) or (closing and _LIST_JOINER.fullmatch(lead)))
        previous_end = match.end()
        if (match["url"] or match["repo"] or project).lower() != project.lower():
            continue
        if _PULL_WORD.search(lead):
            continue
        if closing:
            found.closed.append(int(match["number"]))
        elif match.start() < len(subject) or match[0][0] != "#" or _POINTING.search(lead):
            found.mentioned.append(int(match["number"]))
    return found


def pull_named_by(commit: Commit, *, inside_pull: bool, numbering: Numbering = "shared") -> int:
    """The number of the pull request that a commit merged, or 0. `numbering` is the project's."""
    match = _merge_message(commit, inside_pull=inside_pull)
    if not match:
        return 0
    # Only GitHub ends a subject with a pull request's "(#12)". The project may have moved since.
    is_issue = numbering == "apart" and match.re is _SQUASH_SUBJECT and not commit.by_forge
    return 0 if is_issue else int(match["number"])


def numbering_of(commit: Commit) -> Numbering | None:
    """That of the host whose merge message a commit has, if it has one."""
    match = _merge_message(commit, inside_pull=False)
    if not match:
        return None
    return (
        "apart" if match.re is _MERGE_REQUEST or match.re.pattern in _OTHER_SUBJECTS else "shared"
    )


def branch_merged_by(head: Commit) -> Branch | None:
    match = _merge_message(head, inside_pull=False)
    account = match and match.groupdict().get("login")
    return Branch(account, head.author) if account else None


def _merge_message(commit: Commit, *, inside_pull: bool) -> re.Match[str] | None:
    for pattern in _MERGE_SUBJECTS:
        if match := pattern.fullmatch(commit.subject):
            return match
    if "merge request" in commit.body and (match := _MERGE_REQUEST.search(commit.body)):
        return match
    # On a contributor's branch, "(#12)" usually names the issue.
    if inside_pull and len(commit.parents) < 2 and not commit.by_forge:
        return None
    return _SQUASH_SUBJECT.fullmatch(commit.subject)


def named_pull(number: int, head: Commit, shas: Iterable[str]) -> PullRequest:
    """What the message of the commit that merged it says of it."""
    match = _merge_message(head, inside_pull=False)
    assert match
    title, body = match.groupdict().get("title"), _MERGE_REQUEST.sub("", head.body)
    if match.re is _MERGE_REQUEST and not head.subject.startswith("Merge branch"):
        title = head.subject
    if not title:
        title, _, body = body.partition("\n")
    return PullRequest(number, title.strip(), body.strip(), head.committed, tuple(shas))
