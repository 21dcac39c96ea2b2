"""Where the graph cannot tell what a change reaches: it says so, and falls back on cruder means."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from repobrain.analysis.file_roles import is_program, is_unread
from repobrain.analysis.languages import language_of
from repobrain.ingest.differences import IMPORT
from repobrain.model.ids import SymbolId, kind_of, path_of
from repobrain.queries.files import text_in
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.file_readers import readers_of
from repobrain.queries.reach.loading import Loading
from repobrain.queries.reach.spellings import Place, Sought, Spellings, is_telling, sought_for
from repobrain.queries.reach.spread import Spread
from repobrain.queries.reader import Step
from repobrain.text.names import is_compound
from repobrain.text.wording import counted, listed

MOST_EXAMINED = 25
_MOST_MATCHES = 40  # a plain word that more code spells is no sign of a use
_NAMED = 3
_DECORATOR = re.compile(r"^\s*(?:@|#\[)([\w.:]+)", re.MULTILINE)
# These change how a function is called, and not who calls it.
_PLAIN_DECORATOR = re.compile(
    r"(?:.*\.)?(?:\w*(?:property|method|cache|contextmanager)|[sg]etter|deleter|overload|override"
    r"|final|wraps|deprecated|inline)",
    re.IGNORECASE,
)


class Fallback:
    """Carries a spread on where it is blind, along the places that spell a name."""

    def __init__(
        self, calls: CallGraph, loading: Loading, spread: Spread, spellings: Spellings
    ) -> None:
        self._calls, self._loading = calls, loading
        self._spread, self._spellings = spread, spellings
        self.blind_spots: list[str] = []
        self.places: list[Place] = []  # those of files' readers, and of names that were not asked

    def from_code(self, parts: Sequence[Sequence[str]], callers: Sequence[str]) -> None:
        """Each part is a target, or one edit of a change."""
        parts = [part for part in parts if not self._is_in_tests(part[0])]
        heads = [part[0] for part in parts if kind_of(part[0]) != "file"]
        near = (i for i in (*(i for part in parts for i in part), *callers) if self._is_reached(i))
        registered = dict(_registered(self._calls, [i for i in near if not self._is_in_tests(i)]))
        untested = self._untested(parts)
        unused = [i for i in heads if not _is_referred_to(self._calls, i)]
        blind = sorted({*untested, *unused, *registered})[:MOST_EXAMINED]
        spelled = {i for i in blind if self._follow_name(i, is_blind=True)}
        spelled |= {i for i in heads[:MOST_EXAMINED] if self._follow_name(i, is_blind=False)}
        spelled |= self._follow_aliases([i for part in parts for i in part])
        untested = self._worth_importers(untested, unused, spelled)
        before = len(self._spread.tests())
        self._spread.add_importers([*untested, *registered])
        self.blind_spots += list(dict.fromkeys(registered.values()))[:_NAMED]
        if untested and len(self._spread.tests()) > before:
            self.blind_spots.append(
                f"No chain of calls or uses leads from a test to {_some(untested)}, so the tests "
                "that import the file are listed."
            )

    def from_files(self, files: Sequence[str]) -> None:
        """To the code that reads these files, which no grammar does."""
        for file in files[:MOST_EXAMINED]:
            self.follow(self._readers(file))

    def follow(self, places: Iterable[Place]) -> bool:
        """Go on from each place's origin to its owner. False if none led anywhere."""
        followed = [
            place
            for place in places
            if self._spellings.role_of(place) in ("code", "data", "test")
            and not self._is_reached(place.owner)
        ]
        self.places += followed
        self._spread.add(
            Step(place.owner, "MAY_CALL", place.sought.origin, "text", place.line.number)
            for place in followed
        )
        self._spread.add_importers(
            place.owner for place in followed if self._is_reached(place.owner) and _loads(place)
        )
        # The code that reads such a file, as a test does its snapshot, depends on the name too.
        files = {place.owner for place in followed if is_unread(place.line.path)}
        reached = sorted(filter(self._is_reached, files))[:MOST_EXAMINED]
        readers = [place for file in reached for place in self._readers(file, is_listed=False)]
        self._spread.add(
            Step(place.owner, "MAY_CALL", place.sought.origin, "text", place.line.number)
            for place in readers
            if self._spellings.role_of(place) in ("code", "test")
        )
        return bool(followed)

    def _readers(self, file: str, *, is_listed: bool = True) -> list[Place]:
        places = readers_of(self._spellings, path_of(file))
        self.places += places if is_listed else []
        return [place for place in places if not _is_import(place)]

    def _follow_name(self, node_id: str, *, is_blind: bool) -> bool:
        """In all code for a blind definition or a field, and else where no grammar reads."""
        sought = sought_for(node_id)
        if len(sought.name) <= 2 or kind_of(node_id) == "route":
            return False
        places = [place for place in self._spellings.of(sought) if place.is_open]
        places = [place for place in places if not place.is_declaration and not _is_import(place)]
        is_rare = is_compound(sought.name)
        if len({place.owner for place in places}) > _MOST_MATCHES and not is_rare:
            places = [place for place in places if place.line.path == path_of(node_id)]
        if is_blind:
            return self.follow(places)
        if is_rare and kind_of(node_id) != "variable":
            places = [place for place in places if is_unread(place.line.path)]
        return is_rare and self.follow(places)

    def _follow_aliases(self, code: Sequence[str]) -> set[str]:
        """Routes by their names, as templates link to them."""
        routes = self._calls.reader.nodes(i for i in code if kind_of(i) == "route")
        spelled = set()
        for route in routes[:MOST_EXAMINED]:
            name = route["alias"].rpartition(":")[2]
            places = self._spellings.of(Sought(name, route["id"], is_key=True)) if name else []
            if self.follow(p for p in places if is_unread(p.line.path) and is_telling(p)):
                spelled.add(route["id"])
        return spelled

    def _untested(self, parts: Sequence[Sequence[str]]) -> list[str]:
        """The definitions from which no chain leads to a test."""
        credited = set(map(self._spread.origin, self._spread.tests()))
        doubtful = [part for part in parts if credited.isdisjoint(part)]

        def is_tested(at: int, part: Sequence[str]) -> bool:
            # Another part may have got the credit for a test that reaches both.
            is_examined = bool(credited) and at < MOST_EXAMINED
            return is_examined and Spread(self._calls, part, self._loading).meets_a_test()

        return [
            part[0]
            for at, part in enumerate(doubtful)
            if kind_of(part[0]) != "file" and not is_tested(at, part)
        ]

    def _worth_importers(
        self, untested: Sequence[str], unused: Collection[str], spelled: Collection[str]
    ) -> list[str]:
        """Those for which the tests that import their file are the best that can be offered."""
        members = self._calls.classes_of(untested)
        is_helped = not set(map(self._spread.origin, self._spread.tests())).isdisjoint(spelled)

        def is_dead(node_id: str) -> bool:
            """A plain function that nothing names or spells, which no test can run."""
            is_plain = kind_of(node_id) == "function" and node_id not in members
            return is_plain and node_id in unused and node_id not in spelled

        return [i for i in untested if not is_dead(i) and not (kind_of(i) == "route" and is_helped)]

    def _is_in_tests(self, node_id: str) -> bool:
        return node_id in self._calls.tests() or node_id in self._calls.test_helpers()

    def _is_reached(self, node_id: str) -> bool:
        return node_id in self._spread.costs


