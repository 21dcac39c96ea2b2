"""Which definitions differ between two versions of a file, for all of a repository's history.

A file is cut into top-level blocks, and a class into its members. Consecutive versions share
nearly all of those, so only the few new ones are read.
"""

from __future__ import annotations

import re
from functools import lru_cache

from repobrain.ingest.languages.common import differences, digest
from repobrain.ingest.languages.python.canonical import STRING_OR_COMMENT
from repobrain.ingest.languages.python.files import decode
from repobrain.ingest.languages.python.outline import Entry, fingerprint, keyed, outline
from repobrain.model.code import Symbol, SymbolChange

CACHED_CHARACTERS = 8_000_000
SMALL_CLASS = 1500  # characters; not worth cutting up
_TOP_LEVEL = r"(?:def|class|async|if|elif|else|try|except|finally|with|for|while)\b|@"
_CLASS = re.compile(
    r"class[ \t]+(\w+)(?:\([\w\s,.=\[\]]*\))?:[ \t]*(?:#.*)?\n\s*?^([ \t]+)[^\s#]", re.M
)

_known: dict[str, list[Entry]] = {}  # a block's text -> its definitions
_known_size = 0


def changes(before: bytes, after: bytes) -> list[SymbolChange]:
    old, new = _definitions(before), _definitions(after)
    return differences(_symbols(old, unless=new), _symbols(new, unless=old))


def _symbols(groups: dict[str, list[Entry]], unless: dict[str, list[Entry]]) -> dict[str, Symbol]:
    return {
        key: Symbol(group[-1].kind, key, fingerprint(group), group[-1].body_hash)
        for key, group in groups.items()
        if group != unless.get(key)
    }


@lru_cache(maxsize=8)
def _definitions(source: bytes) -> dict[str, list[Entry]]:
    global _known_size
    if _known_size > CACHED_CHARACTERS:
        _known.clear()
        _known_size = 0
    entries: list[Entry] = []
    for block in _blocks(decode(source), "", ""):
        entries += _known[block] if block in _known else _remember(block, _read_block(block))
    return keyed(entries)


def _remember(block: str, entries: list[Entry]) -> list[Entry]:
    global _known_size
    _known[block] = entries
    _known_size += len(block)
    return entries


def _read_block(block: str) -> list[Entry]:
    if "def" not in block and "class" not in block:
        return []
    header = _CLASS.match(block) if len(block) > SMALL_CLASS else None
    if header is None:
        return outline(block)
    parts = [
        _known[member] if member in _known else _remember(member, outline(member))
        for member in _blocks(block, header[2], f"class {header[1]}:\n")
    ]
    whole = Entry("class", header[1], "")
    whole.hash = digest("".join(part[0].hash for part in parts))
    whole.body_hash = digest("".join(part[0].body_hash for part in parts))
    return [whole, *(entry for part in parts for entry in part[1:])]


@lru_cache(maxsize=32)
def _patterns(indent: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A quick search for the next block that is blind to strings, and a sure match up to it."""
    start = rf"{indent}(?:(?:def|async)\b|@)" if indent else f"(?:{_TOP_LEVEL})"
    sure = rf"""(?:[^"'#\n]+|\n(?!{start})|{STRING_OR_COMMENT}|["'])*\n?"""
    return re.compile(rf"\n(?={start})"), re.compile(sure, re.DOTALL)


def _blocks(text: str, indent: str, header: str) -> list[str]:
    """Cut before each definition with this indentation; put `header` before all but the first."""
    quick, sure = _patterns(indent)
    blocks: list[str] = []
    position, size, decorator, prefix = 0, len(text), indent + "@", ""
    while position < size:
        start = position
        for pattern in (quick.search, sure.match):
            position, decorated = start, True
            while decorated and position < size:
                decorated = text.startswith(decorator, position)
                match = pattern(text, position)
                position = match.end() if match else size
            block = prefix + text[start:position]
            if block in _known:
                break
        blocks.append(block)
        prefix = header
    return blocks
