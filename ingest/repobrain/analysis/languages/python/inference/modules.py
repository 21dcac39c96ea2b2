"""Which file an import means, given only the paths of the repository's files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from sys import stdlib_module_names
from typing import Final

from repobrain.analysis.dependencies import dependency
from repobrain.analysis.languages.python.inference.dependencies import PLACE, TOP_LEVEL

_SOURCE_FOLDERS: Final = ("src/", "lib/")


def folder_of(path: str) -> str:
    """With its closing "/"; "" at the root."""
    return path[: path.rstrip("/").rfind("/") + 1]


class PythonModules:
    """A module is a file's path, or a folder's if it is a package without `__init__.py`."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.at: dict[str, str] = {}  # a path without its ending -> the module there
        folders = {""}
        for path in sorted(paths):
            if path.endswith((".py", ".pyw")):  # notebooks and scripts cannot be imported
                self.at.setdefault(path.rpartition(".")[0], path)
            folder = folder_of(path)
            while folder not in folders:
                folders.add(folder)
                folder = folder_of(folder)
        packages = {folder for folder in folders if f"{folder}__init__" in self.at}
        for folder in folders:
            if folder in packages:
                self.at[folder[:-1]] = self.at[f"{folder}__init__"]
            else:
                self.at.setdefault(folder[:-1], folder)
        self.tops: dict[str, list[str]] = defaultdict(list)  # name -> where it can be imported from
        for place in sorted(self.at):
            folder = folder_of(place)
            if folder not in packages or not folder:
                self.tops[place[len(folder) :]].append(folder)

    def changed_dependencies(self, other: PythonModules) -> set[int]:
        """The look-ups that the two may answer differently."""
        places = {place for place, _ in self.at.items() ^ other.at.items()}
        names = {n for n in {*self.tops, *other.tops} if self.tops.get(n) != other.tops.get(n)}
        names |= {place.rpartition("/")[2] for place in places}
        return {dependency(place, PLACE) for place in places} | {
            dependency(n, TOP_LEVEL) for n in names
        }

    def roots_for(self, importer: str, name: str) -> list[str]:
        """The folders from which `importer` gets the top-level module `name`, the likeliest first.

        Only a namespace package has several.
        """
        beside, ranks = folder_of(importer), {}
        for root in self.tops.get(name, ()):
            module = self.at[root + name]
            is_package = module.endswith("/__init__.py")
            is_source = not root or f"/{root}".endswith(tuple(f"/{s}" for s in _SOURCE_FOLDERS))
            is_above = importer.startswith(root)
            if name in stdlib_module_names and (root != beside or module.endswith("/")):
                continue
            if not (is_above or is_source or is_package):
                continue
            shared = len(folder_of(_common_start(root, importer)))
            ranks[root] = (not module.endswith("/"), is_above or is_source, shared, -len(root))
        roots = sorted(ranks, key=ranks.__getitem__, reverse=True)
        return roots[:1] if roots and ranks[roots[0]][0] else roots


def _common_start(one: str, other: str) -> str:
    size = next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(one))
    return one[:size] + "x"
