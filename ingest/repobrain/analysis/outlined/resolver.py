"""Links by scope, import and declared type. What those do not settle is a guess by name."""

from __future__ import annotations

import json
import posixpath
import re
import zlib
from collections.abc import Iterable, Iterator

from repobrain.analysis import frameworks
from repobrain.analysis.ledger import Ledger, Row, best_links, record
from repobrain.analysis.outlined.conventions import ConventionLinker
from repobrain.analysis.outlined.description import Description
from repobrain.analysis.outlined.references import (
    MADE,
    FileDeclarations,
    ReferenceSite,
    Uses,
    declarations_in,
    uses_in,
)
from repobrain.analysis.outlined.scopes import (
    TYPES,
    DeclarationIndex,
    PlacedDeclaration,
    Scopes,
    stem_of,
)
from repobrain.model.code import Link, SourceUpdate
from repobrain.model.ids import file_id

_MOST_GUESSES = 12  # with more namesakes, only those of classes that the file names
_CONFIGURATION = "/"  # in place of a path: the ledger's row for the files that were read as such
_MOST_POINTED_TO = 40
_ANY = (True, False)  # members or not
_SELF = ("this", "self", "static", "Self")
_SUPER = ("super", "parent", "base")

_Edge = tuple[str, str, str]  # a link's type, target and how


def resolve(language: Description, update: SourceUpdate) -> dict[str, list[Link]]:
    ledger = Ledger(update.store, f"scoped_{type(language).__name__}_")
    before, removed, paths = ledger.compared(update, besides={_CONFIGURATION})
    old = {path: declarations_in(ledger.source(path) or b"") for path in before}
    new = {path: declarations_in(facts) for path, facts in update.changed.items()}
    altered = {stem_of(path) for path in before ^ paths}
    for path in removed | new.keys():
        if old.get(path) != new.get(path):
            altered.update(*(_names_in(each[path]) for each in (old, new) if path in each))
    stale = (ledger.resting_on(_numbered(altered)) - removed) | new.keys()
    ledger.replace_sources(update.changed, removed)
    index = DeclarationIndex({path: new.get(path) or old[path] for path in paths})
    links = {}
    for path in sorted(stale):
        scopes, uses = Scopes(index, path), uses_in(ledger.source(path) or b"")
        conventions = ConventionLinker(scopes, uses.findings)
        rows = (*_Linker(language, scopes, uses).links(), *conventions.links())
        links[path] = list(map(Link._make, best_links(rows)))
        if routes := conventions.routes():
            update.report_routes(path, routes)
        ledger.save_file(record(path, sorted(_numbered(scopes.asked)), [], {}))
        update.progress(len(links), len(stale))
    return links | _read_configuration(language, update, index, ledger)


def _names_in(file: FileDeclarations) -> set[str]:
    """Under which other files ask for what it declares."""
    folded = {it.name.lower() for it in file.declared if it.kind in TYPES}
    others = {each.router for each in file.modules} | {field for field, _ in file.stored}
    return {it.name for it in file.declared} | folded | others


def _read_configuration(
    language: Description, update: SourceUpdate, index: DeclarationIndex, ledger: Ledger
) -> dict[str, list[Link]]:
    """Reports the routes of each such file anew, since they are few. None has links."""
    before = json.loads(ledger.source(_CONFIGURATION) or b"[]")
    ledger.replace_sources({_CONFIGURATION: json.dumps(sorted(update.config)).encode()}, set())
    paths = {*index.files, *update.config}
    for path, source in update.config.items():
        readers = (each.read_config for each in frameworks.of_language(language.name))
        text = language.decode(source)
        findings = [found for read in readers if read for found in read(path, text, paths)]
        update.report_routes(path, ConventionLinker(Scopes(index, path), findings).routes())
    return {path: [] for path in (*before, *update.config)}


def _numbered(names: Iterable[str]) -> set[int]:
    return {zlib.crc32(name.encode()) >> 1 for name in names}


