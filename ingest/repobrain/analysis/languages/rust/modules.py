"""Which file a crate's name means, by the `Cargo.toml` files of the repository."""

from __future__ import annotations

import posixpath
import tomllib
from collections.abc import Iterable, Iterator, Mapping

from repobrain.text.decoding import decode

_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


class RustModules:
    """A specifier is the name of a crate, or the path of a file."""

    def __init__(self, paths: Iterable[str], config: Mapping[str, bytes]) -> None:
        self._paths = set(paths)
        self._roots: dict[str, list[str]] = {}  # by the name of a package or of its library
        self._renamed: dict[str, str] = {}
        problems = {}
        for path, content in sorted(config.items()):
            try:
                self._read(posixpath.dirname(path), decode(content))
            except (ValueError, TypeError, AttributeError):
                problems[path] = "not understood, so other crates' calls into this one are missing"
        self.problems: dict[str, str] = problems
        self.settings = repr((self._roots, self._renamed))

    def find(self, importer: str, specifier: str) -> tuple[str | None, list[str]]:
        if specifier.endswith(".rs"):
            tried = [specifier]
        else:
            tried = self._roots.get(specifier) or self._roots.get(
                self._renamed.get(specifier, ""), []
            )
        found = [path for path in tried if path in self._paths]
        nearest = max(found, key=lambda p: len(posixpath.commonprefix([p, importer])), default=None)
        return nearest, tried

    def library(self, path: str) -> bytes:
        return b""

    def stem_of(self, path: str) -> str:
        return path

    def _read(self, folder: str, text: str) -> None:
        manifest = tomllib.loads(text)
        library = manifest.get("lib", {})
        root = posixpath.normpath(posixpath.join(folder, library.get("path", "src/lib.rs")))
        for name in _identifiers(manifest.get("package", {}).get("name"), library.get("name")):
            self._roots.setdefault(name, []).append(root)
        for holder in (manifest, manifest.get("workspace", {})):
            for table in _TABLES:
                for name, wanted in holder.get(table, {}).items():
                    if isinstance(wanted, dict) and "path" in wanted and "package" in wanted:
                        alias, package = _identifiers(name, wanted["package"])
                        self._renamed[alias] = package


def _identifiers(*names: str | None) -> Iterator[str]:
    return (name.replace("-", "_") for name in names if name)
