"""The code that open issues and decisions speak of. A name counts only if it is written as code,
and only if it fits one definition."""

from __future__ import annotations

import builtins
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from repobrain.model import ids
from repobrain.model.code import Definition
from repobrain.model.history import Issue
from repobrain.text.fences import message_without_code
from repobrain.text.targets import is_within, parse

_PYTHON_FRAME = re.compile(r'File "(?P<path>[^"\n]+)", line (?P<line>\d{1,9}), in (?P<name>\S+)')
_PYTEST_FRAME = re.compile(r"^(?P<path>\S+\.py):(?P<line>\d{1,9}): in (?P<name>\S+)", re.MULTILINE)
_JAVASCRIPT_FRAME = re.compile(
    r"\bat (?:async |new )?(?P<name>[\w$.#<>]+) (?:\[as \w+\] )?"
    r"\((?P<path>[^()\n]+?):(?P<line>\d{1,9}):\d+\)"
)
_SPAN = re.compile(r"`+([^`\n]+)`+")
_URL = re.compile(r"https?://[^\s)>\]]+")
_BLOB = re.compile(r"/(?:blob|blame)/[^/]+/([^#?]+)")
_PATH = re.compile(r"(?<![\w@./\\-])[\w@./\\-]+\.[A-Za-z]\w{0,7}(?:::[\w.:]+)?")
_NAME = re.compile(r"(?<![\w$./\\-])@?([A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*)(\()?")
_COMPOUND = re.compile(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z]")
# Names that every project has, so that alone they say nothing about this one.
_EVERYDAY = frozenset(dir(builtins)) | frozenset(
    """add all app append apply args async await body build call check clear close config connect
    context copy count create data debug default delete error extend false fetch file find get
    handle handler head headers index init insert install items join json key keys length load log
    main make match message method name new none null options parse patch path pop post push put
    read remove render replace request reset response result return run save send setup split
    start status stop string test text this true update url use value values version view
    write""".split()  # noqa: SIM905
)
_EVERYDAY_FILES = re.compile(
    r"(__\w+__|app|main|index|server|setup|test|tests|conftest|config|settings|models|views|urls"
    r"|utils|script|example|run|wsgi|asgi|package|tsconfig|pyproject|requirements)\.\w+"
)
_PACKAGES = re.compile(r".*(?:site-packages|dist-packages|node_modules)/")
_SOURCE_ROOTS = ("src/", "lib/")


class _Symbol(NamedTuple):
    path: str
    definition: Definition

    @property
    def id(self) -> str:
        return ids.symbol_id(self.definition.kind, self.path, self.definition.key)


def mentions(
    issues: Iterable[Issue], paths: Collection[str], definitions: Iterable[tuple[str, Definition]]
) -> list[tuple[int, str, str]]:
    """(issue number, node id, how), where how is "traceback", "path" or "name"."""
    open_issues = [issue for issue in issues if issue.state == "open"]
    if not open_issues:
        return []
    code = CodeIndex(paths, definitions)
    found: dict[tuple[int, str], str] = {}
    for issue in open_issues:
        for node_id, how in code_named(f"{issue.title}\n{issue.body}", code):
            found.setdefault((issue.number, node_id), how)
    return sorted((number, node_id, how) for (number, node_id), how in found.items())


def code_named(text: str, code: CodeIndex) -> Iterator[tuple[str, str]]:
    """The id of each file and definition that a text names, and how it does."""
    for pattern in (_PYTHON_FRAME, _PYTEST_FRAME, _JAVASCRIPT_FRAME):
        for frame in pattern.finditer(text):
            if path := code.file(frame["path"]):
                symbol = code.in_file(path, frame["name"].rpartition(".")[2], int(frame["line"]))
                yield symbol.id if symbol else ids.file_id(path), "traceback"
        text = pattern.sub(" ", text)
    # A block holds the reporter's own program, or output: its names are not claims about ours.
    text = message_without_code(text)
    linked = [blob[1] for url in _URL.findall(text) if (blob := _BLOB.search(url))]
    # A link may lead into another project, which has a changelog and a docs/conf.py too.
    linked = [path for path in linked if "/" in path and path in code.source_files]
    text = _URL.sub(" ", text)
    files = set()
    for written in (*linked, *_PATH.findall(text)):
        typed = parse(written.rstrip(".:"))
        if path := code.file(typed.path):
            files.add(path)
            symbol = code.in_file(path, re.split(r"[.:]", typed.name or "")[-1], 0)
            yield symbol.id if symbol else ids.file_id(path), "path"
    quoted = [(span.strip(), True) for span in _SPAN.findall(text)]
    for passage, in_backticks in (*quoted, (_SPAN.sub(" ", text), False)):
        for name, called in _NAME.findall(passage):
            whole = in_backticks and passage.lstrip("@.").partition("(")[0] == name
            if symbol := code.named(name, files, as_code=whole or bool(called)):
                yield symbol.id, "name"


