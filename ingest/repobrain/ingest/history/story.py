"""Who made the linked commits, which pull requests hold them, and which issues they name.

It notes what each change to that bears on, so that only those nodes are made again.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from repobrain.ingest import github
from repobrain.ingest.cache import Key, Shards, Table, Value
from repobrain.ingest.history.commits import Commits
from repobrain.ingest.history.mainline import Mainline, Member
from repobrain.ingest.history.messages import (
    Numbering,
    branch_merged_by,
    co_authors,
    named_pull,
    numbering_of,
)
from repobrain.ingest.history.people import People, Sighting
from repobrain.model.history import Account, Commit, Identity, Issue, PullRequest

NUMBERS_PER_SHARD = 100

_Raw = tuple[str, str]  # an `Identity`, as it is stored


def number_shard(number: int) -> str:
    return str(number // NUMBERS_PER_SHARD)


def prevailing(merges: Counter[Numbering | None]) -> Numbering:
    """A project's numbering, by its merge messages. The name of its host seldom tells."""
    return "apart" if merges["apart"] >= max(merges["shared"], 1) else "shared"


@dataclass(slots=True)
class Hosted:
    """What is needed at every update of GitHub's data, as it was last joined to the commits."""

    pulls: set[int] = field(default_factory=set)
    issues: set[int] = field(default_factory=set)
    clues: set[object] = field(default_factory=set)  # as `github.Story` has them
    logins: dict[Identity, Account] = field(default_factory=dict)
    accounts: dict[str, Account] = field(default_factory=dict)  # those that did something
    # For each pull request with reviews: its author's login or its writers, then logins and times.
    reviews: list[tuple[str, list[_Raw], list[tuple[str, int]]]] = field(default_factory=list)
    loose_files: dict[str, list[int]] = field(default_factory=dict)  # of those without commits


@dataclass(slots=True)
class Stale:
    """The nodes that may have come, gone or changed."""

    commits: set[str] = field(default_factory=set)
    numbers: set[int] = field(default_factory=set)  # of pull requests and of issues
    regrouped: set[str] = field(default_factory=set)  # commits whose pull requests GitHub changed
    paths: set[str] = field(default_factory=set)  # `Hosted.loose_files` that changed


