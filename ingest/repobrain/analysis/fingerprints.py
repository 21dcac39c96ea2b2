"""Fingerprints of files and definitions, in any language, straight from their bytes."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from repobrain.analysis.embedded import NOTEBOOK, code_in
from repobrain.analysis.languages import language_of
from repobrain.model.errors import ParseError
from repobrain.model.ids import SymbolId, file_id, symbol_id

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

PROSE = (".md", ".rst", ".txt", ".html")
_WHOLLY_PARSED = re.compile(r"\.(?:pyw?|[cm]?[jt]sx?)$")  # their strings are the formatters' too
# `--` starts a comment only before a space, or a dash: `--count;` is code.
_STRING_OR_COMMENT = re.compile(
    r'''(?P<string>""".*?"""|"(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)*'|`[^`\n]*`)'''
    r"|^[ \t]*(?://|#(?!\w)|--(?![\w(*])|/\*|\* |\*/)[^\n]*|\s// [^\n]*",
    re.MULTILINE | re.DOTALL,
)


class Fingerprint(NamedTuple):
    """One version of a file or of a definition."""

    id: str
    name: str
    qname: str
    hash: str
    body_hash: str
    first_line: int
    end_line: int
    algorithm: int = 0  # the version of the language that took it; 0 without a grammar
    exact: str = ""  # where `hash` is blind to the spaces in strings: a digest that is not

    @property
    def key(self) -> str:
        return SymbolId.parse(self.id).key

    @property
    def local(self) -> str:
        return self.key.partition("~")[0]


def algorithm_of(path: str) -> int:
    language = language_of(path)
    return language.version if language else 0


def prints_in(path: str, source: bytes | None, kind: str) -> Sequence[Fingerprint]:
    """The file's own if the kind is "file", and else those of its definitions."""
    if source is None or not language_of(path):
        return prints_without_grammar(path, source, kind)
    if kind != "file":
        return definitions(path, source)
    text = _text(source)
    if path.endswith(NOTEBOOK):
        text = code_in(path, text)  # running it changes no code
    # The definitions' own fingerprints see changes of indentation.
    blocks = (d for d in definitions(path, source) if d.id.startswith(("function:", "class:")))
    whole = _COMMENT.sub("", text) + "".join(found.hash for found in blocks)
    exact = "" if _WHOLLY_PARSED.search(path) else _exact_digest(text)
    algorithm = algorithm_of(path)
    return [Fingerprint(file_id(path), path, path, _digest(whole), "", 1, 1, algorithm, exact)]


def essence(text: str) -> str:
    """A digest of source text that comments and layout do not change."""
    return _digest(_COMMENT.sub("", text))


def prints_without_grammar(path: str, source: bytes | None, kind: str) -> Sequence[Fingerprint]:
    if source is None:
        return ()
    if kind == "file":
        text = _text(source)
        exact = "" if path.endswith(PROSE) else _exact_digest(text)
        return [Fingerprint(file_id(path), path, path, _digest(text), "", 1, 1, exact=exact)]
    return _by_indentation(path, source) if _is_code(path, source) else ()


def definitions(path: str, source: bytes) -> tuple[Fingerprint, ...]:
    """None at all of a file that `defeats_the_parser`."""
    try:
        return _parsed(path, source)
    except ParseError:
        return ()


def defeats_the_parser(path: str, source: bytes) -> bool:
    try:
        _parsed(path, source)
    except ParseError:
        return True
    return False


@lru_cache(maxsize=64)
def _parsed(path: str, source: bytes) -> tuple[Fingerprint, ...]:
    language = language_of(path)
    if language is None or not _is_code(path, source):
        return ()
    return tuple(
        Fingerprint(
            symbol_id(d.kind, path, d.key),
            d.name,
            d.qname,
            d.hash,
            d.body_hash,
            d.first_line,
            d.end_line,
            language.version,
        )
        for d in language.parse(path, source).definitions
    )


def _is_code(path: str, source: bytes) -> bool:
    is_text = len(source) <= LARGEST_FILE and b"\0" not in source[:8000]
    return is_text and not path.endswith(_PROSE_AND_DATA)


def _text(source: bytes) -> str:
    return source.decode(errors="surrogateescape").removeprefix("\ufeff")


@lru_cache(maxsize=64)
def _by_indentation(path: str, source: bytes) -> tuple[Fingerprint, ...]:
    """Where we have no grammar: a declaration, and the lines indented under it."""
    found: dict[str, Fingerprint] = {}
    lines = source.decode(errors="replace").splitlines()
    for at, line in enumerate(lines):
        match = _DECLARATION.match(line) if len(line) < 300 else None
        if match is None:
            continue
        end = at + 1
        while end < len(lines) and _is_inside(lines[end], len(match["indent"])):
            end += 1
        name = match["function"] or match["class"] or match["typed"]
        node_id = symbol_id("class" if match["class"] else "function", path, name)
        text = "\n".join(lines[at:end])
        # Overloads are one definition.
        earlier = found.get(node_id)
        loose = _digest((earlier.hash if earlier else "") + _COMMENT.sub("", text))
        exact = _exact_digest(f"{earlier.exact}\n{text}" if earlier else text)
        found[node_id] = Fingerprint(node_id, name, name, loose, "", at + 1, end, exact=exact)
    return tuple(found.values())


def _is_inside(line: str, indent: int) -> bool:
    bare = line.lstrip()
    depth = len(line) - len(bare)
    return not bare or depth > indent or (depth == indent and bare.startswith((")", "{", "}")))


def _exact_digest(text: str) -> str:
    def stand_in(found: re.Match[str]) -> str:
        content = (found["string"] or "")[1:-1].replace("\r\n", "\n")
        return content.encode(errors="surrogateescape").hex()

    return _digest(_STRING_OR_COMMENT.sub(stand_in, text))


def _digest(text: str) -> str:
    plain = _LAYOUT.sub("", text).replace("'", '"')
    return hashlib.sha256(plain.encode(errors="surrogateescape")).hexdigest()[:16]
