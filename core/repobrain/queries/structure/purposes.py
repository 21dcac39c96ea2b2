"""What a project and its parts are for, quoted from its READMEs, manifests and doc comments."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from repobrain.graph.connection import Row
from repobrain.model.ids import file_id, kind_of
from repobrain.model.results.overview import Quote
from repobrain.queries.reader import Reader
from repobrain.queries.structure.tree import ROOT, Tree, folders_of, joined
from repobrain.text.introductions import introduction, listed_paths, subject_of, summary, title_of
from repobrain.text.redaction import redact_source
from repobrain.text.wording import shortened

_LONGEST_PURPOSE = 200
_LONGEST_ABOUT = 420
_README = re.compile(r"readme(\.(md|mdx|markdown|rst|adoc|txt))?", re.IGNORECASE)
_GUIDE = re.compile(
    r"(readme|contributing|agents|claude|hacking|develop\w*|.*(architecture|layout|structure).*)"
    r"\.(md|rst)",
    re.IGNORECASE,
)
_GO_PACKAGE = re.compile(r"(?m)^// Package \w+ .*(?:\n//.*)*(?=\s+package )")
_OF_ITSELF = re.compile(r"(?i)this (?:document|page|readme)\b")
_PAGE = re.compile(r"docs?/.*\.(md|rst|txt)")
# The files whose doc comment speaks for their folder.
_FRONT_FILES = ("__init__", "doc", "lib", "mod", "index", "package-info", "main")
# A definition speaks for a part if it is this much of it, or less and is a type of its name.
_DOMINANT_SHARE = 0.4
_NAMESAKE_SHARE = 0.1


class Purposes:
    def __init__(self, reader: Reader, tree: Tree) -> None:
        self._reader = reader
        self._tree = tree

    def title(self, folder: str, name: str) -> str:
        """The README's heading, unless that shares no word with the name, as a warning does not."""
        headings = (title_of(self._tree.text(path)) for path in self._readmes(folder))
        words = re.findall(r"[^\W\d_]{2,}", name.rstrip("/").rpartition("/")[2].lower())
        return next((h for h in headings if any(w in h.lower() for w in words)), name)

    def about(self, folder: str) -> Quote | None:
        """A few sentences on the whole project, or on one folder."""
        readmes = [(path, self._tree.text(path)) for path in self._readmes(folder)]
        said = [
            *((introduction(text), path) for path, text in readmes),
            *self._described(folder),
            *(self._of_code(folder) if folder != ROOT else ()),
            *((introduction(text, anywhere=True), path) for path, text in readmes),
        ]
        return _first(iter(said), _LONGEST_ABOUT)

    def of(self, path: str, definitions: Sequence[Row] = (), lines: int = 0) -> Quote | None:
        """One sentence on a part. `definitions` are those at the top of its files."""

        def said() -> Iterator[tuple[str, str]]:
            yield from self._described(path)
            for readme in self._readmes(path):
                yield summary(introduction(self._tree.text(readme))), readme
            yield from self._of_code(path)
            name = _plain(path)
            # A variable's comment is a note on its value.
            described = (each for each in definitions if kind_of(each["id"]) != "variable")
            largest = sorted(described, key=lambda each: -each["lines"])
            yield from (_spoken_by(d) for d in largest if d["lines"] >= _DOMINANT_SHARE * lines)
            for page in self._pages.get(name, ()):
                text = summary(introduction(self._tree.text(page)))
                if name and name in _plain(subject_of(text)):
                    yield text, page
            for each in largest:
                # `FtpTransport` may speak for transport.py, but not for a folder of transports.
                before = ".*" if path in self._tree.files else "(base|abstract)?"
                is_namesake = name and re.fullmatch(before + name, _plain(each["name"]))
                is_type = kind_of(each["id"]) != "function"
                if is_namesake and is_type and each["lines"] >= _NAMESAKE_SHARE * lines:
                    yield _spoken_by(each)

        return _first(said(), _LONGEST_PURPOSE)

    def _described(self, folder: str) -> Iterator[tuple[str, str]]:
        return ((each.description, path) for path, each in self._tree.manifests_in(folder))

    def _of_code(self, path: str) -> Iterator[tuple[str, str]]:
        """Its line in a guide to the layout, and the doc comment of the file that fronts it."""
        if path in self._listed:
            yield self._listed[path]
        beside = [p for f in (path, joined(path, "src")) for p in self._tree.beside.get(f, ())]
        stems = (*_FRONT_FILES, posixpath.basename(path))
        front = [p for stem in stems for p in beside if _stem(p) == stem]
        # In Go, any one file may hold the package's comment.
        files = [path, *front, *(p for p in beside if p.endswith(".go"))]
        query = "WHERE n.doc <> '' RETURN n.path AS path, n.doc AS doc"
        docs = {row["path"]: row["doc"] for row in self._reader.around(map(file_id, files), query)}
        for file in files:
            if file in docs and (file in (path, *front) or docs[file].startswith("Package ")):
                yield summary(docs[file]), file
            elif file.endswith(".go") and (found := _GO_PACKAGE.search(self._tree.text(file))):
                yield summary(re.sub(r"(?m)^// ?", "", found[0])), file

    def _readmes(self, folder: str) -> list[str]:
        folders = (ROOT, ".github") if folder == ROOT else (folder,)
        beside = (path for each in folders for path in self._tree.beside.get(each, ()))
        return [path for path in beside if _README.fullmatch(posixpath.basename(path))]

    @cached_property
    def _listed(self) -> dict[str, tuple[str, str]]:
        found: dict[str, tuple[str, str]] = {}
        for guide in self._tree.files:
            if guide.count("/") <= 2 and _GUIDE.fullmatch(posixpath.basename(guide)):
                folder = next(folders_of(guide))
                base = folder if folder in self._tree.manifests else ROOT
                for path, text in listed_paths(self._tree.text(guide)):
                    found.setdefault(joined(base, path), (text, guide))
        return found

    @cached_property
    def _pages(self) -> dict[str, list[str]]:
        """The manual's pages by their names."""
        found: dict[str, list[str]] = {}
        for path in filter(_PAGE.fullmatch, self._tree.files):
            found.setdefault(_plain(path), []).append(path)
        return found


def _spoken_by(definition: Row) -> tuple[str, str]:
    name, text = definition["name"], summary(definition["doc"] or "")
    return text if name in text or not text else f"{name}: {text}", definition["path"]


def _first(said: Iterator[tuple[str, str]], most: int) -> Quote | None:
    for text, path in said:
        if text.count(" ") >= 1 and not _OF_ITSELF.match(text):
            return {"text": shortened(redact_source(text), most), "path": path}
    return None


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _plain(path: str) -> str:
    """A name without its case, separators, extension and plural."""
    return re.sub(r"[\W_]", "", _stem(path).lower()).removesuffix("s")