class CodeIndex:
    def __init__(
        self, paths: Collection[str], definitions: Iterable[tuple[str, Definition]]
    ) -> None:
        self._paths: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._paths[path.rpartition("/")[2]].append(path)
        self._symbols: dict[str, list[_Symbol]] = defaultdict(list)
        for path, definition in definitions:
            self._symbols[definition.name].append(_Symbol(path, definition))
        self.source_files = {s.path for symbols in self._symbols.values() for s in symbols}

    def file(self, written: str) -> str:
        """The one file that a path means, also where it is an installed copy's."""
        written = re.sub(r"\\+", "/", written).removeprefix("./")
        installed = bool(_PACKAGES.match(written))
        written = _PACKAGES.sub("", written)
        name = written.rpartition("/")[2]
        candidates = self._paths.get(name, [])
        if written == name and (installed or _EVERYDAY_FILES.fullmatch(name)):
            return ""
        if written in candidates:
            return written
        fitting = [path for path in candidates if path.endswith(f"/{written}")]
        if written == name and not _COMPOUND.search(name):
            fitting = [path for path in fitting if not _is_aside(path)]
        if not fitting and not installed:
            # Someone's checkout. A bare file name at the end of it could be anyone's file.
            tails = {path: _without_source_root(path) for path in candidates}
            fitting = [
                path
                for path, tail in tails.items()
                if "/" in path and written.endswith(f"/{tail if '/' in tail else path}")
            ]
        return fitting[0] if len(fitting) == 1 else ""

    def in_file(self, path: str, name: str, line: int) -> _Symbol | None:
        """The line may be from another version, so it only decides between namesakes."""
        found = [symbol for symbol in self._symbols.get(name, ()) if symbol.path == path]
        if len(found) > 1:
            found = [s for s in found if s.definition.first_line <= line <= s.definition.end_line]
        return found[0] if len(found) == 1 else None

    def named(self, written: str, files: set[str], *, as_code: bool) -> _Symbol | None:
        *scopes, name = written.split(".")
        found = self._symbols.get(name, [])
        compound = bool(_COMPOUND.search(name))
        qualified = [s for s in found if scopes and _is_within(s, scopes)]
        if qualified:
            found = qualified
        elif compound:
            # In prose, capitals inside a word are as often a product's name as a class's.
            if not as_code and name[0].isupper():
                return None
            if scopes:  # a method on some object, or another library's function
                found = [s for s in found if "." in s.definition.local]
        elif scopes or not as_code or name in _EVERYDAY or len(name) < 3 or name.startswith("__"):
            return None
        if len(found) > 1:
            found = [s for s in found if s.path in files] or [
                s for s in found if not _is_aside(s.path)
            ]
        elif found and not compound and not qualified and _is_aside(found[0].path):
            return None
        # A property's getter and setter are one thing to whoever writes its name.
        return found[0] if len({(s.path, s.definition.local) for s in found}) == 1 else None


def _is_within(symbol: _Symbol, scopes: list[str]) -> bool:
    """A member must be written with its own class."""
    *owners, _ = symbol.definition.local.lower().split(".")
    is_owned = not owners or owners[-1] == scopes[-1].lower()
    return is_owned and is_within(symbol.definition.qname, scopes)


def _is_aside(path: str) -> bool:
    """Tests and examples reuse the names of the code, and of everything else."""
    return bool(re.search(r"(^|[/._])(tests?|spec|examples?|docs?)[/._]", path))


def _without_source_root(path: str) -> str:
    return next((path.removeprefix(r) for r in _SOURCE_ROOTS if path.startswith(r)), path)
