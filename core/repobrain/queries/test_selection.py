"""Which tests may run some code, the likeliest first.

Each guessed edge adds doubt to a chain. A test ranks by the doubt and the length of its surest
chain, and moves up if it is named after the code.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Set
from functools import lru_cache

from repobrain.model.code import Conventions
from repobrain.model.ids import SymbolId, file_id, kind_of, path_of
from repobrain.model.kinds import CALLABLE_KINDS
from repobrain.model.results.common import Node
from repobrain.queries.calls import CallGraph, Reached, chain_from
from repobrain.queries.reader import Step

_USUAL_DOUBT = 3
# Whoever passes a function in has a surer edge to it than the shared code that calls it.
_DOUBT = {"fixture": 1, "callback": 1, "value": 2, "name": 5, "unseen": 5, "argument": 7}
# Longer runs of guesses seldom happen, and in a large project they lead from any test to any code.
MOST_DOUBT = 13
_MOST_NEAR = 1000  # code that so many functions reach without an override is not one class's
_SHARED_WORD_BONUS = 4
_DIRECT_BONUS = 100
_MOST_RERANKED = 3000
_MOST_WORDS = 12  # the names in a whole file or folder would match any test
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_EMPTY_WORDS = frozenset({"test", "init", "get", "set"})


def select_tests(
    calls: CallGraph, code: Collection[str]
) -> tuple[list[str], Callable[[str], list[Step]]]:
    """The tests' ids in order, and a way to get the chain from each to the code.

    `code` holds ids of functions, classes and files. A test among them has an empty chain.
    """
    tests = calls.tests()
    reached, costs = _cheapest_chains(calls, code)
    excluded = _foreign_to_overrides(calls, code, reached)
    selected = [node_id for node_id in reached if node_id in tests and node_id not in excluded]
    if not selected:
        # Code that runs while a file of tests is loaded can break each of them.
        selected = sorted(test for test in tests if file_id(path_of(test)) in reached)
        for test in selected:
            file = file_id(path_of(test))
            reached[test], costs[test] = Step(test, "MAY_CALL", file, "module"), costs[file] + 1
    words = frozenset().union(*(_words(SymbolId.parse(i).address) for i in code))
    if len(words) > _MOST_WORDS:
        words = frozenset().union(*(_words(path_of(node_id)) for node_id in code))

    def rank(test: str) -> int:
        cost = costs[test] - _SHARED_WORD_BONUS * len(words & _words(SymbolId.parse(test).address))
        return cost - _DIRECT_BONUS if costs[test] <= 1 else cost

    selected.sort(key=costs.__getitem__)
    selected[:_MOST_RERANKED] = sorted(selected[:_MOST_RERANKED], key=rank)
    return selected, lambda test: chain_from(reached, test)


def runner_ids(calls: CallGraph, test: Node) -> list[str]:
    """The ids under which a test runs: a method also runs in each subclass that inherits it."""
    test_id, name = test["test_id"], test["name"]
    cls = calls.classes_of([test["id"]]).get(test["id"])
    if not cls or not calls.reader.conventions_of(test["path"]).inherits_tests:
        return [test_id]

    def overrides(subclass: str) -> bool:
        _, path, key = SymbolId.parse(subclass)
        return str(SymbolId(test["kind"], path, f"{key}.{name}")) in calls.tests()

    heirs, frontier = {cls}, [cls]
    while frontier:
        steps = (step for steps in calls.users(frontier).values() for step in steps)
        subclasses = {step.source for step in steps if step.type == "INHERITS"} - heirs
        frontier = [c for c in subclasses if not overrides(c)]
        heirs.update(frontier)
    inherited = [
        f"{path}::{key}::{name}"
        for _, path, key in map(SymbolId.parse, sorted(heirs - {cls}))
        if key.isidentifier() and "test" in key.lower() and "mixin" not in key.lower()
    ]
    # Where the runner has no name for the method, only its subclasses run it.
    return [test_id, *inherited] if "::" in test_id or not inherited else inherited


def _cheapest_chains(calls: CallGraph, code: Collection[str]) -> tuple[Reached, dict[str, int]]:
    """Each caller's surest chain and its cost, found by taking one level of doubt at a time."""
    reached: Reached = {}
    costs: dict[str, int] = {}
    tests = calls.tests()
    # By doubt, then by length: each node's first step towards the code.
    waiting: dict[tuple[int, int], Reached] = defaultdict(
        dict, {(0, 0): dict.fromkeys(sorted(code))}
    )
    while waiting:
        doubt, length = place = min(waiting)
        level = {n: step for n, step in waiting.pop(place).items() if n not in reached}
        reached |= level
        costs |= dict.fromkeys(level, doubt + length)
        sure = waiting[doubt, length + 1]
        into = calls.into(level)
        unseen = _unseen_calls(
            calls, (i for i, steps in into.items() if not steps and i not in tests)
        )
        for node_id, steps in into.items():
            for step in steps or unseen.get(node_id, ()):
                if (source := step[0]) in reached or source in sure:
                    continue
                if step.type != "MAY_CALL":
                    sure[source] = step
                elif (more := doubt + _DOUBT.get(step.how, _USUAL_DOUBT)) <= MOST_DOUBT:
                    waiting[more, length + 1].setdefault(source, step)
        if not sure:
            del waiting[doubt, length + 1]
    return reached, costs


