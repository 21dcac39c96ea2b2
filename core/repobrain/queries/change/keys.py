"""The names on the changed lines of any text file: columns, settings, variables and other keys.

Only keys are taken, and never values, since a value may be a secret.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repobrain.analysis.file_roles import is_program, is_unread
from repobrain.model.history import FileChange
from repobrain.queries.change.comparison import Comparison
from repobrain.queries.past.patches import Hunk
from repobrain.text.names import is_compound
from repobrain.text.redaction import may_hold_secret, redact_source

_LONGEST_LINE = 1000
_NAME = re.compile(r"(?<![\w.-])[A-Za-z_]\w*(?:[.-][A-Za-z_]\w*)*", re.ASCII)
_SETTINGS = re.compile(
    r"\.(?:ya?ml|json5?c?|toml|properties|ini|cfg|conf|env|tfvars)(?:\.\w+)?$|(?:^|/)(?:\.?env|Dockerfile)[^/]*$"
)
_SETTING = re.compile(
    r"""\s*(?:-\s+name:\s*["']?([A-Z][A-Z\d]*_\w+)["']?\s*$"""
    r"""|(?:-\s+|export\s+|ENV\s+|ARG\s+)?["']?([A-Za-z_][\w.-]*)["']?\s*[:=])"""
)
_VARIABLE = re.compile(r"\$\{?([A-Za-z_][\w.-]*\w)")
_SCHEMAS = (".prisma", ".graphql", ".graphqls", ".gql", ".proto")
_FIELD = re.compile(r"\s+(?:[\w.<>, ]+ (\w+) = \d|(\w+)\s*[:( ]\s*[\w\[])")
_ENTRY = re.compile(r"""\s*["']([A-Za-z_][\w.-]*)["']\s*(?::|=>)""")
_QUOTED = r"""["'`\[]?(?:\w+["`]?\.["`]?)?(\w+)["'`\]]?"""
TABLE = re.compile(rf"\b(?:CREATE|ALTER) TABLE (?:IF (?:NOT )?EXISTS |ONLY )?{_QUOTED}", re.I)
_COLUMN = re.compile(
    rf"\s*,?\s*(?!(?:PRIMARY|FOREIGN|UNIQUE|CHECK|CONSTRAINT|KEY|INDEX)\b){_QUOTED}\s+[A-Za-z]",
    re.I,
)
# How migrations take a column away: in SQL, Alembic, Rails, Laravel, Knex and Django.
_DROPPED_COLUMN = re.compile(
    rf"(?i:\b(?:DROP|RENAME) COLUMN (?:IF EXISTS )?){_QUOTED}"
    r"""|(?:drop|remove|rename)_column\W+(?:\w+["']?,\W+)?(\w+)"""
    r"""|(?:drop|rename)Column\(\W+(\w+)|\bold_name=["'](\w+)"""
)
_UNDOING = re.compile(
    r"\b(?:def downgrade|def (?:self\.)?down|down\s*[(=]|(?:migrate:|goose )[Dd]own)"
)


class Key(NamedTuple):
    name: str
    table: str = ""  # of a column


class RemovedKey(NamedTuple):
    key: Key
    path: str
    successor: str = ""  # the key that stands in its place


def names_on(path: str, lines: Sequence[str]) -> list[str]:
    """The names of several words that the lines spell, in order."""
    found: list[str] = []
    for line in (line[:_LONGEST_LINE] for line in lines):
        if _SETTINGS.search(path):
            found += [_setting_on(line), *_VARIABLE.findall(line)]
        else:
            found += _NAME.findall(redact_source(line) if may_hold_secret(line) else line)
    # A dotted name is also its parts, as `form.reset_at` is a field.
    parts = (part for name in found for part in (name, *name.split(".")))
    return list(dict.fromkeys(filter(is_compound, parts)))


def changed_names(change: Comparison, file: FileChange) -> list[str]:
    """Those that come or go first, then the others on its lines, then those that enclose them."""
    removed = names_on(file.path, change.removed(file))
    added = names_on(file.path, change.added(file))
    differing = [name for name in (*removed, *added) if (name in removed) != (name in added)]
    lines = change.sides.after.lines(file.path)
    around = [line for hunk in change.hunks.get(file, ()) for line in _enclosing(lines, hunk)]
    return list(dict.fromkeys([*differing, *removed, *names_on(file.path, around)]))


def _enclosing(lines: Sequence[str], hunk: Hunk) -> list[str]:
    """The nearest line above that is indented less, such as the tag that opens a query."""
    own = [line for line in (*hunk.added, *hunk.removed) if line.strip()]
    above = (line for line in reversed(lines[: hunk.line - 1]) if line.strip())
    return [line for line in above if own and _indent(line) < _indent(own[0])][:1]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def removed_keys(change: Comparison) -> Iterator[RemovedKey]:
    """Those that a file no longer declares, and the columns that a new migration takes away."""
    before, after = change.sides
    for file, hunks in change.hunks.items():
        yield from _dropped_columns(file.path, change.added(file), after.lines(file.path))
        if file.status != "M":
            continue
        was = declared_keys(file.old_path, before.lines(file.old_path))
        now = declared_keys(file.path, after.lines(file.path)) if was else {}
        known, kept = set(was.values()), set(now.values())
        for hunk in hunks:
            for offset, line in enumerate(hunk.removed):
                key = was.get(hunk.old_line + offset)
                if key is None or key in kept:
                    continue
                new = now.get(hunk.line + offset) if offset < len(hunk.added) else None
                is_renamed = new and new not in known and _differs_by_name(line, hunk, key, new)
                yield RemovedKey(key, file.path, new.name if new and is_renamed else "")


def _differs_by_name(line: str, hunk: Hunk, old: Key, new: Key) -> bool:
    renamed = line.replace(old.name, new.name, 1).split()
    return any(added.split() == renamed for added in hunk.added)


def declared_keys(path: str, lines: Sequence[str]) -> dict[int, Key]:
    """By line."""
    found = _columns(lines) if any("create table" in line.lower() for line in lines) else {}
    for number, line in enumerate(lines, 1):
        if name := key_declared_on(path, line):
            found.setdefault(number, Key(name))
    return found


def key_declared_on(path: str, line: str) -> str:
    if _SETTINGS.search(path):
        return _setting_on(line)
    pattern = _FIELD if path.endswith(_SCHEMAS) else _ENTRY if is_program(path) else None
    found = pattern and pattern.match(line[:_LONGEST_LINE])
    return next(filter(None, found.groups())) if found else ""


def _setting_on(line: str) -> str:
    found = _SETTING.match(line)
    return found[1] or found[2] if found else ""


def _columns(lines: Sequence[str]) -> dict[int, Key]:
    """The tables that `CREATE TABLE` declares, and their columns, which stand one on a line."""
    found, table, depth = {}, "", 0
    for number, line in enumerate(lines, 1):
        if (opening := TABLE.search(line)) and "create" in opening[0].lower():
            found[number], table, depth = Key(opening[1], opening[1]), opening[1], 0
        elif table and depth == 1 and (column := _COLUMN.match(line)):
            found[number] = Key(column[1], table)
        depth += line.count("(") - line.count(")")
        if depth <= 0 and ")" in line:
            table = ""
    return found


def _dropped_columns(path: str, added: Sequence[str], lines: Sequence[str]) -> Iterator[RemovedKey]:
    if not (is_program(path) or is_unread(path)) or re.search(r"[._/]down\.sql$", path):
        return
    table = ""
    undone = _UNDOING.split("\n".join(lines))[1:]
    for line in added:
        table = found[1] if (found := TABLE.search(line)) else table
        if any(line in part for part in undone):
            continue
        for groups in _DROPPED_COLUMN.findall(line[:_LONGEST_LINE]):
            yield RemovedKey(Key(next(filter(None, groups)), table), path)
