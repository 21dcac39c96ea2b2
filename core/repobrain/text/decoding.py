"""Bytes as text. Neither function raises, and line ends stay as they are."""

from __future__ import annotations

import logging
import tokenize


def decode(content: bytes, legacy: str = "cp1252") -> str:
    """Text in a format that names no encoding: by its BOM, else UTF-8, else the legacy one."""
    if content.isascii():  # the same in all of them, and loading the library takes 0.15 s
        return content.decode()
    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").disabled = True  # it warns of every empty file
    # Latin-1 takes any bytes, so nothing is left to a guess that could vary between machines.
    return UnicodeDammit(content, user_encodings=["utf-8", legacy, "latin-1"]).unicode_markup or ""


def decode_python(source: bytes) -> str:
    """Python source, by its declared coding. What Python would refuse is read as other text."""
    # A comment above the declaration may itself be in that coding, which `tokenize` refuses.
    head = (line.decode(errors="ignore").encode() for line in source[:4096].splitlines(True))
    try:
        encoding, _ = tokenize.detect_encoding(head.__next__)
        # Some codecs yield lone surrogates, which nothing downstream accepts.
        return source.decode(encoding).encode(errors="replace").decode()
    except (SyntaxError, LookupError, ValueError):
        return decode(source, "latin-1")  # stored fingerprints were taken in Latin-1
