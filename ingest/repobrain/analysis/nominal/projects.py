"""Which project a file belongs to, and the declarations of a standard library."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping
from functools import cache

from repobrain.analysis.nominal.ir import LIBRARY
from repobrain.analysis.outline import digest
from repobrain.analysis.outlined.language import OutlinedLanguage


class BuildProjects:
    """A `ModuleFinder`. Imports name no files, so `find` gives the project's folder."""

    def __init__(
        self,
        language: OutlinedLanguage,
        declarations: str,
        paths: Iterable[str],
        config: Mapping[str, bytes],
    ) -> None:
        self._language, self._declarations = language, declarations
        self._folders = {posixpath.dirname(path) for path in config}
        self.problems: dict[str, str] = {}
        self.settings = digest("\0".join(sorted(self._folders)))

    def library(self, path: str) -> bytes:
        return _lowered(self._language, self._declarations)

    def find(self, importer: str, specifier: str) -> tuple[str | None, list[str]]:
        folder = importer
        while folder and folder not in self._folders:
            folder = folder.rpartition("/")[0]
        return folder, []

    def stem_of(self, path: str) -> str:
        return path


@cache
def _lowered(language: OutlinedLanguage, declarations: str) -> bytes:
    source = declarations.encode()
    return language.facts(LIBRARY, source, language.tree(LIBRARY, source).root_node, ())