class _Linker:
    """One file's links."""

    def __init__(self, language: Description, scopes: Scopes, uses: Uses) -> None:
        self.language, self.scopes, self.uses, self.path = language, scopes, uses, scopes.path
        self.file = scopes.index.files[self.path]
        self.is_test = language.is_test_file(self.path)
        names = " ".join(f"{site.name} {site.of}" for site in uses.sites)
        self.names = {*re.findall(r"\w+", names), *(it.name for it in self.file.declared)}

    def links(self) -> Iterator[Row]:
        for site in self.uses.sites:
            holder = (
                PlacedDeclaration(self.path, self.file.declared[site.holder])
                if site.holder >= 0
                else None
            )
            for kind, target, how in self.edges(site, holder):
                source = holder.id if holder else file_id(self.path)
                if holder and holder.it.kind != "function" and kind in ("CALLS", "MAY_CALL"):
                    if how != "name" or holder.it.kind == "variable":  # or a guess spans a class
                        yield "USES", source, target, site.line, "holds"
                    source = file_id(self.path)
                if target != source or kind == "CALLS":
                    yield kind, source, target, site.line, how

    def edges(self, site: ReferenceSite, holder: PlacedDeclaration | None) -> Iterator[_Edge]:
        scopes, scope = self.scopes, self.file.package
        if holder:
            scope = holder.it.full_name if holder.it.kind in TYPES else holder.it.scope
        if site.action == "include":
            yield from (("IMPORTS", file_id(p), "import") for p in scopes.included(site.name))
        elif site.action == "import":
            for found in scopes.at(site.name):
                yield "USES", found.id, "import"
                if found.path != self.path:
                    yield "IMPORTS", file_id(found.path), "import"
        elif site.action == "base":
            bases = scopes.ancestry(scope)[1:] if holder and holder.it.kind in TYPES else ()
            for base in (b for b in bases if self.is_spelled(b, site.name)):
                yield from (("INHERITS", p.id, "base") for p in self.nearest(scopes.at(base)))
        elif site.action == "test":
            for around in (*self.around(scope), self.file.package):
                yield from (("CALLS", p.id, "fixture") for p in self.set_ups(around))
        else:
            yield from self.referred(site, scope, holder)
            if site.action == "callee" and site.of:
                yield from self.pointed_to(site)

    def pointed_to(self, site: ReferenceSite) -> Iterator[_Edge]:
        """What a call through a field may run. Of very many, those in this folder."""
        found = [p for p in self.scopes.stored_in(site.name) if self.is_test or not p.it.in_tests]
        if len(found) > _MOST_POINTED_TO:
            folder = posixpath.dirname(self.path)
            found = [p for p in found if posixpath.dirname(p.path) == folder]
        yield from (("MAY_CALL", placed.id, "inferred") for placed in found)

    def is_spelled(self, full_name: str, name: str) -> bool:
        return f".{full_name}".endswith(f".{self.file.imports.get(name, name).lstrip('.')}")

    def around(self, scope: str) -> Iterator[str]:
        while scope and scope != self.file.package:
            yield from self.scopes.ancestry(scope)
            scope = scope.rpartition(".")[0]

    def set_ups(self, scope: str) -> Iterator[PlacedDeclaration]:
        """Those of a class, wherever it is, or of a group of tests in this file."""
        paths = {self.path, *(p.path for p in self.scopes.at(scope))}
        for path in sorted(paths):
            declared = self.scopes.index.files[path].declared
            yield from (
                PlacedDeclaration(path, d)
                for d in declared
                if d.role == "set-up" and d.scope == scope
            )

    def referred(
        self, site: ReferenceSite, scope: str, holder: PlacedDeclaration | None
    ) -> Iterator[_Edge]:
        scopes, name = self.scopes, site.name
        is_call = site.action == "callee" or self.language.calls_without_brackets
        if name in _SUPER and holder and not site.of:
            site, name = site._replace(name=holder.it.name, of=name), holder.it.name
        if not site.of:
            is_local = (site.holder, name) in self.uses.locals and not self.language.has_sigils
            found = [] if is_local else scopes.find(name, scope, self.path)
            if self.language.has_sigils and any(p.it.is_member for p in found):
                found = scopes.find(name, self.file.package, self.path)
            is_open = site.action == "callee" and not is_local and name not in self.file.imports
            if found or not is_open:
                yield from self.settled(site, found, is_call, is_virtual=True)
            else:
                yield from self.guessed(
                    site, holder, (False,) if self.language.has_sigils else _ANY
                )
            return
        cls, is_instance = self.type_of(site, scope)
        if cls and name == "new" and not scopes.member(cls, name):
            yield from self.settled(site, scopes.at(cls), True)
        elif cls and (found := scopes.member(cls, name, above=site.of in _SUPER)):
            yield from self.settled(site, found, is_call, is_virtual=is_instance, receiver=cls)
        elif cls is None and (found := scopes.find(f"{site.of}.{name}", scope, self.path)):
            yield from self.settled(site, found, is_call)
        elif is_call and (is_instance or (cls is None and not self.is_outside(site.of))):
            yield from self.guessed(site, holder, _ANY if self.language.has_extensions else (True,))

    def is_outside(self, of: str) -> bool:
        """Whether an object that is none of the project's is spelled as a class is."""
        return (
            of == "std" or of.lstrip(".")[:1].isupper() or of.partition(".")[0] in self.file.imports
        )

    def type_of(self, site: ReferenceSite, scope: str) -> tuple[str | None, bool]:
        """The object's class if it is known, and whether it may be a subclass."""
        scopes, (head, *fields) = self.scopes, site.of.split(".")
        cls: str | None
        if head in _SUPER and not fields and (site.holder, head) not in self.uses.locals:
            return scope, False
        if site.of.endswith(MADE):
            return scopes.type_named(site.of.removesuffix(MADE), scope, self.path) or None, False
        if head in _SELF:
            cls = scope if scopes.is_type(scope) else None
        elif (declared := self.uses.locals.get((site.holder, head))) is not None:
            cls = scopes.type_named(declared, scope, self.path) or None
        elif named := scopes.type_named(site.of, scope, self.path):
            return named, False
        else:
            cls = scopes.field_type(scope, head)
        for field in fields:
            cls = cls and scopes.field_type(cls, field)
        return cls or None, bool(cls)

    def settled(
        self,
        site: ReferenceSite,
        found: list[PlacedDeclaration],
        is_call: bool,
        *,
        is_virtual: bool = False,
        receiver: str = "",
    ) -> Iterator[_Edge]:
        functions = [p for p in found if p.it.kind == "function" and p.it.role != "test"]
        others = [p for p in found if p.it.kind != "function"]
        if others and not (functions and is_call):
            for placed in self.nearest(others):
                how = "read" if placed.it.kind == "variable" else "type"
                is_made = site.action == "callee" and placed.it.kind in TYPES
                yield "USES", placed.id, "class" if is_made else how
                for name in self.language.conventions.constructors if is_made else ():
                    made_by = self.scopes.member(placed.it.full_name, name)
                    yield from self.calls(site, made_by, "constructor")
        elif not is_call:
            yield from (("MAY_CALL", p.id, "value") for p in self.nearest(functions))
        elif functions:
            it = functions[0].it
            yield from self.calls(site, functions, "method" if it.is_member else "direct")
            for scope, namesakes in self.scopes.named(it.name).items() if is_virtual else ():
                if it.is_member and (receiver or it.scope) in self.scopes.ancestry(scope)[1:]:
                    overrides = [p for p in namesakes if p.it.kind == "function"]
                    yield from (("MAY_CALL", p.id, "override") for p in _fitting(site, overrides))

    def calls(
        self, site: ReferenceSite, functions: list[PlacedDeclaration], how: str
    ) -> Iterator[_Edge]:
        found = self.nearest(_fitting(site, functions) or functions)
        kind, how = ("CALLS", how) if len(found) == 1 else ("MAY_CALL", "inferred")
        yield from ((kind, placed.id, how) for placed in found)

    def nearest(self, found: list[PlacedDeclaration]) -> list[PlacedDeclaration]:
        """Of definitions with one full name, those in this file, or else in this folder."""
        folder = posixpath.dirname(self.path)
        found = [p for p in found if self.is_test or not p.it.in_tests or p.path == self.path]
        if len(found) < 2 or found[0].it.is_member:
            return found
        beside = [p for p in found if posixpath.dirname(p.path) == folder]
        return [p for p in beside if p.path == self.path] or beside or found

    def guessed(
        self, site: ReferenceSite, holder: PlacedDeclaration | None, members: tuple[bool, ...]
    ) -> Iterator[_Edge]:
        in_tests = self.is_test or bool(holder and holder.it.in_tests)
        found = [
            p
            for placed in self.scopes.named(site.name).values()
            for p in _fitting(site, placed)
            if p.it.kind == "function"
            and p.it.is_member in members
            and p.it.role != "test"
            and (p.path == self.path or not p.it.is_private)
            and (in_tests or not p.it.in_tests)
            and (p.path == self.path or not p.it.in_tests or p.it.is_member)
        ]
        if len(found) > _MOST_GUESSES:
            found = [p for p in found if p.it.scope.rpartition(".")[2] in self.names]
        yield from (("MAY_CALL", placed.id, "name") for placed in found)


def _fitting(site: ReferenceSite, functions: list[PlacedDeclaration]) -> list[PlacedDeclaration]:
    """Namesakes in one scope are told apart by the number of arguments."""
    if len(functions) < 2 or site.given < 0:
        return functions
    return [p for p in functions if p.it.fewest <= site.given <= p.it.most] or functions
