"""Calls that no edge shows: a library's of a method, and a test runner's of a subclass's set-up."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from repobrain.model.code import Conventions
from repobrain.model.ids import SymbolId, kind_of, path_of
from repobrain.model.kinds import CALLABLE_KINDS
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.loading import Loading
from repobrain.queries.reader import Step


def from_makers(calls: CallGraph, called: Mapping[str, Sequence[Step]]) -> dict[str, list[Step]]:
    """Calls of such a method from where its object is made, as that may end up anywhere."""
    conventions_of = calls.reader.conventions_of
    methods = (i for i, steps in called.items() if is_called_unseen(i, bool(steps), conventions_of))
    classes = calls.classes_of(methods)
    users = calls.users(classes.values())
    return {
        method: [
            Step(step.source, "MAY_CALL", method, "unseen", step.line)
            for step in users[cls]
            if step.how == "class" and kind_of(step.source) in CALLABLE_KINDS
        ]
        for method, cls in classes.items()
    }


@lru_cache(maxsize=100_000)
def is_called_unseen(
    node_id: str, is_called: bool, conventions_of: Callable[[str], Conventions]
) -> bool:
    symbol = SymbolId.parse(node_id)
    conventions = conventions_of(symbol.path)
    if symbol.kind != "function" or symbol.name in conventions.constructors:
        return False
    if conventions.called_unseen and re.fullmatch(conventions.called_unseen, symbol.name):
        # Without types, the calls that are seen are a small part of those that are made.
        return not is_called or not conventions.declares_types
    return not is_called and conventions.is_special(symbol.name)


@lru_cache(maxsize=100_000)
def is_incidental(node_id: str, conventions_of: Callable[[str], Conventions]) -> bool:
    """Whether it is a method such as `toString`, which any message may call and few tests check."""
    symbol = SymbolId.parse(node_id)
    return symbol.name in conventions_of(symbol.path).incidental


def from_inherited_tests(
    calls: CallGraph, loading: Loading, called: Mapping[str, Sequence[Step]]
) -> Iterator[Step]:
    """A class's set-up also runs before each test that it inherits."""
    helpers, conventions_of = calls.test_helpers(), calls.reader.conventions_of
    set_ups = [
        node_id
        for node_id, steps in called.items()
        if node_id in helpers
        and (not steps or any(step.how == "fixture" for step in steps))
        and kind_of(node_id) == "function"
        and conventions_of(path_of(node_id)).inherits_tests
    ]
    classes = calls.classes_of(set_ups)
    ancestors = calls.ancestors(classes.values())
    for set_up, cls in classes.items():
        for base in ancestors[cls]:
            yield from (
                Step(test, "MAY_CALL", set_up, "fixture") for test in loading.tests_in(base)
            )
