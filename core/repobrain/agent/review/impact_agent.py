"""The impact agent: whom a change affects, whom it leaves behind, and which tests reach it."""

from __future__ import annotations

from itertools import zip_longest

from repobrain.agent.review.board import IMPACT, TASK, Board
from repobrain.agent.review.task import in_product
from repobrain.analysis.languages import conventions_of
from repobrain.model.results.questions import Caller
from repobrain.model.results.review import ChangedFunction, ImpactNote, LeftBehind, Task
from repobrain.queries.change.breaks import Break
from repobrain.queries.change.comparison import Range
from repobrain.queries.change.verdict import Assessment, assess_commits
from repobrain.queries.reach import impact as reach
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.loading import Loading
from repobrain.queries.reach.spread import Spread
from repobrain.queries.reach.start import Start
from repobrain.queries.reader import Reader, brief
from repobrain.system import git
from repobrain.text.wording import tallied

_DEPTH = 3
_LISTED = 30
_TAKING_TURNS = 8


def run(board: Board) -> None:
    task = board.read(TASK)
    commits = Range(board.objects, task["base"], task["head"])
    with git.Blobs(board.objects) as objects:
        found = assess_commits(board.context, board.reader, commits, objects, _DEPTH, _LISTED)
        in_turn = [] if found.breaks else _first_tests(found, task)
    impact, changed = found.impact, in_product(task)
    untested = _untested(found.calls, task)
    functions = sum(change["kind"] == "function" for change in changed)
    text = tallied(
        (functions, "function changed", "functions changed"),
        (len(changed) - functions, "other definition changed", "other definitions changed"),
        (impact["totals"]["callers"], "caller affected", "callers affected"),
        (len(found.breaks), "call left behind", "calls left behind"),
        (impact["totals"]["tests"], "test to run", "tests to run"),
        (len(untested), "function without a test", "functions without a test"),
    )
    board.write(
        ImpactNote(
            agent=IMPACT,
            text=text,
            verdict=impact["verdict"],
            checked=impact["checked"],
            unchecked=impact["unchecked"],
            warnings=impact["warnings"],
            also_change=impact["also_change"],
            functions=changed,
            left_behind=[_left_behind(found.calls.reader, task, each) for each in found.breaks],
            memories=impact["memories"],
            decisions=impact["decisions"],
            untested=untested,
            callers=impact["callers"],
            tests=in_turn or impact["tests"],
            issues=impact["issues"],
            totals=impact["totals"],
            blind_spots=list(dict.fromkeys([*impact["blind_spots"], *board.reader.blind_spots])),
            paths=impact["paths"],
        )
    )


def _untested(calls: CallGraph, task: Task) -> list[ChangedFunction]:
    changed = [
        change
        for change in in_product(task)
        if change["kind"] == "function" and change["status"] in ("edited", "added")
        # The language calls these by itself, in more ways than the graph shows.
        if not conventions_of(change["path"]).is_special(change["name"])
    ]
    if not changed or not calls.tests():
        return []
    if any(change["test"] for change in task["changed"]):
        # Its own tests most likely reach what it edits, by a route that the graph lacks.
        changed = [c for c in changed if not c["before"] and not calls.into([c["id"]])[c["id"]]]
    tested, loading = _reachable_from_tests(calls), Loading(calls)
    unreached = (change for change in changed if change["id"] not in tested)
    return [c for c in unreached if not Spread(calls, [c["id"]], loading).meets_a_test()]


def _first_tests(found: Assessment, task: Task) -> list[Caller]:
    """The tests that the change edits, then each function's likeliest in turn."""
    calls, spellings = found.calls, found.spellings
    present = [change["id"] for change in in_product(task) if change["status"] != "removed"]
    if len(present) > _TAKING_TURNS:
        return []
    own = [c["id"] for c in task["changed"] if c["id"] in calls.tests()]
    reaches = (reach.impact(calls, spellings, Start([[i]]), 1, _LISTED) for i in present)
    ranked = [each["tests"] for each, _ in reaches]
    in_turn = [test for row in zip_longest(*ranked) for test in row if test]
    tests = {test["id"]: test for test in sorted(in_turn, key=lambda test: test["id"] not in own)}
    return list(tests.values())[:_LISTED]


def _left_behind(reader: Reader, task: Task, found: Break) -> LeftBehind:
    target = found.step.target
    changes = (c for c in task["changed"] if target in (c["id"], c["before"] and c["before"]["id"]))
    needed = (next(changes, None) or brief(reader.node(target))).copy()
    needed["label"] = found.needs
    return {
        "function": needed,
        "caller": brief(reader.node(found.step.source)),
        "line": found.step.line,
        "certain": found.certain,
        "problem": found.problem,
    }


def _reachable_from_tests(calls: CallGraph) -> set[str]:
    """All that tests reach, by any edge at all, so that nothing is called untested on a guess."""
    frontier = set(calls.tests())
    reached = set(frontier)
    while frontier:
        frontier = {s.target for steps in calls.out_of(frontier).values() for s in steps} - reached
        reached |= frontier
    return reached
