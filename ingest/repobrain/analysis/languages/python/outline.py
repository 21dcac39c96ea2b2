"""The definitions in some source text, with their fingerprints and keys."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Final

from repobrain.analysis.languages.python.canonical import statements
from repobrain.analysis.outline import digest, unique_key
from repobrain.model.code import Kind

MIN_BODY: Final = 40  # characters; shorter bodies are too alike to identify a renamed function
MAX_NESTING: Final = 20
_HEADER: Final = re.compile(r"(?:`async`)?`(def|class)`(\w+)")
_ASSIGNMENT: Final = re.compile(r"([^\W\d]\w*(?:,\w+)*)(?:[-+|]?=(?!=)|:.|\[.*\]=)")
_TYPE_ALIAS: Final = re.compile(r"\s*type +(\w+)")
_SCRIPT: Final = (
    "`for`",
    "`while`",
    "`with`",
    "`if`__name__==",
)  # what these assign is as good as local
_BOOKKEEPING: Final = frozenset({"_", "__all__", "__slots__", "__doc__"})
_ROLE: Final = re.compile(r"@(?:\w+\.)*(overload)$|@[\w.]+\.(setter|deleter)$")


@dataclass(slots=True, eq=False)
class PythonEntry:
    kind: Kind
    local: str
    role: str  # "overload", "setter", "deleter" or ""
    first_line: int = 0
    line: int = 0
    end_line: int = 0
    hash: str = ""
    body_hash: str = ""
    doc: str = ""
    decorators: str = ""
    in_function: bool = False
    parent: PythonEntry | None = None


def outline(text: str) -> list[PythonEntry]:
    """Every definition, outer ones first. Each overload is still on its own."""
    entries: list[PythonEntry] = []
    stream: list[str] = []  # statements, with ">" and "<" where the indentation changes
    indents = [0]
    scopes: list[tuple[int, int, int, PythonEntry]] = []  # indent; where it and its header start
    decorated_at = first_line = last_line = script_indent = -1
    lines = text.split("\n") if "type " in text else []

    def close(indent: int) -> None:
        while scopes and scopes[-1][0] >= indent:
            own_indent, start, header, entry = scopes.pop()
            while indents[-1] > own_indent:
                indents.pop()
                stream.append("<")
            entry.end_line = last_line
            entry.hash = digest("\n".join(stream[start:]))
            signature = stream[header].partition(entry.local.rpartition(".")[2] + "(")[2]
            body = "\n".join(stream[header + 1 :])
            entry.body_hash = digest(signature + body) if len(body) >= MIN_BODY else ""

    for indent, line, end, code, contents in statements(text):
        if scopes and scopes[-1][0] >= indent:
            close(indent)
        if indent <= script_indent:
            script_indent = -1
        if indent != indents[-1]:
            while indents[-1] > indent:
                indents.pop()
                stream.append("<")
            if indent > indents[-1]:
                indents.append(indent)
                stream.append(">")
        if code[:1] == "@":
            if decorated_at < 0:
                decorated_at, first_line = len(stream), line
        else:
            if code[-1:] == ":" and (header := _HEADER.match(code)) and len(scopes) < MAX_NESTING:
                if decorated_at < 0:
                    decorated_at, first_line = len(stream), line
                entry = _entry(header, scopes[-1][3] if scopes else None, stream[decorated_at:])
                entry.first_line, entry.line = first_line, line
                entries.append(entry)
                scopes.append((indent, decorated_at, len(stream), entry))
            elif code == '"' and scopes and scopes[-1][2] == len(stream) - 2:
                scopes[-1][3].doc = contents
            elif not (around := scopes and scopes[-1][3]) or not _is_local(around):
                if code.startswith(_SCRIPT) and script_indent < 0:
                    script_indent = indent
                elif script_indent < 0 and (assigned := _ASSIGNMENT.match(code)):
                    may_alias = bool(lines) and code[:4] == "type"
                    alias = _TYPE_ALIAS.match(lines[line - 1]) if may_alias else None
                    entries += _variables(assigned, alias, contents, around or None, line, end)
            decorated_at = -1
        stream.append(f"{code}\0{contents}\0" if contents else code)
        last_line = end
    close(0)
    return entries


def _entry(header: re.Match[str], parent: PythonEntry | None, decorators: list[str]) -> PythonEntry:
    roles = decorators and [found[1] or found[2] for found in map(_ROLE.match, decorators) if found]
    return PythonEntry(
        kind="function" if header[1] == "def" else "class",
        local=f"{parent.local}.{header[2]}" if parent else header[2],
        role=roles[0] if roles else "",
        decorators="\n".join(decorators),
        in_function=parent is not None and _is_local(parent),
        parent=parent,
    )


def _is_local(scope: PythonEntry) -> bool:
    return scope.in_function or scope.kind == "function"


def _variables(
    assigned: re.Match[str],
    alias: re.Match[str] | None,
    strings: str,
    parent: PythonEntry | None,
    line: int,
    end: int,
) -> Iterator[PythonEntry]:
    value = assigned.string[assigned.end(1) :] + strings
    if value[0] == "[" and not alias:  # an item is set
        return
    for name in [alias[1]] if alias else assigned[1].split(","):
        if name not in _BOOKKEEPING:
            local = f"{parent.local}.{name}" if parent else name
            entry = PythonEntry("type" if alias else "variable", local, "", line, line, end)
            entry.hash, entry.parent = digest(name + value), parent
            entry.body_hash = digest(value) if len(value) >= MIN_BODY else ""
            yield entry


def keyed(entries: Iterable[PythonEntry]) -> dict[str, list[PythonEntry]]:
    """The entries by key. Several under one key are overloads, or assignments to one variable."""
    groups: dict[str, list[PythonEntry]] = {}
    counts: dict[str, int] = {}
    latest: dict[str, list[PythonEntry]] = {}
    variables: dict[str, list[PythonEntry]] = {}
    for entry in entries:
        key = entry.local
        if entry.kind in ("variable", "type"):
            variables.setdefault(key, []).append(entry)
            continue
        if key in latest:
            if latest[key][-1].role == "overload":
                latest[key].append(entry)
                continue
            if entry.role in ("setter", "deleter"):
                key = f"{key}~{entry.role}"
        groups[unique_key(key, counts)] = latest[entry.local] = [entry]
    return groups | {key: group for key, group in variables.items() if key not in groups}


def fingerprint(group: list[PythonEntry]) -> str:
    return group[0].hash if len(group) == 1 else digest("".join(entry.hash for entry in group))
