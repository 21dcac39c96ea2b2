"""The cache and the commit messages, merged into one account of a project's past."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from repobrain.ingest.github import logins
from repobrain.ingest.github import pull_commits as ties
from repobrain.ingest.github.cache import reading
from repobrain.model.history import Account, Commit, Identity, Issue, PullRequest, Review
from repobrain.model.ports import Json
from repobrain.text.fences import message_without_code

_CLOSING = r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+"
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_VERDICTS = ("APPROVED", "CHANGES_REQUESTED")

_Lookup = Callable[[Json | None], Account | None]


@dataclass(frozen=True, slots=True)
class GitHubStory:
    pulls: Mapping[int, PullRequest]
    issues: Mapping[int, Issue]
    logins: Mapping[Identity, Account]  # git identities as recorded, before .mailmap
    hosted_pulls: set[int]  # those of `pulls` that GitHub knows
    clues: set[object]  # a commit changes nothing of this unless it has one, or names a number


def load(cache: Path, commits: Sequence[Commit], named: Mapping[int, PullRequest]) -> GitHubStory:
    """`commits` has children before parents; `named` is what their messages say."""
    with reading(cache) as opened:
        pulls, issues = (opened.all("pull"), opened.all("issue")) if opened else ([], [])
        repository = opened.recall("repository", "") if opened else ""
    accounts = _accounts(pulls, issues)

    def account(fields: Json | None) -> Account | None:
        return accounts[fields["login"].lower()] if fields else None

    found_issues = {
        i["number"]: Issue(
            i["number"], i["title"], _prose(i["body"]), i["state"], i["time"], account(i["author"])
        )
        for i in issues
    }
    # "(#12)" at the end of a subject is sometimes an issue.
    merged = {number: pull for number, pull in named.items() if number not in found_issues}
    tied = ties.tie(pulls, commits, merged) if pulls else {}
    for fields in pulls:
        number = fields["number"]
        closes = fields.get("closingIssuesReferences", [])
        # GitHub links issues only for merges into the default branch.
        closes = closes or _closed_by(fields["body"], repository)
        merged[number] = PullRequest(
            number,
            fields["title"],
            _prose(fields["body"]),
            fields["time"],
            tied[number],
            tuple(sorted({*closes, *(named[number].closes if number in named else ())})),
            account(fields["author"]),
            _reviews(fields, account),
            tuple(fields.get("files", ())),
        )
    surely_pulls = {fields["number"] for fields in pulls}
    for number, pull in merged.items():
        if not surely_pulls.isdisjoint(pull.closes):
            merged[number] = replace(pull, closes=tuple(sorted({*pull.closes} - surely_pulls)))
    verified = {
        entry["email"]: owner
        for fields in pulls
        for entry in _commit_entries(fields)
        if entry["email"] and (owner := account(entry["account"]))
    }
    # Only GitHub knows who opened a pull request: a message names the owner of its branch.
    known = (merged[number] for number in sorted(surely_pulls))
    joined = logins.join(commits, known, verified, accounts)
    return GitHubStory(
        dict(sorted(merged.items())), found_issues, joined, surely_pulls, _clues(pulls)
    )


def clues_in(commit: Commit) -> tuple[object, ...]:
    return commit.sha, *commit.parents[1:], ties.mark_of(commit)


def _clues(pulls: Sequence[Json]) -> set[object]:
    entries = [entry for pull in pulls for entry in pull.get("commits", ())]
    shas = {pull[name] for pull in pulls for name in ("merge", "head")}
    return {*shas, *(e["sha"] for e in entries), *((e["email"], e["time"]) for e in entries)}


def _commit_entries(pull: Json) -> Iterator[Json]:
    return filter(None, [*pull.get("commits", ()), pull.get("merge_author")])


def _accounts(pulls: Sequence[Json], issues: Sequence[Json]) -> dict[str, Account]:
    """One record for each login, with a name if any mention gave one."""
    mentions = [item["author"] for item in (*pulls, *issues)]
    for pull in pulls:
        mentions += [e["account"] for e in (*pull.get("reviews", ()), *_commit_entries(pull))]
    accounts: dict[str, Account] = {}
    for fields in filter(None, mentions):
        key = fields["login"].lower()
        if key not in accounts or (fields["name"] and not accounts[key].name):
            accounts[key] = Account(**fields)
    return accounts


def _reviews(pull: Json, account: _Lookup) -> tuple[Review, ...]:
    """One for each reviewer: their last verdict, or else their last comment."""
    latest: dict[str, Review] = {}
    for entry in sorted(
        pull.get("reviews", ()), key=lambda e: (e["state"] in _VERDICTS, e["time"])
    ):
        reviewer = account(entry["account"])
        # An author's replies to comments are stored as reviews too.
        if reviewer and reviewer != account(pull["author"]) and entry["state"] != "PENDING":
            latest[reviewer.login] = Review(reviewer, entry["state"], entry["time"])
    return tuple(latest[login] for login in sorted(latest))


def _prose(body: str) -> str:
    """Without the instructions that templates leave in comments."""
    return _COMMENT.sub("", body).strip()


def _closed_by(body: str, repository: str) -> list[int]:
    own = re.escape(repository)
    reference = rf"(?:(?:{own})?#|GH-|https?://[^/\s]+/{own}/issues/)(\d{{1,9}})\b"
    prose = _CODE_SPAN.sub(" ", message_without_code(body))
    found = re.findall(_CLOSING + reference, prose, re.IGNORECASE)
    return [int(number) for number in found]
