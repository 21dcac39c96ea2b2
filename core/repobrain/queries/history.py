"""The changes behind something, newest first."""

from __future__ import annotations

from repobrain.model.ids import kind_of
from repobrain.model.ports import Json
from repobrain.queries.changes import (
    AUTHORS,
    FIXED,
    PULLS,
    REVIEWERS,
    Change,
    changes_of,
    changes_to,
    neighbours,
    tracked_by,
)
from repobrain.queries.reader import Reader, Step, brief
from repobrain.queries.scope import changed_by
from repobrain.queries.targets import Target

CODE_KINDS = ("function", "class", "file", "folder")


def history(reader: Reader, target: Target, limit: int) -> Json:
    is_code = target.kind in CODE_KINDS
    changes = (
        changes_to(reader, tracked_by(reader, target)) if is_code else changes_of(reader, target)
    )
    commits = [change for change in changes if kind_of(change.id) == "commit"]
    pulls = [change for change in changes if kind_of(change.id) == "pr"]
    fixes = neighbours(reader, (change.id for change in changes), FIXED)
    mentions = neighbours(reader, (c.id for c in commits), "(n)-[e:REFERENCES]->(m)")
    issues: dict[str, Step | None] = dict.fromkeys(target.ids if target.kind == "issue" else ())
    for kind, named in (("FIXES", fixes), ("REFERENCES", mentions)):
        for change in (*pulls, *commits):
            for issue in named.get(change.id, ()):
                issues.setdefault(issue, Step(change.id, kind, issue))
    times = {change.id: change.time for change in changes}
    by_time = sorted(issues, key=lambda i: -times[step.source] if (step := issues[i]) else -(2**62))
    origin = [change for change in commits if change.kind == "added"][-1:]
    story = _Story(reader, fixes, reader.cut(commits, limit), reader.cut(pulls, limit), origin)
    shown_issues = {issue: issues[issue] for issue in reader.cut(by_time, limit)}
    changed = [] if is_code or target.kind == "person" else _changed(reader, target)
    shown_changed = reader.cut(changed, limit)
    modifications = [
        (target.node["id"], [Step(target.node["id"], "MODIFIED", node["id"])])
        for node in (shown_changed if target.kind != "issue" else ())
    ]
    return {
        "commits": story.entries(story.commits),
        "prs": story.entries(story.pulls),
        "issues": _issues(reader, shown_issues),
        "origin": next(iter(story.entries(origin)), None),
        "changed": shown_changed,
        "people": story.people(),
        "totals": {
            "commits": len(commits),
            "prs": len(pulls),
            "issues": len(issues),
            "changed": len(changed),
        },
        "paths": reader.paths(
            [
                *story.chains(),
                *((step.source, [step]) for step in shown_issues.values() if step),
                *modifications,
            ]
        ),
    }


class _Story:
    def __init__(
        self,
        reader: Reader,
        fixes: dict[str, list[str]],
        commits: list[Change],
        pulls: list[Change],
        origin: list[Change],
    ) -> None:
        self.commits, self.pulls = commits, pulls
        commits = [*commits, *origin]
        self._reader, self._fixes = reader, fixes
        self._authors = neighbours(reader, (c.id for c in (*commits, *pulls)), AUTHORS)
        self._reviewers = neighbours(reader, (c.id for c in pulls), REVIEWERS)
        self._pulls_of = neighbours(reader, (c.id for c in commits), PULLS)
        groups = (self._authors, self._reviewers, self._pulls_of)
        reader.nodes(node_id for group in groups for ids in group.values() for node_id in ids)

    def entries(self, changes: list[Change]) -> list[Json]:
        entries = []
        for change, node in zip(changes, self._reader.nodes(c.id for c in changes), strict=True):
            authors = self._names(self._authors, change)
            entry = node | {"change": change.kind or None, "author": next(iter(authors), None)}
            entry["fixes"] = _numbers(self._fixes.get(change.id, []))
            if node["kind"] == "pr":
                entry["reviewers"] = self._names(self._reviewers, change)
            else:
                entry["co_authors"] = authors[1:]
                entry["pr"] = next(iter(_numbers(self._pulls_of.get(change.id, []))), None)
            entries.append(entry)
        return entries

    def people(self) -> list[Json]:
        groups = (*self._authors.values(), *self._reviewers.values())
        return [brief(n) for n in self._reader.nodes(sorted({i for ids in groups for i in ids}))]

    def chains(self) -> list[tuple[str, list[Step]]]:
        """person -> pull request -> code; through the commit where there was no pull request."""
        chains = []
        loose = (commit for commit in self.commits if commit.id not in self._pulls_of)
        for change in sorted((*self.pulls, *loose), key=lambda change: -change.time):
            authors = self._authors.get(change.id, [])[:1]
            steps = [Step(author, "AUTHORED", change.id) for author in authors]
            steps += [Step(change.id, "MODIFIED", change.modified)] * bool(change.modified)
            chains += [(steps[0].source, steps)] if steps else []
        return chains

    def _names(self, people: dict[str, list[str]], change: Change) -> list[str]:
        return [node["name"] for node in self._reader.nodes(people.get(change.id, ()))]


def _issues(reader: Reader, issues: dict[str, Step | None]) -> list[Json]:
    openers = neighbours(reader, issues, "(n)<-[e:OPENED]-(m)")
    reader.nodes(step.source for step in issues.values() if step)
    entries = []
    for node in reader.nodes(issues):
        step = issues[node["id"]]
        by = reader.node(step.source)["label"] if step else None
        role = "fixed_by" if step and step.type == "FIXES" else "mentioned_by"
        author = next(
            (person["name"] for person in reader.nodes(openers.get(node["id"], ()))), None
        )
        entries.append(node | {"author": author, "fixed_by": None, "mentioned_by": None, role: by})
    return entries


def _changed(reader: Reader, target: Target) -> list[Json]:
    nodes = reader.nodes(changed_by(reader, target))
    return sorted(nodes, key=lambda node: (node["test"], node["kind"] == "file", node["id"]))


def _numbers(ids: list[str]) -> list[int]:
    return sorted(int(node_id.partition(":")[2]) for node_id in ids)
