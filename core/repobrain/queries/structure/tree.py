"""The files under a folder, what each is there for, and the parts that the code falls into."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from repobrain.analysis.file_roles import is_program, is_unread
from repobrain.analysis.languages import language_of
from repobrain.model.results.overview import Role, Supporting
from repobrain.queries.files import bytes_of
from repobrain.queries.reader import Reader
from repobrain.queries.structure.manifests import Manifest, is_manifest, read_manifest
from repobrain.text.decoding import decode

ROOT = "."
_FILES = (
    "MATCH (f:File) OPTIONAL MATCH (f)-[:DEFINES]->(s) RETURN f.path AS path, f.test AS test, "
    "f.language AS language, max(s.end_line) AS lines"
)
# These names mean this only at the top of a package: `com/example` and `agent/tools` are code.
_FOLDER_ROLES: dict[Role, re.Pattern[str]] = {
    "tests": re.compile(r"(\w+[_.-])?tests?([_-]\w+)?|__tests__|testing|specs?|e2e|fixtures|fuzz"),
    "docs": re.compile(r"docs?(_src)?|documentation|website"),
    "examples": re.compile(r"_?examples?|samples?|demos?|playgrounds?|template-.+"),
    "tooling": re.compile(r"\..+|scripts?|hack|ci|extras|(perf|bench)(es|marks?|suite)?|packaging"),
    "vendored": re.compile(r"_?vendor(ed)?|third[_-]?party|node_modules"),
}
_SETTINGS = re.compile(
    r"\..+|.+\.(config|conf|d)(\.\w+)?\.[cm]?[jt]s|(setup|conftest|noxfile|magefile|build)\.\w+"
    r"|(gulp|grunt)file\.\w+|.+\.(gradle\.kts|gemspec|sh)",
    re.IGNORECASE,
)
_SETS_UP = re.compile(r"setuptools|distutils|\bsetup\(\s*name\b")
_BUNDLED = re.compile(r"(^|/)(vendor|node_modules|wwwroot/lib)/|\.min\.js$")
_UNREAD_LINES = 100
# Files such as Terraform or YAML are the product where they outnumber programs by this much.
_OUTNUMBERED = 8
# A folder is shown as its parts if it holds more of the code than this,
_LARGE = 0.3
# or than this, where it has several others beside it,
_SEVERAL, _MOST = 5, 0.6
# or than this, where it is a collection (one folder for each command) or has only files.
_COLLECTION, _NEARLY_ALL = 20, 0.85
# Up to this many packages are each divided as if they were the whole.
_FEW_PACKAGES = 3
_WEIGHTY_PACKAGE = 0.08


class File(NamedTuple):
    path: str
    test: bool
    language: str
    lines: int


def folders_of(path: str) -> Iterator[str]:
    """From the inside out, ending with the root."""
    while path := path.rpartition("/")[0]:
        yield path
    yield ROOT


def joined(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


class Tree:
    """A project's files, seen from one of its folders."""

    def __init__(self, reader: Reader, top: str = ROOT) -> None:
        self.top = top
        self._root = reader.checkout.root
        self._texts: dict[str, str] = {}
        self.files = {
            row["path"]: File(**{**row, "lines": row["lines"] or _lines_without_definitions(row)})
            for row in sorted(reader.read(_FILES), key=lambda row: row["path"])
        }
        self.beside: defaultdict[str, list[str]] = defaultdict(list)  # a folder's own files
        self.manifests: defaultdict[str, list[str]] = defaultdict(list)  # by folder
        for path in self.files:
            folder, name = posixpath.split(path)
            self.beside[folder or ROOT].append(path)
            # An application may call any module `setup`.
            if is_manifest(name) and (name != "setup.py" or _SETS_UP.search(self.text(path))):
                self.manifests[folder or ROOT].append(path)
        prefix = "" if top == ROOT else f"{top}/"
        self._inside = [file for path, file in self.files.items() if path.startswith(prefix)]
        self._folder_roles: dict[tuple[str, bool], tuple[Role, str] | None] = {}
        self._roles = {file.path: self._role_of(file) for file in self._inside}

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = decode(bytes_of(self._root, path)).replace("\r\n", "\n")
        return self._texts[path]

    def manifests_in(self, folder: str) -> Iterator[tuple[str, Manifest]]:
        for path in self.manifests.get(folder, ()):
            yield path, read_manifest(posixpath.basename(path), self.text(path))

    def package_of(self, path: str) -> str:
        return next((f for f in (path, *folders_of(path)) if f in self.manifests), ROOT)

    @cached_property
    def code(self) -> dict[str, File]:
        """The product's own code. Failing that, any code, and failing that, any file."""
        programs = [file for file in self._inside if is_program(file.path)]
        own = [file for file in programs if self._roles[file.path][0] == "code"]
        rest = (file for file in self._inside if self._roles[file.path][0] == "code")
        others = [file for file in rest if is_unread(file.path) and not is_program(file.path)]
        own += others if len(others) > _OUTNUMBERED * len(own) else []
        return {file.path: file for file in own or programs or self._inside}

    @cached_property
    def parts(self) -> dict[str, list[str]]:
        """Folders and files that together hold all the code, each with its files of code."""
        held: defaultdict[str, list[str]] = defaultdict(list)
        children: defaultdict[str, set[str]] = defaultdict(set)
        for path in self.code:
            held[inner := path].append(path)
            for folder in folders_of(path):
                held[folder].append(path)
                children[folder].add(inner)
                inner = folder
        size = {place: sum(self.code[p].lines for p in paths) for place, paths in held.items()}
        by_package = Counter[str]()
        for path, file in self.code.items():
            by_package[self.package_of(path)] += file.lines
        weighty = [p for p, n in by_package.items() if n > _WEIGHTY_PACKAGE * size[self.top]]
        wholes = weighty if len(weighty) <= _FEW_PACKAGES else []

        def divided(place: str, whole: int, peers: int) -> Iterator[str]:
            inner = children.get(place, set())
            whole = size[place] if place in wholes else whole
            folders = sum(child in children for child in inner)
            is_flat = folders >= _COLLECTION or (not folders and peers > 2)
            most = _NEARLY_ALL if is_flat else _MOST if peers >= _SEVERAL else _LARGE
            only_leads_on = place not in self.manifests and (
                folders == len(inner) == 1 or not inner.isdisjoint(self.manifests)
            )
            if inner and (size[place] > most * whole or only_leads_on):
                for child in sorted(inner):
                    yield from divided(child, whole, len(inner))
            else:
                yield place

        found = divided(self.top, size[self.top], 1) if self.code else ()
        return {part: held[part] for part in found}

    def supporting(self) -> list[Supporting]:
        """The folders of tests, documents, examples and the like, the largest first."""
        roles = (role for path, role in self._roles.items() if path not in self.code)
        sizes = Counter(role for role in roles if role[1] and "/." not in f"/{role[1]}")
        found: dict[Role, Supporting] = {}
        for (role, folder), files in sizes.most_common():
            group = found.setdefault(role, {"role": role, "folders": [], "files": 0})
            group["folders"].append(folder)
            group["files"] += files
        return list(found.values())

    def _role_of(self, file: File) -> tuple[Role, str]:
        """With the folder that gives it, if one does."""
        folder = next(folders_of(file.path))
        if (folder, file.test) not in self._folder_roles:
            self._folder_roles[folder, file.test] = self._role_from_folders(file)
        if given := self._folder_roles[folder, file.test]:
            return given
        if file.test:
            return "tests", ""
        if _BUNDLED.search(file.path):
            return "vendored", ""
        is_top = folder == ROOT or folder in self.manifests
        is_setting = is_top and _SETTINGS.fullmatch(posixpath.basename(file.path))
        return "tooling" if is_setting else "code", ""

    def _role_from_folders(self, file: File) -> tuple[Role, str] | None:
        folders = list(folders_of(file.path))[::-1]
        for outer, folder in pairwise(folders[folders.index(self.top) :]):
            name, is_top = (
                posixpath.basename(folder).lower(),
                outer == ROOT or outer in self.manifests,
            )
            for role, pattern in _FOLDER_ROLES.items():
                if (is_top or (role == "tests" and file.test)) and pattern.fullmatch(name):
                    return role, folder
        return None


def _lines_without_definitions(row: dict[str, str]) -> int:
    return 1 if language_of(row["path"]) else _UNREAD_LINES