class Story:
    def __init__(
        self, table: Table[Any], objects: Table[Any], commits: Commits, mainline: Mainline
    ) -> None:
        """`table` holds built-in types, and `objects` any."""
        self.commits, self.mainline = commits, mainline
        self._table, self._objects = table, objects
        self._members: Shards[int, list[tuple[str, bool]]] = Shards(table, "members", number_shard)
        self._pulls: Shards[int, PullRequest] = Shards(objects, "pulls", number_shard)
        self._issues: Shards[int, Issue] = Shards(objects, "issues", number_shard)
        self._holders: Shards[str, list[int]] = Shards(table, "holders", lambda sha: sha[:2])
        self.hosted: Hosted = objects.get("hosted") or Hosted()
        self.stale = Stale()
        self.merges: Counter[Numbering | None] = Counter(table.get("merges") or {})
        self.must_join = False  # whether a commit that bears on GitHub's data came or went
        # For each identity: when its commits were written, and committed, and how many it authored.
        self._uses: dict[_Raw, tuple[list[int], list[int], int]] = {}

    def load_uses(self) -> None:
        self._uses = self._table.get("uses") or {}

    def add(self, member: Member) -> None:
        commit = self._note(member)
        self.merges[numbering_of(commit)] += 1
        for identity in dict.fromkeys((commit.author, *co_authors(commit))):
            times, committed, authored = self._uses.get(identity) or ([], [], 0)
            times.append(min(commit.time, commit.committed))
            committed.append(commit.committed)
            is_author = identity == commit.author
            self.must_join |= is_author and not authored
            self._uses[identity.name, identity.email] = times, committed, authored + is_author
        if member.pull:
            others = self._members.get(member.pull) or []
            self._members.put(member.pull, [*others, (member.sha, member.is_head)])

    def remove(self, member: Member) -> None:
        """The one that was added last."""
        commit = self._note(member)
        self.merges[numbering_of(commit)] -= 1
        for identity in dict.fromkeys((commit.author, *co_authors(commit))):
            times, committed, authored = self._uses[identity]
            is_author = identity == commit.author
            self.must_join |= is_author and authored == 1
            self._uses[identity] = times[:-1], committed[:-1], authored - is_author
            if len(times) == 1:
                del self._uses[identity]
        if member.pull:
            self._members.put(member.pull, (self._members.get(member.pull) or [])[:-1] or None)

    def _note(self, member: Member) -> Commit:
        commit, hosted = self.commits[member.sha], self.hosted
        self.stale.commits.add(member.sha)
        if member.pull:
            self.stale.numbers.add(member.pull)
        self.must_join |= member.pull in hosted.pulls or member.pull in hosted.issues
        self.must_join |= bool(hosted.clues) and not hosted.clues.isdisjoint(
            github.clues_in(commit)
        )
        return commit

    @property
    def latest(self) -> int:
        return max((max(committed) for _, committed, _ in self._uses.values()), default=0)

    def numbers(self) -> set[int]:
        return (
            {number for number, _ in self._members.items()} | self.hosted.pulls | self.hosted.issues
        )

    def is_pull(self, number: int) -> bool:
        if number in self.hosted.pulls:
            return True
        # "(#12)" at the end of a subject is sometimes an issue.
        return number not in self.hosted.issues and self._members.get(number) is not None

    def may_be_issue(self, number: int) -> bool:
        """On GitHub, a pull request's number is no issue's. Elsewhere it may well be."""
        if number in self.hosted.issues or not self.is_pull(number):
            return True
        head = None if number in self.hosted.pulls else self._head(number)
        return head is not None and numbering_of(head) == "apart"

    def pull(self, number: int) -> PullRequest | None:
        if number in self.hosted.pulls:
            return self._pulls.get(number)
        return self._named(number) if self.is_pull(number) else None

    def issue(self, number: int) -> Issue | None:
        return self._issues.get(number) if number in self.hosted.issues else None

    def pulls_of(self, sha: str) -> list[int]:
        hosted, named = self.hosted, self.mainline.pull_of(sha)
        held = (self._holders.get(sha) if hosted.pulls else None) or []
        is_own = named and named not in hosted.pulls and named not in hosted.issues
        return [*held, named] if is_own else held

    def authors_of(self, shas: Iterable[str]) -> list[Identity]:
        commits = map(self.commits.without_files, shas)
        return [commit.author for commit in commits if len(commit.parents) < 2]

    def join(self, cache: Path) -> list[Issue]:
        """Tie all of GitHub's data to the commits again. Returns the open issues."""
        commits = [self.commits.without_files(sha) for sha in self.mainline.shas()]
        named = {n: pull for n, _ in self._members.items() if (pull := self._named(n))}
        story, before = github.load(cache, commits, named), self.hosted
        pulls = {number: story.pulls[number] for number in sorted(story.hosted_pulls)}
        now = self.hosted = Hosted(set(pulls), set(story.issues), story.clues, dict(story.logins))
        holders = defaultdict(list)
        for number, pull in pulls.items():
            for sha in pull.commits:
                holders[sha].append(number)
            for path in () if pull.commits else pull.files:
                now.loose_files.setdefault(path, []).append(number)
            if reviews := [(review.reviewer.login, review.time) for review in pull.reviews]:
                writers = [] if pull.author else self.authors_of(pull.commits)
                login = pull.author.login if pull.author else ""
                now.reviews.append((login, [(name, email) for name, email in writers], reviews))
        accounts = [each.author for each in pulls.values()]
        accounts += [review.reviewer for pull in pulls.values() for review in pull.reviews]
        accounts += [issue.author for issue in story.issues.values()]
        now.accounts = {account.login: account for account in accounts if account}
        self.stale.numbers |= _replace(self._pulls, pulls) | _replace(self._issues, story.issues)
        self.stale.regrouped |= _replace(self._holders, holders)
        for number in (before.pulls | before.issues) ^ (now.pulls | now.issues):
            self.stale.regrouped.update(sha for sha, _ in self._members.get(number) or ())
        loose = (before.loose_files, now.loose_files)
        self.stale.paths |= {p for p in loose[0] | loose[1] if loose[0].get(p) != loose[1].get(p)}
        self._objects.put("hosted", now)
        return [issue for issue in story.issues.values() if issue.state == "open"]

    def people(self, root: Path, project: str) -> People:
        uses = sorted(self._uses.items(), key=lambda item: min(item[1][1]))
        people = People(
            root, {Identity._make(raw): use[0] for raw, use in uses}, self.hosted.logins
        )
        owner = project.lower().partition("/")[0]
        branches = (each for each in self._branches().values() if each[0].lower() != owner)
        people.learn_logins(Counter(branches))
        known = {login: people.with_account(each) for login, each in self.hosted.accounts.items()}
        for login, authors, reviews in self.hosted.reviews:
            author = known[login] if login else people.main_writer(authors)
            counted = set() if author is None else {author.id}
            for name, time in sorted(reviews, key=lambda review: review[1]):
                if known[name].id not in counted:
                    counted.add(known[name].id)
                    known[name].review_times.append(time)
        return people

    def save(self) -> None:
        self._table.put("uses", self._uses)
        self._table.put("merges", dict(self.merges))
        for shards in (self._members, self._pulls, self._issues, self._holders):
            shards.save()

    def _branches(self) -> dict[int, Sighting]:
        """By pull request."""
        found: dict[int, Sighting] = self._table.get("branches") or {}
        is_changed = False
        for number in self.stale.numbers:
            is_changed |= found.pop(number, None) is not None
            head = self._head(number)
            if branch := head and branch_merged_by(head):
                authors = self.authors_of(sha for sha, _ in self._members.get(number) or ())
                writers = tuple((name, email) for name, email in dict.fromkeys(authors))
                found[number] = branch.account, (branch.merger.name, branch.merger.email), writers
                is_changed = True
        if is_changed:
            self._table.put("branches", found)
        return found

    def _head(self, number: int) -> Commit | None:
        heads = [sha for sha, is_head in self._members.get(number) or () if is_head]
        if not heads:
            return None
        # Of a squashed commit and the merge that brought it in, the merge says more.
        commits = list(map(self.commits.without_files, heads))
        return next((commit for commit in commits if len(commit.parents) > 1), commits[0])

    def _named(self, number: int) -> PullRequest | None:
        head = self._head(number)
        shas = (sha for sha, _ in self._members.get(number) or ())
        return head and named_pull(number, head, shas)


def _replace(shards: Shards[Key, Value], wanted: Mapping[Key, Value]) -> set[Key]:
    """Make the shards hold exactly that. Returns the keys under which they differed."""
    held = dict(shards.items())
    differing = {key for key in held.keys() | wanted.keys() if held.get(key) != wanted.get(key)}
    for key in differing:
        shards.put(key, wanted.get(key))
    return differing
