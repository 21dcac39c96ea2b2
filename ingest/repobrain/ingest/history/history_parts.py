"""People, commits, pull requests and issues, as parts of the graph."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from repobrain.ingest import github
from repobrain.ingest.history.messages import co_authors, named_pulls, references
from repobrain.ingest.history.people import People, Person
from repobrain.ingest.parts import Part, new_part
from repobrain.model.history import Commit, Issue, PullRequest
from repobrain.model.ids import commit_id, issue_id, pr_id
from repobrain.model.rows import CommitRow, IssueRow, PersonRow, PullRow
from repobrain.text.words import indexed

_NUMBERS_PER_PART = 100
_LONGEST_INDEXED = 4000


class StoryBuilder:
    def __init__(self, root: Path, project: str, commits: Sequence[Commit], hosted: Path) -> None:
        self._project = project
        self._commits = {commit.sha: commit for commit in commits}
        named = named_pulls(commits)
        story = github.load(hosted, commits, named.pulls)
        self.pulls: Mapping[int, PullRequest] = story.pulls
        self.issues = dict(story.issues)
        self._people = People(root, commits, story.logins)
        self._people.learn_logins(
            (branch, self._people.all[writers.popitem()[0]])
            for number, branch in named.branches.items()
            if branch.account.lower() != project.lower().partition("/")[0]
            and len(writers := self._writers(named.pulls[number])) == 1
        )
        self._parts: defaultdict[str, Part] = defaultdict(new_part)

    def build(self) -> dict[str, Part]:
        for commit in self._commits.values():
            self._add_commit(commit)
        for pull in self.pulls.values():
            self._add_pull(pull)
        for issue in self.issues.values():
            self._add_issue(issue)
        for person in self._people.all.values():
            self._parts["people"].add_node(
                PersonRow(
                    id=person.id,
                    name=person.name,
                    login=person.login or None,
                    aliases=sorted(person.aliases),
                    bot=person.bot,
                    commits=len(person.commit_times),
                    last_active=person.last_active,
                    activity=person.activity,
                )
            )
        return self._parts

    def _add_commit(self, commit: Commit) -> None:
        part, node = self._parts[f"commits {commit.sha[:2]}"], commit_id(commit.sha)
        merge = len(commit.parents) > 1
        # A merge's message repeats that of its pull request.
        terms, text = ("", "") if merge else _searched(commit.subject, commit.body)
        size, files = _size([commit])
        sha, subject, body = commit.sha, commit.subject, commit.body
        part.add_node(
            CommitRow(node, sha, subject, body, commit.time, merge, size, files, terms, text)
        )
        for identity in co_authors(commit):
            part.edges["AUTHORED", self._people.behind(identity).id, node] = ("co-author",)
        part.edges["AUTHORED", self._people.behind(commit.author).id, node] = ("author",)
        closed, mentioned = references(commit.subject, commit.body, self._project)
        self._link_issues(part, node, "FIXES", closed)
        self._link_issues(part, node, "REFERENCES", set(mentioned) - set(closed))

    def _add_pull(self, pull: PullRequest) -> None:
        part, node = self._parts[f"pulls {pull.number // _NUMBERS_PER_PART}"], pr_id(pull.number)
        commits = [self._commits[sha] for sha in pull.commits if sha in self._commits]
        if not pull.title:
            pull = replace(pull, title=next((c.subject for c in commits if c.files), ""))
        size, files = _size(commits)
        files, (terms, text) = files or len(pull.files), _searched(pull.title, pull.body)
        part.add_node(
            PullRow(node, pull.number, pull.title, pull.body, pull.time, size, files, terms, text)
        )
        for commit in commits:
            part.edges["CONTAINS", node, commit_id(commit.sha)] = ()
        author = self._author(pull)
        if author:
            part.edges["AUTHORED", author.id, node] = ("author",)
        for review in sorted(pull.reviews, key=lambda review: review.time):
            reviewer = self._people.with_account(review.reviewer)
            if reviewer is not author:
                if ("REVIEWED", reviewer.id, node) not in part.edges:
                    reviewer.review_times.append(review.time)
                part.edges["REVIEWED", reviewer.id, node] = (review.state, review.time)
        messages = [(pull.title, pull.body), *((c.subject, c.body) for c in commits)]
        named = [n for message in messages for n in references(*message, self._project).closed]
        self._link_issues(part, node, "FIXES", (*pull.closes, *named))

    def _add_issue(self, issue: Issue) -> None:
        part = self._parts[f"issues {issue.number // _NUMBERS_PER_PART}"]
        node = issue_id(issue.number)
        terms, text = _searched(issue.title, issue.body)
        part.add_node(
            IssueRow(
                node, issue.number, issue.title, issue.body, issue.state, issue.time, terms, text
            )
        )
        if issue.author:
            part.edges["OPENED", self._people.with_account(issue.author).id, node] = ()

    def _link_issues(self, part: Part, node: str, kind: str, numbers: Iterable[int]) -> None:
        for number in numbers:
            if number in self.issues or number not in self.pulls:
                self.issues.setdefault(number, Issue(number))
                part.edges[kind, node, issue_id(number)] = ()

    def _author(self, pull: PullRequest) -> Person | None:
        if pull.author:
            return self._people.with_account(pull.author)
        writers = self._writers(pull)
        return self._people.all[writers.most_common(1)[0][0]] if writers else None

    def _writers(self, pull: PullRequest) -> Counter[str]:
        commits = (self._commits[sha] for sha in pull.commits if sha in self._commits)
        people = [self._people.behind(c.author) for c in commits if len(c.parents) < 2]
        humans = [person for person in people if not person.bot]
        return Counter(person.id for person in humans or people)


def _size(commits: Iterable[Commit]) -> tuple[int, int]:
    """How many functions and files were changed."""
    files = [file for commit in commits for file in commit.files]
    symbols = ((f.path, change.after or change.before) for f in files for change in f.symbols)
    functions = {(path, s.key) for path, s in symbols if s and s.kind == "function"}
    return len(functions), len({file.path for file in files})


def _searched(title: str, body: str) -> tuple[str, str]:
    return indexed(title), indexed(body[:_LONGEST_INDEXED])
