"""Which file an import means, by the settings of the compiler, the packages and the bundler."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from repobrain.analysis.languages.typescript import frameworks, libraries
from repobrain.analysis.languages.typescript.bundlers import settings_in
from repobrain.analysis.languages.typescript.files import EXTENSIONS, is_test_file, tool_of
from repobrain.analysis.outline import digest
from repobrain.text import jsonc
from repobrain.text.decoding import decode

Json = dict[str, Any]

_EXTENSION = re.compile(r"(?:\.d)?\.(?:[cm]?[tj]s|[tj]sx)$")
_OUTPUT_FOLDER = re.compile(r"^(?:(?:dist|build|lib|out|esm?|cjs|types)/)+(?:src/)?")
_ENTRY_FIELDS = ("source", "module", "main", "types")
_PACKAGE_FIELDS = ("name", "exports", "imports", *_ENTRY_FIELDS)
_MOST_NESTING = 8


class Aliases(NamedTuple):
    base: str | None = None  # `baseUrl`, from the root
    paths: Json | None = None
    folder: str = ""  # of the file that sets `paths`


class ScriptModules:
    def __init__(self, paths: Iterable[str], config: Mapping[str, bytes]) -> None:
        self._files: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._files[self.stem_of(path)].append(path)
        self.problems: dict[str, str] = {}
        self._tools = {path: tool for path in sorted(config) if (tool := tool_of(path))}
        self._config = {p: self._read(p, config[p]) for p in sorted(config) if p not in self._tools}
        self._packages: dict[str, Json] = {}
        self._named: dict[str, list[str]] = defaultdict(list)
        for path, content in self._config.items():
            if posixpath.basename(path) == "package.json":
                folder = posixpath.dirname(path)
                self._packages[folder] = {name: content.get(name) for name in _PACKAGE_FIELDS}
                needs = [content.get(name) for name in ("dependencies", "devDependencies")]
                self._packages[folder]["next"] = any(
                    isinstance(n, dict) and "next" in n for n in needs
                )
                if "jest" in content:
                    self._tools[path] = "jest"
                if isinstance(name := content.get("name"), str):
                    self._named[name].append(folder)
        self._aliases: dict[str, list[Aliases]] = defaultdict(list)
        for path in sorted(self._config, key=len):  # tsconfig.json before tsconfig.app.json
            if posixpath.basename(path).startswith(("tsconfig", "jsconfig")):
                aliases = self._aliases_in(path, ())
                if aliases.base is not None or aliases.paths:
                    self._aliases[posixpath.dirname(path)].append(aliases)
        for path, tool in self._tools.items():
            self._add_aliases_of(path, tool, decode(config[path]))
        self.settings = digest(repr((self._packages, self._aliases)))
        self._found: dict[tuple[str, str], tuple[str | None, list[str]]] = {}

    def _read(self, path: str, content: bytes) -> Json:
        text = decode(content)
        try:
            parsed = jsonc.loads(text) if text.strip() else {}
        except (ValueError, RecursionError):
            parsed = None
        if not isinstance(parsed, dict):
            self._warn(path, "is not a JSON object")
        return parsed if isinstance(parsed, dict) else {}

    def _warn(self, path: str, fault: str) -> None:
        if not is_test_file(path):
            self.problems[path] = f"{fault}, so imports that rely on it are not followed"

    def _add_aliases_of(self, path: str, tool: str, text: str) -> None:
        paths, roots = settings_in(path, tool, text)
        folder = posixpath.dirname(path)
        home = self._home(folder) or ""
        scope = folder if tool in frameworks.FIXED_ALIASES else home
        for start in dict.fromkeys((folder, scope)):
            if paths:
                self._aliases[scope].append(Aliases(None, paths, start))
            self._aliases[scope] += [Aliases(_join(start, root)) for root in roots]

    def _home(self, folder: str) -> str | None:
        return next((above for above in _ancestors(folder) if above in self._packages), None)

    def next_application(self, path: str) -> str | None:
        """The folder of the file's package, if that uses Next.js."""
        home = self._home(posixpath.dirname(path))
        return home if home is not None and self._packages[home]["next"] else None

    def library(self, path: str) -> bytes:
        return libraries.facts(path)

    def stem_of(self, path: str) -> str:
        return _EXTENSION.sub("", path)

    def find(self, importer: str, specifier: str) -> tuple[str | None, list[str]]:
        key = posixpath.dirname(importer), specifier
        if key not in self._found:
            self._found[key] = self._search(*key)
        return self._found[key]

    def _search(self, folder: str, specifier: str) -> tuple[str | None, list[str]]:
        tried = []
        for candidate in self._candidates(folder, specifier.partition("?")[0]):
            stems = [self.stem_of(candidate), _join(candidate, "index")]
            for stem in stems[specifier.endswith(("/", "/.", "..")) or specifier == "." :]:
                tried.append(stem)
                if options := self._files.get(stem):
                    return min(options, key=lambda path: _preference(path, candidate)), tried
        return libraries.paths().get(specifier), tried

    def _candidates(self, folder: str, specifier: str) -> Iterator[str]:
        if specifier.startswith("."):
            yield (target := _join(folder, specifier))
            if target in self._packages:
                yield from self._entries(target, "")
            return
        for above in _ancestors(folder):
            for aliases in self._aliases.get(above, ()):
                base = aliases.folder if aliases.base is None else aliases.base
                yield from (_join(base, each) for each in _mapped(aliases.paths, specifier))
                if aliases.base is not None:
                    yield _join(base, specifier)
        if specifier.startswith("#"):
            if (home := self._home(folder)) is not None:
                yield from _sources(home, _mapped(self._packages[home]["imports"], specifier))
        elif package := self._package(folder, specifier):
            yield from self._entries(*package)

    def _package(self, folder: str, specifier: str) -> tuple[str, str] | None:
        """The folder of the workspace package that is meant, and the path inside it."""
        pieces = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        homes = self._named.get("/".join(pieces[:length]))
        if not homes:
            return None
        nearest = max(
            homes, key=lambda home: (len(posixpath.commonpath([home, folder])), -len(home))
        )
        return nearest, "/".join(pieces[length:])

    def _entries(self, home: str, inner: str) -> Iterator[str]:
        package = self._packages[home]
        exports = package["exports"]
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            exports = {".": exports}
        targets = list(_mapped(exports, f"./{inner}" if inner else "."))
        if not inner:
            targets += _strings([package[name] for name in _ENTRY_FIELDS])
        return _sources(home, [*targets, inner or "index", f"src/{inner or 'index'}"])

    def _aliases_in(self, path: str, heirs: tuple[str, ...]) -> Aliases:
        content, folder, found = self._config.get(path), posixpath.dirname(path), Aliases()
        if not content or path in heirs or len(heirs) > _MOST_NESTING:
            return found
        for name in _strings(content.get("extends")):
            package = None if name.startswith(".") else self._package(folder, name)
            target = _join(*package) if package else _join(folder, name)
            options = (target, f"{target}.json", _join(target, "tsconfig.json"))
            base = next((option for option in options if option in self._config), "")
            is_generated = any(
                self._tools.get(_join(folder, f"{tool}.config{extension}"))
                for tool in frameworks.FIXED_ALIASES
                for extension in EXTENSIONS
            )
            if (
                not base
                and name.startswith(".")
                and "node_modules" not in name
                and not is_generated
            ):
                self._warn(path, f"extends {name}, which was not found")
            inherited = self._aliases_in(base, (*heirs, path))
            if inherited.base is not None:
                found = found._replace(base=inherited.base)
            if inherited.paths is not None:
                found = found._replace(paths=inherited.paths, folder=inherited.folder)
        settings = content.get("compilerOptions")
        if isinstance(settings, dict):
            # `${configDir}` is the folder of the file that the chain of `extends` starts from.
            start = "/" + posixpath.dirname(heirs[0] if heirs else path)
            if isinstance(url := settings.get("baseUrl"), str):
                found = found._replace(base=_join(folder, url.replace("${configDir}", start)))
            if isinstance(paths := settings.get("paths"), dict):
                paths = {
                    pattern: [each.replace("${configDir}", start) for each in _strings(targets)]
                    for pattern, targets in paths.items()
                }
                found = found._replace(paths=paths, folder=folder)
        return found


