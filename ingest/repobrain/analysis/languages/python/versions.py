"""Which definitions differ between two versions of a file, for all of a repository's history.

A file is cut into pieces: before each top-level block, and before each method. Consecutive
versions share nearly all of those, in the same order, so only the few new ones are read.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Final

from repobrain.analysis.languages.python.canonical import STRING_OR_COMMENT
from repobrain.analysis.languages.python.outline import PythonEntry, fingerprint, keyed, outline
from repobrain.analysis.outline import differences, digest
from repobrain.model.code import Symbol, SymbolChange

CACHED_CHARACTERS: Final = 8_000_000
_TOP_LEVEL: Final = r"(?:def|class|async|if|elif|else|try|except|finally|with|for|while)\b|@"
_CLASS: Final = re.compile(
    r"(?:@[\w.]+(?:\([\w =,.]*\))?\n)*"
    r"class +(\w+)(?:\([\w\s,.=\[\]]*\))?: *(?:#.*)?\n+([ \t]+)[^\s#]"
)

Place = tuple[str, str]  # the class whose members are being cut, and their indentation
_MODULE: Final[Place] = ("", "")


@dataclass(slots=True)
class _SourcePiece:
    text: str
    place: Place
    entries: list[PythonEntry]  # in a class, without the class
    share: PythonEntry | None  # in a class, the class as if this were all of it
    following: _SourcePiece | None = None  # the last time that it was seen


_pieces: dict[tuple[Place, str], _SourcePiece] = {}
_cached_characters = 0


def changes(before: bytes, after: bytes) -> list[SymbolChange]:
    old_pieces, new_pieces = _pieces_of(before), _pieces_of(after)
    touched = _names_between_shared_ends(old_pieces, new_pieces)
    old, new = _definitions(old_pieces, touched), _definitions(new_pieces, touched)
    return differences(_symbols(old, unless=new), _symbols(new, unless=old))


def _symbols(
    groups: dict[str, list[PythonEntry]], unless: dict[str, list[PythonEntry]]
) -> dict[str, Symbol]:
    return {
        key: Symbol(group[-1].kind, key, fingerprint(group), group[-1].body_hash)
        for key, group in groups.items()
        if group != unless.get(key)
    }


@lru_cache(maxsize=8)
def _pieces_of(source: bytes) -> list[_SourcePiece]:
    return _cut(source.decode().replace("\0", " "))


def _names_between_shared_ends(old: list[_SourcePiece], new: list[_SourcePiece]) -> set[str]:
    """Only definitions of these names can differ, whatever their keys are."""
    shortest, start, end = min(len(old), len(new)), 0, 0
    while start < shortest and old[start] is new[start]:
        start += 1
    while start + end < shortest and old[-1 - end] is new[-1 - end]:
        end += 1
    between = old[start : len(old) - end] + new[start : len(new) - end]
    names = {entry.local for piece in between for entry in piece.entries}
    return names | {piece.place[0] for piece in between}


def _definitions(pieces: list[_SourcePiece], names: set[str]) -> dict[str, list[PythonEntry]]:
    entries: list[PythonEntry] = []
    classes: list[tuple[PythonEntry, list[str]]] = []
    for piece in pieces:
        if piece.share and piece.place[0] in names:
            if not piece.text[0].isspace():
                entries.append(PythonEntry("class", piece.place[0], ""))
                classes.append((entries[-1], []))
            classes[-1][1].append(piece.share.hash)
        for entry in piece.entries:
            if entry.local in names:
                entries.append(entry)
    for whole, shares in classes:
        whole.hash = digest("".join(shares))
    return keyed(entries)


def _cut(text: str) -> list[_SourcePiece]:
    global _cached_characters
    if _cached_characters > CACHED_CHARACTERS:
        for old in _pieces.values():
            old.following = None
        _pieces.clear()
        _cached_characters = 0
    pieces: list[_SourcePiece] = []
    position, size, place, last = 0, len(text), _MODULE, None
    while position < size:
        if not text[position].isspace():
            header = _CLASS.match(text, position)
            place = (header[1], header[2]) if header else _MODULE
        quick, sure = _patterns(place[1])
        piece = last.following if last else None
        if not (
            piece
            and piece.place == place
            and text.startswith(piece.text, position)
            and quick.match(text, position + len(piece.text) - 1)
        ):
            piece = _pieces.get((place, text[position : _end(text, position, quick)]))
            if piece is None:
                end = _end(text, position, sure)
                piece = _read(text[position:end], place, is_last=end == size)
            if last and quick.match(text, position + len(piece.text) - 1):
                last.following = piece
        pieces.append(last := piece)
        position += len(piece.text)
    return pieces


def _end(text: str, position: int, pattern: re.Pattern[str]) -> int:
    """Where the piece ends. Decorators stay with their definition."""
    while True:
        is_decorator = text[position : position + 200].lstrip(" \t").startswith("@")
        match = pattern.search(text, position)
        position = match.end() if match else len(text)
        if not is_decorator or position == len(text):
            return position


def _read(text: str, place: Place, is_last: bool) -> _SourcePiece:
    global _cached_characters
    if known := _pieces.get((place, text)):
        return known
    if place == _MODULE:
        piece = _SourcePiece(text, place, outline(text), None)
    else:
        entries = outline(f"class {place[0]}:\n{text}" if text[0].isspace() else text)
        # A class named by a keyword, such as Python 2's `async`, is none to `outline`.
        is_class = bool(entries) and (entries[0].kind, entries[0].local) == ("class", place[0])
        piece = _SourcePiece(text, place, entries[is_class:], entries[0] if is_class else None)
    # The last piece of a file may end inside a string, so it is no guide to another version.
    if not is_last or not text.count('"""') % 2 + text.count("'''") % 2:
        _pieces[place, text] = piece
        _cached_characters += len(text)
    return piece


@lru_cache(maxsize=32)
def _patterns(indent: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A quick search for the next piece that is blind to strings, and a sure match up to it."""
    start = rf"{_TOP_LEVEL}|{indent}(?:(?:def|async)\b|@)" if indent else _TOP_LEVEL
    sure = rf"""(?:[^"'#\n]++|\n(?!{start})|{STRING_OR_COMMENT})*\n?"""
    return re.compile(rf"\n(?={start})"), re.compile(sure, re.DOTALL)
