"""The historian: what lies behind the changed code, and what the change might undo."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from repobrain.agent.review.board import HISTORY, IMPACT, TASK, Board
from repobrain.agent.review.removals import Removal, authors_of, patch_of, removals
from repobrain.analysis.file_roles import is_program
from repobrain.graph.schema import is_sweeping
from repobrain.memory.operations import memories_about
from repobrain.model.ids import commit_id, file_id, path_of
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.review import (
    Background,
    ChangedFunction,
    HistoryNote,
    Relanded,
    StaleMemory,
    Task,
    Undone,
)
from repobrain.queries.decisions.lookup import decisions_binding
from repobrain.queries.past.causes import SMALL_FIX, past_change
from repobrain.queries.past.changes import changes_to
from repobrain.queries.past.patches import telling_lines
from repobrain.system import git
from repobrain.text.prose import is_cosmetic, says_fix
from repobrain.text.wording import tallied
from repobrain.text.words import indexed, stem

_MOST_FILES = 25
_MOST_LINES = 200
_MOST_FUNCTIONS = 12
_CHANGES_WEIGHED = 12
_CHANGES_PER_FUNCTION = 2
_NARROW_CHANGE = 3
_MOST_REVERTS = 20
_ISSUE_IN_COMMENT = re.compile(r"(?:(?<=\w )#|\(#|/issues/)(\d{2,7})\b")


def run(board: Board) -> None:
    task, functions = board.read(TASK), board.read(IMPACT)["functions"]
    existing = [function for function in functions if function["before"]]
    undone: list[Undone] = []
    background: list[Background] = []
    if existing:
        old_paths = (path_of(f["before"]["id"]) for f in functions if f["before"])
        paths = list(dict.fromkeys(old_paths))[:_MOST_FILES]
        paths += [f["path"] for f in functions if f["path"] not in paths][:_MOST_FILES]
        files = [f for f in task["files"] if f["old_path"] in paths or f["path"] in paths]
        removed = removals(board.objects, task["base"], task["head"], files)
        with board.reader.unless_git_lacks_it():
            undone += _undone(board, task, existing, removed)
        background += _background(board, task, existing, removed)
        background.sort(key=lambda entry: entry["change"]["date"] or "", reverse=True)
    memories = _memories(board, task)
    relanded = []
    with board.reader.unless_git_lacks_it():
        relanded = list(_relanded(board, task))[:1]
    decisions = _decisions(board, task)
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


def _relanded(board: Board, task: Task) -> Iterator[Relanded]:
    """The reverts, newest first, most of whose removed lines the change adds again."""
    files = [f for f in task["files"] if is_program(f["path"]) or f["path"] in task["loose"]]
    paths = [path for file in files[:_MOST_FILES] for path in (file["old_path"], file["path"])]
    if not paths:
        return
    removed, added = patch_of(board.objects, task["base"], task["head"], paths)
    adding = telling_lines(added, removed)
    rows = board.reader.around(
        map(file_id, paths),
        "MATCH (n)<-[:MODIFIED]-(c:Commit) WHERE toLower(c.subject) CONTAINS 'revert' "
        "OR c.body CONTAINS 'This reverts' RETURN DISTINCT c.id AS id",
    )
    reverts = sorted(board.reader.nodes({row["id"] for row in rows}), key=lambda c: -c["time"])
    for revert in reverts[:_MOST_REVERTS] if adding else ():
        sha = revert["sha"]
        is_earlier = git.ask(board.objects, "merge-base", sha, task["base"]) == sha
        if not is_earlier or not git.commit_named(board.objects, f"{sha}^"):
            continue
        removed, added = patch_of(board.objects, f"{sha}^", sha, paths)
        taken = telling_lines(removed, added)
        back = [line for letters, line in adding.items() if letters in taken]
        if 2 * len(back) > len(taken) or (len(back) > 2 and 2 * len(back) > len(adding)):
            change = past_change(board.reader, revert)
            yield {"change": change, "lines": len(back), "example": max(back[:5], key=len)}


def _undone(
    board: Board, task: Task, functions: list[ChangedFunction], removed: list[Removal]
) -> Iterator[Undone]:
    """Fixes whose lines the change removes, or rewrites if the fix was a small one."""
    reader = board.reader

    def is_noise(sha: str) -> bool:
        return any(
            c["sweeping"] or is_cosmetic(c["subject"]) for c in reader.nodes([commit_id(sha)])
        )

    by_path: defaultdict[str, list[tuple[Removal, ChangedFunction]]] = defaultdict(list)
    for removal in removed:
        if function := _around(removal, functions):
            by_path[removal.path].append((removal, function))
    by_commit: defaultdict[str, list[tuple[Removal, ChangedFunction]]] = defaultdict(list)
    for path, entries in by_path.items():
        lines = [removal for removal, _ in entries[:_MOST_LINES]]
        written = authors_of(board.objects, task["base"], path, lines, is_noise)
        for removal, function in entries:
            if removal.line in written:
                by_commit[commit_id(written[removal.line])].append((removal, function))
    for commit in sorted(reader.nodes(by_commit), key=lambda commit: -commit["time"]):
        change = past_change(reader, commit)
        code = [entry for entry in by_commit[commit["id"]] if not entry[0].is_comment]
        gone, rewritten = ([e for e in code if e[0].fate == fate] for fate in ("gone", "rewritten"))
        # A comment that goes with the lines may name the bug that they guard against.
        comments = " ".join(
            r.text for r, _ in by_commit[commit["id"]] if r.is_comment and r.fate != "moved"
        )
        named = [int(number) for number in dict.fromkeys(_ISSUE_IN_COMMENT.findall(comments))]
        is_small = commit["size"] <= SMALL_FIX
        is_fix = bool(named or says_fix(f"{commit['subject']} {change['title']}"))
        # Where most of a fix's lines live on, it was reorganised. In a broad change, a rewritten
        # line is most likely a mechanical one.
        removes = 2 * len(gone) > len(code) and (
            is_fix or (is_small and says_fix(change["reason"]))
        )
        rewrites = rewritten and is_fix and is_small and len(functions) <= _NARROW_CHANGE
        if (removes or rewrites) and "refactor" not in commit["subject"].lower():
            entries = gone if removes else rewritten
            removal, function = entries[0]
            yield {
                "change": change,
                "function": function,
                "lines": len(entries),
                "removed": bool(removes),
                "example": removal.text,
                "line": removal.line,
                "named_in_comment": named,
            }


def _background(
    board: Board, task: Task, functions: list[ChangedFunction], removed: list[Removal]
) -> Iterator[Background]:
    """For each function, its latest real change and the latest on the same matter."""
    reader = board.reader
    shas = git.run(board.objects, "rev-list", task["base"], "--").decode().split()
    earlier = set(map(commit_id, shas))
    in_graph = [(f["graph_id"], f) for f in functions if f["graph_id"]]
    for node_id, function in in_graph[:_MOST_FUNCTIONS]:
        ids = [
            change.id
            for change in changes_to(reader, [node_id])
            if change.id in earlier
            and change.kind in ("added", "edited")
            and not is_sweeping(change.size, change.files)
        ]
        commits = [c for c in reader.nodes(ids[:_CHANGES_WEIGHED]) if not is_cosmetic(c["subject"])]
        lines = (removal.text for removal in removed if _around(removal, [function]))
        own = _stems(function["label"], "self return none fix add use remove update")
        title, topic = _stems(task["title"]) - own, _stems(*lines) - own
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


def _memories(board: Board, task: Task) -> list[StaleMemory]:
    """What people said about the code that the change edits."""
    edited = {c["graph_id"] for c in task["changed"] if c["status"] in ("edited", "removed")}
    edited |= {
        c["before"]["id"] for c in task["changed"] if c["before"] and c["status"] == "removed"
    }
    edited |= {file_id(file["old_path"]) for file in task["files"] if file["status"] in "MD"}
    found = memories_about(board.context, board.reader.checkout, sorted(filter(None, edited)))
    return [
        {**memory, "names": names}
        for memory in found
        if not memory["derived"]
        and (names := [s["name"] for s in memory["about"] if s["id"] in edited])
    ]


def _decisions(board: Board, task: Task) -> list[ShownDecision]:
    """The records and rules that bind the changed code. `_relanded` judges reverts."""
    code = [change["graph_id"] for change in task["changed"] if change["graph_id"]]
    code += [file_id(file["path"]) for file in task["files"]]
    return [d for d in decisions_binding(board.reader, code) if d["path"]]


def _around(removal: Removal, functions: Sequence[ChangedFunction]) -> ChangedFunction | None:
    """The innermost of the functions that held the line."""
    inside = {
        before["lines"][0]: function
        for function in reversed(functions)
        if (before := function["before"])
        and path_of(before["id"]) == removal.path
        and before["lines"][0] <= removal.line <= before["lines"][1]
    }
    return inside[max(inside)] if inside else None


def _stems(*texts: str) -> set[str]:
    return {stem(word) for word in indexed(*texts).split() if len(word) > 2}
