"""One file's view of the project, which notes everything that the file's links depend on."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from repobrain.analysis.dependencies import dependency
from repobrain.analysis.evaluator.ir import LIBRARY, FileFacts, Slots

# What files tell the whole project: ("heirs", path, owner) -> (path, owner) of each subtype, and
# ("name", name, "") -> (path, key) of each function that has it, and ("provides", token, "") ->
# (path, owner) of each provider.
Topic = tuple[str, str, str]
Offer = tuple[Topic, tuple[str, str]]

_NO_FACTS = FileFacts({}, [], [])


def facts_in(encoded: bytes | None) -> FileFacts:
    return FileFacts(*marshal.loads(encoded)) if encoded else _NO_FACTS


def numbered(topics: Iterable[Topic]) -> set[int]:
    return {dependency(*topic) for topic in topics}


def file_topic(stem: str) -> Topic:
    return "file", stem, ""


class ModuleFinder(Protocol):
    """Which file an import means."""

    settings: str  # a digest of all that it takes from the configuration
    problems: dict[str, str]  # by path, why a file of the configuration was not understood

    def library(self, path: str) -> bytes:
        """The facts of an outside package for which `find` gave this path."""

    def find(self, importer: str, specifier: str) -> tuple[str | None, list[str]]:
        """The file, if it is the project's, and the stems that were tried."""

    def stem_of(self, path: str) -> str:
        """What a search for this file would try."""


class Project:
    def __init__(self, modules: ModuleFinder, source: Callable[[str], bytes | None]) -> None:
        self.modules, self._source = modules, source
        self.offers: Mapping[Topic, Sequence[tuple[str, str]]] = {}
        self._slots: dict[str, Slots] = {}

    def load(self, paths: Iterable[str]) -> None:
        self._source = {path: self._source(path) for path in paths}.get

    def facts(self, path: str) -> FileFacts:
        return facts_in((self.modules.library if path.startswith(LIBRARY) else self._source)(path))

    def slots(self, path: str) -> Slots:
        if path not in self._slots:
            self._slots[path] = self.facts(path).slots
        return self._slots[path]


class FileView:
    def __init__(self, project: Project, path: str) -> None:
        self.project, self.path = project, path
        self.dependencies: set[tuple[str, str, str]] = set()

    def slot(self, path: str, owner: str, aspect: str) -> Sequence[Any]:
        if path != self.path:
            self.dependencies.add((path, owner, aspect))
        return self.project.slots(path).get((owner, aspect), ())

    def module(self, importer: str, specifier: str) -> str | None:
        found, tried = self.project.modules.find(importer, specifier)
        self.dependencies.update(map(file_topic, tried))
        return found

    def offered(self, topic: Topic) -> Sequence[tuple[str, str]]:
        self.dependencies.add(topic)
        return self.project.offers.get(topic, ())
