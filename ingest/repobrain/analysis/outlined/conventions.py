"""Looks up what a file's frameworks found in it, and gives the links and routes that follow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from repobrain.analysis.frameworks.findings import (
    Delegates,
    Finding,
    Module,
    Mounted,
    Publishes,
    Reference,
    Runs,
    Served,
    Subscribes,
    router_in,
)
from repobrain.analysis.ledger import Row
from repobrain.analysis.outlined.entries import dotted
from repobrain.analysis.outlined.scopes import PlacedDeclaration, Scopes
from repobrain.model.ids import file_id, kind_of
from repobrain.model.routes import Listener, Message, RouteFact

_DEEPEST = 8  # routes files that load others


class ConventionLinker:
    def __init__(self, scopes: Scopes, findings: Sequence[Finding]) -> None:
        self._scopes, self._path, self._findings = scopes, scopes.path, findings

    def links(self) -> Iterator[Row]:
        for each in self._findings:
            if isinstance(each, Runs):
                source = self._caller(each.source) if each.type == "CALLS" else each.source
                for target in self._ids(each.target):
                    if target != source:
                        yield each.type, source, target, each.line, each.how

    def routes(self) -> list[RouteFact]:
        return list(dict.fromkeys(fact for each in self._findings for fact in self._facts(each)))

    def _facts(self, finding: Finding) -> Iterator[RouteFact]:
        match finding:
            case Served(endpoint, handler, around):
                own = self._ids(handler) or self._ids(handler._replace(members=()))
                others = (found for each in around if own for found in self._ids(each))
                yield endpoint._replace(handlers=(*own, *others))
            case Mounted(mount, function):
                children = map(router_in, self._functions(function))
                yield from (mount._replace(child=each) for each in children)
            case Publishes(source, event, line):
                for cls in self._classes(event):
                    bases = (p.id for b in self._scopes.ancestry(cls) for p in self._scopes.at(b))
                    yield Message(self._caller(source), tuple(bases), line)
            case Subscribes(event, handler):
                yield from (Listener(e, h) for e in self._ids(event) for h in self._ids(handler))
            case Runs() | Module() | Delegates():
                pass
            case _:
                yield finding

    def _caller(self, source: str) -> str:
        """Code outside any function calls from its file."""
        return source if kind_of(source) == "function" else file_id(self._path)

    def _functions(self, reference: Reference) -> list[str]:
        found = self._scopes.find(reference.name, reference.scope, self._path)
        return [each.id for each in found if each.it.kind == "function"]

    def _ids(self, reference: Reference) -> list[str]:
        found = [p for cls in self._classes(reference) for p in self._placed(cls, reference)]
        # Several applications in one repository have controllers of the same names.
        nearest = max((_shared_folders(self._path, each.path) for each in found), default=0)
        return [each.id for each in found if _shared_folders(self._path, each.path) == nearest]

    def _placed(self, cls: str, reference: Reference) -> list[PlacedDeclaration]:
        if not reference.members:
            return self._scopes.at(cls)
        members = (self._scopes.member(cls, name) for name in reference.members)
        return [each for each in next(filter(None, members), []) if each.it.kind == "function"]

    def _classes(self, reference: Reference) -> list[str]:
        """The full names of those that it means."""
        name, scopes = reference.name, self._scopes
        if reference.router and not name.startswith("."):
            modules = self._modules(reference.router, 0)
            return [found for each in modules for found in self._in_module(each, name)]
        if reference.is_inflected:
            outer = [reference.scope]
            while outer[-1]:
                outer.append(outer[-1].rpartition(".")[0])
            return next(filter(None, (self._spelled(dotted(each, name)) for each in outer)), [])
        if name.startswith("."):
            return [name[1:]] if scopes.is_type(name[1:]) else []
        return [found] if (found := scopes.type_named(name, reference.scope, self._path)) else []

    def _in_module(self, module: str, name: str) -> list[str]:
        return self._spelled(dotted(module, name).lstrip("."))

    def _spelled(self, full_name: str) -> list[str]:
        """Whatever their capitals, since a project may declare acronyms."""
        folded = full_name.lower()
        self._scopes.asked.add(own := folded.rpartition(".")[2])
        namesakes = self._scopes.index.types_by_folded_name.get(own, ())
        return [each for each in namesakes if each.lower() == folded]

    def _modules(self, router: str, depth: int) -> list[str]:
        self._scopes.asked.add(router)
        mounts = self._scopes.index.modules.get(router, ()) if depth < _DEEPEST else ()
        found = (
            each.name if each.name.startswith(".") else dotted(outer, each.name)
            for each in mounts
            for outer in self._modules(each.parent, depth + 1)
        )
        return list(dict.fromkeys(found)) or [""]


def _shared_folders(one: str, other: str) -> int:
    pairs = list(zip(one.split("/"), other.split("/"), strict=False))
    return next((at for at, (a, b) in enumerate(pairs) if a != b), len(pairs))
