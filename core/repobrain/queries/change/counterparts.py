"""What a change lacks by convention, whatever its history says: a migration, an entry in a list."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from repobrain.analysis.file_roles import is_migration, is_program
from repobrain.ingest.differences import DefinitionChange
from repobrain.model.ids import SymbolId
from repobrain.model.results.questions import Forgotten
from repobrain.queries.change.comparison import Comparison
from repobrain.queries.change.keys import names_on
from repobrain.queries.past.patches import Hunk
from repobrain.queries.texts import Texts
from repobrain.text.wording import listed

_COLUMN = re.compile(r"[=:]\s*[\w.]*(?:Field|Column|ForeignKey|mapped_column)\(")
_LEAST_MIGRATIONS = 2
_MOST_HUNKS = 60
_NEAR_LINES = 6
_LEAST_SIBLINGS, _MOST_SIBLINGS = 2, 4


def lacking_migration(change: Comparison, texts: Texts) -> Iterator[Forgotten]:
    """The folder that needs a new file, since a model has gained or lost a column."""
    if any(map(is_migration, change.paths)):
        return
    for each in change.definitions:
        symbol = SymbolId.parse(each.before or each.after)
        model = symbol.key.rpartition(".")[0]
        if not model or each.status in ("edited", "moved") or not _is_column(change, each):
            continue
        migrations = (p for p in sorted(texts.may_spell(model)) if is_migration(p))
        folders = Counter(map(posixpath.dirname, migrations))
        for folder, count in folders.most_common(1):
            if folder and count >= _LEAST_MIGRATIONS:
                why = f"a new migration, since the column {symbol.key} is {each.status}"
                yield {"path": f"{folder}/", "why": why, "likely": True, "chance": 0.0}


def _is_column(change: Comparison, edit: DefinitionChange) -> bool:
    node_id = edit.before or edit.after
    side = change.sides.before if edit.before else change.sides.after
    symbol = SymbolId.parse(node_id)
    if symbol.kind != "variable":
        return False
    version = side.version(symbol.path)
    definition = version.definitions.get(node_id)
    if not definition or version.is_test or "form" in posixpath.basename(symbol.path):
        return False
    return bool(_COLUMN.search(version.lines[definition.line - 1]))


def sibling_lists(change: Comparison, texts: Texts) -> dict[str, str]:
    """The files that list all the neighbours of a new name, and not that name. With reasons."""
    found: dict[str, str] = {}
    hunks = [hunk for hunks in change.hunks.values() for hunk in hunks if not hunk.removed]
    for hunk in hunks[:_MOST_HUNKS]:
        name = next(_first_names(hunk.path, hunk.added), "")
        if not name or texts.may_spell(name) - change.paths:
            continue
        siblings = _siblings(change, hunk, name)
        if len(siblings) >= _LEAST_SIBLINGS:
            for path in frozenset.intersection(*map(texts.may_spell, siblings)) - change.paths:
                found.setdefault(path, f"lists {listed(siblings[:2], len(siblings))}, not {name}")
    return {p: why for p, why in found.items() if not texts.is_generated(p) and not is_migration(p)}


def _siblings(change: Comparison, hunk: Hunk, name: str) -> list[str]:
    """The names that lead the nearest lines, where those are indented and written as it is."""
    lines = change.sides.after.lines(hunk.path)
    start, end = hunk.line - 1, hunk.line - 1 + len(hunk.added)
    distances = range(_NEAR_LINES)
    numbers = (n for far in distances for n in (start - 1 - far, end + far) if 0 <= n < len(lines))
    indent = _indent(next(line for line in hunk.added if name in line))
    near = [lines[n] for n in numbers if _indent(lines[n]) == indent]
    like = (other for other in _first_names(hunk.path, near) if _style(other) == _style(name))
    return [other for other in dict.fromkeys(like) if other != name][:_MOST_SIBLINGS]


def _first_names(path: str, lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        names = names_on(path, [line])
        # In a program, a dotted name is a use of something that is declared elsewhere.
        if names and not (is_program(path) and "." in names[0] and f'"{names[0]}' not in line):
            yield names[0]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _style(name: str) -> tuple[bool, ...]:
    return name.isupper(), name[0].isupper(), "_" in name, "-" in name, "." in name
