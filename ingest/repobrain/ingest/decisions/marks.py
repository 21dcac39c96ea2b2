"""The mark that ends a shared record: an HTML comment with what only RepoBrain reads.

It is a stored format. Anyone can edit it, so what cannot be read of it is left out.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from repobrain.text.fences import without_code

FORMAT = 1
OPENING = "<!-- repobrain"
_MOST_LINKS = 50
_MARK = re.compile(rf"^{OPENING}\s(?P<fields>[^<>]*?)-->", re.MULTILINE)
_MEMORY_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
# Of a text: what would open a block or a comment, and what would be read as an escape.
_MARKUP = re.compile(r"\A(?:[^\w\s`\"'(/@$]|`(?=``)|_(?=__)|\d(?=\d*[.)] ))|<(?=!--)|&(?=#\d+;)")
_ESCAPE = re.compile(r"&#(\d{1,4});")

Link = Mapping[str, object]  # the fields of a memory's `Subject`


class Predecessor(NamedTuple):
    """A record that a shared one replaces."""

    record: str  # its id, which changes when it is moved
    memory: str = ""  # which does not


class Mark(NamedTuple):
    memory: str  # the id of the memory that was shared
    topic: str = ""
    replaces: tuple[Predecessor, ...] = ()
    links: tuple[Link, ...] = ()


def read_mark(document: str) -> Mark | None:
    """None also for one of a later format, whose record is then read like any other."""
    found = _own_mark(document)
    try:
        fields = json.loads(found["fields"]) if found else None
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        return None
    if not _MEMORY_ID.fullmatch(memory := _text(fields, "memory")):
        return None
    replaces = (
        Predecessor(_text(each, "record"), _text(each, "memory"))
        for each in _tables(fields.get("replaces"))
    )
    links = (link for link in _tables(fields.get("links")) if _text(link, "id"))
    return Mark(memory, _text(fields, "topic"), tuple(replaces), tuple(links))


def mark_text(mark: Mark) -> str:
    """With a line for each link, so that a diff shows which one was refreshed."""
    head: dict[str, object] = {"format": FORMAT, "memory": mark.memory}
    if mark.topic:
        head["topic"] = mark.topic
    if mark.replaces:
        head["replaces"] = [each._asdict() for each in mark.replaces]
    links = ",".join(f"\n  {_json(link)}" for link in mark.links[:_MOST_LINKS])
    return f'{OPENING} {_json(head)[:-1]}, "links": [{links}]}} -->'


def with_mark(document: str, mark: Mark) -> str:
    """The document with another mark, and all else as it was."""
    found = _own_mark(document)
    assert found
    newline = "\r\n" if "\r\n" in document else "\n"
    written = mark_text(mark).replace("\n", newline)
    return document[: found.start()] + written + document[found.end() :]


def as_paragraph(text: str) -> str:
    """Any text as one paragraph of Markdown, which gives the record no heading or status."""
    return _MARKUP.sub(
        lambda found: f"&#{ord(found[0])};" if found[0].isascii() else found[0],
        " ".join(text.split()),
    )


def unescaped(paragraph: str) -> str:
    return _ESCAPE.sub(lambda found: chr(max(int(found[1]), ord(" "))), paragraph)


def _own_mark(document: str) -> re.Match[str] | None:
    """One in a block of code is an example."""
    for found in _MARK.finditer(document):
        if without_code(f"{document[: found.start()]}.").endswith("."):
            return found
    return None


def _json(fields: Mapping[str, object]) -> str:
    """Without the characters that could end a comment."""
    return json.dumps(fields).replace("<", r"\u003c").replace(">", r"\u003e")


def _text(fields: Mapping[str, object], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) and value.isprintable() else ""


def _tables(value: object) -> list[dict[str, object]]:
    listed = value[:_MOST_LINKS] if isinstance(value, list) else []
    return [each for each in listed if isinstance(each, dict)]
