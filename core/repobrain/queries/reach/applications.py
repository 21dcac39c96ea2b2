"""The applications and packages of one repository, each a folder with a manifest.

A framework calls back whatever any application gave it. Such a guess must not lead from one
application's tests to another's code.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from repobrain.model.ids import path_of
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reader import Reader, Step
from repobrain.queries.snapshot import derived

_MANIFESTS = (
    *("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml"),
    *("build.gradle", "build.gradle.kts", "composer.json", "Gemfile"),
)
_CALLED_BACK = ("value", "argument", "callback", "outside", "override", "inferred", "hook")
_IMPORTS = "MATCH (a:File)-[:IMPORTS]->(b:File) RETURN a.path AS path, collect(b.path) AS imported"


class Applications:
    def __init__(self, reader: Reader) -> None:
        self._graph = reader.graph
        files = (posixpath.split(path_of(file)) for file in CallGraph(reader).files())
        self._roots = {"", *(folder for folder, name in files if name in _MANIFESTS)}
        self._root_of = cache(self._nearest_root)
        self._needed_by = cache(self._all_needed_by)

    def keep_apart(self, node_id: str, end: str, chain_of: Callable[[str], Sequence[Step]]) -> bool:
        """Whether a node reaches `end` by a call back into an application that it never loads."""
        if len(self._roots) == 1:
            return False
        own, other = self._root(node_id), self._root(end)
        if own == other or other in self._needed_by(own):
            return False
        return any(
            step.how in _CALLED_BACK and self._root(step.source) != other == self._root(step.target)
            for step in chain_of(node_id)
        )

    def _root(self, node_id: str) -> str:
        return self._root_of(path_of(node_id).rpartition("/")[0])

    def _nearest_root(self, folder: str) -> str:
        return folder if folder in self._roots else self._root_of(folder.rpartition("/")[0])

    def _all_needed_by(self, root: str) -> set[str]:
        found, level = set[str](), {root}
        while level := {each for one in level for each in self._imports.get(one, ())} - found:
            found |= level
        return found

    @cached_property
    def _imports(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for row in self._graph.read(_IMPORTS):
            own, *roots = (
                self._root_of(posixpath.dirname(p)) for p in (row["path"], *row["imported"])
            )
            found.setdefault(own, set()).update(roots)
        return found


@derived
def applications_of(reader: Reader, earlier: Applications | None) -> Applications:
    return Applications(reader)
