"""How a change spreads: backwards along calls and uses, and to whatever loads a file.

Each guessed edge adds doubt to a chain, and a chain ends where it has gathered too much.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Final

from repobrain.model.ids import file_id, kind_of, path_of
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.loading import Loading
from repobrain.queries.reach.registries import Registries
from repobrain.queries.reach.unseen_calls import from_inherited_tests, from_makers, is_incidental
from repobrain.queries.reader import Step

# Longer runs of guesses seldom happen, and in a large project they lead from any test to any code.
MOST_DOUBT: Final = 13
MOST_DOUBT_TOLD: Final = 7  # of a chain that is itself given as an answer
_USUAL_DOUBT: Final = 3
# Whoever passes a function in has a surer edge to it than the shared code that calls it.
_CALL_DOUBT: Final = {
    **dict.fromkeys(("fixture", "callback", "request", "signal", "task"), 1),
    "value": 2,
    **dict.fromkeys(("name", "unseen", "text"), 5),
    "argument": 7,
}
_USE_DOUBT: Final = {
    "holds": 1,
    "string": 1,
    "name": 2,
    "type": 3,
    "field": 3,
    "hook": 3,
    "write": 3,
}
_INCIDENTAL_DOUBT: Final = 7
_COMMON_NAME: Final = 20  # callers; guesses by such a name are mostly of other classes' methods
# Where one of these leads to a function, it is known who runs it, and vaguer edges are left out.
_EXPLAINED: Final = frozenset({"handler", "injected", "signal", "task"})
# So that a test which only imports the code comes after those that run it.
_LOADING_DOUBT: Final = 6
_MOST_LOADING_COST: Final = 6  # further from a file's own code, a call on import is seldom made

_Place = tuple[int, int]  # a chain's doubt and its length


def doubt_of(step: Step) -> int:
    if step.type == "MAY_CALL":
        return _CALL_DOUBT.get(step.how, _USUAL_DOUBT)
    return _USE_DOUBT.get(step.how, 0) if step.type == "USES" else 0


def _followed(calls: Sequence[Step], uses: Sequence[Step]) -> Sequence[Step]:
    """Without an import, which runs nothing of it, and without what a surer edge explains."""
    if not uses and not any(step.source.startswith("file:") for step in calls):
        return calls
    is_called = any(not step.source.startswith("file:") for step in calls)
    steps = [*calls, *uses]
    hows = {step.how for step in steps}
    is_explained = not hows.isdisjoint(_EXPLAINED)
    followed = []
    for step in steps:
        if step.type == "MAY_CALL" and step.source.startswith("file:"):
            # To decorate or register a function is seldom to run it.
            is_vague = is_called or (step.how == "value" and "holds" in hows)
        else:
            is_vague = step.how == "import" or (step.how == "hook" and is_explained)
        if not is_vague:
            followed.append(step)
    return followed


class Spread:
    """All that a change to some code reaches, each by its surest chain."""

    def __init__(
        self,
        calls: CallGraph,
        code: Iterable[str],
        loading: Loading,
        redeclared: Collection[str] = (),
        behind: Mapping[str, Sequence[Step]] = MappingProxyType({}),
    ) -> None:
        """As in `Start`."""
        self._behind = behind
        self._redeclared, self._conventions_of = redeclared, calls.reader.conventions_of
        self._calls, self._loading, self._registries = calls, loading, Registries(calls)
        self._tests, self._test_helpers = calls.tests(), calls.test_helpers()
        self._steps: dict[str, Step | None] = {}  # each node's first step; None at the start
        self._origins: dict[str, str] = {}
        self._tests_reached: list[str] = []
        self._loaded: set[str] = set()
        self._waiting: defaultdict[_Place, dict[str, Step | None]] = defaultdict(dict)
        for node_id in sorted(code):
            chain = behind.get(node_id, ())
            self._waiting[sum(map(doubt_of, chain)), len(chain)][node_id] = None
        self.costs: dict[str, int] = {}
        self.doubts: dict[str, int] = {}
        self.through_dispatch: set[str] = set()
        self.has_fallen_back = False  # on the tests that import a file

    def run(self) -> Spread:
        while self._waiting:
            self._advance()
        return self

    def meets_a_test(self) -> bool:
        """It goes no further than it must to tell."""
        while self._waiting:
            if not self._tests.isdisjoint(self._advance()):
                return True
        return False

    def tests(self) -> list[str]:
        return list(self._tests_reached)

    def chain(self, node_id: str) -> list[Step]:
        chain = []
        while step := self._steps[node_id]:
            chain.append(step)
            node_id = step.target
        return [*chain, *self._behind.get(node_id, ())]

    def origin(self, node_id: str) -> str:
        """The changed code at which a node's chain ends."""
        return self._origins[node_id]

    def add(self, steps: Iterable[Step]) -> None:
        """Go on along edges that the graph lacks, into nodes that have been reached."""
        for step in steps:
            self._offer(step, self._place(step.target), doubt_of(step))
        self.run()

    def add_importers(self, ids: Iterable[str]) -> None:
        """Go on to whatever loads the files of these nodes, which have been reached."""
        for node_id in ids:
            self.has_fallen_back = True
            file = file_id(path_of(node_id))
            if file not in self._steps:
                self._reach(file, Step(file, "DEFINES", node_id), self._place(node_id))
            self._load([file], (MOST_DOUBT - _LOADING_DOUBT, 0))
        self.run()

    def is_dispatch(self, step: Step) -> bool:
        """Whether a call reaches this method only where the object is of its class."""
        if step.how != "name" or step.type != "MAY_CALL":
            return step.how == "override"
        return len(self._calls.into([step.target])[step.target]) > _COMMON_NAME

    def _place(self, node_id: str) -> _Place:
        return self.doubts[node_id], self.costs[node_id] - self.doubts[node_id]

    def _reach(self, node_id: str, step: Step | None, place: _Place) -> None:
        self._steps[node_id] = step
        self.doubts[node_id], self.costs[node_id] = place[0], place[0] + place[1]
        if node_id in self._tests:
            self._tests_reached.append(node_id)
        if step is None:
            onward = self._behind.get(node_id)
            self._origins[node_id] = onward[-1].target if onward else node_id
            return
        self._origins[node_id] = self._origins[step.target]
        if step.target in self.through_dispatch or self.is_dispatch(step):
            self.through_dispatch.add(node_id)

    def _offer(self, step: Step, place: _Place, doubt: int) -> None:
        if step.source not in self._steps and place[0] + doubt <= MOST_DOUBT:
            self._waiting[place[0] + doubt, place[1] + 1].setdefault(step.source, step)

    def _advance(self) -> list[str]:
        """Take the surest level that waits, and return its nodes."""
        place = min(self._waiting)
        level = {n: s for n, s in self._waiting.pop(place).items() if n not in self._steps}
        for node_id, step in level.items():
            self._reach(node_id, step, place)
        inner = [node_id for node_id in level if not node_id.startswith("file:")]
        called, used = self._calls.into(inner), self._calls.users(inner)
        others = {node_id: called[node_id] for node_id in inner if node_id not in self._tests}
        unseen = from_makers(self._calls, others)
        for step in from_inherited_tests(self._calls, self._loading, others):
            self._offer(step, place, doubt_of(step))
        loading = [node_id for node_id, step in level.items() if not step and node_id not in called]
        for node_id in inner:
            steps, uses = called[node_id], used[node_id]
            if node_id in unseen:
                steps = [*steps, *unseen[node_id]]
            for step in _followed(steps, self._registries.by_key(uses) if uses else uses):
                source = step.source
                if not source.startswith("file:"):
                    is_indirect = step.how in ("hook", "unseen")
                    if is_indirect and is_incidental(node_id, self._conventions_of):
                        self._offer_incidental(step, place)
                    elif source not in self._steps:
                        self._offer(step, place, doubt_of(step))
                elif (
                    source not in self._loaded
                    and self._runs_on_import(step, place)
                    and not self._spares_its_file(step, steps, uses)
                ):
                    if source not in self._steps:
                        self._reach(source, step, (place[0] + doubt_of(step), place[1] + 1))
                    loading.append(source)
            if not node_id.startswith("function:"):
                for step in self._implied(node_id, level[node_id]):
                    self._offer(step, place, _USUAL_DOUBT)
        self._load(loading, place)
        return list(level)

    def _offer_incidental(self, step: Step, place: _Place) -> None:
        """Of all that makes its object, only the tests that do so themselves are likely to look."""
        self._offer(step, place, _INCIDENTAL_DOUBT)
        if place != (0, 0):
            return
        makers = [step]
        if step.how == "hook":
            makers = [s for s in self._calls.users([step.source])[step.source] if s.how == "class"]
        for maker in makers:
            if maker.source in self._tests:
                direct = Step(maker.source, "MAY_CALL", step.target, "unseen", maker.line)
                self._offer(direct, place, doubt_of(direct))

    def _spares_its_file(self, step: Step, calls: Sequence[Step], uses: Sequence[Step]) -> bool:
        """Whether code outside any function mentions it, and loading the file does not run it."""
        if step.source in self._test_helpers or step.target in self._redeclared:
            return False
        if step.type == "USES":  # as in a list of exports
            is_called = any(not call.source.startswith("file:") for call in calls)
            is_own = path_of(step.source) == path_of(step.target)
            return is_called and is_own and step.how == "read"
        is_lazy = self._conventions_of(path_of(step.source)).initialises_lazily
        return is_lazy and any(use.how == "holds" and use.line == step.line for use in uses)

    def _runs_on_import(self, step: Step, place: _Place) -> bool:
        """Whether a file's own code is near enough to the change for its loading to go wrong."""
        doubt, length = place
        if step.source in self._test_helpers and not self._loading.is_shared(step.source):
            return doubt + doubt_of(step) <= MOST_DOUBT - _LOADING_DOUBT
        if step.type == "CALLS":
            return doubt + length < _MOST_LOADING_COST and doubt < _USUAL_DOUBT
        return doubt == 0 and length < _USUAL_DOUBT

    def _implied(self, node_id: str, step: Step | None) -> Iterator[Step]:
        """The tests that a class holds, and all tests for a setting of theirs."""
        kind = kind_of(node_id)
        if kind == "class" and not (step and step.how in ("hook", "field")):
            tests = self._loading.tests_in(node_id)
        elif kind == "variable" and not step:
            tests = self._loading.tests_set_up_by(path_of(node_id))
        else:
            return
        yield from (Step(test, "MAY_CALL", node_id, "module") for test in tests)

    def _load(self, files: Iterable[str], place: _Place) -> None:
        """These files may fail to load, and with them all that load them."""
        level = [file for file in dict.fromkeys(files) if file not in self._loaded]
        failing = [f for f in level if not (step := self._steps[f]) or step.how == "module"]
        for step in self._loading.definitions_in(failing if place == (0, 0) else ()):
            self._offer(step, place, _USUAL_DOUBT)
        doubt, length = min(place[0], MOST_DOUBT - _LOADING_DOUBT), place[1] + 1
        while level:
            self._loaded.update(level)
            for file in level:
                for test in self._loading.tests_in(file):
                    if test not in self._steps:
                        step = Step(test, "MAY_CALL", file, "module")
                        self._offer(step, (doubt, length), _LOADING_DOUBT)
            steps = {s.source: s for s in self._loading.loaders(level)[::-1]}
            level, length = sorted(steps.keys() - self._loaded), length + 1
            for file in level:
                if file not in self._steps:
                    self._reach(file, steps[file], (doubt, length))
