"""What a query spells outright: definitions by name, files by path, and the frames of a trace."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from repobrain.model.ids import SymbolId, kind_of
from repobrain.model.kinds import SYMBOL_KINDS
from repobrain.queries.files import text_in
from repobrain.queries.ranking.graph_signals import top_of
from repobrain.queries.ranking.index import Floats, Index, Ints, Mask
from repobrain.queries.ranking.query import COMPOUND, Place, Query
from repobrain.queries.ranking.segments import Column
from repobrain.queries.ranking.terms import IDENTIFIER, code_of
from repobrain.queries.reader import Reader

_SECTIONS_READ = 4
_MOST_PLACES = 200
_MOST_NAMESAKES = 4
_LEADING_FILES = 5
_NEXT_PART = re.compile(r"_+|(?<=[a-z])(?=[A-Z])")


def name_signals(index: Index, query: Query) -> dict[str, Floats]:
    """A name counts for less the more definitions have it."""
    symbols = index.of_kinds(SYMBOL_KINDS)
    names, owners = index[Column.NAME], index[Column.OWNER]
    in_title = set(IDENTIFIER.findall(query.title))
    spellings = {
        "named": [name for name, is_code in query.names.items() if is_code],
        "worded": [name for name, is_code in query.names.items() if not is_code],
        "title_named": [name for name in query.names if name in in_title],
    }
    found = {key: _shared(index, names, symbols, group) for key, group in spellings.items()}
    for key, group in (("owner_named", query.names), ("title_owner_named", in_title)):
        found[key] = (symbols & _is_any(owners, group)).astype(np.float64)
    found["member_named"] = np.zeros(len(index))
    members = {(code_of(owner), code_of(name)) for owner, name in query.members}
    for row in np.flatnonzero(found["named"] * found["owner_named"]):
        found["member_named"][row] = (owners[row], names[row]) in members
    defines = np.zeros(len(index.units))
    np.maximum.at(defines, index.unit_of, found["named"] * (1 + found["title_named"]))
    return found | {"file_defines": defines[index.unit_of]} | _place_signals(index, query)


def handles_named(index: Index, query: Query, rows: Ints, scores: Floats) -> Floats:
    """1 for each of those rows whose name ends in one that the query spells as code.

    Visitors and handlers are so named, as `_print_Poly` and `visitCall` are, and no call names
    them. Many files have such namesakes, so only those that lead by `scores` count.
    """
    files = index.unit_of[rows]
    leading = list(dict.fromkeys(files[np.argsort(-scores, kind="stable")]))[:_LEADING_FILES]
    spelled = {name.strip("_") for name, is_code in query.names.items() if is_code}

    def ends_in_one(node_id: str) -> bool:
        name = SymbolId.parse(node_id).name.strip("_") if kind_of(node_id) in SYMBOL_KINDS else ""
        return any(name[part.end() :] in spelled for part in _NEXT_PART.finditer(name))

    found = np.array([ends_in_one(index.ids[row]) for row in rows], np.float64)
    return found * np.isin(files, leading)


def documented(reader: Reader, index: Index, fit: Floats) -> Floats:
    """The definitions that the best-fitting sections of documents name, and their members."""
    code = index.of_kinds(SYMBOL_KINDS) & ~index.is_test
    found = np.zeros(len(index))
    for row in top_of(fit, index.in_file, _SECTIONS_READ):
        first, last = index.lines_of(row)
        lines = text_in(reader, index.units[index.unit_of[row]]).split("\n")[first - 1 : last]
        names = [name for name in IDENTIFIER.findall("\n".join(lines)) if COMPOUND.search(name)]
        named = _shared(index, index[Column.NAME], code, names)
        share = fit[row] ** 3 / np.sqrt(max(named.sum(), 1))
        found += share * np.maximum(named, code & _is_any(index[Column.OWNER], names))
    return np.sqrt(found)


def _is_any(codes: Ints, names: Iterable[str]) -> Mask:
    return np.isin(codes, [code_of(name) for name in names])


def _shared(index: Index, codes: Ints, among: Mask, names: Iterable[str]) -> Floats:
    rows = np.flatnonzero(among & _is_any(codes, names))
    _, places = np.unique(codes[rows], return_inverse=True)
    namesakes = np.bincount(places, ~index.is_test[rows])[places] if len(rows) else rows
    values = np.zeros(len(index))
    values[rows] = 1 / np.sqrt(np.maximum(namesakes, 1))
    return values


def _place_signals(index: Index, query: Query) -> dict[str, Floats]:
    named, traced = np.zeros(len(index.units)), np.zeros(len(index.units))
    frames, lines = np.zeros(len(index)), np.zeros(len(index))
    files = _Files(index.units) if query.places else _Files([])
    depth = 0
    for place in query.places[-_MOST_PLACES:]:
        units = files.meant_by(place.path)
        # Frames of other projects do not make ours less deep.
        depth += bool(units and place.depth)
        for unit in units:
            worth = 1 / len(units) / (np.sqrt(depth) if place.depth else 1)
            of_files, of_rows = (traced, frames) if place.depth else (named, lines)
            of_files[unit] = max(of_files[unit], worth)
            rows = _rows_at(index, unit, place)
            of_rows[rows] = np.maximum(of_rows[rows], worth)
    return {
        "path_named": named[index.unit_of],
        "line_named": lines,
        "file_traced": traced[index.unit_of],
        "frame": frames,
    }


def _rows_at(index: Index, unit: int, place: Place) -> Ints:
    """By name before line, as a report is often of an older version."""
    rows = np.arange(*np.searchsorted(index.unit_of, [unit, unit + 1]))
    distance = np.maximum(
        index[Column.LINE][rows] - place.line, place.line - index[Column.END_LINE][rows]
    )
    by_name = _is_any(index[Column.NAME][rows], place.words)
    by_name &= index.of_kinds(["function"], rows)
    if by_name.any():
        nearest = distance[by_name].min()
        return rows[by_name & (distance == nearest)] if place.line else rows[by_name]
    return rows[distance <= 0][-1:] if place.line else rows[:0]


class _Files:
    """Finds a file by the end of its path, or by its module's name."""

    def __init__(self, paths: list[str]) -> None:
        self._by_name: defaultdict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        for unit, path in enumerate(paths):
            module = path.rpartition(".")[0].removesuffix("/__init__")
            for parts in (path.split("/"), module.split("/")):
                self._by_name[parts[-1]].append((unit, parts))

    def meant_by(self, written: str) -> list[int]:
        parts = written.split("/")
        # A dotted name may go on to something inside its module.
        ends = [len(parts)] if "." in parts[-1] else range(len(parts), 1, -1)
        for end in ends:
            shared = {
                unit: _shared_end(parts[:end], known)
                for unit, known in self._by_name.get(parts[end - 1], ())
            }
            most = max(shared.values(), default=0)
            if most >= min(len(parts), 2) - 0.5:
                units = [unit for unit, count in shared.items() if count == most]
                return units if len(units) <= _MOST_NAMESAKES else []
        return []


def _shared_end(written: list[str], known: list[str]) -> float:
    """How many parts they share at their ends, and a half more if that is the whole path."""
    pairs = zip(reversed(written), reversed(known), strict=False)
    shared = next((at for at, (a, b) in enumerate(pairs) if a != b), min(len(written), len(known)))
    return shared + 0.5 * (shared == len(known))
