"""A repository's Python files as units for `rounds`.

A file's first unit declares its imports, bases and overrides. Each of the others runs one scope.
"""

from __future__ import annotations

import marshal
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from sys import intern
from typing import Final

from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.inference.attributes import name_key
from repobrain.analysis.languages.python.inference.class_index import ClassIndex
from repobrain.analysis.languages.python.inference.index import node_id
from repobrain.analysis.languages.python.inference.interpreter import Interpreter
from repobrain.analysis.languages.python.inference.mentions import declared, mentioned
from repobrain.analysis.languages.python.inference.modules import PythonModules
from repobrain.analysis.languages.python.values import NOTHING, Values
from repobrain.analysis.ledger import Row
from repobrain.analysis.rounds import Key, Write
from repobrain.model.ids import file_id

ROUNDS: Final = 13

_MOST_RIVALS: Final = 3


def _rounds(*numbers: int) -> int:
    return sum(1 << number for number in {*numbers, ROUNDS - 1})


# Tests are most of a large repository, and little depends on them, so they wait for the rest.
_DECLARATIONS: Final = _rounds(0)
_TOP_LEVEL: Final = _rounds(*range(1, ROUNDS))
_FUNCTIONS: Final = _rounds(*range(2, ROUNDS))
_TEST_SUPPORT: Final = _rounds(4, 5, 6, 7, 10, 11)
_TESTS: Final = _rounds(8)


def _is_settings(path: str) -> bool:
    """Whether a file of the tests may hold the settings that the code under test reads."""
    return "settings" in path


def scopes_in(facts: bytes | None) -> dict[str, ir.LoweredScope]:
    return ir.unpack(facts).scopes if facts else {}


