"""Which folder an import path means, by the `go.mod` files of the repository."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Mapping

from repobrain.text.decoding import decode

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


class GoModules:
    """Every module counts as part of the workspace, whether or not a `go.work` lists it."""

    def __init__(self, paths: Iterable[str], config: Mapping[str, bytes]) -> None:
        self._folders = set(map(folder_of, paths))
        self._modules = sorted(
            (found[1], folder_of(path))
            for path, content in config.items()
            if (found := _MODULE.search(decode(content)))
        )
        self.settings = repr(self._modules)
        self.problems: dict[str, str] = {}
        self._known: dict[str, list[str]] = {}

    def find(self, importer: str, specifier: str) -> tuple[str | None, list[str]]:
        if specifier not in self._known:
            self._known[specifier] = self._candidates(specifier)
        tried = self._known[specifier]
        found = [folder for folder in tried if folder in self._folders]
        # Examples and templates often share a module's name.
        nearest = max(found, key=lambda f: len(posixpath.commonprefix([f, importer])), default=None)
        return nearest, tried

    def library(self, path: str) -> bytes:
        return b""

    def stem_of(self, path: str) -> str:
        return folder_of(path)

    def _candidates(self, specifier: str) -> list[str]:
        if not self._modules:  # GOPATH: HOST/OWNER/NAME/FOLDER
            parts = specifier.split("/")
            return ["/".join(parts[3:])] if "." in parts[0] else []
        return [
            posixpath.normpath(folder + specifier[len(name) :])
            for name, folder in self._modules
            if f"{specifier}/".startswith(f"{name}/")
        ]
