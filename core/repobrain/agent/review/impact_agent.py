"""The impact agent: whom a change affects, whom it leaves behind, and which tests reach it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import zip_longest

from repobrain.agent.review.board import IMPACT, TASK, Board
from repobrain.agent.review.task import Sides, in_product
from repobrain.analysis.languages import arguments_of, conventions_of
from repobrain.analysis.signatures import Signature, is_stricter, misfit
from repobrain.ingest.revisions import FunctionChange, overlay_at, source_at
from repobrain.model.ids import SymbolId, file_id
from repobrain.model.results.questions import Caller
from repobrain.model.results.review import ImpactNote, LeftBehind, Task
from repobrain.queries.calls import CallGraph, is_resolved
from repobrain.queries.diffs import CallsAt, left_behind
from repobrain.queries.impact import impact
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
    )
    if changed:
        _trace(board, task, note)
    note["text"] = tallied(
        (len(changed), "function changed", "functions changed"),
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
    with git.Blobs(board.objects) as objects:
        read = lru_cache(maxsize=64)(partial(source_at, objects, task["head"]))
        stranded = list(_calling_the_gone(board, task, calls, read))
        stranded += _misfits(task, Sides(objects, task["base"], task["head"]), calls, read)
    reach = impact(calls, present, _DEPTH, _LISTED)
    tested = _reachable_from_tests(calls) if reach["totals"]["suite"] else set(present)
    unreached = (c for c in changed if c["id"] not in tested and c["status"] in ("edited", "added"))
    # The language calls these by itself, in more ways than the graph shows.
    untested = [c for c in unreached if not conventions_of(c["path"]).is_special(c["name"])]
    if any(change["test"] for change in task["changed"]):
        # Its own tests most likely reach what it edits, by a route that the graph lacks.
        untested = [c for c in untested if not c["before"] and not calls.into([c["id"]])[c["id"]]]
    note |= {"left_behind": stranded, "untested": untested, "callers": reach["callers"]}
    note |= {"issues": reach["issues"], "totals": reach["totals"], "paths": reach["paths"]}
    note["tests"] = _first_tests(calls, task, present) or reach["tests"]


def _first_tests(calls: CallsAt, task: Task, present: list[str]) -> list[Caller]:
    """The tests that the change edits, then each function's likeliest in turn."""
    if len(present) > _TAKING_TURNS:
        return []
    own = [c["id"] for c in task["changed"] if c["id"] in calls.tests()]
    ranked = [impact(calls, [node_id], 1, _LISTED)["tests"] for node_id in present]
    in_turn = [test for row in zip_longest(*ranked) for test in row if test]
    tests = {test["id"]: test for test in sorted(in_turn, key=lambda test: test["id"] not in own)}
    return list(tests.values())[:_LISTED]


def _calls_at(board: Board, revision: str) -> CallsAt:
    """The calls at a revision, without the checkout's coverage data and links to GitHub."""
    ours = board.reader
    meta = replace(ours.meta, covered=[], head=revision)
    reader = Reader(ours.graph, meta, ours.checkout, conventions_of)
    folder = filled_cache(board.context, ours.checkout)
    calls = CallsAt(reader, overlay_at(folder, board.objects, revision))
    calls.describe([*calls.definitions, *map(file_id, calls.overlay.definitions)])
    return calls


def _calling_the_gone(
    board: Board, task: Task, calls: CallsAt, read: Callable[[str], bytes]
) -> Iterator[LeftBehind]:
    earlier = {c["before"]["id"]: c for c in task["changed"] if c["before"]}
    changes = [
        FunctionChange(c["status"], old, "" if c["status"] == "removed" else c["id"])
        for old, c in earlier.items()
    ]
    if all(change.before == change.after for change in changes):
        return
    for step in left_behind(_calls_at(board, task["base"]), calls, changes, read):
        function = earlier[step.target]
        yield {
            "function": function | {"label": SymbolId.parse(step.target).key},
            "caller": brief(calls.reader.node(step.source)),
            "line": step.line,
            "certain": is_resolved(step),
            "problem": f"still calls it, and it is {function['status'].replace('edited', 'moved')}",
        }


def _misfits(
    task: Task, sides: Sides, calls: CallsAt, read: Callable[[str], bytes]
) -> Iterator[LeftBehind]:
    changed = in_product(task)
    edited = {change["id"] for change in changed}
    for change in changed:
        if not change["before"] or change["signature"] in (None, change["before"]["signature"]):
            continue
        was, _ = sides.definition(task["base"], change["before"]["id"])
        now, _ = sides.definition(task["head"], change["id"])
        if not was or not now or was.parameters is None or now.parameters is None:
            continue
        old, new = Signature.of(was.parameters), Signature.of(now.parameters)
        if not is_stricter(old, new):
            continue
        conventions = conventions_of(change["path"])
        if change["path"].endswith(conventions.optional_arguments):
            old, new = (replace(side, required=frozenset()) for side in (old, new))
        is_constructor = change["name"] in conventions.constructors
        names = change["label"].split(".")[-2:] if is_constructor else [change["name"]]
        for step in filter(is_resolved, calls.into([change["id"]])[change["id"]]):
            caller = calls.reader.node(step.source)
            arguments = arguments_of(caller["path"], read(caller["path"]), step.line, names)
            if arguments is not None:
                problem = misfit(arguments, old, new, edited=step.source in edited)
            else:
                # The call cannot be read. Whoever edited the caller has seen it.
                grew = len(new.required) > len(old.required) and step.how != "fixture"
                is_unseen = grew and step.source not in edited
                problem = "was not updated for its new signature" if is_unseen else ""
            if problem:
                yield {
                    "function": change,
                    "caller": brief(caller),
                    "line": step.line,
                    "certain": arguments is not None,
                    "problem": problem,
                }


def _reachable_from_tests(calls: CallGraph) -> set[str]:
    """All that tests reach, by any edge at all, so that nothing is called untested on a guess."""
    frontier = set(calls.tests())
    reached = set(frontier)
    while frontier:
        frontier = {s.target for steps in calls.out_of(frontier).values() for s in steps} - reached
        reached |= frontier
    return reached
