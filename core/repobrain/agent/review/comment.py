"""The review comment: what matters most first, the details folded, and everything cited."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from urllib.parse import quote

from repobrain.agent.review.markup import Markdown, Plain
from repobrain.model.kinds import CALLABLE_KINDS
from repobrain.model.results.common import BriefNode
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.questions import Caller, ChangeWarning, Expert, PastChange
from repobrain.model.results.review import (
    Background,
    ChangedFunction,
    Finding,
    HistoryNote,
    ImpactNote,
    StaleMemory,
    Task,
)
from repobrain.text.decisions import statement_of
from repobrain.text.wording import counted, listed, shortened

LONGEST = 60_000  # GitHub takes 65,536 characters
_CONCERNS_OF_A_KIND = 3
_EARLIER_SHOWN = 2
_NAMED = 4
_FOLDED = 12
_LONGEST_NAME = 120


@dataclass(frozen=True, slots=True)
class Comment:
    site: str
    task: Task
    impact: ImpactNote
    history: HistoryNote
    reviewers: list[Expert]
    blind_spots: Sequence[str]
    _as: Plain = field(default_factory=Plain)

    def markdown(self, summary: str) -> str:
        blocks = replace(self, _as=Markdown())._blocks(summary)
        while len("\n\n".join(blocks)) > LONGEST and len(blocks) > 1:
            blocks.pop()
        return "\n\n".join(blocks)[:LONGEST]

    def plain(self, summary: str) -> str:
        return "\n\n".join(self._blocks(summary))

    def concerns(self) -> list[str]:
        kinds = (
            self._some([*map(self._reverted, self._warnings("reverted"))], "revert", "repeated"),
            self._some(self._left_behind(), "use", "left behind"),
            self._some(
                [*map(self._undone, self._warnings("undoes_fix"))], "fix", "touched", "fixes"
            ),
            self._some(
                [self._stale(m) for m in self.history["memories"]],
                "memory",
                "made stale",
                "memories",
            ),
            self._forgotten(),
            self._untested(),
        )
        return [f"- {concern}" for kind in kinds for concern in kind]

    def nodes(self) -> Iterator[BriefNode]:
        """All that it could cite."""
        impact, history = self.impact, self.history
        yield from (*self.task["changed"], *impact["callers"], *impact["tests"], *impact["issues"])
        yield from (entry["caller"] for entry in impact["left_behind"])
        yield from (node for path in impact.get("paths", ()) for node in path["nodes"])
        yield from (node for person in self.reviewers for node in (person, *person["evidence"]))
        undone = (warning["change"] for warning in impact["warnings"] if "change" in warning)
        for change in (*undone, *(finding["change"] for finding in history["background"])):
            yield from filter(None, [change["commit"], change["pr"], change["author"]])
            yield from change["issues"]

    def _blocks(self, summary: str) -> list[str]:
        functions, concerns = self.impact["functions"], self.concerns()
        title = self._as.strong("RepoBrain:")
        is_new = not any(function["before"] for function in functions)
        if not concerns and is_new and not self.task["loose"]:
            ask = self._ask() or "Nothing in the history speaks against it."
            opening = f"{title} {self._harmless()}\n{ask}"
            return list(filter(None, [opening, self._unseen(), self._decisions()]))
        verdict = "Check these first:" if concerns else self._verdict()
        blocks = [f"{title} {self._scope()} {verdict}", self._as.text(summary), "\n".join(concerns)]
        blocks += [self._unseen(), self._decisions(), self._context(), self._ask(), *self._folds()]
        return list(filter(None, blocks))

    def _verdict(self) -> str:
        if self.impact["verdict"] != "clear":
            return "Part of it could not be checked."
        return f"Found no fault in its {listed(self.impact['checked'])}, and no earlier fix undone."

    def _warnings(self, kind: str) -> list[ChangeWarning]:
        return [warning for warning in self.impact["warnings"] if warning["kind"] == kind]

    def _forgotten(self) -> list[str]:
        broken = {entry["caller"]["path"] for entry in self.impact["left_behind"]}
        return [
            f"{self._as.strong('May have forgotten')} {self._as.code(each['path'])}: "
            f"it {self._as.text(each['why'])}."
            for each in self.impact["also_change"]
            if each["likely"] and each["path"] not in broken
        ]

    def _unseen(self) -> str:
        return self._list("What this review could not see:", map(self._as.prose, self.blind_spots))

    def _list(self, title: str, points: Iterable[str]) -> str:
        lines = [f"- {point}" for point in points]
        return "\n".join([self._as.strong(title), *lines]) if lines else ""

    def _harmless(self) -> str:
        files, changed = self.task["files"], self.task["changed"]
        if not files:
            return "The diff is empty."
        touched = counted(len(files), "file")
        if self.impact["functions"]:
            return f"This only adds {self._names(self.impact['functions'])}, in {touched}."
        if changed:
            what = (
                "tests" if all(change["test"] for change in changed) else "tests and documentation"
            )
            what = "documentation" if not any(change["test"] for change in changed) else what
            return f"Only {what} changed in functions ({self._names(changed)}), in {touched}."
        names = listed(
            [self._as.code(shortened(f["path"], _LONGEST_NAME)) for f in files[:2]], len(files)
        )
        return f"No code changed in {touched} ({names})."

    def _scope(self) -> str:
        functions = self.impact["functions"]
        if not functions and (loose := self.task["loose"]):
            names = [self._as.code(shortened(path, _LONGEST_NAME)) for path in loose[:_NAMED]]
            return f"This changes {listed(names, len(loose))}."
        if not functions:
            return self._harmless()
        groups = {
            verb: [f for f in functions if f["status"] in statuses]
            for verb, statuses in (
                ("changes", ("edited",)),
                ("moves or renames", ("moved", "renamed")),
                ("removes", ("removed",)),
                ("adds", ("added",)),
            )
        }
        return (
            f"This {'; '.join(f'{verb} {self._names(fs)}' for verb, fs in groups.items() if fs)}."
        )

    def _left_behind(self) -> list[str]:
        points = []
        for entry in sorted(self.impact["left_behind"], key=lambda entry: not entry["certain"]):
            caller = entry["caller"] | {"line": entry["line"]}
            lead = self._as.strong("Left behind:" if entry["certain"] else "Possibly left behind:")
            name = self._as.code(entry["function"]["label"])
            role = "user" if entry["function"]["kind"] not in CALLABLE_KINDS else "caller"
            problem = self._as.text(entry["problem"])
            place = self._place(caller)
            who = place if caller["kind"] == "file" else f"{self._function(caller)} at {place}"
            needs = f", a {role} of {name}," if entry["function"]["label"] != "syntax" else ""
            points.append(f"{lead} {who}{needs} {problem}.")
        return points

    def _reverted(self, warning: ChangeWarning) -> str:
        times = f", {len(warning['shas'])} times" if len(warning["shas"]) > 1 else ""
        lead = self._as.strong(f"This was reverted before{times}:")
        return f"{lead} {self._against(warning)}"

    def _undone(self, warning: ChangeWarning) -> str:
        cited = {issue["number"] for issue in warning["change"]["issues"]}
        named = [self._numbered(n) for n in warning["named_in_comment"] if n not in cited]
        text = f"{self._as.strong('May undo a fix:')} {self._against(warning)}"
        return f"{text} The comment there points to {listed(named)}." if named else text

    def _against(self, warning: ChangeWarning) -> str:
        """What the change does to an earlier one's lines."""
        example = self._as.code(shortened(warning["example"], 70))
        count, is_back = warning["lines"], warning["effect"] == "restores"
        lines = example if count == 1 else f"{count} lines, such as {example},"
        verb, origin = ("adds back", "removed by") if is_back else (warning["effect"], "from")
        place = self._as.code(f"{warning['path']}:{warning['line']}")
        return (
            f"it {verb} {lines} at {place}, {origin} {self._change(warning['change'], reason=True)}"
        )

    def _numbered(self, number: int) -> str:
        return self._as.link(f"#{number}", self.site and f"{self.site}/issues/{number}")

    def _stale(self, memory: StaleMemory) -> str:
        text = self._as.text(shortened(memory["text"], 240))
        about = self._as.code(shortened(memory["names"][0], _LONGEST_NAME))
        lead = self._as.strong("Makes a memory stale:")
        return f'{lead} "{text}" (memory {memory["id"]}, about {about}).'

    def _untested(self) -> list[str]:
        names = self._names(self.impact["untested"])
        return [f"{self._as.strong('No test was found to reach')} {names}."] if names else []

    def _background(self) -> tuple[list[Background], list[Background]]:
        """The latest changes on the same matter, which a reviewer should know of, and the rest."""
        seen = {_key(entry) for entry in self.history["undone"][:_CONCERNS_OF_A_KIND]}
        entries = {_key(e): e for e in self.history["background"] if _key(e) not in seen}.values()
        shown = [entry for entry in entries if entry["same_topic"]][:_EARLIER_SHOWN]
        return shown, [entry for entry in entries if entry not in shown]

    def _decisions(self) -> str:
        points = self._some([*map(self._decision, self.history["decisions"])], "decision", "found")
        return self._list("Decisions that bind this code:", points)

    def _decision(self, decision: ShownDecision) -> str:
        source = self._as.link(self._as.code(decision["label"][:_LONGEST_NAME]), decision["url"])
        facts = self._as.text("; ".join(filter(None, [decision["why"], decision["note"]])))
        return f'"{self._as.text(statement_of(decision, 240))}" ({source}; {facts}).'

    def _context(self) -> str:
        points = map(self._earlier, self._background()[0])
        return self._list("Earlier work on the same matter:", points)

    def _ask(self) -> str:
        people = [
            f"{self._as.link(self._as.text(person['name']), person['url'])} "
            f"(see {self._cited(person['evidence'][0])}; "
            f"{'last active' if person['active'] else 'not seen since'} {person['last_active']})"
            for person in self.reviewers
        ]
        return f"{self._as.strong('Ask')} {' or '.join(people)} to review." if people else ""

    def _folds(self) -> list[str]:
        impact, totals = self.impact, self.impact["totals"]
        callers = [caller for caller in impact["callers"] if caller["resolved"]]
        others = self._background()[1]
        issues = (
            f"{self._cited(issue)} {self._as.text(shortened(issue['title'], 100))}"
            for issue in impact["issues"]
        )
        return [
            self._fold(
                "Tests to run, likeliest first",
                totals.get("tests", 0),
                map(self._test, impact["tests"]),
            ),
            self._fold(
                "Callers affected", totals.get("resolved_callers", 0), map(self._caller, callers)
            ),
            self._fold("Open issues nearby", totals.get("issues", 0), issues),
            self._fold("More history of this code", len(others), map(self._earlier, others)),
        ]

    def _fold(self, title: str, total: int, points: Iterable[str]) -> str:
        lines = [f"- {point}" for point in islice(points, _FOLDED)]
        more = [f"- … and {total - len(lines):,} more"] if total > len(lines) else []
        return self._as.fold(f"{title} ({total:,})", lines + more) if lines else ""

    def _test(self, test: Caller) -> str:
        doubt = " (through outside code)" if test["through_outside"] else " (possibly)"
        remark = "" if test["resolved"] else doubt
        return self._as.code(shortened(test["title"], 2 * _LONGEST_NAME)) + remark

    def _caller(self, caller: Caller) -> str:
        route = " → ".join(self._as.code(step["to"][:_LONGEST_NAME]) for step in caller["chain"])
        return f"{self._function(caller)} ({self._place(caller)}) → {route}"

    def _earlier(self, entry: Background) -> str:
        change = self._change(entry["change"], reason=entry["same_topic"])
        return f"{self._function(entry['function'])}: {change}"

    def _change(self, change: PastChange, *, reason: bool) -> str:
        cited = self._cited(change["commit"]) + (
            f" ({self._cited(change['pr'])})" if change["pr"] else ""
        )
        by = f"{self._as.text(change['author']['label'])}, " if change["author"] else ""
        issues = listed([self._cited(issue) for issue in change["issues"][:2]])
        text = f'{cited} "{self._as.text(shortened(change["title"], 100))}" ({by}{change["date"]})'
        if issues:
            text += f", which fixed {issues}"
        return text + (
            f': "{self._as.text(change["reason"])}"' if reason and change["reason"] else "."
        )

    def _cited(self, node: BriefNode) -> str:
        return self._as.link(
            f"#{node['number']}" if "number" in node else node["label"], node["url"]
        )

    def _names(self, functions: Sequence[ChangedFunction]) -> str:
        return listed([self._function(function) for function in functions[:_NAMED]], len(functions))

    def _function(self, node: BriefNode) -> str:
        revision = self.task["base" if node.get("status") == "removed" else "head"]
        url = f"{self.site}/blob/{revision}/{quote(node['path'])}#L{node.get('line') or 1}"
        return self._as.link(
            self._as.code(node["label"][:_LONGEST_NAME]), url if self.site else None
        )

    def _place(self, node: BriefNode) -> str:
        return self._as.code(f"{node['path']}:{node['line']}")

    def _some(self, points: list[str], one: str, how: str, many: str = "") -> list[str]:
        more = len(points) - _CONCERNS_OF_A_KIND
        if more <= 0:
            return points
        rest = counted(more, f"more {one}", many and f"more {many}")
        return [*points[:_CONCERNS_OF_A_KIND], f"… and {rest} {how}; `--json` lists all."]


def _key(entry: Finding) -> str:
    return (entry["change"]["pr"] or entry["change"]["commit"])["id"]
