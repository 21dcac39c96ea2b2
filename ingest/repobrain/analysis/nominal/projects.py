"""Which project a file belongs to, and the declarations of a standard library."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping

from repobrain.analysis.evaluator.ir import Slots
from repobrain.analysis.evaluator.project import facts_in
from repobrain.analysis.nominal.ir import LIBRARY
from repobrain.analysis.outline import digest
from repobrain.analysis.outlined.language import OutlinedLanguage


class Projects:
    """The evaluator's `Modules`. Imports name no files, so `find` gives the project's folder."""

    def __init__(self, paths: Iterable[str], config: Mapping[str, bytes]) -> None:
        self._folders = {posixpath.dirname(path) for path in config}
        self.problems: dict[str, str] = {}
        self.settings = digest("\0".join(sorted(self._folders)))

    def find(self, importer: str, specifier: str) -> tuple[str | None, list[str]]:
        folder = importer
        while folder and folder not in self._folders:
            folder = folder.rpartition("/")[0]
        return folder, []

    def stem_of(self, path: str) -> str:
        return path


def library_of(language: OutlinedLanguage, declarations: str) -> Slots:
    source = declarations.encode()
    root = language.tree(LIBRARY, source).root_node
    return facts_in(language.facts(LIBRARY, source, root, ())).slots
