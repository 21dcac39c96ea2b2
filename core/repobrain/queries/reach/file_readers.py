"""The code that reads a file which no import names: a template, a query or embedded data."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from repobrain.model.ids import file_id
from repobrain.queries.reach.spellings import GO_EMBED, Place, Sought, Spellings, sought_for
from repobrain.text.names import is_compound

_PATH_BEFORE = r"((?:[\w.@-]+/)*)"


def readers_of(spellings: Spellings, path: str) -> list[Place]:
    """The places that name it: by its path, by its name without the extension, or by a pattern."""
    file = file_id(path)
    found = [place for place in spellings.of(sought_for(file)) if _may_mean(place, path)]
    stem = posixpath.basename(path).partition(".")[0]
    if stem and "." in posixpath.basename(path) and not found:
        stems = spellings.of(Sought(stem, file, is_key=True))
        found = [place for place in stems if _is_whole_string(place, path)]
    name = posixpath.basename(path)
    namesakes = [p for p in spellings.texts.paths if p.endswith(f"/{name}") and p != path]
    found = [place for place in found if not _means_a_nearer_one(place, path, namesakes)]
    found += _embedders(spellings, path)
    return [place for place in found if place.line.path != path]


def _may_mean(place: Place, path: str) -> bool:
    """False where the folders that it spells are another file's of that name."""
    spelled = re.findall(
        rf"{_PATH_BEFORE}{re.escape(place.line.word)}(?!\w)", place.line.text[:2000]
    )
    folders = path.split("/")[:-1]
    innermost = (each.rstrip("/").rpartition("/")[2] for each in spelled)
    return any(not name.strip(".@") or [name] == folders[-1:] for name in innermost)


def _means_a_nearer_one(place: Place, path: str, namesakes: Sequence[str]) -> bool:
    """Two applications in one repository may each have their `base.html`."""

    def nearness(other: str) -> int:
        return len(posixpath.commonpath([place.line.path, other]))

    rivals = (other for other in namesakes if _may_mean(place, other))
    # A theme's file stands in for another's of that name, so only another application counts.
    return any(
        nearness(other) > nearness(path) and not _are_themes(path, other) for other in rivals
    )


def _are_themes(*paths: str) -> bool:
    return all(re.search(r"(?:^|/)(?:themes?|skins?|overrides?)/", path) for path in paths)


def _is_whole_string(place: Place, path: str) -> bool:
    """As in `render("edit_feed")`, or `view("users.index")` for users/index.blade.php."""
    word, folder = (
        re.escape(place.line.word),
        re.escape(posixpath.basename(posixpath.dirname(path))),
    )
    with_folder = rf"(?:[\w/.]*[/.])?{folder}[/.]"
    before = f"(?:{with_folder})?" if is_compound(place.line.word) else with_folder
    as_argument = rf"""(?i:render|template|view|include|load)\w*[( ]["']{word}["']"""
    return bool(re.search(rf"""["']{before}{word}["']|{as_argument}""", place.line.text))


def _embedders(spellings: Spellings, path: str) -> Iterator[Place]:
    """Go's variables that hold it. The directive stands on the line above."""
    sought = Sought(GO_EMBED, file_id(path), is_key=True)
    for source in sorted(spellings.texts.may_spell(GO_EMBED)):
        folder = posixpath.dirname(source)
        if not source.endswith(".go") or not f"/{path}".startswith(f"/{folder}"):
            continue
        relative = posixpath.relpath(path, folder or ".")
        for line in spellings.texts.lines_in(source, GO_EMBED):
            patterns = [p.strip('"`').removeprefix("all:") for p in line.text.split()[1:]]
            if any(fnmatchcase(relative, p) or relative.startswith(f"{p}/") for p in patterns):
                spans = spellings.spans([source])[source]
                below = [span for span in spans if span.line > line.number]
                owner = below[-1].id if below else file_id(source)
                yield Place(sought, owner, line)
