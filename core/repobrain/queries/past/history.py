"""The changes behind something, newest first."""

from __future__ import annotations

from repobrain.model.ids import kind_of
from repobrain.model.results.common import BriefNode, Node
from repobrain.model.results.memory import ShownMemory
from repobrain.model.results.questions import Entry, EntryFacts, History
from repobrain.queries.past.changes import (
    AUTHORS,
    FIXED,
    PULLS,
    REVIEWERS,
    Change,
    changes_behind,
    neighbours,
)
from repobrain.queries.reader import Reader, Step, brief
from repobrain.queries.scope import changed_by
from repobrain.queries.targets import Target
from repobrain.text.tickets import tickets_in


def history(reader: Reader, target: Target, limit: int, memories: list[ShownMemory]) -> History:
    changes = changes_behind(reader, target)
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
    timeline = _Timeline(
        reader, fixes, reader.cut(commits, limit), reader.cut(pulls, limit), origin
    )
    shown_issues = {issue: issues[issue] for issue in reader.cut(by_time, limit)}
    changed = (
        [] if target.is_code or target.kind in ("person", "name") else _changed(reader, target)
    )
    shown_changed = reader.cut(changed, limit)
    modifications = [
        (target.node["id"], [Step(target.node["id"], "MODIFIED", node["id"])])
        for node in (shown_changed if target.kind in ("commit", "pr") else ())
    ]
    entries = timeline.entries([*timeline.pulls, *timeline.commits])
    said = (f"{e.get('title') or e.get('subject')}\n{e['body']}" for e in entries)
    return {
        "target": target.node,
        "memories": memories,
        "commits": entries[len(timeline.pulls) :],
        "prs": entries[: len(timeline.pulls)],
        "tickets": tickets_in("\n".join(said)),
        "issues": _issues(reader, shown_issues),
        "origin": next(iter(timeline.entries(origin)), None),
        "changed": shown_changed,
        "people": timeline.people(),
        "totals": {
            "commits": len(commits),
            "prs": len(pulls),
            "issues": len(issues),
            "changed": len(changed),
        },
        "paths": reader.paths(
            [
                *timeline.chains(),
                *((step.source, [step]) for step in shown_issues.values() if step),
                *modifications,
            ]
        ),
    }


def entries_of(reader: Reader, ids: list[str]) -> list[Entry]:
    """Commits, pull requests and issues as a history lists them, in the order given."""
    changes = [Change(node_id, 0, 0, 0) for node_id in ids if kind_of(node_id) != "issue"]
    commits, pulls = ([c for c in changes if kind_of(c.id) == kind] for kind in ("commit", "pr"))
    fixes = neighbours(reader, (change.id for change in changes), FIXED)
    entries = _Timeline(reader, fixes, commits, pulls, []).entries(changes)
    entries += _issues(reader, dict.fromkeys(i for i in ids if kind_of(i) == "issue"))
    return sorted(entries, key=lambda entry: ids.index(entry["id"]))


class _Timeline:
    """The commits and pull requests that are shown, with the people behind them."""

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
        self._reader = reader
        self._fixes = {c.id: fixes[c.id] for c in (*commits, *pulls) if c.id in fixes}
        self._authors = neighbours(reader, (c.id for c in (*commits, *pulls)), AUTHORS)
        self._reviewers = neighbours(reader, (c.id for c in pulls), REVIEWERS)
        self._pulls_of = neighbours(reader, (c.id for c in commits), PULLS)
        groups = (self._authors, self._reviewers, self._pulls_of, self._fixes)
        reader.nodes(node_id for group in groups for ids in group.values() for node_id in ids)

    def entries(self, changes: list[Change]) -> list[Entry]:
        entries: list[Entry] = []
        for change, node in zip(changes, self._reader.nodes(c.id for c in changes), strict=True):
            authors = self._names(self._authors, change)
            entry = EntryFacts(change=change.kind or None, author=next(iter(authors), None))
            entry["fixes"] = self._numbers(self._fixes, change)
            if node["kind"] == "pr":
                entry["reviewers"] = self._names(self._reviewers, change)
            else:
                entry["co_authors"] = authors[1:]
                entry["pr"] = next(iter(self._numbers(self._pulls_of, change)), None)
            entries.append({**node, **entry})
        return entries

    def people(self) -> list[BriefNode]:
        groups = (*self._authors.values(), *self._reviewers.values())
        return [brief(n) for n in self._reader.nodes(sorted({i for ids in groups for i in ids}))]

    def chains(self) -> list[tuple[str, list[Step]]]:
        """person -> pull request -> code; through the commit where there was no pull request."""
        chains = []
        loose = (commit for commit in self.commits if commit.id not in self._pulls_of)
        for change in sorted((*self.pulls, *loose), key=lambda change: -change.time):
            authors = self._authors.get(change.id, [])[:1]
            steps = [Step(author, "AUTHORED", change.id) for author in authors]
            if change.modified:
                steps.append(Step(change.id, "MODIFIED", change.modified))
            if steps:
                chains.append((steps[0].source, steps))
        return chains

    def _names(self, people: dict[str, list[str]], change: Change) -> list[str]:
        return [node["name"] for node in self._reader.nodes(people.get(change.id, ()))]

    def _numbers(self, linked: dict[str, list[str]], change: Change) -> list[int]:
        return sorted(node["number"] for node in self._reader.nodes(linked.get(change.id, ())))


def _issues(reader: Reader, issues: dict[str, Step | None]) -> list[Entry]:
    openers = neighbours(reader, issues, "(n)<-[e:OPENED]-(m)")
    reader.nodes(step.source for step in issues.values() if step)
    entries: list[Entry] = []
    for node in reader.nodes(issues):
        step = issues[node["id"]]
        author = next(
            (person["name"] for person in reader.nodes(openers.get(node["id"], ()))), None
        )
        entry = EntryFacts(author=author, fixed_by=None, mentioned_by=None)
        if step:
            by = reader.node(step.source)["label"]
            entry["fixed_by" if step.type == "FIXES" else "mentioned_by"] = by
        entries.append({**node, **entry})
    return entries


def _changed(reader: Reader, target: Target) -> list[Node]:
    nodes = reader.nodes(changed_by(reader, target))
    return sorted(nodes, key=lambda node: (node["test"], node["kind"] == "file", node["id"]))
