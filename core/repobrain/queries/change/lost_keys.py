"""The lines that still spell a key, a file or a route's name which a change took away."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence

from repobrain.analysis.file_roles import is_migration, is_program, is_unread
from repobrain.model.history import FileChange
from repobrain.model.ids import file_id, kind_of
from repobrain.queries.change.breaks import Break
from repobrain.queries.change.comparison import Comparison
from repobrain.queries.change.keys import RemovedKey, declared_keys, key_declared_on
from repobrain.queries.reach.spellings import Place, Sought, Spellings, is_telling
from repobrain.text.code_text import code_alone
from repobrain.text.names import is_compound

_MOST_FILES = 25
_STRING = re.compile(r"""(["'`])([\w@./:-]{3,200})\1""")
_SQL = re.compile(r"\b(?:SELECT|INSERT INTO|UPDATE|DELETE FROM|JOIN)\b", re.IGNORECASE)


def sought_key(removed: RemovedKey) -> Sought | None:
    """None for a plain word, unless its table tells where to look."""
    name, table = removed.key
    if is_compound(name) or table:
        beside = "" if is_compound(name) else table
        return Sought(name, file_id(removed.path), derived=True, is_key=True, beside=beside)
    return None


def remaining(spellings: Spellings, removed: RemovedKey) -> list[Place]:
    """Where a program may still need it. A migration rightly spells what is gone."""
    sought = sought_key(removed)
    return [
        place
        for place in (spellings.of(sought) if sought else ())
        if _is_live(spellings, place) and not is_migration(place.line.path)
        if is_telling(place) or _SQL.search(place.line.text)
    ]


def lost_keys(spellings: Spellings, removed: RemovedKey) -> Iterator[Break]:
    """Only where the key is declared nowhere else, and the line plainly looks it up."""
    name, table = removed.key
    places = [place for place in remaining(spellings, removed) if place.line.word == name]
    if table:
        places = _in_queries(spellings, removed, places)
    elif _is_declared_elsewhere(places) or not _is_needed_by_readers(spellings, removed):
        places = []
    else:
        places = list(filter(_looks_it_up, places))
    fate = f"renames it to {removed.successor}" if removed.successor else "removes it"
    problem = f"still spells it, and {removed.path} {fate}"
    for place in places:
        yield Break.at(place.owner, place.line.number, removed.path, name, problem)


def _is_live(spellings: Spellings, place: Place) -> bool:
    return spellings.role_of(place) in ("code", "data", "test")


def _is_declared_elsewhere(places: Sequence[Place]) -> bool:
    """A test's own table of settings, or an override of it, declares nothing for the others."""
    return any(
        key_declared_on(place.line.path, place.line.text) == place.line.word
        for place in places
        if kind_of(place.owner) != "function" and "test" not in place.line.path.lower()
    )


def _is_needed_by_readers(spellings: Spellings, removed: RemovedKey) -> bool:
    """A setting that is only removed may have a default. A renamed one or a message has none."""
    if not removed.successor:
        return "." in removed.key.name and removed.path.endswith(".json")
    if not is_program(removed.path):
        return True
    lines = spellings.texts.lines_in(removed.path, removed.successor)
    return any(kind_of(spellings.owner(line.path, line.number)) == "variable" for line in lines)


def _looks_it_up(place: Place) -> bool:
    word = re.escape(place.line.word)
    as_key = rf"""["'`]{word}["'`]|\$\{{?(?:[\w-]+\.)*{word}\b|\benv\.{word}\b"""
    return bool(re.search(as_key, place.line.text))


def _in_queries(spellings: Spellings, removed: RemovedKey, places: Sequence[Place]) -> list[Place]:
    """Those in a string of SQL on the column's table, or in a definition that holds one."""
    name, table = removed.key
    found = []
    for place in places:
        lines = spellings.texts.text(place.line.path).split("\n")
        declared = declared_keys(place.line.path, lines)
        if removed.key in declared.values() and place.line.path != removed.path:
            return []  # another schema of it still has the column
        span = next(
            (s for s in spellings.spans([place.line.path])[place.line.path] if s.id == place.owner),
            None,
        )
        first, last = (span.first_line, span.end_line) if span else (place.line.number,) * 2
        statement = "\n".join(lines[first - 1 : last])
        on_table = re.search(
            rf"(?i)\b(?:FROM|INTO|UPDATE|JOIN)\s+\W?{re.escape(table)}\b", statement
        )
        is_sql = is_compound(name) or _SQL.search(place.line.text)
        if on_table and is_sql and place.line.number not in declared and _is_quoted(place, lines):
            found.append(place)
    return found


def _is_quoted(place: Place, lines: Sequence[str]) -> bool:
    """Whether it stands in a string, and so is no variable of that name."""
    path = place.line.path
    code = code_alone(path, "\n".join(lines)).split("\n")[place.line.number - 1]
    return not is_program(path) or code.count(place.line.word) < place.line.text.count(
        place.line.word
    )


def lost_files(change: Comparison, spellings: Spellings) -> Iterator[Break]:
    """The strings that name a deleted template or other file, by a path that no file has now."""
    gone = [file.old_path for file in change.files if file.status in "DR"]
    for path in list(filter(is_unread, gone))[:_MOST_FILES]:
        name = posixpath.basename(path)
        for place in spellings.of(Sought(name, file_id(path), is_key=True)) if "." in name else ():
            named = [s for _, s in _STRING.findall(place.line.text) if _may_name(s, path)]
            is_read = is_program(place.line.path) or _is_template_of(place.line.path, path)
            if not named or not is_read or not _is_live(spellings, place):
                continue
            if _is_asset(path) and not any(_may_name(named[0], p) for p in spellings.texts.paths):
                problem = "still names it, and it is gone"
                yield Break.at(place.owner, place.line.number, path, named[0], problem)


def _may_name(string: str, path: str) -> bool:
    return f"/{path}".endswith("/" + re.sub(r"^(?:[.@]*/)+", "", string))


def _is_asset(path: str) -> bool:
    """Whether code reads it, as it does not a tool's settings or what a build writes anew."""
    is_template = re.search(
        r"(?i)templates?/|views?/|\.(?:html?|tmpl|j2|jinja2?|erb|twig|hbs)$", path
    )
    return bool(is_template) or path.endswith((".sql", ".css", ".scss", ".graphql"))


def _is_template_of(reader: str, path: str) -> bool:
    return posixpath.splitext(reader)[1] == posixpath.splitext(path)[1]


def lost_aliases(spellings: Spellings, gone: Collection[tuple[str, str]]) -> Iterator[Break]:
    """The links to routes by a name that none has now. Each is given with its file's path."""
    for alias, path in sorted(gone)[:_MOST_FILES]:
        link = re.compile(
            rf"""(?i:url|reverse|route|redirect)\w*[( ]\s*["']{re.escape(alias)}["']"""
        )
        for place in spellings.of(Sought(alias, file_id(path), is_key=True)):
            if _is_live(spellings, place) and link.search(place.line.text):
                problem = "still links to it, and no route has that name"
                yield Break.at(place.owner, place.line.number, path, alias, problem)


def dangling_strings(
    change: Comparison, spellings: Spellings, aliases: Collection[str]
) -> Iterator[Break]:
    """The strings that took the place of a route's name or a template's, and name nothing."""
    for file, hunks in change.hunks.items():
        for hunk in hunks if is_program(file.path) or is_unread(file.path) else ():
            for offset, (old, new) in enumerate(zip(hunk.removed, hunk.added, strict=False)):
                swapped = _swapped_string(old, new)
                if swapped and (problem := _dangles(spellings, file, aliases, *swapped)):
                    owner = spellings.owner(file.path, line := hunk.line + offset)
                    yield Break.at(owner, line, file.path, swapped[1], problem)


def _swapped_string(old: str, new: str) -> tuple[str, str] | None:
    """The one string in which two lines differ, before and after."""
    was, now = ([string for _, string in _STRING.findall(line)] for line in (old, new))
    pairs = [pair for pair in zip(was, now, strict=False) if pair[0] != pair[1]]
    return pairs[0] if len(pairs) == 1 and old.replace(*pairs[0]).split() == new.split() else None


def _dangles(
    spellings: Spellings, file: FileChange, aliases: Collection[str], old: str, new: str
) -> str:
    texts = spellings.texts
    is_route = old in aliases and is_compound(old)
    if is_route and new not in aliases and not new.startswith("."):
        # A library's routes are not read, so a name that other files use may be one of those.
        is_known = any(line.path != file.path for line in texts.lines_spelling(new))
        return "" if is_known else "links to it, and no route has that name"
    is_same_kind = "." in old and posixpath.splitext(old)[1] == posixpath.splitext(new)[1]
    was_asset = is_same_kind and any(_may_name(old, p) and _is_asset(p) for p in texts.paths)
    if was_asset and "/" in old and not any(_may_name(new, path) for path in texts.paths):
        is_beside = posixpath.dirname(old) == posixpath.dirname(new)
        return "names it, and no file has that path" if is_beside else ""
    return ""
