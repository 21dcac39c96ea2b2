"""What a name means in a scope, by the rules that most languages share."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from repobrain.analysis.frameworks.findings import Module
from repobrain.analysis.outlined.entries import dotted
from repobrain.analysis.outlined.references import Declared, FileDeclarations
from repobrain.model.ids import symbol_id

TYPES = ("class", "type")


class PlacedDeclaration(NamedTuple):
    path: str
    it: Declared

    @property
    def id(self) -> str:
        return symbol_id(self.it.kind, self.path, self.it.key)


class DeclarationIndex:
    """All of a language's files."""

    def __init__(self, files: Mapping[str, FileDeclarations]) -> None:
        self.files = files
        self.by_name: dict[str, dict[str, list[PlacedDeclaration]]] = defaultdict(
            dict
        )  # then by scope
        self.by_stem: dict[str, list[str]] = defaultdict(list)
        self.modules: dict[str, list[Module]] = defaultdict(list)  # by router
        self.stored: dict[str, list[tuple[str, str]]] = defaultdict(list)  # a path and a name
        for path in sorted(files):
            for field, name in files[path].stored:
                self.stored[field].append((path, name))
            for module in files[path].modules:
                self.modules[module.router].append(module)
            self.by_stem[stem_of(path)].append(path)
            for it in files[path].declared:
                self.by_name[it.name].setdefault(it.scope, []).append(PlacedDeclaration(path, it))

    @cached_property
    def types_by_folded_name(self) -> dict[str, list[str]]:
        """The full names of classes, by their own names in lower case."""
        found = defaultdict(list)
        for name, scopes in self.by_name.items():
            for placed in scopes.values():
                if any(each.it.kind in TYPES for each in placed):
                    found[name.lower()].append(placed[0].it.full_name)
        return found


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


class Scopes:
    """The index as one file sees it. `asked` gathers the names that the answers rest on."""

    def __init__(self, index: DeclarationIndex, path: str) -> None:
        self.index, self.path = index, path
        self.asked: set[str] = set()
        self.ancestry = cache(self._ancestry)
        self.find = cache(self._find)

    def named(self, name: str) -> Mapping[str, list[PlacedDeclaration]]:
        self.asked.add(name)
        return self.index.by_name.get(name, {})

    def at(self, full_name: str) -> list[PlacedDeclaration]:
        scope, _, name = full_name.rpartition(".")
        found = self.named(name).get(scope, [])
        return [p for p in found if not p.it.is_private or p.path == self.path]

    def is_type(self, full_name: str) -> bool:
        return any(p.it.kind in TYPES for p in self.at(full_name))

    def member(self, cls: str, name: str, *, above: bool = False) -> list[PlacedDeclaration]:
        """Its own, or else the nearest base's."""
        scopes = self.ancestry(cls)[above:] if self.named(name) else ()
        return next((found for scope in scopes if (found := self.at(dotted(scope, name)))), [])

    def type_named(self, name: str, scope: str, path: str) -> str:
        found = self.find(name, scope, path)
        return next((p.it.full_name for p in found if p.it.kind in TYPES), "")

    def field_type(self, cls: str, name: str) -> str | None:
        """None if it is not declared, and "" if it is not one of the project's."""
        for scope in self.ancestry(cls):
            for path, it in self.at(scope):
                if name in it.types:
                    return self.type_named(it.types[name], scope, path)
        return None

    def stored_in(self, field: str) -> list[PlacedDeclaration]:
        """The functions that some file keeps in a field of this name."""
        self.asked.add(field)
        found = []
        for path, name in self.index.stored.get(field, ()):
            namesakes = [p for each in self.named(name).values() for p in each]
            functions = [p for p in namesakes if p.it.kind == "function" and not p.it.is_member]
            own = [p for p in functions if p.path == path]
            found += own or [p for p in functions if not p.it.is_private]
        return found

    def included(self, name: str) -> list[str]:
        self.asked.add(stem := stem_of(name))
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), name.lstrip("/")))
        paths = [p for p in self.index.by_stem.get(stem, ()) if p != self.path]
        for wanted in (f"\0/{beside}", f"/{name.lstrip('./')}"):
            spellings = ((p, (f"\0/{p}", f"\0/{posixpath.splitext(p)[0]}")) for p in paths)
            if found := [p for p, forms in spellings if any(f.endswith(wanted) for f in forms)]:
                return found
        return []

    def _find(self, name: str, scope: str, path: str) -> list[PlacedDeclaration]:
        if not self.named(name.rpartition(".")[2]) and name not in self.index.files[path].imports:
            return []
        return next(filter(None, map(self.at, self._meanings(name, scope, path, True))), [])

    def _meanings(self, name: str, scope: str, path: str, inherited: bool) -> Iterator[str]:
        """The full names that it could stand for, nearest first."""
        if name.startswith("."):
            yield name[1:]
            return
        file, (head, _, rest) = self.index.files[path], name.partition(".")
        while scope and scope != file.package:
            yield from (dotted(s, name) for s in (self.ancestry(scope) if inherited else [scope]))
            scope = scope.rpartition(".")[0]
        if head in file.imports:
            yield dotted(file.imports[head], rest)
            return
        while scope:
            yield dotted(scope, name)
            scope = scope.rpartition(".")[0]
        yield name
        yield from (dotted(opened, name) for opened in file.opened)

    def _ancestry(self, cls: str) -> list[str]:
        """Itself, then its bases, the nearest first."""
        found = [cls]
        for each in found:
            for path, it in self.at(each):
                for base in it.bases:
                    meanings = self._meanings(base, each, path, False)
                    known = next((m for m in meanings if m != each and self.is_type(m)), "")
                    if known and known not in found:
                        found.append(known)
        return found