class PythonProgram:
    rounds = ROUNDS

    def __init__(self, modules: PythonModules, source: Callable[[str], bytes | None]) -> None:
        self._source = source
        self._files: dict[str, ir.LoweredFile] = {}
        self._used: dict[str, set[int]] = defaultdict(set)
        self.index = ClassIndex(modules, self.scopes)
        self.is_last_round: Callable[[], bool] = lambda: False

    def _file(self, path: str) -> ir.LoweredFile:
        if path not in self._files:
            facts = self._source(path)
            self._files[path] = ir.unpack(facts) if facts else ir.LoweredFile({}, [], [], [], b"")
        return self._files[path]

    def scopes(self, path: str) -> dict[str, ir.LoweredScope]:
        return self._file(path).scopes

    def release(self) -> None:
        """Free the memory that only running needs."""
        self._files.clear()
        self.index.forget_answers()

    def take_dependencies(self, path: str) -> list[int]:
        return self.index.dependencies_of(self._used.pop(path, set()))

    def schedules(self, path: str) -> Sequence[int]:
        scopes = self.scopes(path).values()
        if self.scopes(path)[""].flags & ir.IN_TESTS:
            return [
                _DECLARATIONS,
                *(_TESTS if s.flags & ir.TEST else _TEST_SUPPORT for s in scopes),
            ]
        return [
            _DECLARATIONS,
            *(_FUNCTIONS if s.kind == ir.FUNCTION else _TOP_LEVEL for s in scopes),
        ]

    def run(
        self, path: str, unit: int, read: Callable[[Key], Values]
    ) -> tuple[set[Write], list[Row]]:
        self.index.work_on(self._used[path])
        if unit == 0:
            return self._declare(path)
        body = ir.Body._make(marshal.loads(self._file(path).bodies[unit - 1]))
        run = Interpreter(self.index, intern(f"{path}::{body.key}"), read)
        run.line, run.is_heard = body.line, not self.is_last_round()
        if run.scope.kind == ir.FUNCTION:
            self._enter(run, body)
        for run.line, statement in body.statements:
            if body.defines:
                run.user = node_id(path, body.defines[run.line]) if run.line in body.defines else ""
            run.evaluate(statement)
        run.user = ""
        if run.scope.kind == ir.CLASS:
            run.line = body.line
            run.note_uses((f"function:{one[1]}" for one in read((run.symbol, "receivers"))), "hook")
        run.link_guesses()
        source = self._caller(path, body.key)
        user = f"class:{run.symbol}" if run.scope.kind == ir.CLASS else source
        uses = [
            ("USES", user, intern(f"class:{cls}"), line, "class")
            for cls, line in run.classes.items()
            if cls != run.symbol
        ]
        uses += [
            ("USES", other or user, target, line, how)
            for (other, target), (line, how) in run.uses.items()
            if target != (other or user)
        ]
        return run.writes, uses + [
            ("MAY_CALL" if doubtful else "CALLS", source, intern(f"function:{target}"), line, how)
            for target, (doubtful, line, how) in _with_rivals_in_doubt(run.links)
        ]

    def _caller(self, path: str, key: str) -> str:
        """A class's body runs as part of the code around it."""
        scopes = self.scopes(path)
        while scopes[key].kind == ir.CLASS:
            key = scopes[key].parent
        return f"function:{path}::{key}" if key else file_id(path)

    def _enter(self, run: Interpreter, body: ir.Body) -> None:
        scope = run.scope
        if scope.flags & ir.METHOD and not scope.flags & ir.TEST:
            run.relay()
        names = [*scope.positional, *scope.keyword_only, scope.star, scope.double_star]
        given = self._fixtures(run, body) if scope.fixture or scope.flags & ir.TEST else {}
        if scope.flags & ir.METHOD and not scope.flags & ir.STATIC and scope.positional:
            tag = v.OWN_CLASS if scope.flags & ir.CLASS_METHOD else v.SELF
            cls = self.index.parent(run.symbol)
            # So far it has links only to its fixtures, which may set attributes of `request.cls`.
            lent = [
                run.read((f, "test attributes")) for f in run.links if self.index.scope(f).fixture
            ]
            run.set_name(names.pop(0), frozenset([(tag, cls)]).union(*lent), True)
            if scope.name == "__init__":
                run.link_all(self.index.hooks(cls), "outside")
        if scope.flags & ir.DECORATED:
            run.inject(run.read((run.symbol, "<dependencies>")))
        typed = {name: run.inject(run.evaluate(one)) for name, one in body.annotations.items()}
        for name in filter(None, names):
            values = run.inject(run.read((run.symbol, name)))
            if scope.flags & ir.TEST:
                run.note_cases(values)
            else:
                run.parameters.add(name)
            if name not in typed and not scope.flags & ir.TEST:
                run.loose |= values
            values |= given.get(name, NOTHING)
            run.set_name(name, values | typed.get(name, NOTHING), True)

    def _fixtures(self, run: Interpreter, body: ir.Body) -> dict[str, Values]:
        """Links a test or a fixture to what runs before it, and gives its parameters' values."""
        index, around = self.index, self.index.parent(run.symbol)
        offered = index.fixtures_for(around)
        given: dict[str, Values] = {}
        for name in body.fixtures:
            candidates = [one for one in offered.get(name, ()) if one != run.symbol]
            # A plugin that the repository installs offers its fixtures everywhere.
            candidates = candidates[:1] or [x[1] for x in run.read(name_key(f"{name} fixture"))]
            if run.scope.flags & ir.METHOD:  # it also runs in subclasses, with their fixtures
                others = (x[1] for x in run.read((around, f"^{name}")) if x[0] == v.FUNCTION)
                candidates += [x for x in others if x != run.symbol and index.scope(x).fixture]
            for fixture in candidates:
                run.link(fixture, "fixture", True)
                values, scope = run.read((fixture, "return")), index.scope(fixture)
                for parameter in scope.returned:
                    values |= run.read((fixture, f"{parameter} fixture"))
                given[name] = given.get(name, NOTHING) | (
                    v.items(values) if scope.flags & ir.GENERATOR else values
                )
            if name in run.scope.returned:
                run.writes.update(((run.symbol, f"{name} fixture"), x) for x in given.get(name, ()))
        if run.scope.flags & ir.TEST:
            run.link_all(index.automatic_fixtures(around), "fixture")
            run.link_all(index.set_up(around), "fixture")
        return given

    def _declare(self, path: str) -> tuple[set[Write], list[Row]]:
        index, (scopes, imports, lines, _, _) = self.index, self._file(path)
        writes: set[Write] = set()
        links = list(mentioned(index, path, self._file(path)))
        for line, (_, level, name, member) in imports:
            module = index.module(path, level, name)
            if module is not None and member:
                module = index.submodule(module, member) or module
            if module and module != path and not module.endswith("/"):
                links.append(("IMPORTS", file_id(path), file_id(module), line, "import"))
        in_tests = index.in_tests(f"{path}::")
        for (key, scope), line in zip(scopes.items(), lines, strict=True):
            symbol = intern(f"{path}::{key}")
            for name, variable in (
                () if in_tests and not _is_settings(path) else scope.variables.items()
            ):
                if name.isupper():
                    writes.add((name_key(f"{name} constant"), (node_id(path, variable),)))
            if scope.kind == ir.CLASS:
                links += declared(index, symbol, line)
                for base in index.bases(symbol)[0]:
                    links.append(("INHERITS", f"class:{symbol}", f"class:{base}", line, "base"))
                for ancestor in self._informed(symbol, in_tests):
                    writes.add(((ancestor, "subclasses"), (v.CLASS, symbol)))
            elif scope.fixture and not in_tests:
                writes.add((name_key(f"{scope.fixture} fixture"), (v.FUNCTION, symbol)))
            elif scope.flags & ir.METHOD and not scope.flags & (ir.TEST | ir.SETTER | ir.DELETER):
                if not in_tests and not scope.name.endswith("__"):
                    tag = v.PROPERTY if scope.flags & ir.GETTER else v.FUNCTION
                    writes.add((name_key(scope.name), (tag, symbol)))
                for ancestor in self._informed(index.parent(symbol), in_tests):
                    if index.member(ancestor, scope.name).exists:
                        writes.add(((ancestor, f"^{scope.name}"), (v.FUNCTION, symbol, None, "")))
        return writes, links

    def _informed(self, cls: str, in_tests: bool) -> list[str]:
        """The ancestors that learn of a class. Those under test never learn of the tests' own."""
        return [
            one for one in self.index.ancestry(cls)[1:] if not in_tests or self.index.in_tests(one)
        ]


def _with_rivals_in_doubt(
    links: dict[str, tuple[bool, int, str]],
) -> Iterator[tuple[str, tuple[bool, int, str]]]:
    """One call that fits the methods of many classes has a receiver that is not really known."""
    calls = {
        t: (line, t.rpartition(".")[2]) for t, (_, line, how) in links.items() if how == "method"
    }
    rivals = Counter(calls.values())
    for target, link in links.items():
        is_unknown = target in calls and rivals[calls[target]] > _MOST_RIVALS
        yield target, (True, link[1], "inferred") if is_unknown else link