def _unseen_calls(calls: CallGraph, uncalled: Iterable[str]) -> dict[str, list[Step]]:
    """Calls of each special method from where its object is made, as it may end up anywhere."""
    classes = calls.classes_of(i for i in uncalled if _is_special(i, calls.reader.conventions_of))
    users = calls.users(classes.values())
    return {
        method: [
            Step(step.source, "MAY_CALL", method, "unseen", step.line)
            for step in users[cls]
            if kind_of(step.source) in CALLABLE_KINDS
        ]
        for method, cls in classes.items()
    }


@lru_cache(maxsize=50_000)
def _is_special(method: str, conventions_of: Callable[[str], Conventions]) -> bool:
    symbol = SymbolId.parse(method)
    conventions = conventions_of(symbol.path)
    return conventions.is_special(symbol.name) and symbol.name not in conventions.constructors


def _foreign_to_overrides(calls: CallGraph, code: Collection[str], reached: Reached) -> set[str]:
    """The tests that reach the code only as an override in a class they never meet."""
    tests = calls.tests()
    near, frontier = set(code), set(code)
    while frontier and len(near) - len(near & tests) <= _MOST_NEAR:
        steps = (step for steps in calls.into(frontier).values() for step in steps)
        frontier = {step.source for step in steps if step.how != "override"} - near
        near |= frontier
    if frontier:
        return set()
    found = tests.intersection(reached)
    if not (doubtful := found - near):
        return set()
    overriding = {
        method
        for method, steps in calls.into(near).items()
        if any(step.how == "override" and step.source not in near for step in steps)
    }
    classes = calls.classes_of(overriding)
    meeting = _may_meet(calls, set(classes.values())) if overriding <= classes.keys() else None
    if meeting is not None:
        meeting |= {test for test in doubtful if file_id(path_of(test)) in meeting}
    # If no test is seen to meet them, they are made in a way that the graph lacks.
    if meeting is None or meeting.isdisjoint(found):
        return set()
    return set(doubtful - meeting)


def _may_meet(calls: CallGraph, classes: Set[str]) -> set[str] | None:
    """All code that leads to a use of these classes. None if any code may hold an instance."""
    if not classes or not all(calls.users(classes).values()):
        return None
    seen, frontier = set(classes), list(classes)
    while frontier:
        files = [node_id for node_id in frontier if kind_of(node_id) == "file"]
        if any(calls.users(files).values()) or any(_needs_no_import(calls, f) for f in files):
            return None
        used = calls.users(node_id for node_id in frontier if kind_of(node_id) == "class")
        called = calls.into(node_id for node_id in frontier if kind_of(node_id) in CALLABLE_KINDS)
        sources = {step.source for steps in (*used.values(), *called.values()) for step in steps}
        frontier = list(sources - seen)
        seen |= sources
    return seen


def _needs_no_import(calls: CallGraph, file: str) -> bool:
    path = path_of(file)
    return path.rpartition("/")[2] in calls.reader.conventions_of(path).loaded_for_tests


@lru_cache(maxsize=20_000)
def _words(address: str) -> frozenset[str]:
    """The words of a file's name and a definition's, cut short so that endings do not matter."""
    words = _WORD.findall(address.rpartition("/")[2])
    return frozenset(word.lower().removesuffix("s")[:6] for word in words) - _EMPTY_WORDS
