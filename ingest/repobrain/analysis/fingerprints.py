"""Fingerprints of files and definitions, in any language, straight from their bytes."""

from __future__ import annotations

import hashlib
import re
from functools import lru_cache
from typing import NamedTuple

from repobrain.analysis.languages import language_of
from repobrain.model.ids import SymbolId, symbol_id

LARGEST_FILE = 2 << 20
_PROSE_AND_DATA = (".md", ".rst", ".txt", ".json", ".yaml", ".yml", ".toml", ".html", ".lock")
_DECLARATION = re.compile(
    r"(?P<indent>[ \t]*)(?:[\w()]+ ){0,4}?(?:"
    r"(?:func|fn|fun|def|defp|function|sub|proc) (?:\([^)]{0,80}\) )?(?:self\.)?(?P<function>\w+)"
    r"|(?:class|struct|interface|trait|enum|type) (?P<class>\w+)"
    r"|(?!(?:else|return|new|await|throw|if|while|for|switch)\b)[\w<>\[\]:,]+[ *&]+"
    r"(?!(?:if|while|for|switch|catch)\b)(?:\w+::)?(?P<typed>\w+)\([^;]*$)"
)
_LAYOUT = re.compile(r"\s+|,(?=\s*[)\]}])")
_COMMENT = re.compile(r"^\s*(?://|#(?!\w)|--|/\*|\* |\*/).*$|\s// .*$", re.MULTILINE)


class Fingerprint(NamedTuple):
    """One version of a file or of a definition."""

    id: str
    name: str
    qname: str
    hash: str
    body_hash: str
    first_line: int
    end_line: int

    @property
    def key(self) -> str:
        return SymbolId.parse(self.id).key

    @property
    def local(self) -> str:
        return self.key.partition("~")[0]


def algorithm_of(path: str) -> int:
    language = language_of(path)
    return language.version if language else 0


def file_hash(path: str, source: bytes) -> str:
    text = source.decode(errors="surrogateescape").removeprefix("\ufeff")
    if language_of(path):
        # The definitions' own fingerprints see changes of indentation.
        blocks = (d for d in definitions(path, source) if d.id.startswith(("function:", "class:")))
        text = _COMMENT.sub("", text) + "".join(found.hash for found in blocks)
    return _digest(text)


@lru_cache(maxsize=64)
def definitions(path: str, source: bytes) -> tuple[Fingerprint, ...]:
    if len(source) > LARGEST_FILE or b"\0" in source[:8000] or path.endswith(_PROSE_AND_DATA):
        return ()
    language = language_of(path)
    if language is None:
        return _by_indentation(path, source.decode(errors="replace").splitlines())
    return tuple(
        Fingerprint(
            symbol_id(d.kind, path, d.key),
            d.name,
            d.qname,
            d.hash,
            d.body_hash,
            d.first_line,
            d.end_line,
        )
        for d in language.parse(path, source).definitions
    )


def _by_indentation(path: str, lines: list[str]) -> tuple[Fingerprint, ...]:
    """Where we have no grammar: a declaration, and the lines indented under it."""
    found: dict[str, Fingerprint] = {}
    for at, line in enumerate(lines):
        match = _DECLARATION.match(line) if len(line) < 300 else None
        if match is None:
            continue
        end = at + 1
        while end < len(lines) and _is_inside(lines[end], len(match["indent"])):
            end += 1
        name = match["function"] or match["class"] or match["typed"]
        node_id = symbol_id("class" if match["class"] else "function", path, name)
        text = _COMMENT.sub("", "\n".join(lines[at:end]))
        # Overloads are one definition.
        earlier = found[node_id].hash if node_id in found else ""
        found[node_id] = Fingerprint(node_id, name, name, _digest(earlier + text), "", at + 1, end)
    return tuple(found.values())


def _is_inside(line: str, indent: int) -> bool:
    bare = line.lstrip()
    depth = len(line) - len(bare)
    return not bare or depth > indent or (depth == indent and bare.startswith((")", "{", "}")))


def essence(text: str) -> str:
    """A digest of source text that comments and layout do not change."""
    return _digest(_COMMENT.sub("", text))


def _digest(text: str) -> str:
    plain = _LAYOUT.sub("", text).replace("'", '"')
    return hashlib.sha256(plain.encode(errors="surrogateescape")).hexdigest()[:16]
