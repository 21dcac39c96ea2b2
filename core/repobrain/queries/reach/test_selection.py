"""Which tests a change may fail, the likeliest first.

A test ranks by the doubt and the length of its surest chain. It moves up if it makes the code's
class, is named after the code, spells a name on the changed lines, or was changed with the code.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from functools import lru_cache
from math import log2, sqrt
from typing import Final, NamedTuple

from repobrain.model.ids import SymbolId, file_id, kind_of, path_of
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.loading import Loading
from repobrain.queries.reach.spread import MOST_DOUBT, Spread
from repobrain.queries.reach.unseen_calls import from_inherited_tests

_MOST_NEAR: Final = 1000  # code that so many functions reach without an override is not one class's
_DOUBT_MARGIN: Final = 6
# Two programs' guesses add up, and lead from nearly every test to any of a library's code.
_OUTSIDE_MARGIN: Final = 2
_MOST_FROM_OUTSIDE: Final = 100  # tests, the likeliest, that are listed beyond that margin
_SHORT_LIST: Final = 30  # tests, which cost too little to leave any out
_DIRECT_BONUS: Final = 12
_MAKER_BONUS: Final = 8
_MAKER_STEPS: Final = 3  # a test, its fixture, and that one's helper
_MOST_WORD_BONUS: Final = 6
_CHANGED_WITH_BONUS: Final = 8
_SPELLING_BONUS: Final = 20
_MOST_READ: Final = 200  # tests, the likeliest, whose text is compared with the edit
_FIRST_MARGIN: Final = 6
_MOST_FIRST: Final = 8
_WORD: Final = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_EMPTY_WORDS: Final = frozenset({"test", "init", "get", "set", "defaul"})
_NO_WORDS: Final = frozenset[str]()
_MERE_MENTIONS: Final = ("import", "type")


class Selection(NamedTuple):
    tests: list[str]
    first: int  # how many of them stand out
    remote: int  # how many others were left out for the doubt in their chains


class Hints(NamedTuple):
    """What speaks for or against a test, beside its chain."""

    changed_with: Mapping[str, float]  # by path, the share of the code's commits that a file was in
    spelling: Sequence[Set[str]]  # for each rare name on the changed lines, the tests that spell it
    by_words: Callable[[Sequence[str]], Mapping[str, float]]  # how far the edit's words move these
    is_unrelated: Callable[[str], bool]  # it belongs to another application


def select_tests(
    calls: CallGraph, code: Collection[str], spread: Spread, hints: Hints, is_from_outside: bool
) -> Selection:
    """`is_from_outside`: the change is in another repository."""
    foreign = _foreign_to_overrides(calls, code, spread)
    remote = _remote(spread, _DOUBT_MARGIN) | _mere_importers(calls, spread)
    excluded = foreign | remote
    selected = [test for test in spread.tests() if test not in excluded]
    selected = [test for test in selected if not hints.is_unrelated(test)]
    origins = {test: spread.origin(test) for test in selected}
    shared = {test: _words_among(_words(origins[test]), test) for test in selected}
    spelling = Counter(word for words in shared.values() for word in words)
    suite = len(calls.tests())
    # A word that most tests spell tells nothing.
    weight = {word: min(log2(2 * suite / n), _MOST_WORD_BONUS) for word, n in spelling.items()}
    makers = _makers(calls, set(calls.classes_of(set(origins.values())).values()))
    by_spelling = {
        test: _SPELLING_BONUS / sqrt(len(tests))
        for tests in sorted(hints.spelling, key=len, reverse=True)
        for test in tests
    }

    def rank(test: str) -> float:
        cost = spread.costs[test]
        bonus = sum(weight[word] for word in shared[test])
        bonus += _CHANGED_WITH_BONUS * hints.changed_with.get(path_of(test), 0)
        bonus += by_spelling.get(test, 0)
        bonus += _MAKER_BONUS if test in makers else 0
        return cost - bonus - (_DIRECT_BONUS if cost <= 1 else 0)

    ranks = {test: rank(test) for test in selected}
    selected.sort(key=ranks.__getitem__)
    for test, bonus in hints.by_words(selected[:_MOST_READ]).items():
        ranks[test] -= bonus
    selected.sort(key=ranks.__getitem__)
    if is_from_outside:
        remote |= _remote(spread, _OUTSIDE_MARGIN).intersection(selected[_MOST_FROM_OUTSIDE:])
        selected = [test for test in selected if test not in remote]
    leading = (ranks[t] <= ranks[selected[0]] + _FIRST_MARGIN for t in selected[:_MOST_FIRST])
    guessed = {test for test in foreign if any(s.how == "name" for s in spread.chain(test))}
    return Selection(selected, sum(leading), len(remote - foreign | guessed))


def _remote(spread: Spread, margin: int) -> set[str]:
    """The tests whose chains are far more doubtful than the surest one to the same code."""
    tests, surest = spread.tests(), dict[str, int]()
    if spread.has_fallen_back or len(tests) <= _SHORT_LIST:
        return set()
    for test in tests:
        origin, doubt = spread.origin(test), spread.doubts[test]
        surest[origin] = min(doubt, surest.get(origin, doubt))
    remote = {t for t in tests if spread.doubts[t] > surest[spread.origin(t)] + margin}
    return remote - _named_after_the_code(remote, spread)


def _named_after_the_code(tests: Set[str], spread: Spread) -> set[str]:
    """Those in the file of tests for the code's file, or with a rare word of that file's name."""
    found: set[str] = set()
    sharing: defaultdict[str, list[str]] = defaultdict(list)
    for test in tests:
        file = _words_of_file(spread.origin(test))
        shared = _words_among(file, test)
        if shared and file == _words_of_file(test) - {"spec"}:
            found.add(test)
        for word in shared:
            sharing[word].append(test)
    return found.union(*(group for group in sharing.values() if len(group) <= _SHORT_LIST))


def _mere_importers(calls: CallGraph, spread: Spread) -> set[str]:
    """The tests that only load a member's file, where another makes its class and spells it."""
    tests = spread.tests()
    if not spread.has_fallen_back or len(tests) <= _SHORT_LIST:
        return set()
    spelling = [test for test in tests if [s.how for s in spread.chain(test)] == ["text"]]
    classes = calls.classes_of(set(map(spread.origin, spelling)))
    found = {
        member
        for member, cls in classes.items()
        if kind_of(member) == "function"
        and any(spread.origin(t) == member for t in _makers(calls, {cls}).intersection(spelling))
    }
    makers = _makers(calls, {classes[member] for member in found})
    return {
        test
        for test in tests
        if spread.origin(test) in found and spread.doubts[test] == MOST_DOUBT and test not in makers
    }


