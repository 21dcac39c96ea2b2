"""Which tests may run some code, the likeliest first."""

from __future__ import annotations

from collections.abc import Callable, Collection

from repobrain.queries.calls import CallGraph, chain_from, is_resolved, walk_callers
from repobrain.queries.reader import Step


def select_tests(
    calls: CallGraph, code: Collection[str]
) -> tuple[list[str], Callable[[str], list[Step]]]:
    """The tests' ids in order, and a way to get the chain from each to the code.

    `code` holds ids of functions, classes and files. A test among them has an empty chain.
    """
    tests = calls.tests()
    resolved = walk_callers(calls, code, None, is_resolved)
    possible = walk_callers(calls, code, None, lambda step: True)
    ranked = [test for test in {**resolved, **possible} if test in tests]
    return ranked, lambda test: chain_from(resolved if test in resolved else possible, test)
