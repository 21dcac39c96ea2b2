"""What a language module says about source code, and the interface that it implements."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from repobrain.model.routes import RouteFact

Kind = Literal["function", "class", "variable", "type"]
Role = Literal["positional", "keyword", "more_positional", "more_keywords", "other"]
LinkType = Literal["CALLS", "MAY_CALL", "IMPORTS", "INHERITS", "USES"]

# What each `Link.how` means.
HOW = {
    "direct": "called by name",
    "method": "method of an inferred receiver",
    "constructor": "run when the class is instantiated",
    "property": "property or descriptor",
    "special": "special method that the language calls",
    "decorator": "applied as a decorator",
    "metaclass": "run when the class is defined",
    "inferred": "one of several inferred targets",
    "override": "override in a subclass",
    "value": "function passed as a value",
    "argument": "function that some caller passes in",
    "getattr": "looked up under a computed name",
    "callback": "defined in the tests for other code to call",
    "fixture": "fixture or set-up",
    "outside": "by way of an outside library",
    "name": "guessed by name",
    "unseen": "special method of an object that it makes",
    "module": "runs when its file is loaded",
    "import": "imported",
    "base": "base class",
    "class": "instantiates the class or passes it on",
    "read": "reads it",
    "write": "sets it",
    "type": "names it as a type",
    "string": "spells its name in a string",
    "holds": "its value is made from it",
    "field": "a field that a framework or a base class reads",
    "hook": "a method that a framework calls",
    "injected": "a dependency that a framework calls for it",
    "signal": "receives a signal that it sends",
    "text": "spells its name",
    "task": "queued as a task",
    "request": "sends a request to it",
    "handler": "runs for the route",
}
# The kinds of use that are possible, and not certain.
GUESSED_USES = ("name", "hook", "field")


class Parameter(NamedTuple):
    """One entry of a parameter list. The role "other" is a receiver's or a separator's."""

    name: str
    role: Role
    is_required: bool
    text: str  # as it is written


@dataclass(slots=True)  # not frozen, which would make it four times as slow to build
class Definition:
    """A function, a class, a type, or a variable of a module or class.

    Overloads are one definition, and so are all assignments to one variable.
    """

    kind: Kind
    name: str
    local: str  # the dotted path of scopes inside the file: "Server.start"
    key: str  # `local`, plus a suffix where several definitions share it (a property's setter)
    qname: str  # as users of the language would write it in full: "app.server.Server.start"
    line: int  # of the `def`, not of a decorator
    first_line: int  # decorators included
    end_line: int
    hash: str  # the fingerprint: ignores layout, comments, quote style and trailing commas
    body_hash: str  # the same without the name, to follow renames; "" if too small to tell apart
    signature: str = ""  # on one line, for display
    doc: str = ""
    test_id: str = ""  # set on tests only: how the test runner names this one
    words: str = ""  # identifiers and messages in the body, for finding code by description
    parent: str | None = None  # the key of the definition that it is part of; "" if there is none
    in_tests: bool = False  # test code in a file that is not, such as an inline module of tests
    parameters: tuple[Parameter, ...] | None = None  # None for a class, or where they are not known

    @property
    def parent_key(self) -> str:
        """A language that names no parents gets those that `local` spells."""
        return self.local.rpartition(".")[0] if self.parent is None else self.parent


class Symbol(NamedTuple):
    """One version of a definition, as history sees it."""

    kind: Kind
    key: str
    hash: str
    body_hash: str


class SymbolChange(NamedTuple):
    """A definition that differs between two versions of a file. One side is None if absent."""

    before: Symbol | None
    after: Symbol | None


@dataclass(frozen=True, slots=True)
class ParsedFile:
    definitions: tuple[Definition, ...]  # outer ones before inner ones
    facts: bytes  # the resolver's input; only the language can read it
    problem: str = ""  # such as "syntax error on line 12"; the rest was still read
    doc: str = ""
    is_test: bool | None = None  # overrules `Language.is_test_file`, which only has the path


class Link(NamedTuple):
    """An edge between node ids (see `ids`). Code outside any function calls from its file."""

    type: LinkType
    source: str
    target: str
    line: int  # in the source's file
    how: str  # one word for how it was resolved


@dataclass(frozen=True, slots=True)
class SourceUpdate:
    """What changed since the last call of `resolve` with this store."""

    changed: Mapping[str, bytes]  # path -> ParsedFile.facts, for new and edited files
    removed: Set[str]
    config: Mapping[str, bytes]  # path -> content of every file that `is_config` accepts
    store: sqlite3.Connection  # for the resolver's own tables; the caller commits
    workers: int = 1  # how many processes the resolver may use
    progress: Callable[[int, int], None] = lambda done, total: None
    # Takes a path and why its links are incomplete. That holds until they are next returned.
    # The path "" stands for all of the language's files, and holds until the next call.
    report: Callable[[str, str], None] = lambda path, reason: None
    # Takes a path and all that the file says about routes. A file whose links are returned
    # without this call says nothing.
    report_routes: Callable[[str, Sequence[RouteFact]], None] = lambda path, facts: None


class TestMethod(NamedTuple):
    """A test in a class that has or inherits it."""

    path: str  # of that class
    package: str
    cls: str  # its `local`
    name: str
    headers: Sequence[str]  # the signature of the class, and then those of its bases
    own_id: str  # the `test_id`, where the class is the one that defines it

    @property
    def is_abstract(self) -> bool:
        return bool(re.search(r"\b(?:abstract|interface|trait|module)\s", self.headers[0]))

    def spelled(self, between_classes: str, before_name: str) -> str:
        """With its package; "" in an abstract class, under whose name nothing runs."""
        cls = f"{self.package}.{self.cls.replace('.', between_classes)}".lstrip(".")
        return "" if self.is_abstract else f"{cls}{before_name}{self.name}"


@dataclass(frozen=True, slots=True)
class Conventions:
    """What queries and reviews need to know of a language. The defaults claim nothing."""

    test_runner: str = ""  # the language's usual one, which takes `Definition.test_id`s
    test_arguments: Callable[[Sequence[str]], list[str]] = list  # what makes it run those ids
    constructors: tuple[str, ...] = ()
    special: str = ""  # a pattern for the names of the methods that the language calls by itself
    incidental: tuple[str, ...] = ()  # those of them that every message or lookup calls
    loaded_for_tests: tuple[str, ...] = ()  # names of files that tests use without an import
    inherits_tests: bool = False  # a test method also runs in each subclass
    optional_arguments: tuple[str, ...] = ()  # extensions under which a call may leave any out
    called_unseen: str = ""  # a pattern for other methods that a library may call by their shape
    declares_types: bool = True
    initialises_lazily: bool = False  # a static field's value is made on first use, not on import
    # Under `inherits_tests`: a test's id in one class, or "" if it does not run there.
    inherited_id: Callable[[TestMethod], str] = lambda m: m.own_id or f"{m.path}::{m.cls}::{m.name}"
    orphan_id: Callable[[str], str] = str  # from its `test_id`, where it runs in no known class

    def is_special(self, name: str) -> bool:
        return bool(self.special and re.fullmatch(self.special, name))


class Language(Protocol):
    """Pure functions of paths and bytes, plus a resolver. Paths are from the root, with `/`."""

    name: str
    extensions: tuple[str, ...]
    version: int  # raised whenever its output changes, so that stored results are redone
    conventions: Conventions

    def is_config(self, path: str) -> bool:
        """Whether the file changes how imports resolve."""

    def is_test_file(self, path: str) -> bool:
        """Whether the file is part of the tests, their helpers included."""

    def skip_reason(self, path: str, source: bytes) -> str:
        """Why the file is not worth parsing (generated, minified), or ""."""

    def decode(self, source: bytes) -> str:
        """The file's text, with `\\n` line ends. Never raises."""

    def parse(self, path: str, source: bytes) -> ParsedFile:
        """Never raises on bad input."""

    def changes(self, path: str, before: bytes, after: bytes) -> list[SymbolChange]:
        """The definitions added, removed or edited, with the keys and hashes of `parse`.

        Only a class's hashes may differ from those of `parse`; they still change when it does.
        Quickest when the versions of one file come in a row.
        """

    def resolve(self, update: SourceUpdate) -> Mapping[str, list[Link]]:
        """All links out of each file whose links may have changed, the changed files included.

        Laid over earlier results, they equal those of one call with every file and an empty
        store. A (type, source, target) appears once, and both ends exist.
        """
