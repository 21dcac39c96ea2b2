"""Every place that spells a name: which are edges, which mean something else, and the rest."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from repobrain.analysis.file_roles import is_inert, is_program
from repobrain.model.ids import SymbolId, path_of
from repobrain.model.results.questions import Folder, RuledOut, TextMatch, TextRole
from repobrain.queries.reach.calls import CallGraph, Span, is_resolved, owner_of
from repobrain.queries.reader import Step
from repobrain.queries.texts import Line, Texts
from repobrain.text.code_text import without_comments
from repobrain.text.names import is_compound

_MOST_FILES = 150  # a word that more files spell is counted by folder
GO_EMBED = "go:embed"  # a comment that is code
_FOLDER_DEPTH = 2
_MOST_KIN = 20  # levels of inheritance
_ROLES: tuple[TextRole, ...] = ("code", "data", "test", "comment", "prose", "generated")
_TEST_DATA = re.compile(r"(?:^|/)(?:tests?|spec|__tests__|__snapshots__|testdata|fixtures?)/")


class Sought(NamedTuple):
    """A name to look for."""

    name: str
    origin: str  # the id of the definition that has it, or of the file in which it is a key
    derived: bool = False  # also in the forms that conventions derive
    is_key: bool = False  # no definition has it, so that no spelling can be ruled out
    beside: str = ""  # a word, such as a column's table, without which a file does not count


class Place(NamedTuple):
    """A line that spells a sought name."""

    sought: Sought
    owner: str  # the id of the innermost definition around it, or of the file
    line: Line
    means: str = ""  # the id of the definition that it is known to mean
    is_declaration: bool = False

    @property
    def is_explained(self) -> bool:
        return self.means == self.sought.origin

    @property
    def is_open(self) -> bool:
        """Whether nothing tells what it means."""
        return not self.means


def sought_for(node_id: str) -> Sought:
    """The name by which other files speak of a definition or a file."""
    symbol = SymbolId.parse(node_id)
    if symbol.key:
        return Sought(symbol.name, node_id, derived=symbol.kind == "variable")
    return Sought(symbol.path.rpartition("/")[2], node_id, is_key=True)


class Spellings:
    """The places of the names that one answer has looked for."""

    def __init__(self, calls: CallGraph, texts: Texts, *, reads_all: bool = False) -> None:
        """With `reads_all`, no word is too common."""
        self.calls, self.texts, self._reads_all = calls, texts, reads_all
        self._places: dict[Sought, list[Place]] = {}
        self._spans: dict[str, list[Span]] = {}
        self._lines_of_code: dict[str, list[str]] = {}
        self.common: dict[Sought, frozenset[str]] = {}  # with their files, which were not opened

    def of(self, sought: Sought) -> list[Place]:
        if sought not in self._places:
            self._places[sought] = self._find(sought)
        return self._places[sought]

    def owner(self, path: str, line: int) -> str:
        return owner_of(path, line, self.spans([path])[path])

    def spans(self, paths: Collection[str]) -> Mapping[str, Sequence[Span]]:
        self._spans |= self.calls.spans(path for path in paths if path not in self._spans)
        return self._spans

    def _find(self, sought: Sought) -> list[Place]:
        paths = self.texts.may_spell(sought.name, derived=sought.derived)
        if sought.beside:
            paths &= self.texts.may_spell(sought.beside)
        if len(paths) > _MOST_FILES and not self._reads_all:
            self.common[sought] = paths
            paths &= {path_of(sought.origin)}
        lines = [
            line
            for path in sorted(paths)
            for line in self.texts.lines_in(path, sought.name, derived=sought.derived)
        ]
        spans = self.spans({line.path for line in lines})
        places = [_placed(sought, line, spans[line.path]) for line in lines]
        return places if sought.is_key else _Meanings(self.calls, sought).given_to(places)

    def role_of(self, place: Place) -> TextRole:
        path = place.line.path
        if self.texts.is_generated(path):
            return "generated"
        if is_inert(path):
            return "prose"
        if place.line.word == GO_EMBED:
            return "code"
        if is_program(path) and place.line.word not in self._code(path)[place.line.number - 1]:
            return "comment"
        in_tests = place.owner in self.calls.tests() or place.owner in self.calls.test_helpers()
        if in_tests or (not is_program(path) and _TEST_DATA.search(path)):
            return "test"
        return "code" if is_program(path) else "data"

    def _code(self, path: str) -> Sequence[str]:
        if path not in self._lines_of_code:
            self._lines_of_code[path] = without_comments(path, self.texts.text(path)).split("\n")
        return self._lines_of_code[path]

    def text_matches(self, places: Iterable[Place]) -> list[TextMatch]:
        """One for each definition or file and each spelling: code first, generated files last."""
        groups: defaultdict[tuple[str, str], list[Place]] = defaultdict(list)
        for place in places:
            groups[place.owner, place.line.word].append(place)
        nodes = {node["id"]: node for node in self.calls.reader.nodes(o for o, _ in groups)}
        found: list[TextMatch] = []
        for (owner, word), group in groups.items():
            lines = sorted({place.line.number for place in group})
            role = min(map(self.role_of, group), key=_ROLES.index)
            if owner in nodes:
                found.append(
                    {
                        **nodes[owner],
                        "line": lines[0],
                        "spelled_on": lines,
                        "word": word,
                        "role": role,
                    }
                )
        return sorted(found, key=lambda m: (_ROLES.index(m["role"]), m["path"], m["line"]))

    def by_folder(self, names: Collection[Sought]) -> list[Folder]:
        """Where those of the names are that too many files spell."""
        found: list[Folder] = []
        for sought in filter(self.common.__contains__, dict.fromkeys(names)):
            paths = self.common[sought]
            counts = Counter("/".join(p.split("/")[:-1][:_FOLDER_DEPTH]) or "." for p in paths)
            ranked = sorted(counts, key=lambda folder: (-counts[folder], folder))
            found += ({"word": sought.name, "folder": f, "files": counts[f]} for f in ranked)
        return found


def ruled_out(places: Iterable[Place]) -> list[RuledOut]:
    others = (place for place in places if place.means and not place.is_explained)
    return [
        {
            "path": place.line.path,
            "line": place.line.number,
            "means": SymbolId.parse(place.means).address,
        }
        for place in others
    ]


def is_telling(place: Place) -> bool:
    """Whether it is likely a use: a rare name anywhere, and a plain word as a member or a key."""
    word = re.escape(place.line.word)
    as_member_or_key = rf"""(?:\.|->|::){word}\b|["'`:]{word}\b"""
    return is_compound(place.line.word) or bool(re.search(as_member_or_key, place.line.text))


def _placed(sought: Sought, line: Line, spans: Sequence[Span]) -> Place:
    for span in spans:
        if span.line == line.number and SymbolId.parse(span.id).name == line.word:
            return Place(sought, span.id, line, is_declaration=True)
    return Place(sought, owner_of(line.path, line.number, spans), line)


class _Meanings:
    """What the graph knows of the spellings of one definition's name."""

    def __init__(self, calls: CallGraph, sought: Sought) -> None:
        self._sought = sought
        ours = SymbolId.parse(sought.origin)
        namesakes = {sought.origin, *calls.named([sought.name])}
        self._same = {i for i in namesakes if _is_same_definition(SymbolId.parse(i), ours)}
        # An override is no other thing, though it is another definition.
        self._others = namesakes - self._same - _overrides(calls, sought.origin, namesakes)
        self._steps: defaultdict[str, list[Step]] = defaultdict(list)
        known = sorted(self._same | self._others)
        for steps in (*calls.into(known).values(), *calls.users(known).values()):
            for step in filter(is_resolved, steps):
                self._steps[step.source].append(step)
        self._possible = {
            step.source
            for steps in (*calls.into(self._same).values(), *calls.users(self._same).values())
            for step in steps
        }

    def given_to(self, places: Sequence[Place]) -> list[Place]:
        by_owner: defaultdict[str, list[Place]] = defaultdict(list)
        for place in places:
            by_owner[place.owner].append(place)
        return [
            place._replace(means=self._meaning(place, by_owner[place.owner])) for place in places
        ]

    def _meaning(self, place: Place, beside: Sequence[Place]) -> str:
        """An edge holds only its first line, so the others go by that line's receiver."""
        if place.line.word != self._sought.name:
            return ""
        if place.owner in self._same:
            return self._sought.origin
        if place.is_declaration:
            return place.owner if place.owner in self._others else ""
        steps, receivers = self._steps[place.owner], _receivers(place.line)
        if any(step.target in self._same for step in steps):
            return self._sought.origin
        lines = {other.line.number: other.line for other in beside}
        for step in steps if place.owner not in self._possible else ():
            if step.line in lines and len(receivers) == 1:
                is_alike = receivers == _receivers(lines[step.line])
                if is_alike and (step.line == place.line.number or receivers != {"'"}):
                    return step.target
        return ""


def _receivers(line: Line) -> set[str]:
    """What stands before each spelling on a line: `feed.`, a quote, or nothing."""
    before = (
        rf"""((?:[\w$@.()\[\]]{{0,80}}(?:\.|->|::))|["'`])?(?<!\w){re.escape(line.word)}(?!\w)"""
    )
    found = re.findall(before, line.text[:2000])
    return {"'" if each in ('"', "`") else each.rpartition("(")[2] for each in found}


def _is_same_definition(one: SymbolId, other: SymbolId) -> bool:
    """A getter and its setter are one, and so are overloads."""
    return one.path == other.path and one.key.partition("~")[0] == other.key.partition("~")[0]


def _overrides(calls: CallGraph, member: str, namesakes: Collection[str]) -> set[str]:
    """The namesakes in the classes above and below a member's."""
    classes = calls.classes_of([member, *namesakes]) if len(namesakes) > 1 else {}
    if member not in classes:
        return set()
    below, above = heirs_of(calls, [classes[member]]), {classes[member]}
    level = set(above)
    for _ in range(_MOST_KIN):
        steps = (step for steps in calls.steps_from(level).values() for step in steps)
        level = {step.target for step in steps if step.type == "INHERITS"} - above
        above |= level
    return {each for each, cls in classes.items() if cls in below or cls in above}


def heirs_of(calls: CallGraph, classes: Iterable[str]) -> set[str]:
    """All that inherit from or implement these, at any remove."""
    found, level = set[str](), set(classes)
    while level:
        steps = (step for steps in calls.users(level).values() for step in steps)
        level = {step.source for step in steps if step.type == "INHERITS"} - found
        found |= level
    return found
