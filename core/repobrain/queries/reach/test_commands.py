"""The commands that run a selection of tests."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

from repobrain.model.errors import RepoBrainError
from repobrain.model.ids import path_of
from repobrain.model.results.testing import Command, shown
from repobrain.queries.files import text_in
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.loading import Loading
from repobrain.queries.reach.test_names import cases_of
from repobrain.queries.reader import Reader
from repobrain.runners.commands import Commands, Manner
from repobrain.runners.detection import Runners
from repobrain.runners.tree import Tree

_MOST_NAMED = 100  # tests in the commands of an answer whose lists are cut


def runners_of(reader: Reader, changed: Collection[str]) -> Runners:
    return Runners(Tree(reader.checkout.root, partial(text_in, reader)), changed)


def commands_for(
    calls: CallGraph, code: Sequence[str], tests: Sequence[str], first: int, limit: int
) -> list[Command]:
    """They always run all of the tests. Where these are too many to name, they run more."""
    reader = calls.reader
    if not tests:
        return []
    try:
        runners = runners_of(reader, set(map(path_of, code)))
    except RepoBrainError as error:
        reader.blind_spots.append(f"No command is given for the tests. {error.cause}")
        return []
    commands = Commands(runners, Loading(calls).tests_by_path, Manner())
    if limit and len(tests) > _MOST_NAMED:
        commands.add(cases_of(calls, tests[:first]), "first")
        for path in dict.fromkeys(map(path_of, tests)):
            if runner := commands.runner_of(path):
                commands.add_suite(runner)
    else:
        commands.add(cases_of(calls, tests), "rest")
    return [shown(command) for command in commands.planned]
