"""People, commits, pull requests and issues, as parts of the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from repobrain.ingest.cache import Shards, Table
from repobrain.ingest.history.messages import co_authors, references
from repobrain.ingest.history.people import People, Person
from repobrain.ingest.history.story import Story, number_shard
from repobrain.ingest.parts import GraphPart, Parts, new_part
from repobrain.model.history import Commit, Issue, PullRequest
from repobrain.model.ids import commit_id, issue_id, kind_of, pr_id
from repobrain.model.rows import CommitRow, IssueRow, PersonRow, PullRow
from repobrain.text.words import indexed

_LONGEST_INDEXED = 4000
_PREFIX = "story "


class StoryParts:
    def __init__(self, story: Story, people: People, project: str, table: Table[Any]) -> None:
        self._story, self._people, self._project, self._table = story, people, project, table
        # The commits and pull requests that name each number, and the numbers that each names.
        self._namers: Shards[int, set[str]] = Shards(table, "namers", number_shard)
        self._named: Shards[str, list[int]] = Shards(table, "named", lambda node: node[-2:])
        self._parts: defaultdict[str, GraphPart] = defaultdict(new_part)
        self._remade: defaultdict[str, set[str]] = defaultdict(set)  # node ids, by part
        self._issues: set[int] = set()

    def update(self, parts: Parts, *, is_fresh: bool) -> None:
        """Make the story's stale nodes again. If it `is_fresh`, there are no others."""
        story = self._story
        shas, numbers = set(story.stale.commits), set(story.stale.numbers)
        keys, earlier = self._people.keys(), self._table.get("people") or {}
        if keys != earlier and any(keys.get(key, was) != was for key, was in earlier.items()):
            shas.update(story.mainline.shas())
            numbers |= story.numbers()
        self._issues |= numbers
        # Whether a number stands for an issue depends on whether a pull request has it.
        for node in [node for number in numbers for node in self._namers.get(number) or ()]:
            name = node.partition(":")[2]
            shas.add(name) if kind_of(node) == "commit" else numbers.add(int(name))
        for sha in sorted(shas):
            part = self._part_of(commit_id(sha), f"commits {sha[:2]}")
            if sha in story.mainline:
                self._add_commit(part, story.commits[sha])
        for number in sorted(numbers):
            part = self._part_of(pr_id(number), f"pulls {number_shard(number)}")
            if pull := story.pull(number):
                self._add_pull(part, pull)
        for number in sorted(self._issues):
            part = self._part_of(issue_id(number), f"issues {number_shard(number)}")
            if story.may_be_issue(number) and (story.issue(number) or self._namers.get(number)):
                self._add_issue(part, story.issue(number) or Issue(number))
        if is_fresh:
            parts.replace_all(_PREFIX, self._parts)
        for name in () if is_fresh else self._remade:
            parts.replace_some(_PREFIX + name, self._remade[name], self._parts[name])
        parts.put("people", self._people_part())
        if keys != earlier:
            self._table.put("people", keys)
        self._namers.save()
        self._named.save()

    def _part_of(self, node: str, name: str) -> GraphPart:
        """Where a node is made again. It names no issue until it says so."""
        self._remade[name].add(node)
        if numbers := self._named.get(node):
            self._named.put(node, None)
            self._issues.update(numbers)
            for number in numbers:
                self._namers.put(number, (self._namers.get(number) or set()) - {node} or None)
        return self._parts[name]

    def _people_part(self) -> GraphPart:
        part = new_part()
        for person in self._people.all.values():
            names = (person.id, person.name, person.login or None, sorted(person.aliases))
            work = (len(person.commit_times), person.last_active, person.activity)
            part.add_node(PersonRow(*names, person.bot, *work, sorted(person.former)))
        return part

    def _add_commit(self, part: GraphPart, commit: Commit) -> None:
        node, merge = commit_id(commit.sha), len(commit.parents) > 1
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
        kinds = dict.fromkeys(mentioned, "REFERENCES") | dict.fromkeys(closed, "FIXES")
        self._link_issues(part, node, kinds)

    def _add_pull(self, part: GraphPart, pull: PullRequest) -> None:
        node, people = pr_id(pull.number), self._people
        commits = [self._story.commits[sha] for sha in pull.commits]
        if not pull.title:
            pull = replace(pull, title=next((c.subject for c in commits if c.files), ""))
        size, files = _size(commits)
        files, (terms, text) = files or len(pull.files), _searched(pull.title, pull.body)
        part.add_node(
            PullRow(node, pull.number, pull.title, pull.body, pull.time, size, files, terms, text)
        )
        for commit in commits:
            part.edges["CONTAINS", node, commit_id(commit.sha)] = ()
        if pull.author:
            author: Person | None = people.with_account(pull.author)
        else:
            author = people.main_writer(self._story.authors_of(pull.commits))
        if author:
            part.edges["AUTHORED", author.id, node] = ("author",)
        for review in sorted(pull.reviews, key=lambda review: review.time):
            if (reviewer := people.with_account(review.reviewer)) is not author:
                part.edges["REVIEWED", reviewer.id, node] = (review.state, review.time)
        messages = [(pull.title, pull.body), *((c.subject, c.body) for c in commits)]
        named = [n for message in messages for n in references(*message, self._project).closed]
        self._link_issues(part, node, dict.fromkeys((*pull.closes, *named), "FIXES"))

    def _add_issue(self, part: GraphPart, issue: Issue) -> None:
        node = issue_id(issue.number)
        terms, text = _searched(issue.title, issue.body)
        part.add_node(
            IssueRow(
                node, issue.number, issue.title, issue.body, issue.state, issue.time, terms, text
            )
        )
        if issue.author:
            part.edges["OPENED", self._people.with_account(issue.author).id, node] = ()

    def _link_issues(self, part: GraphPart, node: str, kinds: dict[int, str]) -> None:
        if kinds:
            self._named.put(node, list(kinds))
        for number, kind in kinds.items():
            self._issues.add(number)
            namers = self._namers.get(number) or set()
            namers.add(node)
            self._namers.put(number, namers)
            if self._story.may_be_issue(number):
                part.edges[kind, node, issue_id(number)] = ()


def _size(commits: Iterable[Commit]) -> tuple[int, int]:
    """How many functions and files were changed."""
    files = [file for commit in commits for file in commit.files]
    symbols = ((f.path, change.after or change.before) for f in files for change in f.symbols)
    functions = {(path, s.key) for path, s in symbols if s and s.kind == "function"}
    return len(functions), len({file.path for file in files})


def _searched(title: str, body: str) -> tuple[str, str]:
    return indexed(title), indexed(body[:_LONGEST_INDEXED])
