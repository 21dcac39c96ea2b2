"""The historian: what lies behind the changed code, and what the change might undo."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from repobrain.agent.review.board import HISTORY, IMPACT, TASK, Board
from repobrain.agent.review.task import sides_of
from repobrain.graph.schema import is_sweeping
from repobrain.model.ids import commit_id, file_id, path_of
from repobrain.model.results.questions import ChangeWarning
from repobrain.model.results.review import (
    Background,
    ChangedFunction,
    HistoryNote,
    ImpactNote,
    Relanded,
    StaleMemory,
    Task,
    Undone,
)
from repobrain.queries.past.causes import past_change
from repobrain.queries.past.changes import changes_to
from repobrain.system import git
from repobrain.text.prose import is_cosmetic
from repobrain.text.wording import tallied
from repobrain.text.words import indexed, stem

_MOST_FUNCTIONS = 12
_CHANGES_WEIGHED = 12
_CHANGES_PER_FUNCTION = 2


def run(board: Board) -> None:
    task, impact = board.read(TASK), board.read(IMPACT)
    existing = [function for function in impact["functions"] if function["before"]]
    relanded = [_relanded(each) for each in impact["warnings"] if each["kind"] == "reverted"]
    undone = list(_undone(impact))
    background = list(_background(board, task, existing)) if existing else []
    background.sort(key=lambda entry: entry["change"]["date"] or "", reverse=True)
    memories = _memories(task, impact)
    decisions = [decision for decision in impact["decisions"] if decision["path"]]
    text = tallied(
        (len(relanded), "revert undone", "reverts undone"),
        (len(background), "earlier change found", "earlier changes found"),
        (len(undone), "fix may be undone", "fixes may be undone"),
        (len(memories), "memory goes stale", "memories go stale"),
        (len(decisions), "decision applies", "decisions apply"),
    )
    board.write(
        HistoryNote(
            agent=HISTORY,
            text=text,
            relanded=relanded,
            undone=undone,
            background=background,
            memories=memories,
            decisions=decisions,
        )
    )


def _relanded(warning: ChangeWarning) -> Relanded:
    return {"change": warning["change"], "lines": warning["lines"], "example": warning["example"]}


def _undone(impact: ImpactNote) -> Iterator[Undone]:
    """The warnings of fixes that lie in a function."""
    for warning in (each for each in impact["warnings"] if each["kind"] == "undoes_fix"):
        here = [
            each
            for each in impact["functions"]
            if each["before"] and warning["path"] in (each["path"], path_of(each["before"]["id"]))
        ]
        if here:
            yield {
                "change": warning["change"],
                "function": min(reversed(here), key=partial(_distance, warning["line"])),
                "lines": warning["lines"],
                "removed": warning["effect"] == "removes",
                "example": warning["example"],
                "line": warning["line"],
                "named_in_comment": warning["named_in_comment"],
            }


def _distance(line: int, function: ChangedFunction) -> int:
    first, last = function["before"]["lines"] if function["before"] else (0, 0)
    return max(first - line, line - last, 0)


def _removed_lines(
    board: Board, task: Task, functions: list[ChangedFunction]
) -> dict[str, set[str]]:
    """By each function's id."""
    with git.Blobs(board.objects) as objects:
        before, after = sides_of(objects, task["base"], task["head"])
        return {
            function["id"]: set(before.without_docs(function["before"]["id"]))
            - set(after.without_docs(function["id"]))
            for function in functions
            if function["before"]
        }


def _background(board: Board, task: Task, functions: list[ChangedFunction]) -> Iterator[Background]:
    """For each function, its latest real change and the latest on the same matter."""
    reader = board.reader
    shas = git.run(board.objects, "rev-list", task["base"], "--").decode().split()
    earlier = set(map(commit_id, shas))
    in_graph = [(f["graph_id"], f) for f in functions if f["graph_id"]]
    removed = _removed_lines(board, task, [function for _, function in in_graph[:_MOST_FUNCTIONS]])
    for node_id, function in in_graph[:_MOST_FUNCTIONS]:
        ids = [
            change.id
            for change in changes_to(reader, [node_id])
            if change.id in earlier
            and change.kind in ("added", "edited")
            and not is_sweeping(change.size, change.files)
        ]
        commits = [c for c in reader.nodes(ids[:_CHANGES_WEIGHED]) if not is_cosmetic(c["subject"])]
        own = _stems(function["label"], "self return none fix add use remove update")
        title, topic = _stems(task["title"]) - own, _stems(*removed[function["id"]]) - own
        said = {c["id"]: _stems(c["subject"], c["body"][:500]) for c in commits}
        alike = [c for c in commits if _is_same_matter(said[c["id"]], title, topic)]
        chosen = {c["id"]: c for c in (*commits[:1], *alike[:_CHANGES_PER_FUNCTION])}
        for commit in chosen.values():
            yield {
                "change": past_change(reader, commit),
                "function": function,
                "same_topic": commit in alike,
            }


def _is_same_matter(said: set[str], title: set[str], topic: set[str]) -> bool:
    return len(said & title) >= 2 or (bool(said & title) and len(said & topic) >= 3)


def _memories(task: Task, impact: ImpactNote) -> list[StaleMemory]:
    """What people said about the code that the change edits."""
    edited = {c["graph_id"] for c in task["changed"] if c["status"] in ("edited", "removed")}
    edited |= {
        c["before"]["id"] for c in task["changed"] if c["before"] and c["status"] == "removed"
    }
    edited |= {file_id(file["old_path"]) for file in task["files"] if file["status"] in "MD"}
    return [
        {**memory, "names": names}
        for memory in impact["memories"]
        if not memory["derived"]
        and (names := [s["name"] for s in memory["about"] if s["id"] in edited])
    ]


def _stems(*texts: str) -> set[str]:
    return {stem(word) for word in indexed(*texts).split() if len(word) > 2}
