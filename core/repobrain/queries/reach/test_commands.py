"""The commands that run a selection of tests."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from repobrain.model.errors import RepoBrainError
from repobrain.model.ids import path_of
from repobrain.model.results.testing import Command, shown
from repobrain.queries.files import bytes_of
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.loading import Loading
from repobrain.queries.reach.test_names import cases_of
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import derived
from repobrain.runners.commands import Commands, Manner
from repobrain.runners.detection import Runners
from repobrain.runners.tree import Tree
from repobrain.text.decoding import decode

_MOST_NAMED = 100  # tests in the commands of an answer whose lists are cut


@dataclass
class _Kept:
    """Finding the runners of a large suite takes longer than the rest of an `impact`."""

    tree: Tree | None = None


@derived
def _kept(reader: Reader, earlier: _Kept | None) -> _Kept:
    return earlier or _Kept()


def runners_of(reader: Reader, changed: Collection[str]) -> Runners:
    kept = _kept(reader)
    if kept.tree is None or not kept.tree.is_current():
        root = reader.checkout.root
        kept.tree = Tree(root, lambda path: decode(bytes_of(root, path)))
    return Runners(kept.tree, changed)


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