def _is_import(place: Place) -> bool:
    """A bare name outside any definition, which runs nothing."""
    is_outside = kind_of(place.owner) == "file" and bool(language_of(place.line.path))
    return is_outside and not re.search(r"""["'`]""", place.line.text)


def _loads(place: Place) -> bool:
    """Whether its line imports a submodule, which is a key that stands for a folder."""
    is_folder = place.sought.origin.rpartition("/")[2].removeprefix("file:") == place.line.word
    return is_folder and kind_of(place.owner) == "file" and bool(IMPORT.match(place.line.text))


def unread_files(paths: Sequence[str]) -> str:
    return (
        f"RepoBrain cannot analyse {listed(paths[:_NAMED], len(paths))}, so "
        f"{'it was' if len(paths) == 1 else 'they were'} followed by names alone."
    )


def loose_edits(paths: Sequence[str]) -> list[str]:
    """The blind spot of a change to these files, where it is outside any definition."""
    read = [path for path in paths if language_of(path)]
    names = listed(read[:_NAMED], len(read))
    spot = f"Code outside any definition changed in {names}, which may affect all that imports it."
    return [spot] if read else []


def unread_languages(calls: CallGraph) -> list[str]:
    """The blind spot of an answer about the whole project, if it has code that no grammar reads."""
    paths = (path for path in map(path_of, calls.files()) if is_program(path) and is_unread(path))
    found = Counter(path.rpartition(".")[2] for path in paths)
    ranked = sorted(found, key=lambda extension: (-found[extension], extension))
    kinds = [counted(found[extension], f".{extension} file") for extension in ranked[:_NAMED]]
    return [f"This leaves out {listed(kinds)}, which RepoBrain cannot analyse."] if found else []


def _is_referred_to(calls: CallGraph, node_id: str) -> bool:
    steps = (*calls.into([node_id])[node_id], *calls.users([node_id])[node_id])
    return any(step.how not in ("field", "hook", "import") for step in steps)


def _registered(calls: CallGraph, code: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The functions that only an unknown decorator or registration runs, each with a sentence."""
    functions = [node_id for node_id in code if kind_of(node_id) == "function"]
    called, used = calls.into(functions), calls.users(functions)
    ends = [
        node_id
        for node_id in functions
        if all(
            step.type == "MAY_CALL" and kind_of(step.source) == "file" for step in called[node_id]
        )
        and all(step.how == "import" for step in used[node_id])
    ]
    query = "RETURN n.id AS id, n.local AS name, n.first_line AS first, n.line AS line ORDER BY id"
    for row in calls.reader.around(ends[:MOST_EXAMINED], query):
        node_id, name = row["id"], row["name"]
        lines = text_in(calls.reader, path_of(node_id)).split("\n")[row["first"] - 1 : row["line"]]
        decorators = _DECORATOR.findall("\n".join(lines))
        if unknown := [each for each in decorators if not _PLAIN_DECORATOR.fullmatch(each)]:
            how = f"is decorated with @{unknown[0]}"
        elif steps := called[node_id]:
            how = f"is registered at {path_of(steps[0].source)}:{steps[0].line}"
        else:
            continue
        yield node_id, f"{name} {how}, and what runs it from there is not known."


def _some(ids: Sequence[str]) -> str:
    names = list(dict.fromkeys(symbol.key or symbol.path for symbol in map(SymbolId.parse, ids)))
    return listed(names[:_NAMED], len(names))