def _makers(calls: CallGraph, classes: Set[str]) -> set[str]:
    """The test code that makes one of these classes, by itself or through other test code."""
    in_tests = calls.tests() | calls.test_helpers()
    found: set[str] = set()
    level = set(classes)
    for _ in range(_MAKER_STEPS):
        level = (_leading_to(calls, level) & in_tests) - found
        found |= level
    inherited = from_inherited_tests(calls, Loading(calls), calls.into(found))
    return found.union(step.source for step in inherited)


def _leading_to(calls: CallGraph, ids: Collection[str]) -> set[str]:
    """What calls or uses these, and does not merely import them or name them as types."""
    groups = (*calls.into(ids).values(), *calls.users(ids).values())
    return {step.source for steps in groups for step in steps if step.how not in _MERE_MENTIONS}


def _foreign_to_overrides(calls: CallGraph, code: Collection[str], spread: Spread) -> set[str]:
    """The tests that reach the code only as a method of a class that they never meet."""
    tests = calls.tests()
    if tests.isdisjoint(spread.through_dispatch):
        return set()
    near, frontier = set(code), set(code)
    while frontier and len(near) - len(near & tests) <= _MOST_NEAR:
        read = calls.users(node_id for node_id in frontier if kind_of(node_id) == "variable")
        steps = (
            step for steps in (*calls.into(frontier).values(), *read.values()) for step in steps
        )
        frontier = {s.source for s in steps if s.how != "import" and not spread.is_dispatch(s)}
        frontier -= near
        near |= frontier
    doubtful = (tests & spread.through_dispatch) - near
    if frontier or not doubtful:
        return set()
    overriding = {
        method
        for method, steps in calls.into(near).items()
        if any(spread.is_dispatch(step) and step.source not in near for step in steps)
    }
    classes = calls.classes_of(overriding)
    meeting = _may_meet(calls, set(classes.values())) if overriding <= classes.keys() else None
    if meeting is not None:
        meeting |= {test for test in doubtful if file_id(path_of(test)) in meeting}
    # If no test is seen to meet them, they are made in a way that the graph lacks.
    if meeting is None or meeting.isdisjoint(spread.tests()):
        return set()
    return set(doubtful - meeting)


def _may_meet(calls: CallGraph, classes: Set[str]) -> set[str] | None:
    """All code that leads to a use of these classes. None if any code may hold an instance."""
    if not classes or not all(_leading_to(calls, [cls]) for cls in classes):
        return None
    seen, frontier, loading = set(classes), set(classes), Loading(calls)
    while frontier:
        files = [node_id for node_id in frontier if kind_of(node_id) == "file"]
        if any(calls.users(files).values()) or any(_needs_no_import(calls, f) for f in files):
            return None
        inherited = from_inherited_tests(calls, loading, calls.into(frontier))
        frontier = _leading_to(calls, frontier).union(step.source for step in inherited) - seen
        seen |= frontier
    return seen


def _needs_no_import(calls: CallGraph, file: str) -> bool:
    path = path_of(file)
    return path.rpartition("/")[2] in calls.reader.conventions_of(path).loaded_for_tests


def _words_among(words: frozenset[str], test: str) -> frozenset[str]:
    """Most tests have none of them, which a search tells without splitting the name."""
    spelled = test.lower()
    return words & _words(test) if any(word in spelled for word in words) else _NO_WORDS


@lru_cache(maxsize=1000)
def _words_of_file(node_id: str) -> frozenset[str]:
    return _words(file_id(path_of(node_id)))


@lru_cache(maxsize=50_000)
def _words(node_id: str) -> frozenset[str]:
    """The words of a file's name and a definition's, cut short so that endings do not matter."""
    _, path, key = SymbolId.parse(node_id)
    words = _WORD.findall(f"{path.rpartition('/')[2].rpartition('.')[0]} {key}")
    return frozenset(word.lower().removesuffix("s")[:6] for word in words) - _EMPTY_WORDS