def _join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/"))).lstrip("/")
    return "" if joined == "." else joined


def _ancestors(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = posixpath.dirname(folder)
    yield ""


def _strings(value: object, depth: int = 0) -> list[str]:
    """All that a string, a list or a table of conditions holds."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list) and depth < _MOST_NESTING:
        return [each for item in value for each in _strings(item, depth + 1)]
    return [value] if isinstance(value, str) else []


def _mapped(table: object, specifier: str) -> list[str]:
    """The targets of the exact pattern, or else of the one with the longest start."""
    if not isinstance(table, dict):
        return []
    if specifier in table:
        return _strings(table[specifier])
    for pattern in sorted(table, key=lambda pattern: -pattern.find("*")):
        start, star, end = pattern.partition("*")
        if star and specifier.startswith(start) and specifier[len(start) :].endswith(end):
            middle = specifier[len(start) : len(specifier) - len(end)]
            return [target.replace("*", middle) for target in _strings(table[pattern])]
    return []


def _sources(home: str, targets: Iterable[str]) -> Iterator[str]:
    """A package names its build output, which is made from the like-named source."""
    for target in targets:
        inner = _join("", target)
        if (bare := _OUTPUT_FOLDER.sub("", inner)) != inner:
            yield _join(home, f"src/{bare}")
        yield _join(home, inner)
        if bare != inner:
            yield _join(home, bare)


def _preference(path: str, wanted: str) -> tuple[bool, bool, bool, int]:
    """`a.js` means `a.ts` before `a.js`, and `a.mjs` means `a.mts`. Declarations come last."""
    extension, asked = posixpath.splitext(path)[1], posixpath.splitext(wanted)[1]
    if extension not in EXTENSIONS:  # a component, or a script that has none
        return True, True, True, len(EXTENSIONS)
    is_other_format = (
        extension[1] in "cm" if asked[1:2] not in ("c", "m") else extension[1] != asked[1]
    )
    is_declaration = path.removesuffix(extension).endswith(".d")
    return (
        is_declaration,
        is_other_format,
        extension != asked and "t" in asked,
        EXTENSIONS.index(extension),
    )
