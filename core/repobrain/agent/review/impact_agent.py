"""The impact agent: whom a change affects, whom it leaves behind, and which tests reach it."""

from __future__ import annotations

from dataclasses import replace
from itertools import zip_longest

from repobrain.agent.review.board import IMPACT, TASK, Board
from repobrain.agent.review.task import in_product, sides_of
from repobrain.analysis.languages import conventions_of
from repobrain.ingest.differences import DefinitionChange
from repobrain.ingest.revisions import overlay_at
from repobrain.model.ids import file_id, kind_of
from repobrain.model.results.questions import Caller
from repobrain.model.results.review import ImpactNote, LeftBehind, Task
from repobrain.queries.change.broken import Break
from repobrain.queries.change.diffs import CallsAt, damage_of, parts_of
from repobrain.queries.reach.blindness import loose_edits
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.impact import impact
from repobrain.queries.reach.loading import Loading
from repobrain.queries.reach.spread import Spread
from repobrain.queries.reader import Reader, brief
from repobrain.queries.reading import filled_cache
from repobrain.system import git
from repobrain.text.wording import tallied

_DEPTH = 3
_LISTED = 30
_TAKING_TURNS = 8


def run(board: Board) -> None:
    task = board.read(TASK)
    changed = in_product(task)
    note = ImpactNote(
        agent=IMPACT,
        text="",
        functions=changed,
        left_behind=[],
        untested=[],
        callers=[],
        tests=[],
        issues=[],
        totals={},
        blind_spots=[],
    )
    if changed or task["loose"]:
        _trace(board, task, note)
    functions = sum(change["kind"] == "function" for change in changed)
    note["text"] = tallied(
        (functions, "function changed", "functions changed"),
        (len(changed) - functions, "other definition changed", "other definitions changed"),
        (note["totals"].get("callers", 0), "caller affected", "callers affected"),
        (len(note["left_behind"]), "call left behind", "calls left behind"),
        (note["totals"].get("tests", 0), "test to run", "tests to run"),
        (len(note["untested"]), "function without a test", "functions without a test"),
    )
    board.write(note)


def _trace(board: Board, task: Task, note: ImpactNote) -> None:
    """Fill in what the note's functions reach."""
    changed = note["functions"]
    calls = _calls_at(board, task["head"])
    present = [change["id"] for change in changed if change["status"] != "removed"]
    changes = {
        c["id"]: DefinitionChange(
            c["status"],
            c["before"]["id"] if c["before"] else "",
            "" if c["status"] == "removed" else c["id"],
        )
        for c in task["changed"]
    }
    calls.describe(map(file_id, task["loose"]))
    with git.Blobs(board.objects) as objects:
        damage = damage_of(
            filled_cache(board.context, board.reader.checkout),
            lambda: _calls_at(board, task["base"]),
            calls,
            list(changes.values()),
            sides_of(objects, task["base"], task["head"]),
        )
    stranded = [_left_behind(calls.reader, task, each) for each in damage.breaks]
    parts = parts_of([changes[change["id"]] for change in changed], task["loose"], damage)
    reach = impact(calls, parts, _DEPTH, _LISTED)
    note["blind_spots"] = [*reach["blind_spots"], *loose_edits(task["loose"])]
    changed = [change for change in changed if change["kind"] == "function"]
    loading = Loading(calls)
    tested = _reachable_from_tests(calls) if reach["totals"]["suite"] else set(present)
    unreached = (c for c in changed if c["id"] not in tested and c["status"] in ("edited", "added"))
    unreached = (c for c in unreached if not Spread(calls, [c["id"]], loading).meets_a_test())
    # The language calls these by itself, in more ways than the graph shows.
    untested = [c for c in unreached if not conventions_of(c["path"]).is_special(c["name"])]
    if any(change["test"] for change in task["changed"]):
        # Its own tests most likely reach what it edits, by a route that the graph lacks.
        untested = [c for c in untested if not c["before"] and not calls.into([c["id"]])[c["id"]]]
    note |= {"left_behind": stranded, "untested": untested, "callers": reach["callers"]}
    note |= {"issues": reach["issues"], "totals": reach["totals"], "paths": reach["paths"]}
    in_turn = [] if stranded else _first_tests(calls, task, present)
    note["tests"] = in_turn or reach["tests"]


def _first_tests(calls: CallsAt, task: Task, present: list[str]) -> list[Caller]:
    """The tests that the change edits, then each function's likeliest in turn."""
    if len(present) > _TAKING_TURNS:
        return []
    own = [c["id"] for c in task["changed"] if c["id"] in calls.tests()]
    ranked = [impact(calls, [[node_id]], 1, _LISTED)["tests"] for node_id in present]
    in_turn = [test for row in zip_longest(*ranked) for test in row if test]
    tests = {test["id"]: test for test in sorted(in_turn, key=lambda test: test["id"] not in own)}
    return list(tests.values())[:_LISTED]


def _calls_at(board: Board, revision: str) -> CallsAt:
    """The calls at a revision, without the checkout's coverage data and links to GitHub."""
    ours = board.reader
    meta = replace(ours.meta, covered=[], head=revision)
    reader = Reader(ours.home, ours.graph, meta, ours.checkout, conventions_of)
    folder = filled_cache(board.context, ours.checkout)
    calls = CallsAt(reader, overlay_at(folder, board.objects, revision))
    routes = calls.overlay.routing.routes if calls.overlay.routing else ()
    calls.describe([*calls.definitions, *map(file_id, calls.overlay.definitions), *routes])
    return calls


def _left_behind(reader: Reader, task: Task, found: Break) -> LeftBehind:
    target = found.step.target
    changes = (c for c in task["changed"] if target in (c["id"], c["before"] and c["before"]["id"]))
    needed = brief(reader.node(target)) if kind_of(target) == "route" else next(changes).copy()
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
