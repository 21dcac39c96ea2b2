"""What the verdict on a change rests on: what was looked for, and what could not be."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from repobrain.analysis.file_roles import is_inert, is_unread
from repobrain.analysis.languages import conventions_of, language_of
from repobrain.analysis.signatures import is_stricter
from repobrain.model.ids import SymbolId, path_of
from repobrain.queries.change.comparison import MOST_FILES_READ, Comparison
from repobrain.queries.change.damage import MOST_KEYS, Damage
from repobrain.queries.change.imports import CHECKED_FOR_NAMES
from repobrain.queries.change.lost_keys import remaining
from repobrain.queries.change.signatures import resigned
from repobrain.queries.reach.blindness import MOST_EXAMINED, unread_files
from repobrain.queries.reach.spellings import Place, Spellings, is_telling, sought_for
from repobrain.text.wording import counted, listed

_NAMED = 3


def checked(change: Comparison) -> list[str]:
    """The kinds of fault that were looked for in a change of these files."""
    code = [file.path for file in change.hunks if language_of(file.path)]
    found = ["syntax", "removed names", "arguments", "overrides", "routes"] if code else []
    if code and all(path.endswith(CHECKED_FOR_NAMES) for path in code):
        found.append("imports")
    if any(is_unread(file.path) for file in change.hunks):
        found.append("removed keys and files")
    return found


def unchecked(change: Comparison, damage: Damage, spellings: Spellings) -> list[str]:
    """Sentences on all that keeps a change from being called clear."""
    unread = list(filter(is_unread, change.loose))
    found = [unread_files(unread)] if unread else []
    found += _not_understood(change, damage)
    found += _still_spelled(change, damage, spellings)
    if unsure := sum(not each.certain for each in damage.breaks):
        found.append(f"{counted(unsure, 'line')} may be broken, which only a guess leads to.")
    if len(change.readable) > MOST_FILES_READ or len(damage.keys) > MOST_KEYS:
        found.append("The change is too large to be read line by line, so only a part was.")
    return found


def _not_understood(change: Comparison, damage: Damage) -> Iterator[str]:
    code = [
        f for f in change.files if language_of(f.path) and f.status != "D" and not f.same_content
    ]
    partly = [
        file.path
        for file in code[:MOST_FILES_READ]
        if file.path not in damage.unparsed
        and (not change.is_read(file.path) or change.sides.after.version(file.path).problem)
    ]
    if partly:
        yield f"Not all of {listed(partly[:_NAMED], len(partly))} was understood."


def _still_spelled(change: Comparison, damage: Damage, spellings: Spellings) -> Iterator[str]:
    """Of the names that are gone or take other arguments, where nothing tells what is meant."""
    broken = {(path_of(each.step.source), each.step.line) for each in damage.breaks}
    gone = [each.before for each in change.definitions if each.before not in ("", each.after)]
    gone = [node_id for node_id in gone if path_of(node_id) not in damage.unparsed]
    stricter = [
        each.after
        for each, _, old, new in resigned(change.definitions, change.sides)
        if is_stricter(old, new)
    ]
    found: dict[str, Sequence[Place]] = {}
    for node_id in [*gone, *stricter][:MOST_EXAMINED]:
        symbol = SymbolId.parse(node_id)
        if not conventions_of(symbol.path).is_special(symbol.name):
            places = spellings.of(sought_for(node_id))
            found[symbol.name] = [p for p in places if _may_need_it(spellings, p)]
    found |= {key.key.name: remaining(spellings, key) for key in damage.keys[:MOST_KEYS]}
    open_places = {
        name: paths
        for name, places in found.items()
        if (paths := list(dict.fromkeys(p.line.path for p in places if p.line[:2] not in broken)))
    }
    for name, paths in list(open_places.items())[:_NAMED]:
        where = listed(paths[:_NAMED], len(paths))
        yield f"`{name}` is gone or changed, and is still spelled in {where}."
    if len(open_places) > _NAMED or len(gone) + len(stricter) > MOST_EXAMINED:
        yield "More names are gone or changed, and may still be spelled elsewhere."


def _may_need_it(spellings: Spellings, place: Place) -> bool:
    is_live = spellings.role_of(place) in ("code", "data", "test") and not is_inert(place.line.path)
    is_same = place.line.word == place.sought.name
    return place.is_open and is_live and is_same and not place.is_declaration and is_telling(place)
